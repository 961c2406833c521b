"""`operator: all`."""

import pytest

from rso.errors import RsoError
from rso.operators.catalog import BUILT_IN
from tests.reports.made_up import plan_of


def operators_of(plan):
    return {each.operator.operator: each.operator for each in plan.candidates("s")}


@pytest.mark.parametrize("word", ["all", "ALL", ["bellman", "all"]])
def test_it_is_every_built_in_rule_once_and_every_defined_operator(word):
    study = {"operator": word, "operators": {"local": "bellman"}, "versus": "mine"}
    plan = plan_of(operators={"mine": "advantage"}, studies={"s": study})
    assert len(plan.candidates("s")) == len(BUILT_IN)
    assert operators_of(plan).keys() == {*BUILT_IN, "mine", "local"} - {"rso", "placebo"}


@pytest.mark.parametrize(("word", "tau"), [("all", 0.5), ("munchausen", 0.25)])
def test_a_top_level_operator_is_never_hidden_by_a_studys_namesake(word, tau):
    def soft(tau):
        return {"munchausen": {"target": "munchausen", "params": {"tau": tau}}}

    plan = plan_of(operators=soft(0.5), studies={"s": {"operator": word, "operators": soft(0.25)}})
    assert operators_of(plan)["munchausen"].params["tau"] == tau


@pytest.mark.parametrize(
    ("keys", "missing"),
    [
        ({"learner": "dqn"}, {"sarsa": "next_action", "consistent": "same_state"}),
        ({"protocol": "published"}, {"expected_sarsa": "exploration: uniform"}),
    ],
)
def test_it_leaves_out_what_a_learner_refuses_unless_that_is_named(keys, missing):
    plan = plan_of(studies={"s": {"operator": "all", **keys}})
    assert BUILT_IN.keys() - operators_of(plan).keys() == {"rso", "placebo", *missing}
    reasons = {operator: why for (operator, _), why in plan.expansion.left_out["s"].items()}
    assert reasons.keys() == missing.keys()
    for operator, cause in missing.items():
        assert cause in reasons[operator]
        with pytest.raises(RsoError, match=cause):
            plan_of(studies={"s": {"operator": ["all", operator], **keys}}).candidates("s")


def test_a_method_whose_own_keys_clash_with_the_studys_is_left_out():
    traced = {"traced": {"target": "bellman", "lambda": 0.9}}
    plan = plan_of(operators=traced, studies={"s": {"operator": "all", "n_step": 3}})
    assert "bellman" in operators_of(plan) and "traced" not in operators_of(plan)
    assert "lambda does not go with n_step" in plan.expansion.left_out["s"]["traced", "q_learning"]
    for study in ({"operator": "traced"}, {"operator": "all", "lambda": 0.5}):
        with pytest.raises(RsoError, match="lambda does not go with n_step"):
            plan_of(operators=traced, studies={"s": study | {"n_step": 3}}).candidates("s")


def test_other_faults_still_stop_it():
    with pytest.raises(RsoError, match="alpha = 3"):
        plan_of(studies={"s": {"operator": "all", "alpha": 3}}).candidates("s")
    with pytest.raises(RsoError, match="all: that name is built in"):
        plan_of(operators={"all": "bellman"})


def test_a_clash_of_names_concerns_only_the_study_that_has_both():
    studies = {"s": {"operator": "all"}, "alone": {"operator": "mine"}}
    plan = plan_of(operators={"mine": "bellman"}, names={"mine": "Bellman"}, studies=studies)
    assert len(plan.candidates("alone")) == 1
    with pytest.raises(RsoError, match="bellman and mine would have the same name"):
        plan.candidates("s")
