"""FrozenLake, CliffWalking and Taxi, compiled from the transition tables that they publish."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from rso.compiled import inline, streams, uniform
from rso.config.setting import Setting
from rso.environments.world import RUNNING, TERMINATED, World

OUTCOME = np.dtype(
    [("chance", "f8"), ("state", "i8"), ("reward", "f8"), ("terminal", "?")], align=True
)


class Table(NamedTuple):
    outcomes: np.ndarray  # (state, action, outcome)
    first: np.ndarray  # the cumulative chance of starting in each state
    now: np.ndarray  # (lane,)
    streams: np.ndarray  # (lane,)


def outcomes_of(table: Mapping[int, Mapping[int, Sequence[tuple[Any, ...]]]]) -> np.ndarray:
    """gymnasium's `P[state][action]` as one array, padded with outcomes that have no chance."""
    width = max(len(listed) for actions in table.values() for listed in actions.values())
    outcomes = np.zeros((len(table), len(table[0]), width), dtype=OUTCOME)
    for state, actions in table.items():
        for action, listed in actions.items():
            outcomes[state, action, : len(listed)] = list(listed)
    return outcomes


@lru_cache(maxsize=8)
def published_table(name: str, kwargs: str = "{}") -> tuple[np.ndarray, np.ndarray]:
    """An environment's outcomes, and the chance of starting in each state."""
    env: Any = gymnasium.make(name, **json.loads(kwargs)).unwrapped
    return outcomes_of(env.P), env.initial_state_distrib


@inline
def reset(table: Table, lane: int, episode: int) -> tuple[float]:
    draw = uniform(table.streams[lane]) * table.first[-1]
    state = 0
    while table.first[state] <= draw:
        state += 1
    table.now[lane] = state
    return (float(state),)


@inline
def step(table: Table, lane: int, action: int) -> tuple[tuple[float], float, int]:
    outcomes = table.outcomes[table.now[lane], action]
    draw = uniform(table.streams[lane])
    chosen = 0
    for index in range(len(outcomes)):
        if draw >= 0 and outcomes[index]["chance"] > 0:
            chosen = index
        draw -= outcomes[index]["chance"]
    outcome = outcomes[chosen]
    table.now[lane] = outcome["state"]
    ending = TERMINATED if outcome["terminal"] else RUNNING
    return (float(outcome["state"]),), outcome["reward"], ending


def build(setting: Setting, seeds: Sequence[int]) -> World:
    outcomes, first = published_table(setting.environment.id, setting.environment.kwargs)
    now = np.zeros(len(seeds), dtype=np.int64)
    return World(Table(outcomes, np.cumsum(first), now, streams(seeds, "table")), reset, step)
