"""The trial file: write it, check it and read it. docs/results.md describes the format."""

import csv
import io
import json
import mmap
import platform
import zlib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rso import __version__
from rso.config.setting import Setting
from rso.errors import RsoError

FORMAT = 1
TRIALS = "results/trials"
HEADER = "phase,episode,steps,return,truncated,gap,provenance\n"


@dataclass(frozen=True)
class Trial:
    setting: Setting
    seed: int
    code: str  # the fingerprint of the code that runs it

    @property
    def path(self) -> str:
        return f"{TRIALS}/{self.setting.folder}/seed{self.seed}.csv"

    @property
    def table_path(self) -> str:
        return f"{TRIALS}/{self.setting.folder}/table{self.seed}.npy"

    @property
    def identity(self) -> dict[str, Any]:
        return {"setting": self.setting.identity, "seed": self.seed, "code": self.code}


@cache
def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("gymnasium", "numba", "numpy")}
    return {"rso": __version__, "python": platform.python_version(), **libraries}


def write_atomically(path: str | Path, content: bytes) -> None:
    """A reader sees the old file or the new one. What a crash leaves, the next attempt reuses."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def write_trial(trial: Trial, episodes: np.ndarray, table: np.ndarray | None = None) -> None:
    if table is not None:
        Path(trial.path).unlink(missing_ok=True)  # so that it never vouches for another's table
        np.save(buffer := io.BytesIO(), table)
        write_atomically(trial.table_path, buffer.getvalue())
    body = _rows(trial.setting, episodes).encode()
    record = {"format": FORMAT, **trial.identity, "versions": versions()}
    record |= {"bytes": len(body), "crc32": zlib.crc32(body)}
    cell = json.dumps(record).replace('"', '""')
    write_atomically(trial.path, body + f'"{cell}"\n'.encode())


def _rows(setting: Setting, episodes: np.ndarray) -> str:
    """All rows in one formatting call, because this holds the GIL while other trials wait."""
    returns = episodes["return"]
    whole = bool((np.abs(returns) < 2**53).all() and (returns == np.rint(returns)).all())
    values: list[Any] = [None] * (4 * len(episodes))
    values[0::4] = episodes["steps"].tolist()
    values[1::4] = (returns.astype(np.int64) if whole else returns).tolist()
    values[2::4] = episodes["truncated"].tolist()
    values[3::4] = episodes["gap"].tolist()
    return _template(setting.train_episodes, setting.test_episodes) % tuple(values)


@lru_cache(maxsize=4)
def _template(train: int, test: int) -> str:
    phases = (("train", train), ("test", test))
    rows = (f"{phase},{i + 1},%d,%r,%d,%.4g," for phase, count in phases for i in range(count))
    return HEADER + "\n".join(rows)


def provenance(path: str | Path) -> dict[str, Any] | None:
    """The record that ends a trial file, or None if the file is missing or not of its length."""
    try:
        with (
            Path(path).open("rb") as file,
            mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data,
        ):
            start = data.rfind(b',"{""format""') + 1
            ending = data[start:].decode() if start else ""
        record = json.loads(next(csv.reader([ending]))[0])
    except (FileNotFoundError, ValueError, IndexError, csv.Error):
        return None
    if record["format"] > FORMAT:
        raise RsoError(f"{path} is in format {record['format']}, which needs a newer rso")
    return record if record.get("bytes") == start and ending.endswith('"\n') else None


def _vouches(record: dict[str, Any] | None, trial: Trial) -> bool:
    return record is not None and trial.identity.items() <= record.items()


def is_finished(trial: Trial) -> bool:
    """Whether the file is there, whole, and made by today's code. Reads only its end."""
    if trial.setting.keep_table and not Path(trial.table_path).exists():
        return False
    return _vouches(provenance(trial.path), trial)


def verified(path: str | Path) -> tuple[bytes, dict[str, Any]]:
    """A trial file's rows and record, after checking every byte of the rows."""
    record = provenance(path)
    rows = Path(path).read_bytes()[: record["bytes"]] if record else b""
    if record is None or zlib.crc32(rows) != record.get("crc32"):
        raise RsoError(f"{path} is damaged or missing. Delete it and run again to recompute it.")
    return rows, record


def read_trial(trial: Trial) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The numbers of each episode, training first, and the file's record."""
    rows, record = verified(trial.path)
    if not _vouches(record, trial):
        raise RsoError(f"{trial.path} comes from other code than this run's. Run again.")
    numbers = ["steps", "return", "truncated", "gap"]
    return pd.read_csv(io.BytesIO(rows), usecols=numbers, dtype=float, na_filter=False), record
