"""Each method's gain over the baseline, against a key of the task that the study sweeps."""

import pandas as pd

from rso.reports import sensitivity, style
from rso.reports.labels import symbol_of, task_keys
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised, read_table
from rso.reports.verdicts import as_gains, baseline_name

_COLUMNS = ["key", "value", "panel", "method", "verdict", "gain_percent", "ci_low", "ci_high"]
_COLUMNS += ["versus_method", "order", "colour", "marker", "folder"]


def table(study: Summarised, verdicts: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each key, value, task and method. Tasks differ in size, so gains are in %."""
    rows = as_gains(verdicts).set_index("folder")
    percent = rows[["gain", "ci_low", "ci_high"]].div(rows["size"], axis=0).fillna(0) * 100
    rows = (
        study.rows.drop(columns=["ci_low", "ci_high"])
        .join(
            percent.rename(columns={"gain": "gain_percent"}).join(
                rows[["verdict", "versus_method"]]
            ),
            how="inner",
        )
        .reset_index(drop=True)
    )
    if rows.duplicated(["task", "method"]).any():  # no one setting stands for a method
        return pd.DataFrame(columns=_COLUMNS)
    return sensitivity.along(study, rows, task_keys(study.summary), _COLUMNS)


def draw(rows: pd.DataFrame) -> style.Pages:
    if rows.empty:
        return style.in_words("No key of the task is swept, with one setting for each method.")
    groups = list(rows.groupby(["key", "panel"], sort=False))
    pages, axes = style.panels(len(groups), style.columns_for(len(groups)), 2.4)
    for axis, ((key, panel), own) in zip(axes, groups, strict=True):
        axis.axhline(0, color=style.GREY, linewidth=0.8)
        sensitivity.draw_lines(axis, own, "gain_percent")
        style.set_title(axis, panel)
        axis.set_xlabel(symbol_of(key))
        if axis.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axis.set_ylabel(style.wrapped(f"Gain over {baseline_name(rows)}, in %", 2))
    return pages


def write(summary: str, verdicts: str, gains: str, png: str, pdf: str) -> None:
    study = Summarised(summary)
    write_table(rows := table(study, read_table(verdicts)), gains, study.scale)
    style.save(draw(rows), png, pdf, study.scale)
