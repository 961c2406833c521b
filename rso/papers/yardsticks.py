"""Two policies for MountainCar that need no learning, to set the scores against."""

import numpy as np
import pandas as pd

from rso.compiled.kernels import inline, kernel
from rso.compiled.plain import compiled
from rso.environments.built_in import mountain_car
from rso.environments.built_in.mountain_car import (
    FIRST_START,
    LAST_START,
    MAX_SPEED,
    RIGHT_END,
    WALL,
)
from rso.papers.outputs import Material

POINTS = 500  # in each dimension of the grid
STARTS = 1000  # evenly spread, in place of random ones
TIME_LIMIT = 200
TOLERANCE = 1e-3  # steps
PUSH_LEFT, PUSH_RIGHT = 0, 2

_step = compiled(mountain_car.step)


@inline
def _steps_after(steps: np.ndarray, position: float, velocity: float, action: int) -> float:
    """Return the steps still to go after an action, interpolated between the grid's points."""
    (position, velocity), _, arrived = _step((position, velocity), action)
    x = (position - WALL) * ((POINTS - 1) / (RIGHT_END - WALL))
    y = (velocity + MAX_SPEED) * ((POINTS - 1) / (2 * MAX_SPEED))
    i, j = min(int(x), POINTS - 2), min(int(y), POINTS - 2)
    near = steps[i, j] + (y - j) * (steps[i, j + 1] - steps[i, j])
    far = steps[i + 1, j] + (y - j) * (steps[i + 1, j + 1] - steps[i + 1, j])
    return 0.0 if arrived else near + (x - i) * (far - near)


@inline
def _best(steps: np.ndarray, position: float, velocity: float) -> tuple[int, float]:
    best, fewest = 0, np.inf
    for action in range(3):
        left = _steps_after(steps, position, velocity, action)
        if left < fewest:
            best, fewest = action, left
    return best, fewest


@kernel
def _sweep(steps: np.ndarray, positions: np.ndarray, velocities: np.ndarray) -> float:
    """Make one pass of value iteration. It goes against the car's motion, as the values spread."""
    change = 0.0
    for order in range(2 * POINTS):
        if order < POINTS:  # the car moves right
            i, first, end = POINTS - 1 - order, POINTS // 2, POINTS
        else:
            i, first, end = order - POINTS, 0, POINTS // 2
        for j in range(first, end):
            value = 1 + _best(steps, positions[i], velocities[j])[1]
            change = max(change, abs(value - steps[i, j]))
            steps[i, j] = value
    return change


@kernel
def _drive(position: float, steps: np.ndarray, planned: bool) -> int:
    velocity = 0.0
    for step in range(1, TIME_LIMIT):
        if planned:
            action, _ = _best(steps, position, velocity)
        else:
            action = PUSH_RIGHT if velocity >= 0 else PUSH_LEFT
        (position, velocity), _, arrived = _step((position, velocity), action)
        if arrived:
            return step
    return TIME_LIMIT


def mean_lengths() -> dict[str, float]:
    """Return each policy's mean episode length."""
    steps = np.full((POINTS, POINTS), float(TIME_LIMIT))
    axes = np.linspace(WALL, RIGHT_END, POINTS), np.linspace(-MAX_SPEED, MAX_SPEED, POINTS)
    while _sweep(steps, *axes) > TOLERANCE:
        pass
    starts = FIRST_START + (LAST_START - FIRST_START) * (np.arange(STARTS) + 0.5) / STARTS
    return {
        name: float(np.mean([_drive(start, steps, planned) for start in starts]))
        for name, planned in (("push with the velocity", False), ("value iteration", True))
    }


def yardsticks(material: Material) -> pd.DataFrame:
    return pd.DataFrame(mean_lengths().items(), columns=["yardstick", "score"])
