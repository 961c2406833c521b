"""A run with `scale` below 1 says so at the top of every output."""

from pathlib import Path
from typing import Any

import pandas as pd

from rso.keys import text_of

COLUMN = "quick_look"


def notice(scale: float) -> str:
    """Empty at full size."""
    if scale >= 1:
        return ""
    return f"A quick look: scale = {text_of(scale)} of the full training and testing."


def write_table(table: pd.DataFrame, path: str | Path, scale: float, **options: Any) -> None:
    """Write a CSV file, and mark it if it is a quick look.

    The mark is a first column, because a line above the header would break every reader.
    """
    table = table.drop(columns=COLUMN, errors="ignore")
    if scale < 1:
        table.insert(0, COLUMN, f"scale={text_of(scale)}")
    # Without a byte order mark, a spreadsheet shows β as Î².
    table.to_csv(path, index=False, encoding="utf-8-sig", **options)


def scale_of(table: pd.DataFrame) -> float:
    return (
        float(table[COLUMN].iloc[0].removeprefix("scale="))
        if COLUMN in table and len(table)
        else 1.0
    )
