"""Pairwise comparisons of a study's settings."""

import math

import numpy as np
import pandas as pd

from rso.statistics.estimates import DIRECTION, margin, probability_of_improvement

ALL_PAIRS_UP_TO = 200  # settings; past that, the best is compared with each of the others
_SCORES_AT_ONCE = 1_000_000


def compare(summary: pd.DataFrame, scores: np.ndarray) -> pd.DataFrame:
    """A row for each pair on the same task. `scores` is (setting, seed), in the summary's order."""
    tasks = summary.groupby("task", sort=False).indices
    signs = summary["better"].map(DIRECTION).to_numpy()
    scores = np.where(np.isnan(scores).any(axis=1, keepdims=True), np.nan, scores)  # diverged
    means = np.nan_to_num(signs * scores.mean(axis=1), nan=-np.inf)
    pairs = np.hstack([_pairs(rows, means) for rows in tasks.values()])
    # The best was picked from all pairs, so all of them count, even where few are listed.
    family = max(1, sum(math.comb(len(rows), 2) for rows in tasks.values()))
    names, folders = summary["setting"].to_numpy(), summary["folder"].to_numpy()
    tables = []
    parts = 1 + pairs.shape[1] * scores.shape[1] // _SCORES_AT_ONCE
    for a, b in np.array_split(pairs, parts, axis=1):
        differences = scores[a] - scores[b]
        mean = differences.mean(axis=1)
        alone, together = margin(differences), margin(differences, family)
        gains = signs[a, None] * scores[a], signs[b, None] * scores[b]
        table = {
            "setting": names[a],
            "versus": names[b],
            "better": summary["better"].to_numpy()[a],
            "difference": mean,
            "ci_low": mean - alone,
            "ci_high": mean + alone,
            "family_ci_low": mean - together,
            "family_ci_high": mean + together,
            "probability_of_improvement": probability_of_improvement(*gains),
            "folder": folders[a],
            "versus_folder": folders[b],
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables)


def _pairs(rows: np.ndarray, gains: np.ndarray) -> np.ndarray:
    if len(rows) <= ALL_PAIRS_UP_TO:
        return rows[np.array(np.triu_indices(len(rows), k=1))]
    best = rows[gains[rows].argmax()]
    return np.stack([np.full(len(rows) - 1, best), rows[rows != best]])
