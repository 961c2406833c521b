"""verdicts.csv and overall.csv: each method against `versus`. Also, which need more seeds."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.reports.wording import number
from rso.statistics.estimates import DIRECTION
from rso.statistics.verdicts import (
    BETTER,
    EQUIVALENT,
    UNDECIDED,
    WORSE,
    Gain,
    Judgement,
    Runs,
    gain_over,
    judge_each,
    judge_overall,
)

Pairs = Sequence[tuple[str, str]]  # each setting's folder, and its baseline's
History = Sequence[Gain]  # of one comparison, at each look that it has reached

MARKS = {BETTER: "+", WORSE: "−", EQUIVALENT: "=", UNDECIDED: "?"}
COLUMNS = ["operator", "environment", "learner", "versus", "verdict", "difference", "ci_low"]
COLUMNS += ["ci_high", "seeds", "seeds_needed", "margin", "floor", "size", "better", "scored_by"]
COLUMNS += ["note", "method", "versus_method", "task_name", "setting", "task", "folder"]
COLUMNS += ["versus_folder"]


class Criteria(NamedTuple):
    """All that verdicts follow from, besides the scores."""

    looks: Sequence[int]
    margin: float | None = None

    def gains(self, ours: Sequence[Runs], theirs: Sequence[Runs]) -> History:
        return [gain_over(*both, self.margin) for both in zip(ours, theirs, strict=False)]

    def histories(self, study: Summarised, pairs: Pairs) -> list[History]:
        runs = {folder: study.history(folder, self.looks) for pair in pairs for folder in pair}
        return [self.gains(runs[ours], runs[theirs]) for ours, theirs in pairs]

    def still_open(self, methods: Sequence[str], histories: Sequence[History]) -> list[int]:
        """List the comparisons that another look could decide."""
        if not any(histories):  # the first look is yet to come
            return list(range(len(histories)))
        return [
            index
            for index, found in enumerate(judge_each(methods, histories))
            if found.verdict == UNDECIDED and len(histories[index]) < len(self.looks)
        ]


def cells(found: Judgement, name: str, sign: int = 1) -> dict[str, Any]:
    """Give a judgement as cells of a table's row. The gain, times `sign`, goes under `name`."""
    return {
        "verdict": found.verdict,
        **found.gain.times(sign).columns(name),
        "seeds": found.gain.seeds,
        "seeds_needed": found.seeds_needed,
        "margin": found.margin,
    }


def in_percent(histories: Sequence[History]) -> dict[str, Any]:
    """Judge the mean of several comparisons, and give it as cells with a `gain` in percent."""
    return cells(judge_overall(histories), "gain")


def table(
    study: Summarised, pairs: Pairs, histories: Sequence[History], found: Sequence[Judgement]
) -> pd.DataFrame:
    """Give a row for each comparison."""
    records, rows = study.rows.to_dict("index"), []
    for (folder, baseline), history, judgement in zip(pairs, histories, found, strict=True):
        ours, theirs, seeds = records[folder], records[baseline], judgement.gain.seeds
        sign = DIRECTION[ours["better"]]
        gain = next(gain for gain in history if len(gain.by_seed) == seeds)
        rows.append(
            ours
            | cells(judgement, "difference", sign)
            | {"versus": theirs["operator"], "versus_method": theirs["method"]}
            | {"versus_folder": baseline, "floor": sign * gain.floor + 0.0, "size": gain.size}
            | {"note": _note(study, folder, baseline, seeds)}
        )
    return pd.DataFrame(rows, columns=COLUMNS).astype({"seeds_needed": "Int64"})


def _note(study: Summarised, folder: str, baseline: str, seeds: int) -> str:
    ours, theirs = (study.history(each, [seeds]) for each in (folder, baseline))
    sides = [next(runs for runs in own if len(runs.scores) == seeds) for own in (ours, theirs)]
    diverged = [
        f"{who}diverged in {number(100 * share)}% of runs"
        for who, runs in zip(("", "the baseline "), sides, strict=True)
        if (share := runs.diverged.mean()) > 1e-9
    ]
    if not diverged and seeds > 1 and np.ptp([runs.scores for runs in sides]) == 0:
        score = sides[0].scores[0] * DIRECTION[study.rows.at[folder, "better"]]
        return f"both scored {number(score)} on every seed"
    return "; ".join(diverged)


def overall(rows: pd.DataFrame, histories: Sequence[History], by: str = "method") -> pd.DataFrame:
    """Give a row for each method: its mean gain in percent, over its rows of `table`.

    The best comes first. Only the methods that have met every task get a `place`.
    """
    found = []
    for name, own in rows.reset_index(drop=True).groupby(by, sort=False):
        judgement = judge_overall([histories[index] for index in own.index])
        about = own.iloc[0][["method", "operator", "versus", "versus_method"]]
        counts = {"tasks": own["task"].nunique(), "comparisons": len(own)}
        found.append({by: name, **about, **cells(judgement, "gain_percent"), **counts})
    ranking = pd.DataFrame(found).astype({"seeds_needed": "Int64"})
    ranked = ranking["gain_percent"].where(ranking["tasks"] == rows["task"].nunique())
    ranking["place"] = ranked.round(9).rank(method="min", ascending=False).astype("Int64")
    ranking = ranking.sort_values(["place", "gain_percent"], ascending=[True, False], kind="stable")
    return ranking.rename(columns={"margin": "margin_percent"}).reset_index(drop=True)


def judged(
    study: Summarised, pairs: Pairs, criteria: Criteria
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give a study's verdicts, and its overall ones."""
    return of_histories(study, pairs, criteria.histories(study, pairs))


def of_histories(
    study: Summarised, pairs: Pairs, histories: Sequence[History]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Like `judged`, from the gains. The workflow and `rso.judge` both come here."""
    found = judge_each(_methods(study, pairs), histories)
    rows = table(study, pairs, histories, found)
    return rows, overall(rows, histories)


def _methods(study: Summarised, pairs: Pairs) -> list[str]:
    return study.rows.loc[[ours for ours, _ in pairs], "method"].tolist()


def as_gains(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Add each difference as a `gain`, where higher is better, and turn its interval with it."""
    signs = verdicts["better"].map(DIRECTION)
    ends = verdicts[["ci_low", "ci_high"]].mul(signs, axis=0) + 0.0
    gain = verdicts["difference"] * signs + 0.0
    return verdicts.assign(gain=gain, ci_low=ends.min(axis=1), ci_high=ends.max(axis=1))


def baseline_name(verdicts: pd.DataFrame) -> str:
    """Name the baseline, without its learner where there are several."""
    names = verdicts["versus_method"]
    return names.iloc[0] if names.nunique() == 1 else min(n.rsplit(" with ", 1)[0] for n in names)


def write_seeds(study: Summarised, asked: Iterable[str], seeds: int, path: str) -> None:
    """Give so many seeds to the folders that are asked for. The others keep theirs."""
    counts = study.rows["trials"].mask(study.rows["folder"].isin(set(asked)), seeds)
    write_table(study.rows[["setting", "folder"]].assign(seeds=counts), path, study.scale)


def write_next(summary: str, next_seeds: str, pairs: Pairs, criteria: Criteria, seeds: int) -> None:
    study = Summarised(summary)
    due = criteria.still_open(_methods(study, pairs), criteria.histories(study, pairs))
    write_seeds(study, (folder for index in due for folder in pairs[index]), seeds, next_seeds)


def write(summary: str, verdicts: str, overall: str, pairs: Pairs, criteria: Criteria) -> None:
    study = Summarised(summary)
    for rows, path in zip(judged(study, pairs, criteria), (verdicts, overall), strict=True):
        write_table(rows, path, study.scale)
