"""What a table or tiles do in each step, compiled.

Each pass over the lanes either only computes, and runs in vectors, or visits the weights.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.lanes import Lanes, each
from rso.compiled.randomness import uniform
from rso.environments.world import TERMINATED
from rso.learners import linear
from rso.learners.action_values import View, felt_reward, within
from rso.learners.exploring import any_as_good, best_and_gap, choose
from rso.learners.loop import progress
from rso.operators.operator import Call, Constants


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
def functions(call: Call, variant: Variant, view: View, operators_view: View) -> tuple[Any, ...]:
    target, draw = call
    begin, act, see_outcome, apply_errors, value = _for_any_operator(draw, variant, view)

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
    def learn(td: Shared, lanes: Lanes) -> None:
        see_outcome(td, lanes)
        for lane in each(lanes):  # in tests too, since a branch would split the vectors
            lanes.error[lane] = error(td, lanes, lane)
        apply_errors(td, lanes)

    return begin, act, learn, value


@cache
def _for_any_operator(draw: Callable[..., float], variant: Variant, view: View) -> tuple[Any, ...]:
    """These are kept apart, so that a second operator need not compile them again."""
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
    def see_outcome(td: Shared, lanes: Lanes) -> None:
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

    @inline
    def apply_errors(td: Shared, lanes: Lanes) -> None:
        for lane in each(lanes):
            if lanes.training[lane]:
                update(td, lanes, lane)
        for lane in each(lanes):
            enter(td, lanes, lane)

    return begin, act, see_outcome, apply_errors, value
