"""A space: the settings that one method can have on one task.

Its ranges and lists of choices each map to the unit interval that an optimiser sees.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import PrivateAttr, WrapValidator, model_validator

from rso.environments.task import Task
from rso.errors import RsoError
from rso.keys import Number, Section, as_word, text_of
from rso.learners.learner import Budget, Learner
from rso.learners.setting import Setting
from rso.operators.catalog import PARAM, Family
from rso.operators.operator import Beta

Scale = Literal["linear", "log", "square root", "near 1"]

_RESOLUTION = 0.002  # of the unit interval. A drawn value gets no more digits than that needs.

Values = Mapping[str, Any]  # by axis
Candidate = tuple[float, ...]  # a number for each dimension of a search


class Range(Section):
    """The numbers from `min` to `max`, among which `tune` searches."""

    min: Number
    max: Number
    log: bool | None = None
    """Whether to search on a log scale. rso knows the right scale for its own keys."""

    _ends: tuple[Any, Any] = PrivateAttr()  # as its key reads them

    @model_validator(mode="after")
    def _is_an_interval(self) -> Self:
        if self.min >= self.max:
            raise ValueError(f"in {self}, min must be below max")
        if self.log and self.min <= 0:
            raise ValueError(f"{self} is on a log scale, so min must be above 0")
        return self

    def __str__(self) -> str:
        return f"{{min: {text_of(self.min)}, max: {text_of(self.max)}}}"


@dataclass(frozen=True)
class OrRange:
    """Marks a key's type, so that it also takes a range whose ends are values of that type."""

    is_allowed: bool = True

    def _validate(self, value: Any, read: Callable[[Any], Any]) -> Any:
        if not (isinstance(value, dict) and {"min", "max"} & set(map(as_word, value))):
            return read(value)
        if not self.is_allowed:
            raise ValueError("only a number of a learner or an operator can have a range")
        given = Range.model_validate(value)
        given._ends = read(given.min), read(given.max)
        if isinstance(given._ends[0], bool | str):
            raise ValueError("it is no number, so give a list of choices in place of a range")
        return given

    def __get_pydantic_core_schema__(self, kind: Any, handler: Any) -> Any:
        return WrapValidator(self._validate).__get_pydantic_core_schema__(kind, handler)

    def __get_pydantic_json_schema__(self, core: Any, handler: Any) -> dict[str, Any]:
        a_range = {"type": "object", "required": ["min", "max"]}
        return {"anyOf": [handler(core), a_range]} if self.is_allowed else handler(core)


def corners(values: Sequence[Any]) -> list[Any]:
    """List a key's values, with a range's two ends in its place."""
    return [end for each in values for end in (each._ends if isinstance(each, Range) else [each])]


@dataclass(frozen=True)
class Interval:
    """A range on its scale. A candidate holds the number itself."""

    low: float
    high: float
    scale: Scale = "linear"
    is_whole: bool = False

    def to_unit(self, number: float) -> float:
        first, last = map(self._stretched, self._edges)
        return (self._stretched(number) - first) / (last - first)

    def from_unit(self, place: float) -> float:
        """Return the shortest number that lies about at a place of the unit interval."""
        first, last = map(self._stretched, self._edges)
        exact = self._unstretched(first + place * (last - first))
        if self.is_whole:
            return int(self._clipped(round(exact)))
        rounded = (self._clipped(float(f"{exact:.{digits}g}")) for digits in range(2, 18))
        return next((x for x in rounded if abs(self.to_unit(x) - place) <= _RESOLUTION), exact)

    def _clipped(self, number: float) -> float:
        return min(max(number, self.low), self.high)

    @property
    def _edges(self) -> tuple[float, float]:
        """Whole numbers get half a step more at each end, or the ends would be drawn less often."""
        return (self.low - 0.5, self.high + 0.5) if self.is_whole else (self.low, self.high)

    def _stretched(self, number: float) -> float:
        match self.scale:
            case "log":
                return math.log(number)
            case "square root":
                return math.sqrt(number)
            case "near 1":
                return -math.log(self._just_above_one - number)
        return number

    def _unstretched(self, place: float) -> float:
        match self.scale:
            case "log":
                return math.exp(place)
            case "square root":
                return place**2
            case "near 1":
                return self._just_above_one - math.exp(-place)
        return place

    @property
    def _just_above_one(self) -> float:
        return 1 + 0.01 * (1 - self.low)

    def __str__(self) -> str:
        scale = {"linear": "", "near 1": ", denser near 1"}
        ends = f"{text_of(self.low)} to {text_of(self.high)}"
        return ends + scale.get(self.scale, f", on a {self.scale} scale")


@dataclass(frozen=True)
class Choices:
    """A list of values, with equal shares of the unit interval. A candidate holds an index."""

    values: tuple[Any, ...]

    @classmethod
    def of(cls, values: Sequence[Any]) -> Self:
        """Put values in order, so that the order in which they were typed plays no part."""

        def rank(value: Any) -> tuple[Any, str]:
            number = getattr(value, "mean", value)  # of a β
            return number if isinstance(number, int | float) else math.inf, repr(value)

        return cls(tuple(sorted({repr(value): value for value in values}.values(), key=rank)))

    def to_unit(self, index: float) -> float:
        return (index + 0.5) / len(self.values)

    def from_unit(self, place: float) -> float:
        return min(int(place * len(self.values)), len(self.values) - 1)


Dimension = Interval | Choices

# The scale of a range that does not say. Any other key has a linear one.
SCALES: dict[str, Scale] = {
    **dict.fromkeys(["epsilon", "epsilon_min"], "square root"),
    **dict.fromkeys(["beta", "gamma", "lambda", "alpha_decay", "epsilon_decay"], "near 1"),
    **dict.fromkeys(["alpha", "baseline_alpha", "temperature", "max_grad_norm"], "log"),
    **dict.fromkeys(["target_every", "target_rate", "train_every", "gradient_steps"], "log"),
    **dict.fromkeys(["hidden", "batch_size", "buffer_size", "learning_starts"], "log"),
    **dict.fromkeys(["n_step", "bins", "tiles", "tilings"], "log"),
}

_EXPLORING = {
    "epsilon": Interval(0.001, 1, "square root"),
    "temperature": Interval(0.01, 100, "log"),
}
_GAP_WEIGHT = Interval(0, 0.999, "near 1")

# What `tune` searches where a study leaves it unset, by learner and by built-in operator.
USUAL: dict[str, dict[str, Interval]] = {
    "q_learning": {"alpha": Interval(0.01, 1, "log"), **_EXPLORING},
    "tile_coding": {"alpha": Interval(0.01, 2, "log"), **_EXPLORING},
    "dqn": {"alpha": Interval(1e-4, 0.1, "log"), "target_every": Interval(1, 2000, "log", True)},
    "reinforce": {"alpha": Interval(1e-6, 0.1, "log")},
    "advantage": {"beta": _GAP_WEIGHT},
    "persistent_advantage": {"beta": _GAP_WEIGHT},
    "clipped_advantage": {"beta": _GAP_WEIGHT, "params.ratio": Interval(0, 1)},
    "munchausen": {"params.tau": Interval(0.001, 10, "log"), "params.scale": _GAP_WEIGHT},
    "mellowmax": {"params.omega": Interval(0.1, 1000, "log")},
    "placebo": {"params.inert": Interval(0, 1)},
}


def interval_of(given: Range, usual_scale: Scale, is_whole: bool) -> Interval:
    """Put a range on the scale that it asks for, or else on the usual one if its ends allow."""
    fits = {"log": given.min > 0, "square root": given.min >= 0, "near 1": given.max <= 1}
    scale: Scale = usual_scale if fits.get(usual_scale) and given.log is None else "linear"
    return Interval(given.min, given.max, "log" if given.log else scale, is_whole)


@dataclass(frozen=True, eq=False)
class Space:
    """A grid spells a space out, and a search samples it.

    Attributes:
        axes: The values that the config gives to the operator's `beta` and `params.<name>`, and to
            keys of the learner and the budget. A range is the only value of its axis.
        scale: That of a quick look.
    """

    task: Task
    learner: type[Learner]
    operators: Family | None
    axes: Mapping[str, Sequence[Any]]
    scale: float

    def setting(self, values: Values) -> Setting:
        """Make the setting that has one value of each axis. Every setting is made here."""
        operator = self.operators.at(values) if self.operators else None
        learner = self.learner.of(keys_of(self.learner, values)).resolved(self.task, operator)
        budget = Budget.resolved(keys_of(Budget, values), self.learner.budget, self.scale)
        learner = learner.with_budget(self.task, budget, self.scale)
        return Setting(self.task, learner, operator, budget)

    def corners(self) -> Iterator[dict[str, Any]]:
        """Yield every combination of its values, with each range's two ends."""
        return combinations({key: corners(values) for key, values in self.axes.items()})

    def dimensions(self) -> dict[str, Dimension]:
        """Return what a search varies: the usual keys that are unset, each range, and each list.

        Only their order tells parameters apart, so that a new name changes no search.
        """
        example = self.setting(first := next(self.corners()))
        target = self.operators.target if self.operators else ""
        usual = USUAL[self.learner.name] | USUAL.get(target, {})
        params = example.operator.params if example.operator else {}
        dimensions: dict[str, Dimension] = {}
        learners_keys = dict.fromkeys([*USUAL[self.learner.name], *self.learner.declared()])
        for key in [*learners_keys, "beta", *(PARAM + name for name in params)]:
            values = self.axes.get(key, ())
            if not values and key in usual and value_in(example, key) is not None:
                dimensions[key] = usual[key]
            elif len(values) > 1 and any(isinstance(value, Range) for value in values):
                raise RsoError(f"{key}: give a range or a list of values, and not both")
            elif len(values) > 1 and self._matters(key):
                dimensions[key] = Choices.of(values)
            elif values and isinstance(values[0], Range) and self._matters(key):
                scale = usual[key].scale if key in usual else SCALES.get(key, "linear")
                low = value_in(example, key) if key.startswith(PARAM) else first[key]
                dimensions[key] = interval_of(values[0], scale, isinstance(low, int | tuple))
        return dimensions

    def _matters(self, key: str) -> bool:
        """Tell whether an axis changes any setting. It may be meant for another method or task."""
        ends = corners(self.axes[key])
        firsts = (values for values in self.corners() if values[key] is ends[0])
        return any(len({self.setting(v | {key: end}).folder for end in ends}) > 1 for v in firsts)


@dataclass(frozen=True, eq=False)
class Sampled:
    """A space, as the settings that a search's candidates stand for."""

    space: Space
    dimensions: Mapping[str, Dimension]

    def __getitem__(self, candidate: Candidate) -> Setting:
        values = next(self.space.corners())
        for (key, dimension), number in zip(self.dimensions.items(), candidate, strict=True):
            if isinstance(dimension, Choices):
                values[key] = dimension.values[int(number)]
            elif key == "beta":
                values[key] = Beta.constant(number)
            else:  # a size, such as `bins`, is a tuple
                values[key] = (number,) if isinstance(values.get(key), tuple) else number
        return self.space.setting(values)


def value_in(setting: Setting, axis: str) -> Any:
    """Return a setting's value on an axis, as a table shows it."""
    if setting.operator and axis.startswith(PARAM):
        return setting.operator.params.get(axis.removeprefix(PARAM))
    return setting.keys.get(axis)


def keys_of(part: Any, values: Values) -> dict[str, Any]:
    """Pick a part's keys. One that is null is left to its default."""
    return {key: values[key] for key in part.declared() if values.get(key) is not None}


def count(axes: Mapping[str, Sequence[Any]]) -> int:
    return math.prod(len(corners(values)) for values in axes.values())


def combinations(axes: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values()))
