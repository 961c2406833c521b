"""Read orchard trajectories from a CSV file, as a spreadsheet saves one."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from rso.errors import RsoError
from rso.keys import as_number

ACTIONS = ("wait", "harvest")
CONCENTRATIONS = ("A", "B", "C")
COLUMNS = (*CONCENTRATIONS, "action", "reward")
MAX_BYTES = 20_000_000


class Step(NamedTuple):
    state: tuple[float, ...]
    action: int
    reward: float


def read_episodes(path: str) -> list[list[Step]]:
    """The file's episodes, in order. Without an `episode` column, it holds one."""
    if (size := Path(path).stat().st_size) > MAX_BYTES:
        raise RsoError(f"{path} has {size:,} bytes, and the limit is {MAX_BYTES:,}")
    try:
        return _episodes(Path(path).read_text(encoding="utf-8-sig", errors="replace"))
    except (RsoError, csv.Error) as error:
        raise RsoError(f"{path}: {error}") from None


def _episodes(text: str) -> list[list[Step]]:
    separator, header_row, header = _header(text)
    episodes: dict[str, list[Step]] = {}
    for row, cells in enumerate(csv.reader(io.StringIO(text), delimiter=separator), start=1):
        cells = [cell.strip() for cell in cells]
        if row <= header_row or not any(cells) or _names(cells) == header:
            continue
        if any(cells[len(header) :]):
            raise RsoError(
                f"row {row} has more cells than the header; is a decimal comma unquoted?"
            )
        named = dict(zip(header, [*cells, *[""] * len(header)], strict=False))
        step = _step(named, row, separator)
        episode = named.get("episode", "only").lower()
        if not episode or (episode in episodes and episode != next(reversed(episodes))):
            raise RsoError(
                f"row {row}, column episode: {episode!r} must name an episode, "
                "and an episode's rows must be together"
            )
        episodes.setdefault(episode, []).append(step)
    if not episodes:
        raise RsoError("there are no steps below the header")
    return list(episodes.values())


def _names(cells: list[str]) -> list[str]:
    """Column names, without case or a unit in brackets."""
    return [re.sub(r"[(\[].*", "", cell).strip().lower() for cell in cells]


def _header(text: str) -> tuple[str, int, list[str]]:
    """The separator, row and names of the header. A title may stand above it."""
    missing = list(COLUMNS)
    for separator in ",;\t|":
        rows = csv.reader(io.StringIO(text), delimiter=separator)
        for row, cells in zip(range(1, 51), rows, strict=False):
            names = _names(cells)
            absent = [column for column in COLUMNS if column.lower() not in names]
            missing = min(missing, absent, key=len)
            if not absent:
                _check_names(names, row)
                return separator, row, names
    raise RsoError(f"no header row has the columns {', '.join(missing)}; save it as CSV in UTF-8")


def _check_names(names: list[str], row: int) -> None:
    for column in (*COLUMNS, "episode"):
        if names.count(column.lower()) > 1:
            raise RsoError(f"row {row} has the column {column} twice")
    # Other columns are notes, but ignoring this one would join the episodes silently.
    if "episode" not in names and (near := [name for name in names if name.startswith("ep")]):
        raise RsoError(f"row {row}, column {near[0]!r}: did you mean 'episode'?")


def _step(cells: dict[str, str], row: int, separator: str) -> Step:
    def number(column: str) -> float:
        cell = cells[column.lower()]
        try:
            return _number(cell, separator)
        except ValueError as error:
            raise RsoError(f"row {row}, column {column}: {cell!r} {error}") from None

    state = tuple(map(number, CONCENTRATIONS))
    if (action := cells["action"].lower()) not in ACTIONS:
        raise RsoError(f"row {row}, column action: {cells['action']!r} must be Wait or Harvest")
    return Step(state, ACTIONS.index(action), number("reward"))


def _number(cell: str, separator: str) -> float:
    cell = cell.replace("−", "-")
    marks = "[.,]" if separator == ";" else ","  # semicolons go with the decimal comma
    if re.fullmatch(rf"[-+]?[1-9]\d{{0,2}}{marks}\d{{3}}", cell):
        raise ValueError("may be a decimal or thousands; drop the separator, or add a last 0")
    return as_number(cell.replace(",", "."))
