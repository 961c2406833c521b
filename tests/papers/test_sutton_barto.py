"""The shipped studies at their outside values. The tolerances come from the sources' errors."""

import numpy as np
import pandas as pd
import pytest

from rso.learners.trials import run
from rso.papers.sutton_barto.measures import FIGURES, KEYS, beside, measured
from rso.papers.sutton_barto.report import answer
from rso.spreadsheet import read_table
from rso.workflow.config_files import default_layer, plan_of
from tests.helpers import ROOT

pytestmark = pytest.mark.long

OUTSIDE = read_table(ROOT / "config/sutton_barto.csv").astype({"lambda": float, "at": float})


@pytest.fixture(scope="module")
def ours():
    plan, found = plan_of(default_layer(ROOT), []), []
    wanted = set(OUTSIDE[KEYS].itertuples(index=False, name=None))
    for figure, (study, _) in FIGURES.items():
        for row in plan.rows(study):
            setting = row.trials[0].setting
            if (figure, *(setting.keys[key] for key in KEYS[1:])) in wanted:
                results = (run(setting, [trial.seed])[0] for trial in row.trials)
                found.append(
                    measured(figure, setting.keys, (r.episodes[: r.trained] for r in results))
                )
    return found


def test_every_outside_value_and_both_exact_limits_agree(ours):
    table = beside(ours, OUTSIDE)
    assert len(table) == len(OUTSIDE) == 25
    assert table[~table["agrees"]].to_dict("records") == []
    assert answer(table, scale=1).startswith("Yes. All 25")


def test_the_check_fails_when_two_methods_change_places(ours):
    others = {"bellman": "expected_sarsa", "expected_sarsa": "bellman"}
    table = beside(ours, OUTSIDE.assign(operator=OUTSIDE["operator"].map(others)))
    assert len(table) == 8
    assert not table["agrees"].any()
    assert answer(table, scale=1).startswith("Not everywhere. 8 of")


def test_a_quick_look_builds_everything_and_claims_nothing(folder):
    few = {"seeds": 2, "alpha": 0.5, "operator": "bellman"}
    tiny = {study: {"environment": "CartPole-v1", **few} for study, _ in FIGURES.values()}
    folder.write("mine.yaml", pd.Series({"scale": 0.01, "studies": tiny}).to_json())
    folder.run("sutton_barto")
    assert "A quick look cannot tell" in (folder / "results/sutton_barto.html").read_text()
    assert np.isfinite(folder.read("sutton_barto/values.csv")["ours"]).all()
    assert len(list((folder / "results/sutton_barto").iterdir())) == 7
