"""One seeded gymnasium environment, with every answer checked. It needs no compiled code."""

import copy
import importlib
import inspect
import math
import random
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import TimeLimit

from rso.environments.spaces import actions_of, as_numbers, dimensions_of
from rso.errors import RsoError
from rso.usercode.activity import blamed
from rso.usercode.isolation import Watch, isolated

_NEW_API = "gymnasium's has `reset(seed=None, options=None)` return (observation, info), and "
_NEW_API += "`step` return (observation, reward, terminated, truncated, info)"


@dataclass(frozen=True)
class Recipe:
    """How to make an environment."""

    name: str  # `Name-v0` or `module:Name-v0`
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    reset_options: Mapping[str, Any] = field(default_factory=dict)
    levels: int | None = None  # for continuous actions
    max_steps: int | None = None  # if a study sets it
    folders: tuple[str, ...] = ()


@contextmanager
def undisturbed(recipe: Recipe) -> Iterator[Watch]:
    """Leave no trace in the modules, or in the global random generators that a session seeds."""
    states = random.getstate(), np.random.get_state()
    try:
        with isolated(recipe.folders) as watch, blamed():
            yield watch
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


class Session:
    def __init__(self, recipe: Recipe, seed: int, max_steps: int | None = None) -> None:
        self.env: Any = _make(recipe, seed)
        self.options = {"options": recipe.reset_options} if recipe.reset_options else {}
        self.seed: int | None = seed
        self.actions = actions_of(self.env.action_space, recipe.levels)
        self.dimensions = dimensions_of(self.env.observation_space)
        self.numbers = as_numbers(self.env.observation_space)
        self.observation = np.zeros(len(self.dimensions))
        layers = list(_layers(self.env))
        limits = [layer for layer in layers if isinstance(layer, TimeLimit)]
        self.max_steps = min((limit._max_episode_steps for limit in limits), default=None)
        for limit in limits:  # an inner `gymnasium.make` has a limit of its own
            limit._max_episode_steps = max_steps or limit._max_episode_steps
        for index, layer in enumerate(layers):  # `reset(seed=...)` leaves these unseeded
            for offset, name in enumerate(("action_space", "observation_space")):
                if isinstance(space := getattr(layer, name, None), gymnasium.Space):
                    space.seed(seed + ((1 + 2 * index + offset) << 32))

    def reset(self) -> None:
        answer = self.env.reset(seed=self.seed, **copy.deepcopy(self.options))
        self.seed = None
        if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
            raise RsoError(f"its `reset` follows the old gym API; {_NEW_API}")
        self._see(answer[0])

    def step(self, action: int) -> tuple[float, bool, bool]:
        try:
            observation, reward, terminated, truncated, _ = self.env.step(self.actions[action])
        except ValueError as error:  # raised here, or in the first of gymnasium's wrappers
            if "(expected 5, got 4)" in str(error):
                raise RsoError(f"its `step` follows the old gym API; {_NEW_API}") from None
            raise
        if getattr(reward, "ndim", 0) or not hasattr(reward, "__float__"):
            shape = f", an array of shape {reward.shape}" if hasattr(reward, "shape") else ""
            raise RsoError(f"it gave the reward {reward!r:.80}{shape}. Return one number.")
        if not math.isfinite(reward):
            raise RsoError(f"it gave the reward {reward}, which is not finite")
        self._see(observation)
        return float(reward), terminated, truncated

    def _see(self, observation: Any) -> None:
        numbers: Any = gymnasium.spaces.flatten(self.numbers, observation)
        if len(numbers) != len(self.dimensions):
            raise RsoError(
                f"it gave the observation {observation!r:.80}, which does not fit its "
                f"observation_space, {self.env.observation_space!s:.200}"
            )
        for index, value in enumerate(numbers.tolist()):
            if not self.dimensions[index].holds(value):
                raise RsoError(self.dimensions[index].complaint(index, value))
        self.observation[:] = numbers


def _make(recipe: Recipe, seed: int) -> gymnasium.Env:
    module, _, name = recipe.name.rpartition(":")
    try:
        with warnings.catch_warnings(action="ignore"):
            if module:  # before seeding: what it draws as it loads would be no part of the seed's
                importlib.import_module(module)
            # An environment that ignores `self.np_random` for the global generators still repeats.
            random.seed(seed)
            np.random.seed(seed)
            env = gymnasium.make(
                name, disable_env_checker=True, **copy.deepcopy(dict(recipe.kwargs))
            )
    except Exception as error:  # a user's environment can raise anything
        if isinstance(error, gymnasium.error.DependencyNotInstalled) and "box2d" in str(error):
            raise RsoError(
                "it needs Box2D, which is rso's `box2d` extra: "
                "use `uv run --extra box2d snakemake ...`, or `pip install 'gymnasium[box2d]'`."
            ) from None
        given = f"with environment_kwargs {recipe.kwargs}: " if recipe.kwargs else ""
        raise RsoError(f"{given}{type(error).__name__}: {error}") from None
    _refuse_old_api(env.unwrapped)
    return env


def _refuse_old_api(env: Any) -> None:
    """gymnasium's wrappers would fail on these first, with no word of the cause."""
    arguments = inspect.signature(env.reset).parameters.values()
    names = {each.name for each in arguments}
    if not (
        any(each.kind == each.VAR_KEYWORD for each in arguments) or {"seed", "options"} <= names
    ):
        raise RsoError(f"its `reset` follows the old gym API; {_NEW_API}")


def _layers(env: Any, seen: tuple[Any, ...] = ()) -> Iterator[Any]:
    """The environment, and every one that it wraps or holds."""
    yield env
    for inner in vars(env).values():
        if isinstance(inner, gymnasium.Env) and not any(inner is each for each in (env, *seen)):
            yield from _layers(inner, (env, *seen))
