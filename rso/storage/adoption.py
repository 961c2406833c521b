"""`rso adopt`: keep trials that other code made, if today's code gives the same episodes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.learners.trials import Result
from rso.storage import store, trial_file
from rso.storage.computing import compute
from rso.storage.edits import edited_since, pieces_of
from rso.storage.rounding import changed_rounding
from rso.storage.store import SUPERSEDED, Status
from rso.storage.trial import Trial
from rso.storage.trial_file import TRIALS, Record, is_short, record_of, table_path

SAMPLE = 3  # seeds of each setting


@dataclass
class Version:
    """The files of one setting that one earlier version of the code made."""

    files: dict[Trial, Path] = field(default_factory=dict)  # a short trial for a short file
    edits: set[str] = field(default_factory=set)  # the pieces of its code that have changed
    difference: str | None = None  # how today's code gives other results, if it was seen to
    replayed: list[int] = field(default_factory=list)  # seeds
    read_later: dict[str, str] = field(default_factory=dict)  # by those replays

    def count_short(self) -> int:
        return sum(trial.is_short for trial in self.files)


class Survey(NamedTuple):
    """What is stored of one setting."""

    setting: Setting
    superseded: set[int]  # seeds
    versions: list[Version]

    def suspects(self) -> list[frozenset[str]]:
        """List, for each version that differs, the edits of which one must be the cause."""
        harmless = {edit for each in self.versions if not each.difference for edit in each.edits}
        return [frozenset(each.edits - harmless) for each in self.versions if each.difference]


class Outcome(NamedTuple):
    setting: Setting
    trials: int
    refusal: str | None = None


def survey(setting: Setting) -> Survey:
    """Sort a setting's files by version. Trials that were computed again show what differs."""
    superseded = set()
    versions: dict[str, Version] = defaultdict(Version)
    for trial in _stored_trials(setting):
        status, place, today = store.look_for(trial)
        if status is Status.SUPERSEDED:
            superseded.add(trial.seed)
        for path, record in _earlier_files(trial):
            version = versions[json.dumps([record[k] for k in ("code", "read_later", "versions")])]
            version.edits |= edited_since(record, setting)
            version.difference = version.difference or changed_rounding(record, setting)
            if place and today and not _have_same_results(place, today, path, record):
                version.difference = f"seed {trial.seed} differs now that it was computed again"
            elif not store.look_for(stored := trial if is_short(record) else trial.full)[2]:
                version.files.setdefault(stored, path)
                superseded.add(trial.seed)
    return Survey(setting, superseded, list(versions.values()))


def replay(found: Survey) -> None:
    """Replay a sample of each version that has superseded trials, and note where it differs."""
    results: dict[Trial, Result] = {}
    for version in found.versions:
        trials = list(version.files)
        if version.difference or not trials:
            continue
        places = {place * (len(trials) - 1) // (SAMPLE - 1) for place in range(SAMPLE)}
        try:
            for trial in (trials[place] for place in sorted(places)):
                if trial not in results:
                    (results[trial],) = compute([trial])
                _compare(trial, version.files[trial], results[trial])
                version.replayed.append(trial.seed)
                version.read_later |= results[trial].read_later
        except RsoError as error:
            version.difference = str(error)


def adopt(surveys: Sequence[Survey]) -> Iterator[Outcome]:
    """Keep the replayed versions, except those with an edit that changed any setting's results."""
    harmed = _harmful_edits(surveys)
    for found in surveys:
        waiting, refusals = set(found.superseded), []
        for version in sorted(found.versions, key=Version.count_short):
            if not (trials := [trial for trial in version.files if trial.seed in waiting]):
                continue
            if version.difference:
                refusals.append(version.difference)
            elif shared := version.edits & harmed.keys():
                refusals.append(f"the same edit changes {harmed[min(shared)].folder}")
            else:
                try:
                    for trial in trials:
                        _take_over(trial, version)
                        waiting.discard(trial.seed)
                except RsoError as error:
                    refusals.append(str(error))
        if kept := len(found.superseded) - len(waiting):
            yield Outcome(found.setting, kept)
        if waiting:
            refusal = refusals[0] if refusals else "they are another setting's"
            yield Outcome(found.setting, len(waiting), refusal)


def _harmful_edits(surveys: Sequence[Survey]) -> dict[str, Setting]:
    """Give each edit that may have changed results, with a setting where it did.

    A difference that fewer edits explain as well is no evidence against the other edits.
    """
    suspects = {edits: found.setting for found in surveys for edits in found.suspects() if edits}
    return {
        edit: setting
        for edits, setting in suspects.items()
        if not any(fewer < edits for fewer in suspects)
        for edit in edits
    }


def _stored_trials(setting: Setting) -> Iterable[Trial]:
    """Give a short trial for every seed that has a file, whether or not a study asks for it now."""
    places = [p for root in (TRIALS, SUPERSEDED) for p in Path(root, setting.folder).glob("seed*")]
    numbers = {place.stem.removeprefix("seed") for place in places}
    seeds = sorted(map(int, filter(str.isdigit, numbers)))
    return (Trial.of(setting, seed, is_short=True) for seed in seeds)


def _have_same_results(first: str, of_first: Record, second: Path, of_second: Record) -> bool:
    if is_short(of_first) == is_short(of_second):
        return of_first["crc32"] == of_second["crc32"]
    rows = (store.as_short(*trial_file.verified(path)) for path in (first, second))
    return next(rows) == next(rows)


def _earlier_files(trial: Trial) -> Iterator[tuple[Path, Record]]:
    for path in [Path(trial.path), *store.superseded_files(trial.path)]:
        record = record_of(path)
        if record and trial.has_setting_of(record) and not trial.is_described_by(record):
            yield path, record


def _compare(trial: Trial, path: Path, result: Result) -> None:
    """Refuse a stored trial that differs from its replay, and say where."""
    rows, record = trial_file.verified(path)
    stored, fresh = rows.splitlines(), store.rows_for(trial, result).splitlines()
    if trial.is_short:
        if (stored, record["episodes_crc32"]) != (fresh, trial_file.checksum_of(result.episodes)):
            raise RsoError(f"seed {trial.seed} has other episodes")
    elif stored != fresh:
        pairs = zip([*stored, b"test,last"], [*fresh, b""], strict=False)
        phase, episode = next(old for old, new in pairs if old != new).decode().split(",")[:2]
        raise RsoError(f"seed {record['seed']} differs from {phase} episode {episode} on")
    if result.diverged != record["diverged"]:
        now = "diverges" if result.diverged else "no longer diverges"
        raise RsoError(f"seed {record['seed']} {now}")
    if result.snapshots != record.get("snapshots"):
        raise RsoError(f"seed {record['seed']} has other snapshots")
    if result.table is not None:
        table = trial_file.verified_table(path, record)
        if (table.shape, table.tobytes()) != (result.table.shape, result.table.tobytes()):
            raise RsoError(f"seed {record['seed']} learns another table")


def _take_over(trial: Trial, version: Version) -> None:
    """Note today's code in a trial's record. The code that ran stays there, for an undone edit."""
    path = version.files[trial]
    rows, record = trial_file.verified(path)
    note = {
        "code": trial.code,
        "pieces": pieces_of(trial.setting),
        "read_later": version.read_later,
        "versions": trial_file.versions(),
        "replayed": version.replayed,
    }
    table = None
    if trial.setting.budget.keep_table:
        trial_file.verified_table(path, record)
        table = table_path(path).read_bytes()
    content = trial_file.sealed(rows, record | {"adopted": [*record["adopted"], note]}, table)
    if path != Path(trial.path):
        store.bring_back(path, trial.path)
    trial_file.staged(content).replace(trial.path)
