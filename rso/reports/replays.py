"""replays.csv: each method's tuned score, seed by seed, and the setting to recommend."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from rso.reports import verdicts
from rso.reports.quick_look import write_table
from rso.reports.selection import write_choice
from rso.reports.study import TUNED, Summarised, read_table
from rso.statistics.design import Search
from rso.statistics.estimates import DIRECTION, estimate
from rso.statistics.tuning import Tuned

OF_A_WINNER = ["tied", "win_share", *TUNED.values(), "replayed_on"]


def tuned_in(tried: Summarised, search: Search, looks: Sequence[int]) -> list[Tuned]:
    """Tune each entry. `tried` has every setting of the search, on the follow-up's seeds."""
    return [Tuned(entry, search.stages, looks, tried.merits) for entry in search.entries]


def table(tried: Summarised, search: Search, looks: Sequence[int]) -> pd.DataFrame:
    """Give a row for each method, task, look and seed, under the folder that is recommended."""
    return pd.concat(rows for each in tuned_in(tried, search, looks) for rows in _rows(tried, each))


def _rows(tried: Summarised, tuned: Tuned) -> Iterator[pd.DataFrame]:
    winner, history = tuned.recommendation(), tuned.history()
    folder, last = winner.candidate.scored, history[-1]
    sign, seeds = DIRECTION[tried.rows.at[folder, "better"]], tried.scores.loc[[folder], "seed"]
    score = estimate(last.counting_failures_as(last.floor) if last.is_sound else []).times(sign)
    for runs in history:
        yield pd.DataFrame(
            {
                "folder": folder,
                "seeds": len(runs.scores),
                "seed": seeds.to_numpy()[: len(runs.scores)],
                "score": sign * runs.scores + 0.0,
                "diverged": runs.diverged,
                "floor": sign * runs.floor + 0.0,
                "is_sound": runs.is_sound,
                "tied": winner.tied,
                "win_share": winner.win_share,
                **score.columns("tuned_score", "tuned_"),
                "replayed_on": sum(stage.seeds for stage in tuned.stages),
            }
        )


def winners(summary: pd.DataFrame, replays: pd.DataFrame) -> pd.DataFrame:
    """Keep the summary's recommended settings, and add what the replays found for each."""
    return summary.merge(replays.drop_duplicates("folder")[["folder", *OF_A_WINNER]], on="folder")


def write(summary: str, replays: str, search: Search, looks: Sequence[int]) -> None:
    tried = Summarised(summary)
    write_table(table(tried, search, looks), replays, tried.scale)


def write_winners(summary: str, replays: str, chosen: str) -> None:
    tried = Summarised(summary)
    write_choice(winners(tried.summary, read_table(replays)), chosen, tried.scale, OF_A_WINNER)


def write_next(
    summary: str,
    next_seeds: str,
    search: Search,
    pairs: Sequence[tuple[int, int]],
    criteria: verdicts.Criteria,
    seeds: int,
) -> None:
    """Ask for so many `seeds` of the settings that can still win, in the open comparisons."""
    tried = Summarised(summary)
    tuned = tuned_in(tried, search, criteria.looks)
    rows = tried.rows.loc[[each.entry[0].scored for each in tuned]]
    histories = [each.history() for each in tuned]
    gains = [criteria.gains(histories[ours], histories[theirs]) for ours, theirs in pairs]
    due = criteria.still_open([rows["method"].iloc[ours] for ours, _ in pairs], gains)
    sides = np.unique([pairs[index] for index in due]).tolist()
    asked = (f for side in sides for each in tuned[side].candidates_at(seeds) for f in each.folders)
    verdicts.write_seeds(tried, asked, seeds, next_seeds)
