"""Any gymnasium environment. The compiled loop calls back into Python for each step."""

import json
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numba import njit, objmode

from rso.config.setting import Setting
from rso.environments.world import RUNNING, TERMINATED, TRUNCATED, World
from rso.errors import RsoError


class _Session:
    def __init__(self, setting: Setting, seed: int) -> None:
        # An environment that ignores `self.np_random` for the global generators still repeats.
        random.seed(seed)
        np.random.seed(seed)
        kwargs = json.loads(setting.environment.kwargs)
        self.env: Any = gymnasium.make(
            setting.environment.id, max_episode_steps=setting.max_steps, **kwargs
        )
        self.seed = seed
        self.first_action = int(getattr(self.env.action_space, "start", 0))
        self.observation = np.zeros(len(setting.bounds))

    def reset(self, episode: int) -> None:
        self._show(self.env.reset(seed=self.seed if episode == 0 else None)[0])

    def step(self, action: int) -> tuple[float, int]:
        observation, reward, terminated, truncated, _ = self.env.step(self.first_action + action)
        self._show(observation)
        return float(reward), TERMINATED if terminated else TRUNCATED if truncated else RUNNING

    def _show(self, observation: Any) -> None:
        self.observation[:] = np.ravel(observation)
        if np.isnan(self.observation).any():
            raise RsoError(f"the environment gave the observation {observation}")


class Remote(NamedTuple):
    """Compiled code cannot hold a Python object, so it holds the object's key in `_sessions`."""

    key: int
    observation: np.ndarray


_sessions: dict[int, _Session] = {}


def _reset(key: int, episode: int) -> None:
    _sessions[key].reset(episode)


def _step(key: int, action: int) -> tuple[float, int]:
    return _sessions[key].step(action)


@njit(_nrt=True)
def reset(remote: Remote, lane: int, episode: int) -> np.ndarray:
    key = remote.key
    with objmode():
        _reset(key, episode)
    return remote.observation


@njit(_nrt=True)
def step(remote: Remote, lane: int, action: int) -> tuple[np.ndarray, float, int]:
    key = remote.key
    with objmode(reward="float64", ending="int64"):
        reward, ending = _step(key, action)
    return remote.observation, reward, ending


def build(setting: Setting, seeds: Sequence[int]) -> World:
    (seed,) = seeds  # Python gains nothing from lanes
    session = _Session(setting, seed)
    key = id(session)
    _sessions[key] = session
    return World(
        Remote(key, session.observation), reset, step, lambda: _sessions.pop(key).env.close()
    )
