"""The format of a trial's file. docs/results.md describes it."""

import io
import json
import os
import platform
import re
import uuid
import zlib
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rso import __version__
from rso.errors import RsoError
from rso.storage.measures import Episodes

FORMAT = 4
TRIALS = "results/trials"
PARTIAL = f"{TRIALS}/.partial"  # files that are being written
HEADER = "phase,episode,steps,return,truncated,gap,provenance\n"

Record = dict[str, Any]

_NUMBERS = HEADER.split(",")[2:-1]
_FORMAT_1_DEFAULTS: Record = {
    "diverged": False,
    "value_bias": None,
    "read_later": {},
    "adopted": [],
}
_NEEDED = {"format", "setting", "seed", "code", "versions", "bytes", "crc32"}
_RECORD_STARTS = b',"{""format""'
_USUAL_RECORD = 4096  # bytes, at most


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("gymnasium", "numba", "numpy")}
    return {"rso": __version__, "python": platform.python_version(), **libraries}


def trial_path(folder: str, seed: int | str) -> str:
    return f"{TRIALS}/{folder}/seed{seed}.csv"


def table_path(path: str | Path) -> Path:
    """Return the path of a trial file's table, whether or not it has one."""
    return Path(path).with_name(re.sub("^seed", "table", Path(path).stem) + ".npy")


def rows_of(episodes: np.ndarray, trained: int) -> bytes:
    """Format episodes as CSV. It is one call, as it holds the GIL while other trials wait."""
    returns = episodes["return"]
    whole = bool((np.abs(returns) < 2**53).all() and (returns == np.rint(returns)).all())
    values: list[Any] = [None] * (4 * len(episodes))
    values[0::4] = episodes["steps"].tolist()
    values[1::4] = (returns.astype(np.int64) if whole else returns).tolist()
    values[2::4] = episodes["truncated"].tolist()
    values[3::4] = episodes["gap"].tolist()
    return (_template(trained, len(episodes) - trained) % tuple(values)).encode()


@lru_cache(maxsize=4)
def _template(train: int, test: int) -> str:
    phases = (("train", train), ("test", test))
    rows = (f"{phase},{i + 1},%d,%r,%d,%.4g," for phase, count in phases for i in range(count))
    return HEADER + "\n".join(rows)


def as_stored(episodes: np.ndarray, trained: int) -> Episodes:
    """Return the columns as a full file would give them back. Only tests' gaps are measured."""
    columns = {name: episodes[name].astype(float) for name in _NUMBERS}
    gaps = columns["gap"][trained:]
    gaps[:] = ("%.4g " * len(gaps) % tuple(gaps.tolist())).split()
    return columns


@np.errstate(all="ignore")
def checksum_of(episodes: np.ndarray) -> int:
    """Return a checksum of the episodes themselves, which a short file has too."""
    columns = episodes["steps"], episodes["return"], episodes["gap"].astype(np.float32)
    return zlib.crc32(b"".join(column.tobytes() for column in columns))


def has_episodes(record: Record) -> bool:
    return not record.get("short")


def extent(record: Record) -> tuple[int, ...]:
    """Measure how much a file holds. Of two that the same code made, the larger serves for both."""
    return has_episodes(record), record.get("runs", 0), len(record.get("winners", ()))


def table_bytes(table: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), table)
    return buffer.getvalue()


def with_checksums(rows: bytes, record: Record, table: bytes | None) -> bytes:
    """Join the rows and the record, adding the lengths and checksums that show a file is whole."""
    sums = {"table_bytes": len(table), "table_crc32": zlib.crc32(table)} if table else {}
    record = {"format": FORMAT, **record, **sums, "bytes": len(rows), "crc32": zlib.crc32(rows)}
    cell = json.dumps(record).replace('"', '""')
    return rows + f'"{cell}"\n'.encode()


def staged(content: bytes) -> Path:
    """Write the content to a new file, ready to be renamed into place."""
    if not os.access(PARTIAL, os.F_OK):
        Path(PARTIAL).mkdir(parents=True, exist_ok=True)
    path = Path(PARTIAL, uuid.uuid4().hex)
    try:
        path.write_bytes(content)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return path


def record_of(path: str | Path) -> Record | None:
    """Read the record that ends a trial file. None if it or its table is missing or cut short."""
    try:
        file = os.open(path, os.O_RDONLY)
    except FileNotFoundError:
        return None
    try:
        size = os.fstat(file).st_size
        end = os.pread(file, _USUAL_RECORD, max(0, size - _USUAL_RECORD))
        end = end if _RECORD_STARTS in end else os.pread(file, size, 0)
    finally:
        os.close(file)
    return _if_whole(end, size, path)


def record_in(end: bytes) -> Record:
    """Parse the record at the end of a file's content, or raise a ValueError."""
    cell = end[end.rindex(_RECORD_STARTS) + 2 : -2]
    return _FORMAT_1_DEFAULTS | json.loads(cell.replace(b'""', b'"').decode())


def _if_whole(end: bytes, size: int, path: str | Path) -> Record | None:
    """Return the record at the end of a file of this size, unless something is cut short."""
    try:
        record = record_in(end)
    except ValueError:
        return None
    if record["format"] > FORMAT:
        raise RsoError(f"{path} is in format {record['format']}, which needs a newer rso")
    start = size - len(end) + end.rindex(_RECORD_STARTS) + 1
    if not (record.keys() >= _NEEDED and record["bytes"] == start and end.endswith(b'"\n')):
        return None
    if record["setting"].get("keep_table"):
        found = table.stat().st_size if (table := table_path(path)).exists() else None
        if found is None or found != record.get("table_bytes", found):
            return None
    return record


def verified(path: str | Path) -> tuple[bytes, Record]:
    """Read a trial file's rows and record, and check every byte of the rows."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123, as it takes half the time
            content = file.read()
    except FileNotFoundError:
        content = b""
    record = _if_whole(content, len(content), path)
    rows = content[: record["bytes"]] if record else b""
    if record is None or zlib.crc32(rows) != record["crc32"]:
        raise _damaged(path)
    return rows, record


def verified_table(path: str | Path, record: Record | None = None) -> np.ndarray:
    """Read and check the table beside a trial file, whose record may be at hand already."""
    record, table = record or verified(path)[1], table_path(path)
    content = table.read_bytes()
    if record.get("table_crc32", checksum := zlib.crc32(content)) != checksum:
        raise _damaged(table)
    try:
        return np.load(io.BytesIO(content))
    except (ValueError, EOFError):  # format 1 has no checksum for it
        raise _damaged(table) from None


def _damaged(path: str | Path) -> RsoError:
    return RsoError(f"{path} is damaged or missing. Delete it and run again to recompute it.")


def episodes_in(rows: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(rows), usecols=range(6), dtype={"return": float, "gap": float})


def numbers_in(rows: bytes) -> tuple[Episodes, int]:
    """Parse a full file's numbers alone, which is faster, and count the training episodes."""
    if not rows.startswith(HEADER.encode()):
        raise RsoError("this needs every episode of its trials, so remove `keep_episodes: false`")
    # Unlike pandas by default, NumPy reads back the very numbers that were written.
    numbers = np.loadtxt(io.BytesIO(rows), delimiter=",", skiprows=1, usecols=range(2, 6), ndmin=2)
    return dict(zip(_NUMBERS, numbers.T.copy(), strict=True)), rows.count(b"\ntrain,")
