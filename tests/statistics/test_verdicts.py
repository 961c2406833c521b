"""The rule, against scipy and against cases whose right verdict is known."""

import numpy as np
import pytest
from scipy import stats

from rso.statistics.comparison import Comparison
from rso.statistics.estimates import PublishedMean, Runs
from rso.statistics.verdicts import judge, judge_overall, missed_failure_rate, significance_level


def around(mean, spread=1.0, seeds=80):
    return mean + spread * stats.norm.ppf((np.arange(seeds) + 0.5) / seeds)


def compared(ours, theirs, margin=None, looks=(), **options):
    return Comparison(Runs.of(ours, **options), Runs.of(theirs, **options), margin, looks)


def judged(*arguments, **options):
    return judge([compared(*arguments, **options)])[0]


def overall(tasks, **options):
    comparisons = [compared(*task, **options) for task in tasks]
    return judge_overall(comparisons, judge(comparisons))


@pytest.mark.parametrize(
    ("ours", "margin", "verdict"),
    [
        (around(105), None, "better"),
        (around(95), None, "worse"),
        (around(101), None, "equivalent"),  # a real difference, but inside 2%
        (around(101), 0.5, "better"),
        (around(105), 10, "equivalent"),
        (around(100, spread=50), None, "undecided"),  # no difference is seen, nor ruled out
    ],
)
def test_verdicts(ours, margin, verdict):
    assert judged(ours, around(100), margin).verdict == verdict


def test_the_usual_margin_is_positive_for_a_negative_score():
    assert judged(-around(101), -around(100)).evidence.margin == pytest.approx(2)


def test_the_chance_is_mann_and_whitneys_and_its_variance_brunner_and_munzels():
    random = np.random.default_rng(0)
    ours, theirs = random.integers(9, size=12) + 1, random.integers(9, size=7)
    found = judged(ours, theirs)
    assert found.chance.mean == pytest.approx(stats.mannwhitneyu(ours, theirs).statistic / 84)
    lead = found.evidence.lead
    assert lead.value / lead.variance**0.5 == pytest.approx(stats.brunnermunzel(theirs, ours)[0])


@pytest.mark.parametrize("seeds", [1, 2, 4, 5, 9])
def test_a_clean_sweep_is_worth_so_many_heads_in_a_row(seeds):
    found = judged(around(200, 1, seeds), around(100, 1, seeds))
    assert found.verdict == ("better" if seeds >= 5 else "undecided")
    if seeds > 1:
        heads = stats.binomtest(seeds, seeds).proportion_ci(1 - significance_level(0), "wilson")
        assert found.chance[1:] == pytest.approx(heads)


def test_the_mean_vetoes_a_method_that_usually_wins_and_sometimes_loses_all():
    ours = np.where(np.arange(80) % 5 == 0, 0, around(110))
    for found in (judged(ours, around(100)), overall([(ours, around(100))] * 3)):
        assert found.chance.low > 0.5
        assert (found.verdict, found.mean_disagrees) == ("undecided", True)
    assert not judged(around(110), around(100)).mean_disagrees


def test_shared_seeds_are_paired_and_others_never_are():
    theirs = around(100, 30, 20)
    assert judged(theirs + 5, theirs, shares_seeds=True).verdict == "better"
    assert judged(theirs + 5, theirs).verdict == "undecided"
    assert judged(theirs + 5, theirs).chance == pytest.approx(
        judged(theirs[::-1] + 5, theirs).chance
    )


@pytest.mark.parametrize("margin", [None, 0])
def test_an_exact_copy_is_equivalent_however_its_scores_spread(margin):
    scores = np.array([500, 500, 9, 500, 12, 500, 200, 500])
    assert judged(scores, scores, margin, shares_seeds=True).verdict == "equivalent"


def test_rounding_decides_nothing():
    found = judged(np.full(60, 0.1 + 0.2), np.full(60, 0.3), margin=0)
    assert (found.verdict, found.chance.mean, found.gain.mean) == ("equivalent", 0.5, 0)


def test_runs_that_share_their_luck_count_as_one():
    random = np.random.default_rng(0)

    def false_share(arrange):
        placebos = random.normal(size=(300, 2, 1, 16)) + random.normal(0, 0.1, (300, 2, 6, 16))
        return np.mean([judged(*map(arrange, each), 0).verdict != "undecided" for each in placebos])

    assert false_share(np.asarray) <= 0.05 < 0.2 < false_share(np.ravel)


def test_a_family_has_the_discoveries_of_benjamini_and_hochberg():
    random, counts = np.random.default_rng(0), set()
    for _ in range(30):
        family = [compared(around(each, 1, 40), around(0, 1, 40), 0) for each in random.random(12)]
        found = judge(family)
        p_values = 2 * stats.norm.sf([each.evidence.z for each in found])
        expected = stats.false_discovery_control(p_values) <= significance_level(0)
        assert [each.verdict == "better" for each in found] == list(expected)
        assert [each.chance.low > 0.5 for each in found] == list(expected)
        counts.add(expected.sum())
    assert len(counts) > 3


CLOSE = compared(around(100.38), around(100), margin=0)


def test_true_equivalences_do_not_make_a_direction_easier():
    assert judge([CLOSE])[0].verdict == "better"
    assert judge([CLOSE, *[compared(around(100), around(100))] * 9])[0].verdict == "undecided"


def test_a_family_keeps_its_verdicts_when_another_joins_and_counts_unlisted_comparisons():
    noise = compared(around(100, 30), around(100, 30))
    assert judge([CLOSE, *[noise] * 9], ["a", *"b" * 9])[0].verdict == "better"
    assert judge([CLOSE], ["a"], sizes={"a": 10})[0].verdict == "undecided"


def test_all_looks_share_five_percent_and_a_verdict_stays_once_given():
    assert sum(map(significance_level, range(60))) == pytest.approx(0.05)
    theirs = np.tile(around(100), 2)
    early = judged(np.r_[around(105), around(50)], theirs, looks=[80, 160])
    assert (early.verdict, early.evidence.seeds) == ("better", 80)
    late = judged(np.r_[around(100, 30), around(50)], theirs, looks=[80, 160])
    assert (late.verdict, late.evidence.seeds) == ("worse", 160)


def test_an_undecided_comparison_says_how_many_seeds_it_needs():
    def at(seeds):
        return judged(around(100.1, 1, seeds), around(100, 1, seeds), margin=0)

    needed = at(80).seeds_needed
    assert (at(int(1.1 * needed)).verdict, at(int(0.85 * needed)).verdict) == (
        "better",
        "undecided",
    )


def test_a_diverged_run_loses_every_pair_and_counts_as_one_run():
    once, always = np.r_[np.nan, around(150, 1, 59)], np.full(60, np.nan)
    found = judged(once, around(100), floor=-30)
    assert (found.verdict, found.chance.mean) == ("better", pytest.approx(59 / 60))
    assert found.gain.mean == pytest.approx(50 - 180 / 60)
    for floor in (np.nan, 0, 100):
        assert judged(always, np.full(60, 100), floor=floor).verdict == "worse"
    assert np.isnan(judged(always, around(100)).gain.mean)
    assert judged(around(100), always).verdict == "better"
    assert judged(always, always, floor=0, shares_seeds=True).verdict == "undecided"


def test_a_published_mean_gets_students_test_with_an_error_of_its_own():
    ours = around(103, 10, 400)
    for trials, verdict in ((20, "undecided"), (2000, "better")):
        (found,) = judge([Comparison(Runs.of(ours), PublishedMean(100, trials))])
        error = ours.std(ddof=1) * (1 / 400 + 1 / trials) ** 0.5
        assert found.verdict == verdict
        assert found.gain[1:] == pytest.approx(stats.t.interval(0.96, 399, 3, error))


def test_the_missed_failure_rate_is_clopper_and_pearsons():
    assert missed_failure_rate(20) == pytest.approx(stats.beta.ppf(0.95, 1, 20))


def test_many_tasks_decide_what_few_seeds_cannot():
    task = around(200, 5, 3), around(100, 5, 3)
    assert [overall([task] * count).verdict for count in (1, 2)] == ["undecided", "better"]


def test_tasks_that_share_their_seeds_luck_count_for_less():
    ours, theirs = np.random.default_rng(1).normal([[0.2], [0]], 1, (2, 20))
    assert overall([(ours, theirs)] * 50).verdict == "better"
    repeated, once = (overall([(ours, theirs)] * n, shares_seeds=True) for n in (50, 1))
    assert repeated.chance == pytest.approx(once.chance)


def test_no_tasks_zero_or_unit_changes_an_overall_direction():
    random, seen = np.random.default_rng(0), set()
    for _ in range(200):
        tasks = random.gamma(1, 1, (5, 2, 8)) + random.normal(0, 1, (5, 2, 1))
        tasks += random.choice([0, 1000])  # where each task may be equivalent
        tasks[random.random(tasks.shape) < 0.02] = np.nan
        moved = tasks.copy()
        moved[0] = 10 ** random.uniform(-4, 4) * (tasks[0] + random.normal(0, 1000))
        before, after = (
            overall(each).verdict.replace("equivalent", "undecided") for each in (tasks, moved)
        )
        assert before == after
        seen.add(before)
    assert len(seen) == 3


@pytest.mark.parametrize("sign", [1, -1])
def test_the_overall_gain_is_the_mean_percentage_where_that_has_a_meaning(sign):
    tasks = [(around(-150), around(-200)), (around(0.5, 0.01, 60), around(0.45, 0.01, 60))]
    found = overall([task[::sign] for task in tasks])
    assert (found.verdict, found.evidence.seeds) == ({1: "better", -1: "worse"}[sign], 60)
    assert found.percent.mean == pytest.approx(sign * (25 + 10) / 2)
    for meaningless in ((around(1, 0.1), around(-1, 0.1)), (around(0.005, 0.001), np.zeros(80))):
        assert np.isnan(overall([*tasks, meaningless]).percent.mean)


def test_a_margin_above_one_tasks_score_hides_no_loss_on_another():
    tasks = [(np.zeros(60), around(prize, prize / 20, 60)) for prize in (0.7, 500)]
    assert overall(tasks, margin=5).verdict == "worse"
    assert overall([(around(100), around(100))] * 2).verdict == "equivalent"


def test_runs_that_all_tie_leave_room_for_runs_that_no_seed_has_met():
    few, many = (judged(np.zeros(seeds), np.zeros(seeds)).chance for seeds in (5, 80))
    assert few.low < 0.3 < 0.45 < many.low < 0.5 < many.high < few.high
