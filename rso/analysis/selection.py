"""Choose settings from a study, for a follow-up to score on fresh seeds."""

import pandas as pd

from rso.analysis.statistics import DIRECTION
from rso.analysis.study import KEYS, Study, read_table
from rso.config import model
from rso.errors import RsoError

SHARED_KEYS = [key for key in KEYS if key not in ("operator", "target", "beta")]


def best(summary: pd.DataFrame, keep: int = 1) -> pd.DataFrame:
    """Each method's best settings on each task, in the summary's order."""
    cost = -summary["score"] * summary["better"].map(DIRECTION)
    ranked = summary.loc[cost.sort_values(kind="stable").index]
    groups = ranked.groupby(["environment", "environment_kwargs", "operator"], dropna=False)
    return groups.head(keep).sort_index()


def distances(summary: pd.DataFrame, scores: pd.Series) -> pd.DataFrame:
    """Group the settings that differ only by operator, for the operators that `scores` has.

    Adds each complete group's number, as `candidate`, and its root mean square `distance`.
    """
    rows = summary[summary["operator"].isin(scores.index)]
    rows = rows.assign(
        candidate=rows.groupby(SHARED_KEYS, dropna=False, sort=False).ngroup(),
        distance=(rows["score"] - rows["operator"].map(scores)) ** 2,
    )
    groups = rows.groupby("candidate")
    rows["distance"] = groups["distance"].transform("mean") ** 0.5
    complete = rows[groups["operator"].transform("nunique") == len(scores)]
    return complete.sort_values(["distance", "candidate"], kind="stable")


def original_scores(published: pd.DataFrame) -> pd.Series:
    return published.set_index("operator")["original"].dropna()


def write_choice(summary: str, published: str, chosen: str, follow_up: model.Study) -> None:
    study, keep = Study(summary), follow_up.keep
    if follow_up.closest_of:
        original = original_scores(read_table(published))
        rows = distances(study.summary, original)
        rows = rows[rows["candidate"].isin(rows["candidate"].unique()[:keep])]
        if rows.empty:
            raise RsoError(f"closest_of: {study.name} needs {', '.join(original.index)}")
    else:
        rows = best(study.summary, keep)
    rows[["setting", "score", "folder"]].to_csv(chosen, index=False)
