"""The one reader of CSV files that people edit, as they or a spreadsheet save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from rso.errors import RsoError

MAX_BYTES = 100_000_000
_ROWS_ABOVE_THE_HEADER = 50
_GROUPED = r"[-+]?[1-9]\d{0,2}(?:%s\d{3})+"  # as in 10,000


class NoHeader(RsoError):
    """No row has all the columns that are needed."""


@dataclass(frozen=True)
class Sheet:
    path: str
    cells: pd.DataFrame  # of text, by the number of its row in the file
    separator: str

    def fault(self, row: int, column: str, problem: str) -> RsoError:
        cell = self.cells.at[row, column]
        return RsoError(f"{self.path}: row {row}, column {column}: {cell!r:.80} {problem}")

    def numbers(self, column: str, may_be_empty: bool = False) -> pd.Series:
        """Read a column of numbers, with a decimal point or a decimal comma."""
        cells = self.cells[column].str.replace("−", "-")
        # Semicolons go with the decimal comma, and then a point can set off thousands.
        for mark in ",." if self.separator == ";" else ",":
            unclear = cells.str.fullmatch(_GROUPED % re.escape(mark))
            if unclear.any() and not (self._is_decimal(mark) and cells.str.count(",").max() < 2):
                problem = "may be a decimal or thousands; drop the separator, or add a last 0"
                raise self.fault(unclear.idxmax(), column, problem)
        values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
        if (bad := ~np.isfinite(values) & ~(may_be_empty & (cells == ""))).any():
            raise self.fault(bad.idxmax(), column, "must be a finite number, such as 1234.5")
        return values + 0.0

    def counts(self, column: str) -> pd.Series:
        """Read a column of whole numbers, whose thousands may be set off."""
        cells = self.cells[column]
        is_grouped = cells.str.fullmatch(_GROUPED % r"[,.'\s]")
        digits = cells.mask(is_grouped, cells.str.replace(r"[,.'\s]", "", regex=True))
        digits = digits.str.replace(r"[.,]0+$", "", regex=True)
        if (bad := ~digits.str.fullmatch(r"[-+]?\d{1,18}")).any():
            raise self.fault(bad.idxmax(), column, "must be a whole number")
        return digits.astype(np.int64)

    def _is_decimal(self, mark: str) -> bool:
        """Tell whether the file's other numbers show that this, and not the other, is its mark."""

        def shown(mark: str) -> bool:
            decimal = rf"[-+−]?(?:\d+\{mark}(?:\d{{1,2}}|\d{{4,}})|0\{mark}\d+)"
            return any(column.str.fullmatch(decimal).any() for _, column in self.cells.items())

        return shown(mark) and not shown("." if mark == "," else ",")


def read(path: str | Path, needed: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    """Read a file whose header has the `needed` columns, in any letter case and order.

    Those and the `optional` ones get their names as given here, and others keep theirs.
    """
    try:
        if (size := Path(path).stat().st_size) > MAX_BYTES:
            raise RsoError(f"{path} has {size:,} bytes, and the limit is {MAX_BYTES:,}")
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise RsoError(f"cannot read {path}: {error.strerror}") from None
    return of_text(text, str(path), needed, optional)


def of_text(text: str, path: str, needed: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    try:
        separator, first, header = _header(text, needed)
        spelling = {_plain(name): name for name in [*needed, *optional]}
        names = [spelling.get(_plain(cell), cell) for cell in header]
        for name in filter(None, names):
            if names.count(name) > 1:
                raise RsoError(f"row {first} has the column {name} twice")
        rows = dict(_rows(text, separator, first, header))
    except RsoError as error:
        raise type(error)(f"{path}: {error}") from None
    except csv.Error as error:
        raise RsoError(f"{path}: {error}") from None
    if not rows:
        raise RsoError(f"{path}: there are no rows below the header")
    cells = pd.DataFrame(rows.values(), index=list(rows), columns=names, dtype=str)
    return Sheet(path, cells.drop(columns="", errors="ignore"), separator)


def _plain(name: str) -> str:
    """Give a column's name without its letter case, its spaces or a unit in brackets."""
    return re.sub(r"[\s_]+", "_", re.sub(r"[(\[].*", "", name).strip().lower())


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return enumerate(([cell.strip() for cell in cells] for cells in reader), start=1)


def _header(text: str, needed: Sequence[str]) -> tuple[str, int, list[str]]:
    """Find the separator, and the row and cells of the header. A title may stand above it."""
    missing = list(needed)
    for separator in ",;\t|":
        for row, cells in islice(_split(text, separator), _ROWS_ABOVE_THE_HEADER):
            absent = [name for name in needed if _plain(name) not in map(_plain, cells)]
            if not absent:
                return separator, row, cells
            missing = min(missing, absent, key=len)
    raise NoHeader(f"no header row has the columns {', '.join(missing)}; save it as CSV in UTF-8")


def _rows(
    text: str, separator: str, first: int, header: list[str]
) -> Iterator[tuple[int, list[str]]]:
    width = len(header)
    for row, cells in islice(_split(text, separator), first, None):
        if any(cells[width:]):
            raise RsoError(
                f"row {row} has more cells than the header; is a decimal comma unquoted?"
            )
        if any(cells) and cells != header:
            yield row, cells[:width] + [""] * (width - len(cells))
