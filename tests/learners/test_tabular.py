"""Updates worked out by hand, through the real loop on a scripted environment."""

import numpy as np
import pytest

from rso.learners.trials import run
from tests.helpers import mean_returns, setting
from tests.learners.script import A, B, Script, learn, values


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


def test_aliasing_changes_a_value():
    """A's second update sees the first one's result through B, which shares its row."""
    keys = {"terminates": False, "train_episodes": 2, "initial_q": 0}
    assert values(learn([A, B], [2], cells="distinct", **keys)) == [0, 1 + 0.5 * (2 - 1)]
    assert values(learn([A, B], [2], cells="aliased", **keys)) == [0, 1 + 0.5 * (2 + 0.5 - 1)]


def shown(own_operator, states, **keys):
    """With α = 1, the table shows the last `progress` and `epsilon` that each state was given."""
    operators = {"shows": own_operator("100 * progress + epsilon", "", "(progress, epsilon)")}
    keys |= {"operators": operators, "operator": "shows", "alpha": 1, "initial_q": -1}
    result = learn(states, [0] * (len(states) - 1), **keys)
    return [values(result, state)[-1] for state in states[:-1]], result


def test_an_operator_sees_progress_and_the_decayed_epsilon(own_operator):
    keys = {"train_episodes": 4, "epsilon": 0.5, "epsilon_decay": 0.5}
    assert shown(own_operator, [A, B], **keys)[0] == [75 + 0.5**5]
    assert shown(own_operator, [A, B], epsilon_min=0.1, **keys)[0] == [75.1]


def test_a_budget_in_steps_ends_training_at_that_very_step(own_operator):
    seen, result = shown(own_operator, [A, B, [0, 0], A], train_episodes=None, train_steps=5)
    assert seen == pytest.approx([60, 80, 40])
    assert result.trained == 2
    assert result.episodes[["steps", "truncated"]].tolist() == [(3, 0), (2, 1), (3, 0)]


def test_a_linear_alpha_falls_to_zero():
    result = learn([A, B], [16], alpha_schedule="linear", train_episodes=2)
    assert values(result) == [8, 12 + 0.25 * (16 - 12)]


def test_value_bias_is_the_value_less_the_discounted_return():
    # One update of α = 10⁻⁹ leaves V at 8, and the return is 2 + ½ · 4.
    assert learn([A, B, A], [2, 4], alpha=1e-9).value_bias == pytest.approx(8 - 4)
    # After a time limit, the last value stands in for the rest, unless it weighs too much.
    late = learn([A] * 7, [0] * 6, terminates=False, alpha=1e-9)
    assert late.value_bias == pytest.approx(8 - 8 / 2**6)
    assert learn([A, B, A], [2, 4], terminates=False).value_bias is None


def test_random_initial_values_are_small_and_differ():
    table = learn([A, B], [0], initial_q="random").table
    assert np.abs(table).max() <= 0.01
    assert len(np.unique(table)) == table.size


def test_bellman_finds_the_shortest_walk_along_the_cliff():
    cliff = setting(environment="CliffWalking-v1")
    assert mean_returns(run(cliff, range(8))).tolist() == [-13] * 8
