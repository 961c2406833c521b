"""Make a gymnasium environment, take random steps in it, and report what was found."""

import random
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.metadata import Distribution, distributions
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit

from rso.environments.environment import DEFAULT_MAX_STEPS, Dimension
from rso.environments.session import Blueprint, Session, layers_of, without_trace
from rso.environments.spaces import Actions
from rso.errors import RsoError
from rso.usercode.fingerprint import of_files


class Effort(NamedTuple):
    """How long a check may go on. It stops at whichever it reaches first."""

    steps: int
    seconds: float


GLANCE = Effort(200, 2.0)  # whenever a study is planned
INSPECTION = Effort(3000, 5.0)  # in two processes, before any trial runs
LOOK_AHEAD = Effort(20_000, 2.0)  # for the end of an episode that has no time limit
SURE_STEPS = 20  # taken however slow they are, so that a fingerprint can count on them
SEED = 2**31 - 1  # unlike a trial's, in case the environment keeps a log for each seed

_TABLES = {
    "gymnasium.envs.toy_text.cliffwalking",
    "gymnasium.envs.toy_text.frozen_lake",
    "gymnasium.envs.toy_text.taxi",
}


class Findings(NamedTuple):
    name: str  # in gymnasium's letter case
    is_gymnasiums_own: bool  # with none of a user's wrappers
    actions: Actions
    dimensions: tuple[Dimension, ...]
    flat_space: Any  # its observation space, ready to flatten
    max_steps: int
    table: tuple[Any, np.ndarray] | None  # its transitions and starts, if it follows them
    files: dict[str, str]
    libraries: dict[str, str]  # the versions of those that it imported
    shown: list[bytes]  # what each step showed
    observations: np.ndarray  # a row before each step
    seconds_per_step: float  # by the clock, as an environment may wait on a simulator
    episode_length: float


def probe(blueprint: Blueprint, effort: Effort = GLANCE) -> Findings:
    """Find out what an environment is like, and refuse one whose time limit would not hold."""
    ids = {id.lower(): id for id in gymnasium.registry}
    name, kwargs = ids.get(blueprint.name.lower(), blueprint.name), blueprint.kwargs
    if name.startswith("FrozenLake") and not (kwargs.get("desc") or kwargs.get("map_name", True)):
        raise RsoError("map_name = null draws a map that no seed fixes")
    with without_trace(blueprint) as watch:
        session = Session(replace(blueprint, name=name), SEED)
        own_limit, table = session.time_limits.own, _published_table(session.env, blueprint)
        cut_at = blueprint.max_steps or (None if own_limit else DEFAULT_MAX_STEPS)
        walk = _walk(session, effort, cut_at, announced=name if effort == GLANCE else None)
        _check_limit(walk, blueprint.max_steps, own_limit)
        if effort == GLANCE and walk.has_long_episodes and not (blueprint.max_steps or own_limit):
            _check_default_limit(session)
        session.env.close()
    return Findings(
        name,
        all(type(each).__module__.startswith("gymnasium.") for each in layers_of(session.env)),
        session.actions,
        session.dimensions,
        session.flat_space,
        own_limit or DEFAULT_MAX_STEPS,
        table,
        of_files(watch),
        {each.name: each.version for name in sorted(watch.libraries) for each in _installed(name)},
        walk.shown,
        np.array(walk.observations),
        walk.seconds / max(1, len(walk.shown)),
        len(walk.shown) / max(1, len(walk.lengths)),
    )


def _installed(module: str) -> Iterable[Distribution]:
    return () if module in sys.stdlib_module_names else distributions(name=module)


@dataclass
class _Walk:
    """The record of some random steps."""

    shown: list[bytes] = field(default_factory=list)  # in float32, which every CPU agrees on
    observations: list[list[float]] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)  # of every episode that was begun
    terminated: list[int] = field(default_factory=list)  # the lengths of those that ended so
    truncated: list[int] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def has_long_episodes(self) -> bool:
        return bool(self.lengths) and max(self.lengths) >= len(self.shown) / 2


def _walk(
    session: Session, effort: Effort, cut_at: int | None, announced: str | None = None
) -> _Walk:
    """Play random episodes. If that is slow, say so under the name `announced`."""
    walk, choices, is_over = _Walk(), random.Random(0), True
    started = time.perf_counter()
    for step in range(1, effort.steps + 1):
        first_observation = []
        if is_over:
            session.reset()
            first_observation = session.observation.tolist()
            walk.lengths.append(0)
        walk.observations.append(session.observation.tolist())
        action = int(choices.random() * len(session.actions))
        reward, terminated, truncated = session.step(action)
        shown = [*first_observation, *session.observation, reward, terminated, truncated]
        walk.shown.append(np.array(shown, np.float32).tobytes())
        walk.lengths[-1] = session.steps
        if terminated:
            walk.terminated.append(session.steps)
        if truncated:
            walk.truncated.append(session.steps)
        is_over = terminated or truncated or session.steps == cut_at

        walk.seconds = time.perf_counter() - started
        if announced and walk.seconds > effort.seconds / 2:
            _announce(announced, walk.seconds / step)
            announced = None
        if step >= SURE_STEPS and walk.seconds > effort.seconds:
            break
    return walk


def _announce(name: str, seconds_per_step: float) -> None:
    print(
        f"Checking environment {name} with random steps, which take {seconds_per_step:.2g} s each. "
        f"A check stops after a few seconds, once it has taken {SURE_STEPS}.",
        file=sys.stderr,
        flush=True,
    )


def _check_limit(walk: _Walk, max_steps: int | None, own_limit: int | None) -> None:
    """Refuse a study's `max_steps`, or a `TimeLimit`, that the episodes do not keep to."""
    longest = max(walk.lengths, default=0)
    if own_limit and not max_steps and longest > own_limit:
        raise RsoError(
            f"its episodes go on past the TimeLimit of {own_limit:,} steps inside it. "
            "Say how long they may last, with `max_steps`."
        )
    keeps_count = len(walk.truncated) > 1 and min(walk.truncated) == longest
    if keeps_count and max_steps and max_steps != own_limit and longest < max_steps:
        raise RsoError(
            f"it cuts off its episodes after {longest} steps by itself, so max_steps = "
            f"{max_steps} would not hold. Change its own limit, or lower max_steps."
        )


def _check_default_limit(session: Session) -> None:
    """Refuse to cut off episodes that the environment ends later, by a count of its own."""
    walk = _Walk()
    with suppress(Exception):  # no trial goes past the default limit, so a fault there harms none
        walk = _walk(session, LOOK_AHEAD, cut_at=None)
    longest = max(walk.lengths, default=0)
    keeps_count = longest in walk.truncated or walk.terminated.count(longest) > 1
    if keeps_count and longest > DEFAULT_MAX_STEPS:
        raise RsoError(
            f"it ends its episodes after {longest:,} steps by itself, but without a TimeLimit they "
            f"would be cut off after {DEFAULT_MAX_STEPS:,}. Give `max_steps: {longest}`."
        )


def _published_table(env: Any, blueprint: Blueprint) -> tuple[Any, np.ndarray] | None:
    """Return its transitions and starts, if it is one of gymnasium's own that follows them."""
    *wrappers, inner = layers_of(env)
    # A subclass, a wrapper or Taxi's fickle passenger can do things that the table leaves out.
    follows_it = (
        type(inner).__module__ in _TABLES
        and all(type(each) in (TimeLimit, OrderEnforcing, PassiveEnvChecker) for each in wrappers)
        and not getattr(inner, "fickle_passenger", False)
        and not blueprint.reset_options
    )
    return (inner.P, inner.initial_state_distrib) if follows_it else None
