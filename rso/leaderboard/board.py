"""leaderboard.csv: a row for each operator in each contest, which is a learner on a task."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from rso.reports import tuning
from rso.reports.labels import describe, swept_keys
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised, read_table
from rso.reports.verdicts import gains
from rso.statistics.estimates import DIRECTION
from rso.studies.naming import name_of

BASELINE, DIVERGED, CLEAN = "baseline", "diverged", "clean"
NOISES = ("reward_noise", "sticky_actions", "observation_noise")

COLUMNS = [
    *("operator", "learner", "environment", "noise", "verdict", "difference", "ci_low", "ci_high"),
    *("margin", "score", "score_ci_low", "score_ci_high", "better", "rank", "seeds", "tuned"),
    *("sensitivity", "gap", "value_bias", "diverged", "settings", "diverged_settings"),
    *("preserves_values", "optimal_policies", "problems", "versus", "method", "learner_name"),
    *("task_name", "contest", "study", "folder"),
]
_IDENTITY = ["task", "learner", "operator"]
_COUNTS = ["rank", "seeds", "diverged", "settings", "diverged_settings"]
_COUNTS += ["optimal_policies", "problems"]


def rows_of(study: Summarised, search: Summarised, names: Mapping[str, str]) -> pd.DataFrame:
    """One study's rows. An operator that diverged throughout the search gets one too."""
    verdicts = read_table(study.folder / "verdicts.csv")
    judged = verdicts[["folder", "verdict", "difference", "ci_low", "ci_high", "margin"]]
    scores = study.summary[[*_IDENTITY, "folder", "score", "gap", "value_bias", "diverged"]].assign(
        score_ci_low=study.summary["ci_low"],
        score_ci_high=study.summary["ci_high"],
        seeds=study.summary["trials"],
        tuned=_tuned(study, search),
    )
    entered = search.summary[["learner", "operator", "method"]].dropna().drop_duplicates()
    rows = _contests(study, names).merge(entered, on="learner")
    rows = rows.merge(_effort(search), "left", _IDENTITY).merge(scores, "left", _IDENTITY)
    rows = rows.merge(judged, "left", "folder").dropna(subset=["settings", "folder"], how="all")
    ran, merit = rows["folder"].notna(), rows["score"] * rows["better"].map(DIRECTION)
    return rows.assign(
        verdict=rows["verdict"].fillna(ran.map({True: BASELINE, False: DIVERGED})),
        rank=merit.groupby(rows["contest"]).rank("min", ascending=False, na_option="bottom"),
        method=[row.method.removesuffix(f" with {row.learner_name}") for row in rows.itertuples()],
        study=study.name,
    )


def _contests(study: Summarised, names: Mapping[str, str]) -> pd.DataFrame:
    """Their tasks are named without their noise, which has a column of its own."""
    rows = study.summary.dropna(subset="operator").drop_duplicates(["learner", "task"])
    records = rows.to_dict("records")
    return rows[["learner", "task", "environment", "better"]].assign(
        noise=list(map(_noise, records)),
        task_name=list(map(_without_noise, records)),
        learner_name=[name_of(learner, names) for learner in rows["learner"]],
        contest=study.name + "/" + rows["learner"] + "/" + rows["task"],
    )


def _noise(row: Mapping[str, Any]) -> str:
    words = describe(row, [key for key in NOISES if row[key]])
    return ", ".join(words).replace("_", " ").replace(" = ", " ") or CLEAN


def _without_noise(row: Mapping[str, Any]) -> str:
    noises = describe(row, NOISES)
    return ", ".join(part for part in row["task_name"].split(", ") if part not in noises)


def _tuned(study: Summarised, search: Summarised) -> list[str]:
    """The values that the search chose, for the keys that it varied."""
    by_method = search.summary[search.keys].groupby(["learner", "operator"])
    swept = {method: swept_keys(own) for method, own in by_method}
    return [
        ", ".join(describe(row, swept.get((row["learner"], row["operator"]), [])))
        for row in study.summary.to_dict("records")
    ]


def _effort(search: Summarised) -> pd.DataFrame:
    rows = tuning.table(search)
    return rows[[*_IDENTITY, "settings"]].assign(
        diverged_settings=rows["diverged"],
        sensitivity=(rows["best_score"] - rows["median_score"]).abs(),
    )


def write(
    summaries: Sequence[str],
    searches: Sequence[str],
    checks: Sequence[str],
    table: str,
    versus: str,
    variations: Mapping[str, str],
    names: Mapping[str, str],
) -> None:
    studies = list(map(Summarised, summaries))
    pairs = zip(studies, map(Summarised, searches), strict=True)
    rows = pd.concat(rows_of(study, search, names) for study, search in pairs)
    rows = rows.assign(versus=versus, variation=rows["folder"].map(variations))
    rows = rows.merge(pd.concat(map(read_table, checks)), "left", "variation")
    groups = rows.groupby(["study", "learner", "noise"], sort=False).ngroup()
    rows = rows.loc[groups.sort_values(kind="stable").index, COLUMNS]
    write_table(rows.astype(dict.fromkeys(_COUNTS, "Int64")), table, studies[0].scale)


def read(table: str) -> pd.DataFrame:
    """With each difference also as a `gain`, where higher is better, from `low` to `high`."""
    rows = read_table(table)
    found = gains(rows)
    return rows.assign(gain=found["mean"] + 0.0, low=found["low"], high=found["high"])
