"""gymnasium's spaces, as the numbers that a learner sees and the actions that it can take."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from rso.environments.environment import MAX_DIMENSIONS, Dimension
from rso.errors import RsoError

MAX_ACTIONS = 10_000
_HUGE = 1e30  # environments write "unbounded" as the largest float32, too
_FINITE = spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary


def as_numbers(space: Any) -> Any:
    """The same space, which `spaces.flatten` turns into one number for each discrete value.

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
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.values() if isinstance(space, spaces.Dict) else space
        return [dimension for part in parts for dimension in _dimensions(part, alone=False)]
    if isinstance(space, spaces.MultiBinary):
        return [Dimension.discrete(2)] * math.prod(space.shape)
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
        return list(map(Dimension.discrete, np.ravel(sizes), np.ravel(space.start)))
    box: Any = spaces.flatten_space(space)
    whole = box.dtype.kind != "f"
    found = []
    for low, high, *bounded in zip(
        box.low.tolist(), box.high.tolist(), box.bounded_below, box.bounded_above, strict=True
    ):
        low = float(low) if bounded[0] and low > -_HUGE else -math.inf
        high = float(high) if bounded[1] and high < _HUGE else math.inf
        if whole and high - low < _HUGE and (low == high or not alone):
            found.append(Dimension.discrete(int(high - low) + 1, int(low)))
        else:
            found.append(Dimension(low, high, whole=whole))
    return found


def actions_of(space: Any, levels: int | None) -> Sequence[Any]:
    """Every action. A Box is cut into evenly spaced levels in each dimension, ends included."""
    if isinstance(space, spaces.Discrete) and space.n >= 2:
        return range(int(space.start), int(space.start + space.n))
    if not (isinstance(space, spaces.Box) and space.is_bounded()):
        raise RsoError(
            f"its actions are {space}, but rso needs two or more discrete actions, or a bounded Box"
        )
    if not levels:
        raise RsoError(
            f"its actions are {space}, but rso needs discrete actions. "
            "Say how many to cut that into, such as `actions: 5`."
        )
    if (count := levels**space.low.size) > MAX_ACTIONS:
        raise RsoError(
            f"actions = {levels} in each of {space.low.size} dimensions makes {count:,} actions, "
            f"and the limit is {MAX_ACTIONS:,}"
        )
    axes = np.linspace(space.low.ravel(), space.high.ravel(), levels).T
    return [np.array(each, space.dtype).reshape(space.shape) for each in itertools.product(*axes)]
