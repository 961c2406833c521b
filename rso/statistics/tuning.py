"""The tuned score: what a fresh run scores at the setting that a search picks, over all searches.

The search is replayed on many subsets of the seeds, and each winner is scored on the other seeds.
Higher is better, and NaN marks a run that diverged.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from rso.statistics.design import SCREENING_SEEDS, Candidate, Entry, Stage
from rso.statistics.verdicts import Runs

Measures = Mapping[str, Mapping[str, np.ndarray]]  # by measure, and then by folder, for each seed

_SUBSETS_PER_SEED = 20
_WORST = -np.finfo(float).max


class Replays(NamedTuple):
    seen: np.ndarray  # (replay, place): the seeds on which each replay searched
    shortlisted: np.ndarray  # (setting,): whether it passed the first stage of any replay
    wins: np.ndarray  # (setting, replay): 1 for the winner. Settings that tie share it.


def replay(stages: Sequence[Stage], merits: Sequence[np.ndarray]) -> Replays:
    """Run a search on many subsets of the seeds. Each stage has its merits, as (setting, seed)."""
    settings, seeds = merits[0].shape
    seen = _subsets(seeds, sum(stage.seeds for stage in stages))
    own_seeds = np.split(seen, np.cumsum([stage.seeds for stage in stages[:-1]], dtype=int), axis=1)
    standing, survivors = np.ones((settings, len(seen)), dtype=bool), []
    for stage, merit, subsets in zip(stages, merits, own_seeds, strict=True):
        totals = sum(merit[:, column] for column in subsets.T)
        # Without the last digits, so that the order of a sum cannot break a tie.
        totals = np.round(totals / (np.nan_to_num(np.abs(merit)).max() or 1), 10)
        totals = np.where(standing, np.nan_to_num(totals, nan=_WORST), -np.inf)
        standing = _best(totals, stage.keep)
        survivors.append(standing)
    return Replays(seen, survivors[0].sum(axis=1) > 0, standing / standing.sum(axis=0))


def _best(totals: np.ndarray, keep: int) -> np.ndarray:
    """Mark the best settings of each replay. A shortlist draws lots for its last places."""
    if keep == 1:
        return totals == totals.max(axis=0)
    lots = np.random.default_rng(0).random(totals.shape)
    places = np.lexsort([lots, -totals], axis=0).argsort(axis=0)
    return (places < keep) & (totals > -np.inf)


@cache
def _subsets(seeds: int, size: int) -> np.ndarray:
    """Draw subsets of the seeds. Each is also turned round, so every seed is seen equally often."""
    random = np.random.default_rng(0)
    first = [random.choice(seeds, size, False) for _ in range(max(_SUBSETS_PER_SEED, 5 * size))]
    return (np.add.outer(np.arange(seeds), first) % seeds).reshape(-1, size)


def jackknife(replays: Replays, scores: np.ndarray) -> np.ndarray:
    """Give the tuned score's pseudo-value for each seed. `scores` is (setting, seed).

    Their mean is the estimate. Their spread holds the luck of the search and that of the runs, so
    they can be treated as one score for each seed.
    """
    (seen, _, wins), seeds = replays, scores.shape[1]
    count, size = seen.shape
    centre = scores.min()  # so that equal scores give exactly that score
    scores = scores - centre
    on_seen = np.transpose([(wins * scores[:, column]).sum(axis=0) for column in seen.T])
    held_out = scores.sum(axis=1) @ wins - on_seen.sum(axis=1)
    estimate = held_out.mean() / (seeds - size)
    # Without one seed: drop the replays that saw it, and its score from all the others.
    dropped = np.bincount(seen.ravel(), (held_out[:, None] - on_seen).ravel())
    remaining = held_out.sum() - dropped - wins.sum(axis=1) @ scores
    without = remaining / (count - count * size / seeds) / (seeds - size - 1)
    return centre + seeds * estimate - (seeds - 1) * without


def fitted(stages: Sequence[Stage], seeds: int) -> list[Stage]:
    """Shrink a search until it leaves half of the seeds for scoring its winner."""
    sizes = [stage.seeds for stage in stages]
    while sum(sizes) > seeds // 2 and max(sizes) > 1:
        sizes[np.argmax(sizes)] -= 1
    return [stage._replace(seeds=size) for stage, size in zip(stages, sizes, strict=True)]


class Recommendation(NamedTuple):
    candidate: Candidate
    win_share: float  # of the replayed searches
    tied: int  # how many settings did just as well, itself included


class Tuned:
    """One method on one task, as a search tunes it."""

    def __init__(
        self, entry: Entry, stages: Sequence[Stage], looks: Sequence[int], measures: Measures
    ) -> None:
        self.entry, self.looks, self.measures = entry, looks, measures
        self.stages = fitted(stages, looks[0])
        self.contenders = entry
        if self._seeds_of(entry) >= SCREENING_SEEDS:
            stages = fitted(self.stages, SCREENING_SEEDS)
            passed = replay(stages, self._merits(entry, SCREENING_SEEDS)).shortlisted
            self.contenders = tuple(each for each, goes in zip(entry, passed, strict=True) if goes)
        self.seeds = self._seeds_of(self.contenders)

    def candidates_at(self, seeds: int) -> Entry:
        """List the settings that must have so many seeds."""
        return self.contenders if seeds > SCREENING_SEEDS else self.entry

    def history(self) -> list[Runs]:
        """Give its tuned scores at each look that it has reached."""
        return [self._runs(seeds) for seeds in self.looks if seeds <= self.seeds]

    def recommendation(self) -> Recommendation:
        """Pick the setting with the best mean on all seeds, among those that diverged least."""
        candidates = self.candidates_at(self.seeds)
        ranking = [folder for each in candidates for stage in each.ranked for folder in stage]
        merits = self._merits(candidates, min(len(self.measures["score"][f]) for f in ranking))
        keys = [(-np.isnan(own).sum(), float(f"{np.nansum(own):.12g}")) for own in merits[-1]]
        best = keys.index(max(keys))
        wins = self._replay(merits).wins[best].mean()
        return Recommendation(candidates[best], float(wins), keys.count(keys[best]))

    def _seeds_of(self, candidates: Entry) -> int:
        scores = self.measures["score"]
        return min(len(scores[folder]) for each in candidates for folder in each.folders)

    def _table(self, measure: str, folders: Sequence[str], seeds: int) -> np.ndarray:
        return np.array([self.measures[measure][folder][:seeds] for folder in folders])

    def _merits(self, candidates: Entry, seeds: int) -> list[np.ndarray]:
        """Give what each stage ranks the candidates by, as (setting, seed)."""
        merits = []
        for index, stage in enumerate(self.stages):
            tasks = zip(*(each.ranked[index] for each in candidates), strict=True)
            tables = [self._table(stage.by, folders, seeds) for folders in tasks]
            if len(tables) > 1:  # one setting for all tasks, whose units differ
                rivals = zip(*(each.ranked[index] for each in self.entry), strict=True)
                first = min(SCREENING_SEEDS, self.looks[0])
                pools = (self._table(stage.by, folders, first) for folders in rivals)
                tables = list(map(_share_beaten, tables, pools))
            merits.append(np.mean(tables, axis=0))
        return merits

    def _replay(self, merits: Sequence[np.ndarray]) -> Replays:
        """Replay the search.

        With too few seeds to hold any out, the whole search has only the first.
        """
        if merits[0].shape[1] < len(self.stages) + 2:
            return replay([Stage(1)], merits[-1:])
        return replay(self.stages, merits)

    def _runs(self, seeds: int) -> Runs:
        candidates = self.candidates_at(seeds)
        folders = [each.scored for each in candidates]
        untrained = np.fmin.reduce(self._table("untrained", folders, seeds), axis=None)
        each = Runs.of(self._table("score", folders, seeds), untrained)
        replays = self._replay(self._merits(candidates, seeds))
        if len(candidates) == 1 or seeds < 3:  # nothing to replay, or too few for any verdict
            shares = replays.wins.mean(axis=1)
            scores, diverged = shares @ each.scores, shares @ each.diverged
        else:
            scores, diverged = jackknife(replays, each.scores), jackknife(replays, each.diverged)
        is_sound = (each.is_sound & replays.wins.any(axis=1)).any()
        return Runs(scores, diverged, np.fmin.reduce(each.floor), is_sound)


def _share_beaten(scores: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """Give the share of the pool that each score beats, with ties as half."""
    rivals = np.sort(np.nan_to_num(pool, nan=_WORST), axis=None)
    below = np.searchsorted(rivals, scores, "left") + np.searchsorted(rivals, scores, "right")
    return np.where(np.isnan(scores), np.nan, below / (2 * len(rivals)))
