"""leaderboard.csv: a row for each operator in each contest, which is a learner on a task."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from rso.leaderboard import standings
from rso.leaderboard.standings import BASELINE
from rso.reports import tuning, verdicts
from rso.reports.labels import describe, swept_keys
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised, read_table
from rso.statistics.estimates import DIRECTION
from rso.statistics.verdicts import judge_each
from rso.studies.naming import name_of

CLEAN = "clean"
NOISES = ("reward_noise", "sticky_actions", "observation_noise")

_JUDGED = ["verdict", "difference", "ci_low", "ci_high", "margin"]
COLUMNS = ["operator", "learner", "environment", "noise", *_JUDGED]
COLUMNS += ["score", "score_ci_low", "score_ci_high", "better", "rank", "seeds", "tuned"]
COLUMNS += ["win_share", "at_edge", "sensitivity", "gap", "value_bias", "diverged", "settings"]
COLUMNS += ["diverged_settings", "preserves_values", "optimal_policies", "problems", "versus"]
COLUMNS += ["method", "learner_name", "task_name", "scored_by", "contest", "study", "folder"]
_COUNTS = ["rank", "seeds", "diverged", "settings", "diverged_settings"]
_COUNTS += ["optimal_policies", "problems"]


def rows_of(study: Summarised, search: Summarised, names: Mapping[str, str]) -> pd.DataFrame:
    """Give one study's rows, without their verdicts."""
    rows = study.judged_summary.dropna(subset="operator")
    records, swept = rows.to_dict("records"), _swept(search)
    edges = pd.DataFrame(tuning.edges(study, search), columns=tuning.Edge._fields)
    at_edge = edges.groupby(["method", "task"])["key"].agg(", ".join)
    rows = rows.assign(
        seeds=rows["trials"],
        tuned=[", ".join(describe(row, swept[row["learner"], row["operator"]])) for row in records],
        at_edge=[at_edge.get((row["method"], row["task_name"])) for row in records],
        noise=list(map(_noise, records)),
        task_name=list(map(_without_noise, records)),
        learner_name=[name_of(learner, names) for learner in rows["learner"]],
        contest=study.name + "/" + rows["learner"] + "/" + rows["task"],
        study=study.name,
    ).rename(columns={"ci_low": "score_ci_low", "ci_high": "score_ci_high"})
    merit = rows["score"] * rows["better"].map(DIRECTION)
    rows = rows.assign(
        rank=merit.groupby(rows["contest"]).rank("min", ascending=False, na_option="bottom"),
        method=[row.method.removesuffix(f" with {row.learner_name}") for row in rows.itertuples()],
    )
    rows = rows.merge(_effort(search), "left", ["task", "learner", "operator"])
    return rows.filter(COLUMNS)


def _noise(row: Mapping[str, Any]) -> str:
    words = describe(row, [key for key in NOISES if row[key]])
    return ", ".join(words).replace(" = ", " ") or CLEAN


def _without_noise(row: Mapping[str, Any]) -> str:
    noises = describe(row, NOISES)
    return ", ".join(part for part in row["task_name"].split(", ") if part not in noises)


def _swept(search: Summarised) -> dict[tuple[str, str], list[str]]:
    methods = search.summary.groupby(["learner", "operator"])
    return {method: swept_keys(own, search.keys) for method, own in methods}


def _effort(search: Summarised) -> pd.DataFrame:
    rows = tuning.table(search)
    return rows[["task", "learner", "operator", "settings"]].assign(
        diverged_settings=rows["diverged"],
        sensitivity=(rows["best_score"] - rows["median_score"]).abs(),
    )


def judged(
    rows: pd.DataFrame, studies: Sequence[Summarised], criteria: Mapping[str, verdicts.Criteria]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Judge each operator's contests as one family. Give the board, and the overall verdicts."""
    versus, by_name = rows["versus"].iloc[0], {study.name: study for study in studies}
    baselines = rows[rows["operator"] == versus].set_index("contest")
    ours = rows[rows["operator"] != versus]
    histories = []
    for name, own in ours.groupby("study", sort=False):
        pairs = list(zip(own["folder"], baselines.loc[own["contest"], "folder"], strict=True))
        histories += criteria[name].histories(by_name[name], pairs)
    found = judge_each(ours["operator"].tolist(), histories)
    signs = ours["better"].map(DIRECTION)
    cells = [
        verdicts.cells(each, "difference", sign) for each, sign in zip(found, signs, strict=True)
    ]
    board = rows.join(pd.DataFrame(cells, index=ours.index)[_JUDGED]).fillna({"verdict": BASELINE})
    ours = ours.assign(task=ours["contest"], versus_method=baselines["method"].iloc[0])
    return board, verdicts.overall(ours, histories, by="operator")


def write(
    summaries: Sequence[str],
    searches: Sequence[str],
    checks: Sequence[str],
    table: str,
    ranking: str,
    versus: str,
    criteria: Mapping[str, verdicts.Criteria],
    variations: Mapping[str, str],
    names: Mapping[str, str],
) -> None:
    studies = list(map(Summarised, summaries))
    pairs = zip(studies, map(Summarised, searches), strict=True)
    rows = pd.concat(rows_of(study, search, names) for study, search in pairs)
    rows = rows.assign(versus=versus, variation=rows["folder"].map(variations))
    rows = rows.merge(pd.concat(map(read_table, checks)), "left", "variation")
    groups = rows.groupby(["study", "learner", "noise"], sort=False).ngroup()
    rows, overall = judged(rows.loc[groups.sort_values(kind="stable").index], studies, criteria)
    rows = rows[COLUMNS].astype(dict.fromkeys(_COUNTS, "Int64"))
    write_table(rows, table, studies[0].scale)
    write_table(standings.table(rows, overall), ranking, studies[0].scale)


def read(table: str) -> pd.DataFrame:
    """Read the board, with each difference as a `gain`, where higher is better."""
    return verdicts.as_gains(read_table(table))
