"""Ranges as people type them, and the spaces and draws that they give."""

from collections import Counter

import numpy as np
import pytest

from rso.errors import RsoError
from rso.studies.reading import read_text
from rso.tuning.sampling import draw
from rso.tuning.space import USUAL, Choices, Interval
from tests.helpers import plan_of_studies, settings

OPERATOR = "def op(reward, q_next, {0}=0.5, {1}: int = 2): return reward + {0} * max(q_next) / {1}"


def dimensions(operators=None, **keys):
    study = {"operator": "bellman", "tune": True} | keys
    contests = plan_of_studies(operators, s=study).contests("s")
    return [dict(each.settings.dimensions) for each in contests]


@pytest.mark.parametrize("scale", ["linear", "log", "square root", "near 1"])
def test_a_drawn_number_is_short_in_range_and_where_it_was_asked_for(scale):
    random = np.random.default_rng(0)
    for low, high in np.sort(10 ** random.uniform(-6, 0, (50, 2))).tolist():
        interval, places = Interval(low, high, scale), [0, *np.sort(random.random(20)).tolist(), 1]
        numbers = list(map(interval.from_unit, places))
        assert low <= min(numbers) and max(numbers) <= high
        assert list(map(interval.to_unit, numbers)) == pytest.approx(places, abs=0.0021)
    assert Interval(0.01, 1, "log").from_unit(0.5) == 0.1


def test_whole_numbers_and_choices_are_drawn_evenly():
    places = np.linspace(0, 1, 400, endpoint=False) + 1e-9
    assert Counter(map(Interval(1, 4, is_whole=True).from_unit, places)) == dict.fromkeys(
        (1, 2, 3, 4), 100
    )
    assert Counter(map(Choices.of([0.5, 0.1]).from_unit, places)) == {0: 200, 1: 200}
    assert Choices.of([0.5, 0.1, 0.5]) == Choices.of([0.1, 0.5])


def test_the_usual_keys_are_searched_unless_the_study_sets_them():
    bellman, advantage, rso = dimensions(operator=["bellman", "advantage", "rso"])
    assert list(bellman) == list(rso) == ["alpha", "epsilon"]  # RSO keeps the paper's β
    assert advantage == bellman | USUAL["advantage"]
    assert [list(each) for each in dimensions(learner="dqn")] == [["alpha", "target_every"]]
    assert list(dimensions(exploration="softmax")[0]) == ["alpha", "temperature"]


def test_a_number_fixes_a_range_replaces_and_a_list_gives_choices():
    typed = read_text("{alpha: {MIN: 1e-4, max: 1}, epsilon: 0.3, double: [true, false]}", "x.yaml")
    assert dimensions(**typed, n_step={"min": 1, "max": 8, "log": False}) == [
        {
            "alpha": Interval(1e-4, 1, "log"),
            "double": Choices((False, True)),
            "n_step": Interval(1, 8, "linear", is_whole=True),
        }
    ]


def test_a_list_for_the_task_or_the_budget_makes_tasks_and_an_idle_key_is_not_searched():
    keys = {"environment": ["FrozenLake-v1", "MountainCar-v0"], "train_episodes": [10, 20]}
    found = dimensions(**keys, bins={"min": 5, "max": 50})
    assert ["bins" in each for each in found] == [False, False, True, True]


def test_parameters_get_their_own_type(tmp_path):
    (tmp_path / "ops.py").write_text(OPERATOR.format("pull", "n"))
    params = {"n": {"min": 1, "max": 9}, "pull": {"min": 0.01, "max": 1, "log": True}}
    operators = {"mine": {"target": f"{tmp_path}/ops.py:op", "params": params}}
    (found,) = dimensions(operators, operator="mine")
    assert list(found.items())[2:] == [
        ("params.pull", Interval(0.01, 1, "log")),
        ("params.n", Interval(1, 9, is_whole=True)),
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"alpha": {"min": 1, "max": 0.1}}, "alpha.*min must be below max"),
        ({"epsilon": {"min": 0, "max": 1, "log": True}}, "log scale, so min must be above 0"),
        ({"epsilon": {"min": 0, "max": 2}}, "epsilon.*less than or equal to 1"),
        ({"alpha": {"min": 0.1, "max": 1.5}}, "alpha = 1.5: must be at most 1"),
        ({"n_step": {"min": 1, "max": 2.5}}, "whole number"),
        ({"alpha": {"min": 0.1}}, "alpha.max"),
        ({"alpha": {"min": 0.1, "maks": 1}}, "unknown key 'maks'"),
        ({"double": {"min": 0, "max": 1}}, "list of choices"),
        ({"reward_noise": {"min": 0, "max": 1}}, "only a number of a learner or an operator"),
        ({"alpha": [0.5, {"min": 0.1, "max": 1}]}, "and not both"),
        ({"alpha": {"min": 0.1, "max": 1}, "tune": False}, "is a range, which needs `tune: true`"),
        ({"operator": "mellowmax", "params": {"omega": {"min": 0, "max": 9}}}, "greater than 0"),
        ({"params": {"pull": {"min": 0, "max": 1}}}, "no operator of this study has 'pull'"),
        ({"variants": [{"gamma": 0.9}, {"gamma": 1}]}, "each variant must be another task"),
        ({"held_out": [{"environment": "MountainCar-v0"}]}, "also a task to tune on"),
        ({"search": 4}, "give that number to `tune`"),
        ({"tune": 1000}, "less than or equal to 512"),
    ],
    ids=str,
)
def test_a_bad_range_gets_one_line(keys, message):
    with pytest.raises(RsoError, match=message) as caught:
        dimensions(**keys)
    assert "\n" not in str(caught.value)


def test_all_leaves_out_a_method_with_a_range_where_nothing_is_tuned():
    operators = {"mine": {"target": "advantage", "beta": {"min": 0, "max": 1}}}
    assert "mine" not in {each.operator.operator for each in settings(operators, operator="all")}


def grid(**own):
    values = np.stack(np.meshgrid(range(3), range(3), *own.values()), -1).reshape(-1, 2 + len(own))
    rows = values.astype(str).tolist()
    return [({"alpha": a, "epsilon": e}, dict(zip(own, rest, strict=True))) for a, e, *rest in rows]


def drawn(labels, size, seed):
    return [labels[place] for place in draw(labels, size, np.random.default_rng(seed))]


@pytest.mark.parametrize("seed", range(5))
def test_a_draw_from_a_grid_covers_it_whatever_the_parameters_are_called(seed):
    ours = drawn(grid(beta=[0, 1], cap=[0, 1], ramp=[0, 1]), 9, seed)
    assert len({str(study) for study, _ in ours}) == 9
    assert len({str(own) for _, own in ours}) == 8
    assert [study for study, _ in ours] == [study for study, _ in drawn(grid(), 9, seed)]
    renamed = drawn(grid(z=[0, 1], a=[0, 1], m=[0, 1])[::-1], 5, seed)
    assert [[*own.values()] for _, own in renamed] == [[*own.values()] for _, own in ours[:5]]


def test_draws_pair_a_parameter_with_the_studys_values_at_random():
    labels = grid(pull=[0, 1, 2])
    assert len({str(each) for seed in range(40) for each in drawn(labels, 9, seed)}) == 27
