"""From an observation to its cell, and from a cell to its row of the table."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from rso.compiled import inline
from rso.environments.world import clip

# For each dimension: its low end, its bins per unit, and its number of bins.
Grid = tuple[tuple[float, float, float], ...]

_NUDGE = 1 + 2.0**-50  # so that rounding never drops a value on an edge into the bin below


def grid_of(bounds: Sequence[tuple[float, float]], bins: Sequence[int]) -> Grid:
    return tuple(
        (low, count / (high - low) * _NUDGE, float(count))
        for (low, high), count in zip(bounds, bins, strict=True)
    )


@inline
def cell_of(grid: Grid, observation: Any) -> Any:
    """Cells are numbered in row-major order. Values outside the bounds fall in the edge bins."""
    cell = 0.0  # floats, because vector units multiply them faster than integers
    for dimension in range(len(grid)):
        low, density, bins = grid[dimension]
        cell = cell * bins + np.floor(clip((observation[dimension] - low) * density, 0.0, bins - 1))
    return np.int32(cell)


@lru_cache(maxsize=4)
def rows_of(bins: tuple[int, ...], aliased: bool) -> np.ndarray:
    """Each cell's row. Aliased cells share one if their bin numbers join to the same integer."""
    if not aliased:
        return np.arange(math.prod(bins), dtype=np.uint32)
    rows: dict[int, int] = {}
    cells = itertools.product(*(map(str, range(count)) for count in bins))
    return np.array([rows.setdefault(int("".join(c)), len(rows)) for c in cells], dtype=np.uint32)
