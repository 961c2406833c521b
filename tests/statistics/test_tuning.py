"""The replayed search, against brute force and against cases that are worked out by hand."""

from itertools import combinations

import numpy as np
import pytest

from rso.statistics.design import Candidate, Stage
from rso.statistics.tuning import Replays, Tuned, fitted, jackknife, replay


def tuned(scores, stages=(Stage(4),), ranked=None, **measures):  # noqa: B008
    """`scores` has each folder's by seed. By default a setting is ranked by its own."""
    ranked = ranked or {folder: (folder,) for folder in scores}
    entry = tuple(Candidate(folder, (by,) * len(stages)) for folder, by in ranked.items())
    seeds = max(map(len, scores.values()))
    untrained = dict.fromkeys(scores, np.zeros(seeds))
    return Tuned(entry, stages, [seeds], {"score": scores, "untrained": untrained} | measures)


def worth(*arguments, **options):
    (runs,) = tuned(*arguments, **options).history()
    return runs.counting_failures_as(runs.floor).mean()


def steady(**means):
    return {folder: np.full(80, float(mean)) for folder, mean in means.items()}


def test_the_pseudo_values_are_those_of_leaving_each_seed_out():
    scores = np.random.default_rng(0).normal(size=(4, 7))

    def estimate(seeds):
        return np.mean(
            [
                scores[scores[:, seen].sum(axis=1).argmax(), list(set(seeds) - set(seen))].mean()
                for seen in combinations(seeds, 2)
            ]
        )

    expected = [7 * estimate(range(7)) - 6 * estimate(set(range(7)) - {i}) for i in range(7)]
    seen = np.array(list(combinations(range(7), 2)))
    totals = scores[:, seen].sum(axis=2)
    every = Replays(seen, None, 1.0 * (totals == totals.max(axis=0)))
    assert jackknife(every, scores) == pytest.approx(expected)


def test_picking_the_luckiest_of_equal_settings_gains_nothing():
    random = np.random.default_rng(0)
    studies = [dict(enumerate(random.normal(size=(30, 20)))) for _ in range(40)]
    assert np.mean([max(map(np.mean, each.values())) for each in studies]) > 0.4
    assert abs(np.mean([worth(each) for each in studies])) < 0.05


def test_a_setting_that_fails_now_and_then_drags_the_tuned_score_down():
    risky = np.where(np.arange(80) % 10 == 0, 0.0, 110.0)
    share = (72 * 71 * 70 * 69) / (80 * 79 * 78 * 77)  # of searches that meet no failure
    expected = share * 110 * 68 / 76 + (1 - share) * 100
    assert worth(steady(safe=100) | {"risky": risky}) == pytest.approx(expected, abs=0.03)


def test_tied_settings_share_the_win_whatever_their_order():
    scores = steady(a=1, b=1, long_a=10, long_b=30)
    for order in ("ab", "ba"):
        ranked = {f"long_{each}": (each,) for each in order}
        assert worth(scores, ranked=ranked) == pytest.approx(20)
        assert tuned(scores, ranked=ranked).recommendation()[1:] == (0.5, 2)


def test_it_picks_by_one_measure_and_scores_by_another():
    assert worth(steady(a=1, b=2), [Stage(4, by="area")], area=steady(a=9, b=0)) == 1


def test_one_setting_for_all_tasks_is_a_compromise_whatever_their_units():
    scores = steady(a=3, b=2, c=1, d=0, big_a=0, big_b=2000, big_c=1000, big_d=9000)
    assert worth(scores, ranked={each: (each, f"big_{each}") for each in "abcd"}) == 2


def test_a_second_stage_picks_from_the_shortlist_on_seeds_of_its_own():
    stages = [Stage(2, keep=2, by="area"), Stage(3)]
    assert worth(steady(a=1, b=2, c=3), stages, area=steady(a=9, b=8, c=0)) == 2
    seen = replay(stages, [np.zeros((3, 20))] * 2).seen
    assert all(len(set(seeds)) == 5 for seeds in seen)
    assert len(set(np.bincount(seen.ravel()))) == 1


def test_a_diverged_seed_loses_a_search_that_sees_it_and_is_a_failure_elsewhere():
    wild = np.r_[np.full(79, 200.0), np.nan]
    found = tuned(steady(safe=100) | {"wild": wild})
    assert found.recommendation().candidate.scored == "wild"  # the other stopped after 20 seeds
    found = tuned(steady(safe=100) | {"wild": wild[::-1]})
    assert found.recommendation()[:2] == (found.entry[0], pytest.approx(4 / 80))
    assert found.history()[0].diverged.mean() == pytest.approx(1 / 80)
    assert worth(steady(safe=100) | {"wild": wild[::-1]}) == pytest.approx(5 + 200 * 75 / 80)


def test_settings_that_win_no_replay_need_no_more_seeds():
    random = np.random.default_rng(0)
    scores = {name: random.normal(mean, 1, 80) for name, mean in zip("abc", (5, 5, 0), strict=True)}
    stopped = scores | {"c": scores["c"][:20]}
    assert [each.scored for each in tuned(stopped).candidates_at(80)] == ["a", "b"]
    assert worth(stopped) == worth(scores)


def test_a_search_shrinks_to_leave_half_of_the_seeds():
    assert [stage.seeds for stage in fitted([Stage(4, 6), Stage(20)], 20)] == [4, 6]
    assert fitted([Stage(4)], 80) == [Stage(4)]
