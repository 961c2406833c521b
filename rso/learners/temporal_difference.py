"""Learning from each step as it happens, with any operator, in a table or with tiles."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.lanes import Lanes, each
from rso.compiled.randomness import uniform
from rso.environments.task import Task
from rso.environments.world import TERMINATED
from rso.errors import RsoError
from rso.keys import OPT_IN, Decay, InitialQ, Share
from rso.learners import linear
from rso.learners.action_values import ValueLearner, View, felt_reward, view_for, within
from rso.learners.exploring import any_as_good, best_and_gap, choose
from rso.learners.grid import Grid
from rso.learners.learner import Agent
from rso.learners.loop import progress
from rso.operators.operator import Call, Constants, Operator

SMALL = 0.01  # `initial_q: random` is uniform within this of zero


class TemporalDifference(ValueLearner):
    initial_q: InitialQ | None = 0.0
    """A number, `random` for U(−0.01, 0.01), or in a table `first_reward`."""
    lambda_: Annotated[Share, OPT_IN] = 0.0
    """How slowly eligibility traces fade. 0 learns from one step alone."""
    epsilon: Share = 0.1
    """The probability of exploring in a training step."""
    epsilon_decay: Decay = 1.0
    """Like `alpha_decay`, for ε."""
    epsilon_min: Annotated[Share, OPT_IN] = 0.0
    """A floor under a decaying ε."""

    def settled(self, task: Task, operator: Operator | None) -> Self:
        task.check_that_it_is_bounded()
        if self.epsilon_min > self.epsilon:
            raise RsoError(
                f"epsilon_min = {self.epsilon_min:g} is above epsilon = {self.epsilon:g}"
            )
        if self.lambda_ and self.double:
            raise RsoError(
                "lambda does not go with double: each step's error belongs to one of two "
                "estimates, picked at random, so the errors along a trace add up to no return"
            )
        settled = super().settled(task, operator)
        return settled if self.epsilon_decay < 1 else settled.but(epsilon_min=0.0)

    def bytes_for(self, task: Task, rows: int) -> int:
        return 8 * rows * task.facts.actions * (1 + self.double + (self.lambda_ > 0))

    def agent(
        self,
        task: Task,
        operator: Operator | None,
        seeds: Sequence[int],
        grid: Grid,
        rows: int,
        offsets: np.ndarray,  # (dimension, tiling), in tiles
        aliases: Sequence[int] = (),
        alpha_power: float | None = None,
    ) -> Agent:
        assert operator
        width, actions, tilings = len(seeds), task.facts.actions, offsets.shape[1]
        # Without `alpha_power`, `updates` only tells an entry's first update from the rest.
        counter = {"updates": "i8" if alpha_power else "u1"} if tilings == 1 else {}
        columns = {"q": "f8"} | ({"trace": "f8"} if self.lambda_ else {}) | counter
        row = np.dtype([(name, kind, (actions,)) for name, kind in columns.items()], align=True)
        weights = np.zeros((width, 1 + self.double, rows), dtype=row)
        for q, seed in zip(weights["q"], seeds, strict=True):
            if self.initial_q == "random":
                random = np.random.default_rng([seed, *b"initial_q"])
                q[:] = random.uniform(-SMALL, SMALL, q.shape) / tilings
            elif isinstance(self.initial_q, float) and self.initial_q:
                q[:] = self.initial_q / tilings
        most_traces = min(rows * actions, tilings * task.limit) if self.lambda_ else 0
        live = np.zeros((width, most_traces), dtype=linear.LIVE)
        shared = Shared(
            linear.Store(weights, grid, np.asarray(aliases, dtype=np.uint32), live),
            operator.constants(),
            self.gamma,
            self.terminal_discount,
            self.beta_scale,
            self.epsilon_decay,
            self.epsilon_min,
            trace_decay=self.gamma * self.lambda_,
            alpha_power=alpha_power or 0.0,
            perturb=self.exploration == "perturb",
            first_reward=self.initial_q == "first_reward",
        )
        counts = ("next_action", "estimate", "traces", "offered")
        fields = {
            **{name: np.zeros((actions, width)) for name in ("q", "q_next")},
            **{name: np.zeros((tilings, width), np.uint64) for name in ("rows", "next_rows")},
            **{name: np.zeros(width) for name in ("gap", "beta", "error")},
            **{name: np.zeros(width, dtype=np.int64) for name in counts},
            **{name: np.zeros(actions) for name in ("spare", "spare_next")},
            "epsilon": np.full(width, self.epsilon),
            "offsets": np.repeat(offsets[..., None], width, axis=-1),
        }
        variant = Variant(
            ahead=operator.takes("next_action"),
            double=self.double,
            traces=self.lambda_ > 0,
            counts=bool(counter),
            by_visits=bool(alpha_power),
        )
        functions = _functions(operator.call(), variant, view_for(task), view_for(task, operator))
        return Agent(shared, fields, weights["q"], *functions)


class Shared(NamedTuple):
    store: linear.Store
    operator: Constants
    gamma: float
    terminal_discount: float
    beta_scale: float
    epsilon_decay: float
    epsilon_min: float
    trace_decay: float
    alpha_power: float
    perturb: bool
    first_reward: bool


class Variant(NamedTuple):
    """Settled when compiling, so that a learner pays only for what it uses."""

    ahead: bool  # the next action is chosen before the update, as in SARSA
    double: bool
    traces: bool
    counts: bool  # entries count their updates
    by_visits: bool  # and α falls with that count


@cache
def _functions(call: Call, variant: Variant, view: View, operators_view: View) -> tuple[Any, ...]:
    """Each pass over the lanes either only computes, and runs in vectors, or visits the weights."""
    target, draw = call
    ahead, double, traces, counts, by_visits = variant
    read = linear.read_mean if double else linear.read

    @inline
    def enter(td: Shared, lanes: Lanes, lane: int) -> None:
        """The next state becomes this one."""
        for tiling in range(len(lanes.rows)):
            lanes.rows[tiling, lane] = lanes.next_rows[tiling, lane]
        lanes.offered[lane] = lanes.available[lane]

    @inline
    def begin(td: Shared, lanes: Lanes, lane: int) -> None:
        if lanes.training[lane]:
            lanes.epsilon[lane] = max(lanes.epsilon[lane] * td.epsilon_decay, td.epsilon_min)
        if traces:
            linear.cut_traces(td.store, lanes, lane)
        linear.locate(td.store, lanes, lane)
        linear.follow_alias(td.store, lanes, lane)
        enter(td, lanes, lane)

    @inline
    def value(td: Shared, lanes: Lanes, lane: int) -> float:
        read(td.store, 0, lanes.rows, lanes.q, lanes, lane)
        return max(view(lanes.q, lane, lanes.offered[lane], lanes.spare))

    @inline
    def act(td: Shared, lanes: Lanes) -> None:
        for lane in each(lanes):
            read(td.store, 0, lanes.rows, lanes.q, lanes, lane)
        for lane in each(lanes):
            q = view(lanes.q, lane, lanes.offered[lane], lanes.spare)
            lanes.action[lane], lanes.gap[lane] = best_and_gap(q)
            lanes.gaps[lane] += lanes.gap[lane]
        for lane in each(lanes):
            q, best = view(lanes.q, lane, lanes.offered[lane], lanes.spare), lanes.action[lane]
            if ahead and lanes.steps[lane]:
                lanes.action[lane] = lanes.next_action[lane]
            else:
                lanes.action[lane] = choose(q, best, lanes.gap[lane], td.perturb, lanes, lane)
            if lanes.training[lane]:
                lanes.beta[lane] = td.beta_scale * draw(td.operator.beta, lanes.stream, lane)
            # What follows a worse action says nothing about the greedy policy (Watkins).
            if traces and not ahead:  # noqa: SIM102
                if q[lanes.action[lane]] < q[best]:
                    linear.cut_traces(td.store, lanes, lane)

    @inline
    def take_one_estimate(td: Shared, lanes: Lanes, lane: int) -> None:
        """Shift its next values, so that the best of them is what the other estimate says."""
        own = lanes.estimate[lane] = int(2 * uniform(lanes.stream, lane))
        linear.read(td.store, own, lanes.rows, lanes.q, lanes, lane)
        linear.read(td.store, own, lanes.next_rows, lanes.q_next, lanes, lane)
        q_next = view(lanes.q_next, lane, lanes.available[lane], lanes.spare)
        best = any_as_good(q_next, 0, lanes.stream, lane)
        shift = linear.summed(td.store, 1 - own, lanes.next_rows, best, lanes, lane) - q_next[best]
        for action in range(len(lanes.q_next)):
            lanes.q_next[action, lane] += shift

    @inline
    def error(td: Shared, lanes: Lanes, lane: int) -> float:
        q = operators_view(lanes.q, lane, lanes.offered[lane], lanes.spare)
        q_next = operators_view(lanes.q_next, lane, lanes.available[lane], lanes.spare_next)
        action, next_action = within(q, lanes.action[lane]), within(q_next, lanes.next_action[lane])
        discount = td.terminal_discount if lanes.ending[lane] == TERMINATED else td.gamma
        taken = q[action]
        aim = target(
            *(q, q_next, action, felt_reward(lanes, lane), discount),
            *(linear.is_same_state(lanes, lane), lanes.beta[lane], next_action),
            *(lanes.epsilon[lane], progress(lanes, lane), td.operator.params),
        )
        return aim - taken

    @inline
    def update(td: Shared, lanes: Lanes, lane: int) -> None:
        # Unsigned, which spares the check for a negative index.
        action, estimate = np.uint64(lanes.action[lane]), lanes.estimate[lane] if double else 0
        row = td.store.weights[lane, estimate, lanes.rows[0, lane]]
        alpha = lanes.alpha[lane] / len(lanes.rows)
        if by_visits:
            alpha /= (row["updates"][action] + 1) ** td.alpha_power
        change = alpha * lanes.error[lane]
        if traces:
            linear.add_along_traces(td.store, action, change, td.trace_decay, lanes, lane)
        else:
            linear.add(td.store, estimate, action, change, lanes, lane)
        if counts:  # noqa: SIM102
            if by_visits or row["updates"][action] == 0:
                row["updates"][action] += 1
                if row["updates"][action] == 1 and td.first_reward:
                    row["q"][action] = felt_reward(lanes, lane)

    @inline
    def learn(td: Shared, lanes: Lanes) -> None:
        for lane in each(lanes):
            linear.locate(td.store, lanes, lane)
        for lane in each(lanes):
            linear.follow_alias(td.store, lanes, lane)
            read(td.store, 0, lanes.next_rows, lanes.q_next, lanes, lane)
            if ahead:
                q_next = view(lanes.q_next, lane, lanes.available[lane], lanes.spare)
                best, gap = best_and_gap(q_next)
                lanes.next_action[lane] = choose(q_next, best, gap, td.perturb, lanes, lane)
            if double:  # noqa: SIM102
                if lanes.training[lane]:
                    take_one_estimate(td, lanes, lane)
        for lane in each(lanes):  # in tests too, since a branch would split the vectors
            lanes.error[lane] = error(td, lanes, lane)
        for lane in each(lanes):
            if lanes.training[lane]:
                update(td, lanes, lane)
        for lane in each(lanes):
            enter(td, lanes, lane)

    return begin, act, learn, value
