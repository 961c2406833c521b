"""One seeded gymnasium environment, with every answer checked. It needs no compiled code.

Three kinds of its wrappers matter to a trial: time limits, scorekeepers and normalisers.
"""

import copy
import importlib
import math
import random
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import gymnasium
import numpy as np
from gymnasium.wrappers import NormalizeReward, RecordEpisodeStatistics, TimeLimit

from rso.environments.spaces import actions_of, as_numbers, dimensions_of
from rso.errors import RsoError
from rso.usercode.activity import wrapping_errors
from rso.usercode.functions import signature_of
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


def layers_of(env: Any, outer: tuple[Any, ...] = ()) -> Iterator[Any]:
    """Yield the environment, and every one that it wraps or holds, from the outside in."""
    yield env
    outer = (*outer, env)
    for inner in vars(env).values():
        if isinstance(inner, gymnasium.Env) and not any(inner is each for each in outer):
            yield from layers_of(inner, outer)


class TimeLimits:
    """An environment's `TimeLimit` wrappers. They stay as they are, unless `max_steps` differs."""

    def __init__(self, env: gymnasium.Env, max_steps: int | None) -> None:
        limits = [layer for layer in layers_of(env) if isinstance(layer, TimeLimit)]
        self.own = min((limit._max_episode_steps for limit in limits), default=None)
        self._max_steps = max_steps
        self._replaced: list[Any] = [] if max_steps in (None, self.own) else limits
        for limit in self._replaced:
            limit._max_episode_steps = max_steps

    def before_step(self, steps_taken: int) -> None:
        """Lift each replaced limit that counts faster than the agent, as inside `RepeatAction`."""
        for limit in self._replaced:
            is_ahead = (limit._elapsed_steps or 0) > steps_taken
            limit._max_episode_steps = sys.maxsize if is_ahead else self._max_steps


class Scorekeeper:
    """Adds up an episode's return, which may differ from the rewards that the learner gets.

    It counts the rewards that go into the innermost wrapper that records or normalises them. So
    it agrees with `info["episode"]`, and also scores an episode that is cut off before that exists.
    """

    def __init__(self, env: Any) -> None:
        self.episode_return = 0.0
        marks = [layer for layer in layers_of(env) if _marks_the_true_reward(layer, env)]
        self._counts_inside = bool(marks)
        if marks:
            self._listen_to(marks[-1].env)

    def begin_episode(self) -> None:
        self.episode_return = 0.0

    def after_step(self, reward: float, is_over: bool, info: Any) -> None:
        """Take in what the outermost layer gave."""
        if not self._counts_inside:
            self._count(reward, is_over, info)

    def _listen_to(self, layer: Any) -> None:
        step = layer.step

        def counted_step(action: Any) -> Any:
            answer = _, reward, terminated, truncated, info = step(action)
            self._count(reward, terminated or truncated, info)
            return answer

        layer.step = counted_step

    def _count(self, reward: Any, is_over: bool, info: Any) -> None:
        self.episode_return += float(reward)
        record = info.get("episode") if is_over and isinstance(info, Mapping) else None
        if isinstance(record, Mapping) and "r" in record:
            self.episode_return = float(np.asarray(record["r"]).item())


def _marks_the_true_reward(layer: Any, env: Any) -> bool:
    if isinstance(layer, NormalizeReward):
        return True
    if not isinstance(layer, gymnasium.Wrapper) or layer.unwrapped is not env.unwrapped:
        return False  # the record of an environment that is only held is not this one's
    if isinstance(layer, RecordEpisodeStatistics):
        return layer._stats_key == "episode"
    return type(layer).__name__ == "Monitor"  # as Stable Baselines calls it


class Normalisers:
    """The wrappers that keep running statistics. Like the learner, they rest in test episodes."""

    def __init__(self, env: gymnasium.Env) -> None:
        self._layers = [
            layer for layer in layers_of(env) if getattr(layer, "update_running_mean", False)
        ]

    def begin_episode(self, training: bool) -> None:
        for layer in self._layers:
            layer.update_running_mean = training

    def statistics(self) -> list[dict[str, Any]]:
        """Copy each wrapper's running means and variances."""
        return [
            {name: copy.deepcopy(each) for name, each in vars(layer).items() if _is_running(each)}
            for layer in self._layers
        ]

    def restore(self, statistics: list[dict[str, Any]]) -> None:
        for layer, attributes in zip(self._layers, statistics, strict=True):
            vars(layer).update(attributes)


def _is_running(value: Any) -> bool:
    """Tell whether a value is like gymnasium's `RunningMeanStd`."""
    return {"mean", "var"} <= getattr(value, "__dict__", {}).keys()


class Session:
    """Takes actions by their numbers, and shows each observation as a row of numbers."""

    def __init__(self, blueprint: Blueprint, seed: int) -> None:
        self.env: Any = make(blueprint, seed)
        _check_arguments_of_reset(self.env.unwrapped)
        self.actions = actions_of(self.env.action_space, blueprint.levels)
        self.dimensions = dimensions_of(self.env.observation_space)
        self.flat_space = as_numbers(self.env.observation_space)
        self.time_limits = TimeLimits(self.env, blueprint.max_steps)
        self.scorekeeper = Scorekeeper(self.env)
        self.observation = np.zeros(len(self.dimensions))
        self.steps = 0  # taken in this episode
        self.normalisers = Normalisers(self.env)
        self._options = {"options": blueprint.reset_options} if blueprint.reset_options else {}
        self._seed: int | None = seed  # only the first `reset` gets it

    def reset(self, training: bool = True) -> None:
        self.normalisers.begin_episode(training)
        self.scorekeeper.begin_episode()
        answer = self.env.reset(seed=self._seed, **copy.deepcopy(self._options))
        self._seed, self.steps = None, 0
        if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
            raise _old_api("reset")
        self._observe(answer[0])

    def step(self, action: int) -> tuple[float, bool, bool]:
        """Take an action. Return the reward, and whether it terminated or truncated the episode."""
        self.time_limits.before_step(self.steps)
        try:
            observation, reward, terminated, truncated, info = self.env.step(self.actions[action])
        except ValueError as error:  # raised here, or in the first of gymnasium's wrappers
            if "(expected 5, got 4)" in str(error):
                raise _old_api("step") from None
            raise
        self.steps += 1
        _check_reward(reward)
        self.scorekeeper.after_step(reward, terminated or truncated, info)
        _check_reward(self.scorekeeper.episode_return, "return")
        self._observe(observation)
        return float(reward), terminated, truncated

    def _observe(self, observation: Any) -> None:
        numbers: Any = gymnasium.spaces.flatten(self.flat_space, observation)
        if len(numbers) != len(self.dimensions):
            raise RsoError(
                f"it gave the observation {observation!r:.80}, which does not fit its "
                f"observation_space, {self.env.observation_space!s:.200}"
            )
        for index, value in enumerate(numbers.tolist()):
            if not self.dimensions[index].holds(value):
                raise RsoError(self.dimensions[index].complaint(index, value))
        self.observation[:] = numbers


def _check_reward(reward: Any, name: str = "reward") -> None:
    if getattr(reward, "ndim", 0) or not hasattr(reward, "__float__"):
        shape = f", an array of shape {reward.shape}" if hasattr(reward, "shape") else ""
        raise RsoError(f"it gave the {name} {reward!r:.80}{shape}. Return one number.")
    if not math.isfinite(reward):
        raise RsoError(f"it gave the {name} {reward}, which is not finite")


def _check_arguments_of_reset(env: Any) -> None:
    """Refuse the old gym's `reset`, on which gymnasium's wrappers fail with no word of why."""
    arguments = signature_of(env.reset).parameters
    takes_any = any(each.kind == each.VAR_KEYWORD for each in arguments.values())
    if not takes_any and not {"seed", "options"} <= arguments.keys():
        raise _old_api("reset")


def _old_api(method: str) -> RsoError:
    return RsoError(
        f"its `{method}` follows the old gym API; gymnasium's has `reset(seed=None, options=None)` "
        "return (observation, info), and `step` return (observation, reward, terminated, "
        "truncated, info)"
    )
