"""What a tuned study says of its searches, and how it answers a reviewer's questions."""

import math

import pytest

from rso.reports.analysis import tables
from rso.reports.figures import sensitivity
from rso.reports.pages import study_answer
from rso.reports.pages.questions import questions
from rso.reports.pages.supplement import Origin, supplement
from tests.reports.made_up import plan_of, tuned

# Scores are steps, so lower is better.
STUDY = {"operator": ["bellman", "rso"], "versus": "bellman", "seeds": 8, "tune": 16}
GRID = {"operator": ["bellman", "rso"], "alpha": [0.1, 0.5, 1], "epsilon": [0, 0.2, 0.3]}


def on_ranges(tmp_path, score, **keys):
    return tuned(tmp_path, plan_of(studies={"s": STUDY | keys}), "s", score, spread=0)


def on_a_grid(tmp_path, score, **keys):
    follow_up = {"best_of": "s", "versus": "bellman", "seeds": 8} | keys
    plan = plan_of(studies={"s": GRID | {"seeds": 2}, "f": follow_up})
    return tuned(tmp_path, plan, "f", score, spread=0)


def advice(study, words):
    return [each for each in study_answer.notes(study) if words in each]


@pytest.mark.parametrize(
    ("best", "bound"),
    [
        ({"alpha": 0.1, "epsilon": 0.2}, "α = 0.1 for Bellman on MountainCar-v0 (8 of 8)"),
        ({"alpha": 0.5, "epsilon": 0.3}, "ε = 0.3 for Bellman on MountainCar-v0 (8 of 8)"),
        ({"alpha": 1, "epsilon": 0}, None),  # nothing lies beyond these
        ({}, None),  # every setting ties
    ],
)
def test_winners_at_the_edge_of_a_grid_get_one_line(tmp_path, best, bound):
    study = on_a_grid(tmp_path, lambda keys: 100 + 50 * sum(keys[k] != best[k] for k in best))
    assert [bound in each for each in advice(study, "pile up")] == [True] * bool(bound)


@pytest.mark.parametrize(("best", "piles"), [(0.001, True), (0.1, False)])
def test_winners_pile_up_only_where_the_best_lies_beyond_the_range(tmp_path, best, piles):
    def score(keys):
        return 100 + 20 * abs(math.log(keys["alpha"] / best))

    study = on_ranges(tmp_path, score, alpha={"min": 0.02, "max": 0.5}, epsilon=0.1)
    assert ["α = 0.02 for" in each for each in advice(study, "pile up")] == [True] * piles


def test_advice_on_tuning_tells_apart_the_tasks_of_one_environment(tmp_path):
    def score(keys):
        best = 0.001 if keys["sticky_actions"] else 0.1
        return 100 + 20 * abs(math.log(keys["alpha"] / best))

    keys = {"alpha": {"min": 0.02, "max": 0.5}, "epsilon": 0.1, "sticky_actions": [0, 0.25]}
    (line,) = advice(on_ranges(tmp_path, score, **keys), "pile up")
    assert "for Bellman on MountainCar-v0, sticky actions = 0.25 (" in line


@pytest.mark.parametrize("slope", [0, 200])
def test_a_search_that_still_improves_is_said_not_to_have_levelled_off(tmp_path, slope):
    def score(keys):
        return 20 + slope * (abs(keys["alpha"] - 0.3) + abs(keys["epsilon"] - 0.3))

    study = on_ranges(tmp_path, score, tune=32, seeds=16)
    assert len(advice(study, "has not levelled off")) == bool(slope)
    (page,) = sensitivity.searches(study)
    assert [axis.get_xlabel() for axis in page.axes] == ["round", "α", "ε"]
    for axis in page.axes[1:]:
        low, high = axis.get_xlim()
        assert all(low < tick < high for tick in axis.get_xticks())


def test_the_supplement_gives_the_ranges_the_tuner_the_budget_and_the_seeds(tmp_path):
    study = on_ranges(tmp_path, lambda _: 100, alpha={"min": 0.05, "max": 0.5})
    blocks = [block for part in supplement(study, Origin("")).blocks for block in part.blocks]
    text = " ".join(block.text for block in blocks)
    for words in ("alpha: 0.05 to 0.5, on a log scale", "Sobol", "16 settings", "100,000 × n"):
        assert words in text
    assert not questions(study)


def test_a_narrowed_follow_up_describes_only_what_it_searched(tmp_path):
    search = GRID | {"operator": ["bellman", "rso", "sarsa"], "seeds": 2}
    search["environment"] = ["MountainCar-v0", "Acrobot-v1"]
    follow_up = {"best_of": "s", "versus": "bellman", "seeds": 2, "environment": "Acrobot-v1"}
    plan = plan_of(studies={"s": search, "f": follow_up | {"operator": ["bellman", "rso"]}})
    effort = tables.effort(tuned(tmp_path, plan, "f", lambda _: 100))
    assert effort[["operator", "environment", "settings"]].to_numpy().tolist() == [
        [operator, "Acrobot-v1", 9] for operator in ("bellman", "rso")
    ]


def test_one_study_answers_all_five_questions(tmp_path):
    def score(keys):
        """RSO learns faster but ends level, and only in a short training on MountainCar."""
        leads = keys["environment"] == "MountainCar-v0" and keys["train_episodes"] == 100
        lead = {"bellman": 0, "rso": 20 * leads, "advantage": 50}[keys["operator"]]
        return {"score": 150, "area": 150 - lead}

    keys = {"operator": ["bellman", "advantage", "rso"], "versus": ["bellman", "advantage"]}
    keys |= {"judge_by": "area", "tune": [2, 4], "train_episodes": [100, 200]}
    study = on_ranges(tmp_path, score, held_out=[{"environment": "Acrobot-v1"}], seeds=16, **keys)
    baselines, faster, held_out, more_tuning, longer = (answer for _, answer in questions(study))
    assert baselines.startswith("No. Against Bellman, RSO usually wins")
    assert "against Advantage learning, it usually loses" in baselines
    assert faster.startswith("By the area under the learning curve, RSO usually wins")
    assert "by the test score, it is equivalent" in faster
    assert held_out.startswith("No. Held out on Acrobot-v1, RSO is equivalent")
    assert more_tuning.startswith("Yes. With 2 runs in a search, RSO usually wins")
    assert longer.startswith("No. After 100 episodes, RSO usually wins")
    assert "after 200 episodes, it is equivalent" in longer
    assert set(study.verdicts["seeds"]) == {16}
