"""Estimates with intervals: forest plots, and each method's aggregate across a study's tasks."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rso.reports.analysis import tables
from rso.reports.analysis.names import Appearance
from rso.reports.analysis.study import CHANCE_COLUMNS, Analysis
from rso.reports.figures import style
from rso.reports.pages.study_answer import baseline_name
from rso.reports.pages.wording import MARKS, UNITS, number
from rso.statistics.aggregate import profile
from rso.statistics.verdicts import UNDECIDED

MAX_ROWS = 600
VERDICT_COLOURS = {
    **dict.fromkeys(["better", "supported"], "#007A5E"),
    **dict.fromkeys(["worse", "contradicted", "differs"], "#C44E00"),
    **dict.fromkeys(["equivalent", "consistent"], "#0072B2"),
}
_MARKS = MARKS | {"supported": "+", "contradicted": "−", "consistent": "=", "differs": "≠"}
_ROWS_ON_A_PAGE = 64
_LABELS, _AROUND_A_PANEL, _TALL = 1.5, 0.7, 6.5  # inches
_WITH_WORDS, _WITH_MARKS = 2.4, 0.9  # inches that a panel needs, with its verdicts beside it


class Scale(NamedTuple):
    """What a forest plot shows along the bottom."""

    columns: Sequence[str]  # of the estimate, and of the two ends of its interval
    neutral: float | None = None  # where it draws a line
    is_shared: bool = True  # by all panels


CHANCES = Scale(CHANCE_COLUMNS, 0.5)
GAINS = Scale(["gain", "ci_low", "ci_high"], 0)
SCORES = Scale(["score", "ci_low", "ci_high"], is_shared=False)


def effects(study: Analysis) -> style.Pages:
    """Draw each verdict's win chance, the overall ones first. Without `versus`, the best scores."""
    names = study.scores.setting_names
    if not study.design.versus:
        rows = study.scores.leaders
        axes = list(map(style.score_label, rows.to_dict("records")))
        return forest(rows.assign(panel=rows["task_name"], label=names, axis=axes), SCORES)
    rows, note = study.verdicts, ""
    if len(rows) > MAX_ROWS and study.scores.swept:
        rows = rows[rows.index.isin(study.scores.leaders.index)]
        note = "Each method at its best setting. verdicts.csv has the rest."
    gains = list(map(signed, rows["gain"], rows["scored_by"].map(UNITS)))
    rows = rows.assign(panel=rows["task_name"], label=rows["folder"].map(names).array, aside=gains)
    if has_overall := rows["task"].nunique() > 1 and not study.scores.swept:
        shown = ["method", "versus", "versus_name", *Appearance._fields]
        overall = study.overall.merge(rows[shown].drop_duplicates())
        percents = [signed(gain, "%") for gain in overall["gain_percent"]]
        overall = overall.assign(panel="Overall", label=overall["method"], aside=percents)
        rows = pd.concat([overall, rows], ignore_index=True)
    axis = f"Win chance against {baseline_name(study.main_verdicts)}"
    if rows["versus"].nunique() > 1:
        axis, rows = (
            "Win chance",
            rows.assign(label=rows["label"] + " against " + rows["versus_name"]),
        )
    if has_overall and rows["label"].nunique() < rows["panel"].nunique():
        # A panel for each method, and a row for each task.
        rows = rows.sort_values("order", kind="stable").drop(columns="order")
        rows = rows.rename(columns={"panel": "label", "label": "panel"})
    pages = forest(rows.assign(axis=axis))
    if note:
        pages[0].suptitle(note)
    return pages


def signed(gain: float, unit: str) -> str:
    """Write a mean gain, to stand beside its verdict."""
    return "" if np.isnan(gain) else f"{'+' if gain > 0 else ''}{number(gain)}{unit}"


def forest(rows: pd.DataFrame, scale: Scale = CHANCES) -> style.Pages:
    """Draw rows that have a `panel`, a `label`, the name of their `axis` and the scale's columns.

    They may also have a `verdict`, a mean gain as an `aside`, and a method's appearance.
    """
    if rows.empty:
        return style.in_words("There is nothing to compare.")
    shown = rows.head(MAX_ROWS)
    room = min(2, 0.32 * style.width())
    shown = shown.assign(label=[style.wrapped(label, room, lines=3) for label in shown["label"]])
    panels = [own for _, own in shown.groupby("panel", sort=False)]
    labels = list(shown.sort_values(list(shown.filter(["order"])), kind="stable")["label"].unique())
    if len(panels) == 1 or len(labels) <= max(map(len, panels)) + 2:
        pages = list(_side_by_side(panels, labels, scale))
    else:
        pages = list(_one_below_another(panels, scale))
    if len(shown) < len(rows):
        pages[0].suptitle(f"The first {len(shown)} of {len(rows):,} rows. The CSV file has all.")
    return pages


def _row_height(labels: Sequence[str]) -> float:
    """Return the inches that each of these rows needs. Many rows stand closer together."""
    lines = 1 + max(label.count("\n") for label in labels)
    return 0.115 * lines + (0.06 if len(labels) <= 30 else 0.005)


def _side_by_side(
    panels: Sequence[pd.DataFrame], labels: list[str], scale: Scale
) -> Iterator[Figure]:
    """Draw panels that have the same rows, which are then named only once in a line of them."""
    room = style.width() - _LABELS
    needs = (_WITH_WORDS, _WITH_MARKS) if "verdict" in panels[0] else (1.8, 1.3)
    few, most = (max(1, int(room / inches)) for inches in needs)
    lines = max(1, int(_TALL / (len(labels) * _row_height(labels) + _AROUND_A_PANEL)))
    columns = min(most, max(few, math.ceil(len(panels) / lines)))  # as few as the height allows
    columns = math.ceil(len(panels) / math.ceil(len(panels) / columns))
    in_words = columns == 1 or room / columns >= _WITH_WORDS
    fitting = min(_ROWS_ON_A_PAGE, int((style.HEIGHT - 1.3) / _row_height(labels)))
    for some in np.array_split(np.array(labels), math.ceil(len(labels) / fitting)):
        height = len(some) * _row_height(labels) + _AROUND_A_PANEL
        pages, axes = style.panels(
            len(panels), columns, height, sharex=scale.is_shared, sharey=True
        )
        for axis, own in zip(axes, panels, strict=True):
            _draw_panel(axis, own[own["label"].isin(some)], list(some), scale, in_words)
            axis.set_title(style.wrapped(own["panel"].iloc[0], room / columns), weight="bold")
            if in_words or not scale.is_shared:
                axis.set_xlabel(style.wrapped(own["axis"].iloc[0], room / columns - 0.5), size=7)
        if not in_words and "verdict" in panels[0]:
            found = sorted(pd.concat(panels)["verdict"].unique())
            key = "     ".join(f"{_mark(verdict)} {verdict}" for verdict in found)
            for page in pages:
                page.supxlabel(f"{panels[0]['axis'].iloc[0]}\n{key}", size=8)
        yield from pages


def _one_below_another(panels: Sequence[pd.DataFrame], scale: Scale) -> Iterator[Figure]:
    def height(part: pd.DataFrame) -> float:
        return len(part) * _row_height(list(part["label"]))

    pages: list[list[pd.DataFrame]] = [[]]
    for whole in panels:
        fitting = int(7.5 / height(whole) * len(whole))
        for part in (whole[first : first + fitting] for first in range(0, len(whole), fitting)):
            if (
                sum(height(each) + _AROUND_A_PANEL for each in [*pages[-1], part])
                > style.HEIGHT - 0.4
            ):
                pages.append([])
            pages[-1].append(part)
    for parts in pages:
        heights = list(map(height, parts))
        size = style.width(columns=1), sum(heights) + _AROUND_A_PANEL * len(parts) + 0.2
        page = Figure(figsize=size, layout="constrained")
        axes = page.subplots(
            len(parts), squeeze=False, height_ratios=heights, sharex=scale.is_shared
        )
        for axis, own in zip(axes.flat, parts, strict=True):
            _draw_panel(axis, own, list(own["label"].unique()), scale, in_words=True)
            axis.set_title(
                style.wrapped(own["panel"].iloc[0], size[0] / 2), loc="left", weight="bold"
            )
            if own is parts[-1] or not scale.is_shared:
                axis.set_xlabel(style.wrapped(own["axis"].iloc[0], size[0] / 2))
        yield page


def _draw_panel(
    axis: Axes, rows: pd.DataFrame, labels: list[str], scale: Scale, in_words: bool
) -> None:
    beside: dict[str, Any] = {
        "xytext": (6, 0),
        "textcoords": "offset points",
        "va": "center",
        "size": 7,
    }
    beside["xycoords"] = axis.get_yaxis_transform()
    for row in rows.to_dict("records"):
        at, verdict = labels.index(row["label"]), row.get("verdict", "")
        value, low, high = (row[column] for column in scale.columns)
        ink = VERDICT_COLOURS.get(verdict, style.GREY)
        line = style.line_of(row) if "marker" in row else {"color": ink, "marker": "o"}
        axis.plot([low, high], [at, at], color=line["color"])
        axis.plot(value, at, **line | {"label": None, "clip_on": False})
        if verdict:
            words = ", ".join(filter(None, [verdict, row.get("aside")]))
            axis.annotate(words if in_words else _mark(verdict), (1, at), color=ink, **beside)
        elif np.isnan(value):
            axis.annotate("no score", (0, at), color=ink, **beside)
    if scale.neutral is not None:
        axis.axvline(scale.neutral, color="black", linewidth=0.6)
    axis.set_yticks(range(len(labels)), labels, size=8 if len(labels) <= 30 else 7)
    axis.set_ylim(len(labels) - 0.5, -0.5)
    axis.tick_params(left=False, labelbottom=True)
    axis.spines["left"].set_visible(False)
    if scale is CHANCES:
        axis.set_xlim(0, 1)
        axis.set_xticks([0, 0.5, 1], ["0", "50", "100%"])
    else:
        axis.locator_params(axis="x", nbins=4 if in_words else 3)


def _mark(verdict: str) -> str:
    return _MARKS.get(verdict, MARKS[UNDECIDED])


def aggregate(study: Analysis) -> tuple[pd.DataFrame, style.Pages]:
    table, scores = tables.aggregate(study), tables.normalised(study)
    if (rows := table.dropna(subset="iqm")).empty:
        return table, style.in_words("No method ran on all of the tasks.")
    methods = study.scores.summary.drop_duplicates("method")[["method", *Appearance._fields]]
    rows = rows.merge(methods).sort_values("order")
    pages, (left, right) = style.panels(2, 2, max(1.8, 0.2 * len(rows) + 0.3), sharex=True)
    pooled = np.concatenate([scores[method].ravel() for method in rows["method"]])
    thresholds = np.linspace(np.nanmin(pooled, initial=0), np.nanmax(pooled, initial=1), 400)
    for at, row in enumerate(rows.to_dict("records")):
        line = style.line_of(row) | {"label": None}  # the left panel serves as the legend
        left.plot([row["ci_low"], row["ci_high"]], [at, at], color=row["colour"])
        left.plot(row["iqm"], at, **line)
        shares = profile(scores[row["method"]], thresholds)
        right.plot(thresholds, shares, markevery=(20 + 31 * at % 100, 100), **line)
    left.set_yticks(range(len(rows)), [style.wrapped(name, 2) for name in rows["method"]], size=8)
    label = style.wrapped(
        f"Score, normalised by {rows['normalised_by'].iloc[0]} ↑", style.width() / 3
    )
    left.set(ylim=(len(rows) - 0.5, -0.5), title="Interquartile mean", xlabel=label)
    right.set(title="Performance profile", ylabel="Share of trials above", xlabel=label)
    return table, pages
