"""A softmax over linear action preferences, and REINFORCE's update of it.

The preference of action a is θ[a] · φ, where φ describes the state. That makes the features
x(s, a) the product of φ with the action. If θ has a single row, all actions share it, and
x(s, a) is φ alone.
"""

import math

import numpy as np

from rso.compiled.kernels import inline, kernel


@inline
def dot(weights: np.ndarray, features: np.ndarray) -> float:
    total = 0.0
    for index in range(len(features)):
        total += weights[index] * features[index]
    return total


@inline
def add_scaled(weights: np.ndarray, scale: float, features: np.ndarray) -> None:
    for index in range(len(features)):
        weights[index] += scale * features[index]


@inline
def _row(theta: np.ndarray, action: int) -> int:
    return min(action, len(theta) - 1)


@kernel
def softmax(theta: np.ndarray, features: np.ndarray, chances: np.ndarray) -> None:
    """Fill `chances` with each action's probability."""
    highest = -np.inf
    for action in range(len(chances)):
        chances[action] = dot(theta[_row(theta, action)], features)
        highest = max(highest, chances[action])
    total = 0.0
    for action in range(len(chances)):
        chances[action] = math.exp(chances[action] - highest)  # at most 1, so it cannot overflow
        total += chances[action]
    for action in range(len(chances)):
        chances[action] /= total


@kernel
def reinforce_step(
    theta: np.ndarray, features: np.ndarray, action: int, step: float, chances: np.ndarray
) -> None:
    """θ += step · ∇ ln π(action), leaving the probabilities before the update in `chances`.

    The gradient is written Σ π(b) · (x(action) − x(b)), so equal features cancel exactly.
    """
    softmax(theta, features, chances)
    for other in range(len(chances)):
        if other != action:
            add_scaled(theta[_row(theta, action)], step * chances[other], features)
            add_scaled(theta[_row(theta, other)], -step * chances[other], features)


@kernel
def to_returns(rewards: np.ndarray, gamma: float) -> None:
    """Replace each reward of an episode with the discounted return from its step on."""
    for step in range(len(rewards) - 2, -1, -1):
        rewards[step] += gamma * rewards[step + 1]
