"""Choose settings from a study, for a follow-up to score on fresh seeds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rso.errors import RsoError
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.statistics.aggregate import share_below
from rso.statistics.estimates import DIRECTION

METHOD = ["learner", "operator"]


def ranked(summary: pd.DataFrame, by: str = "score") -> pd.DataFrame:
    """Task by task, the best setting first, and those that diverged last."""
    order = pd.DataFrame(
        {
            "task": summary["task"].factorize()[0],
            "cost": -summary[by] * summary["better"].map(DIRECTION),
        }
    )
    return summary.loc[order.sort_values(["task", "cost"], kind="stable").index]


def leaders(summary: pd.DataFrame) -> pd.DataFrame:
    """A row for each method on each task, best first. If all diverged, it has no score."""
    return ranked(summary).drop_duplicates(["task", *METHOD])


def best(summary: pd.DataFrame, keep: int = 1, by: str = "score") -> pd.DataFrame:
    """Each method's best settings on each task, in the summary's order. None has diverged."""
    rows = ranked(summary, by).dropna(subset=by)
    return rows.groupby(["task", *METHOD], dropna=False).head(keep).sort_index()


def best_for_all_tasks(
    study: Summarised, shared: Sequence[Sequence[str]], keep: int = 1, by: str = "score"
) -> pd.DataFrame:
    """Each method's best among `shared`, which lists the folders of one setting on each task.

    A trial counts as the share of its method's trials on that task that it beats. So the choice
    for one method does not depend on the others.
    """
    trials = study.scores[[by]].join(study.rows[["task", "better", *METHOD]])
    trials["gain"] = trials[by] * trials["better"].map(DIRECTION)
    by_task = trials.groupby(["task", *METHOD], dropna=False)["gain"]
    shares = by_task.transform(lambda gains: share_below(gains.to_numpy()))
    merit = shares.groupby(level=0).mean().where(study.rows["diverged"] == 0).to_dict()
    chosen: set[str] = set()
    for _, rows in study.summary.groupby(METHOD, dropna=False):
        own, tasks = set(rows["folder"]), rows["task"].nunique()
        whole = [each for each in shared if len(own.intersection(each)) == tasks]
        if not whole:
            raise RsoError(
                f"one_setting: no setting of {rows['method'].iloc[0]} ran on all its tasks in "
                f"{study.name}"
            )
        means = pd.Series([np.mean([merit[f] for f in each if f in own]) for each in whole])
        chosen.update(f for index in means.dropna().nlargest(keep).index for f in whole[index])
    return study.summary[study.summary["folder"].isin(chosen)]


def write_best(
    summary: str, chosen: str, keep: int, by: str, shared: Sequence[Sequence[str]] | None
) -> None:
    study = Summarised(summary)
    rows = best_for_all_tasks(study, shared, keep, by) if shared else best(study.summary, keep, by)
    if rows.empty:
        raise RsoError(f"best_of: every setting of {study.name} diverged, so none can be chosen")
    write_choice(rows, chosen, study.scale)


def write_choice(rows: pd.DataFrame, chosen: str, scale: float) -> None:
    write_table(rows[["setting", "score", "folder"]], chosen, scale)
