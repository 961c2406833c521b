"""From an observation to its cell in a grid, and from a cell to its row of a table."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import clip, inline
from rso.compiled.lanes import Lanes
from rso.environments.task import Task
from rso.errors import RsoError
from rso.keys import text_of_sizes

MAX_ENTRIES = 50_000_000  # cells × actions

_NUDGE = 1 + 2.0**-50  # so that rounding never drops a value on an edge into the bin below
_INSIDE = 2.0**-20  # of a bin; less than any offset of a tiling


class Axis(NamedTuple):
    low: float
    density: float  # bins per unit
    top: float  # just below the end of its last bin
    extent: float  # its cells, which is one more than its bins if tilings are offset along it


Grid = tuple[Axis, ...]


def grid_of(
    ranges: Sequence[tuple[float, float]], bins: Sequence[int], extents: Sequence[int] = ()
) -> Grid:
    return tuple(
        Axis(low, count / (high - low) * _NUDGE, count - _INSIDE, float(extent))
        for (low, high), count, extent in zip(ranges, bins, extents or bins, strict=True)
    )


@inline
def place_on(axis: Axis, value: float) -> float:
    """In bins from the low end. Values outside the bounds fall in the edge bins."""
    return clip((value - axis.low) * axis.density, 0.0, axis.top)


@inline
def cell_of(grid: Grid, lanes: Lanes, lane: int) -> Any:
    """The cell of a lane's observation. Cells are numbered in row-major order."""
    cell = 0.0  # floats, because vector units multiply them faster than integers
    for dimension in range(len(grid)):
        axis = grid[dimension]
        cell = cell * axis.extent + np.floor(place_on(axis, lanes.observation[dimension, lane]))
    return np.int32(cell)


def bins_at(grid: Grid, observations: np.ndarray, offsets: Any = 0.0) -> tuple[np.ndarray, ...]:
    """Like `cell_of`, in NumPy: an index into a kept table, for each row of `observations`."""
    low, density, top, _ = np.transpose(grid)
    return tuple((((observations - low) * density).clip(0, top) + offsets).astype(int).T)


def per_dimension(task: Task, key: str, sizes: Sequence[int]) -> tuple[int, ...]:
    """One size or one for each dimension. A discrete dimension has a cell for each value."""
    dimensions = task.facts.dimensions
    if len(sizes) not in (1, len(dimensions)) and not task.facts.is_discrete:
        raise RsoError(
            f"{key} = {list(sizes)}: {task.environment} has {len(dimensions)} dimensions"
        )
    return tuple(d.size or size for d, size in zip(dimensions, itertools.cycle(sizes)))


def check_size(task: Task, key: str, sizes: Sequence[int], cells: int, limit: int = 0) -> None:
    limit = min(MAX_ENTRIES // task.facts.actions, limit or MAX_ENTRIES)
    if cells > limit:
        size = f"{cells:,}" if cells < 1e30 else f"about 10^{math.log10(cells):.0f}"
        remedy = "Wrap it to show less" if task.facts.is_discrete else f"Use fewer {key}"
        raise RsoError(
            f"{key} = {text_of_sizes(sizes)} gives {task.environment} a table of {size} "
            f"cells, and the limit is {limit:,}. {remedy}, or another learner."
        )


@lru_cache(maxsize=4)
def aliased_rows(bins: tuple[int, ...]) -> np.ndarray:
    """Each cell's row, if cells share one when their bin numbers join to the same integer."""
    rows: dict[int, int] = {}
    cells = itertools.product(*(map(str, range(count)) for count in bins))
    return np.array([rows.setdefault(int("".join(c)), len(rows)) for c in cells], dtype=np.uint32)
