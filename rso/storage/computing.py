"""Compute trials, in a process of their own if their environment is in Python."""

import sys
import time
from collections.abc import Sequence
from functools import partial

from rso.errors import RsoError
from rso.learners import trials
from rso.learners.setting import Setting
from rso.learners.trials import Result
from rso.storage.trial import Trial, code_of
from rso.usercode.activity import error_context, wrapping_errors
from rso.usercode.workers import in_a_fresh_process

SECONDS_BETWEEN_REPORTS = 20


def compute(wanted: Sequence[Trial]) -> list[Result]:
    """Compute trials of one setting, or of settings that can share a batch."""
    setting = wanted[0].setting
    siblings = f" (with {len(wanted) - 1} more)" if len(wanted) > 1 else ""
    name = f"{setting.description}, seed {wanted[0].seed}{siblings}"
    with error_context(name), wrapping_errors():
        if not setting.task.loaded.in_python:
            return _run(wanted, name)
        prepare = partial(_prepare_worker, setting)
        tasks = (partial(_run, [trial], name) for trial in wanted)
        return [result for task in tasks for result in in_a_fresh_process(task, prepare)]


def _prepare_worker(setting: Setting) -> None:
    """Do once what each trial's fork would otherwise repeat."""
    trials.compile_for(setting)
    code_of(setting)


def _run(wanted: Sequence[Trial], name: str) -> list[Result]:
    # This process may be younger than the one that planned.
    if any(code_of(trial.setting) != trial.code for trial in wanted):
        raise RsoError("rso itself was changed during this run. Run again.")
    last = time.monotonic()

    def report(share: float) -> None:
        nonlocal last
        if share < 1 and time.monotonic() - last > SECONDS_BETWEEN_REPORTS:
            last = time.monotonic()
            print(f"{name}: {share:.0%} of training is done", file=sys.stderr, flush=True)

    # A batch of several is brief. One trial alone can take hours, with nothing else to show.
    pairs = [(trial.setting, trial.seed) for trial in wanted]
    return trials.run_all(pairs, report if len(wanted) == 1 else None)
