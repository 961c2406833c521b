"""The short corridor (Sutton and Barto, example 13.1), compiled.

Three squares lead to the goal. They all look the same, and the second swaps left and right,
so the best policy is a random one.
"""

from collections.abc import Sequence

import numpy as np

from rso.compiled import inline
from rso.config.setting import Setting
from rso.environments.world import RUNNING, TERMINATED, World

RIGHT = 1
SWAPPED, GOAL = 1, 3


@inline
def reset(squares: np.ndarray, lane: int, episode: int) -> tuple[float]:
    squares[lane] = 0
    return (0.0,)


@inline
def step(squares: np.ndarray, lane: int, action: int) -> tuple[tuple[float], float, int]:
    forward = (action == RIGHT) != (squares[lane] == SWAPPED)
    squares[lane] = max(0, squares[lane] + (1 if forward else -1))
    return (0.0,), -1.0, TERMINATED if squares[lane] == GOAL else RUNNING


def build(setting: Setting, seeds: Sequence[int]) -> World:
    return World(np.zeros(len(seeds), dtype=np.int64), reset, step)
