"""REINFORCE (Williams, 1992), with an optional learned baseline."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rso.compiled import inline, uniform
from rso.config.setting import Setting
from rso.environments.grid import Grid, cell_of, grid_of
from rso.environments.world import RUNNING, clip
from rso.learning.choice import best_and_gap
from rso.learning.loop import Learner
from rso.learning.policy import add_scaled, dot, reinforce_step, softmax, to_returns


class Agent(NamedTuple):
    """φ is a constant 1 and, for a Box, the observation scaled to [−1, 1].

    A discrete observation is one-hot. It picks a cell, with weights of its own, instead.
    """

    theta: np.ndarray  # (lane, cell, action, feature)
    baseline: np.ndarray  # (lane, cell, feature)
    grid: Grid
    cell: np.ndarray  # by lane: where it is now
    features: np.ndarray  # (lane, feature): φ there
    chances: np.ndarray  # (lane, action)
    visited: np.ndarray  # (lane, step) records of this episode
    rewards: np.ndarray  # (lane, step)
    gamma: float
    baseline_alpha: float


@inline
def perceive(agent: Agent, lane: int, observation: Any) -> None:
    if agent.theta.shape[1] > 1:
        agent.cell[lane] = cell_of(agent.grid, observation)
    for dimension in range(agent.features.shape[1] - 1):
        low, density, bins = agent.grid[dimension]
        share = clip((observation[dimension] - low) * density / bins, 0.0, 1.0)
        agent.features[lane, dimension + 1] = 2 * share - 1


@inline
def act(agent: Agent, lane: int, trial: Any) -> int:
    """Sample the policy, in tests too: the best policy can be a random one."""
    features, chances = agent.features[lane], agent.chances[lane]
    softmax(agent.theta[lane, agent.cell[lane]], features, chances)
    trial["gaps"] += best_and_gap(chances)[1]
    draw, action = uniform(trial["stream"]), 0
    for earlier in range(len(chances) - 1):
        draw -= chances[earlier]
        action += draw >= 0

    visit = agent.visited[lane, trial["steps"]]
    visit["cell"], visit["action"] = agent.cell[lane], action
    for index in range(len(features)):
        visit["features"][index] = features[index]
    return action


@inline
def learn(agent: Agent, lane: int, trial: Any, action: int, reward: float, ending: int) -> None:
    """When the episode ends, go through its steps in order, with an update after each."""
    agent.rewards[lane, trial["steps"] - 1] = reward
    if ending == RUNNING:
        return
    advantages = agent.rewards[lane, : trial["steps"]]
    to_returns(advantages, agent.gamma)
    # The baseline as it was before this episode: one that had seen the episode would bias θ.
    for step in range(len(advantages)):
        visit = agent.visited[lane, step]
        advantages[step] -= dot(agent.baseline[lane, visit["cell"]], visit["features"])

    alpha, baseline_alpha = trial["alpha"], agent.baseline_alpha / len(advantages)
    for step, advantage in enumerate(advantages):
        visit = agent.visited[lane, step]
        features, theta = visit["features"], agent.theta[lane, visit["cell"]]
        reinforce_step(theta, features, visit["action"], alpha * advantage, agent.chances[lane])
        add_scaled(agent.baseline[lane, visit["cell"]], baseline_alpha * advantage, features)
        alpha *= agent.gamma


def build(setting: Setting, seeds: Sequence[int]) -> Learner:
    lanes, actions = len(seeds), setting.environment.actions
    sees_state = setting.features != "action"
    discrete = setting.environment.discrete
    cells = math.prod(setting.bins) if sees_state and discrete else 1
    width = 1 + (len(setting.bounds) if sees_state and not discrete else 0)
    visit = np.dtype([("cell", "i8"), ("action", "i8"), ("features", "f8", (width,))])
    agent = Agent(
        theta=np.zeros((lanes, cells, 1 if setting.features == "state" else actions, width)),
        baseline=np.zeros((lanes, cells, width)),
        grid=grid_of(setting.bounds, setting.bins),
        cell=np.zeros(lanes, dtype=np.uint32),
        features=np.ones((lanes, width)),
        chances=np.zeros((lanes, actions)),
        visited=np.zeros((lanes, setting.max_steps), dtype=visit),
        rewards=np.zeros((lanes, setting.max_steps)),
        gamma=setting.gamma,
        baseline_alpha=setting.baseline_alpha or 0.0,  # then the baseline stays zero
    )
    return Learner(agent, agent.theta, perceive, act, learn)


def kept(setting: Setting, table: np.ndarray) -> np.ndarray:
    """θ as users read it: indexed by cell, action and feature."""
    return table
