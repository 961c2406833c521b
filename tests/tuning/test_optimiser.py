"""The optimiser, on surfaces whose best point is known."""

import numpy as np
import pytest

from rso.operators.catalog import BUILT_IN, PARAM
from rso.tuning import sampling
from rso.tuning.space import USUAL, value_in
from tests.helpers import plan_of_studies

PEAK = {"alpha": 0.7, "epsilon": 0.35}  # in the unit square


def tuner_of(**keys):
    study = {"environment": "CartPole-v1", "operator": "bellman", "tune": True} | keys
    (contest,) = plan_of_studies(s=study).contests("s")
    return contest.tuner


def height(setting):
    """A bowl, upside down, whose top is zero."""
    places = {key: USUAL["q_learning"][key].to_unit(setting.keys[key]) for key in PEAK}
    return -sum((places[key] - PEAK[key]) ** 2 for key in PEAK)


def search(tuner, index, measure, budget=64):
    """Give the winner's setting, and each setting that was tried with its measures."""
    rounds, measures, tried = tuner.rounds(index, [budget]), None, []
    try:
        while True:
            settings = [run.setting for run in rounds.send(measures)]
            measures = [{"training": 0} | measure(setting) for setting in settings]
            tried += zip(settings, measures, strict=True)
    except StopIteration as end:
        return tuner.tasks[0][end.value[budget][1]], tried


def test_the_first_round_covers_each_key_evenly_whatever_other_keys_there_are():
    few, many = (sampling.first_round(count, np.random.default_rng(0)) for count in (2, 7))
    assert np.array_equal(few, many[:, :2])
    for column in many.T:
        assert sorted((column * sampling.ROUND).astype(int)) == list(range(sampling.ROUND))


def test_a_lucky_run_among_poor_ones_is_not_rated_best():
    tried = np.linspace(0, 1, 32)[:, None]
    ranks = np.arange(1.0, 33)
    ranks[5] = 33
    assert sampling.ratings_of(tried, ranks).argmax() > 27


def test_later_rounds_close_in_and_the_winner_beats_the_best_single_run():
    tuner, random, found = tuner_of(), np.random.default_rng(0), []
    for index in range(12):
        winner, tried = search(tuner, index, lambda s: {"score": random.normal(height(s), 0.05)})
        luckiest, _ = max(tried, key=lambda each: each[1]["score"])
        by_round = np.reshape([height(setting) for setting, _ in tried], (4, -1)).mean(axis=1)
        found.append([height(winner), height(luckiest), by_round[0], by_round[-1]])
    winner, luckiest, first_round, last_round = -np.mean(found, axis=0)
    assert winner < 0.75 * luckiest
    assert last_round < first_round / 3


def test_ties_go_by_the_score_in_training():
    winner, _ = search(tuner_of(), 0, lambda setting: {"score": 500, "training": height(setting)})
    assert height(winner) > -0.005


def test_the_unit_of_the_score_plays_no_part():
    tuner = tuner_of()
    plain, _ = search(tuner, 1, lambda setting: {"score": height(setting)})
    warped, _ = search(tuner, 1, lambda setting: {"score": 1e6 + np.exp(9 * height(setting))})
    assert plain.folder == warped.folder


@pytest.mark.parametrize("score", [200, np.nan])
def test_a_search_ends_when_all_runs_tie_or_diverge(score):
    winner, tried = search(tuner_of(), 0, lambda _: {"score": score, "training": score}, budget=40)
    assert len(tried) == 40
    assert winner.folder in [setting.folder for setting, _ in tried]


def test_a_smaller_search_is_the_start_of_a_larger_one():
    tuner = tuner_of()
    small, large = (
        [s.folder for s, _ in search(tuner, 2, lambda s: {"score": height(s)}, budget)[1]]
        for budget in (24, 64)
    )
    assert small == large[:24]


@pytest.mark.parametrize("name", USUAL)
def test_each_usual_range_is_searched_and_its_ends_are_allowed(name):
    keys = {"operator": name} if name in BUILT_IN else {"learner": name}
    keys |= {"operator": None} if name == "reinforce" else {}
    ways = ["uniform", "softmax"] if "temperature" in USUAL[name] else [None]
    searched = set()
    for exploration in ways:
        tuner = tuner_of(**keys, exploration=exploration)
        for axis in USUAL[name].keys() & tuner.axes:
            interval = USUAL[name][axis]
            for place, end in enumerate([interval.low, interval.high]):
                setting = tuner.tasks[0][tuner.candidate_at(np.full(len(tuner.axes), place))]
                assert float(value_in(setting, axis)) == end
                given = (
                    {"params": {axis.removeprefix(PARAM): end}} if PARAM in axis else {axis: end}
                )
                assert axis not in tuner_of(**keys | given, exploration=exploration).axes
            searched.add(axis)
    assert searched == USUAL[name].keys()
