import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rso.errors import RsoError
from rso.learning.loop import EPISODE
from rso.storage import Trial, is_finished, read_trial, write_trial
from tests.helpers import setting

EPISODES = np.array([(200, -200, 1, 0.25), (7, 0.1 + 0.2, 0, 1e-7), (3, 1e300, 0, 0)], EPISODE)


@pytest.fixture
def trial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    written = Trial(setting(train_episodes=2, test_episodes=1), seed=4, code="abc")
    write_trial(written, EPISODES)
    return written


def test_plain_pandas_reads_the_episodes_and_where_they_came_from(trial):
    table = pd.read_csv(trial.path)
    assert table["phase"].tolist() == ["train", "train", "test"]
    assert table["episode"].tolist() == [1, 2, 1]
    assert table[list(EPISODE.names)].to_records(index=False).tolist() == EPISODES.tolist()
    record = json.loads(table["provenance"].iloc[-1])
    assert (record["format"], record["seed"], record["code"]) == (1, 4, "abc")
    assert record["setting"]["epsilon"] == 0.1
    assert record["versions"]["numpy"] == np.__version__


def test_a_file_cut_at_any_byte_is_not_finished(trial):
    whole = Path(trial.path).read_bytes()
    assert is_finished(trial)
    for length in range(len(whole)):
        Path(trial.path).write_bytes(whole[:length])
        assert not is_finished(trial)


def test_no_change_to_a_byte_alters_the_numbers_or_crashes(trial):
    whole, (episodes, _) = Path(trial.path).read_bytes(), read_trial(trial)
    refused = 0
    for index in range(len(whole)):
        Path(trial.path).write_bytes(whole[:index] + bytes([whole[index] ^ 1]) + whole[index + 1 :])
        try:
            assert read_trial(trial)[0].equals(episodes)
        except RsoError as error:
            assert trial.path in str(error)
            refused += 1
    assert refused > 0.8 * len(whole)  # the rest is the libraries' versions


def test_a_file_of_another_seed_or_other_code_does_not_count(trial):
    assert not is_finished(replace(trial, code="edited"))
    other = replace(trial, seed=5)
    Path(trial.path).rename(other.path)
    assert not is_finished(other)
    with pytest.raises(RsoError, match=r"seed5\.csv"):
        read_trial(other)


def test_a_newer_format_is_not_overwritten(trial):
    path = Path(trial.path)
    path.write_bytes(path.read_bytes().replace(b'""format"": 1', b'""format"": 2'))
    with pytest.raises(RsoError, match="newer rso"):
        is_finished(trial)


def test_a_full_disk_leaves_the_old_file(trial):
    path = Path(trial.path)
    path.with_name(f".{path.name}.partial").symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space"):
        write_trial(replace(trial, code="new"), EPISODES)
    assert is_finished(trial)


def test_a_lost_table_makes_its_trial_unfinished(trial):
    keeping = replace(trial, setting=replace(trial.setting, keep_table=True))
    write_trial(keeping, EPISODES, np.eye(2))
    assert is_finished(keeping)
    Path(keeping.table_path).unlink()
    assert not is_finished(keeping)


def test_a_stored_file_of_format_1_still_opens(trial):
    """Users keep these. This one must open, and keep its path, in every later release."""
    stored = Path(__file__).parent / "data/format1.csv"
    assert trial.path.endswith("bellman/eps0.1_decay1_alpha0.5_gamma0.9_c4cd7153be07/seed4.csv")
    Path(trial.path).write_bytes(stored.read_bytes())
    assert read_trial(trial)[0]["steps"].tolist() == [200, 7, 3]
