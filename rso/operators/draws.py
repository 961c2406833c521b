"""Drawing β. Each kind of distribution takes `Beta.parameters` and a random stream."""

import math
from collections.abc import Callable

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.randomness import uniform
from rso.operators.beta import Beta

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
    """Draw the logarithm of a gamma variate, since one with a small shape would underflow.

    Marsaglia and Tsang's method draws with shape + 1, and a power of a uniform scales that down.
    """
    d = shape + 2 / 3
    while True:
        radius = math.sqrt(-2 * math.log(1 - uniform(stream, lane)))
        normal = radius * math.cos(2 * math.pi * uniform(stream, lane))
        v = (1 + normal / math.sqrt(9 * d)) ** 3
        if v <= 0:
            continue
        if math.log(1 - uniform(stream, lane)) < normal**2 / 2 + d * (1 - v + math.log(v)):
            return math.log(d * v) + math.log(1 - uniform(stream, lane)) / shape


def sampler(beta: Beta | None) -> tuple[Callable[..., float], Parameters]:
    """Pick the function that draws this β, and its first argument. No β is drawn as 0."""
    beta = beta or Beta.constant(0)
    draws = {"uniform": _uniform, "two_point": _two_point, "scaled_beta": _scaled_beta}
    return draws[beta.kind], beta.parameters
