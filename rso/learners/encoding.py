"""From an observation to a network's inputs. A number stays raw; a discrete value is one-hot."""

from collections.abc import Sequence

import numpy as np

from rso.compiled.kernels import inline
from rso.environments.environment import Dimension

_PLACE = np.dtype([("first", "i8"), ("size", "i8")])  # a dimension's inputs; size 0 is a number


def input_count(dimensions: Sequence[Dimension]) -> int:
    return sum(dimension.size or 1 for dimension in dimensions)


def places_of(dimensions: Sequence[Dimension]) -> np.ndarray:
    places = [(input_count(dimensions[:i]), each.size) for i, each in enumerate(dimensions)]
    return np.array(places, dtype=_PLACE)


def origins_of(dimensions: Sequence[Dimension]) -> np.ndarray:
    """An observation less these counts its discrete values from 0, so float32 can hold them."""
    return np.array([dimension.low if dimension.size else 0.0 for dimension in dimensions])


@inline
def encode(places: np.ndarray, state: np.ndarray, inputs: np.ndarray) -> None:
    """`state` is an observation, less its origins."""
    for dimension, place in enumerate(places):
        if place.size:
            for value in range(place.size):
                inputs[place.first + value] = 0
            inputs[place.first + int(state[dimension])] = 1
        else:
            inputs[place.first] = state[dimension]


def encoded(dimensions: Sequence[Dimension], observations: np.ndarray) -> np.ndarray:
    """Like `encode`, in NumPy, for each row of `observations`."""
    columns = zip(dimensions, (observations - origins_of(dimensions)).T[..., None], strict=True)
    parts = [values == np.arange(each.size) if each.size else values for each, values in columns]
    return np.hstack(parts, dtype=float)
