import re
from contextlib import suppress
from dataclasses import replace

import pytest

from rso.errors import RsoError
from rso.storage import store
from rso.storage.computing import compute
from rso.storage.trial import Trial
from rso.workflow.jobs import run_pack
from rso.workflow.packs import batches
from tests.helpers import jobs, setting, settings


def widths(count, cores=1, **keys):
    first = Trial.of(setting(**keys), 0)
    return [len(each) for each in batches([replace(first, seed=n) for n in range(count)], cores)]


def test_batches_are_wide_only_where_that_pays():
    assert widths(66, train_episodes=20_000) == [40, 26]
    assert widths(42, train_episodes=20_000) == [40, 1, 1]
    assert widths(45, cores=2, train_episodes=50_000) == [20, 20, 5]
    assert widths(45, cores=8, train_episodes=50_000) == [4] * 11 + [1]
    assert widths(4000, cores=2, train_episodes=1000) == [240] * 16 + [160]
    assert widths(45, train_episodes=10, test_episodes=10) == [1] * 45
    assert widths(20, max_steps=50_000, train_episodes=50_000) == [16, 4]
    assert widths(4, environment="Blackjack-v1") == [1] * 4


def test_a_batch_mixes_settings_that_differ_only_in_numbers():
    keys = {"train_episodes": 30_000}
    grid = settings(
        operator=["bellman", "advantage"], alpha=[0.1, 0.5], gamma=[0.9, 0.95, 0.99], **keys
    )
    found = batches([Trial.of(each, seed) for each in grid for seed in range(5)])
    assert [len({trial.setting for trial in batch}) for batch in found] == [6, 6]


def test_a_lone_trial_reports_its_progress_only_while_it_trains(monkeypatch, capsys):
    monkeypatch.setattr("rso.storage.computing.SECONDS_BETWEEN_REPORTS", 0)
    monkeypatch.setattr("rso.learners.trials._SECONDS_PER_CALL", 0)
    compute([Trial.of(setting(train_episodes=4, test_episodes=2, max_steps=10), 0)])
    shares = [int(each) for each in re.findall(r"(\d+)% of training", capsys.readouterr().err)]
    assert shares == sorted(shares)
    assert shares[-1] == 75


def test_a_job_for_each_trial_stores_the_same_bytes_alone_as_with_its_siblings(folder):
    folder.configure(operator="bellman", train_episodes=10_000, seeds=41)
    assert jobs(folder.mine())["trial"] == 41
    together = folder.contents()
    (path,) = (path for path in folder.trials() if path.name == "seed7.csv")
    for each in folder.trials():
        each.unlink()
    folder.run(path.relative_to(folder.path))
    assert folder.trials() == [path]
    assert path.read_bytes() == together[str(path.relative_to(folder.path))]


def test_a_pack_with_one_bad_seed_stores_the_others(folder, monkeypatch):
    folder.write(
        "e.py",
        """
        actions, observations, max_steps, seconds_per_step = 2, [3], 5, 1.0
        def reset(): return 0
        def step(state, action, rng):
            return (3 if rng.random() < 0.1 else 1), 1.0, True
        """,
    )
    monkeypatch.chdir(folder.path)
    chosen = setting(environment="e.py", train_episodes=1, test_episodes=1)
    trials = [Trial.of(chosen, seed) for seed in range(4)]
    assert [len(batch) for batch in batches(trials)] == [4]
    good = []
    for trial in trials:
        with suppress(RsoError):
            compute([trial])
            good.append(trial)
    assert 0 < len(good) < 4
    with pytest.raises(RsoError, match="it gave the observation 3"):
        run_pack([trials], "done", print)
    assert list(filter(store.is_finished, trials)) == good
