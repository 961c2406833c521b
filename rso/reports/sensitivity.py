"""The score against each swept key. At each value, a method has its best setting of the others."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rso.reports import style
from rso.reports.labels import OF_A_TASK, SYMBOLS, describe, swept_keys, telling_keys
from rso.reports.pages.exhibit import plain
from rso.reports.quick_look import write_table
from rso.reports.selection import ranked
from rso.reports.study import Summarised
from rso.studies.naming import name_of

MAX_PANELS = 48
MAX_TICKS = 8
_COLUMNS = [
    "key",
    "value",
    "panel",
    "learner",
    "operator",
    "score",
    "ci_low",
    "ci_high",
    "better",
    "diverged",
]
_COLUMNS += ["scored_by", "method", "folder"]


def table(study: Summarised, keys: Sequence[str] | None = None) -> pd.DataFrame:
    """A row for each key, value, task and method. By default, for all keys that are swept."""
    of_tasks = OF_A_TASK.intersection(telling_keys(study.summary[study.keys])) - {"environment"}
    swept = of_tasks.union(swept_keys(study.summary, study.keys))
    telling = [key for key in study.keys if key in swept]
    summary, tables = ranked(study.summary), []
    for key in telling if keys is None else keys:
        rows = summary.dropna(subset=key)
        panels = rows["task_name"]
        if key in OF_A_TASK:  # then tasks that differ only in this key share a panel
            others = [other for other in telling if other in OF_A_TASK and other != key]
            panels = [
                ", ".join([name_of(row["environment"]), *describe(row, others)])
                for row in rows.to_dict("records")
            ]
        rows = rows.assign(key=key, value=rows[key], panel=panels)
        rows = rows.drop_duplicates(["panel", "value", "method"]).sort_index()
        tables.append(rows[rows.groupby("panel")["value"].transform("nunique") > 1][_COLUMNS])
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COLUMNS)


def draw(rows: pd.DataFrame, yardsticks: Mapping[str, float] | None = None) -> Figure:
    """`rows` is as `table` gives it. Values are evenly spaced, as grids are often logarithmic."""
    if rows.empty:
        return style.in_words("No key is swept, so there is no sensitivity to show.")
    panels = list(rows.groupby(["key", "panel"], sort=False))
    tasks, colours = rows["panel"].nunique(), style.colours_of(rows)
    columns = tasks if 2 <= tasks <= 4 else 2 if len(panels) == 4 else 3
    figure, axes = style.panels(min(len(panels), MAX_PANELS), columns, 2.3, sharey=tasks == 1)
    if len(panels) > MAX_PANELS:
        figure.suptitle(
            f"The first {MAX_PANELS} of {len(panels)} panels; the CSV file has them all"
        )
    for index, (axis, ((key, panel), own)) in enumerate(zip(axes, panels, strict=False)):
        values = own["value"].drop_duplicates()
        numbers = pd.to_numeric(values, errors="coerce")
        is_ordered = numbers.notna().all()
        values = list(values[numbers.sort_values().index] if is_ordered else values)
        methods = own.assign(at=own["value"].map(values.index)).groupby("method", sort=False)
        for shift, (method, line) in zip(_shifts(len(methods)), methods, strict=True):
            look = {"color": colours[method], "linestyle": "-" if is_ordered else "none"}
            line = line.sort_values("at")
            style.draw_scores(axis, line["at"] + shift, line, label=method, **look)
        style.draw_yardsticks(axis, yardsticks or {})
        ticks = range(0, len(values), -(-len(values) // MAX_TICKS))
        labels = [textwrap.shorten(label_of(values[tick]), 24) for tick in ticks]
        is_crowded = len("".join(labels)) > 26
        axis.set_xticks(ticks, labels, size=8, rotation=30 * is_crowded, rotation_mode="xtick")
        axis.set(xlabel=SYMBOLS.get(key, key), title=textwrap.fill(panel, 34) * (tasks > 1))
        if tasks > 1 or index % columns == 0:
            axis.set_ylabel(style.score_label(own.iloc[0]))
    return figure


def label_of(value: object) -> str:
    """A key that can hold words, such as `initial_q`, keeps its numbers as text."""
    return plain(value).removesuffix(".0")


def _shifts(count: int) -> np.ndarray:
    """So that the intervals of several methods do not hide each other."""
    return (np.arange(count) - (count - 1) / 2) * min(0.06, 0.4 / count)


def write(search: str, sensitivity: str, png: str, pdf: str) -> None:
    study = Summarised(search)
    write_table(rows := table(study), sensitivity, study.scale)
    style.save(draw(rows), png, pdf, study.scale)
