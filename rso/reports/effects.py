"""One picture of effects and their intervals: a panel for each group, and a line for each row."""

import re
import textwrap
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from rso.reports import style
from rso.reports.labels import describe, swept_keys
from rso.reports.pages.exhibit import Exhibit
from rso.reports.selection import METHOD, leaders
from rso.reports.study import Summarised, read_table
from rso.reports.verdicts import baseline_name, gains
from rso.reports.wording import with_interval
from rso.statistics.estimates import Estimate
from rso.statistics.verdicts import judge_together

MAX_ROWS = 240
VERDICT_COLOURS = {
    **dict.fromkeys(["better", "supported", "agrees"], "#007A5E"),
    **dict.fromkeys(["worse", "contradicted", "differs"], "#C44E00"),
    "equivalent": "#0072B2",
}
_LABEL_WIDTH = 30  # characters


def draw(rows: pd.DataFrame, one_scale: bool = True) -> Figure:
    """`rows` has `panel`, `axis`, `label`, `mean`, `low` and `high`.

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
        _draw_panel(axis, own)
        if one_scale:
            axis.tick_params(labelbottom=True)
            axis.xaxis.label.set_visible(own is panels[-1])
    if len(shown) < len(rows):
        figure.suptitle(f"The first {len(shown)} of {len(rows):,} rows")
    return figure


def _wrapped(label: str) -> str:
    unbroken = re.sub(" (?==|decay =)|(?<==) ", "\N{NO-BREAK SPACE}", label)
    return textwrap.fill(unbroken, _LABEL_WIDTH, max_lines=3, placeholder="…")


def _draw_panel(axis: Axes, rows: pd.DataFrame) -> None:
    for at, row in enumerate(rows.to_dict("records")):
        colour = VERDICT_COLOURS.get(row.get("verdict", ""), style.GREY)
        axis.plot([row["low"], row["high"]], [at, at], color=colour)
        axis.plot(row["mean"], at, "o", color=colour)
        if (margin := row.get("margin", 0)) > 0:
            axis.fill_betweenx([at - 0.5, at + 0.5], -margin, margin, color="#DCE9F2", linewidth=0)
        word = row.get("verdict", "diverged" * int(np.isnan(row["mean"])))
        axis.text(1.02, at, word, color=colour, va="center", transform=axis.get_yaxis_transform())
    if "verdict" in rows:
        axis.axvline(0, color="black", linewidth=0.8)
    axis.set_yticks(range(len(rows)), rows["label"])
    axis.tick_params(left=False)
    axis.spines["left"].set_visible(False)
    axis.locator_params(axis="x", nbins=5)
    axis.set(ylim=(len(rows) - 0.5, -0.5), xlabel=textwrap.fill(rows["axis"].iloc[0], 48))
    axis.set_title(textwrap.fill(rows["panel"].iloc[0], 40), loc="left", weight="bold")


def judged(pairs: Mapping[tuple[str, str], tuple[ArrayLike, ArrayLike]], axis: str) -> pd.DataFrame:
    """Rows for `draw`. `pairs` has (gains, the baseline's gains) by (panel, label)."""
    rows = [
        (*names, found.verdict, *found.gain, found.margin, axis)
        for names, found in judge_together(pairs).items()
    ]
    return pd.DataFrame(
        rows, columns=["panel", "label", "verdict", *Estimate._fields, "margin", "axis"]
    )


def exhibit(rows: pd.DataFrame, caption: str, *header: str) -> Exhibit:
    """The rows of `draw` as a table. `header` names the columns of the panel and the label."""
    return Exhibit.of(
        caption,
        [*header, "Verdict", "Effect"],
        (
            [r.panel, r.label, r.verdict, with_interval(Estimate(r.mean, r.low, r.high, r.seeds))]
            for r in rows.itertuples()
        ),
    )


def in_order(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Task by task, the largest gain first."""
    order = pd.DataFrame(
        {"task": verdicts["task"].factorize()[0], "cost": -gains(verdicts)["mean"]}
    )
    return verdicts.loc[order.sort_values(["task", "cost"], kind="stable").index]


def setting_names(study: Summarised) -> pd.Series:
    """By folder: the method, and its values where it has several settings on a task."""
    keys = swept_keys(study.summary[study.keys])
    names = [", ".join([r["method"], *describe(r, keys)]) for r in study.summary.to_dict("records")]
    return pd.Series(names, index=study.rows.index)


def of_verdicts(study: Summarised, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Gains over the baseline, so that right is better on every task."""
    rows = in_order(verdicts)
    if len(rows) > MAX_ROWS:
        rows = rows.drop_duplicates(["task", *METHOD])
    units = rows["better"].map({"lower": "Steps saved", "higher": "Return gained"})
    return rows.assign(
        panel=rows["task_name"],
        axis=units.astype(str) + " against " + baseline_name(rows),
        label=rows["folder"].map(setting_names(study)),
        **gains(rows),
    )


def of_scores(study: Summarised) -> pd.DataFrame:
    """Each method's best setting on each task."""
    rows = leaders(study.summary)
    return pd.DataFrame(
        {
            "panel": rows["task_name"],
            "axis": rows["better"].map(style.score_label).str.replace("\n", " "),
            "label": rows["folder"].map(setting_names(study)),
            **{"mean": rows["score"], "low": rows["ci_low"], "high": rows["ci_high"]},
        }
    )


def write(summary: str, png: str, pdf: str, verdicts: str | None = None) -> None:
    study = Summarised(summary)
    judged = read_table(verdicts) if verdicts else pd.DataFrame()
    rows = of_verdicts(study, judged) if len(judged) else of_scores(study)
    style.save(draw(rows, one_scale=False), png, pdf, study.scale)
