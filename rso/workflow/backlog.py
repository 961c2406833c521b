"""The trials that this run must compute, and the jobs that will compute them.

A finished trial is recognised from its own file, so it needs no job and no record elsewhere.
That is why results can be copied between machines, and packed or not, and still count.
"""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from rso.storage import store
from rso.storage.lock import SCRATCH
from rso.storage.store import SUPERSEDED, Status
from rso.storage.trial import Trial
from rso.studies.plan import Plan
from rso.workflow import cost
from rso.workflow.packs import Pack, packed

LARGE_STUDY = 1000  # trials. Snakemake spends longer on a job than a short trial takes.


@dataclass
class Backlog:
    plan: Plan
    trials_per_job: int | None  # None leaves it to the size of each study
    cores: int
    redo: bool  # whether finished trials were asked for again
    on_new_jobs: Callable[[Sequence[Trial]], None]  # told of trials that get a job each
    scratch: str = field(default_factory=lambda: f"{SCRATCH}/run{uuid.uuid4().hex[:8]}")
    packs: dict[str, Pack] = field(default_factory=dict)  # by the file that ends each
    _status: dict[Trial, Status] = field(default_factory=dict)  # when this run first looked
    _digests: dict[Trial, str] = field(default_factory=dict)
    _set_aside: dict[Trial, str] = field(default_factory=dict)
    _file_of: dict[Trial, str] = field(default_factory=dict)  # that ends the job which computes it
    _place: dict[str, int] = field(default_factory=dict)  # of such a file in the line
    wanted: set[str] = field(default_factory=set)  # the studies that the targets need
    _known: set[str] = field(default_factory=set)  # those whose last round has been planned

    def files_for(self, study: str, look: int | None = None) -> list[str]:
        """List what must be built before a study's trials are all there: trial files, or packs."""
        groups, rounds = self.plan.trials(study, look), self.plan.config.rounds(study)
        if look in (None, len(rounds)):
            self._known.add(study)
        due = [trial for group in groups for trial in group if self.is_due(trial)]
        if new := [trial for trial in due if not self._job_for(trial)]:
            self._schedule(new, is_large=len(groups) * rounds[-1] > LARGE_STUDY)
        return list(dict.fromkeys(filter(None, map(self._job_for, due))))

    def _job_for(self, trial: Trial) -> str | None:
        return self._file_of.get(trial) or self._file_of.get(trial.full)

    def _schedule(self, trials: list[Trial], is_large: bool) -> None:
        if self.redo:  # a full file is replaced by a full one
            trials = [trial.full if store.is_finished(trial.full) else trial for trial in trials]
        # A job would delete the short file at its path, which another study may be reading.
        lengthened = [trial for trial in trials if self._has_short_file(trial)]
        self._pack(lengthened)
        fresh = [trial for trial in trials if trial not in self._file_of]
        if self.trials_per_job != 1 and (self.trials_per_job or is_large):
            return self._pack(fresh)
        self.on_new_jobs(fresh)
        self._place |= dict.fromkeys((trial.path for trial in fresh), len(self._place))
        self._file_of |= {trial: trial.path for trial in fresh}
        return None

    def _has_short_file(self, trial: Trial) -> bool:
        """Tell whether a full trial is stored as a short one, or will be by another job."""
        return not trial.is_short and (
            self._status.get(trial) is Status.SHORT or trial.short in self._file_of
        )

    def _pack(self, trials: list[Trial]) -> None:
        for batches in packed(trials, self.cores, self.trials_per_job):
            done = f"{self.scratch}/{len(self.packs)}.done"
            own = [trial for batch in batches for trial in batch]
            after = {self._file_of.get(trial.short) for trial in own if not trial.is_short}
            self.packs[done] = Pack(batches, sorted(filter(None, after)))
            self._place[done] = len(self._place)
            self._file_of |= dict.fromkeys(own, done)

    def form_of_job(self, trial: Trial) -> Trial:
        """Give the trial that the job at this trial's path computes: short, if a study asked so."""
        return trial.short if self._file_of.get(trial.short) == trial.path else trial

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

    def place_in_line(self, file: str) -> int:
        """Count the jobs that should start before the one that writes this file."""
        return self._place.get(file, 0)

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
        return [self._estimate(), *self._outlook(), *warnings]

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

    def _estimate(self) -> str:
        trials = [t for t in self._status if not (t.is_short and t.full in self._status)]
        counts = Counter(self._status[trial] for trial in trials)
        missing = counts[Status.MISSING] + counts[Status.SHORT]
        superseded = counts[Status.SUPERSEDED]
        text = f"All {len(trials):,} trials are finished."
        if missing or superseded:
            text = f"{missing:,} of {len(trials):,} trials are missing"
            text += f", and {superseded:,} are superseded, as their code has changed" * bool(
                superseded
            )
            text += f": {cost.in_words([trial for trial in trials if self.is_due(trial)])}."
        if superseded:
            text += " If the change is harmless, `rso adopt` keeps them."
        if short := counts[Status.SHORT]:
            text += f" {short:,} have short files, and run again for their episodes."
        if returning := counts[Status.SET_ASIDE]:
            text += f" {returning:,} come back from {SUPERSEDED}/, with nothing to compute."
        return text
