"""MountainCar-v0 (Moore, 1990), compiled."""

from collections.abc import Sequence

from rso.compiled import inline
from rso.config.setting import Setting
from rso.environments.world import RUNNING, TERMINATED, Physics, World, clip, observed, physics

WALL, GOAL, RIGHT_END = -1.2, 0.5, 0.6
FIRST_START, LAST_START = -0.6, -0.4
MAX_SPEED, FORCE, GRAVITY = 0.07, 0.001, 0.0025

# A Chebyshev fit of cos(x) in powers of x², good to rounding for |x| ≤ 3.6. Unlike a call to
# the C library, it runs in vector lanes, and gives the same bits on every machine.
_COS = (
    (1.0, -0.4999999999999999, 0.04166666666666635, -0.0013888888888884349),
    (
        2.4801587301249376e-05,
        -2.755731920914215e-07,
        2.087675657431452e-09,
        -1.1470738007155702e-11,
    ),
    (4.7793842723155507e-14, -1.561165397616452e-16, 4.071263683465207e-19, -7.723482022267249e-22),
)


@inline
def _cubic(terms: tuple[float, ...], z: float) -> float:
    return (terms[0] + terms[1] * z) + (terms[2] + terms[3] * z) * (z * z)


@inline
def _cos(x: float) -> float:
    z = x * x
    z4 = (z * z) * (z * z)
    return _cubic(_COS[0], z) + _cubic(_COS[1], z) * z4 + _cubic(_COS[2], z) * (z4 * z4)


@inline
def move(position: float, velocity: float, action: int) -> tuple[float, float, bool]:
    """The next position and velocity, and whether the car has arrived."""
    velocity += (float(action) - 1) * FORCE - _cos(3 * position) * GRAVITY
    velocity = clip(velocity, -MAX_SPEED, MAX_SPEED)
    position = clip(position + velocity, WALL, RIGHT_END)
    if (position == WALL) & (velocity < 0):
        velocity = 0.0
    return position, velocity, (position >= GOAL) & (velocity >= 0)


@inline
def _place(car: Physics, lane: int, position: float, velocity: float) -> tuple[float, float]:
    car.now[0, lane], car.now[1, lane] = position, velocity
    return observed(position), observed(velocity)


@inline
def reset(car: Physics, lane: int, episode: int) -> tuple[float, float]:
    return _place(car, lane, car.starts[lane, episode, 0], 0.0)


@inline
def step(car: Physics, lane: int, action: int) -> tuple[tuple[float, float], float, int]:
    position, velocity, arrived = move(car.now[0, lane], car.now[1, lane], action)
    return _place(car, lane, position, velocity), -1.0, TERMINATED if arrived else RUNNING


def build(setting: Setting, seeds: Sequence[int]) -> World:
    cars = physics(seeds, setting.episodes, FIRST_START, LAST_START, drawn=1, dimensions=2)
    return World(cars, reset, step)
