"""One picture of effects and their intervals: a panel for each group, and a line for each row."""

import re
import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rso.reports import style
from rso.reports.labels import describe, swept_keys
from rso.reports.pages.exhibit import Exhibit
from rso.reports.selection import ENTRY, leaders
from rso.reports.study import Summarised, read_table
from rso.reports.verdicts import as_gains, baseline_name, cells
from rso.reports.wording import interval
from rso.statistics.verdicts import Gain, judge_once

GAINED = {"steps": "Steps saved", "return": "Return gained", "score": "Gain"}  # by `scored_by`
MAX_ROWS = 240
VERDICT_COLOURS = {
    **dict.fromkeys(["better", "supported", "agrees"], "#007A5E"),
    **dict.fromkeys(["worse", "contradicted", "differs"], "#C44E00"),
    "equivalent": "#0072B2",
}
_LABEL_WIDTH = 30  # characters


def draw(rows: pd.DataFrame, name: str = "gain", one_scale: bool = True) -> Figure:
    """Draw the column `name` with its interval. Each row also has a `panel`, `axis` and `label`.

    With `verdict`, they are differences from zero. A `margin` is shaded around it. Panels in
    different units must not have `one_scale`.
    """
    if rows.empty:
        return style.in_words("There is nothing to compare.")
    shown = rows.head(MAX_ROWS).assign(label=lambda own: own["label"].map(_wrapped))
    panels = [own for _, own in shown.groupby("panel", sort=False)]
    heights = [
        len(own) * (0.1 + 0.13 * (1 + own["label"].str.count("\n").max())) + 0.1 for own in panels
    ]
    figure = Figure(
        figsize=(style.NARROW, sum(heights) + (0.6 if one_scale else 0.8) * len(panels) + 0.4),
        layout="constrained",
    )
    axes = figure.subplots(len(panels), squeeze=False, height_ratios=heights, sharex=one_scale).flat
    for axis, own in zip(axes, panels, strict=True):
        _draw_panel(axis, own, name)
        if one_scale:
            axis.tick_params(labelbottom=True)
            axis.xaxis.label.set_visible(own is panels[-1])
    if len(shown) < len(rows):
        figure.suptitle(f"The first {len(shown)} of {len(rows):,} rows")
    return figure


def _wrapped(label: str) -> str:
    unbroken = re.sub(" (?==|decay =)|(?<==) ", "\N{NO-BREAK SPACE}", label)
    return textwrap.fill(unbroken, _LABEL_WIDTH, max_lines=3, placeholder="…")


def _draw_panel(axis: Axes, rows: pd.DataFrame, name: str) -> None:
    for at, row in enumerate(rows.to_dict("records")):
        colour = VERDICT_COLOURS.get(row.get("verdict", ""), style.GREY)
        axis.plot([row["ci_low"], row["ci_high"]], [at, at], color=colour)
        axis.plot(row[name], at, "o", color=colour)
        if (margin := row.get("margin", 0)) > 0:
            axis.fill_betweenx([at - 0.5, at + 0.5], -margin, margin, color="#DCE9F2", linewidth=0)
        word = row.get("verdict", "diverged" * int(np.isnan(row[name])))
        axis.text(1.02, at, word, color=colour, va="center", transform=axis.get_yaxis_transform())
    if "verdict" in rows:
        axis.axvline(0, color="black", linewidth=0.8)
    axis.set_yticks(range(len(rows)), rows["label"])
    axis.tick_params(left=False)
    axis.spines["left"].set_visible(False)
    axis.locator_params(axis="x", nbins=5)
    axis.set(ylim=(len(rows) - 0.5, -0.5), xlabel=textwrap.fill(rows["axis"].iloc[0], 48))
    axis.set_title(textwrap.fill(rows["panel"].iloc[0], 40), loc="left", weight="bold")


def judged(gains: Mapping[tuple[str, str], Gain], axis: str = "") -> pd.DataFrame:
    """Judge gains that share one risk, by (panel, label), and give them as rows for `draw`."""
    rows = [
        {"panel": panel, "label": label, **cells(found, "gain"), "axis": axis}
        for (panel, label), found in zip(gains, judge_once(list(gains.values())), strict=True)
    ]
    return pd.DataFrame(rows)


def exhibit(rows: pd.DataFrame, caption: str, panel: str, label: str) -> Exhibit:
    """Give the rows of `draw` as a table, with these headings for their panel and label."""
    lines = (
        [row["panel"], row["label"], row["verdict"], interval(row, "gain")]
        for row in rows.to_dict("records")
    )
    return Exhibit.of(caption, [panel, label, "Verdict", "Effect"], lines)


def in_order(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Sort task by task, the largest gain first."""
    order = as_gains(verdicts).assign(task=verdicts["task"].factorize()[0])
    return verdicts.loc[order.sort_values(["task", "gain"], ascending=[True, False]).index]


def setting_names(study: Summarised) -> pd.Series:
    """Name each folder by its method, and by its values where that has several on a task."""
    keys = swept_keys(study.summary, study.keys)
    names = [", ".join([r["method"], *describe(r, keys)]) for r in study.summary.to_dict("records")]
    return pd.Series(names, index=study.rows.index)


def of_verdicts(study: Summarised, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Give rows for `draw` with gains over the baseline, so that right is better on every task."""
    rows = as_gains(in_order(verdicts))
    if len(rows) > MAX_ROWS:
        rows = rows.drop_duplicates(ENTRY)
    return rows.assign(
        panel=rows["task_name"],
        axis=rows["scored_by"].map(GAINED).astype(str) + " against " + baseline_name(rows),
        label=rows["folder"].map(setting_names(study)),
    )


def of_scores(study: Summarised) -> pd.DataFrame:
    """Give rows for `draw` with each method's best setting on each task."""
    rows = leaders(study.summary)
    return rows[["score", "ci_low", "ci_high"]].assign(
        panel=rows["task_name"],
        axis=[style.score_label(row).replace("\n", " ") for row in rows.to_dict("records")],
        label=rows["folder"].map(setting_names(study)),
    )


def of_study(study: Summarised, verdicts: pd.DataFrame) -> Figure:
    if verdicts.empty:
        return draw(of_scores(study), "score", one_scale=False)
    return draw(of_verdicts(study, verdicts), one_scale=False)


def write(summary: str, png: str, pdf: str, verdicts: str | None = None) -> None:
    study = Summarised(summary)
    figure = of_study(study, read_table(verdicts) if verdicts else pd.DataFrame())
    style.save(figure, png, pdf, study.scale)
