"""A study that release 2.0 built opens whole, and its trials can be kept."""

import platform
import shutil

import pytest

import rso
from rso.storage import verified
from rso.storage.trial_file import verified_table
from tests.helpers import ROOT, Folder, jobs

pytestmark = pytest.mark.long


@pytest.fixture
def folder(tmp_path):
    return Folder(shutil.copytree(ROOT / "tests/data/release2/study", tmp_path / "study"))


def test_it_opens_whole(folder):
    study = rso.load("mine", folder.path)
    assert study.summary["learner"].tolist() == ["q_learning", "tile_coding", "dqn"]
    assert (len(study.scores), len(study.comparisons)) == (6, 3)
    assert set(study.curves["folder"]) == set(study.summary["folder"])
    episodes = study.episodes()
    assert episodes.groupby(["folder", "seed"]).size().tolist() == [8] * 6
    assert episodes["steps"].sum() == 6 * 8 * 20
    for path in folder.trials():
        rows, record = verified(path)
        assert (record["format"], record["versions"]["rso"]) == (2, "2.0.0")
        assert path.read_bytes().startswith(rows)
        assert verified_table(path).size > 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="DQN rounds otherwise on another CPU")
def test_its_trials_are_adopted_whole(folder):
    before = {path: verified(path) for path in folder.trials()}
    scores = folder.read("studies/mine/scores.csv")[["folder", "seed", "score", "gap"]]
    assert "Kept 6 trials, and refused 0" in folder.rso("adopt")
    assert jobs(folder.mine()) == {"summarise": 1}
    for path, (rows, record) in before.items():
        now, adopted = verified(path)
        assert (now, adopted | {"adopted": []}) == (rows, record)
        assert adopted["adopted"][0]["replayed"] == [0, 1]
    assert folder.read("studies/mine/scores.csv")[scores.columns].equals(scores)
