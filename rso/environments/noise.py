"""Three kinds of noise. Each wraps any world, and draws from a random stream of its own."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from rso.compiled.kernels import inline
from rso.compiled.lanes import Field, Fields, Lanes, each
from rso.compiled.randomness import normal, stream_field, uniform
from rso.environments.world import INVALID, World

Function = Callable[..., None]


class Noisy(NamedTuple):
    inner: Any  # the state of the world inside
    level: Any


def with_sticky_actions(world: World, chance: float, seeds: Sequence[int]) -> World:
    fields = {
        "chosen_action": Field("The learner's action, while the world takes another", int),
        "applied_action": Field("The action that the world really took last", int),
        "sticky_stream": stream_field(seeds, "sticky"),
    }
    return _wrapped(world, _add_sticky_actions, chance, fields)


def with_reward_noise(world: World, spread: float, seeds: Sequence[int]) -> World:
    fields = {"reward_stream": stream_field(seeds, "reward")}
    return _wrapped(world, _add_reward_noise, float(spread), fields)


def with_observation_noise(world: World, spreads: Sequence[float], seeds: Sequence[int]) -> World:
    fields = {"observation_stream": stream_field(seeds, "observation")}
    return _wrapped(world, _add_observation_noise, tuple(spreads), fields)


def _wrapped(world: World, wrap: Callable[..., Any], level: Any, fields: Fields) -> World:
    reset, step = wrap(world.reset, world.step)
    return World(Noisy(world.state, level), {**world.fields, **fields}, reset, step, world.close)


@cache
def _add_sticky_actions(reset: Function, step: Function) -> tuple[Function, Function]:
    @inline
    def sticky_step(noisy: Noisy, lanes: Lanes) -> None:
        for lane in each(lanes):
            sticks = uniform(lanes.sticky_stream, lane) < noisy.level
            last = lanes.applied_action[lane]
            can_repeat = (lanes.steps[lane] > 0) & (last < lanes.available[lane])
            chosen = lanes.chosen_action[lane] = lanes.action[lane]
            lanes.action[lane] = last if sticks & can_repeat else chosen
        step(noisy.inner, lanes)
        for lane in each(lanes):  # the learner knows only what it chose
            lanes.applied_action[lane] = lanes.action[lane]
            lanes.action[lane] = lanes.chosen_action[lane]

    return _unchanged(reset), sticky_step


@cache
def _add_reward_noise(reset: Function, step: Function) -> tuple[Function, Function]:
    @inline
    def noisy_step(noisy: Noisy, lanes: Lanes) -> None:
        step(noisy.inner, lanes)
        if noisy.level:
            for lane in each(lanes):
                lanes.reward_noise[lane] = noisy.level * normal(lanes.reward_stream, lane)

    return _unchanged(reset), noisy_step


@cache
def _add_observation_noise(reset: Function, step: Function) -> tuple[Function, Function]:
    @inline
    def noisy_reset(noisy: Noisy, lanes: Lanes, lane: int) -> None:
        reset(noisy.inner, lanes, lane)
        _disturb_observation(noisy.level, lanes, lane)

    @inline
    def noisy_step(noisy: Noisy, lanes: Lanes) -> None:
        step(noisy.inner, lanes)
        for lane in each(lanes):
            _disturb_observation(noisy.level, lanes, lane)

    return noisy_reset, noisy_step


@inline
def _disturb_observation(spreads: tuple[float, ...], lanes: Lanes, lane: int) -> None:
    if lanes.ending[lane] != INVALID:  # an invalid observation is about to be named
        for dimension in range(len(spreads)):
            error = spreads[dimension] * normal(lanes.observation_stream, lane)
            lanes.observation[dimension, lane] += error


def _unchanged(reset: Function) -> Function:
    return inline(lambda noisy, lanes, lane: reset(noisy.inner, lanes, lane))
