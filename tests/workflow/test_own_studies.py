"""A user's configs, operators and environments, through the real workflow."""

import pytest

from tests.helpers import SIGNATURE, jobs

GUESSING = """
import os
import gymnasium

class Guess(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, float("inf"), (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, prize, note):
        self.prize = prize

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.secret = self.np_random.random(1, dtype="float32")
        return self.secret, {}

    def step(self, action):
        open(f"process{os.getpid()}", "w").close()
        return self.secret, self.prize * float(action == (self.secret[0] > 0.5)), True, False, {}

gymnasium.register("Guess-v0", Guess)
"""


def test_one_seed_from_a_windows_file_and_strings_from_the_command_line(folder):
    text = "\ufeffseeds: 1\nstudies:\n  mine:\n    operator: Bellman\n    train_episodes: 1e2\n"
    (folder / "mine.yaml").write_bytes(text.replace("\n", "\r\n").encode())
    assert jobs(folder.mine("results/studies/mine/report.html"))["trial"] == 1
    row = folder.read("studies/mine/summary.csv").iloc[0]
    assert (row["score"], row["better"], row["trials"], row["truncated"]) == (200, "lower", 1, 1)
    assert row[["sd", "ci_low", "ci_high"]].isna().all()
    assert "200.0 (interval unknown)" in (folder / "results/studies/mine/report.html").read_text()

    (folder / "mine.yaml").unlink()
    study = "studies={mine: {operator: bellman, train_episodes: 100, epsilon_decay: off}}"
    assert "Nothing to be done" in folder.mine("--config", "seeds=1", study)


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"epsilon": 1.5}, "studies.mine.epsilon = 1.5"),
        ({"environment": "Pendulum-v1"}, "discrete actions"),
        ({"operator": ["bellman", "broken"]}, "ops.py:broken does not compile"),
    ],
)
def test_a_refusal_comes_before_any_job_and_has_no_traceback(folder, study, message):
    (folder / "ops.py").write_text(f"def broken{SIGNATURE}:\n    return unknown\n")
    folder.configure({"broken": "ops.py:broken"}, **{"operator": "bellman", **study})
    output = folder.mine(ok=False)
    assert message in output.splitlines()[-1]
    assert "Traceback" not in output
    assert not (folder / "results").exists()


def test_a_diverging_trial_fails_by_name_and_spares_its_pack(folder):
    folder.configure(operator="rso", beta=[1e9, 1], epsilon=1, seeds=2)
    output = folder.mine("--config", "trials_per_job=9", ok=False)
    assert "β = 1000000000 is outside RSO's conditions" in output
    assert "seed1.csv: values became infinite or NaN under rso" in output
    assert len(folder.trials()) == 2
    assert not (folder / "results/studies/mine/summary.csv").exists()


def test_a_users_environment_with_both_learners(folder):
    (folder / "guessing.py").write_text(GUESSING)
    notes = ["<b>$x^$", "=1+1"]
    folder.configure(
        environment="guessing:Guess-v0",
        environment_kwargs=[{"prize": 2, "note": note} for note in notes],
        bounds=[[0, 1]],
        bins=2,
        learner=["q_learning", "reinforce"],
        operator="bellman",
        alpha=0.5,
        train_episodes=1000,
        seeds=2,
    )
    folder.mine("results/studies/mine/report.html")
    summary = folder.read("studies/mine/summary.csv")
    assert summary["score"].tolist() == pytest.approx([2] * 4, abs=0.4)
    assert len(folder.read("studies/mine/comparisons.csv")) == 2
    assert len(list(folder.path.glob("process*"))) >= 2  # both cores had one
    assert "<b>$x" not in (folder / "results/studies/mine/report.html").read_text()

    folder.edit("guessing.py", "self.prize * ", "10 * self.prize * ")
    folder.mine()
    assert folder.read("studies/mine/summary.csv")["score"].max() == 20

    folder.edit("guessing.py", "open(f", "os._exit(1), open(f")
    assert "a process running an environment crashed" in folder.mine(ok=False)


def test_without_the_default_profile_jobs_get_processes_and_the_same_results(folder):
    folder.configure(operator="bellman", seeds=1)
    folder.mine()
    threaded = folder.contents()
    folder.mine("--forceall", "--workflow-profile", "none")
    assert folder.contents() == threaded
