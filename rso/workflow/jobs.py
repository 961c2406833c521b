"""What a job does: call a function of rso, or run trials and searches and store each as it ends."""

import pickle
import random
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from rso.errors import RsoError
from rso.storage import store, trial_file
from rso.storage.adoption import FEWEST_REPLAYS, OtherEpisodes, replayed
from rso.storage.computing import compute
from rso.storage.lock import SCRATCH
from rso.storage.trial import Stored, Trial
from rso.tuning.search import Outcomes, Search, outcome_of, outcomes_in, winners_in
from rso.tuning.tuner import Run, Winners
from rso.usercode.fingerprint import digest
from rso.workflow.cost import Trials, count_trials
from rso.workflow.packs import Pack, Siblings, batches, computed_together

_FAILURES_SHOWN = 5

_importing = threading.Lock()

_SECONDS_BETWEEN_SAVES = 30


def call(function: str, log: str, arguments: dict[str, Any]) -> None:
    """Call `module:function`, and log how it went. Modules are slow to load, so load it now."""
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
    store.save(trial, siblings.result(trial))


def hand_over(trial: Trial) -> None:
    """Leave a trial for its job on another node, whose CPU could give it another fingerprint."""
    _handed_over(trial.path).parent.mkdir(parents=True, exist_ok=True)
    _handed_over(trial.path).write_bytes(pickle.dumps(trial))


def handed_over(path: str) -> Trial:
    return pickle.loads(_handed_over(path).read_bytes())


def _handed_over(path: str) -> Path:
    return Path(SCRATCH, "run-trials", digest([path]))


def run_pack(pack: Pack, done: str, on_batch: Callable[[Trials], None]) -> None:
    """Run a pack's trials or searches, except those that another job or attempt finished."""
    failures = []
    for planned in pack:
        finished = set(filter(store.is_finished, planned))
        on_batch(list(finished))
        batch = [each for each in planned if each not in finished]
        if searches := [each for each in batch if isinstance(each, Search)]:
            run_searches(searches, lambda runs: on_batch(_shares_of(searches, len(runs))))
        results = computed_together(trials := [each for each in batch if isinstance(each, Trial)])
        for trial in trials:
            try:
                store.save(trial, results.get(trial) or compute([trial])[0])
            except RsoError as error:  # the pack's other trials are still worth having
                failures.append(str(error))
        if not failures:
            on_batch(trials)
    if len(failures) > _FAILURES_SHOWN:
        failures[_FAILURES_SHOWN:] = [f"{len(failures) - _FAILURES_SHOWN:,} more trials failed."]
    if failures:
        raise RsoError("\n".join(failures))
    Path(done).touch()


def _shares_of(searches: Sequence[Stored], runs: int) -> dict[Stored, float]:
    """Express runs as shares of their searches, so that they cost what the estimate allowed."""
    return dict.fromkeys(searches, runs / count_trials(searches)) if runs else {}


def write_pack(pack: Pack, done: str) -> None:
    """Leave a pack's trials for its job. They are no input, so Snakemake's caches play no part."""
    Path(done).with_suffix(".pack").write_bytes(pickle.dumps(pack))


def read_pack(done: str) -> Pack:
    return pickle.loads(Path(done).with_suffix(".pack").read_bytes())


def wait_for(trials: Sequence[Stored], seconds: float) -> None:
    """Wait for trials' files, as a shared filesystem can be slow to show what a node wrote."""
    deadline = time.monotonic() + seconds
    for trial in trials:
        while not store.is_finished(trial) and time.monotonic() < deadline:
            time.sleep(1)


class _Running:
    """A search that is under way."""

    def __init__(self, search: Search) -> None:
        self.search = search
        self.outcomes: Outcomes = {}
        self.read_later: dict[str, str] = {}
        self.runs: list[Run] = []  # that it has asked for so far
        self.winners: Winners = {}
        self.is_over = False
        _, path, record = store.look_for(search)
        if path and record:
            self.outcomes = outcomes_in(trial_file.verified(path)[0])
            self.read_later = dict(record["read_later"])
            self.winners = winners_in(record)  # which another study may want
        self._rounds = search.tuner.rounds(search.seed, {*search.budgets, *self.winners})
        self._round: list[Run] | None = None

    def missing(self) -> list[Run]:
        """Go on to the first round that is not complete, and give the runs that it lacks."""
        while not self.is_over:
            if runs := [run for run in self._round or () if _key(run) not in self.outcomes]:
                return runs
            measures = [self.outcomes[_key(run)] for run in self._round] if self._round else None
            try:
                self._round = self._rounds.send(measures)  # type: ignore[arg-type]
                self.runs += self._round
            except StopIteration as end:
                self.winners, self.is_over = end.value, True
                self.save()
        return []

    def count_stored(self) -> int:
        return min(len(self.outcomes), self.search.count_trials)

    def save(self) -> None:
        done = [run for run in self.runs if _key(run) in self.outcomes]
        self.search.save(done, self.outcomes, self.winners, self.read_later)


def _key(run: Run) -> tuple[str, int]:
    return run.setting.folder, run.seed


def run_searches(searches: Sequence[Search], on_batch: Callable[[Sequence[Trial]], None]) -> None:
    """Run searches to their end, and store them. Each is saved now and then on the way."""
    running, saved = list(map(_Running, searches)), time.monotonic()
    for each in running:  # what an earlier run has stored counts as done
        on_batch([Trial.of(each.search.setting, 0, is_short=True)] * each.count_stored())
    try:
        while wanted := {_trial(run): (each, run) for each in running for run in each.missing()}:
            for batch in batches(list(wanted)):
                results = computed_together(batch)
                for trial in batch:
                    (each, run), result = wanted[trial], results.pop(trial, None)
                    result = result or compute([trial])[0]
                    each.outcomes[_key(run)] = outcome_of(run, result)
                    each.read_later |= result.read_later
                on_batch(batch)
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    saved = _save_unfinished(running)
    finally:
        _save_unfinished(running)


def _trial(run: Run) -> Trial:
    return Trial.of(run.setting, run.seed, is_short=True)


def _save_unfinished(running: Sequence[_Running]) -> float:
    for each in running:
        if each.outcomes and not each.is_over:
            each.save()
    return time.monotonic()


@replayed.register
def _replayed(search: Search, path: Path) -> Mapping[str, str]:
    """Refuse a stored search unless today's tuner asks for the same runs, and a few repeat."""
    rows, record = trial_file.verified(path)
    outcomes, runs, read_later = outcomes_in(rows), [], dict[str, str]()
    rounds, measures = search.tuner.rounds(search.seed, winners_in(record) or search.budgets), None
    try:
        while True:
            runs += (asked := rounds.send(measures))  # type: ignore[arg-type]
            measures = [outcomes[_key(run)] for run in asked]
    except KeyError:
        raise RsoError(f"search {search.seed} goes another way, or was not finished") from None
    except StopIteration as end:
        if end.value != winners_in(record):
            raise RsoError(f"search {search.seed} has another winner") from None
    for run in random.Random(search.path).sample(runs, min(len(runs), FEWEST_REPLAYS)):
        (result,) = compute([_trial(run)])
        stored, fresh = outcomes[_key(run)], outcome_of(run, result)
        if any(stored[name] != fresh[name] for name in ("episodes_crc32", "failure")):
            raise OtherEpisodes(f"seed {run.seed} of search {search.seed} has other episodes")
        read_later |= result.read_later
    return read_later
