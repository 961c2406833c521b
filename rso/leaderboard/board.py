"""leaderboard.csv and standings.csv. A contest is a learner on a task."""

import json
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from rso.operators import exact
from rso.operators.operator import Operator
from rso.reports.analysis import tables
from rso.reports.analysis.names import describe, task_keys
from rso.reports.analysis.study import CHANCE_COLUMNS, Analysis, judged, standings, with_differences
from rso.statistics.estimates import DIRECTION
from rso.statistics.verdicts import VERDICTS
from rso.studies.naming import name_of

CLEAN, BASELINE, DIVERGED = "clean", "baseline", "diverged"
OUTCOMES = (*VERDICTS, DIVERGED)
NOISES = ("reward_noise", "sticky_actions", "observation_noise")

_CHECKED = ["preserves_values", "optimal_policies", "problems"]
_COLUMNS = [
    *("operator", "learner", "environment", "noise", "verdict", *CHANCE_COLUMNS),
    *("difference", "ci_low", "ci_high", "margin", "score", "score_ci_low", "score_ci_high"),
    *("better", "rank", "seeds", "searches", "tuned", "win_share", "at_edge", "sensitivity"),
    *("gap", "value_bias", "diverged", "settings", "diverged_settings", *_CHECKED, "versus"),
    *("method", "learner_name", "task_name", "scored_by", "contest", "study", "folder"),
]
_COUNTS = ["rank", "seeds", "diverged", "settings", "diverged_settings", *_CHECKED[1:]]


def write_checks(operators: Iterable[Operator], table: str) -> None:
    """Run the exact check of `rso check` on each form of an operator."""
    rows = []
    for operator in operators:
        rows.append({"operator": operator.operator, "form": json.dumps(operator.identity())})
        if not exact.why_it_cannot_be_checked(operator):
            found = exact.vet_and_check(operator)
            counts = found[["optimal_policies", "instances"]].sum()
            rows[-1] |= zip(_CHECKED, [found["preserves_values"].all(), *counts], strict=True)
    pd.DataFrame(rows, columns=["operator", "form", *_CHECKED]).to_csv(table, index=False)


def judge_board(
    studies: Sequence[Analysis], checks: pd.DataFrame, names: Mapping[str, str]
) -> pd.DataFrame:
    """Return a `judged` row for each operator in each contest. Its contests are one family.

    It has the worst of its operator's `checks`. Its `outcome` is its verdict, if it has a score.
    """
    rows = pd.concat((_rows_of(study, names) for study in studies), ignore_index=True)
    rows = rows.join(checks.groupby("operator")[_CHECKED].min(), on="operator")
    groups = rows.groupby(["study", "learner", "noise"], sort=False).ngroup().to_numpy()
    rows = rows.iloc[groups.argsort(kind="stable")].reset_index(drop=True)
    is_baseline = rows["operator"] == rows["versus"]
    ours = judged(rows[~is_baseline], families=rows.loc[~is_baseline, "operator"].tolist())
    rows = pd.concat([ours, rows[is_baseline].assign(verdict=BASELINE)]).sort_index()
    rows["outcome"] = rows["verdict"].mask(rows["score"].isna(), DIVERGED)
    return rows.assign(versus_method=rows.loc[is_baseline, "method"].iloc[0])


def as_table(board: pd.DataFrame) -> pd.DataFrame:
    return with_differences(board)[_COLUMNS].astype(dict.fromkeys(_COUNTS, "Int64"))


def _rows_of(study: Analysis, names: Mapping[str, str]) -> pd.DataFrame:
    rows = study.scores.reported.dropna(subset="operator")
    records, name = rows.to_dict("records"), study.scores.name
    effort = tables.effort(study)
    telling = {id: task_keys(own, study.design.budgets) for id, own in rows.groupby("environment")}
    contests = name + "/" + rows["learner"] + "/" + rows["task"]
    signed = rows["score"] * rows["better"].map(DIRECTION)

    def task_without_noise(row: Mapping[str, str]) -> str:
        keys = [key for key in telling[row["environment"]] if key not in NOISES]
        return ", ".join([row["environment_name"], *describe(row, keys)])

    def noise(row: Mapping[str, str]) -> str:
        return ", ".join(describe(row, [key for key in NOISES if row[key]], " ")) or CLEAN

    return (
        rows.filter(_COLUMNS)
        .drop(columns=["ci_low", "ci_high"])
        .assign(
            score_ci_low=rows["ci_low"],
            score_ci_high=rows["ci_high"],
            rank=signed.groupby(contests).rank("min", ascending=False, na_option="bottom"),
            seeds=rows["trials"],
            tuned=[", ".join(describe(row, study.tuned_keys(row["folder"]))) for row in records],
            at_edge=[
                ", ".join(pile.key for pile in study.searches[folder].piles())
                for folder in rows.index
            ],
            settings=effort["settings"],
            diverged_settings=effort["diverged"],
            sensitivity=(effort["best_score"] - effort["median_score"]).abs(),
            method=rows["operator_name"],
            learner_name=[name_of(learner, names) for learner in rows["learner"]],
            task_name=list(map(task_without_noise, records)),
            noise=list(map(noise, records)),
            contest=contests,
            study=name,
            versus=study.design.baselines[0],
            comparison=study.main_verdicts["comparison"],
        )
    )


def standings_of(board: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each operator but the baseline, in the order of its overall win chance."""
    is_baseline = board["verdict"] == BASELINE
    baseline_gaps = board[is_baseline].set_index("contest")["gap"]
    rows = board[~is_baseline].assign(
        **{outcome: board["outcome"] == outcome for outcome in OUTCOMES},
        task=board["contest"],
        gap_ratio=board["gap"] / board["contest"].map(baseline_gaps),
        sensitivity=board["sensitivity"] / board["score"].abs(),
    )
    records = rows.groupby("operator").agg(
        **{outcome: (outcome, "sum") for outcome in OUTCOMES},
        mean_rank=("rank", "mean"),
        **{name: (name, "median") for name in ("sensitivity", "gap_ratio")},
        preserves_values=("preserves_values", "min"),
        optimal_policies=("optimal_policies", "min"),
        problems=("problems", "max"),
    )
    overall = standings(rows, by="operator").drop(columns="comparisons")
    return overall.rename(columns={"tasks": "contests"}).join(records, on="operator")
