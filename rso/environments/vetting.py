"""Take random steps in a user's compiled environment, before any trial relies on it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import typeof

from rso.compiled.kernels import kernel
from rso.compiled.lanes import Lanes, lanes_of
from rso.compiled.randomness import streams, uniform
from rso.environments.environment import Environment
from rso.environments.world import INVALID, RUNNING, shared_fields
from rso.errors import RsoError
from rso.usercode.activity import blamed, patiently

STEPS = 5000


@kernel
def _wander(
    state: Any, lanes: Lanes, reset: Callable[..., None], step: Callable[..., None], limit: int
) -> None:
    """Keeps a sum of all that it sees, in `total`."""
    reset(state, lanes, 0)
    for _ in range(STEPS):
        if lanes.ending[0] == INVALID:
            return
        if lanes.ending[0] != RUNNING or lanes.steps[0] == limit:
            lanes.steps[0] = 0
            reset(state, lanes, 0)
        else:
            lanes.steps[0] += 1
            lanes.action[0] = int(uniform(lanes.stream, 0) * lanes.available[0])
            step(state, lanes)
            lanes.total[0] += lanes.reward[0]
        for value in lanes.observation[:, 0]:
            lanes.total[0] += value


def try_out(environment: Environment) -> None:
    if _total(environment) != _total(environment):
        raise RsoError("one seed gives it two results. Draw random numbers from `rng` alone.")


def _total(environment: Environment) -> bytes:
    world = environment.build([0], environment.max_steps)
    fields = shared_fields(1, len(environment.dimensions), environment.actions) | world.fields
    lanes = lanes_of(fields | {"stream": streams([0], "vetting"), "total": np.zeros(1)})
    arguments = (world.state, lanes, world.reset, world.step, environment.max_steps)
    _wander.compile(tuple(map(typeof, arguments)))  # type: ignore[attr-defined]
    with blamed():
        patiently(lambda: _wander(*arguments))
    if lanes["ending"][0] == INVALID:
        raise RsoError(environment.complaint(lanes["observation"][:, 0]))
    return lanes["total"].tobytes()
