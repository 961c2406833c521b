"""The task of a setting: an environment, with its limit, its physics and its noise."""

import json
import math
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from rso.environments import noise
from rso.environments.environment import Environment, Interval, Request
from rso.environments.world import World
from rso.errors import RsoError
from rso.keys import (
    OPT_IN,
    UNSWEPT,
    Arguments,
    Bounds,
    Count,
    Part,
    Share,
    Spread,
    Word,
    text_of_mapping,
)


def _plain_id(name: str) -> str:
    if not re.fullmatch(r"[\w./][\w./:-]{0,199}", name := name.strip(), re.ASCII):
        raise ValueError("must be an id such as CartPole-v1, module:Name-v0 or file.py")
    return name


class Task(Part):
    environment: Annotated[str, AfterValidator(_plain_id)] = "MountainCar-v0"
    """A gymnasium id, `module:Name-v0` for your own, or `file.py` for one that runs compiled."""
    environment_kwargs: Arguments = {}
    """Keyword arguments for `gymnasium.make`."""
    reset_options: Arguments = {}
    """Passed to every `reset`, as its `options`."""
    physics: Arguments = {}
    """Constants of compiled dynamics, such as `{force: 0.0012}`. Each value can be a list."""
    actions: Annotated[Count, Field(ge=2)] | None = None
    """Cuts a Box of continuous actions into this many levels in each dimension."""
    max_steps: Count | None = None
    """The time limit of an episode: the environment's own, or 1,000 if it has none."""
    bounds: Annotated[list[Bounds] | None, UNSWEPT] = None
    """`[low, high]` for each dimension of the observation, or `null` to keep its own. Not swept."""
    reward_noise: Annotated[Spread, OPT_IN] = 0.0
    """The standard deviation of Gaussian noise on the reward that the learner feels."""
    sticky_actions: Annotated[Share, OPT_IN] = 0.0
    """The probability that the last action is repeated, in place of the chosen one."""
    observation_noise: Annotated[Spread, OPT_IN] = 0.0
    """The standard deviation of Gaussian noise on a Box observation, as a share of each range."""
    scored_by: Annotated[Word[Literal["return", "steps"]] | None, UNSWEPT] = None
    """`return`, or `steps` where the task is to finish fast. The environment has a default."""

    facts: Environment = Field(exclude=True)
    ranges: tuple[Interval, ...] = Field(exclude=True)  # the bounds in force

    def request(self, folders: Sequence[str]) -> Request:
        kwargs = dict(self.environment_kwargs)
        limit = kwargs.pop("max_episode_steps", None)  # which leaves compiled dynamics as they are
        if limit is not None and (type(limit) is not int or not 1 <= limit <= 1_000_000):
            raise RsoError(f"max_episode_steps = {limit!r}: must be a count from 1 to 1,000,000")
        return Request(
            self.environment,
            kwargs,
            self.reset_options,
            self.physics,
            self.actions,
            self.max_steps or limit,
            tuple(folders),
        )

    def settled(self, facts: Environment) -> Self:
        request = self.request([])
        return self.but(
            environment=facts.id,
            environment_kwargs=request.kwargs,
            physics=facts.physics,
            actions=self.actions if facts.cuts_actions else None,
            max_steps=request.max_steps or facts.max_steps,
            observation_noise=None if facts.is_discrete else self.observation_noise,
            scored_by=self.scored_by or facts.score,
            facts=facts,
            ranges=self._ranges(facts),
        )

    def _ranges(self, facts: Environment) -> tuple[Interval, ...]:
        dimensions = facts.dimensions
        given = self.bounds if self.bounds and not facts.is_discrete else [None] * len(dimensions)
        if len(given) != len(dimensions):
            raise RsoError(f"bounds = {given}: {facts.id} has {len(dimensions)} dimensions")
        return tuple(
            bounds if bounds and not dimension.size else (dimension.low, dimension.high)
            for bounds, dimension in zip(given, dimensions, strict=True)
        )

    def check_that_it_is_bounded(self) -> None:
        ranges = self.ranges
        if unbounded := [
            i for i, (low, high) in enumerate(ranges) if not 0 < high - low < math.inf
        ]:
            raise RsoError(
                f"environment {self.environment} has no finite range in dimensions {unbounded} "
                "(counted from 0). Give `bounds`: [low, high] or null for each of its "
                f"{len(ranges)} dimensions."
            )

    @property
    def limit(self) -> int:
        return self.max_steps or self.facts.max_steps

    @property
    def better(self) -> str:
        """Which way its score improves."""
        return "lower" if self.scored_by == "steps" else "higher"

    def row(self) -> dict[str, Any]:
        return super().row() | {
            "environment_kwargs": text_of_mapping(self.environment_kwargs),
            "reset_options": text_of_mapping(self.reset_options) if self.reset_options else None,
            "physics": text_of_mapping(self.physics) if self.physics else None,
            "bounds": json.dumps(self.ranges),
        }

    def identity(self) -> dict[str, Any]:
        return {key: value for key, value in super().identity().items() if key != "scored_by"}

    def what_is_asked(self) -> dict[str, Any]:
        """Scores can be ranked and compared only where this is the same."""
        asked = self.identity() | {"scored_by": self.scored_by}
        if not self.observation_noise:  # otherwise the bounds set its size
            del asked["bounds"]
        return asked

    def build(self, seeds: Sequence[int]) -> World:
        world = self.facts.build(seeds, self.limit)
        if self.sticky_actions:
            world = noise.with_sticky_actions(world, self.sticky_actions, seeds)
        # Even at zero, where it costs nothing: a sweep of it then compiles one loop, not two.
        world = noise.with_reward_noise(world, self.reward_noise, seeds)
        if self.observation_noise:
            spreads = [
                0.0 if dimension.size else self.observation_noise * (high - low)
                for dimension, (low, high) in zip(self.facts.dimensions, self.ranges, strict=True)
            ]
            world = noise.with_observation_noise(world, spreads, seeds)
        return world
