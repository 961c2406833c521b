"""Action values that are sums of weights: one for each tiling, or just one in a table.

`weights` is (lane, estimate, row), and a row has an entry for each action. A state's rows are
`lanes.rows[:, lane]`.
"""

from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import inline
from rso.compiled.lanes import Lanes
from rso.learners.grid import Grid, cell_of, place_on

FADED = 1e-3  # a trace below this is dropped
LIVE = np.dtype([("row", "u4"), ("action", "u4")])


class Store(NamedTuple):
    weights: np.ndarray
    grid: Grid
    aliases: np.ndarray  # each cell's row; empty if cells are rows
    live: np.ndarray  # (lane, place) of `LIVE`: the entries that have a trace


@inline
def locate(store: Store, lanes: Lanes, lane: int) -> None:
    """Set `next_rows` to the cells of the observation."""
    if len(lanes.rows) == 1:
        lanes.next_rows[0, lane] = cell_of(store.grid, lanes, lane)
        return
    for tiling in range(len(lanes.rows)):
        cell = float(tiling)
        for dimension in range(len(store.grid)):
            axis = store.grid[dimension]
            place = place_on(axis, lanes.observation[dimension, lane])
            cell = cell * axis.extent + np.floor(place + lanes.offsets[dimension, tiling, lane])
        lanes.next_rows[tiling, lane] = np.int32(cell)


@inline
def follow_alias(store: Store, lanes: Lanes, lane: int) -> None:
    if len(store.aliases):
        lanes.next_rows[0, lane] = store.aliases[lanes.next_rows[0, lane]]


@inline
def summed(
    store: Store, estimate: int, rows: np.ndarray, action: int, lanes: Lanes, lane: int
) -> float:
    total = store.weights[lane, estimate, rows[0, lane]]["q"][action]
    for tiling in range(1, len(lanes.rows)):
        total += store.weights[lane, estimate, rows[tiling, lane]]["q"][action]
    return total


@inline
def read(
    store: Store, estimate: int, rows: np.ndarray, values: np.ndarray, lanes: Lanes, lane: int
) -> None:
    for action in range(len(lanes.q)):  # unlike that of `values`, this length is known here
        values[action, lane] = summed(store, estimate, rows, action, lanes, lane)


@inline
def read_mean(
    store: Store, estimate: int, rows: np.ndarray, values: np.ndarray, lanes: Lanes, lane: int
) -> None:
    """Like `read`, for the mean of two estimates."""
    for action in range(len(lanes.q)):
        first = summed(store, 0, rows, action, lanes, lane)
        values[action, lane] = (first + summed(store, 1, rows, action, lanes, lane)) / 2


@inline
def is_same_state(lanes: Lanes, lane: int) -> bool:
    same = True
    for tiling in range(len(lanes.rows)):
        same &= lanes.rows[tiling, lane] == lanes.next_rows[tiling, lane]
    return same


@inline
def add(store: Store, estimate: int, action: Any, change: float, lanes: Lanes, lane: int) -> None:
    for tiling in range(len(lanes.rows)):
        store.weights[lane, estimate, lanes.rows[tiling, lane]]["q"][action] += change


@inline
def add_along_traces(
    store: Store, action: Any, change: float, decay: float, lanes: Lanes, lane: int
) -> None:
    """Replace this step's traces with 1, change every live entry, and let the traces fade."""
    live, count = store.live[lane], lanes.traces[lane]
    for tiling in range(len(lanes.rows)):
        row = store.weights[lane, 0, lanes.rows[tiling, lane]]
        if row["trace"][action] == 0:
            live[count]["row"], live[count]["action"] = lanes.rows[tiling, lane], action
            count += 1
        row["trace"][action] = 1.0
    kept = np.uint64(0)
    for place in range(count):
        at, taken = live[place]["row"], live[place]["action"]
        row = store.weights[lane, 0, at]
        trace = row["trace"][taken]
        row["q"][taken] += change * trace
        stays = trace * decay >= FADED
        row["trace"][taken] = trace * decay if stays else 0.0
        live[kept]["row"], live[kept]["action"] = at, taken
        kept += np.uint64(stays)
    lanes.traces[lane] = kept


@inline
def cut_traces(store: Store, lanes: Lanes, lane: int) -> None:
    for entry in store.live[lane, : lanes.traces[lane]]:
        store.weights[lane, 0, entry["row"]]["trace"][entry["action"]] = 0.0
    lanes.traces[lane] = 0
