"""Scores across tasks, as in Agarwal et al. (2021). An array of scores is (seed, task)."""

import numpy as np
from scipy import stats

from rso.statistics.estimates import CONFIDENCE, Estimate

DRAWS = 2000
_SCORES_AT_ONCE = 1_000_000


def share_below(scores: np.ndarray) -> np.ndarray:
    """For each score, the share of all that lie below it, with ties as half. NaN gets 0."""
    ranks = stats.rankdata(np.where(np.isnan(scores), -np.inf, scores)).reshape(scores.shape)
    return np.where(np.isnan(scores), 0, (ranks - 0.5) / scores.size)


def between(scores: np.ndarray, zero: float, one: float) -> np.ndarray:
    """On a scale from one reference score to another. NaN is no better than any other score."""
    scaled = (scores - zero) / (one - zero)
    return np.nan_to_num(scaled, nan=np.nanmin(scaled, initial=0))


def interquartile_mean(scores: np.ndarray) -> Estimate:
    """The mean of the middle half of all scores. Its interval redraws seeds within each task."""
    seeds, tasks = scores.shape
    middle = float(stats.trim_mean(scores, 0.25, axis=None))
    if seeds < 2:
        return Estimate(middle, np.nan, np.nan, seeds)
    random, means = np.random.default_rng(0), []
    for draws in np.array_split(range(DRAWS), 1 + DRAWS * scores.size // _SCORES_AT_ONCE):
        redrawn = scores[random.integers(seeds, size=(len(draws), seeds, tasks)), np.arange(tasks)]
        means.append(stats.trim_mean(redrawn.reshape(len(draws), -1), 0.25, axis=1))
    low, high = np.quantile(np.concatenate(means), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Estimate(middle, float(low), float(high), seeds)


def profile(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """The share of all scores that lie above each threshold."""
    return 1 - np.searchsorted(np.sort(scores, axis=None), thresholds, side="right") / scores.size
