"""`closest_of`: the settings whose scores come closest to the original paper's."""

from collections.abc import Sequence

import pandas as pd

from rso.errors import RsoError
from rso.papers.replication.published import Published
from rso.reports.selection import write_choice
from rso.reports.study import Summarised, keys_of

_OF_AN_OPERATOR = ("operator", "target", "beta", "gap_term")


def distances(summary: pd.DataFrame, scores: pd.Series) -> pd.DataFrame:
    """Group the settings that differ only by operator, for the operators that `scores` has.

    Adds each complete group's number, as `candidate`, and its root mean square `distance`.
    """
    rows = summary[summary["operator"].isin(scores.index)].dropna(subset="score")
    shared = [key for key in keys_of(summary) if key not in _OF_AN_OPERATOR]
    rows = rows.assign(
        candidate=rows.groupby(shared, dropna=False, sort=False).ngroup(),
        distance=(rows["score"] - rows["operator"].map(scores)) ** 2,
    )
    groups = rows.groupby("candidate")
    rows["distance"] = groups["distance"].transform("mean") ** 0.5
    complete = rows[groups["operator"].transform("nunique") == len(scores)]
    return complete.sort_values(["distance", "candidate"], kind="stable")


def original_scores(published: pd.DataFrame) -> pd.Series:
    return published.set_index("operator")["original"].dropna()


def write_closest(
    summary: str, published: str, chosen: str, keep: int, by: str, among: Sequence[Sequence[str]]
) -> None:
    study, original = Summarised(summary), original_scores(Published(published).table)
    rows = distances(study.rows.loc[list(dict.fromkeys(f for (f,) in among))], original)
    rows = rows[rows["candidate"].isin(rows["candidate"].unique()[:keep])]
    if rows.empty:
        raise RsoError(f"closest_of: {study.name} needs {', '.join(original.index)}")
    write_choice(rows, chosen, study.scale)
