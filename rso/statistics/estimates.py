"""Means with their standard errors and Student's intervals, and the runs that they are taken of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit  # scipy.stats is slow to import

CONFIDENCE = 0.95
DIRECTION = {"lower": -1, "higher": 1}  # by a summary's `better`: turns a score into a gain
ROUNDING = 1e-12  # scores that differ by less than this share of their size are equal


class Estimate(NamedTuple):
    """A number with its confidence interval. What is unknown is NaN."""

    mean: float = np.nan
    low: float = np.nan
    high: float = np.nan

    def times(self, factor: float) -> "Estimate":
        low, high = sorted([factor * self.low, factor * self.high])
        return Estimate(factor * self.mean + 0.0, low + 0.0, high + 0.0)  # no −0.0

    def columns(self, name: str, prefix: str = "") -> dict[str, float]:
        """Return the estimate as cells of a table's row: `name`, `ci_low` and `ci_high`."""
        return {name: self.mean, f"{prefix}ci_low": self.low, f"{prefix}ci_high": self.high}


class Statistic(NamedTuple):
    """A mean, with each seed's part in its error. Sums of statistics can therefore be paired."""

    value: float
    errors: np.ndarray  # (seed,): their squares add up to the variance of the value
    degrees_of_freedom: float

    @classmethod
    def mean_of(cls, by_seed: np.ndarray) -> Self:
        seeds = len(by_seed)
        mean = by_seed.sum() / seeds
        scale = (seeds * (seeds - 1)) ** -0.5 if seeds > 1 else np.nan
        return cls(mean, (by_seed - mean) * scale, seeds - 1)

    @property
    def variance(self) -> float:
        return self.errors @ self.errors

    def estimate(self, risk: float = 1 - CONFIDENCE) -> Estimate:
        half = -stdtrit(self.degrees_of_freedom, risk / 2) * self.variance**0.5
        return Estimate(float(self.value), float(self.value - half), float(self.value + half))


def weighted_sum(weights: Sequence[float], terms: Sequence[Statistic], paired: bool) -> Statistic:
    """Add up statistics: seed by seed if they are `paired`, and else as Welch's test does."""
    value = sum(weight * term.value for weight, term in zip(weights, terms, strict=True))
    parts = [weight * term.errors for weight, term in zip(weights, terms, strict=True)]
    freedom = min(term.degrees_of_freedom for term in terms)
    if paired:
        errors = np.zeros(max(map(len, parts)))
        for part in parts:
            errors[: len(part)] += part
        return Statistic(value, errors, freedom)
    variances = np.array([part @ part for part in parts])
    if variances.sum() > 0:  # Satterthwaite's approximation
        shares = variances / variances.sum()
        freedom = 1 / np.sum(shares**2 / [term.degrees_of_freedom for term in terms])
    return Statistic(value, np.concatenate(parts), freedom)


def estimate(by_seed: ArrayLike) -> Estimate:
    """Return the mean of a value for each seed, with its 95% interval. One NaN makes it unknown."""
    values = np.asarray(by_seed, dtype=float)
    return Statistic.mean_of(values).estimate() if len(values) else Estimate()


def half_interval(sd: Any, seeds: Any) -> Any:
    """Return half the width of Student's 95% interval, for one mean or for an array of them."""
    return -stdtrit(seeds - 1, (1 - CONFIDENCE) / 2) * sd / np.sqrt(seeds)


def band(values: np.ndarray, name: str = "mean", prefix: str = "") -> dict[str, np.ndarray]:
    """Like `estimate(...).columns(...)`, for each point of a curve. `values` is (point, seed)."""
    mean, seeds = values.mean(axis=1), values.shape[1]
    spread = values.std(axis=1, ddof=1) if seeds > 1 else np.nan
    half = half_interval(spread, seeds)
    return {name: mean, f"{prefix}ci_low": mean - half, f"{prefix}ci_high": mean + half}


@dataclass(frozen=True, eq=False)
class Runs:
    """Scores in independent groups. Higher is better, and NaN marks a run that diverged.

    The runs of a group may share their luck, so the group is the unit of every error. Usually a
    group is one run on one seed. It can also be all the runs of one search's winner.

    Attributes:
        scores: (run, group).
        floors: (group,). What an agent that has learned nothing scored, or NaN if that is unknown.
        shares_seeds: Whether group i has the same seeds in every `Runs` that says so. Two such
            are compared in pairs. Scores from other code never say so.
        folders: The settings that must run on more seeds, for there to be more groups.
    """

    scores: np.ndarray
    floors: np.ndarray
    shares_seeds: bool = False
    folders: tuple[str, ...] = ()

    @classmethod
    def of(cls, scores: np.ndarray, floor: float = np.nan, shares_seeds: bool = False) -> Self:
        """Take scores as (run, group), or one for each seed."""
        scores = np.atleast_2d(np.asarray(scores, dtype=float))
        return cls(scores, np.full(scores.shape[1], floor), shares_seeds)

    @property
    def groups(self) -> int:
        return self.scores.shape[1]

    @property
    def seeds(self) -> int:
        return self.scores.size

    def first(self, groups: int) -> Self:
        """Return the runs as they were at an earlier look."""
        if groups >= self.groups:
            return self
        return replace(self, scores=self.scores[:, :groups], floors=self.floors[:groups])

    @cached_property
    def weights(self) -> np.ndarray:
        """(run, group): how much each run counts. They add up to 1."""
        return np.full(self.scores.shape, 1 / self.scores.size)

    def average(self, values: np.ndarray) -> Statistic:
        """Average a value for each run, given as (run, group)."""
        return Statistic.mean_of(values.sum(axis=0) / len(values))

    @cached_property
    def diverged(self) -> float:
        """The share of the runs that diverged."""
        return round(float(self.weights[np.isnan(self.scores)].sum()), 12)

    @cached_property
    def size(self) -> float:
        """The largest score, whatever its sign."""
        return np.fmax.reduce(np.abs(self.scores), axis=None, initial=0)

    @cached_property
    def floor(self) -> float:
        """What a diverged run counts as in a mean: the floor, or the worst score if lower."""
        return np.fmin.reduce(np.append(self.floors, self.scores))

    def filled(self, floor: float) -> np.ndarray:
        """Return the scores, with `floor` for each run that diverged."""
        return np.where(np.isnan(self.scores), floor, self.scores)

    def mean(self) -> Estimate:
        """Estimate the mean score. It is unknown if every run diverged."""
        return self.average(self.filled(self.floor)).estimate() if self.diverged < 1 else Estimate()

    @cached_property
    def ranked(self) -> np.ndarray:
        """The scores, with a diverged run below every other."""
        return self.filled(-np.inf)

    def share_beaten_by(self, scores: np.ndarray, tolerance: float) -> np.ndarray:
        """Return the share of the runs that each score beats. Ties within `tolerance` are half."""
        ascending, below = self._distribution
        first = ascending.searchsorted(scores - tolerance, "left")
        last = ascending.searchsorted(scores + tolerance, "right")
        return (below[first] + below[last]) / 2

    @cached_property
    def _distribution(self) -> tuple[np.ndarray, np.ndarray]:
        order = self.ranked.argsort(axis=None)
        below = np.append(0, self.weights.ravel()[order].cumsum())
        return self.ranked.ravel()[order], below / below[-1]

    def __rmul__(self, factor: float) -> "Runs":
        return Runs(factor * self.scores, factor * self.floors, self.shares_seeds, self.folders)

    def __sub__(self, other: "Runs") -> "Runs":
        """Return the lead of these runs over the others, seed by seed."""
        groups = min(self.groups, other.groups)
        ours, theirs = self.first(groups), other.first(groups)
        floor = np.fmin(ours.floor, theirs.floor) if groups else np.nan
        leads = Runs.of(ours.filled(floor) - theirs.filled(floor), shares_seeds=self.shares_seeds)
        return replace(leads, folders=self.folders + other.folders)


class PublishedMean(NamedTuple):
    """A score that someone else reports, without its runs. Higher is better."""

    mean: float
    trials: int
