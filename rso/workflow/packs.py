"""Which trials are computed side by side in a batch, and which batches or searches share a job."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from rso.compiled.lanes import MOST_LANES, VECTOR
from rso.errors import RsoError
from rso.learners.trials import Result
from rso.storage.computing import compute
from rso.storage.trial import Stored, Trial
from rso.tuning.sampling import ROUND
from rso.tuning.search import Search
from rso.workflow import cost

Pack = list[Sequence[Stored]]  # its batches

LONGEST = 1800  # seconds, so that long trials spread over more jobs
SHORTEST = 1  # second, which is enough to pay for a job
_SHARE_OF_A_CORE = 1 / 8  # of the work that is left for it, so that a poor estimate does no harm
_ROUNDS_IN_A_BATCH = math.ceil(3 * MOST_LANES / ROUND)  # which refill every lane a few times

_WORTH_COMPILING = 3  # seconds of work, which is about what the wide loop takes to compile
_LONGEST_BATCH = 120  # seconds, since an interrupted batch is lost
_BATCHES_PER_CORE = 8  # so that the cores end together
_MOST_EPISODES = 1_000_000  # in a refilled batch, which holds them all until it ends


def packed(work: Sequence[Stored], cores: int, most: int | None = None) -> Iterator[Pack]:
    """Split work into packs of whole batches, and of at `most` so many trials.

    Without that number, packs get smaller as the work runs out, so that all cores end together.
    """
    planned = _batches(work, cores, most)
    costs = [cost.seconds(batch) for batch in planned]
    left = sum(costs)
    pack: Pack = []
    count, seconds = 0, 0.0
    for place in sorted(range(len(planned)), key=lambda place: 0 if most else -costs[place]):
        longest = LONGEST if most else max(SHORTEST, _SHARE_OF_A_CORE * left / cores)
        trials = cost.count_trials(planned[place])
        if pack and (
            count + trials > (most or math.inf) or seconds + costs[place] > min(longest, LONGEST)
        ):
            yield pack
            pack, count, seconds, left = [], 0, 0.0, left - seconds
        pack.append(planned[place])
        count, seconds = count + trials, seconds + costs[place]
    if pack:
        yield pack


def shared_out(work: Sequence[Stored], jobs: int) -> list[Pack]:
    """Split work evenly among a number of jobs that was fixed before the work was known."""
    packs: list[Pack] = [[] for _ in range(jobs)]
    loads = [0.0] * jobs
    for batch in sorted(_batches(work, jobs), key=cost.seconds, reverse=True):
        lightest = loads.index(min(loads))
        packs[lightest].append(batch)
        loads[lightest] += cost.seconds(batch)
    return packs


def _batches(work: Sequence[Stored], cores: int, most: int | None = None) -> Pack:
    """Batch trials, and put searches of one tuner together, as their rounds can share lanes."""
    pack: Pack = list(batches([each for each in work if isinstance(each, Trial)], cores, most))
    by_tuner = defaultdict(list)
    for search in (each for each in work if isinstance(each, Search)):
        by_tuner[search.folder].append(search)
    for searches in by_tuner.values():
        has_lanes = searches[0].setting.most_lanes > 1 and most != 1
        size = min(_ROUNDS_IN_A_BATCH, math.ceil(len(work) / cores)) if has_lanes else 1
        pack += [searches[start : start + size] for start in range(0, len(searches), size)]
    return pack


def batches(
    trials: Sequence[Trial], cores: int = 1, most: int | None = None
) -> Iterator[Sequence[Trial]]:
    """Split trials into batches of at most `most`, leaving work for each core.

    A batch may mix settings, and may have more trials than lanes.
    """
    groups: dict[Hashable, list[Trial]] = defaultdict(list)
    for trial in trials:
        groups[trial.setting.batch_key].append(trial)
    per_core = len(trials) / cores if is_worth_batching(trials) else 1
    for group in groups.values():
        size = _batch_size(group, per_core, most or math.inf)
        for start in range(0, len(group), size):
            batch = group[start : start + size]
            yield from [batch] if len(batch) >= VECTOR else ([trial] for trial in batch)


def is_worth_batching(trials: cost.Trials) -> bool:
    """Tell whether the wide loop pays. Searches and their short trials come a round at a time."""
    is_of_tuning = not all(isinstance(each, Trial) and not each.is_short for each in trials)
    is_a_round = is_of_tuning and cost.count_trials(trials) >= 2 * VECTOR
    return is_a_round or cost.seconds(trials) > _WORTH_COMPILING


def _batch_size(group: Sequence[Trial], per_core: float, most: float) -> int:
    """Choose how many trials of a group go into one batch: one, or whole vectors."""
    lanes = group[0].setting.most_lanes
    episodes = max(trial.setting.budget.expected_episodes for trial in group)
    size = max(lanes, min(per_core / _BATCHES_PER_CORE, _MOST_EPISODES / episodes))
    size = int(min(size, per_core, most, _LONGEST_BATCH * len(group) / cost.seconds(group)))
    if lanes == 1 or size < VECTOR:
        return 1
    return size - size % (lanes if size > lanes else VECTOR)


def computed_together(batch: Sequence[Trial]) -> dict[Trial, Result]:
    """Compute a batch side by side. If one trial fails, give nothing, so that each runs alone."""
    if len(batch) > 1:
        with suppress(RsoError):
            return dict(zip(batch, compute(batch), strict=True))
    return {}


@dataclass
class Siblings:
    """With a job for each trial, the first job of a batch computes all. The others only write."""

    _batch_of: dict[Trial, Sequence[Trial]] = field(default_factory=dict)
    _results: dict[Trial, Result] = field(default_factory=dict)

    def add(self, trials: Sequence[Trial], cores: int) -> None:
        for batch in batches(trials, cores):
            self._batch_of |= dict.fromkeys(batch, batch)

    def first_of_batch(self, trial: Trial) -> Trial:
        """Return the trial whose job computes this one. It may be the trial itself."""
        return self._batch_of.get(trial, [trial])[0]

    def result(self, trial: Trial) -> Result:
        if self.first_of_batch(trial) == trial:
            self._results.update(computed_together(self._batch_of.get(trial, ())))
        return self._results.pop(trial, None) or compute([trial])[0]
