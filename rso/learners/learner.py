"""What every learner declares and gives the loop, and the budget that it trains with."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from pydantic import BeforeValidator, Field

from rso.compiled.lanes import MOST_LANES, Fields
from rso.environments.environment import Interval
from rso.environments.task import Task
from rso.errors import RsoError
from rso.keys import OPT_IN, Count, Decay, Part, Positive, Share, Steps, Word, as_whole
from rso.operators.operator import Operator

FEWEST_SNAPSHOT_EPISODES = 10

MAX_SNAPSHOT_BYTES = 2_000_000_000

Schedule = Word[Literal["constant", "linear", "robbins_monro"]]


class Budget(Part):
    """The keys for the length of training and testing, and for what a trial stores."""

    train_episodes: Count | None = 10_000
    """The number of training episodes."""
    train_steps: Steps | None = None
    """The number of training steps, in place of `train_episodes`. It cuts off the last episode."""
    test_episodes: Count = 1000
    """The number of episodes after training. Their mean is the trial's score."""
    keep_table: bool = False
    """Whether each trial also stores its table or weights. Changing this reruns the trials."""
    snapshots: Annotated[int, Field(ge=0, le=1000), BeforeValidator(as_whole), OPT_IN] = 0
    """The number of greedy tests that are spread evenly over training. They change no episode."""

    @classmethod
    def resolved(cls, given: Mapping[str, Any], defaults: Mapping[str, int], scale: float) -> Self:
        """Make a budget from a study's keys and a learner's defaults, multiplied by `scale`."""
        if "train_episodes" in given and "train_steps" in given:
            raise RsoError("give train_episodes or train_steps, and set the other to null")
        keys = cls.of({**defaults, **given}).row()
        in_steps = keys["train_steps"] and "train_episodes" not in given
        keys["train_episodes" if in_steps else "train_steps"] = None
        for key in ("train_episodes", "train_steps", "test_episodes"):
            keys[key] = keys[key] and max(1, round(keys[key] * scale))
        return cls.of(keys)

    @property
    def length(self) -> int:
        """The length of training, in episodes or else in steps."""
        return self.train_episodes or self.train_steps or 0

    @property
    def expected_episodes(self) -> int:
        """Count all episodes of a trial. Under a budget in steps, that is only a first guess."""
        return (self.train_episodes or 1000) + self._all_tests

    @property
    def _all_tests(self) -> int:
        return self.test_episodes + self.snapshots * self.snapshot_episodes

    @property
    def snapshot_episodes(self) -> int:
        """Count the episodes of one snapshot. Together they are about as many as the final test."""
        share = max(FEWEST_SNAPSHOT_EPISODES, self.test_episodes // max(1, self.snapshots))
        return min(share, self.test_episodes)

    def steps(self, episode_length: float) -> float:
        """Count the steps of training and tests together, if all episodes are of this length."""
        episodes = (self.train_episodes or 0) + self._all_tests
        return (self.train_steps or 0) + episodes * episode_length


class StepFunctions(NamedTuple):
    """The compiled functions through which the loop runs a learner."""

    begin: Callable[..., None]  # (state, lanes, lane): see an episode's first observation
    act: Callable[..., None]  # (state, lanes): set `action`, and add to `gap_sum`
    learn: Callable[..., None]  # (state, lanes): see the outcome, and learn where `training`
    value: Callable[..., float]  # (state, lanes, lane): of the state seen last, or NaN


class Agent(NamedTuple):
    """A learner, compiled, with a copy in each lane."""

    state: Any  # what the lanes share, and what is too large for a field
    fields: Fields
    functions: StepFunctions
    learned: np.ndarray  # a view of what it learns, by lane
    # Each array of `state` whose first axis is the lane. A batch zeroes a lane's part before the
    # lane takes another trial, and copies it when a trial moves to another lane.
    arrays: tuple[np.ndarray, ...] = ()


class Experience(NamedTuple):
    """What one trial met, from which `soundness.py` judges whether it could learn."""

    steps: int  # in training and tests together
    trained_steps: int
    seen: list[Interval]  # the lowest and highest value in each dimension of the observation
    largest_reward: float  # in size; like `seen`, it comes from a sample of a long trial's steps
    largest_return: float  # in size
    largest_value: float  # in size, of a test episode's first state


class Cost(NamedTuple):
    """Rough, for the estimate before a run and for requests to a cluster."""

    seconds_per_step: float
    bytes_learned: int
    bytes_besides: int = 0  # of memory that is never stored, such as a replay buffer


class Learner(Part):
    """A way to learn, with one value for each of its keys. Each field is a key of the config.

    The step reads a key as `lanes.keys.gamma[lane]`, and a word as in `alpha_schedule_is_linear`.
    Lanes of one batch may differ in any key that is a float, so `build` must not depend on those.
    """

    name: ClassVar[str]
    takes_operator: ClassVar[bool] = False
    most_lanes: ClassVar[int] = MOST_LANES  # that are faster than fewer
    budget: ClassVar[Mapping[str, int]] = {}  # its own defaults for keys of the budget
    highest_alpha: ClassVar[float] = 1.0

    alpha: Positive = 0.5
    """The step size α, or learning rate. It is above 0 and at most 1, or with tiles at most 2."""
    alpha_decay: Decay = 1.0
    """Multiplies α at the start of each training episode. `on` is 0.999, and `off` is 1."""
    alpha_schedule: Schedule = "constant"
    """`linear` lowers α to 0 over training. `robbins_monro` lowers it with each entry's updates."""
    gamma: Share = 0.9
    """The discount γ in training. Scores are never discounted."""

    @classmethod
    def limits(cls, key: str) -> tuple[float, float]:
        low, high = super().limits(key)
        return low, cls.highest_alpha if key == "alpha" else high

    def resolved(self, task: Task, operator: Operator | None) -> Self:
        """Fill in the learner's defaults, and set idle keys to None. Refuse keys that clash."""
        if self.alpha > self.highest_alpha:
            raise RsoError(f"alpha = {self.alpha:g}: must be at most {self.highest_alpha:g}")
        return self.without_idle_keys()

    def with_budget(self, task: Task, budget: Budget, scale: float) -> Self:
        """Fill in the keys that depend on the length of training. Refuse too many snapshots."""
        if budget.snapshots * (size := self.cost(task).bytes_learned) > MAX_SNAPSHOT_BYTES:
            raise RsoError(
                f"snapshots = {budget.snapshots}: each is a copy of {size / 1e6:,.0f} MB, so the "
                f"limit here is {MAX_SNAPSHOT_BYTES // size}"
            )
        return self

    @abstractmethod
    def cost(self, task: Task) -> Cost:
        """Estimate the time of one step, and the memory of one trial."""

    @abstractmethod
    def step_functions(self, task: Task, operator: Operator | None) -> StepFunctions:
        """Pick the functions of the learner's step. They compile when a batch first needs them."""

    @abstractmethod
    def build(self, task: Task, operator: Operator | None, lanes: int) -> Agent:
        """Make an agent with zeroed memory for so many lanes."""

    @abstractmethod
    def start(
        self, agent: Agent, lanes: Any, lane: int, task: Task, operator: Operator | None, seed: int
    ) -> None:
        """Begin a trial of this learner in a lane, whose fields and arrays have just been reset."""

    @abstractmethod
    def is_blind(self, task: Task, dimension: int, low: float, high: float) -> bool:
        """Tell whether the learner cannot tell values from `low` to `high` apart."""

    def why_it_cannot_learn(self, task: Task, budget: Budget) -> str | None:
        """Return the reason, if the keys and the budget alone show that nothing is learned."""
        return None

    def why_it_could_not_learn(
        self, task: Task, operator: Operator | None, experience: Experience
    ) -> str | None:
        """Return the reason, if a finished trial had no chance to learn."""
        return None

    def finer_grid(self) -> str | None:
        """Name the key that would let the learner tell more observations apart."""
        return None

    @property
    def largest_initial_value(self) -> float:
        return 0.0

    @abstractmethod
    def exported(self, task: Task, learned: np.ndarray) -> np.ndarray:
        """Arrange one lane of `Agent.learned` for users to read, as `keep_table` stores it."""

    @abstractmethod
    def preferences(self, task: Task, table: np.ndarray, observations: np.ndarray) -> np.ndarray:
        """Rate each action from an `exported` table. The highest is the best.

        `observations` is (count, dimensions), and the result is (count, actions).
        """

    def choose(self, preferences: np.ndarray, random: np.random.Generator) -> int:
        """Choose an action as a test episode would."""
        return int(random.choice(np.flatnonzero(~(preferences < preferences.max()))))

    def refuse(self, what: str, reason: str, kind: type[RsoError] = RsoError) -> RsoError:
        return kind(f"{what} does not go with learner {self.name}: {reason}")

    def refuse_counting_updates(self) -> None:
        if self.alpha_schedule == "robbins_monro":
            raise self.refuse("alpha_schedule: robbins_monro", "it needs a table's entries")
