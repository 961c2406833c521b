"""Deep Q-learning (Mnih et al., 2015) with any operator: its keys, limits and cost.

`step.py` has its step.
"""

import math
import re
from collections.abc import Collection, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field

from rso.compiled.matrices import zeros
from rso.environments.task import Task
from rso.errors import RsoError
from rso.keys import OPT_IN, Count, Positive, Rate, Share, Steps, Word, as_whole
from rso.learners.action_values import ValueLearner
from rso.learners.dqn import network, replay, step
from rso.learners.dqn.replay import Encoding, encoded, encoding_of, input_count
from rso.learners.learner import Agent, Budget, Cost, Experience, StepFunctions
from rso.operators import calling
from rso.operators.operator import NO_BETA, Operator

USUAL_START = 10_000
MAX_LAYERS = 8
MAX_WEIGHTS = 10_000_000
MAX_WORK = 2_000_000_000  # weights × batch_size; Ctrl-C has to wait for the end of the updates
MAX_BATCH = 8192
MAX_BUFFER_BYTES = 4_000_000_000
LARGEST_INPUT = 1000
_FEW_STEPS = 8  # of an episode that can fail, before anything is learned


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
    """Deep Q-learning. The defaults are CleanRL's."""

    name: ClassVar[str] = "dqn"
    supplies: ClassVar[Collection[str]] = step.SUPPLIES
    most_lanes: ClassVar[int] = 1  # a minibatch already fills the vector units
    budget: ClassVar[Mapping[str, int]] = {"train_steps": 500_000, "test_episodes": 100}
    epsilon_keys: ClassVar[tuple[str, ...]] = ("epsilon", "epsilon_min", "exploration_fraction")

    hidden: Layers = (120, 84)
    """The units of each hidden layer, as `120x84`. A list is swept: `[64, 32]` is two networks."""
    batch_size: Annotated[Count, Field(le=MAX_BATCH)] = 128
    """The number of transitions that each update samples."""
    buffer_size: Steps = 10_000
    """How many of the latest transitions are kept for replay."""
    learning_starts: StepsFromZero | None = None
    """The steps before the first update. By default 10,000, or fewer in a short trial."""
    train_every: Count = 10
    """The number of steps between updates."""
    gradient_steps: Annotated[Count, OPT_IN] = 1
    """The number of updates in a row, each time that `train_every` steps have passed."""
    loss: Annotated[Word[Literal["squared", "huber"]], OPT_IN] = "squared"
    """What is minimised: the `squared` error, or `huber`, which is linear past an error of 1."""
    max_grad_norm: Positive | None = None
    """The length that a longer gradient is scaled down to. By default there is no limit."""
    target_rate: Annotated[Rate, OPT_IN] = 1.0
    """How far each copy moves the target network toward the learning one. 1 is all the way."""
    target_every: Count = 500
    """The number of steps between copies of the learning network to the target network."""
    exploration_fraction: Share = 0.5
    """The share of training over which ε falls in a line from `epsilon` to `epsilon_min`."""
    epsilon: Share = 1.0
    epsilon_min: Share = 0.05
    alpha: Positive = 2.5e-4
    gamma: Share = 0.99

    scaled: tuple[int, ...] = Field((), exclude=True)  # the dimensions that go in as [−1, 1]

    def resolved(self, task: Task, operator: Operator | None) -> Self:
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
        return super().resolved(task, operator).replace(scaled=_dimensions_to_scale(task))

    def _check_operator(self, task: Task, operator: Operator) -> None:
        """Return the reasons for the parts of a transition that a network cannot supply."""
        self.refuse_naming(
            operator,
            ["next_action"],
            "an older policy chose the action that followed a replayed step. Average over the "
            "actions, as expected_sarsa does.",
        )
        self.refuse_naming(
            operator,
            ["visits", "memory", "memory_next", "step_size"],
            "a network has no entry for each state and action, and Adam sizes its own steps",
        )
        if not task.loaded.is_discrete:
            self.refuse_naming(
                operator,
                ["same_state"],
                f"a network does not cut {task.environment}'s observations into cells, so two "
                "states are almost never the same. persistent_advantage is the form of the "
                "consistent operator that needs no cells.",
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
        if self.gradient_steps > (most := 10 * MAX_WORK // weights // self.batch_size):
            raise RsoError(f"{subject}. For so many, the limit of gradient_steps is {most:,}.")
        if self.buffer_size > (most := MAX_BUFFER_BYTES // _step_layout(task).itemsize):
            raise RsoError(
                f"buffer_size = {self.buffer_size:,}: the limit on {task.environment} is "
                f"{most:,}, which takes {MAX_BUFFER_BYTES / 1e9:g} GB"
            )

    def with_budget(self, task: Task, budget: Budget, scale: float) -> Self:
        """Fill in `learning_starts`, and shorten the periods where a quick look needs that."""
        episodes = budget.train_episodes or 0
        if self.learning_starts is None:  # an episode may be as short as one step
            start = min(USUAL_START, episodes - 1 if episodes else budget.length // 10)
        else:
            start = int(self.learning_starts * scale)
        learner = super().with_budget(task, budget, scale).replace(learning_starts=start)
        if scale < 1:  # a quick look's shortness is no fault of the config
            untrained = task.limit if task.loaded.score == "steps" else min(task.limit, _FEW_STEPS)
            steps = budget.train_steps or episodes * untrained
            quarter = max(1, (steps - start) // 4)
            for key in ("target_every", "train_every"):
                if learner._why_nothing_is_learned(steps):
                    learner = learner.replace(**{key: min(getattr(self, key), quarter)})
        return learner

    def why_it_cannot_learn(self, task: Task, budget: Budget) -> str | None:
        steps = budget.train_steps or budget.length * task.limit
        reason = self._why_nothing_is_learned(steps)
        return reason and f"training has at most {steps:,} steps, so {reason}"

    def _why_nothing_is_learned(self, steps: int, reads_target: bool = False) -> str | None:
        """Say why so many steps of training would teach nothing, if they would not."""
        start = self.learning_starts or 0
        first_update = _next_multiple(start, self.train_every)
        if first_update > steps:
            return (
                f"with learning_starts = {start:,} and train_every = {self.train_every:,} "
                "nothing would be learned. Lower them, or train for longer."
            )
        first_copy = _next_multiple(first_update - 1, self.target_every)
        if (self.gamma or reads_target) and _next_multiple(first_copy, self.train_every) > steps:
            return (
                f"with learning_starts = {start:,} and target_every = {self.target_every:,} every "
                "target would come from the untrained network. Lower them, or train for longer."
            )
        return None

    def why_it_could_not_learn(
        self, task: Task, operator: Operator | None, experience: Experience
    ) -> str | None:
        steps, reads_target = experience.trained_steps, bool(operator and operator.takes("q"))
        if reason := self._why_nothing_is_learned(steps, reads_target):
            return f"training took only {steps:,} steps, so {reason}"
        for dimension, (low, high) in enumerate(experience.seen):
            size = max(map(abs, self._inputs_for(task, dimension, low, high)))
            if size > LARGEST_INPUT and not task.loaded.dimensions[dimension].size:
                return (
                    f"dimension {dimension} of its observations ran from {low:g} to {high:g}, "
                    "which is too large for a network's input. Give `bounds` that fit those "
                    "values: DQN scales each [low, high] to [−1, 1]."
                )
        return None

    def is_blind(self, task: Task, dimension: int, low: float, high: float) -> bool:
        return _is_narrow(*self._inputs_for(task, dimension, low, high))

    def _inputs_for(self, task: Task, dimension: int, *values: float) -> list[float]:
        if dimension not in self.scaled:
            return list(values)
        low, high = task.ranges[dimension]
        return [2 * (value - low) / (high - low) - 1 for value in values]

    def row(self) -> dict[str, Any]:
        return super().row() | {"hidden": "x".join(map(str, self.hidden))}

    def identity(self) -> dict[str, Any]:
        return super().identity() | ({"scaled": list(self.scaled)} if self.scaled else {})

    def sizes(self, task: Task) -> network.Sizes:
        return input_count(task.loaded.dimensions), *self.hidden, task.loaded.actions

    def cost(self, task: Task) -> Cost:
        sizes = self.sizes(task)
        weights = network.length_of(sizes)
        update = 5e-11 * weights * (self.batch_size + 10) + 7e-8 * self.batch_size
        units = 12 * self.batch_size * sum(sizes)
        return Cost(
            seconds_per_step=2e-7
            + 5e-11 * weights
            + update * self.gradient_steps / self.train_every,
            bytes_learned=4 * weights,
            bytes_besides=20 * weights + units + self.buffer_size * _step_layout(task).itemsize,
        )

    def step_functions(self, task: Task, operator: Operator | None) -> StepFunctions:
        assert operator
        return step.compile_step(self.policy(task), (operator.beta or NO_BETA).draw)

    def build(self, task: Task, operator: Operator | None, lanes: int) -> Agent:
        assert operator and lanes == 1
        sizes, actions = self.sizes(task), task.loaded.actions
        # Adam's moments count as learned, so their overflow, which freezes weights, is divergence.
        learned = zeros(1, 3, network.length_of(sizes))
        state = step.DqnState(
            online=network.network_in(learned[0, 0], sizes),
            target=network.blank(sizes),
            moments=learned[0, 1:],
            gradient=network.gradient_for(sizes, self.batch_size),
            acting_units=network.units_for(sizes, 1),
            minibatch_units=network.units_for(sizes, self.batch_size),
            values=step.Values(*np.zeros((3, self.batch_size, actions), dtype=np.float32)),
            encoding=self._encoding(task),
            buffer=np.zeros(self.buffer_size, dtype=_step_layout(task)),
            picked=np.zeros(self.batch_size, dtype=np.int64),
            operator=self.link(task, operator, lanes),
        )
        fields = {
            **self.value_fields(task),
            **replay.ReplayLanes.fields(dimensions=len(task.ranges)),
            **step.DqnLanes.fields(actions=actions),
            "transition": calling.fields_for(operator, actions),
        }
        return Agent(state, fields, self.step_functions(task, operator), learned)

    def start(
        self, agent: Agent, lanes: Any, lane: int, task: Task, operator: Operator | None, seed: int
    ) -> None:
        super().start(agent, lanes, lane, task, operator, seed)
        network.initialise(agent.state.online, np.random.default_rng([seed, *b"network"]))
        agent.state.target.flat[:] = agent.state.online.flat

    def _encoding(self, task: Task) -> Encoding:
        return encoding_of(task.loaded.dimensions, task.ranges, self.scaled)

    def exported(self, task: Task, learned: np.ndarray) -> np.ndarray:
        return network.as_record(network.network_in(learned[0], self.sizes(task)))

    def preferences(self, task: Task, table: np.ndarray, observations: np.ndarray) -> np.ndarray:
        return network.outputs_of(table, encoded(self._encoding(task), observations))


def _dimensions_to_scale(task: Task) -> tuple[int, ...]:
    """Find the numbers that have `bounds`, or a range in which any values would look alike."""
    bounds = task.bounds or ()
    return tuple(
        index
        for index, (low, high) in enumerate(task.ranges)
        if not task.loaded.dimensions[index].size
        and 0 < high - low < math.inf
        and ((index < len(bounds) and bounds[index]) or _is_narrow(low, high))
    )


def _is_narrow(low: float, high: float) -> bool:
    """Tell whether inputs differ by too little for a network: outright, or beside their size."""
    return high - low < max(1e-3, max(abs(low), abs(high)) / 25)


def _next_multiple(after: int, period: int) -> int:
    return (after // period + 1) * period


def _step_layout(task: Task) -> np.dtype:
    return replay.step_layout(len(task.loaded.dimensions))
