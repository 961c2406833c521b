import numpy as np
import pytest
from scipy import stats

from rso.statistics.design import looks
from rso.statistics.verdicts import (
    Runs,
    contrast,
    gain_over,
    gain_over_published,
    judge,
    judge_each,
    judge_once,
    judge_overall,
    risk_at,
)
from tests.statistics.simulation import Pool, boards, false_under_failures


def around(mean, spread=1.0, seeds=80):
    return mean + spread * np.resize([-1.0, 1.0], seeds)


def gain(scores, baseline=100.0, margin=None, floor=0.0):
    return gain_over(Runs.of(scores, floor), Runs.of(np.full(len(scores), baseline), floor), margin)


def judged(*arguments, **options):
    return judge_once([gain(*arguments, **options)])[0]


@pytest.mark.parametrize(
    ("scores", "margin", "verdict"),
    [
        (around(105), None, "better"),
        (around(95), None, "worse"),
        (around(101), None, "equivalent"),  # a real difference, but inside 2%
        (around(101), 0.5, "better"),
        (around(105), 10, "equivalent"),
        (around(100, spread=20), None, "undecided"),  # no difference is seen, nor ruled out
        (around(100, spread=0), 0, "equivalent"),
    ],
)
def test_verdicts(scores, margin, verdict):
    assert judged(scores, margin=margin).verdict == verdict


def test_the_usual_margin_is_positive_for_a_negative_score():
    assert judged(-around(101), -100, floor=-200).margin == 2


def test_without_skew_the_interval_is_students():
    half = np.random.default_rng(0).normal(size=40)
    sample = 100.1 + np.r_[half, -half]
    students = stats.ttest_1samp(sample - 100, 0).confidence_interval(1 - risk_at(0))
    assert judged(sample, margin=0).gain[1:3] == pytest.approx(students)


def test_below_60_seeds_it_allows_for_the_failures_that_all_could_have_missed():
    missed = stats.beta.ppf(1 - risk_at(0) / 2, 1, 20)  # Clopper and Pearson, for 0 of 20
    found = judged(around(110, 0, 20), floor=10)
    assert found.verdict == "undecided"
    assert found.gain[1:3] == pytest.approx((10 - missed * 100, 10 + missed * 90))
    assert judged(around(110, 0, 60), floor=10).verdict == "better"


def test_too_few_seeds_decide_nothing():
    assert judged(around(200, 0, 4), floor=100).verdict == "undecided"
    assert judged(around(200, 0, 5), floor=100).verdict == "better"
    assert judged(around(200, 0, 1), floor=100).verdict == "undecided"


def test_a_family_has_the_discoveries_of_benjamini_and_hochberg():
    random, counts = np.random.default_rng(0), set()
    for _ in range(30):
        halves = random.normal(size=(12, 40))
        samples = 100 + random.uniform(-0.4, 0.4, (12, 1)) + np.c_[halves, -halves]
        adjusted = stats.false_discovery_control(stats.ttest_1samp(samples, 100, axis=1).pvalue)
        found = judge_once([gain(sample, margin=0) for sample in samples])
        assert [each.verdict != "undecided" for each in found] == list(adjusted < risk_at(0))
        assert all(each.differs == (each.gain.ci_low * each.gain.ci_high > 0) for each in found)
        counts.add((adjusted < risk_at(0)).sum())
    assert len(counts) > 3


def test_true_equivalences_do_not_make_a_direction_easier():
    close, same = gain(around(100.27), margin=0), gain(around(100))
    assert judge_once([close])[0].verdict == "better"
    assert judge_once([close, *[same] * 9])[0].verdict == "undecided"


def test_a_method_keeps_its_verdicts_when_another_joins():
    close, noise = [gain(around(100.27), margin=0)], [gain(around(100, 30))]
    assert judge_each(["a", *"b" * 9], [close, *[noise] * 9])[0] == judge([close])[0]


def test_raising_max_seeds_moves_no_look_and_all_looks_share_five_percent():
    for most in range(20, 200):
        assert looks(20, most + 1)[: len(looks(20, most))] == looks(20, most)
    assert sum(map(risk_at, range(60))) == pytest.approx(0.05)


def test_a_verdict_stays_once_a_look_has_given_it():
    first, second = gain(around(105)), gain(around(50, seeds=160))
    assert judge([[first, second]]) == judge([[first]])
    assert judge([[gain(around(100, 30)), second]])[0].verdict == "worse"


def test_an_undecided_comparison_says_how_many_seeds_it_needs():
    needed = judged(around(105, spread=60)).seeds_needed
    for share, verdict in ((1, "better"), (0.8, "undecided")):
        assert judged(around(105, 60, 2 * round(share * needed / 2))).verdict == verdict


def test_a_diverged_run_counts_as_a_failure_and_a_setting_that_has_one_never_wins():
    once, always = np.r_[np.nan, around(150)], around(np.nan)
    assert judged(once).verdict == "undecided"
    assert judged(once, floor=-12).gain.mean == pytest.approx(48)
    assert judged(always).verdict == "worse"
    assert judged(always, floor=100).verdict == "undecided"  # not equivalent
    assert judged(always, floor=500).gain.mean == 0  # nor ahead of a baseline below the floor
    assert judged(around(100), baseline=np.nan).verdict == "better"


def test_a_contrast_allows_for_a_failure_of_each_of_its_terms():
    a, b, c = (Runs.of(around(mean, 0, 20), floor=0) for mean in (10, 30, 100))
    found = contrast((1, a), (2, b), (-1, c))
    assert (found.by_seed.mean(), found.our_fall, found.their_fall) == (-30, 70, 100)


def test_a_published_mean_has_an_error_of_its_own():
    ours = Runs.of(around(103, 10, 4000), floor=0)
    assert judge_once([gain_over_published(ours, 100, trials=20)])[0].verdict == "undecided"
    assert judge_once([gain_over_published(ours, 100, trials=2000)])[0].verdict == "better"


@pytest.mark.parametrize(("sign", "verdict"), [(1, "better"), (-1, "worse")])
def test_the_overall_gain_is_the_mean_percentage_whatever_the_units(sign, verdict):
    sides = [(around(-150), around(-200)), (around(0.5, 0.01, 60), around(0.45, 0, 60))]
    family = [[gain_over(*map(Runs.of, both[::sign]))] for both in sides]
    found = judge_overall(family)
    assert (found.verdict, found.gain.seeds) == (verdict, 60)
    assert found.gain.mean == pytest.approx(sign * (25 + 10) / 2)


@pytest.fixture(scope="module")
def pools():
    tasks = [{"environment": id, "test_episodes": 100} for id in ("FrozenLake-v1", "CartPole-v1")]
    tasks = [task | {"train_episodes": 400} for task in tasks]
    return [[Pool.computed(each, task, 40) for each in ("advantage", "bellman")] for task in tasks]


def test_on_real_scores_a_placebo_rarely_wins_and_intervals_cover_the_tuned_gain(pools):
    found = boards(pools, copies=1, count=150)
    assert found["false"] <= 0.05
    assert found["covered"] >= 0.93
    assert found["decided"] > 0.3
    assert found["contenders"] < 1


@pytest.mark.parametrize("share", [0.1, 0.3])
@pytest.mark.parametrize("seeds", [5, 20, 59, 60])
def test_failing_seeds_rarely_mislead(share, seeds):
    steady = np.random.default_rng(0).normal(-120, 3, 1000)
    assert false_under_failures(steady, -200, share, seeds, count=300) <= 0.05
