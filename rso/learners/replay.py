"""The replay buffer: the latest transitions, in a ring."""

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.randomness import uniform


def transition(dimensions: int) -> np.dtype:
    states = [(name, "f4", (dimensions,)) for name in ("state", "next_state")]
    counts = [(name, "i4") for name in ("action", "offered", "next_offered")]
    return np.dtype([("reward", "f8"), ("terminated", "?"), *counts, *states], align=True)


@inline
def copy(source: np.ndarray, destination: np.ndarray) -> None:
    """Assigning to a slice may allocate, which the loop cannot."""
    for index in range(len(source)):
        destination[index] = source[index]


@inline
def sample(buffer: np.ndarray, seen: int, picked: np.ndarray, stream: np.ndarray) -> None:
    """Fill `picked` with places in the buffer, drawn with replacement."""
    for index in range(len(picked)):
        picked[index] = int(uniform(stream, 0) * min(seen, len(buffer)))


@inline
def is_same_state(step: np.ndarray) -> bool:
    same = True
    for dimension in range(len(step["state"])):
        same &= step["state"][dimension] == step["next_state"][dimension]
    return same
