"""The maximisation-bias problem (Sutton and Barto, example 6.7).

From A, going right ends the episode with nothing. Going left leads to B, where each of ten
actions ends it with a noisy reward whose mean is below zero. So left is a mistake.
"""

import numpy as np

A, B = 0, 1
LEFT = 0

actions = 10
observations = 2
max_steps = 2


def reset() -> int:
    return A


def available(state: int) -> int:
    return 2 if state == A else actions


def step(
    state: int, action: int, rng: np.random.Generator, mean: float = -0.1, spread: float = 1.0
) -> tuple[int, float, bool]:
    if state == B:
        return B, rng.normal(mean, spread), True
    return (B, 0.0, False) if action == LEFT else (A, 0.0, True)
