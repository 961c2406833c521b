"""The keys that tables and tiles share, and how they become an agent. `step.py` has its step."""

import math
from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import Field

from rso.compiled.lanes import aligned_zeros
from rso.environments.task import Task
from rso.errors import RsoError
from rso.keys import OPT_IN, Count, Decay, InitialQ, Needs, Share
from rso.learners.action_values import ValueLearner
from rso.learners.grid import Grid
from rso.learners.learner import Agent, StepFunctions
from rso.learners.td import multistep, step, weights
from rso.operators import calling
from rso.operators.operator import NO_BETA, Operator

SMALL = 0.01  # `initial_q: random` is uniform within this of zero
MAX_ESTIMATES = 32


class Layout(NamedTuple):
    """How a table or tiles lay their weights over the observation."""

    grid: Grid
    rows: int
    offsets: np.ndarray  # (dimension, tiling), in tiles
    aliases: Sequence[int] = ()  # each cell's row, if cells share rows


class TemporalDifference(ValueLearner):
    """A learner whose action values are sums of weights, one for each tiling."""

    supplies: ClassVar[Collection[str]] = step.SUPPLIES
    epsilon_keys: ClassVar[tuple[str, ...]] = ("epsilon", "epsilon_decay", "epsilon_min")

    initial_q: InitialQ | None = 0.0
    """What Q starts at: a number, `random` for U(−0.01, 0.01), or in a table `first_reward`."""
    lambda_: Annotated[Share, OPT_IN] = 0.0
    """The λ of eligibility traces, which fade by γ · λ in each step. 0 means no traces."""
    maxmin: Annotated[Count, Field(le=MAX_ESTIMATES), OPT_IN] = 1
    """The number of estimates of Q. A step updates one, and the learner goes by their minimum."""
    epsilon: Share = 0.1
    """The probability ε of exploring in a training step. If ε falls, this is where it starts."""
    epsilon_decay: Decay = 1.0
    """Multiplies ε at the start of each training episode. `on` is 0.999, and `off` is 1."""
    epsilon_min: Annotated[Share, OPT_IN, Needs("an `epsilon_decay`")] = 0.0
    """The value at which a falling ε stops."""

    def resolved(self, task: Task, operator: Operator | None) -> Self:
        assert operator
        task.check_that_it_is_bounded()
        if self.epsilon_min > self.epsilon:
            raise RsoError(
                f"epsilon_min = {self.epsilon_min:g} is above epsilon = {self.epsilon:g}"
            )
        if self.double and self.maxmin > 1:
            raise RsoError(
                "double does not go with maxmin: each has its own way to get the next values "
                "from several estimates"
            )
        if self.lambda_ and self.estimate_count > 1:
            raise RsoError(
                f"lambda does not go with {'double' if self.double else 'maxmin'}: each step's "
                "error belongs to one estimate, picked at random, so the errors along a trace "
                "add up to no return"
            )
        if self.lambda_ and self.n_step > 1:
            raise RsoError(
                "lambda does not go with n_step: traces already mix the returns of every length, "
                "so each reward would count several times"
            )
        if self.lambda_:
            reason = "with traces, each step updates many entries by a fraction"
            self.refuse_naming(operator, ["visits"], reason)
        decaying = self if self.epsilon_decay < 1 else self.replace(epsilon_min=0.0)
        return ValueLearner.resolved(decaying, task, operator)

    @property
    def estimate_count(self) -> int:
        return 2 if self.double else self.maxmin

    @property
    def largest_initial_value(self) -> float:
        return abs(self._initial_value)

    @property
    def _initial_value(self) -> float:
        return self.initial_q if isinstance(self.initial_q, float) else 0.0

    def bytes_for(self, task: Task, rows: int) -> int:
        tables = 2 if self.lambda_ else self.estimate_count
        return 8 * rows * task.loaded.actions * tables

    @property
    def tiling_count(self) -> int:
        return 1

    @abstractmethod
    def layout(self, task: Task) -> Layout:
        """Say how the weights lie over the task's observations."""

    def step_functions(self, task: Task, operator: Operator | None) -> StepFunctions:
        assert operator
        return step.compile_step(self._variant(task, operator))

    def _variant(self, task: Task, operator: Operator) -> step.Variant:
        policy, is_robbins_monro = self.policy(task), self.alpha_schedule == "robbins_monro"
        if self.double:
            estimates = weights.double(policy.values_of)
        else:
            estimates = weights.maxmin() if self.maxmin > 1 else weights.single()
        return step.Variant(
            policy,
            estimates,
            draw_beta=(operator.beta or NO_BETA).draw,
            is_sarsa=operator.takes("next_action"),
            is_n_step=self.n_step > 1,
            has_traces=self.lambda_ > 0,
            is_table=self.tiling_count == 1,
            counts_visits=is_robbins_monro or operator.takes("visits"),
            is_robbins_monro=is_robbins_monro,
            has_memory=operator.takes("memory") or operator.takes("memory_next"),
        )

    def build(self, task: Task, operator: Operator | None, lanes: int) -> Agent:
        assert operator
        layout, variant = self.layout(task), self._variant(task, operator)
        actions, tilings = task.loaded.actions, self.tiling_count
        row, shape = _row_of_weights(variant, actions), (lanes, self.estimate_count, layout.rows)
        most_traces = min(layout.rows * actions, tilings * task.limit) if self.lambda_ else 0
        memory = aligned_zeros(math.prod(shape) * row.itemsize)
        q = weights.LinearQ(
            weights=memory.view(row).reshape(shape),
            numbers=memory.view(float).reshape(lanes, -1),
            grid=layout.grid,
            aliases=np.asarray(layout.aliases, np.uint32),
            traced=np.zeros((lanes, most_traces), dtype=np.uint32),
        )
        history = multistep.history_for(lanes, tilings, self.n_step)
        sizes = {
            "dimensions": len(layout.grid),
            "tilings": tilings,
            "has_several": int(self.estimate_count > 1),
        }
        transition = {
            **calling.fields_for(operator, actions),
            **weights.TdTransition.fields(**sizes),
        }
        return Agent(
            state=step.TdState(q, history, self.link(task, operator, lanes)),
            fields={
                **self.value_fields(task),
                **weights.TdLanes.fields(**sizes, offsets=layout.offsets),
                "transition": transition,
            },
            functions=step.compile_step(variant),
            learned=q.weights["q"],
            arrays=(q.weights, q.traced, history),
        )

    def start(
        self, agent: Agent, lanes: Any, lane: int, task: Task, operator: Operator | None, seed: int
    ) -> None:
        """Also set the lane's weights to `initial_q`."""
        super().start(agent, lanes, lane, task, operator, seed)
        lanes["transition"]["lowest"][lane] = min(0.0, self._initial_value)
        q = agent.learned[lane]
        if self.initial_q == "random":
            random = np.random.default_rng([seed, *b"initial_q"])
            q[:] = random.uniform(-SMALL, SMALL, q.shape) / self.tiling_count
        elif self._initial_value:  # untouched zeros take no memory
            q[:] = self._initial_value / self.tiling_count


def _row_of_weights(variant: step.Variant, actions: int) -> np.dtype:
    """Lay out all that one cell keeps for each action, side by side."""
    columns = {"q": "f8"}
    if variant.has_traces:
        columns["trace"] = "f8"
    if variant.has_memory:
        columns["memory"] = "f8"
    if variant.is_table:
        columns["updates"] = "i8" if variant.counts_visits else "u1"
    return np.dtype([(name, kind, (actions,)) for name, kind in columns.items()], align=True)
