"""Make a gymnasium environment, take random steps in it, and report what was found."""

import random
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256
from importlib.metadata import Distribution, distributions
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from rso.environments.environment import UNLIMITED_STEPS, Dimension
from rso.environments.session import Recipe, Session, undisturbed
from rso.errors import RsoError
from rso.usercode.fingerprint import of_files

GLANCE = 200  # steps, taken whenever a study is planned
INSPECTION = 3000  # steps, taken in two processes before any trial runs
SEED = 2**31 - 1  # unlike a trial's, in case the environment keeps a log for each seed

_TABLES = {
    "gymnasium.envs.toy_text.cliffwalking",
    "gymnasium.envs.toy_text.frozen_lake",
    "gymnasium.envs.toy_text.taxi",
}


class Findings(NamedTuple):
    name: str  # in gymnasium's letter case
    actions: Sequence[Any]
    dimensions: tuple[Dimension, ...]
    numbers: Any  # its observation space, ready to flatten
    max_steps: int
    table: tuple[Any, np.ndarray] | None  # its transitions and starts, if it follows them
    files: dict[str, str]
    libraries: dict[str, str]  # the versions of those that it imported
    behaviour: str  # a fingerprint of all that it showed
    seconds_per_step: float
    episode_length: float


def probe(recipe: Recipe, steps: int = GLANCE) -> Findings:
    name = {id.lower(): id for id in gymnasium.registry}.get(recipe.name.lower(), recipe.name)
    kwargs = recipe.kwargs
    if name.startswith("FrozenLake") and not (kwargs.get("desc") or kwargs.get("map_name", True)):
        raise RsoError("map_name = null draws a map that no seed fixes")
    with undisturbed(recipe) as watch:
        session = Session(replace(recipe, name=name), SEED, recipe.max_steps)
        limit, table = session.max_steps or UNLIMITED_STEPS, _table(session.env, recipe)
        started = time.process_time()
        behaviour, lengths, cut_at = _wander(session, steps, recipe.max_steps or limit)
        seconds = time.process_time() - started
        session.env.close()
    if len(cut_at) > 1 and min(cut_at) == max(lengths) < (recipe.max_steps or 0):
        raise RsoError(
            f"it cuts off its episodes after {cut_at[0]} steps by itself, so max_steps = "
            f"{recipe.max_steps} would not hold. Change its own limit, or lower max_steps."
        )
    return Findings(
        name,
        session.actions,
        session.dimensions,
        session.numbers,
        limit,
        table,
        of_files(watch),
        {each.name: each.version for name in sorted(watch.libraries) for each in _installed(name)},
        sha256(repr((behaviour, table and table[0])).encode()).hexdigest(),
        seconds / max(1, steps),
        steps / max(1, len(lengths)),
    )


def _installed(module: str) -> Iterable[Distribution]:
    return () if module in sys.stdlib_module_names else distributions(name=module)


def _wander(session: Session, steps: int, limit: int) -> tuple[list[bytes], list[int], list[int]]:
    """What random steps show, the length of each episode, and of each one that was truncated.

    What they show is in float32, so that another CPU shows the same.
    """
    choices, over = random.Random(0), True
    shown, lengths, cut_at = [], [], []
    for _ in range(steps):
        if over:
            session.reset()
            shown.append(session.observation.astype(np.float32).tobytes())
            lengths.append(0)
        reward, *endings = session.step(int(choices.random() * len(session.actions)))
        shown.append(np.array([*session.observation, reward, *endings], np.float32).tobytes())
        lengths[-1] += 1
        cut_at += [lengths[-1]] * bool(endings[1])
        over = any(endings) or lengths[-1] == limit
    return shown, lengths, cut_at


def _table(env: Any, recipe: Recipe) -> tuple[Any, np.ndarray] | None:
    # A subclass, a wrapper or Taxi's fickle passenger can do things that the table leaves out.
    follows_it = (
        type(env.unwrapped).__module__ in _TABLES
        and not (env.spec and env.spec.additional_wrappers)
        and not getattr(env.unwrapped, "fickle_passenger", False)
        and not recipe.reset_options
    )
    return (env.unwrapped.P, env.unwrapped.initial_state_distrib) if follows_it else None
