"""A table of text, ready for a page or for LaTeX, and the formats of its cells."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Self

import pandas as pd

from rso.keys import text_of
from rso.reports.wording import Row, number


class Exhibit(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, caption: str, header: list[str], rows: Iterable[Iterable[str]]) -> Self:
        return cls(caption, header, [list(row) for row in rows])

    @classmethod
    def of_rows(
        cls, caption: str, rows: pd.DataFrame, columns: Mapping[str, Callable[[Row], str]]
    ) -> Self:
        """Make each cell from its row, by its column's function. Empty columns are left out."""
        records = rows.to_dict("records")
        cells = {name: list(map(cell, records)) for name, cell in columns.items()}
        cells = {name: column for name, column in cells.items() if any(column)}
        return cls.of(caption, list(cells), zip(*cells.values(), strict=True))


def plain(value: Any) -> str:
    if pd.isna(value):
        return ""
    return text_of(value).replace("-", "−") if isinstance(value, float) else str(value)


def known(value: float) -> str:
    return "" if pd.isna(value) else number(value)


def percent(share: float) -> str:
    return "" if pd.isna(share) else f"{share:.0%}"
