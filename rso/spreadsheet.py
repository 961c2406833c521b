"""CSV files: those that people edit, as they or a spreadsheet save them, and rso's own tables."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from rso.errors import RsoError
from rso.keys import text_of

MAX_BYTES = 500_000_000  # after unzipping
_ROWS_ABOVE_THE_HEADER = 50
# In these two, %s is a point or a comma.
_UNCLEAR = r"(?m)^[-+−]?[1-9]\d{0,2}[%s]\d{3}$"  # as in 1,200
_DECIMAL = r"(?m)^[-+−]?(?:\d+[%s](?:\d{1,2}|\d{4,})|(?:0|\d{4,}|\d{1,3}\D\d{3})[%s]\d+)$"
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}([,.'\s])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?")
_stripped = lru_cache(maxsize=4096)(str.strip)  # equal cells share one string, which saves memory

QUICK_LOOK = "quick_look"

_NAMES = ["operator", "target", "method", "versus", "versus_method", "operator_name", "study"]
_LABELS = ["setting", "task", "task_name", "environment_name", "panel", "code", "note", "tuned"]
_TEXT = [*_NAMES, *_LABELS, "beta", "initial_q", "bins", "tiles", "hidden"]


class NoHeader(RsoError):
    """No row has all the columns that are needed."""


@dataclass(frozen=True)
class Sheet:
    """A table whose cells know their place in a file.

    Attributes:
        rows: The number of each row in the file.
        columns: Arrays of text, or of numbers if the source had types.
    """

    path: str
    rows: np.ndarray
    columns: dict[str, np.ndarray]
    separator: str = ","

    @cached_property
    def cells(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns, index=self.rows)

    def only(self, kept: np.ndarray) -> Self:
        columns = {name: cells[kept] for name, cells in self.columns.items()}
        return replace(self, rows=self.rows[kept], columns=columns)

    def fault(self, row: int, column: str, problem: str) -> RsoError:
        cell = self.columns[column].item(self.rows.searchsorted(row))
        return RsoError(f"{self.path}: row {row}, column {column}: {cell!r:.80} {problem}")

    def refuse(self, is_bad: np.ndarray, column: str, problem: str) -> None:
        if is_bad.any():
            raise self.fault(self.rows[is_bad.argmax()], column, problem)

    def numbers(self, column: str, missing: Collection[str] = ()) -> np.ndarray:
        """Read a column with a decimal point or a decimal comma. The `missing` words give NaN."""
        cells = self.columns[column]
        if cells.dtype == object:
            self._refuse_unclear_marks(column)
        try:
            values = cells.astype(float)
        except ValueError:
            values = np.fromiter(map(_number, cells), float, len(cells))
        is_bad = ~np.isfinite(values)
        values[is_bad] = np.nan
        is_bad[is_bad] = [str(cell).lower() not in missing for cell in cells[is_bad]]
        self.refuse(is_bad, column, "must be a finite number, such as 1234.5")
        return values + 0.0

    def counts(self, column: str) -> np.ndarray:
        """Read a column of whole numbers, whose thousands may be set off."""
        if self.columns[column].dtype.kind != "f":
            with suppress(ValueError, OverflowError):
                return self.columns[column].astype(np.int64)
        codes, cells = pd.factorize(self.columns[column], use_na_sentinel=False)
        digits = [re.sub(r"[.,]0+$", "", _ungrouped(str(cell))) for cell in cells]
        is_bad = np.array([not re.fullmatch(r"[-+]?\d{1,18}", each) for each in digits], bool)
        self.refuse(is_bad[codes], column, "must be a whole number")
        return np.array(digits, dtype=np.int64)[codes]

    def _refuse_unclear_marks(self, column: str) -> None:
        """Refuse 1,200 unless the column's other cells show that its mark is the decimal one."""
        text = "\n".join(cells := self.columns[column])
        # Where commas do not separate the cells, a point too can set off thousands.
        for mark in "," if self.separator == "," else ",.":
            if mark in text and (unclear := re.search(_UNCLEAR % mark, text)):
                shown = [each for each in ",." if re.search(_DECIMAL % (each, each), text)]
                if shown != [mark]:
                    problem = "may be a decimal or thousands; drop the separator, or add a last 0"
                    self.refuse(cells == unclear[0], column, problem)


def _number(cell: str) -> float:
    """Read a number in which a lone point or comma is the decimal mark. Other text gives NaN."""
    cell = cell.replace("−", "-")
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return _number(digits) if (digits := _ungrouped(cell)) != cell else np.nan


def _ungrouped(cell: str) -> str:
    """Drop the marks that set off thousands, as in 1,234.5 or 1 000 000."""
    match = _GROUPED.fullmatch(cell)
    return match[1].replace(match[2], "") + (match[3] or "") if match else cell


def contents(path: str | Path) -> bytes:
    """Read a file, and unzip it if its name ends in .gz."""
    try:
        with (gzip.open if str(path).endswith(".gz") else open)(path, "rb") as file:
            is_large = Path(path).stat().st_size > MAX_BYTES
            data = b"" if is_large else file.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise RsoError(f"cannot read {path}: {getattr(error, 'strerror', '') or error}") from None
    if is_large or len(data) > MAX_BYTES:
        raise RsoError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    return data


def read(path: str | Path, needed: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    """Read a file whose header has the `needed` columns, in any letter case and order.

    Those and the `optional` ones get their names as given here, and others keep theirs.
    """
    data = contents(path)
    try:
        separator, first, header = _header(data, needed, optional)
        names = _names(header, needed, optional)
        rows, cells = _below(data, separator, first, header)
    except UnicodeDecodeError:
        raise RsoError(f"{path} is not text in UTF-8; save as UTF-8 CSV") from None
    except RsoError as error:
        raise type(error)(f"{path}: {error}") from None
    except csv.Error as error:
        raise RsoError(f"{path}: {error}") from None
    columns = {name: column for name, column in zip(names, cells.T, strict=True) if name}
    return Sheet(str(path), rows, columns, separator)


def of_table(table: pd.DataFrame, needed: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    """Take a pandas table. Its rows are numbered as in a file with a header."""
    table = table.reset_index(drop=not any(table.index.names))
    names, columns = _names([str(name).strip() for name in table], needed, optional), {}
    for name, (_, cells) in zip(names, table.items(), strict=True):
        if pd.api.types.is_any_real_numeric_dtype(cells):
            columns[name] = cells.to_numpy(float if cells.hasnans else None)
        else:
            columns[name] = cells.astype(str).str.strip().fillna("").to_numpy(object)
    columns.pop("Unnamed: 0", None)  # an index that was saved and read again
    return Sheet("the table", np.arange(len(table)) + 2, columns)


@lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    return re.sub(r"[\s_]+", "_", name.strip().lower())


def _places(name: str, header: Sequence[str]) -> list[int]:
    """Find a column, whatever its letter case and spaces. A unit in brackets may follow."""
    name, cells = _plain(name), list(map(_plain, header))
    if name not in cells:
        cells = [cell.replace("[", "(").partition("(")[0].rstrip("_") for cell in cells]
    return [place for place, cell in enumerate(cells) if cell == name]


def _names(header: Sequence[str], needed: Sequence[str], optional: Sequence[str]) -> list[str]:
    """Give each column the name that the caller knows it by, if there is one."""
    names = list(header)
    for name in reversed([*needed, *optional]):
        places = [header.index(name)] if name in header else _places(name, header)
        if len(places) > 1:
            raise RsoError(f"{name} could be the column {' or '.join(header[p] for p in places)}")
        if places:
            names[places[0]] = name
    if absent := [name for name in needed if name not in names]:
        found = ", ".join(filter(None, header)) or "none"
        raise NoHeader(f"the header lacks the columns {', '.join(absent)}; it has {found:.600}")
    for name in filter(None, names):
        if names.count(name) > 1:
            raise RsoError(f"the header has the column {name} twice")
    return names


def _split(data: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig", newline="")
    for row, cells in enumerate(csv.reader(text, delimiter=separator, skipinitialspace=True), 1):
        yield row, [*map(_stripped, cells)]


def _header(
    data: bytes, needed: Sequence[str], optional: Sequence[str]
) -> tuple[str, int, list[str]]:
    """Find the separator, and the row and cells most like a header. A title may stand above it."""
    best, most = (",", 0, [""]), (0, 0, 0)
    for separator in ",;\t|":
        for row, cells in islice(_split(data, separator), _ROWS_ABOVE_THE_HEADER):
            has, also = (sum(bool(_places(n, cells)) for n in own) for own in (needed, optional))
            if has == len(needed) and has + also > 1:
                return separator, row, cells
            if (likeness := (has, also, sum(map(bool, cells)))) > most:
                best, most = (separator, row, cells), likeness
    return best


def _below(
    data: bytes, separator: str, first: int, header: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the numbers of the rows below the header, and their cells as (row, column)."""
    width, rows, flat = len(header), [], list[str]()
    for row, cells in islice(_split(data, separator), first, None):
        if len(cells) != width:
            if any(cells[width:]):
                problem = "has more cells than the header; is a decimal comma unquoted?"
                raise RsoError(f"row {row} {problem}")
            cells = (cells + [""] * width)[:width]
        if any(cells) and cells != header:
            rows.append(row)
            flat += cells
    if not rows:
        raise RsoError("there are no rows below the header")
    return np.array(rows), np.array(flat, dtype=object).reshape(-1, width)


def notice(scale: float) -> str:
    """Return the sentence that marks a quick look. It is empty at full size."""
    if scale >= 1:
        return ""
    return f"A quick look: scale = {text_of(scale)} of the full training and testing."


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a CSV file of ours. Names stay text, even `null` or `1`."""
    return pd.read_csv(path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=[""])


def write_table(table: pd.DataFrame, path: str | Path, scale: float, **options: Any) -> None:
    """Write a CSV file, and mark it if it is a quick look.

    The mark is a first column, because a line above the header would break every reader.
    """
    table = table.drop(columns=QUICK_LOOK, errors="ignore")
    if scale < 1:
        table.insert(0, QUICK_LOOK, f"scale={text_of(scale)}")
    # Without a byte order mark, a spreadsheet shows β as Î².
    table.to_csv(path, index=False, encoding="utf-8-sig", **options)


def scale_of(table: pd.DataFrame) -> float:
    return float(table[QUICK_LOOK].iloc[0].removeprefix("scale=")) if QUICK_LOOK in table else 1.0
