"""The format of a trial's file. docs/results.md describes it."""

import io
import json
import mmap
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

FORMAT = 2
TRIALS = "results/trials"
PARTIAL = f"{TRIALS}/.partial"  # files that are being written
HEADER = "phase,episode,steps,return,truncated,gap,provenance\n"

Record = dict[str, Any]

_FORMAT_1_DEFAULTS: Record = {
    "diverged": False,
    "value_bias": None,
    "read_later": {},
    "adopted": [],
}
_NEEDED = {"format", "setting", "seed", "code", "versions", "bytes", "crc32"}


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("gymnasium", "numba", "numpy")}
    return {"rso": __version__, "python": platform.python_version(), **libraries}


def table_path(path: str | Path) -> Path:
    """Give the path of a trial file's table, whether or not it has one."""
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


def table_bytes(table: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), table)
    return buffer.getvalue()


def sealed(rows: bytes, record: Record, table: bytes | None) -> bytes:
    """Join the rows and the record, adding the lengths and checksums that show a file is whole."""
    sums = {"table_bytes": len(table), "table_crc32": zlib.crc32(table)} if table else {}
    given = {key: value for key, value in record.items() if key != "format"}
    record = {"format": FORMAT, **given, **sums, "bytes": len(rows), "crc32": zlib.crc32(rows)}
    cell = json.dumps(record).replace('"', '""')
    return rows + f'"{cell}"\n'.encode()


def staged(content: bytes) -> Path:
    """Write the content to a new file, ready to be renamed into place."""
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
        with (
            Path(path).open("rb") as file,
            mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data,
        ):
            start = data.rfind(b',"{""format""') + 1
            ending = data[start:].decode() if start else ""
        record = json.loads(ending.removesuffix('"\n')[1:].replace('""', '"'))
    except (FileNotFoundError, ValueError):
        return None
    if record["format"] > FORMAT:
        raise RsoError(f"{path} is in format {record['format']}, which needs a newer rso")
    if not (record.keys() >= _NEEDED and record["bytes"] == start and ending.endswith('"\n')):
        return None
    if record["setting"].get("keep_table"):
        size = table.stat().st_size if (table := table_path(path)).exists() else None
        if size is None or size != record.get("table_bytes", size):
            return None
    return _FORMAT_1_DEFAULTS | record


def verified(path: str | Path) -> tuple[bytes, Record]:
    """Read a trial file's rows and record, and check every byte of the rows."""
    record = record_of(path)
    rows = Path(path).read_bytes()[: record["bytes"]] if record else b""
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


def numbers_in(rows: bytes) -> tuple[pd.DataFrame, int]:
    """Parse the measures alone, which is faster, and count the training episodes."""
    measures = pd.read_csv(io.BytesIO(rows), usecols=range(2, 6), dtype=float)
    return measures, rows.count(b"\ntrain,")
