"""Searches, follow-ups and pairs, before any trial runs."""

from collections import Counter

import pytest

from rso.errors import RsoError
from tests.reports.made_up import plan_of

GRID = {"operator": ["bellman", "rso"], "alpha": [0.1, 0.2, 0.5], "epsilon": [0.1, 0.3]}


def drawn(count, **keys):
    plan = plan_of(studies={"s": GRID | {"beta": [0.5, 0.9, 1], "search": count} | keys})
    return plan.candidates("s")


def test_a_search_gives_all_operators_the_same_values_of_the_learner_on_every_task():
    settings = drawn(4, environment=["MountainCar-v0", "CartPole-v1"])
    values = Counter((each.keys["alpha"], each.keys["epsilon"]) for each in settings)
    assert list(values.values()) == [2 * 2] * 4
    assert len({each.keys["beta"] for each in settings if each.keys["beta"]}) > 1


def test_a_search_keeps_its_settings_when_it_grows_or_an_operator_joins():
    def folders(*arguments, **keys):
        return {each.folder for each in drawn(*arguments, **keys)}

    assert folders(3) < folders(5)
    assert folders(3) < folders(3, operator=["sarsa", "rso", "bellman"], alpha=[0.5, 0.2, 0.1])


@pytest.mark.parametrize(
    "learner", [{}, {"learner": "dqn"}, {"learner": "dqn", "learning_starts": 80}]
)
def test_a_follow_up_changes_keys_and_its_seeds_come_after_all_that_its_parent_may_add(learner):
    changes = {"train_steps": 1000, "reward_noise": [0, 1], "keep_table": True}
    parent = (
        GRID | learner | {"test_episodes": 50, "versus": "bellman", "seeds": [3, 7], "max_seeds": 5}
    )
    own = {"best_of": "s", "seeds": 2, "versus": "bellman", "max_seeds": 3}
    plan = plan_of(scale=0.5, studies={"s": parent, "next": own | changes})
    direct = plan_of(scale=0.5, studies={"s": GRID | learner | {"test_episodes": 50} | changes})
    assert {s.folder for s in plan.candidates("next")} == {s.folder for s in direct.candidates("s")}
    assert {trial.seed for trial in plan.possible_trials("s")} == {3, 7, 8, 9, 10}
    assert {trial.seed for trial in plan.possible_trials("next")} == {11, 12, 13}


def test_a_swept_baseline_is_met_at_the_same_values():
    plan = plan_of(studies={"s": GRID | {"versus": "bellman", "beta": [0.5, 1]}})
    keys = {
        each.folder: (each.keys["alpha"], each.keys["epsilon"]) for each in plan.candidates("s")
    }
    assert len(plan.pairs("s")) == 12
    assert all(keys[ours] == keys[theirs] for ours, theirs in plan.pairs("s"))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"versus": "belman"}, "did you mean 'bellman'"),
        ({"versus": "sarsa"}, "not one of its operators"),
        ({"versus": "rso", "operator": "rso"}, "no other operator"),
        ({"versus": "rso", "beta": [0.5, 1]}, "rso has several settings"),
        ({"versus": "rso", "variants": [{}, {"operator": "sarsa", "max_steps": 9}]}, "every task"),
        ({"versus": "rso", "max_seeds": 5}, "it starts with 20 seeds"),
        ({"versus": "rso", "max_seeds": 10_000}, "the limit is 100,000"),
        ({"versus": "rso", "margin": -1}, "margin = -1"),
        ({"max_seeds": 40}, "needs versus"),
        ({"margin": 1}, "needs versus"),
        ({"one_setting": True}, "needs best_of"),
        ({"search": 7}, "more than the 6 settings that bellman"),
    ],
)
def test_a_study_that_cannot_be_judged_is_refused(keys, message):
    with pytest.raises(RsoError, match=message):
        plan_of(studies={"s": GRID | keys}).pairs("s")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"studies": {"next": {"best_of": "s", "alpha": 1}}}, "may change only"),
        ({"studies": {"next": {"best_of": "s", "keep": 2, "versus": "rso"}}}, "keep is 2"),
        ({"studies": {"next": {"best_of": "s", "choose_by": "aera"}}}, "did you mean 'area'"),
        ({"names": {"belman": "B"}}, "did you mean 'bellman'"),
        ({"names": {"rso": "=1+1"}}, "starts with a letter or digit"),
        ({"names": {"rso": "Bellman"}}, "the same name"),
        ({"reference_scores": {"MountainCar-v0": [1, 1]}}, "must differ"),
    ],
)
def test_bad_follow_ups_and_names_are_refused(config, message):
    with pytest.raises(RsoError, match=message):
        plan_of(**config | {"studies": {"s": GRID} | config.get("studies", {})})
