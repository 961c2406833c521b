"""Searches, follow-ups and pairs, before any trial runs."""

from collections import Counter

import pytest

from rso.errors import RsoError
from rso.studies.contests import pairs
from rso.studies.layers import Layer, combine
from tests.reports.made_up import plan_of, tuned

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
        GRID | learner | {"test_episodes": 50, "versus": "bellman", "seeds": [3, 7], "max_seeds": 4}
    )
    own = {"best_of": "s", "seeds": 2}
    plan = plan_of(scale=0.5, studies={"s": parent, "next": own | changes})
    direct = plan_of(scale=0.5, studies={"s": GRID | learner | {"test_episodes": 50} | changes})
    assert {s.folder for s in plan.candidates("next")} == {s.folder for s in direct.candidates("s")}
    assert list(plan.config.possible_seeds("s")) == [3, 7, 8, 9]
    assert list(plan.config.possible_seeds("next")) == [10, 11]


def test_a_swept_baseline_is_met_at_the_same_values():
    plan = plan_of(studies={"s": GRID | {"versus": "bellman", "beta": [0.5, 1]}})
    rows = [each.keys | {"folder": each.folder, "task": "one"} for each in plan.candidates("s")]
    keys = {row["folder"]: (row["alpha"], row["epsilon"]) for row in rows}
    assert len(found := pairs(rows, ["bellman"])) == 12
    assert all(keys[ours] == keys[theirs] for ours, theirs in found)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"versus": "belman"}, "did you mean 'bellman'"),
        ({"versus": "sarsa"}, "not one of its operators"),
        ({"versus": "rso", "operator": "rso"}, "no other operator"),
        ({"versus": "rso", "beta": [0.5, 1]}, "rso has several settings"),
        ({"versus": "rso", "variants": [{}, {"operator": "sarsa", "max_steps": 9}]}, "every task"),
        ({"versus": "rso", "max_seeds": 5}, "it starts with 80 seeds"),
        ({"versus": "rso", "max_seeds": 100}, "Give at least 160"),
        ({"versus": "rso", "max_seeds": 40_000}, "the limit is 200,000"),
        ({"versus": "rso", "margin": -1}, "margin = -1"),
        ({"max_seeds": 40}, "needs versus"),
        ({"margin": 1}, "needs versus"),
        ({"one_setting": True}, "needs tune or best_of"),
        ({"search": 7}, "more than the 6 settings that bellman"),
    ],
)
def test_a_study_that_cannot_be_judged_is_refused(keys, message):
    with pytest.raises(RsoError, match=message):
        plan_of(studies={"s": GRID | keys}).check("s")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"studies": {"next": {"best_of": "s", "alpha": 1}}}, "may change only"),
        ({"studies": {"next": {"best_of": "s", "keep": 2, "versus": "rso"}}}, "keep is 2"),
        ({"studies": {"next": {"best_of": "s", "choose_by": "aera"}}}, "did you mean 'area'"),
        ({"reference_scores": {"MountainCar-v1": [0, 1]}}, "did you mean"),
        ({"figure_width": 1}, "figure_width = 1"),
        ({"names": {"rso": "=1+1"}}, "starts with a letter or digit"),
        ({"names": {"rso": "Bellman"}}, "the same name"),
        ({"reference_scores": {"MountainCar-v0": [1, 1]}}, "must differ"),
    ],
)
def test_bad_follow_ups_and_names_are_refused(config, message):
    with pytest.raises(RsoError, match=message):
        plan_of(**config | {"studies": {"s": GRID} | config.get("studies", {})}).candidates("s")


@pytest.mark.parametrize("count", range(2, 12))
def test_a_search_covers_each_keys_values_evenly(count):
    params = {"tau": [0.003, 0.03, 0.3], "scale": [0.5, 0.7, 0.9], "floor": [-1, -2]}
    grid = {"alpha": [0.1, 0.2, 0.5, 1], "epsilon": [0.1, 0.3, 0.6], "gamma": [0.8, 0.95]}
    study = grid | {"operator": "munchausen", "params": params, "search": count}
    rows = [
        each.keys | each.operator.params for each in plan_of(studies={"s": study}).candidates("s")
    ]
    for key, values in (grid | params).items():
        uses = [sum(row[key] == value for row in rows) for value in values]
        assert max(uses) - min(uses) <= 1


def test_writing_out_a_default_draws_the_same_settings():
    usual, written = drawn(3), drawn(3, gamma=0.9, test_episodes=1000, bins=40)
    assert [each.folder for each in usual] == [each.folder for each in written]


def test_a_verdict_gets_80_seeds_unless_the_user_asks_for_others():
    def seeds(*layers):
        usual = {"seeds": 20, "studies": {"s": GRID, "v": GRID | {"versus": "rso"}}}
        config = combine(Layer(usual), list(map(Layer, layers)))
        return [len(config.seeds_of(name)) for name in "sv"]

    assert seeds() == [20, 80]
    assert seeds({"seeds": 3}) == [3, 3]
    assert seeds({"seeds": 3}, {"studies": {"v": {"seeds": 7}}}) == [3, 7]


def judged(tmp_path, score, **studies):
    plan = plan_of(studies={"s": GRID | {"seeds": 4}} | studies)
    return tuned(tmp_path, plan, list(studies)[-1], score, spread=0)


def test_a_follow_up_picks_as_its_search_would_and_scores_with_its_own_keys(tmp_path):
    def score(keys):  # the short search prefers what is worst in the long run
        sign = -1 if keys["train_episodes"] == 10_000 else 1
        return 150 + sign * 100 * keys["alpha"] * (keys["operator"] == "rso") + keys["epsilon"]

    follow_up = {"best_of": "s", "versus": "bellman", "train_episodes": [20_000, 40_000]}
    study = judged(tmp_path, score, f=follow_up)
    assert study.verdicts["gain"].tolist() == pytest.approx([-50, -50])
    assert study.verdicts["task_name"].tolist() == [
        f"MountainCar-v0, train_episodes = {count}" for count in (20_000, 40_000)
    ]
    rso = study.scores.where(operator="rso")
    assert rso[["alpha", "epsilon", "win_share"]].to_numpy().tolist() == [[0.5, 0.1, 1]] * 2


def test_a_search_of_a_search_is_repeated_whole(tmp_path):
    def score(keys):  # by area, α = 0.1 is best, and by score it is worst
        own = 100 * keys["alpha"] * (keys["operator"] == "rso")
        return {"score": 150 - own - keys["epsilon"], "area": keys["alpha"]}

    shortlist = {"best_of": "s", "choose_by": "area", "keep": 4, "seeds": 6}
    study = judged(tmp_path, score, short=shortlist, f={"best_of": "short", "versus": "bellman"})
    assert study.verdicts["gain"].item() == pytest.approx(20)
    assert all(set(each.runs["round"]) == {1, 2} for each in study.searches.values())


def test_a_follow_up_can_be_narrowed_and_keep_one_setting_for_its_tasks(tmp_path):
    tasks = {"MountainCar-v0": 0.1, "Acrobot-v1": 0.5, "CartPole-v1": 0.5}

    def score(keys):
        miss = {0: 0, 0.1: 1, 0.3: 1, 0.4: 9}[
            round(abs(keys["alpha"] - tasks[keys["environment"]]), 1)
        ]
        return 100 + miss + 5 * (keys["alpha"] != 0.2) * (miss > 0)

    search = {"environment": list(tasks), "operator": ["bellman", "rso", "sarsa"], "seeds": 4}
    follow_up = {"best_of": "s", "versus": "bellman", "one_setting": True}
    follow_up |= {"environment": ["mountaincar-v0", "Acrobot-v1"], "operator": ["bellman", "rso"]}
    study = judged(tmp_path, score, s=search | {"alpha": [0.1, 0.2, 0.5]}, f=follow_up)
    assert len(study.scores.summary) == 4
    assert study.scores.summary.groupby("operator")["alpha"].nunique().tolist() == [1, 1]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"operator": ["bellman", "sarsa"]}, "its parent has no such operator"),
        ({"operator": "rso", "versus": "bellman"}, "not one of its operators"),
        ({"versus": "bellman", "reward_noise": 1}, "turns several tasks of its search into one"),
    ],
)
def test_a_follow_up_that_makes_no_sense_is_refused(keys, message):
    plan = plan_of(studies={"s": GRID | {"reward_noise": [0, 3]}, "f": {"best_of": "s"} | keys})
    with pytest.raises(RsoError, match=f"studies.f: .*{message}"):
        plan.check("f")


def test_raising_max_seeds_moves_no_look():
    def looks(most):
        study = GRID | {"versus": "rso", "seeds": 20, "max_seeds": most}
        return plan_of(studies={"s": study}).config.looks("s")

    assert [looks(most) for most in (79, 80, 159)] == [[20, 40], [20, 40, 80], [20, 40, 80]]


def test_names_and_colours_may_be_of_methods_that_no_study_has():
    shown = {"names": {"later": "Later"}, "colours": {"later": "teal"}, "order": ["later"]}
    assert plan_of(studies={"s": GRID}, **shown).candidates("s")
