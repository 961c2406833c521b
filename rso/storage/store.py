"""Find, save and set aside trials. No finished trial is ever overwritten.

A superseded file is set aside, and comes back when its code does.
The files that `results/trials/<folder>/seed3.csv` has superseded are in
`results/superseded/<folder>/seed3/`, each named by its code and its record.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from rso.errors import RsoError
from rso.learners.trials import Result
from rso.storage import trial_file
from rso.storage.edits import pieces_of
from rso.storage.trial import Trial
from rso.storage.trial_file import TRIALS, Record, record_of, staged, table_path
from rso.usercode.fingerprint import digest, versions_of

SUPERSEDED = "results/superseded"


class Status(Enum):
    FINISHED = auto()
    SET_ASIDE = auto()  # finished, but set aside since
    SUPERSEDED = auto()  # there is a result, but of other code
    MISSING = auto()


def look_for(trial: Trial) -> tuple[Status, Path | None, Record | None]:
    """Give a trial's status and, if there is a file that counts, that file and its record."""
    status = Status.MISSING
    if record := record_of(trial.path):  # reads only the file's end
        if trial.is_described_by(record):
            return Status.FINISHED, Path(trial.path), record
        status = Status.SUPERSEDED
    for path in superseded_files(trial.path):
        if record := record_of(path):
            if trial.is_described_by(record):
                return Status.SET_ASIDE, path, record
            status = Status.SUPERSEDED
    return status, None, None


def is_finished(trial: Trial) -> bool:
    record = record_of(trial.path)
    return record is not None and trial.is_described_by(record)


def superseded_files(path: str | Path, root: Path = Path()) -> list[Path]:
    """List the files that were once at this path."""
    return sorted((root / _superseded_folder(path)).glob("*.csv"))


def made_by(code: str | None, path: str, root: Path = Path()) -> Iterator[Path]:
    """Find the files, at a trial's path or once there, that this code made. None is any code."""
    for file in [root / path, *superseded_files(path, root)]:
        if record := record_of(file):
            codes = [version["code"] for version in (record, *record["adopted"])]
            if code is None or code in codes:
                yield file


def read(trial: Trial) -> tuple[bytes, Record]:
    """Read a finished trial's rows and record."""
    rows, record = trial_file.verified(trial.path)
    if not trial.is_described_by(record):
        raise RsoError(f"{trial.path} comes from other code than this run's. Run again.")
    return rows, record


def save(trial: Trial, result: Result) -> None:
    """Write a trial's file, and its table if it keeps one."""
    packages = versions_of([*trial.files, *result.read_later])
    record = {
        "setting": trial.setting.identity,
        "seed": trial.seed,
        "code": trial.code,
        "pieces": pieces_of(trial.setting),
        "files": trial.files,
        "read_later": result.read_later,
        "versions": {**trial_file.versions(), **trial.setting.task.loaded.libraries, **packages},
        "diverged": result.diverged,
        "value_bias": result.value_bias,
    }
    if result.snapshots:
        record["snapshots"] = result.snapshots
    if result.blind:
        record["blind"] = result.blind
    table = None if result.table is None else trial_file.table_bytes(result.table)
    content = trial_file.sealed(trial_file.rows_of(result.episodes, result.trained), record, table)
    _put(trial.path, staged(content), staged(table) if table else None)


def set_aside(path: str | Path) -> None:
    """Move a trial file among the superseded. One that is cut short is worth nothing, and stays."""
    if record := record_of(path):
        place = _superseded_path(path, record)
        place.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # another process was quicker
            # The table is copied, so that one of the two places is whole at every moment.
            if record["setting"].get("keep_table"):
                shutil.copyfile(table_path(path), table_path(place))
            shutil.move(path, place)
            table_path(path).unlink(missing_ok=True)


def bring_back(place: Path, path: str) -> None:
    """Put a file that was set aside back at its trial's path."""
    table = table_path(place)
    _put(path, staged(place.read_bytes()), staged(table.read_bytes()) if table.exists() else None)


def tidy(trial: Trial) -> None:
    """Set aside what other code left in a trial's folder, for seeds that no study asks for now."""
    for path in Path(trial.path).parent.glob("seed*.csv"):
        record = record_of(path)
        if record and not trial.is_described_by(record | {"seed": trial.seed}):
            set_aside(path)


def remove(path: Path) -> None:
    """Delete a trial file with its table."""
    path.unlink(missing_ok=True)
    table_path(path).unlink(missing_ok=True)


def _put(path: str, file: Path, table: Path | None) -> None:
    """Move staged files into place. A reader sees the old trial, none or the new, never a mix."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    if not (record_of(path) and Path(path).read_bytes() == file.read_bytes()):
        set_aside(path)
        if table:  # a file that lacks its table must not be made whole by another's
            Path(path).unlink(missing_ok=True)
    if table:
        table.replace(table_path(path))
    file.replace(path)
    if _superseded_folder(path).exists() and (record := record_of(path)):
        remove(_superseded_path(path, record))  # the very same trial
        with suppress(OSError):
            _superseded_folder(path).rmdir()


def _superseded_folder(path: str | Path) -> Path:
    return Path(SUPERSEDED + str(path).removeprefix(TRIALS).removesuffix(".csv"))


def _superseded_path(path: str | Path, record: Record) -> Path:
    return _superseded_folder(path) / f"{record['code']}-{digest_of(record)[:8]}.csv"


def digest_of(record: Record) -> str:
    """Fingerprint a trial file's whole content."""
    return digest([json.dumps(record)])
