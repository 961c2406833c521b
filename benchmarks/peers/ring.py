"""A ring of states with noisy rewards. An episode can end only where the next one begins."""

import numpy as np

actions = 3
observations = 5
max_steps = 1_000_000


def reset() -> int:
    return 0


def step(
    state: int, action: int, rng: np.random.Generator, size: int = 5, longest_jump: int = 3
) -> tuple[int, float, bool]:
    after = (state + 1 + int(rng.random() * longest_jump)) % size
    return after, rng.normal(0.1 * action, 1.0), after == 0 and rng.random() < 0.2
