"""tuning.csv: how hard each method was tuned on each task, and how much that mattered."""

import pandas as pd

from rso.reports.quick_look import write_table
from rso.reports.selection import METHOD, leaders
from rso.reports.study import Summarised


def table(search: Summarised) -> pd.DataFrame:
    """`diverged` counts settings. The scores are those of the search, so the best is flattered."""
    identity = ["task", *METHOD]
    effort = search.summary.groupby(identity, dropna=False).agg(
        settings=("folder", "size"),
        diverged=("diverged", lambda counts: (counts > 0).sum()),
        seeds=("trials", "min"),
        median_score=("score", "median"),
    )
    rows = leaders(search.summary)[["environment", *identity, "score", "method", "task_name"]]
    rows = rows.rename(columns={"score": "best_score"}).merge(effort.reset_index(), on=identity)
    first = ["operator", "environment", "learner", "settings", "diverged", "seeds"]
    return rows[[*first, "best_score", "median_score", "method", "task_name", "task"]]


def write(search: str, tuning: str) -> None:
    study = Summarised(search)
    write_table(table(study), tuning, study.scale)
