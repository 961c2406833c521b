"""Scores across tasks, as in Agarwal et al. (2021) and Adkins et al. (2024)."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from rso.statistics.estimates import CONFIDENCE, Estimate

DRAWS = 2000
MOST_BOOTSTRAPPED = 2000  # scores. More get the normal approximation.
ADKINS_PERCENTILES = (5, 95)  # of the settings' means on a task: they count as 0 and 1
_SCORES_AT_ONCE = 100_000


def share_below(scores: np.ndarray) -> np.ndarray:
    """Return for each score the share of all that lie below it, with ties as half. NaN gets 0."""
    ranks = pd.Series(scores.ravel()).rank(na_option="top").to_numpy().reshape(scores.shape)
    return np.where(np.isnan(scores), 0, (ranks - 0.5) / scores.size)


def between(scores: np.ndarray, zero: float, one: float) -> np.ndarray:
    """Scale scores from one reference to another. NaN is no better than any other score."""
    scaled = (scores - zero) / ((one - zero) or 1)
    return np.nan_to_num(scaled, nan=np.nanmin(scaled, initial=0))


def interquartile_mean(scores: np.ndarray) -> Estimate:
    """Average the middle half of scores, with a stratified bootstrap. All tasks weigh the same.

    `scores` is (seed, task). A task with fewer seeds than the others ends in NaN.
    """
    values, tasks, weights = _pooled(scores)
    size, seeds, cut = len(values), np.bincount(tasks), len(values) // 4 / len(values)

    def middle_half(weights: np.ndarray) -> np.ndarray:
        return (
            np.diff(weights.cumsum(axis=-1).clip(cut, 1 - cut), prepend=cut)
            @ values
            / (1 - 2 * cut)
        )

    middle = float(middle_half(weights))
    if seeds.min() < 2:
        return Estimate(middle)
    if size > MOST_BOOTSTRAPPED:  # the bootstrap's limit, by the variance of winsorised scores
        quartiles = values[weights.cumsum().searchsorted([cut, 1 - cut])]
        variance = np.mean(np.nanvar(scores.clip(*quartiles), axis=0) / seeds) / len(seeds)
        half = ndtri((1 + CONFIDENCE) / 2) * variance**0.5 / (1 - 2 * cut)
        return Estimate(middle, middle - half, middle + half)
    random, means = np.random.default_rng(0), []
    by_task, first = tasks.argsort(kind="stable"), (seeds.cumsum() - seeds)[tasks]
    for draws in np.array_split(range(DRAWS), 1 + DRAWS * size // _SCORES_AT_ONCE):
        drawn = by_task[first + (random.random((len(draws), size)) * seeds[tasks]).astype(int)]
        cells = drawn + size * np.arange(len(draws))[:, None]
        times = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        means.append(middle_half(times * weights))
    low, high = np.quantile(np.concatenate(means), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Estimate(middle, float(low), float(high))


def profile(scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Return the performance profile: the share of all scores that lie above each threshold."""
    values, _, weights = _pooled(scores)
    return 1 - np.append(0, weights.cumsum())[values.searchsorted(thresholds, side="right")]


def _pooled(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sort the scores of all tasks, and give each one's task and its share of the whole."""
    order = scores.argsort(axis=None, kind="stable")[: np.count_nonzero(~np.isnan(scores))]
    tasks = order % scores.shape[1]
    return scores.ravel()[order], tasks, 1 / np.bincount(tasks)[tasks] / scores.shape[1]


def hyperparameter_sensitivity(means: pd.DataFrame) -> float:
    """Return what a method loses if one setting must serve all tasks. NaN if none ran on all.

    `means` has a row for each setting and a column for each task, on one scale.
    """
    return means.max().mean() - means.dropna().mean(axis=1).max()
