"""A table of text, ready for a page or for LaTeX, and the formats of its cells."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

import pandas as pd

from rso.keys import text_of
from rso.reports.wording import number, span


class Exhibit(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, caption: str, header: list[str], rows: Iterable[Iterable[str]]) -> Self:
        return cls(caption, header, [list(row) for row in rows])


def plain(value: Any) -> str:
    if pd.isna(value):
        return ""
    return text_of(value).replace("-", "−") if isinstance(value, float) else str(value)


def percent(share: float) -> str:
    return "" if pd.isna(share) else f"{share:.0%}"


def interval(row: Mapping[str, Any], mean: str = "score", prefix: str = "") -> str:
    if pd.isna(row[mean]):
        return ""
    return f"{number(row[mean])} ({span(row[f'{prefix}ci_low'], row[f'{prefix}ci_high'])})"
