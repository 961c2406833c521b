"""Acrobot-v1 (Sutton and Barto's equations), compiled.

Both links have mass, length and moment of inertia 1, with their mass at the middle. The double
pendulum is chaotic, so the arithmetic keeps gymnasium's order of operations.
"""

from collections.abc import Sequence
from math import cos, pi, sin

import numpy as np

from rso.compiled import inline
from rso.config.setting import Setting
from rso.environments.world import (
    RUNNING,
    TERMINATED,
    Four,
    Physics,
    World,
    clip,
    observed,
    physics,
    read_four,
    write_four,
)

GRAVITY, SECONDS_PER_STEP = 9.8, 0.2
MAX_SHOULDER_SPIN, MAX_ELBOW_SPIN = 4 * pi, 9 * pi


@inline
def _slope(state: Four, torque: float) -> Four:
    shoulder, elbow, shoulder_spin, elbow_spin = state
    bend_cos, bend_sin = cos(elbow), sin(elbow)
    inertia = 0.25 + (1.25 + bend_cos) + 1.0 + 1.0
    coupling = (0.25 + 0.5 * bend_cos) + 1.0
    elbow_load = 0.5 * GRAVITY * cos(shoulder + elbow - pi / 2)
    shoulder_load = (
        -0.5 * elbow_spin**2 * bend_sin
        - elbow_spin * shoulder_spin * bend_sin
        + 1.5 * GRAVITY * cos(shoulder - pi / 2)
        + elbow_load
    )
    elbow_swing = (
        torque + coupling / inertia * shoulder_load - 0.5 * shoulder_spin**2 * bend_sin - elbow_load
    ) / (1.25 - coupling**2 / inertia)
    shoulder_swing = -(coupling * elbow_swing + shoulder_load) / inertia
    return shoulder_spin, elbow_spin, shoulder_swing, elbow_swing


@inline
def _add(a: Four, weight: float, b: Four) -> Four:
    return a[0] + weight * b[0], a[1] + weight * b[1], a[2] + weight * b[2], a[3] + weight * b[3]


@inline
def _wrap(angle: float) -> float:
    while angle > pi:
        angle -= 2 * pi
    while angle < -pi:
        angle += 2 * pi
    return angle


@inline
def move(state: Four, action: int) -> Four:
    """One step of the classical Runge-Kutta method."""
    torque = action - 1.0
    k1 = _slope(state, torque)
    k2 = _slope(_add(state, SECONDS_PER_STEP / 2, k1), torque)
    k3 = _slope(_add(state, SECONDS_PER_STEP / 2, k2), torque)
    k4 = _slope(_add(state, SECONDS_PER_STEP, k3), torque)
    state = _add(state, SECONDS_PER_STEP / 6, _add(_add(_add(k1, 2.0, k2), 2.0, k3), 1.0, k4))
    return (
        _wrap(state[0]),
        _wrap(state[1]),
        clip(state[2], -MAX_SHOULDER_SPIN, MAX_SHOULDER_SPIN),
        clip(state[3], -MAX_ELBOW_SPIN, MAX_ELBOW_SPIN),
    )


@inline
def _place(arm: Physics, lane: int, state: Four) -> tuple[float, ...]:
    write_four(arm.now[:, lane], state)
    shoulder, elbow, shoulder_spin, elbow_spin = state
    return (
        observed(cos(shoulder)),
        observed(sin(shoulder)),
        observed(cos(elbow)),
        observed(sin(elbow)),
        observed(shoulder_spin),
        observed(elbow_spin),
    )


@inline
def reset(arm: Physics, lane: int, episode: int) -> tuple[float, ...]:
    return _place(arm, lane, read_four(arm.starts[lane, episode]))


@inline
def step(arm: Physics, lane: int, action: int) -> tuple[tuple[float, ...], float, int]:
    state = move(read_four(arm.now[:, lane]), action)
    if -cos(state[0]) - cos(state[1] + state[0]) > 1.0:  # the tip is above the line
        return _place(arm, lane, state), 0.0, TERMINATED
    return _place(arm, lane, state), -1.0, RUNNING


def build(setting: Setting, seeds: Sequence[int]) -> World:
    arms = physics(seeds, setting.episodes, -0.1, 0.1, drawn=4, dimensions=4)
    arms.starts[:] = arms.starts.astype(np.float32)  # as gymnasium rounds them
    return World(arms, reset, step)
