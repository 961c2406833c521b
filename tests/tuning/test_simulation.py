"""A quick, seeded version of the placebo in `benchmarks/tuning.py`, on real, short searches."""

import numpy as np
import pytest

from benchmarks.searches import grid, tuned, usual_ranges
from benchmarks.tuning import false_verdicts, with_other_luck
from rso.statistics.comparison import Comparison
from rso.statistics.estimates import Runs

SHORT = {"train_episodes": 150, "test_episodes": 50}


def small_draw(keys):
    """Draw so few of the grid's settings that much depends on the draw."""
    studies = grid(keys)
    return studies | {"grid": studies["grid"] | {"search": 2}}


def as_if_independent(runs):
    """Forget that the runs of one winner share the luck of its search."""
    return Runs.of(runs.scores.ravel())


@pytest.mark.parametrize("studies", [usual_ranges, small_draw])
def test_a_placebo_rarely_wins_because_the_search_is_the_unit(studies):
    pool = tuned("CartPole", "bellman", 12, lambda keys: studies(keys | SHORT))
    random = np.random.default_rng(0)
    boards = [with_other_luck([pool] * 4, random) for _ in range(100)]
    cell, overall = np.mean(list(map(false_verdicts, boards)), axis=0)
    assert cell <= 0.05 and overall <= 0.06
    naive = [[Comparison(*map(as_if_independent, each.sides)) for each in b] for b in boards]
    assert np.mean([false_verdicts(board)[0] for board in naive]) > 0.1
