"""Progress during training: the learning curves, and the greedy tests that snapshots take."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rso.errors import RsoError
from rso.reports.analysis.names import describe, swept_keys
from rso.reports.analysis.scores import Scores
from rso.reports.analysis.study import Analysis
from rso.reports.analysis.summary import CURVES
from rso.reports.figures import style
from rso.spreadsheet import read_table
from rso.statistics.estimates import band
from rso.storage import store
from rso.studies.plan import Row

MOST_SETTINGS = 24  # panels. A larger sweep shows each method's best setting.
MOST_TASKS = 96
MOST_GIVEN_TASKS = 24  # of curves from other code, where drawing would take most of the time
SNAPSHOT_MEASURES = {
    "score": "",
    "gap": "Action gap",
    "td_error": "TD error",
    "value_bias": "Value bias",
}

Panel = tuple[str, pd.DataFrame]  # its title, and its rows of the summary


def curves(
    study: Analysis, against: str = "episode", yardsticks: Mapping[str, float] | None = None
) -> style.Pages:
    """Draw a panel for each setting, and in it a line for each method."""
    scores, when = study.scores, " in training"
    xlabel = "Training episode" if against == "episode" else "Training steps"
    if scores.curves is None:
        points = read_table(scores.directory / CURVES[against]).set_index("folder")
    else:
        points, against, xlabel, when = scores.curves.set_index("folder"), "steps", "Step", ""
    groups, note = _what_fits(scores, scores.summary, MOST_SETTINGS)
    columns, is_one_task = style.columns_for(len(groups)), scores.summary["task"].nunique() == 1
    height = {1: 2.8, 2: 2.2, 3: 2.0, 4: 1.38 if len(groups) > 12 else 2.0}[columns]
    pages, axes = style.panels(len(groups), columns, height, xlabel, sharey=is_one_task)
    pages[0].suptitle(note)
    for axis, (title, rows) in zip(axes, groups, strict=True):
        for method in rows.sort_values("order").to_dict("records"):
            curve = points.loc[[method["folder"]]]
            style.draw_band(axis, curve[against], curve, "mean", method)
        if scores.curves is not None:
            axis.axvline(rows["step"].iloc[0], color=style.GREY, linestyle=":", linewidth=0.8)
        style.draw_yardsticks(axis, yardsticks or {})
        style.set_title(axis, title)
        style.count_ticks(axis)
        label = style.score_label(rows.iloc[0], when)
        if is_one_task:
            style.label_first_column(axis, label)
        else:
            axis.set_ylabel(label)
    return pages


def curves_by_steps(study: Analysis) -> style.Pages:
    return curves(study, against="steps")


def snapshots(study: Analysis, trials: list[Row]) -> tuple[pd.DataFrame, style.Pages]:
    """Return each snapshot's means over seeds, with a row of panels for each task or setting."""
    summary = study.scores.summary
    tables = [
        _over_seeds(row).assign(**summary.loc[row.folder, ["setting", "folder"]])
        for row in trials
        if row.setting.keys["snapshots"]
    ]
    if not tables:
        raise RsoError(
            f"studies.{study.scores.name} needs the key snapshots, as in `snapshots: 20`"
        )
    return pd.concat(tables), draw_snapshots(study.scores, pd.concat(tables))


@np.errstate(all="ignore")
def _over_seeds(row: Row) -> pd.DataFrame:
    """Average one setting's snapshots. One unknown seed makes a mean unknown."""
    taken = []
    for trial in row.trials:
        record = store.read(trial)[1]
        rows = pd.DataFrame(record["snapshots"], dtype=float)
        rows["score"] = rows["length" if trial.setting.task.scored_by == "steps" else "return"]
        if record["diverged"]:
            rows[list(SNAPSHOT_MEASURES)] = np.nan
        taken.append(rows)
    found = {"steps": np.mean([rows["steps"] for rows in taken], axis=0)}
    for name in SNAPSHOT_MEASURES:
        # The runs of one search's winner share its luck.
        values = np.reshape(
            [rows[name] for rows in taken], (len(row.searches) or len(taken), -1, len(taken[0]))
        )
        found |= band(values.mean(axis=1).T, name, f"{name}_")
    return pd.DataFrame(found)


def draw_snapshots(scores: Scores, table: pd.DataFrame) -> style.Pages:
    groups, note = _what_fits(scores, scores.summary.loc[table["folder"].unique()], most=8)
    by_folder, columns = dict(list(table.groupby("folder"))), len(SNAPSHOT_MEASURES)
    height = min(1.7, 8 / min(len(groups), 8))
    pages, axes = style.panels(columns * len(groups), columns, height, "Training steps")
    pages[0].suptitle(note)
    for index, (title, rows) in enumerate(groups):
        first, *_ = line = axes[columns * index :]
        for axis, (name, label) in zip(line, SNAPSHOT_MEASURES.items(), strict=False):
            for method in rows.sort_values("order").to_dict("records"):
                own = by_folder[method["folder"]]
                ends = {f"{name}_{end}": end for end in ("ci_low", "ci_high")}
                style.draw_band(axis, own["steps"], own.rename(columns=ends), name, method)
            if not any(np.isfinite(each.get_ydata()).any() for each in axis.lines):
                axis.text(0.5, 0.5, "unknown", ha="center", transform=axis.transAxes)
                axis.set(yticks=[], xlim=first.get_xlim())
            elif name != "score":
                _spread_out(axis)
            style.count_ticks(axis)
            axis.set_ylabel(label or style.score_label(rows.iloc[0]))
        style.name_row(first, title)
    return pages


def _spread_out(axis: Axes) -> None:
    """Use a log scale where one method's values would flatten the others'."""
    values = np.array([line.get_ydata() for line in axis.lines], dtype=float)
    highest = np.fmax.reduce(values, axis=1)
    if not (values <= 0).any() and np.fmax.reduce(highest) > 20 * np.fmin.reduce(highest):
        style.use_log_scale(axis, "y")
        axis.set_ylim(np.nanmin(values) / 1.5, np.nanmax(values) * 1.5)


def _what_fits(scores: Scores, summary: pd.DataFrame, most: int) -> tuple[list[Panel], str]:
    """Group settings into panels. Past the `most`, show each method's best, and say so."""
    shown, notes = scores.best_rows(summary, ["task", "method"]), []
    if len(shown) < len(summary):
        if len(panels := _panels(summary, swept_keys(summary, scores.swept), most)) <= most:
            return panels, ""
        notes.append("Each method at its best setting.")
    tasks = [(rows["task_name"].iloc[0], rows) for _, rows in shown.groupby("task", sort=False)]
    if len(tasks) > (fit := MOST_TASKS if scores.curves is None else MOST_GIVEN_TASKS):
        notes.append(f"The first {fit} of {len(tasks)} tasks.")
    return tasks[:fit], " ".join([*notes, "The CSV file has the rest."]) if notes else ""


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
