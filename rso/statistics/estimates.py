"""Estimates and intervals. The seed is the unit of every one."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit  # scipy.stats is slow to import

CONFIDENCE = 0.95
DIRECTION = {"lower": -1, "higher": 1}  # by a summary's `better`: turns a score into a gain


class Estimate(NamedTuple):
    mean: float
    ci_low: float  # NaN where there are too few seeds to tell
    ci_high: float
    seeds: int

    def times(self, factor: float) -> "Estimate":
        low, high = sorted([factor * self.ci_low, factor * self.ci_high])
        return Estimate(factor * self.mean + 0.0, low + 0.0, high + 0.0, self.seeds)  # no −0.0

    def columns(self, name: str, prefix: str = "") -> dict[str, float]:
        """Give it as cells of a table's row: `name`, and the two ends of its interval."""
        return {name: self.mean, f"{prefix}ci_low": self.ci_low, f"{prefix}ci_high": self.ci_high}


def student(seeds: Any, risk: Any) -> Any:
    """Give the number of standard errors that a mean of so many seeds exceeds with this risk."""
    return -stdtrit(seeds - 1, risk)


def half_width(samples: np.ndarray) -> np.ndarray:
    """Give half the width of Student's 95% interval for the mean, along the last axis."""
    seeds = samples.shape[-1]
    if seeds < 2:
        return np.full(samples.shape[:-1], np.nan)
    return student(seeds, (1 - CONFIDENCE) / 2) * samples.std(axis=-1, ddof=1) / np.sqrt(seeds)


def estimate(sample: ArrayLike) -> Estimate:
    """Give the mean of a value for each seed, with its 95% interval. NaN is left out."""
    values = np.asarray(sample, dtype=float)
    values = values[~np.isnan(values)]
    if not len(values):
        return Estimate(np.nan, np.nan, np.nan, 0)
    mean, half = float(values.mean()), float(half_width(values))
    return Estimate(mean, mean - half, mean + half, len(values))


def standard_errors_from(published: float, published_trials: int, sample: ArrayLike) -> float:
    """Measure how far our mean is from a published one, in standard errors of their difference."""
    values = np.asarray(sample, dtype=float)
    if len(values) < 2 or not np.ptp(values):
        return np.nan
    error = values.std(ddof=1) * np.sqrt(1 / len(values) + 1 / published_trials)
    return float((values.mean() - published) / error)


def probability_of_improvement(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Give the chance that a trial of `first` scores above one of `second`, with ties as half.

    Both are (pair, seed).
    """
    (m, n), both = (first.shape[1], second.shape[1]), np.hstack([first, second])
    ranks = pd.DataFrame(both).rank(axis=1).to_numpy()
    chances = (ranks[:, :m].sum(axis=1) - m * (m + 1) / 2) / (m * n)
    return np.where(np.isnan(both).any(axis=1), np.nan, chances)


def resampled_winners(costs: np.ndarray, draws: int = 10_000) -> tuple[np.ndarray, float]:
    """Redraw the seeds of `costs` (setting, seed), and pick the lowest mean each time.

    Gives each setting's share of the wins, and how far the winner's mean lies below its mean
    over all seeds: the bootstrap's estimate of how much picking a winner flatters it.
    """
    seeds = costs.shape[1]
    counts = np.random.default_rng(0).multinomial(seeds, np.full(seeds, 1 / seeds), draws)
    means = np.einsum("ds,ks->dk", counts, costs) / seeds
    best = means == means.min(axis=1, keepdims=True)
    wins = best / best.sum(axis=1, keepdims=True)
    flattery = (wins * (costs.mean(axis=1) - means)).sum(axis=1).mean()
    return wins.mean(axis=0), float(flattery) if seeds > 1 else np.nan
