"""What a job does: call a function of rso, or run trials and store each as it finishes."""

import pickle
import threading
import time
import traceback
from collections.abc import Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rso.errors import RsoError
from rso.store import shelf
from rso.store.computing import compute
from rso.store.trial import Trial
from rso.workflow.batches import Siblings, batches

_importing = threading.Lock()


def call(function: str, log: str, arguments: dict[str, Any]) -> None:
    """The function's module is imported only now, as some are slow to load."""
    started = time.monotonic()
    with _importing:
        job = resolve_name(function)
    try:
        job(**arguments)
    except Exception:
        Path(log).write_text(traceback.format_exc(), encoding="utf-8")
        raise
    Path(log).write_text(f"{function} took {time.monotonic() - started:.3f} s\n")


def run_trial(trial: Trial, siblings: Siblings) -> None:
    shelf.save(trial, siblings.result(trial))


def run_pack(trials: Sequence[Trial], done: str) -> None:
    """Run a pack's trials, except those that an earlier attempt finished."""
    failures = []
    for batch in batches([trial for trial in trials if not shelf.is_finished(trial)]):
        try:
            for trial, result in zip(batch, compute(batch), strict=True):
                shelf.save(trial, result)
        except RsoError as error:  # the pack's other trials are still worth having
            failures.append(str(error))
    if failures:
        raise RsoError("\n".join(failures))
    Path(done).touch()


def write_pack(trials: Sequence[Trial], done: str) -> None:
    """For a job in another process. It is no input, so that Snakemake's caches play no part."""
    Path(done).parent.mkdir(parents=True, exist_ok=True)
    Path(done).with_suffix(".pack").write_bytes(pickle.dumps(trials))


def read_pack(done: str) -> list[Trial]:
    return pickle.loads(Path(done).with_suffix(".pack").read_bytes())


def wait_for(trials: Sequence[Trial], seconds: float) -> None:
    """A shared filesystem can take a while to show what another node wrote."""
    deadline = time.monotonic() + seconds
    for trial in trials:
        while not shelf.is_finished(trial) and time.monotonic() < deadline:
            time.sleep(1)
