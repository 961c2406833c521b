"""Three kinds of noise. Each wraps any world, and draws from a random stream of its own."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.lanes import Fields, Lanes, each
from rso.compiled.randomness import normal, streams, uniform
from rso.environments.world import INVALID, World

Function = Callable[..., None]


class Noisy(NamedTuple):
    inner: Any  # the state of the world inside
    level: Any


def with_sticky_actions(world: World, chance: float, seeds: Sequence[int]) -> World:
    fields = {name: np.zeros(len(seeds), dtype=np.int64) for name in ("chosen", "applied")}
    return _wrapped(world, _sticky, chance, fields | {"sticky_stream": streams(seeds, "sticky")})


def with_reward_noise(world: World, spread: float, seeds: Sequence[int]) -> World:
    return _wrapped(world, _misfelt, float(spread), {"reward_stream": streams(seeds, "reward")})


def with_observation_noise(world: World, spreads: Sequence[float], seeds: Sequence[int]) -> World:
    fields = {"observation_stream": streams(seeds, "observation")}
    return _wrapped(world, _blurred, tuple(spreads), fields)


def _wrapped(world: World, wrap: Callable[..., Any], level: Any, fields: Fields) -> World:
    reset, step = wrap(world.reset, world.step)
    return World(Noisy(world.state, level), world.fields | fields, reset, step, world.close)


@cache
def _sticky(reset: Function, step: Function) -> tuple[Function, Function]:
    @inline
    def sticky_step(noisy: Noisy, lanes: Lanes) -> None:
        for lane in each(lanes):
            sticks = uniform(lanes.sticky_stream, lane) < noisy.level
            can = (lanes.steps[lane] > 0) & (lanes.applied[lane] < lanes.available[lane])
            chosen = lanes.chosen[lane] = lanes.action[lane]
            lanes.action[lane] = lanes.applied[lane] if sticks & can else chosen
        step(noisy.inner, lanes)
        for lane in each(lanes):  # the learner knows only what it chose
            lanes.applied[lane], lanes.action[lane] = lanes.action[lane], lanes.chosen[lane]

    return _unchanged(reset), sticky_step


@cache
def _misfelt(reset: Function, step: Function) -> tuple[Function, Function]:
    @inline
    def misfelt_step(noisy: Noisy, lanes: Lanes) -> None:
        step(noisy.inner, lanes)
        if noisy.level:
            for lane in each(lanes):
                lanes.reward_error[lane] = noisy.level * normal(lanes.reward_stream, lane)

    return _unchanged(reset), misfelt_step


@cache
def _blurred(reset: Function, step: Function) -> tuple[Function, Function]:
    @inline
    def blurred_reset(noisy: Noisy, lanes: Lanes, lane: int) -> None:
        reset(noisy.inner, lanes, lane)
        _blur(noisy.level, lanes, lane)

    @inline
    def blurred_step(noisy: Noisy, lanes: Lanes) -> None:
        step(noisy.inner, lanes)
        for lane in each(lanes):
            _blur(noisy.level, lanes, lane)

    return blurred_reset, blurred_step


@inline
def _blur(spreads: tuple[float, ...], lanes: Lanes, lane: int) -> None:
    if lanes.ending[lane] != INVALID:  # an invalid observation is about to be named
        for dimension in range(len(spreads)):
            error = spreads[dimension] * normal(lanes.observation_stream, lane)
            lanes.observation[dimension, lane] += error


def _unchanged(reset: Function) -> Function:
    return inline(lambda noisy, lanes, lane: reset(noisy.inner, lanes, lane))
