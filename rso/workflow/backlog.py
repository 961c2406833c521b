"""The trials that this run must compute, and the jobs that will compute them.

A finished trial is recognised from its own file, so it needs no job and no record elsewhere.
That is why results can be copied between machines, and packed or not, and still count.
"""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rso.storage import store
from rso.storage.lock import SCRATCH
from rso.storage.store import SUPERSEDED, Status
from rso.storage.trial import Trial
from rso.studies.plan import Plan
from rso.workflow import cost

_SECONDS_PER_PACK = 1800  # long trials spread over more jobs
_SLOW_TO_PLAN = 3000  # jobs


@dataclass
class Backlog:
    plan: Plan
    trials_per_job: int
    redo: bool  # whether finished trials were asked for again
    say: Callable[[str], None]
    on_new_jobs: Callable[[Sequence[Trial]], None]  # told of trials that get a job each
    scratch: str = field(default_factory=lambda: f"{SCRATCH}/run{uuid.uuid4().hex[:8]}")
    packs: dict[str, list[Trial]] = field(default_factory=dict)  # by the file that ends each
    _status: dict[Trial, Status] = field(default_factory=dict)  # when this run first looked
    _digests: dict[Trial, str] = field(default_factory=dict)
    _set_aside: dict[Trial, Path] = field(default_factory=dict)
    _place: dict[Trial, int] = field(default_factory=dict)
    _pack_of: dict[Trial, str] = field(default_factory=dict)
    wanted: set[str] = field(default_factory=set)  # the studies that the targets need
    _known: set[str] = field(default_factory=set)  # those whose last round has been planned

    def files_for(self, study: str, look: int | None = None) -> list[str]:
        """What must be built before a study's trials are all there: trial files, or packs."""
        trials = [trial for group in self.plan.trials(study, look) for trial in group]
        due = [trial for trial in trials if self.is_due(trial)]
        if look in (None, len(self.plan.config.rounds(study))):
            self._known.add(study)
        if self.trials_per_job == 1:
            if len(new := [trial for trial in due if trial not in self._place]) > _SLOW_TO_PLAN:
                self.say(
                    f"The study {study}: {self._estimate(trials)} Planning a job for each takes a "
                    "while. With `--config trials_per_job=200` it takes seconds."
                )
            self.on_new_jobs(new)
            self._place |= dict.fromkeys(new, len(self._place))
            return [trial.path for trial in due]
        for pack in self._packed([trial for trial in due if trial not in self._pack_of]):
            self.packs[done := f"{self.scratch}/{len(self.packs)}.done"] = pack
            self._pack_of |= dict.fromkeys(pack, done)
        return list(dict.fromkeys(self._pack_of[trial] for trial in due))

    def is_due(self, trial: Trial) -> bool:
        if trial not in self._status:
            status, path, record = (
                (Status.MISSING, None, None) if self.redo else store.look_for(trial)
            )
            if record is None:
                self.plan.vet(trial.setting)
            else:
                self._digests[trial] = store.digest_of(record)
            if path and status is Status.SET_ASIDE:
                self._set_aside[trial] = path
            self._status[trial] = status
        return trial not in self._digests

    def digest(self, trial: Trial) -> str:
        """A fingerprint of the trial's file, or nothing while it has none."""
        if self.is_due(trial):
            record = store.look_for(trial)[2]
            return store.digest_of(record) if record else ""
        return self._digests[trial]

    def bring_back(self) -> int:
        """Fetch the trials that were set aside, and tell how many there were."""
        count = len(self._set_aside)
        while self._set_aside:
            trial, place = self._set_aside.popitem()
            store.bring_back(place, trial.path)
        return count

    def place_in_line(self, trial: Trial) -> int:
        """How many due trials belong to studies that were planned before this trial's."""
        return self._place.get(trial, 0)

    def notes(self) -> list[str]:
        """What to say before a run."""
        if not self._status:
            return []
        operators = (trial.setting.operator for trial in self._status if self.is_due(trial))
        unusual = {
            str(o.beta): o.outside_conditions for o in operators if o and o.outside_conditions
        }
        warnings = [
            f"β = {beta} is outside RSO's conditions, as {reason}. It runs anyway."
            for beta, reason in unusual.items()
        ]
        return [self._estimate(list(self._status)), *self._outlook(), *warnings]

    def _outlook(self) -> Iterator[str]:
        """Estimate the trials that wait on a choice or a round, and so have no job yet."""
        later: set[Trial] = set()
        for study in self.wanted - self._known:
            later.update(self.plan.costliest_trials(study))
        later = {t for t in later - self._status.keys() if self.redo or not store.is_finished(t)}
        if later:
            yield (
                f"Depending on their scores, at most {len(later):,} more trials follow: "
                f"{cost.in_words(later)}."
            )

    def _estimate(self, trials: Sequence[Trial]) -> str:
        counts = Counter(self._status[trial] for trial in trials)
        missing, superseded = counts[Status.MISSING], counts[Status.SUPERSEDED]
        text = f"All {len(trials):,} trials are finished."
        if missing or superseded:
            text = f"{missing:,} of {len(trials):,} trials are missing"
            text += f", and {superseded:,} are superseded, as their code has changed" * bool(
                superseded
            )
            text += f": {cost.in_words([trial for trial in trials if self.is_due(trial)])}."
        if superseded:
            text += " If the change is harmless, `rso adopt` keeps them."
        if returning := counts[Status.SET_ASIDE]:
            text += f" {returning:,} come back from {SUPERSEDED}/, with nothing to compute."
        return text

    def _packed(self, trials: list[Trial]) -> Iterator[list[Trial]]:
        pack: list[Trial] = []
        seconds = 0.0
        for trial in trials:
            pack.append(trial)
            seconds += cost.seconds([trial])
            if len(pack) == self.trials_per_job or seconds > _SECONDS_PER_PACK:
                yield pack
                pack, seconds = [], 0.0
        if pack:
            yield pack
