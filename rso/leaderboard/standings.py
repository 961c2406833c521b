"""The operators in order, and the sentences that say who is ahead."""

from collections.abc import Collection, Iterator

import pandas as pd

from rso.operators.catalog import BUILT_IN
from rso.reports.pages.study_answer import how_many_win
from rso.reports.wording import Row, counted, sentence, standing, tally
from rso.statistics.verdicts import VERDICTS

BASELINE, DIVERGED = "baseline", "diverged"
OUTCOMES = (*VERDICTS, DIVERGED)


def outcomes(board: pd.DataFrame) -> pd.Series:
    """Give the verdicts, but `diverged` wherever an operator has no score."""
    return board["verdict"].mask(board["score"].isna(), DIVERGED)


def table(board: pd.DataFrame, overall: pd.DataFrame) -> pd.DataFrame:
    """Give a row for each operator but the baseline, in the order of its mean gain."""
    baseline = board[board["verdict"] == BASELINE].set_index("contest")
    rows = board.assign(
        **{outcome: outcomes(board) == outcome for outcome in OUTCOMES},
        gap_ratio=board["gap"] / board["contest"].map(baseline["gap"]),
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
    overall = overall.drop(columns="comparisons").rename(columns={"tasks": "contests"})
    return overall.join(records, on="operator")


def sentences(standings: pd.DataFrame, own: Collection[str]) -> Iterator[str]:
    """Word the standings. The user's `own` operators come first, as they came for those."""
    placed = standings["place"].count()
    for row in standings[standings["operator"].isin(own)].to_dict("records"):
        whose = "" if row["operator"] in BUILT_IN else "Your operator "
        yield sentence(f"{whose}{row['method']} {of_one(row)}.")
        if placed > 1 and pd.notna(row["place"]):
            yield f"It takes place {row['place']:.0f} of {placed}."
    if len(standings) == 1 and standings["operator"].isin(own).all():
        return
    first = standings.iloc[0]
    yield f"After equal tuning, {first['method']} comes first. It {of_one(first)}."
    if len(standings) > 1:
        yield how_many_win(standings, "operator")


def how_many_are_decided(board: pd.DataFrame) -> str:
    verdicts = board.loc[board["verdict"] != BASELINE, "verdict"]
    return tally(verdicts, "cell")


def of_one(row: Row) -> str:
    """Word an operator's overall verdict, as the rest of a sentence."""
    found, colon, bounds = standing(row, row["versus_method"], "%", "gain_percent").partition(":")
    return f"{found}, on average over {counted(row['contests'], 'contest')}{colon}{bounds}"
