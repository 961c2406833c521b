"""What an engine gives the learning loop: one copy of its environment for each seed."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rso.compiled import inline

RUNNING, TERMINATED, TRUNCATED = 0, 1, 2

Four = tuple[float, float, float, float]


class World(NamedTuple):
    state: Any
    reset: Callable[..., Any]  # (state, lane, episode) -> observation
    step: Callable[..., Any]  # (state, lane, action) -> observation, reward, ending
    close: Callable[[], None] = lambda: None


class Physics(NamedTuple):
    """The state of dynamics that are deterministic after a random start."""

    now: np.ndarray  # (dimension, lane)
    starts: np.ndarray  # (lane, episode, dimension)


def physics(
    seeds: Sequence[int], episodes: int, low: float, high: float, drawn: int, dimensions: int
) -> Physics:
    """Draw every episode's start just as gymnasium does after `reset(seed=seed)`."""
    shape = (episodes + 1, drawn)  # the loop plays one spare episode
    starts = np.stack([np.random.default_rng(seed).uniform(low, high, shape) for seed in seeds])
    return Physics(np.zeros((dimensions, len(seeds))), starts)


@inline
def observed(value: float) -> float:
    """gymnasium keeps its state in float64, but shows it in float32."""
    return np.float64(np.float32(value))


@inline
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inline
def read_four(values: np.ndarray) -> Four:
    return values[0], values[1], values[2], values[3]


@inline
def write_four(values: np.ndarray, four: Four) -> None:
    values[0], values[1], values[2], values[3] = four
