"""Several estimates of Q: double and maxmin Q-learning."""

import itertools

import numpy as np
import pytest

from rso.learners.trials import run
from tests.helpers import setting
from tests.learners.script import A, Script, learn, values


def test_double_updates_one_estimate_and_values_its_choice_by_the_other():
    # Two steps in one state, from 8. If one estimate gets both updates and both actions, its
    # second sees 8 from the other. A reward of 24 makes its own best value 18 by then.
    found = set()
    for seed in range(12):
        result = learn([[0, 0]] * 3, [24, 0], terminates=False, double=True, seed=seed)
        found.add(tuple(values(result, [0, 0])))
    same = 18 + 0.5 * (0.5 * 8 - 18), 8
    # The other estimate still has a tie, and takes either of the first one's values.
    other = [(18, 8 + 0.5 * (0.5 * borrowed - 8)) for borrowed in (8, 18)]
    assert found == {(8, sum(estimates) / 2) for estimates in (same, *other)}


def test_maxmin_updates_one_estimate_toward_the_lowest_next_values():
    """Every table is one that some order of picks explains, and the picks vary."""
    states, rewards, explaining = [A, A, A, A], [-4, 20, 2], set()
    for seed in range(12):
        table = learn(states, rewards, False, maxmin=2, epsilon=1, seed=seed).table[*A]
        fitting = set()
        for picks in itertools.product((0, 1), repeat=3):
            q = np.full((2, 2), 8.0)
            for pick, action, reward in zip(picks, Script.actions, rewards, strict=False):
                q[pick, action] += 0.5 * (reward + 0.5 * q.min(axis=0).max() - q[pick, action])
            if q.min(axis=0) == pytest.approx(table):
                fitting.add(picks)
        assert fitting
        explaining.add(frozenset(fitting))
    assert not frozenset.intersection(*explaining)


@pytest.mark.exhaustive
def test_q_learning_overestimates_where_double_does_not():
    keys = {"environment": "MaximisationBias-v0", "alpha": 0.1, "gamma": 1, "train_episodes": 50}
    single, double = (
        np.mean([r.value_bias for r in run(setting(double=both, **keys), range(200))])
        for both in (False, True)
    )
    assert single > 0.1 > 0.03 > abs(double)


@pytest.mark.long
def test_more_estimates_are_more_pessimistic():
    keys = {"environment": "MaximisationBias-v0", "alpha": 0.1, "gamma": 1, "train_episodes": 100}
    keys |= {"epsilon": 1, "test_episodes": 1, "keep_table": True}
    two, four = (
        np.mean([run(setting(maxmin=n, **keys), [seed])[0].table[1] for seed in range(40)])
        for n in (2, 4)
    )
    assert four < two < -0.03
