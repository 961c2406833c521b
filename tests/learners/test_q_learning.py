"""Updates worked out by hand, through the real loop on a scripted environment."""

import gymnasium
import numpy as np
import pytest

from rso.learners.trials import course_of, run
from tests.helpers import mean_returns, setting


class Script(gymnasium.Env):
    """Whatever the action, visit `states` in turn with `rewards`, and then end."""

    actions = []

    def __init__(self, states, rewards, terminates=True):
        self.observation_space = gymnasium.spaces.Tuple([gymnasium.spaces.Discrete(12)] * 2)
        self.action_space = gymnasium.spaces.Discrete(2, start=5)
        self.states, self.rewards, self.terminates = states, rewards, terminates

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return tuple(self.states[0]), {}

    def step(self, action):
        Script.actions.append(action - 5)
        self.time += 1
        last = self.time == len(self.rewards)
        ending = last and self.terminates, last and not self.terminates
        return tuple(self.states[self.time]), self.rewards[self.time - 1], *ending, {}


gymnasium.register("Script-v0", Script)
A, B = [1, 11], [11, 1]


def learn(states, rewards, terminates=True, seed=0, **keys):
    Script.actions.clear()
    kwargs = {"states": states, "rewards": rewards, "terminates": terminates}
    usual = {"epsilon": 0, "alpha": 0.5, "gamma": 0.5, "initial_q": 8, "train_episodes": 1}
    fixed = {"environment": "Script-v0", "environment_kwargs": kwargs, "keep_table": True}
    return run(setting(test_episodes=1, **fixed, **(usual | keys)), [seed])[0]


def values(result, cell=A):
    return sorted(result.table[tuple(cell)])


@pytest.mark.parametrize(
    ("keys", "terminates", "expected"),
    [
        ({"terminal": "zero"}, True, 8 + 0.5 * (2 - 8)),
        ({"terminal": "bootstrap"}, True, 8 + 0.5 * (2 + 4 - 8)),
        ({"terminal": "zero"}, False, 8 + 0.5 * (2 + 4 - 8)),  # a time limit is not terminal
        ({"alpha_decay": 0.5}, True, 8 + 0.25 * (2 - 8)),  # it decays before the first episode
        ({"cells": "aliased", "terminal": "bootstrap"}, True, 8 + 0.5 * (2 + 4 - 8)),
    ],
)
def test_one_update(keys, terminates, expected):
    assert values(learn([A, B], [2], terminates, **keys)) == [expected, 8]


def test_the_loops_own_time_limit_is_not_terminal():
    result = learn([A, B, B], [2, 100], max_steps=1)
    assert values(result) == [7, 8]
    assert result.episodes["truncated"].tolist() == [1, 1]


def test_first_reward_sets_an_entry_once():
    assert values(learn([A, B], [2], initial_q="first_reward")) == [0, 2]
    # The second visit is an ordinary update: 2 + ½ (6 − 2).
    assert values(learn([A, A, B], [2, 6], initial_q="first_reward")) == [0, 4]


def test_aliased_cells_share_a_row():
    assert values(learn([A, [0, 0]], [2], cells="aliased"), B) == [5, 8]
    assert values(learn([A, [0, 0]], [2], cells="distinct"), B) == [8, 8]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        # Two steps in A, with one action, from 8 and with no reward. Bellman's first gives 6,
        # so the second has a gap of 2 and a future of ½ · 8.
        ({"operator": "bellman"}, 6 + 0.5 * (4 - 6)),
        ({"operator": "consistent"}, 6 + 0.5 * (3 - 6)),
        ({"operator": "rso_deterministic"}, 6 + 0.5 * (4 - 2 - 6)),
        ({"operator": "rso_deterministic", "gap_term": "inside"}, 6 + 0.5 * (4 - 1 - 6)),
        ({"operator": "advantage"}, 6 + 0.5 * (4 - 1.8 - 6)),
        ({"operator": "persistent_advantage"}, 6 + 0.5 * (3 - 6)),
        ({"alpha_schedule": "robbins_monro", "alpha_power": 1}, 6 + 0.25 * (4 - 6)),
    ],
)
def test_a_worse_action_taken_again(keys, expected):
    for seed in range(20):  # until one takes the same action twice
        result = learn([A, A, A], [0, 0], terminates=False, seed=seed, epsilon=1, **keys)
        if Script.actions[0] == Script.actions[1]:
            break
    assert values(result) == pytest.approx([expected, 8])


def test_beta_is_drawn_at_every_update(own_operator):
    operators = {"shows_beta": {"target": own_operator("beta"), "beta": {"uniform": [0, 2]}}}
    cells = [[i, j] for i in range(12) for j in range(12)]
    table = learn(cells, [0] * 143, operators=operators, operator="shows_beta", alpha=1).table
    betas = table[table != 8]
    assert len(set(betas)) == 143
    assert 0 <= betas.min() < 0.1 < 1.9 < betas.max() < 2


def test_testing_is_greedy_and_learns_nothing():
    result = learn([A, B], [2], epsilon=1)
    trained, tested = Script.actions[:2]
    assert tested != trained
    assert values(result) == [5, 8]
    assert result.episodes["gap"].tolist() == [0, 3]


def test_schedules():
    course = course_of(setting(epsilon_decay=0.5, alpha_schedule="linear", train_episodes=4))
    assert course.epsilons.tolist() == [0.05, 0.025, 0.0125, 0.00625]
    assert course.alphas.tolist() == [0.5, 0.375, 0.25, 0.125]


def test_random_initial_values_are_small_and_differ():
    table = learn([A, B], [0], initial_q="random").table
    assert np.abs(table).max() <= 0.01
    assert len(np.unique(table)) == table.size


def test_bellman_finds_the_shortest_walk_along_the_cliff():
    cliff = setting(environment="CliffWalking-v1")
    assert mean_returns(run(cliff, range(8))).tolist() == [-13] * 8
