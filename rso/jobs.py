"""What a trial job does: run trials, and store each as it finishes."""

import itertools
import multiprocessing
import os
import threading
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import cache
from pathlib import Path

from rso.errors import RsoError
from rso.learning.trials import run
from rso.planning import cost
from rso.planning.backlog import read_pack
from rso.planning.fingerprint import trial_code
from rso.storage import Trial, is_finished, write_trial


def run_trial(trial: Trial) -> None:
    _run_side_by_side([trial])


def run_pack(pack: str, done: str) -> None:
    """Run a pack's trials, except those that an earlier attempt finished."""
    ordered = Path(pack).stat().st_mtime_ns
    waiting = [
        trial
        for trial in read_pack(pack)
        if not (is_finished(trial) and Path(trial.path).stat().st_mtime_ns >= ordered)
    ]
    failures = []
    for setting, group in itertools.groupby(waiting, key=lambda trial: trial.setting):
        while batch := list(itertools.islice(group, cost.lanes(setting))):
            try:
                _run_side_by_side(batch)
            except RsoError as error:  # the pack's other trials are still worth having
                failures.append(str(error))
    if failures:
        raise RsoError("\n".join(failures))
    Path(done).touch()


def _run_side_by_side(trials: Sequence[Trial]) -> None:
    if trials[0].setting.environment.engine != "adapter":
        return _run_here(trials)
    try:  # an environment in Python holds the GIL, so it gets a process
        return _workers().submit(_run_here, trials).result()
    except BrokenExecutor:  # Snakemake would take this for its own shutdown, and wait for ever
        raise RsoError(f"{trials[0].path}: a process running an environment crashed") from None


def _run_here(trials: Sequence[Trial]) -> None:
    first = trials[0]
    try:
        results = run(first.setting, [trial.seed for trial in trials])
    except Exception as error:  # from a user's operator or environment, as a rule
        culprits = " on ".join(filter(None, (first.setting.target, first.setting.environment.id)))
        raise RsoError(f"{first.path}: {culprits}: {type(error).__name__}: {error}") from error
    if trial_code(first.setting) != first.code:
        raise RsoError(f"{first.path}: its code was edited during this run. Run again.")
    diverged = []
    for trial, result in zip(trials, results, strict=True):
        if result.finite:
            write_trial(trial, result.episodes, result.table)
        else:
            cause = trial.setting.target or trial.setting.learner
            diverged.append(f"{trial.path}: values became infinite or NaN under {cause}")
    if diverged:
        raise RsoError("\n".join(diverged))


@cache
def _workers() -> ProcessPoolExecutor:
    """Processes start as they are needed, and stay, so that each compiles only once."""
    return ProcessPoolExecutor(1024, multiprocessing.get_context("spawn"), _end_with_parent)


def _end_with_parent() -> None:
    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
