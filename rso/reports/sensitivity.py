"""The score against each swept key. At each value, a method has its best setting of the others."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rso.reports import style
from rso.reports.labels import CONSTANT, OF_A_TASK, describe, swept_keys, symbol_of, task_keys
from rso.reports.pages.exhibit import plain
from rso.reports.quick_look import write_table
from rso.reports.selection import ranked
from rso.reports.study import Summarised
from rso.reports.wording import listing

MOST_COLUMNS = 5
MOST_TASKS = 24
_COLUMNS = ["key", "value", "panel", "learner", "operator", "score", "ci_low", "ci_high", "better"]
_COLUMNS += ["diverged", "scored_by", "method", "order", "colour", "marker", "folder"]


def table(study: Summarised, keys: Sequence[str] | None = None) -> pd.DataFrame:
    """Give a row for each key, value, task and method. By default, for all keys that are swept."""
    swept = {*task_keys(study.summary), *swept_keys(study.summary, study.keys)}
    keys = [key for key in study.keys if key in swept] if keys is None else keys
    return along(study, ranked(study.summary), keys, _COLUMNS)


def along(
    study: Summarised, rows: pd.DataFrame, keys: Sequence[str], columns: list[str]
) -> pd.DataFrame:
    """Keep each method's first row at each value of each key, and name its `panel`.

    Tasks that differ only in that key share a panel.
    """
    of_tasks, tables = task_keys(study.summary), []
    for key in keys:
        own = rows.dropna(subset=key)
        panels = own["task_name"]
        if key in of_tasks:
            others = [other for other in of_tasks if other != key]
            varied = own.groupby("environment")[others].nunique() > 1
            panels = [
                ", ".join([row["environment_name"], *describe(row, _true(varied, row))])
                for row in own.to_dict("records")
            ]
        own = own.assign(key=key, value=own[key], panel=panels)
        own = own.drop_duplicates(["panel", "value", "method"]).sort_index()
        tables.append(own[own.groupby("panel")["value"].transform("nunique") > 1][columns])
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=columns)


def _true(varied: pd.DataFrame, row: dict) -> list[str]:
    return [key for key in varied if varied.at[row["environment"], key]]


def draw(rows: pd.DataFrame, yardsticks: Mapping[str, float] | None = None) -> style.Pages:
    """Draw the rows of `table`. Where tasks share their keys, each has a row of panels."""
    if rows.empty:
        return style.in_words("No key is swept, so there is no sensitivity to show.")
    of_tasks = [key for key in rows["key"].unique() if key in OF_A_TASK or key.startswith(CONSTANT)]
    notes = []
    if 0 < len(of_tasks) < rows["key"].nunique():  # the rows of panels show those keys already
        rows = rows[~rows["key"].isin(of_tasks)]
        notes.append(f"The CSV file also has {listing(map(symbol_of, of_tasks))} as a key.")
    tasks = rows["panel"].unique()
    shown = rows[rows["panel"].isin(tasks[:MOST_TASKS])]
    keys, pages = shown["key"].unique(), []
    if len(tasks) == 1:
        pages += _side_by_side(shown, yardsticks or {})
    else:
        for some in np.array_split(np.array(keys), -(-len(keys) // MOST_COLUMNS)):
            pages += _task_by_key(shown[shown["key"].isin(some)])
    if len(tasks) > MOST_TASKS:
        notes.append(f"These are the first {MOST_TASKS} of {len(tasks)} tasks.")
    pages[0].suptitle(" ".join(notes))
    return pages


def _side_by_side(rows: pd.DataFrame, yardsticks: Mapping[str, float]) -> list[Figure]:
    groups = list(rows.groupby("key", sort=False))
    pages, axes = style.panels(len(groups), style.columns_for(len(groups)), 2.2, sharey=True)
    for axis, (key, own) in zip(axes, groups, strict=True):
        draw_lines(axis, own, "score")
        style.draw_yardsticks(axis, yardsticks)
        axis.set_xlabel(symbol_of(key))
        if axis.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axis.set_ylabel(style.score_label(own.iloc[0]))
    return list(pages)


def _task_by_key(rows: pd.DataFrame) -> list[Figure]:
    tasks, keys = rows.drop_duplicates("panel").to_dict("records"), rows["key"].unique()
    height, groups = min(1.7, 8 / min(len(tasks), 8)), dict(list(rows.groupby(["panel", "key"])))
    pages, axes = style.panels(len(tasks) * len(keys), len(keys), height, sharey="row")
    for axis, (task, key) in zip(axes, product(tasks, keys), strict=True):
        if (task["panel"], key) in groups:
            draw_lines(axis, groups[task["panel"], key], "score")
        else:
            axis.set_xticks([])
            axis.text(0.5, 0.5, "not swept", ha="center", size=7, transform=axis.transAxes)
        if axis.get_subplotspec().is_last_row():  # type: ignore[union-attr]
            axis.set_xlabel(symbol_of(key))
        if key == keys[0]:
            style.name_row(axis, task["panel"])
            axis.set_ylabel(style.score_label(task))
    return list(pages)


def draw_lines(axis: Axes, rows: pd.DataFrame, name: str) -> None:
    """Draw a line for each method. Values are evenly spaced, as grids are often logarithmic."""
    values = rows["value"].drop_duplicates()
    numbers = pd.to_numeric(values, errors="coerce")
    is_ordered = numbers.notna().all()
    values = list(values[numbers.sort_values().index] if is_ordered else values)
    methods = style.in_order(rows.assign(at=rows["value"].map(values.index)))
    # Side by side, so that their intervals do not hide each other.
    shifts = (np.arange(len(methods)) - (len(methods) - 1) / 2) * min(0.07, 0.5 / len(methods))
    for shift, line in zip(shifts, methods, strict=True):
        look = style.look_of(line.iloc[0]) | {"linestyle": "-" if is_ordered else "none"}
        line = line.sort_values("at")
        style.draw_points(axis, line["at"] + shift, line, name, **look)
    room = 80 // axis.get_gridspec().ncols  # type: ignore[union-attr]  # in letters
    ticks = range(0, len(values), -(-len(values) // max(4, room // 3)))
    labels = [textwrap.shorten(label_of(values[tick]), 24) for tick in ticks]
    is_crowded = len(labels) * (1 + max(map(len, labels))) > room + 4
    axis.set_xticks(ticks, labels, rotation=40 if is_crowded else 0, rotation_mode="xtick")


def label_of(value: object) -> str:
    """Write a value. A key that can hold words, such as `initial_q`, has its numbers as text."""
    return plain(value).removesuffix(".0")


def write(search: str, sensitivity: str, png: str, pdf: str) -> None:
    study = Summarised(search)
    write_table(rows := table(study), sensitivity, study.scale)
    style.save(draw(rows), png, pdf, study.scale)
