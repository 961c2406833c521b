"""CartPole-v1 (Barto, Sutton and Anderson, 1983), with gymnasium's names for its constants.

The pole amplifies rounding, so the arithmetic keeps gymnasium's order of operations.
"""

from math import pi

import numpy as np

from rso.environments.built_in.numbers import Four, four_between, to_float32
from rso.math import cos, sin

MAX_POSITION, MAX_ANGLE = 2.4, 12 * 2 * pi / 360

actions = 2
max_steps = 500
bins = (6, 6, 12, 12)
seconds_per_step = 1.2e-8


def observations(
    x_threshold: float = MAX_POSITION, theta_threshold_radians: float = MAX_ANGLE
) -> list[tuple[float, float]]:
    angle = 0.21 * (theta_threshold_radians / MAX_ANGLE)
    return [(-x_threshold, x_threshold), (-3.0, 3.0), (-angle, angle), (-3.5, 3.5)]


def reset(rng: np.random.Generator, low: float = -0.05, high: float = 0.05) -> Four:
    return four_between(low, high, rng)


def step(
    state: Four,
    action: int,
    gravity: float = 9.8,
    masscart: float = 1.0,
    masspole: float = 0.1,
    length: float = 0.5,  # half of the pole's
    force_mag: float = 10.0,
    tau: float = 0.02,  # seconds in a step
    x_threshold: float = MAX_POSITION,
    theta_threshold_radians: float = MAX_ANGLE,
) -> tuple[Four, float, bool]:
    position, velocity, angle, spin = state
    mass, moment = masspole + masscart, masspole * length
    upright, lean = cos(angle), sin(angle)
    thrust = ((force_mag if action == 1 else -force_mag) + moment * spin**2 * lean) / mass
    swing = (gravity * lean - upright * thrust) / (length * (4 / 3 - masspole * upright**2 / mass))
    acceleration = thrust - moment * swing * upright / mass
    position, angle = position + tau * velocity, angle + tau * spin
    fallen = abs(position) > x_threshold or abs(angle) > theta_threshold_radians
    return (position, velocity + tau * acceleration, angle, spin + tau * swing), 1.0, fallen


def observe(state: Four) -> Four:
    return to_float32(state[0]), to_float32(state[1]), to_float32(state[2]), to_float32(state[3])
