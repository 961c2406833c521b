"""Arithmetic that the classic control problems share."""

import numpy as np

Four = tuple[float, float, float, float]


def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def to_float32(value: float) -> float:
    """Round to float32, in which gymnasium shows the state that it keeps in float64."""
    return np.float64(np.float32(value))


def between(low: float, high: float, rng: np.random.Generator) -> float:
    """Draw the same number as `rng.uniform(low, high)`, which takes longer to compile."""
    return low + (high - low) * rng.random()


def four_between(low: float, high: float, rng: np.random.Generator) -> Four:
    first, second = between(low, high, rng), between(low, high, rng)
    return first, second, between(low, high, rng), between(low, high, rng)
