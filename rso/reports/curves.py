"""Learning curves: a panel for each setting, and in it a line for each method."""

import textwrap
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rso.reports import style
from rso.reports.labels import describe, is_plain_mountain_car, method_of, telling_keys
from rso.reports.study import Summarised, read_yardsticks

MAX_PANELS = 24


def draw(study: Summarised, yardsticks: Mapping[str, float], against: str = "episode") -> Figure:
    keys = telling_keys(study.summary[study.keys])
    curves = study.curves(against)
    groups = _panels(study.summary, keys)
    count = min(len(groups), MAX_PANELS)
    columns = 2 if count == 4 else 3 if count <= 6 or count == 9 else 4
    one_task = study.summary["environment"].nunique() == 1
    figure, axes = style.panels(count, columns, 3.2 if count == 1 else 2.5, sharey=one_task)
    if count < len(groups):
        figure.suptitle(f"The first {count} of {len(groups)} panels; curves.csv has them all")
    colours = style.colours(map(method_of, study.summary.to_dict("records")))
    for index, (axis, (title, rows)) in enumerate(zip(axes, groups, strict=False)):
        for row in rows.to_dict("records"):
            _draw_band(axis, curves.loc[[row["folder"]]], against, method_of(row), colours)
        task = rows.iloc[0]
        if is_plain_mountain_car(task):
            style.draw_yardsticks(axis, yardsticks)
        axis.set_title(_wrap(title or [task["environment"]]))
        axis.locator_params(axis="x", nbins=5)
        axis.set_xlim(left=0)
        if index >= count - columns:
            axis.set_xlabel("Training episode" if against == "episode" else "Training steps")
        if index % columns == 0 or not one_task:
            axis.set_ylabel(style.score_label(task["better"]).replace("test", "training"))
    return figure


def _panels(summary: pd.DataFrame, keys: list[str]) -> list[tuple[list[str], pd.DataFrame]]:
    """A method to which a key does not apply appears at each of that key's values."""
    values, found = summary[keys], []
    covered = pd.Series(False, index=summary.index)
    for index in values.isna().sum(axis=1).sort_values(kind="stable").index:
        if not covered[index]:
            members = ((values == values.loc[index]) | values.isna()).all(axis=1)
            covered |= members
            found.append((describe(values.loc[index], keys), summary[members]))
    return found


def _draw_band(
    axis: Axes, curve: pd.DataFrame, against: str, method: str, colours: Mapping[str, str]
) -> None:
    episode, mean, low, high = curve[[against, "mean", "ci_low", "ci_high"]].to_numpy().T
    axis.plot(episode, mean, color=colours[method], label=method)
    axis.fill_between(episode, low, high, color=colours[method], alpha=0.22, linewidth=0)


def _wrap(parts: list[str]) -> str:
    unbroken = ", ".join(part.replace(" ", "\N{NO-BREAK SPACE}") for part in parts)
    return textwrap.fill(unbroken, 36, max_lines=4, break_on_hyphens=False)


def write(
    summary: str, png: str, pdf: str, yardsticks: str | None = None, against: str = "episode"
) -> None:
    study, lines = Summarised(summary), read_yardsticks(yardsticks) if yardsticks else {}
    style.save(draw(study, lines, against), png, pdf, study.scale)
