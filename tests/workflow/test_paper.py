"""`all` at full size, against the published numbers."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from rso.learners.trials import run
from rso.papers.replication.claims import VERDICTS
from tests.helpers import ROOT, Folder, jobs, mean_returns, setting

PUBLISHED = pd.read_csv(ROOT / "config/published.csv")


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("paper"))
    folder.output = folder.run(cores=8, env={"MPLBACKEND": "TkAgg", "DISPLAY": ""})
    return folder


def agrees(scores, published):
    assert len(scores) == 20
    return abs(np.mean(scores) - published) <= 3.5 * np.std(scores, ddof=1) * (2 / 20) ** 0.5


def scores_from_trial_files(paper, row):
    summary = paper.read("studies/sweep/summary.csv").set_index(
        ["operator", "epsilon", "epsilon_decay"]
    )
    folder = (
        paper
        / "results/trials"
        / summary.loc[(row.operator, row.epsilon, row.epsilon_decay), "folder"]
    )
    trials = [pd.read_csv(folder / f"seed{seed}.csv") for seed in range(20)]
    assert trials[0]["phase"].value_counts().to_dict() == {"train": 10_000, "test": 1000}
    return [trial.loc[trial["phase"] == "test", "steps"].mean() for trial in trials]


@pytest.mark.parametrize(
    "row", list(PUBLISHED.itertuples()), ids=lambda r: f"{r.table}-{r.operator}"
)
def test_each_published_number_reproduces(paper, row):
    scores = scores_from_trial_files(paper, row)
    assert agrees(scores, row.replication)
    table = paper.read(f"table{row.table}.csv").set_index("operator")
    column = "score" if row.table == 4 else "same_setting_score"
    assert table.loc[row.operator, column] == pytest.approx(np.mean(scores))


def test_equation_3_as_printed_does_not_reproduce():
    row = PUBLISHED.set_index("operator").loc["rso_deterministic"]
    keys = {"operator": "rso_deterministic", "epsilon": row["epsilon"], "protocol": "published"}
    inside = setting(gap_term="inside", **keys)
    assert not agrees(-mean_returns(run(inside, range(20))), row["replication"])


def test_one_job_a_trial_on_a_quiet_console_with_an_estimate(paper):
    assert jobs(paper.output)["trial"] == len(paper.trials()) == 540
    assert re.search(r"540 of 540 trials are missing: .* CPU time and \d+ MB", paper.output)
    assert "steps (100%) done" in paper.output
    assert "localrule" not in paper.output
    assert "Finished jobid" not in paper.output


def test_what_further_runs_would_do(paper):
    assert "Nothing to be done" in paper.run("all")
    assert jobs(paper.run("all", "-n", "--config", "seeds=25"))["trial"] == 27 * 5
    assert jobs(paper.run("results/table3.csv", "-n", "--forceall"))["trial"] == 480
    assert jobs(paper.run("results/figure1.png", "-n", "--forceall"))["trial"] == 60


def test_the_curve_is_the_trailing_mean_of_500_episodes(paper):
    row = paper.read("studies/defaults/summary.csv").iloc[-1]
    files = (paper / "results/trials" / row["folder"]).glob("seed*.csv")
    trailing = np.mean([pd.read_csv(file)["steps"].rolling(500).mean() for file in files], axis=0)
    curve = paper.read("studies/defaults/curves.csv").query("setting == @row.setting")
    assert curve["mean"].tolist() == pytest.approx(trailing[curve["episode"] - 1], abs=1e-3)


def test_figures_have_no_type_3_fonts(paper):
    for number in (1, 2, 3):
        pdf = (paper / f"results/figure{number}.pdf").read_bytes()
        assert b"/FontFile2" in pdf
        assert b"/Type3" not in pdf


def test_the_report_follows_the_claims_and_needs_no_network(paper):
    claims, page = paper.read("claims.csv"), (paper / "results/report.html").read_text()
    assert set(claims["verdict"]) == set(VERDICTS)
    assert (claims["verdict"] == "inconclusive").sum() <= 8
    assert (claims["key"] == "number").sum() == 7
    for verdict, count in claims["verdict"].value_counts().items():
        assert f"{count} are {verdict}" in page
    assert "yes: RSO usually beats" in page
    assert set(re.findall(r'(?:src|href)="(\w+):', page)) == {"data"}
    assert paper.read("reinforce/orchard.csv")["theta_wait"].round(9).iloc[-1] == 0.000797573


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(paper, tmp_path):
    inputs = "".join(rf"\input{{{paper.path}/results/table{n}}}" for n in range(1, 5))
    (tmp_path / "mine.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}"
    )
    for source in (paper / "results/tables.tex", tmp_path / "mine.tex"):
        subprocess.run(["pdflatex", "-halt-on-error", source], cwd=tmp_path, check=True, input=b"")
        assert (tmp_path / f"{source.stem}.pdf").stat().st_size > 1000


def test_snakemakes_own_report(paper):
    paper.run("all", "--report", "catalog.html")
    assert "trailing mean" in (paper / "catalog.html").read_text()
