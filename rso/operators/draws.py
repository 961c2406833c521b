"""Drawing β. Each kind of distribution takes `Beta.parameters` and a random stream."""

import math

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.randomness import uniform

Parameters = tuple[float, float, float]


@inline
def _uniform(parameters: Parameters, stream: np.ndarray, lane: int) -> float:
    low, high, _ = parameters
    return low + (high - low) * uniform(stream, lane)


@inline
def _two_point(parameters: Parameters, stream: np.ndarray, lane: int) -> float:
    first, second, chance = parameters
    return second if uniform(stream, lane) < chance else first


@inline
def _scaled_beta(parameters: Parameters, stream: np.ndarray, lane: int) -> float:
    a, b, scale = parameters
    return scale / (1 + math.exp(_log_gamma(b, stream, lane) - _log_gamma(a, stream, lane)))


@inline
def _log_gamma(shape: float, stream: np.ndarray, lane: int) -> float:
    """The logarithm of a gamma draw, since one with a small shape would underflow.

    Marsaglia and Tsang's method draws with shape + 1, and a power of a uniform scales that down.
    """
    d = shape + 2 / 3
    while True:
        radius = math.sqrt(-2 * math.log(1 - uniform(stream, lane)))
        normal = radius * math.cos(2 * math.pi * uniform(stream, lane))
        v = (1 + normal / math.sqrt(9 * d)) ** 3
        if v > 0 and math.log(1 - uniform(stream, lane)) < normal**2 / 2 + d * (
            1 - v + math.log(v)
        ):
            return math.log(d * v) + math.log(1 - uniform(stream, lane)) / shape


DRAWS = {"uniform": _uniform, "two_point": _two_point, "scaled_beta": _scaled_beta}
