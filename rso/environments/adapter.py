"""Any gymnasium environment, as a probe finds it. The compiled loop calls Python for each step."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from rso.compiled.identity import identity_of
from rso.compiled.internals import calling_python
from rso.compiled.kernels import inline
from rso.environments.environment import Dimension, Environment, Request
from rso.environments.probe import INSPECTION, SURE_STEPS, Effort, Findings, probe
from rso.environments.session import Blueprint, Session, without_trace
from rso.environments.spaces import Actions
from rso.environments.table import Table, outcomes_of
from rso.environments.world import RUNNING, TERMINATED, TRUNCATED, World, WorldLanes
from rso.errors import RsoError
from rso.usercode.fingerprint import digest, of_files
from rso.usercode.workers import Crash, in_a_fresh_process

_CALLBACK_SECONDS = 3e-6  # for each step, to get from the compiled loop into Python

# Workable bounds and bins, where an environment's own bounds are far too wide.
_GRIDS = {
    "LunarLander-v3": [
        (-0.6, 0.6, 3),  # x
        (0.0, 1.2, 4),  # y
        (-0.6, 0.6, 3),  # their velocities
        (-1.0, 0.2, 6),
        (-0.4, 0.4, 5),  # the angle
        (-0.4, 0.4, 3),  # its velocity
        (0.0, 1.0, 2),  # each leg's contact
        (0.0, 1.0, 2),
    ],
}


def from_gymnasium(
    request: Request, run: Callable[..., Any], compiled_twin: Environment | None = None
) -> Environment:
    """Probe an environment by way of `run`. A compiled twin lends it its bounds, bins and score."""
    prefix, blueprint = _blueprint_of(request)
    try:
        found: Findings = run(partial(probe, blueprint))
    except Crash:  # so will its trials, but those of other environments can still run
        found = run(partial(probe, blueprint, Effort(steps=0, seconds=0)))
    blueprint = replace(blueprint, name=found.name)
    is_gymnasiums_table = found.table and ":" not in blueprint.name
    fields: dict[str, Any] = {
        "id": prefix + found.name,
        "actions": len(found.actions),
        "dimensions": found.dimensions,
        "max_steps": found.max_steps,
        "files": found.files,
        "libraries": found.libraries,
        "check": None if is_gymnasiums_table else partial(_check_that_it_repeats, blueprint),
    }
    if found.table:
        transitions, starts = found.table
        outcomes, starts = outcomes_of(transitions), np.asarray(starts, float)
        fingerprint = digest([_fingerprint(found), identity_of(outcomes, starts)])
        return Table(**fields, fingerprint=fingerprint, outcomes=outcomes, starts=starts)
    if not found.is_gymnasiums_own:
        fields["observed"] = found.observations
    if compiled_twin:
        fields |= {key: getattr(compiled_twin, key) for key in ("dimensions", "bins", "score")}
    elif grid := _GRIDS.get(found.name):
        fields["dimensions"] = tuple(Dimension(low, high) for low, high, _ in grid)
        fields["bins"] = tuple(bins for _, _, bins in grid)
    return Adapter(
        **fields,
        fingerprint=digest([_fingerprint(found), gymnasium.__version__]),
        blueprint=blueprint,
        flat_space=found.flat_space,
        own_actions=found.actions,
        action_levels=found.actions.levels,
        seconds_per_step=found.seconds_per_step + _CALLBACK_SECONDS,
        shortest_episode=found.episode_length,
    )


def _blueprint_of(request: Request) -> tuple[str, Blueprint]:
    """Split the folder off a name such as `experiments/maze:Maze-v0`, and look there first."""
    module, colon, id = request.name.rpartition(":")
    folder, slash, module = module.rpartition("/")
    folders = (str(Path(folder).resolve()), *request.folders) if slash else request.folders
    blueprint = Blueprint(
        module + colon + id,
        request.kwargs,
        request.reset_options,
        request.levels,
        request.max_steps,
        folders,
    )
    return folder + slash, blueprint


def _fingerprint(found: Findings) -> str:
    """Fingerprint a user's files, and what they showed, for what they read without being seen."""
    if not found.files:
        return digest([])
    files = [part for file, each in found.files.items() for part in (Path(file).name, each)]
    return digest([*files, *found.shown[:SURE_STEPS]])


def _check_that_it_repeats(blueprint: Blueprint) -> None:
    """Refuse an environment that plays one seed differently in two fresh processes."""

    def inspect(hash_seed: int) -> Findings:
        return in_a_fresh_process(partial(probe, blueprint, INSPECTION), hash_seed=hash_seed)

    try:
        with ThreadPoolExecutor() as threads:
            first, second = threads.map(inspect, (0, 1))
    except Crash:  # its trials will say so, and will not hold up those of other environments
        return
    steps = min(len(first.shown), len(second.shown))
    if first.shown[:steps] != second.shown[:steps] or repr(first.table) != repr(second.table):
        raise RsoError(
            "one seed gives it two results in two fresh processes. Draw every random number from "
            "`self.np_random`, none while the module loads, and do not rely on the order of a set."
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Adapter(Environment):
    blueprint: Blueprint
    files: Mapping[str, str]  # each with its fingerprint
    flat_space: Any  # its observation space, ready to flatten
    own_actions: Actions
    in_python: bool = True

    def build(self, seeds: Sequence[int], max_steps: int) -> World:
        (seed,) = seeds  # Python gains nothing from lanes
        key = next(_keys)
        _open[key] = lazy = _LazyEnvironment(self, seed, max_steps)
        remote = Remote(key, lazy.observation, lazy.outcome)
        return World(
            remote,
            {},
            reset,
            step,
            close=lambda: _open.pop(key).end(),
            statistics=lambda: lazy.session.normalisers.statistics(),
            restore=lambda statistics: lazy.session.normalisers.restore(statistics),
        )

    def flattened(self, observation: Any) -> Any:
        return gymnasium.spaces.flatten(self.flat_space, observation)

    def own_action(self, action: int) -> Any:
        return self.own_actions[action]


class _LazyEnvironment:
    """One trial's environment. It is made at the first reset, so compiling does not make it."""

    def __init__(self, environment: Adapter, seed: int, max_steps: int) -> None:
        self.environment, self.seed = environment, seed
        self.blueprint = replace(environment.blueprint, max_steps=max_steps)
        self.observation = np.zeros(len(environment.dimensions))
        self.outcome = np.zeros(3)
        self.exits = ExitStack()
        self.started = False

    def reset(self, training: bool) -> None:
        if not self.started:
            self._start()
        self.session.reset(training)

    def end(self) -> dict[str, str]:
        """Close the environment. Return the files that it read late, each with its fingerprint."""
        self.exits.close()
        files = self._unedited_files() if self.started else {}
        return {name: each for name, each in files.items() if name not in self.environment.files}

    def _start(self) -> None:
        self.watch = self.exits.enter_context(without_trace(self.blueprint))
        self.started = True
        self.session = Session(self.blueprint, self.seed)
        self.session.observation = self.observation  # which the compiled loop reads
        self.exits.callback(self.session.env.close)
        self._unedited_files()

    def _unedited_files(self) -> dict[str, str]:
        """Fingerprint the files read so far, and refuse any that changed since the plan."""
        files, planned = of_files(self.watch), self.environment.files
        edited = [name for name in files if files[name] != planned.get(name, files[name])]
        if edited := [*edited, *self.watch.changed]:
            raise RsoError(f"{edited[0]} was edited during this run. Run again.")
        return files


class Remote(NamedTuple):
    """An open environment, as compiled code holds it: by its key in `_open`."""

    key: int
    observation: np.ndarray
    outcome: np.ndarray  # of the last step: its reward, the episode's return so far, and its ending


_keys = itertools.count()
_open: dict[int, _LazyEnvironment] = {}


def _reset(key: int, training: int) -> None:
    _open[key].reset(bool(training))


def _step(key: int, action: int) -> None:
    lazy = _open[key]
    reward, terminated, truncated = lazy.session.step(action)
    lazy.outcome[0], lazy.outcome[1] = reward, lazy.session.scorekeeper.episode_return
    lazy.outcome[2] = TERMINATED if terminated else TRUNCATED if truncated else RUNNING


_call_reset, _call_step = calling_python(_reset), calling_python(_step)


@inline
def _show(remote: Remote, lanes: WorldLanes) -> None:
    for dimension in range(len(remote.observation)):
        lanes.observation[dimension, 0] = remote.observation[dimension]


@inline
def reset(remote: Remote, lanes: WorldLanes, lane: int) -> None:
    _call_reset((remote.key, int(lanes.training[0])))
    _show(remote, lanes)


@inline
def step(remote: Remote, lanes: WorldLanes) -> None:
    _call_step((remote.key, lanes.action[0]))
    lanes.reward[0], lanes.reported_return[0] = remote.outcome[0], remote.outcome[1]
    lanes.ending[0] = int(remote.outcome[2])
    _show(remote, lanes)
