"""MountainCar-v0 (Moore, 1990). The constants have the names of gymnasium's attributes."""

import math

import numpy as np

from rso.environments.built_in.numbers import between, clip, to_float32

WALL, RIGHT_END, MAX_SPEED = -1.2, 0.6, 0.07
FIRST_START, LAST_START = -0.6, -0.4

actions = 3
max_steps = 200
score = "steps"
seconds_per_step = 4e-9

State = tuple[float, float]  # position and velocity


def observations(
    min_position: float = WALL, max_position: float = RIGHT_END, max_speed: float = MAX_SPEED
) -> list[tuple[float, float]]:
    return [(min_position, max_position), (-max_speed, max_speed)]


def reset(rng: np.random.Generator, low: float = FIRST_START, high: float = LAST_START) -> State:
    return between(low, high, rng), 0.0


def step(
    state: State,
    action: int,
    force: float = 0.001,
    gravity: float = 0.0025,
    min_position: float = WALL,
    max_position: float = RIGHT_END,
    max_speed: float = MAX_SPEED,
    goal_position: float = 0.5,
    goal_velocity: float = 0.0,
) -> tuple[State, float, bool]:
    position, velocity = state
    push = float(np.int32(action)) - 1  # AVX2 cannot convert 64 bits in vectors
    velocity += push * force - _cos(3 * position) * gravity
    velocity = clip(velocity, -max_speed, max_speed)
    position = clip(position + velocity, min_position, max_position)
    if (position == min_position) & (velocity < 0):
        velocity = 0.0
    return (position, velocity), -1.0, (position >= goal_position) & (velocity >= goal_velocity)


def observe(state: State) -> State:
    return to_float32(state[0]), to_float32(state[1])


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


def _cubic(terms: tuple[float, ...], z: float) -> float:
    return (terms[0] + terms[1] * z) + (terms[2] + terms[3] * z) * (z * z)


def _cos(x: float) -> float:
    if abs(x) > 3.6:  # only on a longer track than the usual one
        x -= math.tau * np.rint(x * (1 / math.tau))
    z = x * x
    z4 = (z * z) * (z * z)
    return _cubic(_COS[0], z) + _cubic(_COS[1], z) * z4 + _cubic(_COS[2], z) * (z4 * z4)
