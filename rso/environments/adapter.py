"""Any gymnasium environment. The compiled loop calls back into Python for each step."""

import itertools
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numba import njit, objmode

from rso.compiled.kernels import inline
from rso.compiled.lanes import Lanes
from rso.environments.environment import Environment
from rso.environments.probe import INSPECTION, probe
from rso.environments.session import Recipe, Session, undisturbed
from rso.environments.world import RUNNING, TERMINATED, TRUNCATED, World
from rso.errors import RsoError
from rso.usercode.fingerprint import of_files
from rso.usercode.workers import Crash, in_a_fresh_process


@dataclass(frozen=True, eq=False, kw_only=True)
class Adapter(Environment):
    recipe: Recipe
    files: Mapping[str, str]  # each with its fingerprint
    numbers: Any
    own_actions: Sequence[Any]
    in_python: bool = True

    def build(self, seeds: Sequence[int], max_steps: int) -> World:
        (seed,) = seeds  # Python gains nothing from lanes
        key = next(_keys)
        _visits[key] = visit = _Visit(self, seed, max_steps)
        remote = Remote(key, visit.observation)
        return World(remote, {}, reset, step, lambda: _visits.pop(key).end())

    def flattened(self, observation: Any) -> Any:
        return gymnasium.spaces.flatten(self.numbers, observation)

    def own_action(self, action: int) -> Any:
        return self.own_actions[action]


def check_that_it_repeats(recipe: Recipe) -> None:
    inspect = partial(probe, recipe, INSPECTION)
    try:
        with ThreadPoolExecutor() as threads:
            first, second = threads.map(partial(in_a_fresh_process, inspect, None), (0, 1))
    except Crash:  # its trials will say so, and will not hold up those of other environments
        return
    if first.behaviour != second.behaviour:
        raise RsoError(
            "one seed gives it two results in two fresh processes. Draw every random number from "
            "`self.np_random`, none while the module loads, and do not rely on the order of a set."
        )


class _Visit:
    """A trial's time in an environment. It is made at the first reset, and not for compiling."""

    def __init__(self, environment: Adapter, seed: int, max_steps: int) -> None:
        self.environment, self.seed, self.max_steps = environment, seed, max_steps
        self.observation = np.zeros(len(environment.dimensions))
        self.exits = ExitStack()
        self.started = False

    def reset(self) -> None:
        if not self.started:
            self.watch = self.exits.enter_context(undisturbed(self.environment.recipe))
            self.started = True
            self.session = Session(self.environment.recipe, self.seed, self.max_steps)
            self.session.observation = self.observation
            self.exits.callback(self.session.env.close)
            self._files()
        self.session.reset()

    def end(self) -> dict[str, str]:
        """The files that it read besides those that were known, each with its fingerprint."""
        self.exits.close()
        files = self._files() if self.started else {}
        return {name: each for name, each in files.items() if name not in self.environment.files}

    def _files(self) -> dict[str, str]:
        files, planned = of_files(self.watch), self.environment.files
        edited = [name for name in files if files[name] != planned.get(name, files[name])]
        if edited := [*edited, *self.watch.changed]:
            raise RsoError(f"{edited[0]} was edited during this run. Run again.")
        return files


class Remote(NamedTuple):
    """Compiled code cannot hold a Python object, so it holds the object's key in `_visits`."""

    key: int
    observation: np.ndarray


_keys = itertools.count()
_visits: dict[int, _Visit] = {}


def _reset(key: int) -> None:
    _visits[key].reset()


def _step(key: int, action: int) -> tuple[float, int]:
    reward, terminated, truncated = _visits[key].session.step(action)
    return reward, TERMINATED if terminated else TRUNCATED if truncated else RUNNING


@njit(_nrt=True)
def _call_reset(key: int) -> None:
    with objmode():
        _reset(key)


@njit(_nrt=True)
def _call_step(key: int, action: int) -> tuple[float, int]:
    with objmode(reward="float64", ending="int64"):
        reward, ending = _step(key, action)
    return reward, ending


@inline
def _show(remote: Remote, lanes: Lanes) -> None:
    for dimension in range(len(remote.observation)):
        lanes.observation[dimension, 0] = remote.observation[dimension]


@inline
def reset(remote: Remote, lanes: Lanes, lane: int) -> None:
    _call_reset(remote.key)
    _show(remote, lanes)


@inline
def step(remote: Remote, lanes: Lanes) -> None:
    lanes.reward[0], lanes.ending[0] = _call_step(remote.key, lanes.action[0])
    _show(remote, lanes)
