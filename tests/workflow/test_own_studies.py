"""A user's configs, operators and environments, through the real workflow."""

import subprocess

import pytest

from tests import warm
from tests.helpers import ROOT, SIGNATURE, jobs

pytestmark = pytest.mark.long

GUESSING = """
import os
import gymnasium

class Guess(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, float("inf"), (1,))
    action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, prize, note):
        self.prize = prize
        open(f"process{os.getppid()}", "w").close()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.secret = self.np_random.random(1, dtype="float32")
        return self.secret, {}

    def step(self, action):
        return self.secret, self.prize * float(action == (self.secret[0] > 0.5)), True, False, {}

gymnasium.register("Guess-v0", Guess)
"""


@pytest.mark.exhaustive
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
        ({"operator": ["bellman", "broken"]}, "ops.py:broken: it does not compile"),
    ],
)
def test_a_refusal_comes_before_any_job_and_has_no_traceback(folder, study, message):
    (folder / "ops.py").write_text(f"def broken{SIGNATURE}:\n    return unknown\n")
    folder.configure({"broken": "ops.py:broken"}, **{"operator": "bellman", **study})
    output = folder.mine(ok=False)
    assert message in output.splitlines()[-1]
    assert "Traceback" not in output
    assert not (folder / "results").exists()


def test_a_configfile_that_snakemake_could_not_read_is_refused_with_its_line(folder):
    folder.write("mine.yaml", "seeds: 1\nstudies: &all {a: *all}")
    said = folder.mine(ok=False, cold=True)
    assert said.splitlines()[-1] == "Error: mine.yaml, line 2: this anchor contains itself"


def test_divergence_is_stored_counted_and_never_wins(folder):
    folder.configure(operator="rso", beta=[1e9, 1], epsilon=[0.9, 1], seeds=2)
    with (folder / "mine.yaml").open("a") as file:
        file.write("  best: {best_of: mine, keep: 4, seeds: 1}\n")
    output = folder.mine("results/studies/mine/report.html", "results/studies/best/summary.csv")
    assert output.count("β = 1000000000 is outside RSO's conditions") == 1
    summary = folder.read("studies/mine/summary.csv")
    assert summary["diverged"].tolist() == [2, 2, 0, 0]
    assert summary[["score", "training", "ci_low"]].isna().sum(axis=1).tolist() == [3, 3, 0, 0]
    assert folder.read("studies/best/summary.csv")["beta"].tolist() == [1, 1]
    assert "diverged" in (folder / "results/studies/mine/report.html").read_text()
    assert "Nothing to be done" in folder.mine()


def test_only_settings_of_one_task_are_ranked_or_compared(folder):
    folder.configure(operator="bellman", max_steps=[50, 300], alpha=[0.1, 0.5], seeds=2)
    with (folder / "mine.yaml").open("a") as file:
        file.write("  best: {best_of: mine, seeds: 1}\n")
    folder.run("results/studies/best/summary.csv")
    assert folder.read("studies/best/summary.csv")["max_steps"].tolist() == [50, 300]
    limits = folder.read("studies/mine/summary.csv").set_index("folder")["max_steps"]
    pairs = folder.read("studies/mine/comparisons.csv")
    assert (
        pairs["folder"].map(limits).tolist()
        == pairs["versus_folder"].map(limits).tolist()
        == [50, 300]
    )


@pytest.mark.exhaustive
def test_two_learners_of_one_operator_stay_apart_and_have_every_figure(folder):
    keys = {"train_episodes": None, "train_steps": 20_000, "keep_table": True, "seeds": 2}
    folder.configure(learner=["q_learning", "tile_coding"], operator="munchausen", **keys)
    targets = ["report.html", "planes.png", "curves_by_steps.png"]
    folder.mine(*(f"results/studies/mine/{name}" for name in targets), "--config", "scale=0.5")
    summary = folder.read("studies/mine/summary.csv")
    assert summary[["train_steps", "scale", "trials"]].to_numpy().tolist() == [[10_000, 0.9, 2]] * 2
    assert summary["setting"].nunique() == summary["gap"].nunique() == 2
    curves = folder.read("studies/mine/curves_by_steps.csv")
    assert curves["steps"].max() == pytest.approx(10_000, abs=200)

    for table in (folder / "results/studies/mine").glob("*.csv"):
        assert table.read_text("utf-8-sig").startswith("quick_look,")
    page = (folder / "results/studies/mine/report.html").read_text()
    assert page.index("scale = 0.5") < page.index("<h1")


@pytest.mark.parametrize(
    "lines",
    [
        'configfile: "own.yaml"\ninclude: WORKFLOW',
        'include: WORKFLOW\nconfigfile: "own.yaml"',
        'config.update(yaml.safe_load(open("own.yaml")))\ninclude: WORKFLOW',
        'module lab:\n  snakefile: WORKFLOW\n  config: yaml.safe_load(open("own.yaml"))\n'
        "use rule * from lab as lab_*",
    ],
)
def test_a_snakefiles_own_config_applies(folder, lines):
    folder.write("Snakefile", f"import yaml\nfrom rso.project import WORKFLOW\n{lines}\n")
    study = "{operator: bellman, train_episodes: 9, test_episodes: 2}"
    folder.write("own.yaml", f"samples: [a]\nseeds: 3\nscale: 0.1\nstudies: {{defaults: {study}}}")
    arguments = ["results/studies/defaults/summary.csv", "-c1", "--config", "scale=1"]
    for said in ("3 of 3 trials are missing", "Nothing to be done"):
        status, output = warm.run(
            "snakemake", [*arguments, "--profile", ROOT / "profiles/default"], folder.path
        )
        assert (status, said in output) == (0, True), output
    assert folder.read("studies/defaults/summary.csv")["train_episodes"].tolist() == [9]


def test_the_estimate_of_a_large_study_comes_before_its_jobs_are_planned(folder):
    folder.configure(operator="bellman", seeds=100_000)
    command = folder.command("results/studies/mine/summary.csv", "--dry-run")
    with subprocess.Popen(
        command, cwd=folder.path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        first = next(line for line in run.stdout if "trials are" in line or "Job stats" in line)
        run.kill()
    assert "100,000 of 100,000 trials are missing" in first


def test_a_dry_run_shows_one_trial_and_counts_the_others(folder):
    folder.configure(operator="bellman", seeds=30)
    output = folder.mine("--dry-run")
    assert (output.count("rule trial:"), jobs(output)["trial"]) == (1, 30)


@pytest.mark.exhaustive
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
    assert len(list(folder.path.glob("process*"))) >= 3  # both cores had one, besides the check
    assert "<b>$x" not in (folder / "results/studies/mine/report.html").read_text()


@pytest.mark.exhaustive
def test_without_the_default_profile_jobs_get_processes_and_the_same_results(folder):
    folder.configure(operator="bellman", seeds=1)
    folder.mine()
    threaded = folder.contents()
    folder.mine("--forceall", "--workflow-profile", "none", cold=True)
    assert folder.contents() == threaded
