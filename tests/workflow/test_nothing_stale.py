"""What was replaced, left over or changed unseen does not pass for a current result."""

import gymnasium
import pytest

import rso
from rso.storage.trial import code_of
from tests.helpers import PACKED, setting

PAY = """
    import os, gymnasium
    class Pay(gymnasium.Env):
        observation_space = action_space = gymnasium.spaces.Discrete(2)
        def reset(self, seed=None, options=None):
            self.time = 0
            return 0, {}
        def step(self, action):
            self.time += 1  # rso sees this file as little as one that C code reads
            return 0, os.path.getsize("data") * (self.time == 30), self.time == 30, False, {}
    gymnasium.register("Pay-v0", Pay, max_episode_steps=50)
"""
OPERATOR = "def op(reward, discount, q_next): return reward + discount * max(q_next)"


@pytest.fixture
def study(folder):
    folder.write("ops.py", OPERATOR)
    folder.configure({"op": "ops.py:op"}, operator="op", seeds=2)
    return folder


@pytest.mark.exhaustive
@pytest.mark.parametrize("packing", [[], PACKED], ids=["a job each", "packed"])
def test_what_a_forced_rerun_replaced_never_comes_back(study, packing):
    def scores_after(operator, *arguments):
        study.write("ops.py", operator)
        study.mine(*arguments, *packing)
        return study.scores()

    study.write("pay.py", PAY)
    study.edit("mine.yaml", "seeds: 2", "seeds: 2\n    environment: pay:Pay-v0")
    edited = OPERATOR.replace("max", "min")
    study.write("data", "x")
    assert scores_after(edited) == scores_after(OPERATOR) == [1]
    study.write("data", "xx")
    assert scores_after(OPERATOR, "--forcerun", "trial", "pack") == [2]
    assert scores_after(edited) == scores_after(OPERATOR) == [2]
    assert len(list(study.path.glob("results/superseded/**/replaced-*.csv"))) == 4


@pytest.mark.long
def test_deleting_all_output_spares_superseded_trials(study):
    study.mine()
    study.edit("ops.py", "max", "min")
    study.mine("--delete-all-output")
    assert not (study / "results/studies/mine/summary.csv").exists()
    study.edit("ops.py", "min", "max")
    assert "All 2 trials are finished" in study.mine("--dry-run")


@pytest.mark.long
def test_files_of_an_earlier_build_mislead_neither_clean_nor_load(folder):
    keys = {"environment": "CartPole-v1", "operator": ["bellman", "rso"], "versus": "bellman"}
    folder.configure(**keys, seeds=2, max_seeds=4)
    folder.mine()
    assert len(rso.load("mine", folder.path).table("looks/1/scores")) == 4
    folder.configure(**keys, seeds=1)
    folder.mine()
    assert "In all: 6 trials" in folder.rso("clean")
    with pytest.raises(rso.RsoError, match="another run"):
        rso.load("mine", folder.path).table("looks/1/scores")


@pytest.mark.exhaustive
def test_code_that_cannot_be_described_runs_every_time_and_says_so(study):
    helper = "import numba\nsmooth = numba.stencil(lambda q: 0.5 * q[0])\n"
    study.write("ops.py", helper + OPERATOR.replace("max(q_next)", "max(smooth(q_next))"))
    assert "ops.py uses an object of the type StencilFunc" in study.mine()
    assert "2 are superseded" in study.mine("--dry-run")


@pytest.mark.parametrize(("environment", "supersedes"), [("Blackjack-v1", 1), ("Taxi-v4", 0)])
def test_another_gymnasium_supersedes_what_runs_in_it(monkeypatch, environment, supersedes):
    before = code_of(setting(environment=environment))
    monkeypatch.setattr(gymnasium, "__version__", "99")
    assert (code_of(setting(environment=environment)) != before) == supersedes
