"""The CSV files that follow from a study's analysis. docs/results.md explains their columns."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rso.errors import RsoError
from rso.reports.analysis.names import swept_keys
from rso.reports.analysis.scores import METHOD_ON_TASK, TUNED_COLUMNS, Scores
from rso.reports.analysis.study import CHANCE_COLUMNS, Analysis, StudyFiles, with_differences
from rso.reports.pages.wording import number, remarks
from rso.spreadsheet import write_table
from rso.statistics import aggregate as across
from rso.statistics.estimates import DIRECTION, Estimate
from rso.studies.naming import look_up

_VERDICTS = [
    *("operator", "environment", "learner", "versus", "verdict", *CHANCE_COLUMNS),
    *("difference", "ci_low", "ci_high", "seeds", "seeds_needed", "margin", "floor"),
    *("better", "scored_by", "judged_by", "note", "method", "versus_method", "task_name"),
    *("setting", "task", "folder", "versus_folder"),
]


def verdicts(study: Analysis) -> pd.DataFrame:
    rows = with_differences(study.verdicts)
    floors = [found.evidence.floor for found in rows["judgement"]] * rows["better"].map(DIRECTION)
    more = {
        "floor": floors.to_numpy() + 0.0,
        "note": notes(study),
        "judged_by": study.scores.measure,
    }
    return rows.assign(**more)[_VERDICTS]


def notes(study: Analysis) -> list[str]:
    """Say for each of the verdicts what else to know: failed runs, or a mean that disagrees."""
    found = []
    for row in study.verdicts.itertuples():
        words = list(remarks(row.judgement, study.tried.failure))
        scores = np.concatenate([side.scores.ravel() for side in row.comparison.sides])
        if row.seeds > 1 and np.ptp(scores) == 0:
            words.append(f"both scored {number(scores[0] * DIRECTION[row.better])} on every seed")
        found.append("; ".join(words))
    return found


def overall(study: Analysis) -> pd.DataFrame:
    return study.overall


def comparisons(study: Analysis) -> pd.DataFrame:
    summary, rows = study.scores.summary, study.all_pairs
    rows = rows.join(summary[["setting", "better"]], on="folder").assign(
        versus=rows["versus_folder"].map(summary["setting"]),
        probability_of_improvement=rows["win_chance"],
    )
    columns = ["setting", "versus", "better", "verdict", *CHANCE_COLUMNS, "difference", "ci_low"]
    columns += ["ci_high", "probability_of_improvement", "folder", "versus_folder"]
    return with_differences(rows)[columns]


def aggregate(study: Analysis) -> pd.DataFrame:
    """Return a row for each method, best first. One that lacks a task has no interquartile mean."""
    scores, sensitivities, rows = normalised(study), _sensitivities(study), []
    for method, own in study.scores.leaders.groupby("method", sort=False):
        is_whole = len(own) == study.scores.summary["task"].nunique()
        middle = across.interquartile_mean(scores[method]) if is_whole else Estimate()
        rows.append(
            {
                **own.iloc[0][["learner", "operator"]],
                **middle.columns("iqm"),
                "worst_task": np.nanmean(scores[method], axis=0).min(),
                "adkins_sensitivity": sensitivities.get(method),
                "tasks": len(own),
                "seeds": own["trials"].min(),
                "diverged": own["diverged"].sum(),
                "normalised_by": "reference scores" if _references(study) else "rank",
                "method": method,
            }
        )
    return pd.DataFrame(rows).sort_values("iqm", ascending=False, kind="stable")


def normalised(study: Analysis) -> dict[str, np.ndarray]:
    """Return each method's scores at its best settings as (seed, task), all on one scale.

    A task with fewer seeds than the method's others ends in NaN.
    """
    scores, references = study.scores, _references(study)
    scaled: dict[str, np.ndarray] = {}
    for _, rows in scores.leaders.groupby("task", sort=False):
        runs = [scores.table([folder], scores.measure)[0] for folder in rows.index]
        first = rows.iloc[0]
        if references:
            ends = references[first["environment"]]
            pooled = across.between(DIRECTION[first["better"]] * np.concatenate(runs), *ends)
        else:
            pooled = across.share_below(np.concatenate(runs))
        scaled |= zip(rows.index, np.split(pooled, np.cumsum(list(map(len, runs)))), strict=False)
    return {
        method: pd.concat([pd.Series(scaled[f]) for f in folders], axis=1).to_numpy()
        for method, folders in scores.leaders.groupby("method", sort=False).groups.items()
    }


def _sensitivities(study: Analysis) -> dict[str, float]:
    """Return Adkins's sensitivity of each method: on the reference scores, or on their scale."""
    if study.searches or not study.tried.keys:  # no settings are shared by the tasks
        return {}
    rows, references = study.tried.reported, _references(study)
    scaled = pd.Series(np.nan, index=rows.index)
    for _, own in rows.groupby("task"):
        first = own.iloc[0]
        ends = own["score"].quantile(np.divide(across.ADKINS_PERCENTILES, 100)).tolist()
        ends = references.get(first["environment"]) or ends[:: DIRECTION[first["better"]]]
        scaled[own.index] = across.between(own["score"].to_numpy(), *ends)
    found = {}
    for method, own in rows.assign(score=scaled).groupby("method"):
        # What follows from the task in rso is no choice, but in other people's scores it may be.
        keys = swept_keys(own, study.tried.keys) if study.tried.shares_seeds else study.tried.keys
        settings = own.groupby(["method", *keys], dropna=False).ngroup()
        found[method] = across.hyperparameter_sensitivity(
            own.pivot_table("score", settings, "task")
        )
    return found


def _references(study: Analysis) -> Mapping[str, tuple[float, float]]:
    """Return reference scores for all environments, or for none. Two kinds of scale do not mix."""
    rows, given = study.scores.summary, study.design.reference_scores
    found = {}
    for id, better in rows[["environment", "better"]].drop_duplicates().itertuples(index=False):
        if not (ends := given.get(id) or look_up(given, id)):
            return {}
        if (ends[1] - ends[0]) * DIRECTION[better] < 0:
            raise RsoError(f"reference_scores.{id}: {better} is better there, so swap the two")
        found[id] = ends
    return found


def write_best(
    files: StudyFiles, chosen: str, keep: int, by: str, among: Sequence[Sequence[str]]
) -> None:
    """Write chosen.csv. Each of `among` is one folder, or those of one setting on every task."""
    scores = Scores.read(files.directory, files.name)
    rows, rivals = scores.summary, defaultdict(list)
    finished = set(rows.index[rows[by].notna()])  # an earlier choice may also have dropped some
    for folders in dict.fromkeys(map(tuple, among)):
        if finished.issuperset(folders):
            rivals[tuple(rows.loc[folders[0], METHOD_ON_TASK])].append(folders)
    if not rivals:
        raise RsoError(f"best_of: every setting of {scores.name} {scores.failure}, so none can win")
    tied = {f: count for own in rivals.values() for f, count in scores.best(own, keep, by).items()}
    rows = rows[rows.index.isin(tied)].assign(tied=lambda kept: kept.index.map(tied))
    write_choice(rows, chosen, scores.scale, ["tied", "method", "task_name"])


def write_recommended(files: StudyFiles, chosen: str) -> None:
    """Write chosen.csv for a tuned study: each method's most typical winner on each task."""
    scores = files.read().scores
    write_choice(scores.summary, chosen, scores.scale, list(scores.summary.filter(TUNED_COLUMNS)))


def write_choice(rows: pd.DataFrame, chosen: str, scale: float, more: Sequence[str] = ()) -> None:
    write_table(rows[["setting", "score", "folder", *more]], chosen, scale)


def write_next_round(files: StudyFiles, next_seeds: str, seeds: int) -> None:
    write_seeds(files, files.read().wants_seeds(), seeds, next_seeds)


def write_seeds(files: StudyFiles, asked: Collection[str], seeds: int, path: str) -> None:
    """Give so many seeds to the folders that are asked for. The others keep theirs."""
    scores = Scores.read(files.directory)
    counts = scores.summary["trials"].mask(scores.summary.index.isin(asked), seeds)
    write_table(scores.summary[["setting", "folder"]].assign(seeds=counts), path, scores.scale)


def effort(study: Analysis) -> pd.DataFrame:
    """Return tuning.csv. The best score has the winner's curse, as it was picked on these seeds."""
    named = ["operator", "environment", "learner"], ["method", "task_name", "task"]
    if study.searches:
        rows = study.scores.summary
        counts = pd.DataFrame([each.effort() for each in study.searches.values()], rows.index)
        return rows[named[0]].join([counts, rows[named[1]]])
    counts = study.tried.summary.groupby(METHOD_ON_TASK).agg(
        settings=("folder", "size"),
        diverged=("score", lambda scores: scores.isna().sum()),
        seeds=("trials", "min"),
        median_score=("score", "median"),
    )
    rows = study.tried.leaders[[*named[0], *named[1], "score"]].join(counts, on=METHOD_ON_TASK)
    rows = rows.rename(columns={"score": "best_score"})
    return rows[
        [*named[0], "settings", "diverged", "seeds", "best_score", "median_score", *named[1]]
    ]


def values_tried(tried: Scores) -> Iterator[tuple[pd.DataFrame, str, list[Any]]]:
    """Yield (a method's rows on an environment, a key, its values) for each key that varies."""
    for _, rows in tried.summary.groupby(["method", "environment"], sort=False):
        for key in swept_keys(rows, tried.swept):
            values = rows[key].dropna().drop_duplicates()
            numbers = pd.to_numeric(values, errors="coerce")
            yield rows, key, sorted(numbers if numbers.notna().all() else values)
