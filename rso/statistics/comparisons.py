"""Every pair of a study's settings, judged by the same rule as a comparison with `versus`."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rso.statistics.estimates import DIRECTION, half_width, probability_of_improvement
from rso.statistics.verdicts import UNDECIDED, Evidence, Runs, decide, gain_over, risk_at

ALL_PAIRS_UP_TO = 200  # settings; past that, the best is compared with each of the others
_SCORES_AT_ONCE = 1_000_000


def compare(
    summary: pd.DataFrame,
    runs: Sequence[Runs],
    trials: np.ndarray,
    versus: str | None = None,
    margin: float | None = None,
) -> pd.DataFrame:
    """Give a row for each pair on the same task. The pairs of two methods share one risk.

    `runs` is what is judged, and `trials` is (setting, seed) of single trials' scores, with higher
    as better. Both are in the summary's order. The operator `versus` comes second in its pairs.
    """
    every = Runs(*map(np.array, zip(*runs, strict=True)))
    means = np.where(every.is_sound, every.scores.mean(axis=1), -np.inf)
    tasks = summary.groupby("task", sort=False).indices.values()
    pairs = np.hstack([_pairs(rows, means) for rows in tasks])
    is_baseline = (summary["operator"] == versus).to_numpy()
    first, second = np.where(is_baseline[pairs[0]] & ~is_baseline[pairs[1]], pairs[::-1], pairs)

    parts, halves, chances = [], [], []
    chunks = 1 + len(first) * trials.shape[1] // _SCORES_AT_ONCE
    for some in np.array_split(np.arange(len(first)), chunks):
        ours, theirs = (Runs(*(each[side[some]] for each in every)) for side in (first, second))
        parts.append(Evidence.of(gain := gain_over(ours, theirs, margin)))
        halves.append(half_width(gain.by_seed))
        chances.append(probability_of_improvement(trials[first[some]], trials[second[some]]))
    evidence, half = Evidence.joined(parts), np.concatenate(halves)
    verdicts, risks = _decided(summary, evidence, first, second)

    signs = summary["better"].map(DIRECTION).to_numpy()[first]
    low, high = np.sort(signs * np.array(evidence.interval(risks)), axis=0)
    difference = signs * evidence.mean + 0.0
    ours_rows, their_rows = summary.iloc[first], summary.iloc[second]
    return pd.DataFrame(
        {
            "setting": ours_rows["setting"].to_numpy(),
            "versus": their_rows["setting"].to_numpy(),
            "better": ours_rows["better"].to_numpy(),
            "verdict": verdicts,
            "difference": difference,
            "ci_low": difference - half,
            "ci_high": difference + half,
            "family_ci_low": low,
            "family_ci_high": high,
            "probability_of_improvement": np.concatenate(chances),
            "folder": ours_rows["folder"].to_numpy(),
            "versus_folder": their_rows["folder"].to_numpy(),
        }
    )


def _decided(
    summary: pd.DataFrame, evidence: Evidence, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Judge each two methods' pairs together. Unlisted pairs count too: the best was picked."""
    methods = summary["method"].factorize()[0]
    counts = pd.crosstab(summary["task"].to_numpy(), methods).to_numpy()  # (task, method)
    possible = counts.T @ counts
    np.fill_diagonal(possible, (possible.diagonal() - counts.sum(axis=0)) // 2)
    verdicts, risks = np.empty(len(first), dtype=object), np.empty(len(first))
    sides = pd.DataFrame(np.sort([methods[first], methods[second]], axis=0).T)
    for both, rows in sides.groupby([0, 1]).indices.items():
        unlisted = Counter({UNDECIDED: possible[both] - len(rows)})
        family = Evidence(*(each[rows] for each in evidence))
        verdicts[rows], _, risks[rows] = decide(family, risk_at(0), unlisted)
    return verdicts, risks


def _pairs(rows: np.ndarray, gains: np.ndarray) -> np.ndarray:
    if len(rows) <= ALL_PAIRS_UP_TO:
        return rows[np.array(np.triu_indices(len(rows), k=1))]
    best = rows[gains[rows].argmax()]
    return np.stack([np.full(len(rows) - 1, best), rows[rows != best]])
