"""Tuners: which runs a search asks for, round by round, and which candidate then wins.

A search depends only on its tuner and its index. So two methods meet the same draws and the same
seeds, and an exact copy of a method gets the very same winners.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rso.learners.setting import Setting
from rso.statistics.estimates import DIRECTION
from rso.statistics.selection import Stage, choose, on_one_scale
from rso.tuning import sampling
from rso.tuning.sampling import Labels, draw
from rso.tuning.space import Candidate, Interval, Sampled, value_in
from rso.usercode.fingerprint import digest

# Search i has the seeds from (i + 1) × this. Its winner is scored on the first half of them, and
# picked on the second.
SEEDS_OF_A_SEARCH = 100_000
MAX_RUNS = SEEDS_OF_A_SEARCH // 2


def scoring_seeds(search: int, count: int) -> range:
    return range(first := (search + 1) * SEEDS_OF_A_SEARCH, first + count)


def _picking_seed(search: int, number: int) -> int:
    return (search + 1) * SEEDS_OF_A_SEARCH + MAX_RUNS + number


class Run(NamedTuple):
    """One trial of a search."""

    round: int  # from 1
    draw: int  # counts the search's candidates, from 0
    setting: Setting
    seed: int


Measures = Mapping[str, float]  # of one run. They are NaN if it diverged or could not learn.
Winners = dict[int, tuple[int, Candidate]]  # by budget: the draw that won, and its candidate
Rounds = Generator[list[Run], list[Measures], Winners]


class Tuner(ABC):
    """How one method is tuned, on one task or for several together."""

    @property
    @abstractmethod
    def examples(self) -> Sequence[Setting]:
        """Settings that stand for all that it may run, with at least one for each task."""

    @property
    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """All that tells its searches from others'. A budget is no part of that."""

    @property
    @abstractmethod
    def axes(self) -> Sequence[str]:
        """The keys that it varies."""

    @property
    def ranges(self) -> dict[str, Interval]:
        """Those of its axes that are ranges, and no lists."""
        return {}

    @abstractmethod
    def rounds(self, search: int, budgets: Collection[int]) -> Rounds:
        """Yield each round's runs, take their measures, and return the winner at each budget."""

    @abstractmethod
    def count_runs(self, budget: int) -> int:
        """Count the runs of one search."""

    @abstractmethod
    def distance(self, first: Candidate, second: Candidate) -> float: ...

    def most_typical(self, winners: Sequence[Candidate]) -> Candidate:
        """Return the medoid: the winner that lies nearest to all the others."""
        return min(winners, key=lambda one: round(sum(self.distance(one, w) for w in winners), 9))


@dataclass(frozen=True, eq=False)
class RangeTuner(Tuner):
    """Searches ranges in rounds, with one run for each candidate on each task.

    A budget counts candidates, and a smaller search is the start of a larger one.
    """

    tasks: Sequence[Sampled]  # which all have the same dimensions
    choose_by: str

    @property
    def axes(self) -> Sequence[str]:
        return list(self.tasks[0].dimensions)

    @property
    def ranges(self) -> dict[str, Interval]:
        dimensions = self.tasks[0].dimensions.items()
        return {key: each for key, each in dimensions if isinstance(each, Interval)}

    @cached_property
    def examples(self) -> Sequence[Setting]:
        return [task[self.centre] for task in self.tasks]

    @property
    def centre(self) -> Candidate:
        return self.candidate_at(np.full(len(self.axes), 0.5))

    @cached_property
    def identity(self) -> dict[str, Any]:
        spaces = [task.space for task in self.tasks]
        corners = [space.setting(values) for space in spaces for values in space.corners()]
        return {
            "settings": digest(sorted({each.folder + each.task_id for each in corners})),
            "ranges": {key: repr(each) for key, each in self.tasks[0].dimensions.items()},
            "choose_by": self.choose_by,
        }

    def rounds(self, search: int, budgets: Collection[int]) -> Rounds:
        random, most = np.random.default_rng(search), max(budgets) if self.axes else 0
        candidates: list[Candidate] = []
        measures: list[Measures] = []
        winners: Winners = dict.fromkeys(budgets, (0, ()))
        points = sampling.first_round(len(self.axes), random)
        while (done := len(candidates)) < most:
            candidates += [self.candidate_at(point) for point in points[: most - done]]
            measures += yield list(self._runs(search, candidates, done))
            tried = np.array([self._point_of(each) for each in candidates])
            for count in sorted({len(tried), *(b for b in budgets if done < b <= len(tried))}):
                ranks = self._ranks(measures[: count * len(self.tasks)])
                ratings = sampling.ratings_of(tried[:count], ranks)
                # A candidate that failed wins only if all did.
                best = np.lexsort([ranks, ratings, ranks > 0])[-1].item()
                winners[count] = best, candidates[best]
            points = sampling.next_round(tried, ratings, random)
        return {budget: winners[budget] for budget in sorted(budgets)}

    def _runs(self, search: int, candidates: Sequence[Candidate], first: int) -> Iterator[Run]:
        for number, candidate in enumerate(candidates[first:], first):
            its_round, seed = first // sampling.ROUND + 1, _picking_seed(search, number)
            yield from (Run(its_round, number, task[candidate], seed) for task in self.tasks)

    def _ranks(self, measures: Sequence[Measures]) -> np.ndarray:
        """Give each candidate its mean rank over the tasks, or 0 if it failed on any.

        Ties go by the score in training, since many settings can reach a task's best score.
        """
        from scipy.stats import rankdata  # which is slow to import

        ranks = []
        for place, example in enumerate(self.examples):
            runs = measures[place :: len(self.tasks)]
            signed, training = (
                _signed_scores(runs, by, example) for by in (self.choose_by, "training")
            )
            in_training = rankdata(training, nan_policy="omit") / (len(runs) + 1)
            ranks.append(
                rankdata(rankdata(signed, nan_policy="omit") + in_training / 2, nan_policy="omit")
            )
        return np.nan_to_num(np.mean(ranks, axis=0))

    def candidate_at(self, point: np.ndarray) -> Candidate:
        dimensions = self.tasks[0].dimensions.values()
        return tuple(each.from_unit(x) for each, x in zip(dimensions, point.tolist(), strict=True))

    def _point_of(self, candidate: Candidate) -> list[float]:
        dimensions = self.tasks[0].dimensions.values()
        return [each.to_unit(x) for each, x in zip(dimensions, candidate, strict=True)]

    def count_runs(self, budget: int) -> int:
        return budget * len(self.tasks) if self.axes else 0

    def distance(self, first: Candidate, second: Candidate) -> float:
        return np.abs(np.subtract(self._point_of(first), self._point_of(second))).sum()


@dataclass(frozen=True, eq=False)
class GridTuner(Tuner):
    """Draws from a grid, and keeps the best in stages, as `search` and `best_of` say.

    A candidate is the index of an entry. It has no budget but its stages, so that is always 0.

    Attributes:
        entries: For each candidate and each stage, its setting on each task.
        labels: For each candidate, the values by which a draw covers the grid.
        draws: How many candidates a search tries.
    """

    entries: Sequence[Sequence[Sequence[Setting]]]
    labels: Sequence[Labels]
    draws: int
    stages: Sequence[Stage]

    @cached_property
    def examples(self) -> Sequence[Setting]:
        settings = (setting for entry in self.entries for stage in entry for setting in stage)
        return list({setting.folder: setting for setting in settings}.values())

    @cached_property
    def axes(self) -> Sequence[str]:
        firsts = [entry[0][0] for entry in self.entries]
        keys = dict.fromkeys(key for study, own in self.labels for key in (*study, *own))
        return [key for key in keys if len({repr(value_in(each, key)) for each in firsts}) > 1]

    @cached_property
    def identity(self) -> dict[str, Any]:
        folders = [s.folder + s.task_id for entry in self.entries for stage in entry for s in stage]
        stages = [list(stage) for stage in self.stages]
        return {"settings": digest(folders), "draws": self.draws, "stages": stages}

    def rounds(self, search: int, budgets: Collection[int]) -> Rounds:
        drawn = draw(self.labels, self.draws, np.random.default_rng(search))
        left, seeds_used = list(range(len(drawn))), 0
        for number, stage in enumerate(self.stages):
            if len(left) <= stage.keep:
                continue
            seeds = [_picking_seed(search, seeds_used + each) for each in range(stage.seeds)]
            runs = [
                Run(number + 1, place, setting, seed)
                for place in left
                for setting in self.entries[drawn[place]][number]
                for seed in seeds
            ]
            measures = yield runs
            signed = [
                _signed_scores([m], stage.by, r.setting)
                for m, r in zip(measures, runs, strict=True)
            ]
            by_task = np.reshape(signed, (len(left), -1, len(seeds))).swapaxes(0, 1)
            kept = choose(on_one_scale(list(by_task)), stage.keep).kept()  # a tie goes by the draw
            left, seeds_used = [left[each] for each in sorted(kept)], seeds_used + len(seeds)
        return {0: (left[0], (drawn[left[0]],))}

    def count_runs(self, budget: int) -> int:
        left, runs = self.draws, 0
        for stage, settings in zip(self.stages, self.entries[0], strict=True):
            runs += left * len(settings) * stage.seeds if left > stage.keep else 0
            left = min(left, stage.keep)
        return runs

    def distance(self, first: Candidate, second: Candidate) -> float:
        return first != second


def _signed_scores(runs: Sequence[Measures], measure: str, setting: Setting) -> np.ndarray:
    """Return a measure of each run, with higher as better."""
    return DIRECTION[setting.task.better] * np.array([run[measure] for run in runs])
