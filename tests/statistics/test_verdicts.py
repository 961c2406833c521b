import numpy as np
import pytest
from scipy import stats

from rso.statistics.verdicts import Design, judge, judge_against_published, wary_estimate
from tests.statistics.simulation import SHAPES, STEADY, share_with_a_false_verdict, study

ONCE = Design([20], 1)
BASELINE = np.full(160, 100.0)


def around(mean, spread=1.0, seeds=160):
    return mean + spread * np.resize([-1.0, 1.0], seeds)


@pytest.mark.parametrize(
    ("scores", "margin", "verdict"),
    [
        (around(105), None, "better"),
        (around(95), None, "worse"),
        (around(101), None, "equivalent"),  # a real difference, but inside 2%
        (around(101), 0.5, "better"),
        (around(105), 10, "equivalent"),
        (around(100, spread=10), None, "undecided"),  # no difference is seen, nor ruled out
        (BASELINE, 0, "equivalent"),
    ],
)
def test_verdicts(scores, margin, verdict):
    assert judge(scores, BASELINE, ONCE, margin).verdict == verdict


def test_the_usual_margin_is_positive_for_a_negative_score():
    assert judge(-around(101), -BASELINE, ONCE).margin == 2


@pytest.mark.parametrize("against", ["its like", "steady"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_study_rarely_has_a_false_verdict_though_it_stops_when_it_can(shape, against):
    other = STEADY.get(against, SHAPES[shape])
    assert share_with_a_false_verdict(SHAPES[shape], other, 10, 80, 6, runs=400) <= 0.05


def test_true_differences_are_found():
    random, design = np.random.default_rng(0), Design([20, 40, 80, 160], 3)
    runs = [study(random, SHAPES["normal"], SHAPES["normal"], [8, -8], design) for _ in range(100)]
    assert runs.count(["better", "worse"]) >= 95


def test_the_interval_holds_students_and_nears_it_with_many_seeds():
    sample = np.random.default_rng(0).normal(size=100_000)
    for seeds, excess in ((20, 1.4), (100_000, 1.01)):
        low, high = stats.ttest_1samp(sample[:seeds], 0).confidence_interval()
        wary = wary_estimate(sample[:seeds], Design([seeds], 1))
        assert 1 < (wary.high - wary.low) / (high - low) < excess


def test_seeds_past_the_deciding_look_change_nothing():
    design, scores = Design([20, 40], 1), np.r_[around(105, seeds=20), around(50, seeds=20)]
    assert judge(scores, BASELINE, design) == judge(scores[:20], BASELINE, design)


def test_an_undecided_comparison_asks_for_the_next_look_and_at_last_says_what_it_needs():
    design, scores = Design([10, 20], 1), around(105, spread=20, seeds=1000)
    assert judge(scores[:10], BASELINE, design).next_look == 20
    last = judge(scores, BASELINE, design)
    assert (last.verdict, last.next_look) == ("undecided", None)
    for share, verdict in ((1, "better"), (0.6, "undecided")):
        enough = Design([10, 2 * round(share * last.seeds_needed / 2)], 1)
        assert judge(scores, np.full(1000, 100.0), enough).verdict == verdict


def test_too_few_seeds_decide_nothing():
    found = judge(BASELINE + 50, BASELINE, Design([3], 1))
    assert (found.verdict, found.seeds_needed) == ("undecided", 6)
    assert judge(BASELINE + 50, BASELINE, Design([1], 1)).verdict == "undecided"


def test_more_comparisons_and_more_looks_need_more_evidence():
    scores = around(100.72)
    assert judge(scores, BASELINE, ONCE, 0).verdict == "better"
    assert judge(scores, BASELINE, Design([20], 30), 0).verdict == "undecided"
    assert judge(scores[:20], BASELINE, Design([20, 40, 80, 160], 1), 0).verdict == "undecided"


def test_what_diverges_never_wins():
    once, always = np.r_[np.nan, around(150)], BASELINE * np.nan
    assert judge(once, BASELINE, Design([20, 40], 1))[::3] == ("undecided", None)
    assert judge(always, BASELINE, ONCE).verdict == "worse"
    assert judge(BASELINE, always, ONCE).verdict == "better"
    assert judge(once, always, ONCE).verdict == "undecided"


@pytest.mark.parametrize("comparisons", [1, 71, 10_000])
def test_other_claims_never_make_agreement_easier(comparisons):
    scores, design = around(158.5, spread=15, seeds=20), Design([20], comparisons)
    verdicts = {p: judge_against_published(scores, p, 20, design).verdict for p in (140, 157, 178)}
    assert [p for p, verdict in verdicts.items() if verdict == "equivalent"] == [157]


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [
        (around(100, 3, 20), "equivalent"),
        (around(100, 30, 20), "undecided"),  # it could have missed a difference of 20%
        (around(100, 3, 10), "undecided"),  # fewer trials than the paper's
        (around(110, 3, 20), "better"),
        (around(90, 3, 20), "worse"),
    ],
)
def test_against_a_published_mean(scores, verdict):
    assert judge_against_published(scores, 100, 20, Design([len(scores)], 1)).verdict == verdict
