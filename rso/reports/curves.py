"""Learning curves: a panel for each setting, and in it a line for each method."""

import textwrap
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rso.reports import style
from rso.reports.labels import OF_A_TASK, describe, is_plain_mountain_car, telling_keys
from rso.reports.selection import leaders
from rso.reports.study import Summarised, read_yardsticks

MAX_PANELS = 24

Panel = tuple[list[str], pd.DataFrame]  # the parts of its title, and its rows of the summary


def draw(study: Summarised, yardsticks: Mapping[str, float], against: str = "episode") -> Figure:
    keys = telling_keys(study.summary[study.keys])
    curves = study.curves(against)
    groups, note = _what_fits(study.summary, keys)
    count = len(groups)
    columns = 2 if count == 4 else 3 if count <= 6 or count == 9 else 4
    one_task = study.summary["environment"].nunique() == 1
    figure, axes = style.panels(count, columns, 3.2 if count == 1 else 2.5, sharey=one_task)
    if note:
        figure.suptitle(note)
    colours = style.colours_of(study.summary)
    for index, (axis, (title, rows)) in enumerate(zip(axes, groups, strict=False)):
        for row in rows.to_dict("records"):
            _draw_band(axis, curves.loc[[row["folder"]]], against, row["method"], colours)
        task = rows.iloc[0]
        if is_plain_mountain_car(task):
            style.draw_yardsticks(axis, yardsticks)
        axis.set_title(_wrap(title or [task["task_name"]]))
        axis.locator_params(axis="x", nbins=5)
        axis.set_xlim(left=0)
        if index >= count - columns:
            axis.set_xlabel("Training episode" if against == "episode" else "Training steps")
        if index % columns == 0 or not one_task:
            axis.set_ylabel(style.score_label(task).replace("test", "training"))
    return figure


def _what_fits(summary: pd.DataFrame, keys: list[str]) -> tuple[list[Panel], str]:
    """Too large a sweep is cut down to each method's best setting on each task."""
    shown = leaders(summary).sort_index()
    if len(shown) < len(summary) and len(panels := _panels(summary, keys)) <= MAX_PANELS:
        return panels, ""
    tasks = [
        (rows["task_name"].iloc[0].split(", "), rows)
        for _, rows in shown.groupby("task", sort=False)
    ]
    notes = ["Each method at its best setting."] * (len(shown) < len(summary))
    notes += [f"The first {MAX_PANELS} of {len(tasks)} tasks."] * (len(tasks) > MAX_PANELS)
    return tasks[:MAX_PANELS], " ".join([*notes, "curves.csv has the rest."]) if notes else ""


def _panels(summary: pd.DataFrame, keys: list[str]) -> list[Panel]:
    """A method to which a key does not apply appears at each of that key's values."""
    values, swept = summary[keys], [key for key in keys if key not in OF_A_TASK]
    found: list[Panel] = []
    covered = pd.Series(False, index=summary.index)
    for index in values.isna().sum(axis=1).sort_values(kind="stable").index:
        if not covered[index] and len(found) <= MAX_PANELS:
            members = ((values == values.loc[index]) | values.isna()).all(axis=1)
            covered |= members
            row = summary.loc[index]
            task = row["task_name"].split(", ") * (summary["task"].nunique() > 1)
            found.append(([*task, *describe(row, swept)], summary[members]))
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
