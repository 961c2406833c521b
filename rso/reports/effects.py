"""One picture of effects and their intervals: a panel for each group, and a line for each row."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rso.reports import style
from rso.reports.labels import describe, swept_keys
from rso.reports.looks import Look
from rso.reports.pages.exhibit import Exhibit
from rso.reports.selection import ENTRY, leaders
from rso.reports.study import Summarised, read_table
from rso.reports.verdicts import MARKS, as_gains, baseline_name, cells
from rso.reports.wording import interval
from rso.statistics.verdicts import UNDECIDED, Gain, judge_once

GAINED = {"steps": "Steps saved", "return": "Return gained", "score": "Gain"}  # by `scored_by`
MAX_ROWS = 240
VERDICT_COLOURS = {
    **dict.fromkeys(["better", "supported", "agrees"], "#007A5E"),
    **dict.fromkeys(["worse", "contradicted", "differs"], "#C44E00"),
    "equivalent": "#0072B2",
}
_MARKS = MARKS | {"supported": "+", "contradicted": "−", "agrees": "=", "differs": "≠"}


def draw(rows: pd.DataFrame, name: str = "gain", one_scale: bool = True) -> style.Pages:
    """Draw the column `name` with its interval. Each row also has a `panel`, `axis` and `label`.

    With `verdict`, they are differences from zero. A `margin` is shaded around it. Panels in
    different units must not have `one_scale`.
    """
    if rows.empty:
        return style.in_words("There is nothing to compare.")
    shown = rows.head(MAX_ROWS)
    shown = shown.assign(label=[style.wrapped(label, 2, lines=3) for label in shown["label"]])
    panels = [own for _, own in shown.groupby("panel", sort=False)]
    labels = list(shown.sort_values(list(shown.filter(["order"])), kind="stable")["label"].unique())
    if len(panels) > 1 and len(labels) <= min(24, max(map(len, panels)) + 2):
        pages = _side_by_side(panels, labels, name, one_scale)
    else:
        pages = list(_one_below_another(panels, name, one_scale))
    if len(shown) < len(rows):
        pages[0].suptitle(f"The first {len(shown)} of {len(rows):,} rows. The CSV file has all.")
    return pages


def _height(labels: Sequence[str]) -> float:
    """Give the inches that a panel with these rows needs, with its title and its axis."""
    return len(labels) * (0.06 + 0.115 * (1 + max(label.count("\n") for label in labels))) + 0.75


def _side_by_side(
    panels: Sequence[pd.DataFrame], labels: list[str], name: str, one_scale: bool
) -> style.Pages:
    """Draw panels that have the same rows, which are then named only once in a line of them."""
    columns = style.columns_for(len(panels))
    pages, axes = style.panels(len(panels), columns, _height(labels), sharex=one_scale, sharey=True)
    for axis, own in zip(axes, panels, strict=True):
        _draw_panel(axis, own, labels, name, in_words=columns < 3)
        axis.set_title(style.wrapped(own["panel"].iloc[0], 5.2 / columns), weight="bold")
        axis.set_xlabel(style.wrapped(own["axis"].iloc[0], 5.2 / columns), size=7)
    if columns >= 3 and "verdict" in panels[0]:
        found = pd.concat(panels)["verdict"].unique()
        key = "     ".join(f"{_mark(verdict)} {verdict}" for verdict in sorted(found))
        for page in pages:
            page.supxlabel(key, size=8)
    return pages


def _one_below_another(
    panels: Sequence[pd.DataFrame], name: str, one_scale: bool
) -> Iterator[Figure]:
    pages: list[list[pd.DataFrame]] = [[]]
    for whole in panels:
        fitting = int(7.5 / (_height(list(whole["label"])) - 0.75) * len(whole))
        for part in (whole[first : first + fitting] for first in range(0, len(whole), fitting)):
            if (
                sum(_height(list(each["label"])) for each in [*pages[-1], part])
                > style.HEIGHT - 0.4
            ):
                pages.append([])
            pages[-1].append(part)
    for parts in pages:
        heights = [_height(list(part["label"])) for part in parts]
        page = Figure(figsize=(style.NARROW, sum(heights) + 0.2), layout="constrained")
        ratios = [height - 0.7 for height in heights]
        axes = page.subplots(len(parts), squeeze=False, height_ratios=ratios, sharex=one_scale)
        for axis, own in zip(axes.flat, parts, strict=True):
            _draw_panel(axis, own, list(own["label"].unique()), name, in_words=True)
            axis.set_title(style.wrapped(own["panel"].iloc[0], 2.8), loc="left", weight="bold")
            if own is parts[-1] or not one_scale:
                axis.set_xlabel(style.wrapped(own["axis"].iloc[0], 3.2))
        yield page


def _draw_panel(
    axis: Axes, rows: pd.DataFrame, labels: list[str], name: str, in_words: bool
) -> None:
    for row in rows.to_dict("records"):
        at, verdict = labels.index(row["label"]), row.get("verdict", "")
        ink = VERDICT_COLOURS.get(verdict, style.GREY)
        look = style.look_of(row) if "marker" in row else {"color": ink, "marker": "o"}
        axis.plot([row["ci_low"], row["ci_high"]], [at, at], color=look["color"])
        axis.plot(row[name], at, **look | {"label": None})
        if (margin := row.get("margin", 0)) > 0:
            axis.fill_betweenx([at - 0.5, at + 0.5], -margin, margin, color="#DCE9F2", linewidth=0)
        beside = partial(axis.text, va="center", transform=axis.get_yaxis_transform(), color=ink)
        if verdict:
            beside(1.02, at, verdict if in_words else _mark(verdict))
        elif np.isnan(row[name]):
            beside(0.02, at, "diverged")
    if "verdict" in rows:
        axis.axvline(0, color="black", linewidth=0.6)
    axis.set_yticks(range(len(labels)), labels, size=8)
    axis.set_ylim(len(labels) - 0.5, -0.5)
    axis.tick_params(left=False, labelbottom=True)
    axis.spines["left"].set_visible(False)
    axis.locator_params(axis="x", nbins=4 if in_words else 3)


def _mark(verdict: str) -> str:
    return _MARKS.get(verdict, MARKS[UNDECIDED])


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
    rows = _in_their_places(rows.join(study.rows[list(Look._fields)], on="folder"))
    return rows.assign(
        panel=rows["task_name"],
        axis=rows["scored_by"].map(GAINED).astype(str) + " against " + baseline_name(rows),
        label=rows["folder"].map(setting_names(study)),
    )


def of_scores(study: Summarised) -> pd.DataFrame:
    """Give rows for `draw` with each method's best setting on each task."""
    rows = _in_their_places(leaders(study.summary))
    return rows[["score", "ci_low", "ci_high", "method", *Look._fields]].assign(
        panel=rows["task_name"],
        axis=list(map(style.score_label, rows.to_dict("records"))),
        label=rows["folder"].map(setting_names(study)),
    )


def _in_their_places(rows: pd.DataFrame) -> pd.DataFrame:
    places = rows.assign(task=rows["task"].factorize()[0])
    return rows.loc[places.sort_values(["task", "order"], kind="stable").index]


def of_study(study: Summarised, verdicts: pd.DataFrame) -> style.Pages:
    if verdicts.empty:
        return draw(of_scores(study), "score", one_scale=False)
    rows = of_verdicts(study, verdicts)
    pages = draw(rows, one_scale=False)
    if len(rows) < len(verdicts):
        pages[0].suptitle("Each method at its best setting. verdicts.csv has the rest.")
    return pages


def write(summary: str, png: str, pdf: str, verdicts: str | None = None) -> None:
    study = Summarised(summary)
    pages = of_study(study, read_table(verdicts) if verdicts else pd.DataFrame())
    style.save(pages, png, pdf, study.scale)
