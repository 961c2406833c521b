"""`rso.load` after edits and partial rebuilds."""

import shutil
import warnings

import pytest

import rso
from rso.workflow import receipts

VERDICTS = "results/studies/mine/verdicts.csv"


@pytest.fixture
def built(folder):
    folder.write(
        "ops.py", "def f(reward, discount, q_next): return reward + discount * max(q_next)"
    )
    keys = {"environment": "CartPole-v1", "operator": ["bellman", "f"], "versus": "bellman"}
    folder.configure({"f": "ops.py:f"}, seeds=2, **keys)
    folder.run(VERDICTS)
    return folder


def load_in_silence(folder):
    with warnings.catch_warnings(action="error"):
        return rso.load("mine", folder.path)


def test_scores_without_folders_as_release_1_wrote_them_lead_to_their_episodes(built):
    expected = load_in_silence(built).episodes(operator="f", seed=1)
    scores = built.read("studies/mine/scores.csv").drop(columns="folder")
    scores.to_csv(built / "results/studies/mine/scores.csv", index=False)
    shutil.rmtree(built / "results/.receipts")
    assert load_in_silence(built).episodes(operator="f", seed=1).equals(expected)


def test_tables_of_two_runs_are_refused(built):
    earlier = load_in_silence(built)
    built.edit("mine.yaml", "seeds: 2", "seeds: 3")
    built.mine()
    study = load_in_silence(built)
    assert len(study.scores) == 6
    for loaded, table in ((study, "verdicts"), (earlier, "scores")):
        with pytest.raises(rso.RsoError, match=f"{table}.csv comes from another run"):
            loaded.table(table)
    built.run(VERDICTS)
    assert study.table("verdicts")["seeds"].tolist() == [3]


def test_an_old_study_loads_and_says_what_has_changed(built):
    built.write("ops.py", (built / "ops.py").read_text() + "  # a comment")
    assert load_in_silence(built).changed == []
    built.edit("ops.py", "max", "min")
    built.edit("mine.yaml", "studies:", "# a comment\nstudies:")
    with pytest.warns(UserWarning, match="since it was built: mine.yaml, ops.py"):
        study = rso.load("mine", built.path)
    assert len(study.table("verdicts")) == 1
    assert len(study.episodes(operator="f", seed=0)) == 70
    built.edit("ops.py", "min", "max")
    assert "Nothing to be done" in built.mine()
    assert load_in_silence(built).changed == []


def test_a_moved_folder_loads_in_silence_until_rsos_own_config_changes(built, monkeypatch):
    moved = shutil.copytree(built.path, built.path.with_name(f"{built.path.name}_moved") / "deeper")
    assert rso.load("mine", moved).changed == []
    upgraded = shutil.copytree(receipts.SHIPPED / "config", moved / "upgraded/config")
    (upgraded / "config.yaml").write_text("seeds: 7")
    monkeypatch.setattr(receipts, "SHIPPED", upgraded.parent)
    with pytest.warns(UserWarning, match=r"since it was built: <rso>/config/config.yaml\."):
        rso.load("mine", moved)
