"""Config files as people save them, and how several combine."""

import pytest
import yaml

from rso.errors import RsoError
from rso.studies.layers import Layer
from rso.studies.reading import as_typed, read_text
from rso.workflow.config_files import default_layer, plan_of
from tests.helpers import ROOT, setting


@pytest.fixture
def plan(tmp_path, monkeypatch):
    """Of the shipped config under these files, each given by its name and text."""
    monkeypatch.chdir(tmp_path)

    def make(**files):
        layers = []
        for name, text in files.items():
            path = tmp_path / f"{name.replace('_', '/')}.yaml"
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
            layers.append(Layer.read(path))
        return plan_of(default_layer(ROOT), layers)

    return make


def test_a_whole_study_replaces_its_namesake_and_a_partial_one_adjusts_it(plan):
    found = plan(
        a="Seeds: 3\nstudies: {s: {operator: rso, epsilon: 0.7}, decay: {bins: 8, gamma: 0.5}}",
        b="studies: {s: {operator: bellman}, sweep: {Operator: bellman}, decay: {Bins: 9}}",
    )
    assert [each.folder for name in ("s", "sweep") for each in found.candidates(name)] == [
        setting().folder
    ] * 2
    adjusted = {
        tuple(map(each.keys.get, ["protocol", "bins", "gamma"]))
        for each in found.candidates("decay")
    }
    assert (adjusted, found.config.seeds) == ({("published", 9, 0.5)}, [0, 1, 2])


def test_the_orchard_and_operators_are_adjusted_key_by_key(plan):
    config = plan(
        a="orchard: {alpha: 0.01}\n"
        "operators: {Short: rso, soft: {target: munchausen, params: {tau: 2}}}",
        b="orchard: {gamma: 0.5}\noperators: {short: {beta: 0.3}, soft: {params: {floor: -5}}}",
    ).config
    assert (config.orchard.alpha, config.orchard.gamma) == (0.01, 0.5)
    assert (config.operators["short"].target, str(*config.operators["short"].beta)) == (
        "rso",
        "0.3",
    )
    assert config.operators["soft"].params == {"tau": [2], "floor": [-5]}


ENVIRONMENT = """
import gymnasium
gymnasium.register("Lake-v0", "gymnasium.envs.toy_text:FrozenLakeEnv", max_episode_steps={})
"""


def test_files_are_looked_for_first_beside_the_config_that_names_them(plan, tmp_path):
    for folder, number in ((".", 1), ("a", 2), ("b", 3)):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "ops.py").write_text(f"def f():\n    return {number}")
        (tmp_path / folder / "lake.py").write_text(ENVIRONMENT.format(number))
    text = "operators: {mine: ops.py:f}\nstudies: {%s: {operator: mine, environment: lake:Lake-v0}}"

    def found(of, study):
        (only,) = of.candidates(study)
        return only.operator.function(), only.keys["max_steps"], only.keys["target"]

    assert found(plan(a_m=text % "a"), "a") == (2, 2, "ops.py:f")
    assert found(plan(c_m=text % "c"), "c") == (1, 1, "ops.py:f")
    both = plan(a_m=text % "a", b_m=text % "b")
    assert (found(both, "a"), found(both, "b")) == ((2, 2, "a/ops.py:f"), (3, 3, "ops.py:f"))


def test_names_are_read_as_typed(plan):
    found = plan(
        a="studies: {2024_01: &s {operator: on}, 010: *s, on: {best_of: 010}}\noperators: {on: rso}"
    )
    assert list(found.config.studies)[-3:] == ["2024_01", "010", "on"]
    assert [each.keys["operator"] for each in found.candidates("on")] == ["on"]


def test_an_environments_arguments_arrive_as_typed():
    text = """environment_kwargs: {rewards: {0: 1, "0": 2}, walls: ["0010", '1e3'], rate: 1e-3,
        a: False, A: "false", studies: {1: ~}}"""
    expected = {"rewards": {0: 1, "0": 2}, "walls": ["0010", "1e3"], "rate": 0.001}
    assert read_text(text, "c") == {
        "environment_kwargs": expected | {"a": False, "A": "false", "studies": {1: None}}
    }
    line = yaml.load("environment_kwargs: {r: {0: 1.5}, w: [0010], on: false}", yaml.BaseLoader)
    assert as_typed(line) == {"environment_kwargs": {"r": {0: 1.5}, "w": ["0010"], "on": False}}


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 10)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seeds: 1\nSeeds: 2", "line 2: Seeds is given twice"),
        ("studies: {a: {train_episodes: }}", "train_episodes has no value"),
        ("seeds: 010", "line 1: seeds = 010"),
        ("studies: {a: {train_episodes: 10.000}}", "train_episodes = 10.000"),
        ("studies: {a: {environment_kwargs: {walls: [0010]}}}", "put text in quotes"),
        ("studies:\n\tmine: {}", "line 2: it has a tab"),
        ("seeds: 1\nstudies:\n\N{NO-BREAK SPACE} mine: {}", "line 3: it has a no-break space"),
        ("seeds: [1\nscale: 1", "line 2: while parsing"),
        ("studies: &all {a: *all}", "line 1: this anchor contains itself"),
        (BOMB, "more than 1,000,000 values"),
        ("[" * 2000, "is not valid"),
        ("- seeds", "must be a mapping"),
    ],
)
def test_what_yaml_would_misread_is_refused_with_its_place(text, message):
    with pytest.raises(RsoError, match=f"c.yaml.*{message}"):
        read_text(text, "c.yaml")


def test_a_change_to_a_search_of_release_3_applies_to_its_grid(plan):
    found = plan(mine="studies: {ladders_search: {train_episodes: 5000, seeds: 6}}")
    assert {each.budget.train_episodes for each in found.candidates("ladders")} == {5000}
    assert {each.tuner.count_runs(0) for each in found.contests("ladders")} == {9 * 6}
    assert found.config.studies["leaderboard_table"].tune


@pytest.mark.parametrize(("more", "gamma"), [("", 0.99), ("ladders_search: {gamma: 0.5}", 0.5)])
def test_a_search_of_release_3_can_still_be_followed_up(plan, more, gamma):
    found = plan(
        mine="studies: {mine: {best_of: ladders_search, environment: MountainCar-v0}}",
        more=f"studies: {{{more}}}",
    )
    assert {each.keys["gamma"] for each in found.candidates("mine")} == {gamma}
    assert bool(found.config.studies["ladders"].tune) == (not more)


def test_a_grid_in_the_place_of_a_search_of_release_3_is_still_followed_up(plan):
    grid = "{operator: [bellman, rso], alpha: [0.1, 0.5], seeds: 2}"
    found = plan(
        mine=f"studies: {{leaderboard_table_search: {grid}, leaderboard_table: {{seeds: 8}}}}",
        more="studies: {leaderboard_table_search: {gamma: 0.5}}",
    )
    contests = found.contests("leaderboard_table")
    assert [each.example.keys["gamma"] for each in contests] == [0.5, 0.5]
    assert found.config.looks("leaderboard_table") == [8]


def test_a_parameter_may_have_a_name_that_yaml_reads_as_true():
    assert read_text("params: {on: 1, no: 2}", "mine.yaml") == {"params": {"on": 1, "no": 2}}
