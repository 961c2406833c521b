"""SARSA, double estimates, traces and tiles, against a plain rewrite of each and by hand."""

import numpy as np
import pytest

from rso.errors import RsoError
from rso.learners.trials import run
from tests.helpers import mean_returns, setting
from tests.learners.script import Script, learn, values

STATES = [[0, place] for place in (0, 1, 2, 1, 1, 3, 0, 4)]
REWARDS = [1, -2, 3, 0.5, -1, 2, 4]
EPISODES = 12


def replayed(actions, sarsa, trace_decay):
    """The textbook's loop, with a trace for every entry, on the actions that were really taken."""
    q = np.full((5, 2), 8.0)
    for episode in np.reshape(actions[: EPISODES * len(REWARDS)], (EPISODES, -1)):
        traces = np.zeros_like(q)
        for time, action in enumerate(episode):
            state, after, last = STATES[time][1], STATES[time + 1][1], time == len(REWARDS) - 1
            if not sarsa and q[state, action] < q[state].max():
                traces[:] = 0
            future = 0 if last else q[after, episode[time + 1]] if sarsa else q[after].max()
            traces[state, action] = 1
            q += 0.5 * (REWARDS[time] + 0.9 * future - q[state, action]) * traces
            traces *= 0.9 * trace_decay
    return q


@pytest.mark.parametrize("operator", ["sarsa", "bellman"])
@pytest.mark.parametrize("trace_decay", [0, 0.8])
def test_updates_follow_the_actions_that_were_taken(operator, trace_decay):
    keys = {"epsilon": 0.5, "gamma": 0.9, "train_episodes": EPISODES, "lambda": trace_decay}
    table = learn(STATES, REWARDS, operator=operator, **keys).table[0, :5]
    assert table == pytest.approx(replayed(Script.actions, operator == "sarsa", trace_decay))
    assert table != pytest.approx(replayed(Script.actions, operator != "sarsa", trace_decay))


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


def test_q_learning_overestimates_where_double_does_not():
    keys = {"environment": "MaximisationBias-v0", "alpha": 0.1, "gamma": 1, "train_episodes": 50}
    single, double = (
        np.mean([r.value_bias for r in run(setting(double=both, **keys), range(200))])
        for both in (False, True)
    )
    assert single > 0.1 > 0.03 > abs(double)


@pytest.mark.parametrize("keys", [{"operator": "rso_stochastic"}, {"double": True}])
def test_one_tiling_learns_just_as_a_table(keys):
    keys = keys | {"train_episodes": 600, "test_episodes": 10, "keep_table": True}
    (table,) = run(setting(bins="12x20", **keys), [1])
    (tiles,) = run(setting(learner="tile_coding", tilings=1, tiles="12x20", **keys), [1])
    assert (table.episodes["truncated"] == 0).any()
    assert tiles.episodes.tobytes() == table.episodes.tobytes()
    assert (tiles.table[0] == table.table).all()


def test_tilings_are_offset_asymmetrically_and_share_an_update():
    keys = {"train_episodes": 1, "test_episodes": 1, "max_steps": 1, "keep_table": True}
    chosen = setting(learner="tile_coding", initial_q=4, gamma=0.5, **keys)
    assert (8 * chosen.learner.offsets(chosen.task)).tolist() == [
        [*range(8)],
        [0, 3, 6, 1, 4, 7, 2, 5],
    ]
    weights = run(chosen, [0])[0].table
    assert weights.shape == (8, 9, 9, 3)
    assert (weights != 0.5).sum(axis=(1, 2, 3)).tolist() == [1] * 8
    start = np.array([[np.random.default_rng(0).uniform(-0.6, -0.4), 0]])
    assert sorted(chosen.learner.preferences(chosen.task, weights, start)[0]) == [
        4 + 0.5 * (-1 + 2 - 4),
        4,
        4,
    ]


def test_tiles_generalise_on_cart_pole():
    keys = {"environment": "CartPole-v1", "alpha": 0.2, "gamma": 0.99, "test_episodes": 20}
    chosen = setting(learner="tile_coding", tiles=4, train_episodes=1000, **keys)
    assert mean_returns([run(chosen, [seed])[0] for seed in range(4)]).mean() > 150  # chance is 22


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lambda": 0.9, "double": True}, "lambda does not go with double"),
        ({"lambda": 0.9, "protocol": "published"}, "first_reward"),
        ({"lambda": 0.9, "alpha_schedule": "robbins_monro"}, "counts an entry's updates"),
        ({"learner": "tile_coding", "alpha_schedule": "robbins_monro"}, "a table's entries"),
        ({"learner": "tile_coding", "initial_q": "first_reward"}, "a table's entries"),
        ({"learner": "tile_coding", "tiles": 5000}, "limit is 16,666,666"),
        ({"learner": "reinforce", "double": True}, "needs `learner: q_learning`"),
        ({"learner": "reinforce", "environment": "MaximisationBias-v0"}, "the same actions"),
        ({"tilings": 4}, "needs `learner: tile_coding`"),
        ({"alpha": 1.5}, "at most 1"),
        ({"epsilon_min": 0.5, "epsilon_decay": "on"}, "above epsilon"),
        ({"train_steps": 5, "train_episodes": 5}, "train_episodes or train_steps"),
    ],
)
def test_a_combination_without_meaning_is_refused_with_the_reason(keys, message):
    with pytest.raises(RsoError, match=message):
        setting(**keys)
