"""Q-learning with RSO as most people write it: a Python loop on gymnasium."""

import time

import gymnasium
import numpy as np

from benchmarks.speed import Speed
from rso.environments.catalog import Catalog
from rso.environments.environment import Request

ALPHA, GAMMA, EPSILON = 0.5, 0.9, 0.1


def measure(name: str, episodes: int) -> Speed:
    loaded = Catalog().environment(Request(name))
    env, random = gymnasium.make(name), np.random.default_rng(0)
    low, high, *_ = np.transpose(loaded.dimensions)
    bins = np.array(loaded.bins or [40] * len(low))
    table = np.zeros((*bins, loaded.actions))

    def values(observation: np.ndarray) -> np.ndarray:
        cell = ((observation - low) / (high - low) * bins).astype(int)
        return table[tuple(np.clip(cell, 0, bins - 1))]

    started, lengths = time.process_time(), []
    for episode in range(episodes):
        q, steps, over = values(env.reset(seed=episode)[0]), 0, False
        while not over:
            explores = random.random() < EPSILON
            action = int(random.integers(len(q)) if explores else q.argmax())
            observation, reward, terminated, truncated, _ = env.step(action)
            q_next = values(observation)
            future = 0 if terminated else GAMMA * q_next.max()
            target = float(reward) + future - 2 * random.random() * (q.max() - q[action])
            q[action] += ALPHA * (target - q[action])
            q, steps, over = q_next, steps + 1, terminated or truncated
        lengths.append(steps)
    final = float(np.mean(lengths[-max(1, episodes // 10) :]))
    return Speed(sum(lengths), time.process_time() - started, final)
