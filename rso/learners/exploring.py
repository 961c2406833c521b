"""Choosing among action values."""

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.lanes import Lanes
from rso.compiled.randomness import uniform


@inline
def best_and_gap(values: np.ndarray) -> tuple[int, float]:
    """The first best action, and its lead over the next best."""
    best, first, second = 0, values[0], -np.inf
    for action in range(1, len(values)):  # without branches: they would be hard to predict
        best = max(best, action * (values[action] > first))
        second = max(second, min(first, values[action]))
        first = max(first, values[action])
    return best, first - second if len(values) > 1 else 0.0


@inline
def choose(
    values: np.ndarray, best: int, gap: float, perturb: bool, lanes: Lanes, lane: int
) -> int:
    """The ε-greedy choice in training, and the greedy one in tests."""
    if lanes.training[lane] and uniform(lanes.stream, lane) < lanes.epsilon[lane]:
        return explore(values, perturb, lanes.stream, lane)
    return best if gap > 0 else any_as_good(values, best, lanes.stream, lane)


@inline
def any_as_good(values: np.ndarray, best: int, stream: np.ndarray, lane: int) -> int:
    """Break a tie with `best` at random."""
    tied, first = 0, max(values)
    for action in range(len(values)):
        tied += values[action] == first
    skip = int(uniform(stream, lane) * tied)
    for action in range(len(values)):
        skip -= values[action] == first
        if skip < 0:
            return action
    return best


@inline
def explore(values: np.ndarray, perturb: bool, stream: np.ndarray, lane: int) -> int:
    """Any action; or the best one after adding U(−½, ½) · max|values| to each value."""
    scale = 0.0
    for action in range(len(values)):
        scale = max(scale, abs(values[action]))
    if not perturb or scale == 0:  # values that are all zero stay tied
        return int(uniform(stream, lane) * len(values))
    best, first = 0, -np.inf
    for action in range(len(values)):
        value = values[action] + (uniform(stream, lane) - 0.5) * scale
        best = max(best, action * (value > first))
        first = max(first, value)
    return best
