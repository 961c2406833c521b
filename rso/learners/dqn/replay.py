"""What a network is fed: observations as inputs, and the latest steps in a replay buffer.

A number is one input, and a discrete value is one-hot.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.lanes import field
from rso.compiled.randomness import uniform
from rso.environments.environment import Dimension, Interval
from rso.environments.world import RUNNING, TERMINATED, WorldLanes
from rso.learners.action_values import ValueLanes
from rso.learners.loop import noisy_reward


class Encoding(NamedTuple):
    """Each array has an entry for each dimension. A state is (observation − origin) · scale."""

    origins: np.ndarray
    scales: np.ndarray
    first_inputs: np.ndarray
    sizes: np.ndarray  # the number of discrete values, or 0 for a number


def input_count(dimensions: Sequence[Dimension]) -> int:
    return sum(dimension.size or 1 for dimension in dimensions)


def encoding_of(
    dimensions: Sequence[Dimension], ranges: Sequence[Interval], scaled: Collection[int]
) -> Encoding:
    """Count discrete values from 0, and map the range of each `scaled` dimension to [−1, 1]."""
    origins = np.array([dimension.low if dimension.size else 0.0 for dimension in dimensions])
    scales = np.ones(len(dimensions))
    for index in scaled:
        low, high = ranges[index]
        origins[index], scales[index] = (low + high) / 2, 2 / (high - low)
    first_inputs = np.array([input_count(dimensions[:index]) for index in range(len(dimensions))])
    return Encoding(origins, scales, first_inputs, np.array([each.size for each in dimensions]))


@inline
def observe(encoding: Encoding, lanes: WorldLanes, state: np.ndarray) -> None:
    """Set `state` from the observation."""
    for dimension in range(len(state)):
        shifted = lanes.observation[dimension, 0] - encoding.origins[dimension]
        state[dimension] = shifted * encoding.scales[dimension]


@inline
def encode(encoding: Encoding, state: np.ndarray, inputs: np.ndarray) -> None:
    """Set a network's inputs from a state."""
    for dimension in range(len(encoding.sizes)):
        first, size = encoding.first_inputs[dimension], encoding.sizes[dimension]
        if size:
            for value in range(size):
                inputs[first + value] = 0
            inputs[first + int(state[dimension])] = 1
        else:
            inputs[first] = state[dimension]


def encoded(encoding: Encoding, observations: np.ndarray) -> np.ndarray:
    """Return the inputs for each row of `observations`, as the compiled functions do."""
    states = (observations - encoding.origins) * encoding.scales
    columns = zip(encoding.sizes, states.T[..., None], strict=True)
    parts = [values == np.arange(size) if size else values for size, values in columns]
    return np.hstack(parts, dtype=float)


def step_layout(dimensions: int) -> np.dtype:
    """Lay out one stored step, for states of so many dimensions."""
    return np.dtype(
        [
            ("reward", "f8"),
            ("terminated", "?"),
            ("ends_episode", "?"),
            ("action", "i4"),
            ("available", "i4"),
            ("next_available", "i4"),
            ("state", "f4", (dimensions,)),
            ("next_state", "f4", (dimensions,)),
        ],
        align=True,
    )


class ReplayLanes(ValueLanes):
    stored = field("The steps that were put in the buffer, ever", int)
    current = field("The agent's state", np.float32, ("dimensions",), per_lane=False)
    current_available = field("How many actions that state offers", int)


@inline
def store(buffer: np.ndarray, encoding: Encoding, lanes: ReplayLanes) -> None:
    """Put the step that was just taken in the place of the oldest."""
    step = buffer[lanes.stored[0] % len(buffer)]
    for dimension in range(len(lanes.current)):
        step.state[dimension] = lanes.current[dimension]
    observe(encoding, lanes, step.next_state)
    step.action = lanes.action[0]
    step.reward = noisy_reward(lanes, 0)
    step.available, step.next_available = lanes.current_available[0], lanes.available[0]
    step.terminated = lanes.ending[0] == TERMINATED  # so a time limit bootstraps
    step.ends_episode = lanes.ending[0] != RUNNING
    lanes.stored[0] += 1


@inline
def sample(buffer: np.ndarray, lanes: ReplayLanes, picked: np.ndarray) -> None:
    """Fill `picked` with places in the buffer, drawn with replacement."""
    for index in range(len(picked)):
        picked[index] = int(uniform(lanes.stream, 0) * min(lanes.stored[0], len(buffer)))


@inline
def follow(buffer: np.ndarray, place: int, lanes: ReplayLanes) -> tuple[int, float, float]:
    """Go through `n_step` steps from a place, or to the end of their episode or of the buffer.

    Return the last one's place, the discounted sum of the rewards, and the last one's weight in it.
    """
    reward, weight = buffer[place].reward, 1.0
    for _ in range(lanes.keys.n_step[0] - 1):
        after = place + 1 if place + 1 < len(buffer) else 0
        if buffer[place].ends_episode or after == lanes.stored[0] % len(buffer):
            break
        place, weight = after, weight * lanes.keys.gamma[0]
        reward += weight * buffer[place].reward
    return place, reward, weight


@inline
def is_same_state(first: np.ndarray, last: np.ndarray) -> bool:
    same = True
    for dimension in range(len(first["state"])):
        same &= first["state"][dimension] == last["next_state"][dimension]
    return same
