"""CartPole-v1 (Barto, Sutton and Anderson, 1983), compiled.

The pole amplifies rounding, so the arithmetic keeps gymnasium's order of operations.
"""

import math
from collections.abc import Sequence

from rso.compiled import inline
from rso.config.setting import Setting
from rso.environments.world import (
    RUNNING,
    TERMINATED,
    Four,
    Physics,
    World,
    observed,
    physics,
    read_four,
    write_four,
)

GRAVITY, PUSH, SECONDS_PER_STEP = 9.8, 10.0, 0.02
POLE_MASS, HALF_POLE = 0.1, 0.5
MASS, POLE_MOMENT = POLE_MASS + 1.0, POLE_MASS * HALF_POLE
MAX_POSITION, MAX_ANGLE = 2.4, 12 * 2 * math.pi / 360


@inline
def move(state: Four, action: int) -> Four:
    position, velocity, angle, spin = state
    cos, sin = math.cos(angle), math.sin(angle)
    thrust = ((PUSH if action == 1 else -PUSH) + POLE_MOMENT * spin**2 * sin) / MASS
    swing = (GRAVITY * sin - cos * thrust) / (HALF_POLE * (4 / 3 - POLE_MASS * cos**2 / MASS))
    acceleration = thrust - POLE_MOMENT * swing * cos / MASS
    return (
        position + SECONDS_PER_STEP * velocity,
        velocity + SECONDS_PER_STEP * acceleration,
        angle + SECONDS_PER_STEP * spin,
        spin + SECONDS_PER_STEP * swing,
    )


@inline
def _place(cart: Physics, lane: int, state: Four) -> Four:
    write_four(cart.now[:, lane], state)
    return observed(state[0]), observed(state[1]), observed(state[2]), observed(state[3])


@inline
def reset(cart: Physics, lane: int, episode: int) -> Four:
    return _place(cart, lane, read_four(cart.starts[lane, episode]))


@inline
def step(cart: Physics, lane: int, action: int) -> tuple[Four, float, int]:
    state = move(read_four(cart.now[:, lane]), action)
    fallen = abs(state[0]) > MAX_POSITION or abs(state[2]) > MAX_ANGLE
    return _place(cart, lane, state), 1.0, TERMINATED if fallen else RUNNING


def build(setting: Setting, seeds: Sequence[int]) -> World:
    return World(physics(seeds, setting.episodes, -0.05, 0.05, drawn=4, dimensions=4), reset, step)
