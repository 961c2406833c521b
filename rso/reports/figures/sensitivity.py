"""A score or a gain against a key that a study varies, and where its searches ended on each key."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rso.reports.analysis.names import (
    CONSTANT,
    OF_A_TASK,
    Appearance,
    describe,
    symbol_of,
    task_keys,
)
from rso.reports.analysis.scores import METHOD_ON_TASK, Scores
from rso.reports.analysis.searches import Searches
from rso.reports.analysis.study import CHANCE_COLUMNS, Analysis
from rso.reports.figures import style
from rso.reports.pages.study_answer import baseline_name
from rso.reports.pages.wording import listing, plain
from rso.statistics.estimates import DIRECTION, band
from rso.tuning.space import Interval

MOST_TASKS = 24
MOST_TICKS = 12  # values of a key that stand evenly spaced. More numbers get a numeric axis.
_PLACE = ["key", "value", "panel"]
_DRAWN = ["method", *Appearance._fields, "folder"]
_SCORES = ["learner", "operator", "score", "ci_low", "ci_high", "better", "diverged", "scored_by"]
_GAINS = ["verdict", *CHANCE_COLUMNS, "gain_percent", "ci_low", "ci_high", "versus_method"]

_ROUNDS = "round"  # no key is so called


def sensitivity(study: Analysis) -> tuple[pd.DataFrame, style.Pages]:
    """Return the score at each value of each swept key, with the best values of the other keys."""
    if study.searches:
        return (rows := _of_searches(study)), draw_scores(rows)
    tried = study.tried
    swept = {*tried.swept, *(task_keys(tried.summary) if tried.shares_seeds else ())}
    rows = scores_along(tried, [key for key in tried.keys if key in swept])
    return rows, draw_scores(rows)


def _of_searches(study: Analysis) -> pd.DataFrame:
    """Average the searches' own runs at each value of each key, whatever the other keys were."""
    rows = [
        {**each.row, "key": key, "panel": each.row["task_name"], **point}
        for each in study.fullest_searches
        for key in each.keys
        for point in each.sensitivity(key)
    ]
    return pd.DataFrame(rows, columns=[*_PLACE, *_SCORES, *_DRAWN])


def scores_along(scores: Scores, keys: Sequence[str]) -> pd.DataFrame:
    """Return a row for each key, value, task and method."""
    return _along(scores, scores.summary, keys, _SCORES)


def gains(study: Analysis) -> tuple[pd.DataFrame, style.Pages]:
    """Return each method's mean gain against each key of the task, and each budget. It is in %."""
    verdicts, summary = study.main_verdicts, study.scores.summary
    percents = [found.percent.columns("gain_percent") for found in verdicts["judgement"]]
    judged = verdicts.assign(**pd.DataFrame(percents, index=verdicts.index))[_GAINS]
    rows = summary.drop(columns=["ci_low", "ci_high"]).join(judged, how="inner")
    has_one_setting = not rows.duplicated(METHOD_ON_TASK).any()
    keys = task_keys(summary, study.design.budgets) if has_one_setting else []
    rows = _along(study.scores, rows, keys, _GAINS, study.design.budgets)
    if rows.empty:
        return rows, style.in_words(
            "No key of the task is swept, with one setting for each method."
        )
    groups = list(rows.groupby(["key", "panel"], sort=False))
    pages, axes = style.panels(len(groups), style.columns_for(len(groups)), 2.4)
    for axis, ((key, panel), own) in zip(axes, groups, strict=True):
        axis.axhline(0, color=style.GREY, linewidth=0.8)
        _draw_lines(axis, own, "gain_percent")
        style.set_title(axis, panel)
        axis.set_xlabel(symbol_of(key))
        label = f"Mean gain over {baseline_name(verdicts)}, in %"
        style.label_first_column(axis, style.wrapped(label, 2))
    return rows, pages


def _along(
    scores: Scores,
    rows: pd.DataFrame,
    keys: Sequence[str],
    columns: list[str],
    budgets: Sequence[str] = (),
) -> pd.DataFrame:
    """Keep each method's best row at each value of each key, and name its `panel`.

    Tasks that differ only in that key share a panel. Any other of the `budgets` is at its largest.
    """
    of_tasks, tables = task_keys(scores.summary, budgets) if scores.shares_seeds else [], []
    for key in keys:
        own = rows.dropna(subset=key)
        for budget in set(budgets) - {key}:
            own = own[~(own[budget] < own.groupby("environment")[budget].transform("max"))]
        panels = own["task_name"]
        if key in of_tasks:
            others = [other for other in of_tasks if other != key]
            varied = {
                id: [other for other in others if tasks[other].nunique() > 1]
                for id, tasks in own.groupby("environment")
            }
            panels = [
                ", ".join([row["environment_name"], *describe(row, varied[row["environment"]])])
                for row in own.to_dict("records")
            ]
        own = own.assign(key=key, value=own[key], panel=panels)
        own = scores.best_rows(own, ["panel", "value", "method"])
        tables.append(own[own.groupby("panel")["value"].transform("nunique") > 1])
    found = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()
    return found.reindex(columns=[*_PLACE, *columns, *_DRAWN])


def draw_scores(rows: pd.DataFrame, yardsticks: Mapping[str, float] | None = None) -> style.Pages:
    """Draw the rows of `scores_along`. Where tasks share their keys, each has a row of panels."""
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
        for some in style.side_by_side(list(keys)):
            pages += _task_by_key(shown[shown["key"].isin(some)])
    if len(tasks) > MOST_TASKS:
        notes.append(f"These are the first {MOST_TASKS} of {len(tasks)} tasks.")
    pages[0].suptitle(" ".join(notes))
    return pages


def _side_by_side(rows: pd.DataFrame, yardsticks: Mapping[str, float]) -> list[Figure]:
    groups = list(rows.groupby("key", sort=False))
    columns = style.columns_for(len(groups))
    pages, axes = style.panels(len(groups), columns, 2.2, sharey=True)
    for axis, (key, own) in zip(axes, groups, strict=True):
        _draw_lines(axis, own, "score")
        style.draw_yardsticks(axis, yardsticks)
        axis.set_xlabel(style.wrapped(symbol_of(key), style.width() / columns - 0.3))
        style.label_first_column(axis, style.score_label(own.iloc[0]))
    return list(pages)


def _task_by_key(rows: pd.DataFrame) -> list[Figure]:
    tasks, keys = rows.drop_duplicates("panel").to_dict("records"), rows["key"].unique()
    height, groups = min(1.7, 8 / min(len(tasks), 8)), dict(list(rows.groupby(["panel", "key"])))
    pages, axes = style.panels(len(tasks) * len(keys), len(keys), height, sharey="row")
    for axis, (task, key) in zip(axes, product(tasks, keys), strict=True):
        if (task["panel"], key) in groups:
            _draw_lines(axis, groups[task["panel"], key], "score")
        else:
            axis.set_xticks([])
            axis.text(0.5, 0.5, "not swept", ha="center", size=7, transform=axis.transAxes)
        if axis.get_subplotspec().is_last_row():  # type: ignore[union-attr]
            axis.set_xlabel(style.wrapped(symbol_of(key), style.width() / len(keys) - 0.3))
        if key == keys[0]:
            style.name_row(axis, task["panel"])
            axis.set_ylabel(style.score_label(task))
    return list(pages)


def _draw_lines(axis: Axes, rows: pd.DataFrame, name: str) -> None:
    """Draw a line for each method. Values are evenly spaced, as grids are often logarithmic."""
    values = rows["value"].drop_duplicates()
    numbers = pd.to_numeric(values, errors="coerce")
    is_ordered = numbers.notna().all()
    if is_ordered and len(values) > MOST_TICKS:
        return _draw_dots(axis, rows.assign(value=pd.to_numeric(rows["value"])), name)
    values = list(values[numbers.sort_values().index] if is_ordered else values)
    methods = style.in_order(rows.assign(at=rows["value"].map(values.index)))
    # Side by side, so that their intervals do not hide each other.
    shifts = (np.arange(len(methods)) - (len(methods) - 1) / 2) * min(0.07, 0.5 / len(methods))
    for shift, own in zip(shifts, methods, strict=True):
        line = style.line_of(own.iloc[0]) | ({} if is_ordered else {"linestyle": "none"})
        own = own.sort_values("at")
        style.draw_points(axis, own["at"] + shift, own, name, **line)
    room = int(11.5 * style.width()) // axis.get_gridspec().ncols  # type: ignore[union-attr]
    ticks = range(0, len(values), -(-len(values) // max(4, room // 3)))
    labels = [textwrap.shorten(label_of(values[tick]), 24) for tick in ticks]
    is_crowded = len(labels) * (1 + max(map(len, labels))) > room + 4  # in letters
    axis.set_xticks(ticks, labels, rotation=40 if is_crowded else 0, rotation_mode="xtick")
    return None


def _draw_dots(axis: Axes, rows: pd.DataFrame, name: str) -> None:
    """Draw a key that was sampled from a range. If that spans decades, the axis is logarithmic."""
    for own in style.in_order(rows):
        dots = {"linestyle": "none", "markersize": 2, "alpha": 0.7, "rasterized": len(own) > 500}
        axis.plot(own["value"], own[name], **style.line_of(own.iloc[0]) | dots)
    low, middle, high = rows["value"].quantile([0, 0.5, 1])
    if low > 0 and middle - low < (high - low) / 8:
        style.use_log_scale(axis, "x")
        axis.locator_params(axis="x", numticks=4)
    else:
        axis.locator_params(axis="x", nbins=3)


def label_of(value: object) -> str:
    """Write a value briefly. A key that can hold words, like `initial_q`, has numbers as text."""
    return plain(float(f"{value:.5g}") if isinstance(value, float) else value).removesuffix(".0")


def searches(study: Analysis) -> style.Pages:
    """Draw a row of panels for each task, with a line or a strip of dots for each method."""
    tasks: dict[str, list[Searches]] = {}
    for each in study.fullest_searches:
        tasks.setdefault(each.row["task_name"], []).append(each)
    shown = dict(list(tasks.items())[:MOST_TASKS])
    every = [each for own in shown.values() for each in own]
    keys = [_ROUNDS] * any(each.ranges for each in every)
    keys += list(dict.fromkeys(key for each in every for key in each.keys))
    if not keys:
        return style.in_words("No key was left to search.")
    height = max(1.4, 0.6 + 0.11 * max(map(len, shown.values())))
    pages: list[Figure] = []
    for some in style.side_by_side(keys):
        own_pages, axes = style.panels(len(shown) * len(some), len(some), height)
        pages += own_pages
        for first, (task, methods) in zip(
            range(0, len(axes), len(some)), shown.items(), strict=True
        ):
            methods = sorted(methods, key=lambda each: each.row["order"])
            for axis, key in zip(axes[first:], some, strict=False):
                (_draw_rounds if key == _ROUNDS else _draw_winners)(axis, methods, key)
                axis.set_xlabel(symbol_of(key))
            style.name_row(axes[first], task)
    if len(tasks) > len(shown):
        pages[0].suptitle(f"These are the first {len(shown)} of {len(tasks)} tasks.")
    return pages


def _draw_rounds(axis: Axes, methods: Sequence[Searches], _: str) -> None:
    for each in methods:
        if each.ranges:
            scores = pd.DataFrame(band(DIRECTION[each.row["better"]] * each.by_round))
            style.draw_points(axis, scores.index + 1, scores, "mean", **style.line_of(each.row))
    axis.locator_params(axis="x", integer=True, nbins=4, min_n_ticks=1)
    axis.set_ylabel(style.score_label(methods[0].row))


def _draw_winners(axis: Axes, methods: Sequence[Searches], key: str) -> None:
    """Draw each search's winner as a dot. A range spans the panel, on the scale of its search."""
    searching = [each for each in methods if key in each.keys]
    axis.set(yticks=[], ylim=(len(methods) - 0.5, -0.5))
    axis.spines["left"].set_visible(False)
    if not searching:
        axis.set_xticks([])
        return
    place_of, ticks = _scale(searching, key)
    jitter = np.random.default_rng(0)
    for each in searching:
        ends = [place_of(value) for value in each.winners[key]]
        heights = methods.index(each) + jitter.uniform(-0.3, 0.3, len(ends))
        dots = {"linestyle": "none", "markersize": 3, "alpha": 0.7, "clip_on": False}
        axis.plot(ends, heights, **style.line_of(each.row) | dots)
    axis.set_xticks([place_of(value) for value in ticks], list(map(label_of, ticks)))
    low, high = min(places := axis.get_xticks()), max(*places, axis.dataLim.x1)
    room = 0.15 * (high - low or 1)
    axis.set_xlim(low - room, high + room)


def _scale(searching: Sequence[Searches], key: str) -> tuple[Callable[[Any], float], list[Any]]:
    """Return where a key's values lie along a panel, and the values to mark."""
    tried = [value for each in searching for value in each.values(key)]
    is_numeric = not any(isinstance(value, str) for value in tried)
    if is_numeric and (ranges := [each.ranges[key] for each in searching if key in each.ranges]):
        low, high = min(*tried, *(r.low for r in ranges)), max(*tried, *(r.high for r in ranges))
        shared = {each.scale for each in ranges} if len(ranges) == len(searching) else set()
        widest = Interval(low, high, shared.pop() if len(shared) == 1 else "linear")
        return lambda value: widest.to_unit(float(value)), [low, widest.from_unit(0.5), high]
    values = list(dict.fromkeys(map(label_of, sorted(tried) if is_numeric else tried)))
    return lambda value: values.index(label_of(value)), values[:: -(-len(values) // 5)]
