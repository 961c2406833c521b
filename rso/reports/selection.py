"""Choose settings from a study, for a follow-up to score on fresh seeds."""

from collections.abc import Sequence

import pandas as pd

from rso.errors import RsoError
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.statistics.aggregate import share_below
from rso.statistics.estimates import DIRECTION
from rso.studies.search import lot

ENTRY = ["task", "method"]


def ranked(summary: pd.DataFrame, by: str = "score") -> pd.DataFrame:
    """Sort task by task, the best setting first and those that diverged last. Ties go by lot."""
    order = pd.DataFrame(
        {
            "task": summary["task"].factorize()[0],
            "cost": -summary[by] * summary["better"].map(DIRECTION),
            "method": summary["method"].factorize()[0],
            "lot": summary["folder"].map(lot),
        }
    )
    return summary.loc[order.sort_values(list(order.columns)).index]


def leaders(summary: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each method on each task, best first. If all diverged, it has no score."""
    return ranked(summary).drop_duplicates(ENTRY)


def best(summary: pd.DataFrame, keep: int = 1, by: str = "score") -> pd.DataFrame:
    """Give each method's best settings on each task, in the summary's order. None has diverged.

    `tied` counts the settings that did just as well as each, itself included.
    """
    rows = ranked(summary, by).dropna(subset=by)
    rows = rows.assign(tied=rows.groupby([*ENTRY, by])["folder"].transform("size"))
    return rows.groupby(ENTRY).head(keep).sort_index()


def best_for_all_tasks(
    study: Summarised, shared: Sequence[Sequence[str]], keep: int = 1, by: str = "score"
) -> pd.DataFrame:
    """Give each method's best among `shared`, which lists the folders of one setting on each task.

    A trial counts as the share of its method's trials on that task that it beats. So the choice
    for one method does not depend on the others.
    """
    trials = study.scores[[by]].join(study.rows[["better", *ENTRY]])
    trials["gain"] = trials[by] * trials["better"].map(DIRECTION)
    shares = trials.groupby(ENTRY)["gain"].transform(lambda gains: share_below(gains.to_numpy()))
    merit = shares.groupby(level=0).mean().where(study.rows["diverged"] == 0)
    settings = pd.DataFrame(
        {
            "folder": folders[0],
            "folders": folders,
            "method": study.rows.at[folders[0], "method"],
            "score": merit[folders].mean(skipna=False),
        }
        for folders in map(list, dict.fromkeys(map(tuple, shared)))
        if merit.index.isin(folders).sum() == len(folders)  # an earlier choice may have dropped it
    )
    if settings.empty:
        raise RsoError(f"one_setting: no setting ran on all the tasks of {study.name}")
    winners = best(settings.assign(task="all", better="higher"), keep).explode("folders")
    tied = winners.drop_duplicates("folders").set_index("folders")["tied"]
    return study.summary.join(tied, on="folder", how="inner")


def write_best(
    summary: str, chosen: str, keep: int, by: str, among: Sequence[Sequence[str]]
) -> None:
    """Choose among groups of folders: one each, or those of one setting on every task."""
    study = Summarised(summary)
    if max(map(len, among)) > 1:
        rows = best_for_all_tasks(study, among, keep, by)
    else:
        rows = best(study.summary[study.summary["folder"].isin({f for (f,) in among})], keep, by)
    if rows.empty:
        raise RsoError(f"best_of: every setting of {study.name} diverged, so none can be chosen")
    write_choice(rows, chosen, study.scale, ["tied", "method", "task_name"])


def write_choice(rows: pd.DataFrame, chosen: str, scale: float, more: Sequence[str] = ()) -> None:
    write_table(rows[["setting", "score", "folder", *more]], chosen, scale)
