"""The task of a setting: an environment, with its limit, its physics and its noise."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from rso.environments import noise
from rso.environments.environment import Environment, Interval, Request
from rso.environments.world import World
from rso.errors import RsoError
from rso.keys import (
    NEEDS_A_BOX,
    OPT_IN,
    UNSWEPT,
    Arguments,
    Bounds,
    Count,
    Needs,
    Part,
    Share,
    Spread,
    Word,
    text_of_mapping,
)

_Levels = Annotated[Count, Field(ge=2)]


def _plain_id(name: str) -> str:
    name = name.strip()
    is_id = re.fullmatch(r"[\w./][\w./:-]*", name)
    is_file = re.fullmatch(r"[\w./~].*\.py", name) and name.isprintable()
    if not (is_id or is_file) or len(name.encode()) > 200:  # it will name a folder
        raise ValueError("must be an id such as CartPole-v1, module:Name-v0 or file.py")
    return name


def _with_tuples(value: Any) -> Any:
    """Turn each `{tuple: [...]}` into a tuple, which YAML has no other way to write."""
    match value:
        case {"tuple": list(items)} if len(value) == 1:
            return tuple(map(_with_tuples, items))
        case list() | tuple() if type(value) in (list, tuple):
            return type(value)(map(_with_tuples, value))
        case dict() if type(value) is dict:
            return {key: _with_tuples(item) for key, item in value.items()}
    return value


def _readable(mapping: Mapping[str, Any]) -> str:
    """Write a mapping for people, with `μ` where JSON has `\\u03bc`."""
    text = text_of_mapping(mapping)
    with suppress(ValueError):
        return json.dumps(json.loads(text), ensure_ascii=False)
    return text


class Task(Part):
    environment: Annotated[str, AfterValidator(_plain_id)] = "MountainCar-v0"
    """A gymnasium id, `module:Name-v0` for one of your own, or `file.py` for a compiled one."""
    environment_kwargs: Arguments = {}
    """Keyword arguments for `gymnasium.make`."""
    reset_options: Arguments = {}
    """The `options` that are passed to every `reset`."""
    physics: Arguments = {}
    """Constants of compiled dynamics, such as `{force: 0.0012}`. Each value can be a list."""
    actions: Annotated[_Levels | None, Needs("an environment with continuous actions")] = None
    """For continuous actions, the number of levels that each dimension is cut into."""
    max_steps: Count | None = None
    """The most steps in an episode. By default the environment's own limit, or else 1,000."""
    bounds: Annotated[list[Bounds] | None, UNSWEPT, NEEDS_A_BOX] = None
    """The range of each dimension of the observation: `[low, high]`, or `null` to keep its own."""
    reward_noise: Annotated[Spread, OPT_IN] = 0.0
    """The standard deviation of Gaussian noise on the reward that the learner gets."""
    sticky_actions: Annotated[Share, OPT_IN] = 0.0
    """The probability that the last action is repeated, in place of the chosen one."""
    observation_noise: Annotated[Spread, OPT_IN, NEEDS_A_BOX] = 0.0
    """The standard deviation of Gaussian noise on a Box observation, as a share of each range."""
    scored_by: Annotated[Word[Literal["return", "steps"]] | None, UNSWEPT] = None
    """What a score counts: `return`, or `steps` if fewer are better. The task has a default."""

    loaded: Environment = Field(exclude=True)
    ranges: tuple[Interval, ...] = Field(exclude=True)  # the bounds in force

    def request(self, folders: Sequence[str]) -> Request:
        """Gather the keys that decide which environment is loaded."""
        kwargs = {key: _with_tuples(value) for key, value in self.environment_kwargs.items()}
        options = {key: _with_tuples(value) for key, value in self.reset_options.items()}
        limit = kwargs.pop("max_episode_steps", None)  # which leaves compiled dynamics as they are
        if limit is not None and (type(limit) is not int or not 1 <= limit <= 1_000_000):
            raise RsoError(f"max_episode_steps = {limit!r}: must be a count from 1 to 1,000,000")
        return Request(
            self.environment,
            kwargs,
            options,
            self.physics,
            self.actions,
            self.max_steps or limit,
            tuple(folders),
        )

    def resolved(self, loaded: Environment) -> Self:
        """Take its defaults from the loaded environment, and clear keys that do not apply."""
        request = self.request([])
        return self.replace(
            environment=loaded.id,
            environment_kwargs=request.kwargs,
            reset_options=request.reset_options,
            physics=loaded.physics,
            actions=loaded.action_levels,
            max_steps=request.max_steps or loaded.max_steps,
            observation_noise=None if loaded.is_discrete else self.observation_noise,
            scored_by=self.scored_by or loaded.score,
            loaded=loaded,
            ranges=self._ranges(loaded),
        )

    def _ranges(self, loaded: Environment) -> tuple[Interval, ...]:
        """Give each dimension the study's bounds, or else its own. A discrete one keeps its own."""
        ranges = [(dimension.low, dimension.high) for dimension in loaded.dimensions]
        if not self.bounds or loaded.is_discrete:
            return tuple(ranges)
        if len(self.bounds) != len(ranges):
            raise RsoError(f"bounds = {self.bounds}: {loaded.id} has {len(ranges)} dimensions")
        for index, bounds in enumerate(self.bounds):
            if bounds and not loaded.dimensions[index].size:
                ranges[index] = bounds
        return tuple(ranges)

    def check_that_it_is_bounded(self) -> None:
        """Refuse a dimension without a finite range, for whatever needs to divide that range."""
        widths = [high - low for low, high in self.ranges]
        unbounded = [index for index, width in enumerate(widths) if not 0 < width < math.inf]
        if unbounded:
            raise RsoError(
                f"environment {self.environment} has no finite range in dimensions {unbounded} "
                "(counted from 0). Give `bounds`: [low, high] or null for each of its "
                f"{len(widths)} dimensions."
            )

    @property
    def limit(self) -> int:
        """The most steps in an episode."""
        return self.max_steps or self.loaded.max_steps

    @property
    def better(self) -> str:
        """Which way its score improves."""
        return "lower" if self.scored_by == "steps" else "higher"

    def row(self) -> dict[str, Any]:
        return super().row() | {"bounds": json.dumps(self.ranges)} | self._mappings(_readable)

    def identity(self) -> dict[str, Any]:
        keys = super().identity() | self._mappings(text_of_mapping)
        del keys["scored_by"]  # a trial records both scores
        return {key: value for key, value in keys.items() if value is not None}

    def _mappings(self, as_text: Callable[[Mapping[str, Any]], str]) -> dict[str, str | None]:
        return {
            "environment_kwargs": as_text(self.environment_kwargs),
            "reset_options": as_text(self.reset_options) if self.reset_options else None,
            "physics": as_text(self.physics) if self.physics else None,
        }

    def what_is_asked(self) -> dict[str, Any]:
        """Return the keys that two settings must share for their scores to be compared."""
        asked = self.identity() | {"scored_by": self.scored_by}
        if not self.observation_noise:  # otherwise the bounds set its size
            del asked["bounds"]
        return asked

    def build(self, seeds: Sequence[int]) -> World:
        """Make a copy of the environment for each seed, with the task's noise around it."""
        world = self.loaded.build(seeds, self.limit)
        if self.sticky_actions:
            world = noise.with_sticky_actions(world, self.sticky_actions, seeds)
        # Even at zero, where it costs nothing: a sweep of it then compiles one loop, not two.
        world = noise.with_reward_noise(world, self.reward_noise, seeds)
        if self.observation_noise:
            spreads = [
                0.0 if dimension.size else self.observation_noise * (high - low)
                for dimension, (low, high) in zip(self.loaded.dimensions, self.ranges, strict=True)
            ]
            world = noise.with_observation_noise(world, spreads, seeds)
        return world
