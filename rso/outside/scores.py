"""Hold other code's runs as `Scores`, and replay the search among their settings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rso.keys import text_of
from rso.outside.points import SEEDS_TO_RERUN
from rso.reports.analysis.names import appearances, describe
from rso.reports.analysis.scores import (
    METHOD_ON_TASK,
    TUNED_COLUMNS,
    Scores,
    summarise,
    tie_break,
)
from rso.reports.pages.wording import first_few
from rso.statistics.estimates import DIRECTION
from rso.statistics.selection import TunedRuns

NO_LEARNER = ""


def as_scores(
    runs: pd.DataFrame, keys: list[str], better: Mapping[str, str], floors: Mapping[str, float]
) -> Scores:
    """Hold the runs with a row of the summary for each setting. Their seeds are never paired."""
    trials = _in_an_order_free_of_scores(runs).assign(
        seed=pd.Series(runs["seed"].factorize()[0], runs.index),  # which may have been a name
        diverged=runs["score"].isna(),
        untrained=runs["task"].map(floors),
    )
    columns = ["task", "method", *keys, "step", "shortest_run", "folder"]
    summary = runs.drop_duplicates("folder").filter(columns)
    summary = summary.join(summarise(trials).drop(columns="untrained"), on="folder")
    shown = appearances((method, NO_LEARNER) for method in summary["method"].unique())
    looks = pd.DataFrame(shown.values(), index=[method for method, _ in shown])
    summary = summary.join(looks, on="method").assign(
        **dict.fromkeys(["environment", "environment_name", "task_name"], summary["task"]),
        **dict.fromkeys(["operator", "operator_name", "setting"], summary["method"]),
        better=[better.get(task, "higher") for task in summary["task"]],
        learner=NO_LEARNER,
        scored_by="score",
    )
    folders = summary["folder"].astype(str).set_axis(summary["folder"])
    summary, trials = (
        rows.assign(folder=rows["folder"].map(folders)) for rows in (summary, trials)
    )
    return Scores("scores", summary, trials, keys)


def _in_an_order_free_of_scores(table: pd.DataFrame) -> pd.DataFrame:
    """Sort each setting's runs by seed, unless most of its method's seem numbered by score.

    A replayed search would then see every setting's worst runs together, or its best.
    """
    table = table.sort_values(["folder", "seed"])
    steps = table.groupby("folder")["score"].diff().groupby(table["folder"])
    rises, falls = steps.transform("max") > 0, steps.transform("min") < 0
    is_monotone = (rises != falls).astype(float).where(rises | falls)  # equal scores show nothing
    is_sorted = is_monotone.groupby([table["task"], table["method"]]).transform("mean") > 0.5
    shuffled = np.random.default_rng(0).permutation(len(table))
    return table.iloc[np.argsort(np.where(is_sorted, shuffled, np.arange(len(table))))]


def with_best_settings(tried: Scores, tune_on: int) -> Scores:
    """Replay a search among each method's settings, so that no seed both picks and scores."""
    tuned_runs, columns = {}, {}
    for _, rows in tried.summary.groupby(METHOD_ON_TASK, sort=False):
        folders, scores = _contestants(tried, rows["trials"])
        seeds, sign = scores.shape[1], DIRECTION[rows["better"].iloc[0]]
        floors = np.full(seeds, tried.table(folders[:1], "untrained")[0, 0])
        runs = TunedRuns(scores, floors, searched_on=min(tune_on, max(1, seeds // 2)))
        choice = runs.recommended()
        (best,) = choice.kept()
        share = runs.weights[best].sum().round(12)
        tuned_runs[folders[best]] = kept = runs if len(rows) > 1 else tried.runs(folders[best])
        score = kept.mean().times(sign)
        columns[folders[best]] = [choice.tied_with(best), share, *score, runs.searched_on]
    found = pd.DataFrame.from_dict(columns, orient="index", columns=TUNED_COLUMNS)
    summary = tried.summary.join(found, how="inner")
    names = [", ".join([r["method"], *describe(r, tried.keys)]) for r in summary.to_dict("records")]
    return replace(tried, summary=summary.assign(setting=names), tuned_runs=tuned_runs)


def _contestants(tried: Scores, counts: pd.Series) -> tuple[list[str], np.ndarray]:
    """Return the folders that a search is replayed among, and their scores as (setting, seed).

    Where some settings stopped early, those first seeds picked the finalists. So it is replayed
    either among all settings on the first seeds, or among the finalists on their later ones,
    whichever has more.
    """
    early = counts[counts <= counts.max() / 2]
    finalists = counts.drop(early.index)
    if early.empty or finalists.min() - early.max() <= counts.min():
        folders = sorted(counts.index, key=tie_break)
        return folders, tried.table(folders)
    folders, rows = sorted(finalists.index, key=tie_break), []
    screening = tried.by_seed(early.idxmax(), "seed")
    for folder in folders:
        is_fresh = ~np.isin(tried.by_seed(folder, "seed"), screening)
        fresh = is_fresh.argsort(kind="stable")[early.max() : finalists.min()]
        rows.append(tried.table([folder])[0, fresh])
    return folders, np.array(rows)


def doubts_about(scores: Scores, tried: Scores, floors: Mapping[str, float]) -> Iterator[str]:
    """Say where runs are missing or did not count, and where no method reached the floor."""
    rows, methods = scores.summary, scores.summary.groupby("task", sort=False)["method"].size()
    if len(gaps := methods.index[methods < rows["method"].nunique()]):
        yield f"Not every method ran on {first_few(gaps)}."
    fewest = tried.summary.sort_values("trials", kind="stable").drop_duplicates(METHOD_ON_TASK)
    most = tried.summary.groupby(METHOD_ON_TASK)["trials"].transform("max")
    if named := [
        f"{', '.join([row['method'], *describe(row, tried.keys)])} has {row['trials']} of "
        f"{most[row['folder']]} on {row['task']}"
        for row in fewest[fewest["trials"] < most[fewest.index]].to_dict("records")
    ]:
        yield f"Some settings have fewer runs, so not all runs count: {first_few(named)}."
    if "replayed_on" in rows and len(
        few := rows[rows["tuned_ci_low"].isna() & rows["tuned_score"].notna()]
    ):
        yield (
            "Too few seeds are left once a setting is picked, so its score looks better than it "
            f"is, and allows no verdict. Run the best few settings again on at least "
            f"{SEEDS_TO_RERUN} new seeds. So far the best are "
            f"{first_few([f'({row.setting}) on {row.task}' for row in few.itertuples()])}."
        )
    is_below = rows["better"].map(DIRECTION) * (rows["score"] - rows["task"].map(floors)) < 0
    if tasks := [task for task, below in is_below.groupby(rows["task"]) if below.all()]:
        where = first_few([f"{task} ({text_of(floors[task])})" for task in tasks])
        yield f"Every method did worse than the floor on {where}. Check that, and `better`."
