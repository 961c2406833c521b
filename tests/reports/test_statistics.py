import numpy as np
import pandas as pd
import pytest
from scipy import stats

from rso.statistics.comparisons import ALL_PAIRS_UP_TO, compare
from rso.statistics.estimates import estimate, margin, probability_of_improvement, resampled_winners
from rso.statistics.verdicts import Claim, judge

RUNS, SEEDS = 20_000, 20
SHAPES = {
    "normal": lambda random, size: random.normal(150, 10, size),
    "skewed": lambda random, size: 120 + random.gamma(4, 5, size),
    "capped at 200": lambda random, size: np.minimum(random.normal(188, 12, size), 200),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_cover_as_often_as_they_say(shape):
    samples = SHAPES[shape](np.random.default_rng(0), (RUNS, SEEDS))
    covered = np.abs(samples.mean(axis=1) - samples.mean()) <= margin(samples)
    assert covered.mean() == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_family_of_differences_holds_together(shape):
    first, second = SHAPES[shape](np.random.default_rng(0), (2, 3000, 60, SEEDS))
    holds = np.abs((first - second).mean(axis=2)) <= margin(first - second, family=60)
    assert 0.94 < holds.all(axis=1).mean() < 0.98


def test_the_interval_against_a_published_mean_allows_for_its_error():
    ours, theirs = np.random.default_rng(0).normal(150, 10, (2, 3000, SEEDS))
    signs = [estimate(x, against_trials=SEEDS).sign for x in ours - theirs.mean(axis=1)[:, None]]
    assert signs.count(0) / len(signs) == pytest.approx(0.95, abs=0.015)


def test_an_estimate_is_scipys_and_unknown_for_one_seed():
    sample = [3.0, 9.0, 4.0, 7.0]
    assert estimate(sample)[1:3] == pytest.approx(
        stats.ttest_1samp(sample, 0).confidence_interval()
    )
    assert str(estimate([3.0])) == "3.0 (interval unknown)"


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


def around(mean, seeds=20):
    return pd.Series(mean + np.resize([-1.0, 1.0], seeds))


@pytest.mark.parametrize(
    ("contrasts", "equality", "verdict"),
    [
        ([around(5)], False, "supported"),
        ([around(5), around(0.1)], False, "inconclusive"),
        ([around(5), around(-5)], False, "contradicted"),
        ([around(5, seeds=1)], False, "inconclusive"),
        ([around(5, seeds=0)], False, "inconclusive"),
        ([], False, "inconclusive"),
        ([around(0.1)], True, "supported"),
        ([around(0.1, seeds=4)], True, "inconclusive"),  # too few seeds to have seen a difference
        ([around(0.1), around(-5)], True, "contradicted"),
    ],
)
def test_verdicts(contrasts, equality, verdict):
    named = {str(index): values for index, values in enumerate(contrasts)}
    claim = Claim("key", "text", "source", named, 20 if equality else None, equality)
    assert judge([claim])["verdict"].item() == verdict


def test_more_claims_need_more_evidence():
    claim = Claim("key", "text", "source", {"lead": around(0.6)})
    assert judge([claim])["verdict"][0] == "supported"
    assert judge([claim] * 30)["verdict"][0] == "inconclusive"


def summary_of(environments, better):
    names = list(map(str, range(len(environments))))
    keys = {"environment": environments, "environment_kwargs": "{}"}
    return pd.DataFrame({**keys, "better": better, "setting": names})


def test_comparisons_stay_within_a_task_and_know_which_way_is_better():
    summary = summary_of(["car", "pole", "car", "pole"], ["lower", "higher"] * 2)
    table = compare(summary, np.array([[1.0, 2], [1, 2], [4, 7], [4, 7]]))
    assert table[["setting", "versus"]].to_numpy().tolist() == [["0", "2"], ["1", "3"]]
    assert table["difference"].tolist() == [-4, -4]
    assert table["probability_of_improvement"].tolist() == [1, 0]


def test_a_large_study_is_compared_with_its_best():
    count = ALL_PAIRS_UP_TO + 1
    table = compare(summary_of(["pole"] * count, "higher"), np.arange(2.0 * count).reshape(-1, 2))
    assert table["setting"].tolist() == [str(count - 1)] * (count - 1)
