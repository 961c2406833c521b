"""Choose the best setting, and measure what that choice is worth on other seeds.

Scores are (setting, seed). Higher is better, and NaN marks a run that diverged.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from rso.errors import RsoError
from rso.statistics.estimates import Runs, Statistic

BOOTSTRAP_DRAWS = 10_000
MAX_REPLAYED_SCORES = 20_000_000  # that all replays of one search look at
_REPLAYS_PER_SEED = 20
_TIE = 1e-9  # of the largest score, so that the order of a sum cannot break a tie


class Stage(NamedTuple):
    """One step of a search: run the settings on so many seeds, and keep the best by a measure."""

    seeds: int
    keep: int = 1
    by: str = "score"
    one_setting: bool = False  # for all tasks together


class Choice(NamedTuple):
    """What searches chose. Both are (setting, search)."""

    shares: np.ndarray  # 1 if it is kept and 0 if not. Settings that tie share the last places.
    totals: np.ndarray  # by which it was ranked

    def kept(self) -> np.ndarray:
        """List the settings that a single search keeps. A tie goes to the earlier."""
        return np.argsort(-self.shares[:, 0], kind="stable")[: round(self.shares.sum())]

    def tied_with(self, setting: int) -> int:
        """Count the settings that did just as well in a single search, itself included."""
        return int(np.sum(np.abs(self.totals - self.totals[setting]) <= _TIE))


def choose(scores: np.ndarray, keep: int = 1, seen: np.ndarray | None = None) -> Choice:
    """Choose the settings with the best mean, among those that diverged least.

    Args:
        scores: (setting, seed).
        keep: How many settings a search keeps.
        seen: (search, place). The seeds that each search sees. By default, one search sees all.
    """
    largest = np.fmax.reduce(np.abs(scores), axis=None, initial=0) or 1
    places = scores.shape[1] if seen is None else seen.shape[1]
    values = np.where(np.isnan(scores), -2 * places, scores / largest)
    if seen is None:
        totals = values.sum(axis=1, keepdims=True)
    else:
        totals = sum((values[:, column] for column in seen.T), np.zeros(1))
    keep = min(keep, len(scores))
    last = totals.max(axis=0) if keep == 1 else np.sort(totals, axis=0)[-keep]
    ahead = totals > last + _TIE
    tied = (totals >= last - _TIE) & ~ahead
    return Choice(ahead + tied * ((keep - ahead.sum(axis=0)) / tied.sum(axis=0)), totals)


def on_one_scale(tasks: Sequence[np.ndarray]) -> np.ndarray:
    """Average scores over tasks. Each counts as the share of its task's runs that it beats."""
    if len(tasks) == 1:
        return tasks[0]
    shares = [Runs.of(scores).share_beaten_by(scores, tolerance=0) for scores in tasks]
    return np.where(np.isnan(tasks).any(axis=0), np.nan, np.mean(shares, axis=0))


def winners_curse(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """Bootstrap the choice of the best setting.

    Returns each setting's share of the wins, and how far the winner's mean in the draw that chose
    it lies above its mean on all seeds.
    """
    seeds = scores.shape[1]
    seen = np.random.default_rng(0).integers(seeds, size=(BOOTSTRAP_DRAWS, seeds))
    wins = choose(scores, seen=seen).shares
    luck = sum(scores[:, column] for column in seen.T) / seeds - scores.mean(axis=1)[:, None]
    return wins.mean(axis=1), float(np.nansum(wins * luck) / len(seen)) if seeds > 1 else np.nan


class _Wins(NamedTuple):
    """A row for each winner of each replay."""

    setting: np.ndarray
    seen: np.ndarray  # (row, place): the seeds that chose it
    share: np.ndarray  # below 1 after a tie


@dataclass(frozen=True, eq=False)
class TunedRuns(Runs):
    """What a fresh run scores at the setting that a search picks, over all such searches.

    The search is replayed on many subsets of the seeds, and each winner is scored on the other
    seeds. So no seed both picks and scores. Errors come from the jackknife, and include the
    randomness of the search.

    Attributes:
        scores: (setting, seed).
        searched_on: How many seeds one replay sees.
    """

    searched_on: int = 1

    @property
    def seeds(self) -> int:
        return self.groups

    @property
    def can_hold_out(self) -> bool:
        """Whether the jackknife has the two seeds that it needs, besides those of a replay."""
        return self.groups >= self.searched_on + 2

    def recommended(self) -> Choice:
        """Choose a setting on all the seeds."""
        return choose(self.scores)

    @cached_property
    def weights(self) -> np.ndarray:
        """A run counts as often as its setting wins a replay that did not see its seed."""
        if not self.can_hold_out:
            return np.tile(self.recommended().shares / self.groups, self.groups)
        (setting, seen, share), (settings, seeds) = self._wins, self.scores.shape
        cells = (setting[:, None] * seeds + seen).ravel()
        on_seen = np.bincount(cells, share.repeat(seen.shape[1]), settings * seeds)
        unseen = np.bincount(setting, share, settings)[:, None] - on_seen.reshape(settings, seeds)
        return unseen / unseen.sum()

    def average(self, values: np.ndarray) -> Statistic:
        return (
            Statistic.mean_of(self.jackknife(values)) if self.can_hold_out else self._bare(values)
        )

    def jackknife(self, values: np.ndarray) -> np.ndarray:
        """Return each seed's pseudo-value of the average. `values` is (setting, seed)."""
        (setting, seen, share), seeds, size = self._wins, self.groups, self.searched_on
        centre = values.min()  # so that equal values give exactly that value
        values = values - centre
        on_seen = values[setting[:, None], seen].sum(axis=1)
        held_out = share * (values.sum(axis=1)[setting] - on_seen) / (share.sum() * (seeds - size))
        average = held_out.sum()
        # Without a seed: drop the replays that saw it, and its score from all the others.
        dropped = np.bincount(seen.ravel(), held_out.repeat(size), seeds)
        remaining = average - dropped - (self.weights * values).sum(axis=0)
        without = remaining * seeds / (seeds - size - 1)
        return centre + seeds * average - (seeds - 1) * without

    def _bare(self, values: np.ndarray) -> Statistic:
        """Average without an error, so that no verdict can rest on the seeds that chose."""
        return Statistic((self.weights * values).sum(), np.full(self.groups, np.nan), 1)

    @cached_property
    def _wins(self) -> _Wins:
        seen = _subsets(self.groups, self.searched_on, len(self.scores))
        shares = choose(self.scores, seen=seen).shares
        setting, replay = shares.nonzero()
        return _Wins(setting, seen[replay], shares[setting, replay])


@lru_cache(maxsize=8)
def _subsets(seeds: int, size: int, settings: int) -> np.ndarray:
    """List the subsets of the seeds, or draw some and rotate them so that all seeds count alike."""
    if not (affordable := MAX_REPLAYED_SCORES // (seeds * size * settings)):
        raise RsoError(
            f"a search of {settings:,} settings on {size:,} of {seeds:,} seeds is too large to "
            f"replay: their product may be at most {MAX_REPLAYED_SCORES:,}. Tune on fewer seeds."
        )
    random = np.random.default_rng(0)
    count = min(affordable, max(_REPLAYS_PER_SEED, 5 * size))
    if math.comb(seeds, size) <= seeds * min(affordable, 2 * count):
        return np.array(list(combinations(range(seeds), size)))
    first = [random.choice(seeds, size, replace=False) for _ in range(count)]
    return (np.add.outer(np.arange(seeds), first) % seeds).reshape(-1, size)
