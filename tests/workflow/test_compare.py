"""`rso compare`, `rso run` and `rso.compare`, on searches of a few short runs."""

import sys

import gymnasium
import pandas as pd
import pytest
import yaml

import rso
from rso.api.draft import Draft
from rso.api.judging import Judged
from rso.cli import main
from tests import warm

OPERATOR = """
def cautious(reward, discount, q_next, q, action, pull=0.5, bonus=0.0):
    return reward + bonus + discount * max(q_next) - pull * (max(q) - q[action])
"""
COIN = """
import gymnasium

class Coin(gymnasium.Env):
    action_space = observation_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 1, action / 4 + self.np_random.random(), True, False, {}

gymnasium.register("Coin-v0", entry_point=Coin)
"""
COMMAND = ["compare", "ops.py:cautious", "--range", "pull=0:1"]
PULL = {"pull": {"min": 0, "max": 1}}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("rso.workflow.process.prepare", lambda: None)
    (tmp_path / "ops.py").write_text(OPERATOR)
    return tmp_path


@pytest.fixture
def notebook(monkeypatch):
    """The names that a notebook's cells have defined. No file holds them."""
    monkeypatch.setitem(gymnasium.registry, "Coin-v0", None)
    del gymnasium.registry["Coin-v0"]
    exec(OPERATOR + COIN, names := {"__name__": "__main__"})
    return names


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["compare", "opps.py:cautious"], "there is no file opps.py"),
        (["compare", "ops.py:cautios"], "did you mean 'cautious'?"),
        ([*COMMAND, "pul=0:1"], "has no parameter 'pul'; did you mean 'pull'?"),
        ([*COMMAND, "bonus=0-1"], "NAME=MIN:MAX"),
        ([*COMMAND, "bonus=1:0"], "min must be below max"),
        ([*COMMAND, "--params", "pull=1"], "both a range and a fixed value"),
        ([*COMMAND, "--environment", "Taksi-v4"], "`Taksi` doesn't exist"),
        ([*COMMAND, "--versus", "belman"], "did you mean 'bellman'?"),
        (["run", "mine.yaml"], "cannot read mine.yaml"),
    ],
)
def test_a_slip_gets_one_line_and_leaves_the_folder_as_it_was(arguments, words, here, capsys):
    assert main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert [path.name for path in here.iterdir()] == ["ops.py"]


@pytest.mark.parametrize("option", ["--cores", "--profile"])
def test_an_option_that_snakemake_refuses_gets_one_line(option, here, capsys):
    (here / "mine.yaml").write_text("studies: {mine: {operator: bellman}}")
    assert main(["run", "mine.yaml", option, "many"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert option[2:] in line


def test_a_config_is_replaced_only_until_the_user_edits_it(here, monkeypatch):
    ran = []
    monkeypatch.setattr("rso.commands.run.main", lambda path, **_: ran.append(path.name))
    command, first = [*COMMAND, "--environment", "CartPole-v1"], here / "cautious.yaml"
    main(command)
    main([*command, "--tune", "8", "16"])
    assert yaml.safe_load(first.read_text())["studies"]["cautious"]["tune"] == [8, 16]
    first.write_text(edited := first.read_text() + "# mine\n")
    main(command)
    assert first.read_text() == edited
    assert ran == ["cautious.yaml", "cautious.yaml", "cautious-2.yaml"]
    assert list(yaml.safe_load((here / ran[-1]).read_text())["studies"]) == ["cautious-2"]


def test_given_keys_replace_the_usual_ones():
    keys = {"environment": "CartPole-v1", "train_steps": 900, "alpha_decay": 0.99, "bonus": 1}
    found = Draft.of("ops.py:cautious", keys, {"alpha": {"min": 0.1, "max": 1}})
    assert found.study["alpha"] == {"min": 0.1, "max": 1}
    assert not {"train_episodes", "alpha_schedule"} & found.study.keys()
    assert "pull = 0.5 and bonus = 1" in found.remarks[0]


@pytest.mark.parametrize("learner", ["q_learning", "tile_coding", "dqn"])
def test_each_learner_has_usual_keys_that_it_accepts(learner):
    found = Draft.of("advantage", {"learner": learner}, {})
    assert found.study["operator"] == ["bellman", "advantage"]
    assert ("searches" in found.study) == (learner == "dqn")


@pytest.mark.long
def test_a_notebook_gets_the_numbers_of_the_command(here, notebook, monkeypatch, capsys):
    (here / "coin.py").write_text(COIN)
    options = ["--environment", "coin:Coin-v0", "--tune", "2", "--config", "scale=0.002"]
    status, output = warm.run("rso", [*COMMAND, *options], here)
    assert status == 0, output
    assert output.splitlines()[1].startswith("Checking the studies.")
    assert "bonus = 0.0 stayed fixed" in output and "pull =" not in output
    assert "results/studies/cautious/report.html" in output
    assert "Job stats" not in output and "rofile" not in output
    theirs = pd.read_csv("results/studies/cautious/scores.csv")

    (here / "empty").mkdir()
    monkeypatch.chdir(here / "empty")
    found = rso.compare(
        notebook["cautious"], params=PULL, environment="Coin-v0", tune=2, scale=0.002
    )
    assert isinstance(found, Judged)
    assert found.answer in " ".join(output.replace("coin:", "").split())
    ours = pd.read_csv(found.save("saved").with_name("scores.csv"))
    columns = ["operator", "seed", "alpha", "pull", "score"]
    assert ours["score"].nunique() > 10
    pd.testing.assert_frame_equal(ours[columns], theirs[columns])
    assert "stayed fixed" in found._repr_html_() and "image/png" in found._repr_html_()
    assert "[####" in capsys.readouterr().err


def test_a_notebooks_faulty_function_raises_its_error(notebook):
    def leaky(reward):
        return sys.stdin

    with pytest.raises(rso.RsoError, match="leaky"):
        rso.compare(leaky, environment="CartPole-v1")
    with pytest.raises(rso.RsoError, match="did you mean 'environment'"):
        rso.compare(notebook["cautious"], enviroment="CartPole-v1")


def test_dir_lists_the_public_names():
    assert {"compare", "judge", "load", "run", "RsoError"} <= set(dir(rso))
    assert all(hasattr(rso, name) for name in dir(rso))
