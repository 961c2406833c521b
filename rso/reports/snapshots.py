"""Why a method works: greedy tests during training, with the gap, the TD error and the bias."""

import numpy as np
import pandas as pd

from rso.errors import RsoError
from rso.reports import curves, style
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.statistics.estimates import half_width
from rso.storage import store
from rso.storage.trial import Trial

MEASURES = {
    "score": "",
    "gap": "Action gap",
    "td_error": "TD error",
    "value_bias": "Value bias",
}


def _of_trial(trial: Trial) -> pd.DataFrame:
    record = store.read(trial)[1]
    taken = pd.DataFrame(record["snapshots"], dtype=float)
    taken["score"] = taken["length" if trial.setting.task.scored_by == "steps" else "return"]
    if record["diverged"]:
        taken[list(MEASURES)] = np.nan
    return taken


@np.errstate(all="ignore")
def of_setting(trials: list[pd.DataFrame]) -> pd.DataFrame:
    """Give each snapshot's means over seeds with their bands. One unknown seed makes it unknown."""
    found = {"steps": np.mean([each["steps"] for each in trials], axis=0)}
    for name in MEASURES:
        values = np.transpose([each[name] for each in trials])
        mean, half = values.mean(axis=1), half_width(values)
        found |= {name: mean, f"{name}_ci_low": mean - half, f"{name}_ci_high": mean + half}
    return pd.DataFrame(found)


def draw(study: Summarised, table: pd.DataFrame) -> style.Pages:
    """Draw a row of panels for each task, or for each setting of a small sweep."""
    groups, note = curves.what_fits(study, study.summary["folder"].isin(table["folder"]), most=8)
    by_folder, width = dict(list(table.groupby("folder"))), len(MEASURES)
    height = min(1.7, 8 / min(len(groups), 8))
    pages, axes = style.panels(width * len(groups), width, height, "Training steps")
    pages[0].suptitle(note)
    for index, (title, rows) in enumerate(groups):
        for axis, (name, label) in zip(axes[width * index :], MEASURES.items(), strict=False):
            for method in rows.sort_values("order").to_dict("records"):
                own = by_folder[method["folder"]]
                ends = {f"{name}_{end}": end for end in ("ci_low", "ci_high")}
                style.draw_band(axis, own["steps"], own.rename(columns=ends), name, method)
            if not any(np.isfinite(line.get_ydata()).any() for line in axis.lines):
                axis.text(0.5, 0.5, "unknown", ha="center", transform=axis.transAxes)
                axis.set(yticks=[], xlim=axes[width * index].get_xlim())
            elif name != "score":
                _spread_out(axis)
            style.count_ticks(axis)
            axis.set_ylabel(label or style.score_label(rows.iloc[0]))
        style.name_row(axes[width * index], title)
    return pages


def _spread_out(axis: style.Axes) -> None:
    """Use a log scale where one method's values would flatten the others'."""
    values = np.array([line.get_ydata() for line in axis.lines], dtype=float)
    highest = np.fmax.reduce(values, axis=1)
    if not (values <= 0).any() and np.fmax.reduce(highest) > 20 * np.fmin.reduce(highest):
        style.use_log_scale(axis, "y")
        axis.set_ylim(np.nanmin(values) / 1.5, np.nanmax(values) * 1.5)


def write(summary: str, trials: list[list[Trial]], table: str, png: str, pdf: str) -> None:
    study = Summarised(summary)
    tables = [
        of_setting(list(map(_of_trial, group))).assign(**study.rows.loc[group[0].folder, _IDS])
        for group in trials
        if group[0].setting.keys["snapshots"]
    ]
    if not tables:
        raise RsoError(f"the study {study.name} needs the key snapshots, as in `snapshots: 20`")
    write_table(rows := pd.concat(tables), table, study.scale, float_format="%.6g")
    style.save(draw(study, rows), png, pdf, study.scale)


_IDS = ["setting", "folder"]
