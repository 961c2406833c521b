"""Learning from each step as it happens, with any operator, in a table or with tiles."""

from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np

from rso.environments.task import Task
from rso.errors import RsoError
from rso.keys import OPT_IN, Decay, InitialQ, Share
from rso.learners import linear
from rso.learners.action_values import ValueLearner, view_for
from rso.learners.grid import Grid
from rso.learners.learner import Agent
from rso.learners.td_steps import Shared, Variant, functions
from rso.operators.operator import Operator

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
        steps = functions(operator.call(), variant, view_for(task), view_for(task, operator))
        return Agent(shared, fields, weights["q"], *steps)
