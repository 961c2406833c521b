"""Find, save and set aside trials. No finished trial is ever overwritten.

A superseded file is set aside, and comes back when its code does.
The files that `results/trials/<folder>/seed3.csv` has superseded are in
`results/superseded/<folder>/seed3/`, each named by its code and its record.
Those that a forced rerun has replaced lie there too, but never come back.

At one path, a file that holds more takes the place of one that holds less: a trial with its
episodes that of a short one, and a longer search that of a shorter.
"""

import json
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from fnmatch import fnmatch
from pathlib import Path

from rso.errors import RsoError
from rso.learners.trials import Result
from rso.storage import trial_file
from rso.storage.measures import Measured, measure, measured_in, short_rows
from rso.storage.trial import Stored, Trial, makers_of, parts_of
from rso.storage.trial_file import TRIALS, Record, extent, record_of, staged, table_path
from rso.usercode.fingerprint import digest, versions_of

SUPERSEDED = "results/superseded"
_REPLACED = "replaced-"  # begins the name of a file that never counts again

# The keys of a record that can differ between two files with the same results, in the same place.
_NOT_OF_THE_RESULTS = {"format", "short", "bytes", "crc32", "setting", "pieces", "parts", "files"}


class Status(Enum):
    FINISHED = auto()
    SET_ASIDE = auto()  # finished, but set aside since
    PARTIAL = auto()  # a trial without the episodes that are wanted, or a search that must go on
    SUPERSEDED = auto()  # there is a result, but of other code
    MISSING = auto()


def look_for(wanted: Stored) -> tuple[Status, str | None, Record | None]:
    """Return a status and, if today's code made any file, the fullest one and its record."""
    own = record_of(wanted.path)  # reads only the file's end
    if own and wanted.is_served_by(own):
        return Status.FINISHED, wanted.path, own
    others = {str(path): record_of(path) for path in superseded_files(wanted.path)}
    records = {path: record for path, record in {wanted.path: own, **others}.items() if record}
    current = [path for path in records if wanted.is_described_by(records[path])]
    if not current:
        return (Status.SUPERSEDED if records else Status.MISSING), None, None
    fullest = max(current, key=lambda path: extent(records[path]))
    is_enough = wanted.holds_all_wanted(records[fullest])
    return Status.SET_ASIDE if is_enough else Status.PARTIAL, fullest, records[fullest]


def is_finished(wanted: Stored) -> bool:
    record = record_of(wanted.path)
    return record is not None and wanted.is_served_by(record)


def superseded_files(path: str | Path, root: Path = Path()) -> list[Path]:
    """List the files that were once at this path, and can come back."""
    folder = os.path.join(root, _superseded_folder(path))  # noqa: PTH118, as most are not there
    files = sorted(Path(folder).glob("*.csv")) if os.access(folder, os.F_OK) else []
    return [file for file in files if not file.name.startswith(_REPLACED)]


def made_by(code: str | None, path: str, root: Path = Path()) -> Iterator[Path]:
    """Find the files, at a trial's path or once there, that this code made. None is any code."""
    for file in [root / path, *superseded_files(path, root)]:
        record = record_of(file)
        if record and (code is None or code in dict(makers_of(record))):
            yield file


def read(wanted: Stored) -> tuple[bytes, Record]:
    """Read the rows and the record of a finished trial or search."""
    with suppress(RsoError):
        rows, record = trial_file.verified(wanted.path)
        if wanted.is_served_by(record):
            return rows, record
    # A job that computes a short trial's episodes has moved it aside, or has just finished.
    status, path, _ = look_for(wanted)
    rows, record = trial_file.verified(path or wanted.path)
    if status not in (Status.FINISHED, Status.SET_ASIDE):
        raise RsoError(f"{wanted.path} is not what this run planned. Run again.")
    return rows, record


def read_measures(trial: Trial, scored_by: str) -> tuple[Measured, Record]:
    """Measure a finished trial. A short one gets the same numbers with or without episodes."""
    rows, record = read(trial)
    if trial.is_short:
        return measured_in(as_short(rows, record), scored_by), record
    episodes, trained = trial_file.numbers_in(rows)
    return measure(episodes, trained, scored_by, _is_in_steps(record["setting"])), record


def as_short(rows: bytes, record: Record) -> bytes:
    """Return the rows of a trial's short file, from either kind of file."""
    if not rows.startswith(trial_file.HEADER.encode()):
        return rows
    return short_rows(*trial_file.numbers_in(rows), _is_in_steps(record["setting"]))


def rows_for(trial: Trial, result: Result) -> bytes:
    """Format a result as the trial wants it stored."""
    if not trial.is_short:
        return trial_file.rows_of(result.episodes, result.trained)
    episodes = trial_file.as_stored(result.episodes, result.trained)
    return short_rows(episodes, result.trained, _is_in_steps(trial.identity))


def _is_in_steps(setting: Mapping[str, object]) -> bool:
    return bool(setting.get("train_steps"))


def save(trial: Trial, result: Result) -> None:
    """Write a trial's file, and its table if it keeps one."""
    found: Record = {
        "diverged": result.diverged,
        "value_bias": result.value_bias,
        "episodes_crc32": trial_file.checksum_of(result.episodes),
    }
    optional = {
        "short": trial.is_short,
        "snapshots": result.snapshots,
        "blind": result.blind,
        "could_not_learn": result.could_not_learn,
    }
    found |= {key: value for key, value in optional.items() if value}
    table = None if result.table is None else trial_file.table_bytes(result.table)
    write(trial, rows_for(trial, result), result.read_later, found, table)


def write(
    made: Stored,
    rows: bytes,
    read_later: Mapping[str, str],
    found: Record,
    table: bytes | None = None,
) -> None:
    """Write a file, whose record says what made it and then what was `found`."""
    packages = versions_of([*made.files, *read_later])
    record = {
        "setting": made.identity,
        "seed": made.seed,
        "code": made.code,
        "parts": parts_of(made.setting),
        "files": made.files,
        "read_later": read_later,
        "versions": {**trial_file.versions(), **made.setting.task.loaded.libraries, **packages},
    }
    _put(made.path, trial_file.with_checksums(rows, record | found, table), table)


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


def retire(path: str) -> None:
    """Set aside all of a trial's files for good, as they rest on something that rso cannot see."""
    set_aside(path)
    for file in superseded_files(path):
        for each in filter(Path.exists, (file, table_path(file))):
            each.replace(each.with_name(_REPLACED + each.name))


def bring_back(place: str | Path, path: str) -> None:
    """Put a file that was set aside back at its trial's path."""
    table = table_path(place)
    _put(path, Path(place).read_bytes(), table.read_bytes() if table.exists() else None)


def tidy(trials: Sequence[Trial]) -> None:
    """Set aside what other code left beside a setting's finished trials, for other seeds."""
    first, finished = trials[0], {f"seed{trial.seed}.csv" for trial in trials}
    folder = Path(first.path).parent
    for name in set(os.listdir(folder)) - finished:  # noqa: PTH208
        record = record_of(folder / name) if fnmatch(name, "seed*.csv") else None
        if record and not first.is_described_by(record | {"seed": first.seed}):
            set_aside(folder / name)


def remove(path: Path) -> None:
    """Delete a trial file with its table."""
    path.unlink(missing_ok=True)
    table_path(path).unlink(missing_ok=True)


def _put(path: str, content: bytes, table: bytes | None) -> None:
    """Write a trial's files. A reader sees the old trial, none or the new, never a mix."""
    old, new = record_of(path), trial_file.record_in(content)
    is_extension = old is not None and extent(old) != extent(new) and _share_a_maker(old, new)
    if old and is_extension and extent(old) > extent(new):
        return
    file, table_file = staged(content), staged(table) if table else None
    if not old:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        if table:  # a file that lacks its table must not be made whole by another's
            Path(path).unlink(missing_ok=True)
    elif not (is_extension or Path(path).read_bytes() == content):
        set_aside(path)
    if table_file:
        table_file.replace(table_path(path))
    file.replace(path)
    if os.access(_superseded_folder(path), os.F_OK):
        _remove_what_it_covers(path, new)


def _remove_what_it_covers(path: str, record: Record) -> None:
    """Delete the files set aside that are this very file, or that hold only a part of it."""
    twin = _superseded_path(path, record)
    remove(twin)
    remove(twin.with_name(_REPLACED + twin.name))
    for other in superseded_files(path):
        if (
            (its := record_of(other))
            and extent(its) < extent(record)
            and _share_a_maker(its, record)
        ):
            remove(other)
    with suppress(OSError):
        twin.parent.rmdir()


def _share_a_maker(first: Record, second: Record) -> bool:
    return any(maker in makers_of(second) for maker in makers_of(first))


def _superseded_folder(path: str | Path) -> str:
    return SUPERSEDED + str(path).removeprefix(TRIALS).removesuffix(".csv")


def _superseded_path(path: str | Path, record: Record) -> Path:
    return Path(
        _superseded_folder(path), f"{record['code']}-{digest([json.dumps(record)])[:8]}.csv"
    )


def digest_of(record: Record) -> str:
    """Fingerprint what a trial's file tells. A short file and its full one get the same."""
    told = [value for key, value in record.items() if key not in _NOT_OF_THE_RESULTS]
    return digest([repr([told, record.get("episodes_crc32", record["crc32"])])])
