"""Which trials are computed side by side."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from rso.errors import RsoError
from rso.learners.trials import Result
from rso.storage.computing import compute
from rso.storage.trial import Trial
from rso.workflow import cost

_WORTH_COMPILING = 3  # seconds of work; each width of lanes takes about that long to compile
_LONGEST_BATCH = 120  # seconds, since an interrupted batch is lost


def batches(
    trials: Sequence[Trial], cores: int = 1, most: int | None = None
) -> Iterator[Sequence[Trial]]:
    """Split trials into batches that are as wide as pays, leaving a batch for each core."""
    widest = len(trials) / cores if cost.seconds(trials) > _WORTH_COMPILING else 1
    for setting, group in itertools.groupby(trials, key=lambda trial: trial.setting):
        own = list(group)
        at_most = min(widest, most or widest, _LONGEST_BATCH / cost.seconds(own[:1]))
        yield from (own[span] for span in setting.batches(len(own), at_most))


def computed_together(batch: Sequence[Trial]) -> dict[Trial, Result]:
    """Compute a batch side by side. If one seed fails, give nothing, so that each can run alone."""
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
        """Give the trial whose job computes this one. It may be the trial itself."""
        return self._batch_of.get(trial, [trial])[0]

    def result(self, trial: Trial) -> Result:
        if self.first_of_batch(trial) == trial:
            self._results.update(computed_together(self._batch_of.get(trial, ())))
        return self._results.pop(trial, None) or compute([trial])[0]
