"""Choosing among action values."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import inline, inline_with_arrays
from rso.compiled.lanes import LONGEST_TUPLE, Field, Fields, Lanes, column
from rso.compiled.plain import compiled
from rso.compiled.randomness import uniform
from rso.environments.environment import Environment
from rso.math import exp

_exp = compiled(exp)


class Exploration(NamedTuple):
    perturb: bool
    temperature: float


def exploring_fields(actions: int, epsilon: float) -> Fields:
    return {
        "epsilon": Field("The probability of exploring in a training step", start=epsilon),
        "cumulative": Field("Room for the softmax's running sums", shape=(actions,)),
    }


def fit_in_tuples(environment: Environment) -> bool:
    """Tell whether action values can be tuples, which stay in registers but need a fixed length."""
    return environment.actions <= LONGEST_TUPLE and not environment.ragged


def values_reader(environment: Environment) -> Callable[..., Any]:
    """Pick `values_of(field, lane, count)`, which gives a lane's first `count` action values."""
    return _in_a_tuple if fit_in_tuples(environment) else _in_a_view


@inline
def _in_a_tuple(field: np.ndarray, lane: int, count: int) -> Any:
    return column(field, lane)


@inline_with_arrays
def _in_a_view(field: np.ndarray, lane: int, count: int) -> Any:
    return field[:count, lane]


@inline
def best_and_gap(values: np.ndarray) -> tuple[int, float]:
    """Find the first best action, and its lead over the next best."""
    best, first, second = 0, values[0], -np.inf
    for action in range(1, len(values)):
        best = _if_better(action, values[action] > first, best)
        second = max(second, min(first, values[action]))
        first = max(first, values[action])
    return best, first - second if len(values) > 1 else 0.0


@inline
def _if_better(action: int, is_better: bool, earlier: int) -> int:
    """Give `action if is_better else earlier`, without a branch, which is hard to predict."""
    return max(earlier, action * is_better)


@inline
def choose_epsilon_greedy(
    values: np.ndarray, best: int, gap: float, how: Exploration, lanes: Lanes, lane: int
) -> int:
    """Explore with probability ε in training, and otherwise take a best action."""
    if lanes.training[lane] and uniform(lanes.stream, lane) < lanes.epsilon[lane]:
        return explore(values, how.perturb, lanes.stream, lane)
    return best if gap > 0 else any_as_good(values, best, lanes.stream, lane)


@inline
def choose_by_softmax(
    values: np.ndarray, best: int, gap: float, how: Exploration, lanes: Lanes, lane: int
) -> int:
    """Draw an action by exp(value / temperature) in training, and take a best one in tests."""
    if not lanes.training[lane]:
        return best if gap > 0 else any_as_good(values, best, lanes.stream, lane)
    highest, total = max(values), 0.0  # with the highest taken out, nothing overflows
    for action in range(len(values)):
        total += _exp((values[action] - highest) / how.temperature)
        lanes.cumulative[action, lane] = total
    draw, chosen = uniform(lanes.stream, lane) * total, 0
    for action in range(len(values) - 1):
        chosen += draw >= lanes.cumulative[action, lane]
    return chosen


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
    """Take any action; or the best one after adding U(−½, ½) · max|values| to each value."""
    scale = 0.0
    for action in range(len(values)):
        scale = max(scale, abs(values[action]))
    if not perturb or scale == 0:  # values that are all zero stay tied
        return int(uniform(stream, lane) * len(values))
    best, first = 0, -np.inf
    for action in range(len(values)):
        value = values[action] + (uniform(stream, lane) - 0.5) * scale
        best = _if_better(action, value > first, best)
        first = max(first, value)
    return best
