"""Finite MDPs, small enough to solve exactly."""

from typing import Any, NamedTuple

import gymnasium
import numpy as np

from rso.environments.table import OUTCOME, outcomes_of

CAKE, NO_CAKE = 0, 1


class Problem(NamedTuple):
    outcomes: np.ndarray  # (state, action, outcome) of `OUTCOME`
    gamma: float


def cake(cost: float = 0.5, gamma: float = 0.9) -> Problem:
    """Make the MDP in which cake pays now, but may do harm for good (Bellemare et al., 2016)."""
    regret = [(1.0, 1, -2 * (1 + cost) / gamma * (1 - gamma), False)]
    start = {CAKE: [(0.5, 0, 1.0, False), (0.5, 1, 1.0, False)], NO_CAKE: [(1.0, 0, 0.0, False)]}
    return Problem(outcomes_of({0: start, 1: {CAKE: regret, NO_CAKE: regret}}), gamma)


def random_problem(seed: int, states: int = 10, actions: int = 3, branches: int = 3) -> Problem:
    random = np.random.default_rng(seed)
    outcomes = np.zeros((states, actions, branches), dtype=OUTCOME)
    outcomes["chance"] = random.dirichlet(np.ones(branches), (states, actions))
    outcomes["state"] = random.integers(states, size=outcomes.shape)
    outcomes["reward"] = random.uniform(-1, 1, outcomes.shape)
    return Problem(outcomes, gamma=0.9)


def families() -> dict[str, list[Problem]]:
    lake: Any = gymnasium.make("FrozenLake-v1").unwrapped
    return {
        "cake": [cake()],
        "random": [random_problem(seed) for seed in range(20)],
        "FrozenLake": [Problem(outcomes_of(lake.P), gamma=0.9)],
    }


def value_iteration(problem: Problem) -> np.ndarray:
    """Find the optimal action values, with none of the operators that are to be checked."""
    outcomes = problem.outcomes
    discounts = problem.gamma * ~outcomes["terminal"]
    q, change = np.zeros(outcomes.shape[:2]), np.inf
    while change > 1e-14 * max(np.abs(q).max(), np.abs(outcomes["reward"]).max()):
        targets = outcomes["reward"] + discounts * q.max(axis=1)[outcomes["state"]]
        q, previous = (outcomes["chance"] * targets).sum(axis=2), q
        change = np.abs(q - previous).max()
    return q
