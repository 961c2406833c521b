"""gymnasium's spaces, as the numbers that a learner sees and the actions that it can take."""

import copy
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from rso.environments.environment import MAX_DIMENSIONS, Dimension
from rso.errors import RsoError

MAX_ACTIONS = 10_000
_HUGE = 1e30  # environments write "unbounded" as the largest float32, too
_FINITE = spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary


def as_numbers(space: Any) -> Any:
    """Rebuild a space so that `spaces.flatten` gives one number for each discrete value.

    On the space itself, that function would give one-hot vectors.
    """
    if isinstance(space, spaces.Dict):
        return spaces.Dict([(key, as_numbers(part)) for key, part in space.items()])
    if isinstance(space, spaces.Tuple):
        return spaces.Tuple(map(as_numbers, space))
    if isinstance(space, _FINITE | spaces.Box):
        return spaces.Box(-np.inf, np.inf, space.shape, dtype=np.float64)
    return space


def dimensions_of(space: Any) -> tuple[Dimension, ...]:
    """Describe each number of a flattened observation."""
    try:
        count = spaces.flatdim(as_numbers(space))
    except (ValueError, NotImplementedError):
        raise RsoError(
            f"gymnasium cannot flatten its observations, which are {space!s:.200}. "
            "Wrap it to keep only the parts that are numbers."
        ) from None
    if not 1 <= count <= MAX_DIMENSIONS:
        raise RsoError(f"it has {count:,} dimensions; the limit is {MAX_DIMENSIONS}")
    return tuple(_dimensions(space, alone=True))


def _dimensions(space: Any, alone: bool) -> list[Dimension]:
    """Describe a space's dimensions. It is `alone` unless it lies in a Dict or a Tuple."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return [each for part in _parts(space) for each in _dimensions(part, alone=False)]
    if isinstance(space, spaces.MultiBinary):
        return [Dimension.discrete(2)] * math.prod(space.shape)
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
        return list(map(Dimension.discrete, np.ravel(sizes), np.ravel(space.start)))
    box: Any = spaces.flatten_space(space)
    whole = box.dtype.kind != "f"
    lows, highs = box.low.astype(float), box.high.astype(float)
    lows[~box.bounded_below | (lows <= -_HUGE)] = -math.inf
    highs[~box.bounded_above | (highs >= _HUGE)] = math.inf
    dimensions = []
    for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
        if whole and high - low < _HUGE and (low == high or not alone):
            dimensions.append(Dimension.discrete(int(high - low) + 1, int(low)))
        else:
            dimensions.append(Dimension(low, high, whole=whole))
    return dimensions


@dataclass(frozen=True)
class Actions:
    """An environment's own actions, which a learner knows by their numbers from 0."""

    choices: Sequence[Any]
    levels: int | None  # the most that any dimension of a Box was cut into

    def __len__(self) -> int:
        return len(self.choices)

    def __getitem__(self, number: int) -> Any:
        """Return a copy of an action, since an environment may change it in place."""
        action = self.choices[number]
        if isinstance(action, int):
            return action
        return action.copy() if isinstance(action, np.ndarray) else copy.deepcopy(action)


def actions_of(space: Any, levels: int | None) -> Actions:
    """List every action. A Box is cut into evenly spaced levels, which include its ends."""
    choices = _choices(space, levels)
    if len(choices) < 2:
        raise RsoError(f"its actions are {space}, but a learner needs two or more to choose from")
    counts = (len(axis) for box in _boxes(space) for axis in _axes(box, levels))
    return Actions(choices, max(counts, default=None))


def _choices(space: Any, levels: int | None) -> Sequence[Any]:
    if isinstance(space, spaces.Discrete):
        return range(int(space.start), int(space.start + space.n))
    if isinstance(space, spaces.Tuple):
        return _combinations([_choices(part, levels) for part in space], space, levels)
    if isinstance(space, spaces.Dict):
        rows = _combinations([_choices(part, levels) for part in space.values()], space, levels)
        return [dict(zip(space.keys(), row, strict=True)) for row in rows]
    rows = _combinations(_axes(space, levels), space, levels)
    return [np.array(row, space.dtype).reshape(space.shape) for row in rows]


def _axes(space: Any, levels: int | None) -> list[Sequence[Any]]:
    """List the values that each number of an array can take."""
    if isinstance(space, spaces.MultiBinary | spaces.MultiDiscrete):
        return [range(int(each.low), int(each.high)) for each in _dimensions(space, alone=True)]
    if not (isinstance(space, spaces.Box) and space.is_bounded()):
        raise RsoError(
            f"its actions are {space!s:.200}, but rso needs discrete actions or a bounded Box. "
            "Give it such an action_space, as with gymnasium's TransformAction."
        )
    if not levels:
        raise RsoError(
            f"its actions are {space}, but rso needs discrete actions. "
            "Say how many to cut that into, such as `actions: 5`."
        )
    _check_count(levels, space, levels)
    spaced = np.linspace(space.low.ravel(), space.high.ravel(), levels).T
    return [_distinct(axis, space.dtype) for axis in spaced]


def _distinct(levels: np.ndarray, dtype: Any) -> Sequence[Any]:
    """Return evenly spaced levels as values of a Box, with none of them twice."""
    values = np.unique(levels.astype(dtype))
    if len(values) < len(levels) and dtype.kind != "f":  # cutting toward zero merged some
        values = np.unique(levels.round().astype(dtype))
    return list(values)


def _combinations(parts: list[Sequence[Any]], space: Any, levels: int | None) -> list[Any]:
    _check_count(math.prod(map(len, parts)), space, levels)
    return list(itertools.product(*parts))


def _check_count(count: int, space: Any, levels: int | None) -> None:
    if count <= MAX_ACTIONS:
        return
    size = f"{count:,}" if count < 1e30 else f"about 10^{math.log10(count):.0f}"
    if _boxes(space):
        cause, remedy = f"actions = {levels} in each dimension", "Use fewer levels"
    else:
        cause, remedy = f"{space!s:.200}", "Wrap it to offer fewer"
    raise RsoError(f"{cause} makes {size} actions, and the limit is {MAX_ACTIONS:,}. {remedy}.")


def _boxes(space: Any) -> list[spaces.Box]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        return [box for part in _parts(space) for box in _boxes(part)]
    return [space] if isinstance(space, spaces.Box) else []


def _parts(space: spaces.Dict | spaces.Tuple) -> list[Any]:
    return list(space.values() if isinstance(space, spaces.Dict) else space)
