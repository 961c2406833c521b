"""Tile coding."""

import numpy as np
import pytest

from rso.learners.trials import run
from tests.helpers import mean_returns, setting


@pytest.mark.parametrize(
    "keys", [{"operator": "rso_stochastic"}, pytest.param({"double": True}, marks=pytest.mark.long)]
)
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


def test_every_dimension_has_an_offset_of_its_own_in_each_tiling():
    for tilings in range(1, 40):
        chosen = setting(learner="tile_coding", environment="Acrobot-v1", tilings=tilings, tiles=2)
        offsets = chosen.learner.offsets(chosen.task)
        assert (np.sort(offsets) == np.arange(tilings) / tilings).all()


@pytest.mark.long
def test_tiles_generalise_on_cart_pole():
    keys = {"environment": "CartPole-v1", "alpha": 0.2, "gamma": 0.99, "test_episodes": 20}
    chosen = setting(learner="tile_coding", tiles=4, train_episodes=1000, **keys)
    assert mean_returns([run(chosen, [seed])[0] for seed in range(4)]).mean() > 150  # chance is 22


@pytest.mark.exhaustive
def test_tiles_with_all_three_options_act_on_what_they_keep_in_any_lane():
    keys = {"learner": "tile_coding", "maxmin": 2, "n_step": 4, "exploration": "softmax"}
    keys |= {"temperature": 0.1, "gamma": 1, "train_episodes": 200, "test_episodes": 20}
    chosen = setting(**keys, keep_table=True)
    together, (alone,) = run(chosen, range(4)), run(chosen, [2])
    assert alone.episodes.tobytes() == together[2].episodes.tobytes()
    assert alone.table.shape == (2, 8, 9, 9, 3)
    assert np.mean([result.episodes["steps"][-20:] for result in together]) < 170
    start = np.random.default_rng(2).uniform(-0.6, -0.4, 220)[-1]
    kept = chosen.learner.preferences(chosen.task, alone.table, np.array([[start, 0]])).max()
    assert alone.episodes[-1]["bias"] == pytest.approx(kept + alone.episodes[-1]["steps"])
