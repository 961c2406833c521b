"""Every value that a user writes changes some setting, or is refused."""

import pytest
import yaml

from rso.errors import RsoError, suggestion
from rso.learners import trials
from rso.learners.setting import LEARNERS
from rso.studies.config import CHANGES
from rso.studies.contests import pairs
from rso.studies.grid import KEYS, Grid
from rso.studies.layers import Layer
from rso.workflow.config_files import default_layer, plan_of
from tests.helpers import ROOT, settings
from tests.reports import made_up

# So that as many keys as possible apply: a β, a decay, a baseline, and a network that learns.
USUAL = {"environment": "CartPole-v1", "train_episodes": 60, "test_episodes": 3}
OF_LEARNER = {
    "q_learning": {"operator": "rso", "bins": 24, "epsilon": 0.9, "epsilon_decay": 0.9},
    "tile_coding": {"operator": "rso", "epsilon": 0.9, "epsilon_decay": 0.9},
    "dqn": {
        "operator": "rso",
        "hidden": 8,
        "batch_size": 8,
        "train_every": 1,
        "target_every": 100,
        "alpha": 0.01,
    },
    "reinforce": {"baseline": True, "alpha": 0.01},
}
# Aliased cells lie at opposite edges of the grid, which a pole hardly reaches.
BESIDE = {("q_learning", "cells"): {"bins": 12, "bounds": [[-0.03, 0.03]] * 4}}
# Where the schema does not tell what a value could be.
OTHER = {
    "environment": ["Acrobot-v1"],
    "environment_kwargs": [{"sutton_barto_reward": True}],
    "reset_options": [{"low": -0.1}],
    "physics": [{"gravity": 5}],
    "params": [{"tau": 0.5}],
    "bounds": [[[-2, 2], None, None, None]],
    "operator": ["bellman"],
    "learner": [],
    "scored_by": ["steps"],
}


def other_values(key):
    schema = Grid.model_json_schema()["properties"][key]
    while "anyOf" in schema:
        schema = schema["anyOf"][0]
    by_type = {"boolean": [True, False], "integer": [7], "number": [0.37]}
    return OTHER[key] if key in OTHER else schema.get("enum") or by_type[schema["type"]]


def outcome(setting):
    (result,) = trials.run(setting, [0])
    fields = [result.episodes[name].tobytes() for name in ("steps", "return", "gap")]
    return fields, setting.task.scored_by, result.table is None, result.snapshots


@pytest.mark.long
@pytest.mark.parametrize(
    "learner",
    [
        pytest.param(name, marks=[pytest.mark.exhaustive] * (name != "q_learning"))
        for name in LEARNERS
    ],
)
def test_another_value_of_any_key_gives_other_episodes_or_a_refusal(learner):
    changed, idle = set(), []
    for key in KEYS:
        usual = {"learner": learner} | USUAL | OF_LEARNER[learner] | BESIDE.get((learner, key), {})
        (before,) = settings(**usual)
        episodes = outcome(before)
        for value in other_values(key):
            try:
                (setting,) = settings(**usual | {key: value})
                if value != before.keys.get(key) and outcome(setting) == episodes:
                    idle.append((key, value))
                changed.add(key)
            except RsoError:
                pass
    assert idle == []
    assert (
        len(changed & LEARNERS[learner].declared().keys()) > len(LEARNERS[learner].declared()) / 2
    )


@pytest.mark.parametrize(
    ("study", "message"),
    [
        (
            "{operator: munchausen, beta: [0.1, 0.5]}",
            "beta: 0.1 .* needs an operator that takes a β",
        ),
        ("{operator: bellman, epsilon_min: [0, 0.05]}", "epsilon_min: 0.05 .* `epsilon_decay`"),
        ("{operator: rso, learner: tile_coding, bins: 40}", "bins: 40 .* `learner: q_learning`"),
        ("{operator: rso, learner: dqn, epsilon_decay: 1}", "epsilon_decay: 1.0 changes no"),
        ("{operator: rso, learner: reinforce}", "no learner here takes an operator"),
        ("{operator: rso, environment: Taxi-v4, bins: 5}", "a Box observation"),
        ("{operator: rso, alpha: 1, variants: [{alpha: 0.1}]}", "every variant or method has"),
        ("{operator: rso, variants: [{}, {operator: sarsa, beta: 1}]}", r"variants\[1\].beta"),
        ("{operator: twice, double: false}", "double changes no setting, as every variant or"),
        ("{operator: floored}", "operators.floored.epsilon_min: 0.01 changes no setting"),
        ("{operator: floored, learner: dqn, hidden: [64, 64]}", "64x64"),
        ("{operator: binned, learner: [q_learning, dqn]}", "learner dqn has no key bins"),
    ],
)
def test_a_value_that_reaches_no_setting_is_refused(study, message):
    own = {"twice": {"double": True}, "floored": {"epsilon_min": 0.01}, "binned": {"bins": 5}}
    methods = {name: {"target": "rso", **keys} for name, keys in own.items()}
    with pytest.raises(RsoError, match=message):
        made_up.plan_of(operators=methods, studies={"s": yaml.safe_load(study)}).candidates("s")


@pytest.mark.parametrize("key", CHANGES)
@pytest.mark.parametrize("search", [USUAL, {"environment": "Taxi-v4"}, {"learner": "dqn"}])
def test_a_follow_up_makes_or_refuses_what_a_study_would(search, key):
    def made(name):
        try:
            return [each.folder for each in plan.candidates(name)]
        except RsoError as error:
            return str(error).partition(":")[2]

    change, search = {key: other_values(key)[0]}, search | {"operator": "rso"}
    direct = search | {"train_episodes": None} if key == "train_steps" else search
    studies = {"s": search, "after": {"best_of": "s"} | change, "direct": direct | change}
    plan = made_up.plan_of(studies=studies)
    assert made("after") == made("direct")


def test_a_method_has_keys_of_its_own_and_is_judged_like_any_other():
    methods = {
        "double_q": {"target": "bellman", "double": True},
        "al": {"target": "advantage", "beta": [0.3, 0.6], "epsilon": [0.2, 0.4]},
    }
    study = {"operator": ["bellman", "rso", "double_q", "al"], "alpha": [0.1, 0.5]}
    plan = made_up.plan_of(operators=methods, studies={"s": study | {"versus": "bellman"}})
    keys = {each.folder: each.keys for each in plan.candidates("s")}
    found = {
        tuple(k[key] for key in ("operator", "double", "beta", "epsilon")) for k in keys.values()
    }
    assert found == {
        ("bellman", False, None, 0.1),
        ("rso", False, "U[0, 2)", 0.1),
        ("double_q", True, None, 0.1),
        *(("al", False, beta, epsilon) for beta in ("0.3", "0.6") for epsilon in (0.2, 0.4)),
    }
    rows = [own | {"folder": folder, "task": "one"} for folder, own in keys.items()]
    assert [keys[a]["alpha"] == keys[b]["alpha"] for a, b in pairs(rows, ["bellman"])] == [
        True
    ] * 12


def test_a_users_key_holds_in_every_variant_of_a_shipped_study():
    mine = {"studies": {"leaderboard_table": {"train_episodes": 500}}}
    found = plan_of(default_layer(ROOT), [Layer(mine)]).candidates("leaderboard_table")
    assert {each.budget.train_episodes for each in found} == {500}


def test_no_shipped_study_gets_in_the_way_of_a_users_namesake():
    for name in default_layer(ROOT).keys["studies"]:
        plan = plan_of(default_layer(ROOT), [Layer({"studies": {name: {"operator": "sarsa"}}})])
        assert len(plan.candidates(name)) == 1


@pytest.mark.parametrize("scale", [1, 0.01])
def test_every_shipped_study_is_accepted(scale):
    layers = [Layer.read(ROOT / "config/dqn.yaml"), Layer({"scale": scale})]
    plan = plan_of(default_layer(ROOT), layers)
    studies = [name for name in plan.config.studies if "lunar" not in name]
    assert all(map(plan.candidates, studies))


def test_a_name_is_suggested_only_if_it_is_close():
    assert suggestion("n_step", ["train_steps", "alpha"]) == "choose from train_steps, alpha."
    assert suggestion("train_step", ["train_steps", "alpha"]) == "did you mean 'train_steps'?"


def test_a_list_may_hold_null_for_a_default_that_has_no_other_spelling():
    swept = settings(learner="dqn", max_grad_norm=[None, 10])
    alone = settings(learner="dqn") + settings(learner="dqn", max_grad_norm=10)
    assert [each.folder for each in swept] == [each.folder for each in alone]
    assert [each.task.limit for each in settings(max_steps=[None, 50])] == [200, 50]
    with pytest.raises(RsoError, match="alpha = None"):
        settings(alpha=[None, 0.1])


def test_each_key_knows_its_limits_from_its_declaration():
    table, tiles = LEARNERS["q_learning"], LEARNERS["tile_coding"]
    assert [table.limits("alpha"), tiles.limits("alpha")] == [(0, 1), (0, 2)]
    assert [table.limits("n_step"), table.limits("alpha_power")] == [(1, 1000), (0, 1)]
    assert table.limits("temperature") == (0, float("inf"))
