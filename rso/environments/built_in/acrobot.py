"""Acrobot-v1 (Sutton and Barto's equations), with gymnasium's names for its constants."""

from math import pi, tau

import numpy as np

from rso.environments.built_in.numbers import Four, clip, four_between, to_float32
from rso.math import cos, sin

GRAVITY = 9.8

actions = 3
observations = [(-1.0, 1.0)] * 4 + [(-6.0, 6.0), (-12.0, 12.0)]
max_steps = 500
score = "steps"
bins = (4, 4, 4, 4, 8, 8)
seconds_per_step = 5.5e-8


def reset(rng: np.random.Generator, low: float = -0.1, high: float = 0.1) -> Four:
    state = four_between(low, high, rng)
    return to_float32(state[0]), to_float32(state[1]), to_float32(state[2]), to_float32(state[3])


def step(
    state: Four,
    action: int,
    dt: float = 0.2,
    link_length_1: float = 1.0,
    link_mass_1: float = 1.0,
    link_mass_2: float = 1.0,
    link_com_pos_1: float = 0.5,
    link_com_pos_2: float = 0.5,
    link_moi: float = 1.0,
    max_vel_1: float = 4 * pi,
    max_vel_2: float = 9 * pi,
) -> tuple[Four, float, bool]:
    """Take one step of the classical Runge-Kutta method."""
    links = link_length_1, link_mass_1, link_mass_2, link_com_pos_1, link_com_pos_2, link_moi
    torque = float(np.int32(action)) - 1  # AVX2 cannot convert 64 bits in vectors
    k1 = _derivative(state, torque, links)
    k2 = _derivative(_add(state, dt / 2, k1), torque, links)
    k3 = _derivative(_add(state, dt / 2, k2), torque, links)
    k4 = _derivative(_add(state, dt, k3), torque, links)
    state = _add(state, dt / 6, _add(_add(_add(k1, 2.0, k2), 2.0, k3), 1.0, k4))
    shoulder, elbow = _wrap(state[0]), _wrap(state[1])
    spins = clip(state[2], -max_vel_1, max_vel_1), clip(state[3], -max_vel_2, max_vel_2)
    height = -cos(shoulder) - (cos(shoulder) * cos(elbow) - sin(shoulder) * sin(elbow))
    above_the_line = height > 1.0
    return (shoulder, elbow, *spins), 0.0 if above_the_line else -1.0, above_the_line


def observe(state: Four) -> tuple[float, ...]:
    shoulder, elbow, shoulder_spin, elbow_spin = state
    return (
        to_float32(cos(shoulder)),
        to_float32(sin(shoulder)),
        to_float32(cos(elbow)),
        to_float32(sin(elbow)),
        to_float32(shoulder_spin),
        to_float32(elbow_spin),
    )


def _derivative(state: Four, torque: float, links: tuple[float, ...]) -> Four:
    shoulder, elbow, shoulder_spin, elbow_spin = state
    length, mass1, mass2, centre1, centre2, moment = links
    bend_cos, bend_sin = cos(elbow), sin(elbow)
    upper_sin = sin(shoulder)
    lower_sin = upper_sin * bend_cos + cos(shoulder) * bend_sin  # of shoulder + elbow
    reach = length**2 + centre2**2 + 2 * length * centre2 * bend_cos
    inertia = mass1 * centre1**2 + mass2 * reach + moment + moment
    coupling = mass2 * (centre2**2 + length * centre2 * bend_cos) + moment
    lever = mass2 * length * centre2
    elbow_load = mass2 * centre2 * GRAVITY * lower_sin
    shoulder_load = (
        -lever * elbow_spin**2 * bend_sin
        - 2 * lever * elbow_spin * shoulder_spin * bend_sin
        + (mass1 * centre1 + mass2 * length) * GRAVITY * upper_sin
        + elbow_load
    )
    share = coupling / inertia
    drive = torque + share * shoulder_load - lever * shoulder_spin**2 * bend_sin
    elbow_swing = (drive - elbow_load) / (mass2 * centre2**2 + moment - coupling * share)
    shoulder_swing = -(coupling * elbow_swing + shoulder_load) / inertia
    return shoulder_spin, elbow_spin, shoulder_swing, elbow_swing


def _add(a: Four, weight: float, b: Four) -> Four:
    return a[0] + weight * b[0], a[1] + weight * b[1], a[2] + weight * b[2], a[3] + weight * b[3]


def _wrap(angle: float) -> float:
    """Bring an angle between −π and π. One that absurd constants made huge is refused as NaN."""
    return angle - tau * np.rint(angle * (1 / tau)) if abs(angle) < 1e6 else np.nan
