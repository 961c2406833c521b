"""The operators in order, and the sentences that say who is ahead."""

from collections.abc import Collection, Iterator
from typing import Any

import pandas as pd

from rso.leaderboard.board import BASELINE, DIVERGED
from rso.reports.wording import counted, listing, sentence, some_of
from rso.statistics.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE

OUTCOMES = (BETTER, WORSE, EQUIVALENT, UNDECIDED, DIVERGED)


def outcomes(board: pd.DataFrame) -> pd.Series:
    """The verdicts, but `diverged` wherever an operator has no score."""
    return board["verdict"].mask(board["score"].isna(), DIVERGED)


def table(board: pd.DataFrame) -> pd.DataFrame:
    """A row for each operator. Wins less losses set the order, and then the mean rank."""
    baseline = board[board["verdict"] == BASELINE].set_index("contest")
    rows = board.assign(
        **{outcome: outcomes(board) == outcome for outcome in OUTCOMES},
        gap_ratio=board["gap"] / board["contest"].map(baseline["gap"]),
        sensitivity=board["sensitivity"] / board["score"].abs(),
    )
    found = rows.groupby("operator", sort=False).agg(
        method=("method", "first"),
        contests=("contest", "size"),
        **{outcome: (outcome, "sum") for outcome in OUTCOMES},
        mean_rank=("rank", "mean"),
        **{name: (name, "median") for name in ("sensitivity", "gap_ratio")},
        preserves_values=("preserves_values", "min"),
        optimal_policies=("optimal_policies", "min"),
        problems=("problems", "max"),
    )
    found["net"] = found[BETTER] - found[WORSE] - found[DIVERGED]
    found.insert(0, "place", found["net"].rank(method="min", ascending=False).astype(int))
    return found.sort_values(["place", "mean_rank"], kind="stable").reset_index()


def sentences(standings: pd.DataFrame, versus: str, own: Collection[str]) -> Iterator[str]:
    """First on the user's `own` operators, since those are what they came for."""
    baseline = standings.set_index("operator")["method"].get(versus, versus)
    others = standings[standings["operator"] != versus]
    for row in others[others["operator"].isin(own)].to_dict("records"):
        shared = "shares" if (standings["place"] == row["place"]).sum() > 1 else "takes"
        yield (
            f"Your operator {row['method']} {shared} place {row['place']} of {len(standings)}. "
            f"It is {_record(row, baseline)}."
        )
    ahead = others[others["net"] > 0]
    if ahead.empty:
        yield f"After equal tuning, no operator beats {baseline} more often than it loses."
        return
    count, leaders = some_of(len(ahead), len(others), "operator"), ahead[ahead["place"] == 1]
    verbs = ("beats", "it loses") if len(ahead) == 1 else ("beat", "they lose")
    yield f"After equal tuning, {count} {verbs[0]} {baseline} more often than {verbs[1]}."
    if len(leaders) == 1:
        first = dict(leaders.iloc[0])
        yield f"{first['method']} comes first. It is {_record(first, baseline)}."
    else:
        lead = counted(leaders["net"].iloc[0], "more win")
        yield sentence(f"{listing(leaders['method'])} share first place, with {lead} than losses.")


def unbeaten(board: pd.DataFrame, baseline: str) -> list[str]:
    """A sentence on the learners with which nothing wins, if something wins with another."""
    wins = (board["verdict"] == BETTER).groupby(board["learner_name"], sort=False).any()
    if wins.all() or not wins.any():
        return []
    return [f"With {listing(wins.index[~wins])}, no operator is shown to beat {baseline}."]


def _record(row: dict[str, Any], baseline: str) -> str:
    parts = [f"better than {baseline} in {some_of(row[BETTER], row['contests'], 'contest')}"]
    parts.append(f"worse in {row[WORSE] or 'none'}")
    parts += [f"without a score in {row[DIVERGED]}"] * bool(row[DIVERGED])
    parts += [f"{word} in {row[word]}" for word in (EQUIVALENT, UNDECIDED) if row[word]]
    return listing(parts)
