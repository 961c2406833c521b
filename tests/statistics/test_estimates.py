import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rso.statistics.comparisons import ALL_PAIRS_UP_TO, compare
from rso.statistics.estimates import (
    estimate,
    half_width,
    probability_of_improvement,
    resampled_winners,
)
from rso.statistics.verdicts import Runs

RUNS, SEEDS = 20_000, 20
SHAPES = {
    "normal": lambda random, size: random.normal(150, 10, size),
    "skewed": lambda random, size: 120 + random.gamma(4, 5, size),
    "capped at 200": lambda random, size: np.minimum(random.normal(188, 12, size), 200),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_cover_as_often_as_they_say(shape):
    samples = SHAPES[shape](np.random.default_rng(0), (RUNS, SEEDS))
    covered = np.abs(samples.mean(axis=1) - samples.mean()) <= half_width(samples)
    assert covered.mean() == pytest.approx(0.95, abs=0.015)


def test_an_estimate_is_scipys_and_unknown_for_one_seed():
    sample = [3.0, 9.0, 4.0, 7.0]
    assert estimate(sample)[1:3] == pytest.approx(
        stats.ttest_1samp(sample, 0).confidence_interval()
    )
    assert np.isnan(estimate([3.0]).ci_low)


def test_the_probability_of_improvement_is_mann_whitneys():
    first, second = np.random.default_rng(0).integers(5, size=(2, 30, 8))
    expected = stats.mannwhitneyu(first, second, axis=1).statistic / 64
    assert probability_of_improvement(first, second) == pytest.approx(expected)


def test_picking_among_equals_flatters_and_picking_a_clear_winner_does_not():
    noise = np.random.default_rng(0).normal(size=(2, 2000))
    noise -= noise.mean(axis=1, keepdims=True)
    shares, flattery = resampled_winners(noise, draws=4000)
    assert shares == pytest.approx([0.5, 0.5], abs=0.03)
    assert flattery * 2000**0.5 == pytest.approx(np.pi**-0.5, abs=0.05)  # E max of two normals
    shares, flattery = resampled_winners(noise + np.array([[0], [1]]), draws=4000)
    assert shares.tolist() == [1, 0]
    assert abs(flattery) < 0.002


def summary_of(environments, better):
    names = list(map(str, range(len(environments))))
    return pd.DataFrame({"task": environments, "better": better, "setting": names, "folder": names})


def compared(summary, scores):
    gains = scores * summary["better"].map({"lower": -1, "higher": 1}).to_numpy()[:, None]
    return compare(summary.assign(method="a", operator="a"), list(map(Runs.of, gains)), gains)


def test_comparisons_stay_within_a_task_and_know_which_way_is_better():
    summary = summary_of(["car", "pole", "car", "pole"], ["lower", "higher"] * 2)
    table = compared(summary, np.array([[1.0, 2], [1, 2], [4, 7], [4, 7]]))
    assert table[["setting", "versus"]].to_numpy().tolist() == [["0", "2"], ["1", "3"]]
    assert table["difference"].tolist() == [-4, -4]
    assert table["probability_of_improvement"].tolist() == [1, 0]


def test_a_large_study_is_compared_with_its_best():
    count = ALL_PAIRS_UP_TO + 1
    table = compared(summary_of(["pole"] * count, "higher"), np.arange(2.0 * count).reshape(-1, 2))
    assert table["setting"].tolist() == [str(count - 1)] * (count - 1)


@pytest.mark.parametrize("count", [ALL_PAIRS_UP_TO + 1, 864])
def test_the_best_of_identical_settings_is_rarely_clearly_ahead(count):
    summary, random = summary_of(["pole"] * count, "higher"), np.random.default_rng(0)
    tables = (compared(summary, random.normal(size=(count, SEEDS))) for _ in range(100))
    assert np.mean([(table["verdict"] == "better").any() for table in tables]) <= 0.05
