"""Ask gymnasium about an environment, and refuse one that a table cannot learn."""

import json
import math
import sys
import warnings
from dataclasses import replace
from typing import Any

import gymnasium
from gymnasium import spaces

from rso.config.environments import UNLIMITED_STEPS, Environment, Interval
from rso.errors import RsoError

_DEFAULT_BINS = 40
_MAX_DIMENSIONS = 256
_HUGE = 1e30  # environments write "unbounded" as the largest float32, too
_TABLES = {
    "gymnasium.envs.toy_text.cliffwalking",
    "gymnasium.envs.toy_text.frozen_lake",
    "gymnasium.envs.toy_text.taxi",
}


def probe(name: str, kwargs: dict[str, Any], known: Environment | None) -> Environment:
    name = {id.lower(): id for id in gymnasium.registry}.get(name.lower(), name)
    if name.startswith("FrozenLake") and not (kwargs.get("desc") or kwargs.get("map_name", True)):
        raise RsoError(f"environment {name}: map_name = null draws a map that no seed fixes")
    env = _make(name, kwargs)
    env.close()
    if not isinstance(env.action_space, spaces.Discrete) or env.action_space.n < 2:
        raise RsoError(
            f"environment {name}: its actions are {env.action_space}, but a table needs two or "
            "more discrete actions. Choose its discrete version, or wrap it in your own module."
        )
    bounds, sizes = _observations(name, env.observation_space)
    if len(bounds) > _MAX_DIMENSIONS:
        raise RsoError(
            f"environment {name} has {len(bounds):,} dimensions; the limit is {_MAX_DIMENSIONS}"
        )
    modules = [kind.__module__ for kind in type(env.unwrapped).__mro__] + name.split(":")[:-1]
    own = (module for module in modules if module not in sys.stdlib_module_names)
    files = (getattr(sys.modules.get(module), "__file__", None) for module in own)
    found = Environment(
        name,
        engine="table" if _follows_its_table(env) else "adapter",
        actions=int(env.action_space.n),
        bounds=bounds,
        bins=sizes or (_DEFAULT_BINS,) * len(bounds),
        max_steps=(env.spec and env.spec.max_episode_steps) or UNLIMITED_STEPS,
        discrete=bool(sizes),
        kwargs=json.dumps(kwargs, sort_keys=True),
        sources=tuple(dict.fromkeys(filter(None, files))),
    )
    if known is None:
        return found
    return replace(
        found, bounds=known.bounds, bins=known.bins, scored_by_steps=known.scored_by_steps
    )


def _make(name: str, kwargs: dict[str, Any]) -> gymnasium.Env:
    try:
        with warnings.catch_warnings(action="ignore"):
            return gymnasium.make(name, **kwargs)
    except Exception as error:  # a user's environment can raise anything
        if isinstance(error, gymnasium.error.DependencyNotInstalled) and "box2d" in str(error):
            raise RsoError(
                f"environment {name} needs Box2D, which is rso's `box2d` extra: "
                "use `uv run --extra box2d snakemake ...`, or `pip install 'gymnasium[box2d]'`."
            ) from None
        given = f" with environment_kwargs {kwargs}" if kwargs else ""
        raise RsoError(f"environment {name}{given}: {type(error).__name__}: {error}") from None


def _observations(name: str, space: Any) -> tuple[tuple[Interval, ...], tuple[int, ...]]:
    """Each dimension's bounds, and its number of values if the space is discrete."""
    if isinstance(space, spaces.Box):
        ends = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
        return tuple(
            (float(low) if low > -_HUGE else -math.inf, float(high) if high < _HUGE else math.inf)
            for low, high in ends
        ), ()
    several = isinstance(space, spaces.Tuple | spaces.MultiDiscrete)
    parts = list(space) if several else [space]
    if not all(isinstance(part, spaces.Discrete) for part in parts):
        raise RsoError(
            f"environment {name}: its observations are {space}. "
            "Wrap it to give a Box, a Discrete or a tuple of Discrete."
        )
    bounds = tuple((float(part.start), float(part.start + part.n)) for part in parts)
    return bounds, tuple(int(part.n) for part in parts)


def _follows_its_table(env: gymnasium.Env) -> bool:
    # A subclass, a wrapper or Taxi's fickle passenger can do things that the table leaves out.
    return (
        type(env.unwrapped).__module__ in _TABLES
        and not (env.spec and env.spec.additional_wrappers)
        and not getattr(env.unwrapped, "fickle_passenger", False)
    )
