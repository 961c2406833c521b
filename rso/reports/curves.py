"""Learning curves: a panel for each setting, and in it a line for each method."""

from collections.abc import Mapping

import pandas as pd

from rso.reports import style
from rso.reports.labels import describe, is_plain_mountain_car, swept_keys
from rso.reports.selection import leaders
from rso.reports.study import Summarised, read_yardsticks

MOST_SETTINGS = 24  # panels. A larger sweep shows each method's best setting.
MOST_TASKS = 96

Panel = tuple[str, pd.DataFrame]  # its title, and its rows of the summary


def draw(
    study: Summarised, yardsticks: Mapping[str, float], against: str = "episode"
) -> style.Pages:
    curves, (groups, note) = study.curves(against), what_fits(study, slice(None), MOST_SETTINGS)
    columns = style.columns_for(len(groups))
    is_one_task = study.summary["task"].nunique() == 1
    height = {1: 2.8, 2: 2.2, 3: 2.0, 4: 1.38 if len(groups) > 12 else 2.0}[columns]
    xlabel = "Training episode" if against == "episode" else "Training steps"
    pages, axes = style.panels(len(groups), columns, height, xlabel, sharey=is_one_task)
    pages[0].suptitle(note)
    for axis, (title, rows) in zip(axes, groups, strict=True):
        for method in rows.sort_values("order").to_dict("records"):
            curve = curves.loc[[method["folder"]]]
            style.draw_band(axis, curve[against], curve, "mean", method)
        if is_plain_mountain_car(rows.iloc[0]):
            style.draw_yardsticks(axis, yardsticks)
        style.set_title(axis, title)
        style.count_ticks(axis)
        if axis.get_subplotspec().is_first_col() or not is_one_task:  # type: ignore[union-attr]
            axis.set_ylabel(style.score_label(rows.iloc[0]))
    return pages


def what_fits(study: Summarised, wanted: pd.Series | slice, most: int) -> tuple[list[Panel], str]:
    """Group settings into panels. Past the `most`, show each method's best, and say so."""
    summary = study.summary.loc[wanted]
    shown, notes = leaders(summary).sort_index(), []
    if len(shown) < len(summary):
        if len(panels := _panels(summary, swept_keys(summary, study.keys), most)) <= most:
            return panels, ""
        notes.append("Each method at its best setting.")
    tasks = [(rows["task_name"].iloc[0], rows) for _, rows in shown.groupby("task", sort=False)]
    if len(tasks) > MOST_TASKS:
        notes.append(f"The first {MOST_TASKS} of {len(tasks)} tasks.")
    return tasks[:MOST_TASKS], " ".join([*notes, "The CSV file has the rest."]) if notes else ""


def _panels(summary: pd.DataFrame, keys: list[str], most: int) -> list[Panel]:
    """Split the rows into panels.

    A method to which a key does not apply appears at each of that key's values.
    """
    values, has_tasks = summary[["task", *keys]], summary["task"].nunique() > 1
    found: list[Panel] = []
    covered = pd.Series(False, index=summary.index)
    for index in values.isna().sum(axis=1).sort_values(kind="stable").index:
        if not covered[index] and len(found) <= most:
            members = ((values == values.loc[index]) | values.isna()).all(axis=1)
            covered |= members
            row = summary.loc[index]
            task = [row["task_name"]] if has_tasks else []
            found.append((", ".join([*task, *describe(row, keys)]), summary[members]))
    return found


def write(
    summary: str, png: str, pdf: str, yardsticks: str | None = None, against: str = "episode"
) -> None:
    study, lines = Summarised(summary), read_yardsticks(yardsticks) if yardsticks else {}
    style.save(draw(study, lines, against), png, pdf, study.scale)
