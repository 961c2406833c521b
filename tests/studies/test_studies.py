"""Configs as people type them."""

import json
import sys

import gymnasium
import jsonschema
import numpy as np
import pytest
import yaml

from rso.errors import RsoError
from rso.papers.config import Config, Orchard, Study
from rso.studies.config import validate
from rso.studies.expansion import Expansion
from tests.helpers import ROOT, setting, settings


def typed(text):
    return settings(**yaml.safe_load(text))


def folders(found):
    return [each.folder for each in found]


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("{alpha: 1e-4, train_episodes: 1e4}", "{alpha: 0.0001, train_episodes: 10000}"),
        ("epsilon_decay: [off, on]", "epsilon_decay: [1, 0.999]"),
        ("epsilon_decay: ['Off', 'ON']", "epsilon_decay: [1.0, 0.999]"),
        ("{operator: ' Bellman', Protocol: Published}", "protocol: published"),
        ("operator: RSO-Stochastic", "operator: rso_stochastic"),
        ("environment: cartpole-v1", "environment: CartPole-v1"),
        ("environment: frozenlake-v1", "environment: FrozenLake-v1"),
        ("{bins: [[40, 40]], gamma: '0.9', initial_q: -0.0, keep_table: 'false'}", "{}"),
        ("bins: 10x20", "bins: [[10, 20]]"),
        ("bounds: [null, [-0.07, 0.07]]", "{}"),
        ("environment_kwargs: {max_episode_steps: 300}", "max_steps: 300"),
        ("{learner: Tile Coding, tiles: 8x8, lambda: 0, double: no}", "learner: tile_coding"),
        ("{operator: rso, beta: {uniform: [1, '1.0']}}", "{operator: rso, beta: 1}"),
        (
            "{protocol: printed, gap_term: outside, initial_q: 0, terminal: zero, operator: rso}",
            "operator: rso",
        ),
    ],
)
def test_other_spellings_give_the_same_trials(text, clean):
    assert folders(typed(text)) == folders(typed(clean))


def test_equal_numbers_are_one_setting_and_close_ones_are_two():
    found = typed("{epsilon: [0.1, 0.10, 0.1000001], epsilon_decay: [1, 1.0]}")
    assert len(found) == len(set(folders(found))) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train_episodes: 1.5", "train_episodes = 1.5: must be a whole"),
        ("epsilon: 1.5", "epsilon = 1.5"),
        ("epsilon: yes", "epsilon = True"),
        ("epsilon:", "epsilon = None"),
        ("gamma: .nan", "gamma = nan"),
        ("alpha: 0", "alpha = 0"),
        ("bins: 0", "bins = 0"),
        ("bins: [6, 6, 12, 12]", "6x6x12x12"),
        ("bins: 2x3x4", "has 2 dimensions"),
        ("bounds: [[1, 0], null]", "bounds = .1, 0.: low must be below"),
        ("operator: []", r"operator = \[\]"),
        ("epsilon: 0,1", "epsilon = '0,1'.*point"),
        ("epsilom: 0.3", "'epsilom'.*0.3.*did you mean 'epsilon'"),
        ("operator: belman", "operator = 'belman'.*did you mean 'bellman'"),
        ("protocol: publishd", "did you mean 'published'"),
        ("initial_q: first", "initial_q = 'first'"),
        ("seeds: 0", "seeds = 0"),
        ("seeds: [-1]", "seeds = -1"),
        ("baseline: true", "needs `learner: reinforce`"),
        ("{operator: rso, beta: {uniform: [2, 0]}}", "low end above"),
        ("{operator: rso, beta: {normal: [0, 1]}}", "unknown key 'normal'"),
        ("environment: $(reboot)", "must be an id"),
        ("bins: 1e6", "1,000,000,000,000 cells, and the limit"),
        ("environment: LunarLander-v2", "use `LunarLander-v3`"),
        ("environment: Pendulum-v1", "discrete actions"),
        ("environment: MountainCra-v0", "Did you mean.*MountainCar"),
        ("environment: no_such_module:Thing-v0", "no_such_module"),
        ("environment_kwargs: {gravty: 1}", "gravty"),
        ("{environment: FrozenLake-v1, environment_kwargs: {map_name: null}}", "no seed fixes"),
    ],
)
def test_a_bad_study_is_refused_with_its_key_and_value(text, message):
    with pytest.raises(RsoError, match=message):
        typed(text)


def test_a_huge_grid_is_refused_without_expanding_it():
    many = (np.arange(1, 1001) / 1000).tolist()
    with pytest.raises(RsoError, match=r"1,000,000,000 trials.*limit is 200,000"):
        settings(epsilon=many, alpha=many, gamma=many, seeds=1)


@pytest.mark.parametrize("name", ["../up", "$(x)", "{x}", "<b>", "=1+1", "-x", "a/b", ""])
def test_unsafe_names_are_refused(name):
    for section, entry in (("studies", {"operator": "bellman"}), ("operators", "rso")):
        with pytest.raises(RsoError, match="a name is"):
            validate({section: {name: entry}})


def test_the_papers_operators_cannot_be_redefined_but_others_can():
    with pytest.raises(RsoError, match="built in"):
        validate({"operators": {"Bellman": "rso"}})
    assert setting(operators={"sarsa": "advantage"}, operator="sarsa").keys["target"] == "advantage"


def test_a_study_needs_only_its_operator():
    keys = setting().keys
    expected = {"environment": "MountainCar-v0", "protocol": "textbook", "cells": "distinct"}
    expected |= {"epsilon": 0.1, "alpha": 0.5, "gamma": 0.9, "bins": 40, "train_episodes": 10_000}
    assert expected.items() <= keys.items()


def test_a_key_that_applies_to_some_settings_does_not_multiply_the_others():
    assert len(settings(learner=["reinforce", "q_learning"], baseline=[False, True])) == 3
    assert len(settings(operator=["bellman", "rso"], beta=[0, 1])) == 3
    assert len(settings(environment=["Taxi-v4", "CartPole-v1"], bins=[5, 6])) == 3


@pytest.mark.parametrize(
    ("beta", "breach"),
    [
        ({"uniform": [0, 2]}, None),
        ({"two_point": [0, 4], "p": 0.25}, None),
        ({"beta": [2, 2], "scale": 3}, "its mean is 1.5, above 1"),
        ({"uniform": [-0.5, 1]}, "it can be negative"),
    ],
)
def test_beta_outside_the_conditions_is_named_and_allowed(beta, breach):
    assert setting(operator="rso", beta=beta).operator.outside_conditions == breach


class Unbounded(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Box(
        np.float32([0, -np.inf, 0]), np.float32([1, 1, np.finfo(np.float32).max])
    )

    def reset(self, **_):
        return [0, 0, 0], {}

    def step(self, action):
        return [0, 0, 0], 0, True, False, {}


def test_unbounded_dimensions_need_bounds_unless_we_ship_them():
    gymnasium.register("Unbounded-v0", Unbounded)
    with pytest.raises(RsoError, match=r"dimensions \[1, 2\]"):
        setting(environment="Unbounded-v0")
    given = setting(environment="Unbounded-v0", bounds=[None, [-3, 1], [0, 9]])
    assert given.task.ranges == ((0, 1), (-3, 1), (0, 9))
    pole = setting(environment="CartPole-v1", environment_kwargs={"sutton_barto_reward": True})
    assert np.isfinite(pole.task.ranges).all()


def test_lunar_lander_without_box2d_says_how_to_get_it(monkeypatch):
    for module in [name for name in sys.modules if name.startswith("gymnasium.envs.box2d")]:
        monkeypatch.delitem(sys.modules, module)
    monkeypatch.setitem(sys.modules, "Box2D", None)
    with pytest.raises(RsoError, match="--extra box2d"):
        setting(environment="LunarLander-v3", environment_kwargs={"gravity": -9})


def test_an_environment_that_departs_from_its_table_runs_on_gymnasium():
    taxis = settings(environment="Taxi-v4", environment_kwargs=[{}, {"fickle_passenger": True}])
    assert [taxi.task.loaded.in_python for taxi in taxis] == [False, True]


SHIPPED = yaml.safe_load((ROOT / "config/config.yaml").read_text())


def test_the_paper_has_27_settings():
    config = validate(SHIPPED, Config)
    studies = ("defaults", "decay", "exploration", "sweep")
    assert len({each.folder for name in studies for each in Expansion(config).settings(name)}) == 27


def test_follow_ups_never_see_an_earlier_seed():
    config = validate(SHIPPED, Config)
    rounds = [config.seeds_of(name) for name in ("tuning", "tuning_shortlist", "tuned")]
    assert len(set().union(*rounds)) == sum(map(len, rounds))
    with pytest.raises(RsoError, match="circle"):
        validate({"studies": {"a": {"best_of": "b"}, "b": {"best_of": "a"}}})


def test_the_schema_and_the_manual_follow_the_model():
    schema = json.loads((ROOT / "workflow/schemas/config.schema.json").read_text())
    jsonschema.validate(SHIPPED, schema)
    assert schema["$defs"]["Study"]["properties"].keys() == Study.model_fields.keys()
    assert schema["properties"].keys() == Config.model_fields.keys()
    manual = (ROOT / "config/README.md").read_text()
    keys = [*Config.model_fields, *Study.model_fields, *Orchard.model_fields]
    assert [key for key in keys if f"`{key}`" not in manual] == []
