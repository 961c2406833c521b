"""Which trials share a job."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rso.storage.trial import Trial
from rso.workflow import cost
from rso.workflow.batches import batches

Batches = list[Sequence[Trial]]

_LONGEST = 1800  # seconds, so that long trials spread over more jobs
_SHORTEST = 1  # second, which is enough to pay for a job
_SHARE_OF_A_CORE = 1 / 8  # of the work that is left for it, so that a poor estimate does no harm


class Pack(NamedTuple):
    batches: Batches
    after: Sequence[str] = ()  # the outputs of jobs that write short files at the same paths

    @property
    def trials(self) -> list[Trial]:
        return [trial for batch in self.batches for trial in batch]


def packed(trials: Sequence[Trial], cores: int, most: int | None = None) -> Iterator[Batches]:
    """Split trials into packs of whole batches, and of at `most` so many trials.

    Without that number, packs get smaller as the work runs out, so that all cores end together.
    """
    own = list(batches(trials, cores, most))
    costs = [cost.seconds(batch) for batch in own]
    left = sum(costs)
    pack: Batches = []
    count, seconds = 0, 0.0
    for place in sorted(range(len(own)), key=lambda place: 0 if most else -costs[place]):
        longest = _LONGEST if most else max(_SHORTEST, _SHARE_OF_A_CORE * left / cores)
        is_full = most and count + len(own[place]) > most
        if pack and (is_full or seconds + costs[place] > min(longest, _LONGEST)):
            yield pack
            pack, count, seconds, left = [], 0, 0.0, left - seconds
        pack.append(own[place])
        count, seconds = count + len(own[place]), seconds + costs[place]
    if pack:
        yield pack
