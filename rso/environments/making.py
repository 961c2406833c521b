"""Make a gymnasium environment from what a study says of it."""

import copy
import importlib
import random
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import gymnasium
import numpy as np

from rso.environments.wrappers import layers_of
from rso.errors import RsoError
from rso.usercode.activity import wrapping_errors
from rso.usercode.isolation import Watch, isolated, provided_by


@dataclass(frozen=True)
class Blueprint:
    """All that is needed to make an environment again, in any process."""

    name: str  # `Name-v0` or `module:Name-v0`
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    reset_options: Mapping[str, Any] = field(default_factory=dict)
    levels: int | None = None  # for continuous actions
    max_steps: int | None = None  # if a study sets it
    folders: tuple[str, ...] = ()


@contextmanager
def without_trace(blueprint: Blueprint) -> Iterator[Watch]:
    """Restore the loaded modules afterwards, and the global random generators that `make` seeds."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with isolated(blueprint.folders) as watch, wrapping_errors():
            yield watch
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


def make(blueprint: Blueprint, seed: int) -> gymnasium.Env:
    """Make the environment, and seed every generator that `reset(seed=...)` does not reach."""
    module, _, name = blueprint.name.rpartition(":")
    kwargs = copy.deepcopy(dict(blueprint.kwargs))
    try:
        with warnings.catch_warnings(action="ignore"):
            if module:  # before seeding: what it draws as it loads would be no part of the seed's
                importlib.import_module(module)
            # An environment that ignores `self.np_random` for the global generators still repeats.
            random.seed(seed)
            np.random.seed(seed)
            env = gymnasium.make(name, disable_env_checker=True, **kwargs)
    except Exception as error:  # a user's environment can raise anything
        if isinstance(error, gymnasium.error.DependencyNotInstalled) and "box2d" in str(error):
            raise RsoError(
                "it needs Box2D, which is rso's `box2d` extra: "
                "use `uv run --extra box2d snakemake ...`, or `pip install 'gymnasium[box2d]'`."
            ) from None
        given = f"with environment_kwargs {blueprint.kwargs}: " if blueprint.kwargs else ""
        raise RsoError(f"{given}{type(error).__name__}: {error}") from None
    provided_by([module, *(type(layer).__module__ for layer in layers_of(env))])
    _seed_spaces(env, seed)
    return env


def _seed_spaces(env: gymnasium.Env, seed: int) -> None:
    """Give each space of each layer a seed of its own, above those of all trials."""
    names = ("action_space", "observation_space")
    spaces = [getattr(layer, name, None) for layer in layers_of(env) for name in names]
    for number, space in enumerate(spaces, start=1):
        if isinstance(space, gymnasium.Space):
            space.seed(seed + (number << 32))
