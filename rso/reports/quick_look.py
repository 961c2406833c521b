"""A run with `scale` below 1 says so at the top of every output."""

from pathlib import Path
from typing import Any

import pandas as pd

from rso.keys import text_of

COLUMN = "quick_look"


def notice(scale: float) -> str:
    """Empty at full size."""
    return f"A quick look: scale = {text_of(scale)} of the full training and testing." * (scale < 1)


def write_table(table: pd.DataFrame, path: str | Path, scale: float, **options: Any) -> None:
    """The mark is a first column, because a line above the header would break every reader."""
    table = table.drop(columns=COLUMN, errors="ignore")
    if scale < 1:
        table.insert(0, COLUMN, f"scale={text_of(scale)}")
    table.to_csv(path, index=False, **options)


def scale_of(table: pd.DataFrame) -> float:
    return (
        float(table[COLUMN].iloc[0].removeprefix("scale="))
        if COLUMN in table and len(table)
        else 1.0
    )
