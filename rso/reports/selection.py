"""Choose settings from a study, for a follow-up to score on fresh seeds."""

import pandas as pd

from rso.errors import RsoError
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.statistics.estimates import DIRECTION


def best(summary: pd.DataFrame, keep: int = 1) -> pd.DataFrame:
    """Each method's best settings on each task, in the summary's order. None has diverged."""
    cost = (-summary["score"] * summary["better"].map(DIRECTION)).dropna()
    ranked = summary.loc[cost.sort_values(kind="stable").index]
    return ranked.groupby(["task", "learner", "operator"], dropna=False).head(keep).sort_index()


def write_best(summary: str, chosen: str, keep: int) -> None:
    study = Summarised(summary)
    if (rows := best(study.summary, keep)).empty:
        raise RsoError(f"best_of: every setting of {study.name} diverged, so none can be chosen")
    write_choice(rows, chosen, study.scale)


def write_choice(rows: pd.DataFrame, chosen: str, scale: float) -> None:
    write_table(rows[["setting", "score", "folder"]], chosen, scale)
