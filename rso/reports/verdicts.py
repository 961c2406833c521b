"""verdicts.csv: each setting against the `versus` operator. Also, which need more seeds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.reports.wording import number
from rso.statistics.estimates import DIRECTION
from rso.statistics.verdicts import Design, judge

Pairs = Sequence[tuple[str, str | None]]

COLUMNS = [
    *("operator", "environment", "learner", "versus", "verdict", "difference", "ci_low", "ci_high"),
    *("seeds", "seeds_needed", "margin", "better", "note", "method", "versus_method", "task_name"),
    *("setting", "task", "folder", "versus_folder"),
]


def table(
    study: Summarised, pairs: Pairs, versus: str, looks: Sequence[int], margin: float | None = None
) -> pd.DataFrame:
    """A row for each folder and its baseline's. `next_look` is set where seeds are due."""
    design, rows = Design(looks, len(pairs)), []
    for folder, baseline in pairs:
        ours, theirs, row = study.gains(folder), study.gains(baseline), study.rows.loc[folder]
        found = judge(ours, theirs, design, margin)
        difference, seeds = found.gain.times(DIRECTION[row["better"]]), found.gain.seeds
        rows.append(
            dict(row)
            | {"versus": versus, "verdict": found.verdict, "seeds": seeds, "margin": found.margin}
            | {"difference": difference.mean, "ci_low": difference.low, "ci_high": difference.high}
            | {"seeds_needed": found.seeds_needed, "next_look": baseline and found.next_look}
            | {
                "versus_folder": baseline,
                "versus_method": study.rows["method"].get(baseline, versus),
            }
            | {"note": _note(ours[:seeds], theirs[:seeds], row["better"])}
        )
    found_rows = pd.DataFrame(rows, columns=[*COLUMNS, "next_look"])
    return found_rows.astype({"seeds_needed": "Int64", "next_look": "Int64"})


def _note(ours: np.ndarray, theirs: np.ndarray, better: str) -> str:
    if not len(theirs):
        return "the baseline diverged at every setting of the search"
    diverged = [
        f"{who}diverged on {count} of {len(scores)} seeds"
        for who, scores in (("", ours), ("the baseline ", theirs))
        if (count := np.isnan(scores).sum())
    ]
    if len(ours) > 1 and np.ptp([*ours, *theirs]) == 0:
        return f"both scored {number(ours[0] * DIRECTION[better])} on every seed"
    return "; ".join(diverged)


def gains(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Each difference as a `mean` from `low` to `high`, signed so that higher is better."""
    signs = verdicts["better"].map(DIRECTION)
    ends = verdicts[["ci_low", "ci_high"]].mul(signs, axis=0)
    return pd.DataFrame(
        {"mean": verdicts["difference"] * signs, "low": ends.min(axis=1), "high": ends.max(axis=1)}
    )


def baseline_name(verdicts: pd.DataFrame) -> str:
    """Without its learner, where there are several."""
    names = verdicts["versus_method"]
    return names.iloc[0] if names.nunique() == 1 else min(n.rsplit(" with ", 1)[0] for n in names)


def write_seeds(study: Summarised, asked: Iterable[tuple[str, int]], path: str) -> None:
    """A setting keeps its seeds, and gets the most that any of its comparisons asks for."""
    seeds = defaultdict(int, study.rows["trials"].to_dict())
    for folder, count in asked:
        seeds[folder] = max(seeds[folder], count)
    rows = study.rows[["setting", "folder"]].assign(seeds=pd.Series(seeds))
    write_table(rows, path, study.scale)


def write_next(
    summary: str, next_seeds: str, pairs: Pairs, versus: str, looks: list[int], margin: float | None
) -> None:
    study = Summarised(summary)
    due = table(study, pairs, versus, looks, margin).dropna(subset="next_look")
    sides = due.melt("next_look", ["folder", "versus_folder"])
    write_seeds(study, zip(sides["value"], sides["next_look"], strict=True), next_seeds)


def write(
    summary: str, verdicts: str, pairs: Pairs, versus: str, looks: list[int], margin: float | None
) -> None:
    study = Summarised(summary)
    write_table(table(study, pairs, versus, looks, margin)[COLUMNS], verdicts, study.scale)
