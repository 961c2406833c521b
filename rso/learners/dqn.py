"""Deep Q-learning (Mnih et al., 2015) with any operator: its keys, limits and cost."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BeforeValidator, Field

from rso.compiled.matrices import zeros
from rso.environments.task import Task
from rso.errors import RsoError, Unsuited
from rso.keys import Count, Positive, Share, Steps, as_whole
from rso.learners import network, replay
from rso.learners.action_values import ValueLearner, view_for
from rso.learners.budget import Budget
from rso.learners.dqn_steps import Shared, fields_for, functions
from rso.learners.encoding import encoded, input_count, origins_of, places_of
from rso.learners.learner import Agent, Cost
from rso.operators.operator import Operator
from rso.operators.usage import mentions, uses

USUAL_START = 10_000
MAX_LAYERS = 8
MAX_WEIGHTS = 10_000_000
MAX_WORK = 2_000_000_000  # weights × batch_size; Ctrl-C has to wait for the end of an update
MAX_BATCH = 8192
MAX_BUFFER_BYTES = 4_000_000_000


def _as_layers(value: Any) -> tuple[int, ...]:
    parts = value if isinstance(value, list | tuple) else re.split("[xX×]", str(value))
    if not all(re.fullmatch(r"\s*0*[1-9]\d*(\.0)?\s*", str(part)) for part in parts or [""]):
        raise ValueError("give each layer's number of units, from 1 up, such as 64 or 120x84")
    if len(parts) > MAX_LAYERS:
        raise ValueError(f"has {len(parts)} layers, and the limit is {MAX_LAYERS}")
    return tuple(map(as_whole, parts))


Layers = Annotated[
    tuple[int, ...], BeforeValidator(_as_layers, json_schema_input_type=int | str | list[int])
]
StepsFromZero = Annotated[int, Field(ge=0, le=1_000_000_000), BeforeValidator(as_whole)]


class Dqn(ValueLearner):
    """The defaults are CleanRL's."""

    name: ClassVar[str] = "dqn"
    widths: ClassVar[tuple[int, ...]] = (1,)  # a batch already fills the vector units
    budget: ClassVar[Mapping[str, int]] = {"train_steps": 500_000, "test_episodes": 100}

    hidden: Layers = (120, 84)
    """The units of each hidden layer, as `120x84`. A list is swept: `[64, 32]` is two networks."""
    batch_size: Annotated[Count, Field(le=MAX_BATCH)] = 128
    """The transitions in each update."""
    buffer_size: Steps = 10_000
    """How many of the latest transitions are kept for replay."""
    learning_starts: StepsFromZero | None = None
    """Steps before the first update: 10,000, or fewer in a short trial. `scale` multiplies it."""
    train_every: Count = 10
    """Steps between updates."""
    target_every: Count = 500
    """Steps between copies of the network to the target network."""
    exploration_fraction: Share = 0.5
    """The share of training over which ε falls in a line from `epsilon` to `epsilon_min`."""
    epsilon: Share = 1.0
    epsilon_min: Share = 0.05
    alpha: Positive = 2.5e-4
    gamma: Share = 0.99

    def settled(self, task: Task, operator: Operator | None) -> Self:
        assert operator
        self.refuse_counting_updates()
        self._check_operator(task, operator)
        self._check_size(task)
        if task.observation_noise:  # its size is a share of each range
            task.check_that_it_is_bounded()
        if self.epsilon_min > self.epsilon:
            raise RsoError(
                f"ε falls from epsilon = {self.epsilon:g} to epsilon_min = {self.epsilon_min:g}, "
                "which must not be above it. For a constant ε, give both the same value."
            )
        return super().settled(task, operator)

    def _check_operator(self, task: Task, operator: Operator) -> None:
        if uses(operator.function, "next_action"):
            raise self.refuse(
                f"operator {operator.target}",
                "it uses `next_action`, but an older policy chose the action that followed a "
                "replayed step. Average over the actions, as expected_sarsa does.",
                Unsuited,
            )
        if uses(operator.function, "same_state") and not task.facts.is_discrete:
            raise self.refuse(
                f"operator {operator.target}",
                f"it uses `same_state`, but a network does not cut {task.environment}'s "
                "observations into cells, so two states are almost never the same. "
                "persistent_advantage is the form of the consistent operator that needs no cells.",
                Unsuited,
            )

    def _check_size(self, task: Task) -> None:
        sizes = self.sizes(task)
        weights = network.length_of(sizes)
        subject = (
            f"hidden = {self.row()['hidden']}, with the {sizes[0]:,} inputs and "
            f"{sizes[-1]:,} actions of {task.environment}, makes {weights:,} weights"
        )
        if weights > MAX_WEIGHTS:
            raise RsoError(f"{subject}, and the limit is {MAX_WEIGHTS:,}")
        if self.batch_size > (most := MAX_WORK // weights):
            raise RsoError(f"{subject}. For so many, the limit of batch_size is {most:,}.")
        if self.buffer_size > (most := MAX_BUFFER_BYTES // _transition(task).itemsize):
            raise RsoError(
                f"buffer_size = {self.buffer_size:,}: the limit on {task.environment} is "
                f"{most:,}, which takes {MAX_BUFFER_BYTES / 1e9:g} GB"
            )

    def fitted(self, task: Task, budget: Budget, scale: float) -> Self:
        episodes = budget.train_episodes or 0
        steps = budget.train_steps or episodes * task.limit
        if self.learning_starts is None:  # an episode may be as short as one step
            start = min(USUAL_START, episodes - 1 if episodes else steps // 10)
        else:
            start = int(self.learning_starts * scale)
        # A quick look may be too short for an update. That is no fault of the config.
        if scale >= 1 and start // self.train_every >= steps // self.train_every:
            raise RsoError(
                f"training has at most {steps:,} steps, so with learning_starts = {start:,} and "
                f"train_every = {self.train_every:,} nothing would be learned"
            )
        return self.but(learning_starts=start)

    def row(self) -> dict[str, Any]:
        return super().row() | {"hidden": "x".join(map(str, self.hidden))}

    def sizes(self, task: Task) -> network.Sizes:
        return input_count(task.facts.dimensions), *self.hidden, task.facts.actions

    def cost(self, task: Task) -> Cost:
        sizes = self.sizes(task)
        weights = network.length_of(sizes)
        update = 5e-11 * weights * (self.batch_size + 10) + 7e-8 * self.batch_size
        units = 8 * self.batch_size * sum(sizes)
        return Cost(
            seconds_per_step=2e-7 + 5e-11 * weights + update / self.train_every,
            bytes_learned=4 * weights,
            bytes_besides=20 * weights + units + self.buffer_size * _transition(task).itemsize,
        )

    def build(
        self, task: Task, operator: Operator | None, budget: Budget, seeds: Sequence[int]
    ) -> Agent:
        assert operator and self.learning_starts is not None
        (seed,), sizes, dimensions = seeds, self.sizes(task), task.facts.dimensions
        # Adam's moments count as learned, so their overflow, which freezes weights, is divergence.
        learned = zeros(1, 3, network.length_of(sizes))
        online, target = network.network_in(learned[0, 0], sizes), network.blank(sizes)
        network.initialise(online, np.random.default_rng([seed, *b"network"]))
        target.flat[:] = online.flat
        shared = Shared(
            online,
            target,
            moments=learned[0, 1:],
            gradient=network.gradient_for(sizes, self.batch_size),
            acting=network.units_for(sizes, 1),
            batch=network.units_for(sizes, self.batch_size),
            values=np.zeros((3, self.batch_size, sizes[-1]), dtype=np.float32),
            places=places_of(dimensions),
            origins=origins_of(dimensions),
            buffer=np.zeros(self.buffer_size, dtype=_transition(task)),
            picked=np.zeros(self.batch_size, dtype=np.int64),
            operator=operator.constants(),
            gamma=self.gamma,
            terminal_discount=self.terminal_discount,
            beta_scale=self.beta_scale,
            epsilon=self.epsilon,
            epsilon_min=self.epsilon_min,
            exploration_fraction=self.exploration_fraction,
            learning_starts=self.learning_starts,
            train_every=self.train_every,
            target_every=self.target_every,
            perturb=self.exploration == "perturb",
            double=self.double,
            needs_q=mentions(operator.function, "q"),
        )
        steps = functions(operator.call(), view_for(task), view_for(task, operator))
        return Agent(shared, fields_for(len(dimensions), sizes[-1]), learned, *steps)

    def kept(self, task: Task, learned: np.ndarray) -> np.ndarray:
        return network.as_record(network.network_in(learned[0], self.sizes(task)))

    def preferences(self, task: Task, kept: np.ndarray, observations: np.ndarray) -> np.ndarray:
        return network.outputs_of(kept, encoded(task.facts.dimensions, observations))


def _transition(task: Task) -> np.dtype:
    return replay.transition(len(task.facts.dimensions))
