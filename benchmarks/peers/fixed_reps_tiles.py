# /// script
# requires-python = ">=3.11"
# dependencies = ["PyFixedReps-andnp>=4", "numpy"]
# ///
"""SARSA with 8 tilings of 8 tiles on MountainCar, as a Python loop on PyFixedReps' tile coder.

The car is written out in plain Python, which is several times faster than gymnasium's.
"""

import json
import math
import random
import time

import numpy as np
from PyFixedReps import TileCoder, TileCoderConfig

TILINGS, ALPHA, EPSILON, EPISODES = 8, 0.5, 0.1, 1500

ranges = [(-1.2, 0.6), (-0.07, 0.07)]
coder = TileCoder(TileCoderConfig(tiles=8, tilings=TILINGS, dims=2, input_ranges=ranges))
weights = np.zeros((coder.features(), 3))


def choose(position: float, velocity: float) -> tuple[np.ndarray, int, float]:
    tiles = coder.get_indices(np.array([position, velocity]))
    values = weights[tiles].sum(axis=0)
    action = random.randrange(3) if random.random() < EPSILON else int(values.argmax())
    return tiles, action, values[action]


def episode() -> int:
    position, velocity = random.uniform(-0.6, -0.4), 0.0
    tiles, action, value = choose(position, velocity)
    for step in range(1, 201):
        velocity += (action - 1) * 0.001 - 0.0025 * math.cos(3 * position)
        velocity = min(max(velocity, -0.07), 0.07)
        position = min(max(position + velocity, -1.2), 0.6)
        velocity = max(velocity, 0) if position == -1.2 else velocity
        next_tiles, next_action, next_value = choose(position, velocity)
        weights[tiles, action] += ALPHA / TILINGS * (next_value * (position < 0.5) - 1 - value)
        if position >= 0.5:
            return step
        tiles, action, value = next_tiles, next_action, next_value
    return 200


if __name__ == "__main__":
    random.seed(0)
    choose(-0.5, 0.0)  # compiles
    started = time.process_time()
    lengths = [episode() for _ in range(EPISODES)]
    result = {"steps": sum(lengths), "seconds": time.process_time() - started}
    print(json.dumps(result | {"final_length": float(np.mean(lengths[-EPISODES // 10 :]))}))
