"""The trials and searches that this run must compute, and the jobs that will compute them.

A finished trial is recognised from its own file, so it needs no job and no record elsewhere.
That is why results can be copied between machines, and packed or not, and still count.

Some work is known only once earlier jobs have ended, such as the runs of a search's winner. It gets
a fixed number of packs, which are filled when the first of them starts, and may find nothing to do.
So the graph of jobs never changes during a run.
"""

import math
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rso.learners.setting import Setting
from rso.storage import store
from rso.storage.lock import SCRATCH
from rso.storage.store import SUPERSEDED, Status
from rso.storage.trial import Stored, Trial
from rso.storage.trial_file import trial_path
from rso.studies.plan import UNDECIDED, Plan, Work
from rso.studies.vetting import Vetter
from rso.usercode.isolation import shown
from rso.workflow import cost, packs
from rso.workflow.packs import Pack, is_worth_batching

LARGE_STUDY = 1000  # trials. Snakemake spends longer on a job than a short trial takes.
_DUE = (Status.MISSING, Status.SUPERSEDED, Status.PARTIAL)


@dataclass(eq=False)
class Deferred:
    """Work that is known only once the files in `after` are built."""

    work: Work
    after: list[str]
    is_due: bool | None  # by those files as they are now; None if they are not there yet
    packs: list[str] = field(default_factory=list)  # by the file that ends each


@dataclass
class Backlog:
    plan: Plan
    trials_per_job: int | None  # None leaves it to the size of each study
    cores: int
    redo: bool  # whether finished trials were asked for again
    on_new_jobs: Callable[[Sequence[Trial]], None]  # told of trials that get a job each
    scratch: str = field(default_factory=lambda: f"{SCRATCH}/run{uuid.uuid4().hex[:8]}")
    vetter: Vetter = field(default_factory=Vetter)
    _files: dict[tuple[str, int], list[str]] = field(default_factory=dict)  # by study and round
    _packs: dict[str, Pack] = field(default_factory=dict)  # by the file that ends each
    _deferred: dict[str, Deferred] = field(default_factory=dict)  # likewise
    _status: dict[Stored, Status] = field(default_factory=dict)  # when this run first looked
    _digests: dict[Stored, str] = field(default_factory=dict)
    _set_aside: dict[Stored, str] = field(default_factory=dict)
    _due: dict[str, Stored] = field(default_factory=dict)  # by path: all that studies want of it
    _file_of: dict[str, str] = field(default_factory=dict)  # that ends the job which computes it
    _place: dict[str, int] = field(default_factory=dict)  # of such a file in the line
    _retired: set[str] = field(default_factory=set)

    def files_for(self, study: str, look: int) -> list[str]:
        """List what must be built before a study has all its trials of a round."""
        if (study, look) not in self._files:
            files = self.plan.decisions_behind(study, look)
            for work in self.plan.work(study, look):
                files = files + (self._defer(work, files) if files else self._schedule(work))
            self._files[study, look] = files
        return self._files[study, look]

    def _schedule(self, work: Work) -> list[str]:
        """Give jobs to what is due of some work, and name the files that end them."""
        wanted = work.list()
        due = self._note_due(wanted)
        new = [each for each in due if each.path not in self._file_of]
        self._vet(new)
        trials = [each for each in new if isinstance(each, Trial)]
        is_packed = self.trials_per_job != 1 and (self.trials_per_job or len(wanted) > LARGE_STUDY)
        if is_packed or len(trials) < len(new):
            for pack in packs.packed(new, self.cores, self.trials_per_job):
                self._packs[done := self._new_pack()] = pack
                self._file_of |= {each.path: done for batch in pack for each in batch}
        else:
            self.on_new_jobs(trials)
            self._place |= dict.fromkeys((trial.path for trial in trials), len(self._place))
            self._file_of |= {trial.path: trial.path for trial in trials}
        return list(dict.fromkeys(self._file_of[each.path] for each in due))

    def _defer(self, work: Work, after: list[str]) -> list[str]:
        """Give packs to work that is not yet known, and name the files that end them."""
        try:
            due = [each for each in work.list() if self.is_due(each)]
        except UNDECIDED:
            due = None
        self._vet(work.most if due is None else due)
        deferred = Deferred(work, after, is_due=None if due is None else bool(due))
        seconds = cost.seconds(work.most)
        jobs = min(2 * self.cores, seconds / packs.SHORTEST)
        if self.trials_per_job:
            by_count = cost.count_trials(work.most) / self.trials_per_job
            jobs = max(jobs, seconds / packs.LONGEST, min(by_count, sum(work.most.values())))
        deferred.packs = [self._new_pack() for _ in range(max(1, math.ceil(jobs)))]
        self._deferred |= dict.fromkeys(deferred.packs, deferred)
        return deferred.packs

    def _new_pack(self) -> str:
        self._place[done := f"{self.scratch}/{len(self._place)}.done"] = len(self._place)
        return done

    def _note_due(self, wanted: Iterable[Stored]) -> list[Stored]:
        due = list(filter(self.is_due, dict.fromkeys(wanted)))
        for each in due:
            self._due[each.path] = self.as_wanted(each)
            # A forced rerun must not put a short file in the place of a full one.
            is_forced = self.redo and isinstance(each, Trial)
            if is_forced and store.is_finished(full := Trial.of(each.setting, each.seed)):
                self._due[each.path] = full
        return due

    def _vet(self, work: Sequence[Stored] | Mapping[Stored, float]) -> None:
        side_by_side = is_worth_batching(work)
        for setting in dict.fromkeys(setting for each in work for setting in each.settings):
            self.vetter.vet(setting, side_by_side=side_by_side)

    def as_wanted(self, stored: Stored) -> Stored:
        """Join what one study wants of a file with what the others of this run do."""
        return stored.joined(self._due.get(stored.path, stored))

    def trial_at(self, folder: str, seed: str) -> Trial:
        """Return the trial that the job at a path computes. Unless a study wants it, it is full."""
        wanted = self._due.get(trial_path(folder, seed))
        return wanted if isinstance(wanted, Trial) else self.plan.trial(folder, seed)

    # What a pack's job asks

    def after(self, done: str) -> list[str]:
        return self._deferred[done].after if done in self._deferred else []

    def contents(self, done: str) -> cost.Trials:
        """Return what a pack computes, or what to expect of one that is not yet filled."""
        if done in self._packs:
            return [each for batch in self._packs[done] for each in batch]
        deferred = self._deferred[done]
        return {each: count / len(deferred.packs) for each, count in deferred.work.most.items()}

    def has_work(self, done: str) -> bool:
        """Tell whether a pack must run, even if nothing before it does."""
        deferred = self._deferred.get(done)
        return not deferred or deferred.is_due is not False

    def is_filled(self, done: str) -> bool:
        return done in self._packs

    def fill(self, done: str) -> Pack:
        """Return a pack's work, as its job is about to start."""
        if done not in self._packs:
            deferred = self._deferred[done]
            wanted = deferred.work.list()
            for each in wanted:  # earlier jobs may have changed what there is
                self._digests.pop(each, None)
                self._status.pop(each, None)
            shares = packs.shared_out(self._note_due(wanted), len(deferred.packs))
            self._packs |= zip(deferred.packs, shares, strict=True)
            self.bring_back()
        pack: Pack = [list(map(self.as_wanted, batch)) for batch in self._packs[done]]
        for each in (each for batch in pack for each in batch):
            self.retire_if_forced(each.path)
        return pack

    def retire_if_forced(self, path: str) -> None:
        if self.redo and path not in self._retired:  # a retry keeps what it has finished
            self._retired.add(path)
            store.retire(path)

    def place_in_line(self, file: str) -> int:
        """Count the jobs that should start before the one that writes this file."""
        return self._place.get(file, 0)

    # What is stored

    def is_due(self, stored: Stored) -> bool:
        if stored not in self._status:
            status, path, record = store.look_for(stored)
            if self.redo and stored.path not in self._retired:
                status = Status.MISSING
            elif record and status not in _DUE:
                self._digests[stored] = store.digest_of(record)
            if path and status is Status.SET_ASIDE:
                self._set_aside[stored] = path
            self._status[stored] = status
        return self._status[stored] in _DUE

    def digest(self, stored: Stored) -> str:
        """Fingerprint the file of a trial or a search, or give nothing while it has none."""
        if self.is_due(stored):
            status, _, record = store.look_for(stored)
            return store.digest_of(record) if record and status not in _DUE else ""
        return self._digests[stored]

    def bring_back(self) -> int:
        """Fetch the files that were set aside, and tell how many there were."""
        count = len(self._set_aside)
        while self._set_aside:
            stored, place = self._set_aside.popitem()
            store.bring_back(place, stored.path)
        return count

    # What to tell the user

    def work(self) -> dict[Stored, float]:
        """Return all that this run computes: what is known to be due, and what is expected."""
        due = (each for each, status in self._status.items() if status in _DUE)
        known = {each.path: each for each in due} | self._due
        return dict.fromkeys(known.values(), 1.0) | self._unforeseen()

    def _unforeseen(self) -> dict[Stored, float]:
        waiting = (each for done, each in self._deferred.items() if done not in self._packs)
        expected: dict[Stored, float] = defaultdict(float)
        for deferred in dict.fromkeys(each for each in waiting if each.is_due is None):
            work = deferred.work
            for each, count in work.most.items():
                expected[each] += count * work.chance
        return dict(expected)

    def notes(self) -> list[str]:
        """List what to say before a run."""
        if not self._status:
            return []
        due = {setting for each in self.work() for setting in each.settings}
        operators = filter(None, (setting.operator for setting in due))
        unusual = {str(each.beta): each.outside_conditions for each in operators}
        warnings = [
            f"β = {beta} is outside RSO's conditions, as {reason}. It runs anyway."
            for beta, reason in sorted(unusual.items())
            if reason
        ]
        return [*self._estimate(), *warnings, *sorted(set(_never_reused(due)))]

    def _estimate(self) -> list[str]:
        """Say how many trials are in each state, and what the whole run will cost."""
        by_need = sorted(self._status.items(), key=lambda item: item[1] in _DUE)
        counts: Counter[Status] = Counter()
        for stored, status in {each.path: (each, status) for each, status in by_need}.values():
            counts[status] += stored.count_trials
        total, missing = counts.total(), counts[Status.MISSING] + counts[Status.PARTIAL]
        superseded, later = counts[Status.SUPERSEDED], self._unforeseen()
        text = f"{missing:,} of {total:,} trials are missing"
        if superseded:
            text += f", and {superseded:,} are superseded, as their code has changed"
        elif not missing:
            text = f"All {total:,} trials are finished"
        if later:
            more = cost.count_trials(later)
            text += f". Depending on their scores, about {more:,} more follow. In all"
        lines = [f"{text}: {cost.in_words(work)}." if (work := self.work()) else f"{text}."]
        if superseded:
            lines.append("If the change is harmless, `rso adopt` keeps them.")
        if in_part := counts[Status.PARTIAL]:
            lines.append(
                f"{in_part:,} are stored in part. A search goes on where it stopped, and a short "
                "trial runs again for its episodes."
            )
        if returning := counts[Status.SET_ASIDE]:
            lines.append(f"{returning:,} come back from {SUPERSEDED}/, with nothing to compute.")
        return lines


def _never_reused(settings: Iterable[Setting]) -> Iterator[str]:
    for setting in settings:
        for part in (setting.operator, setting.task.loaded):
            if (code := getattr(part, "code", None)) and code.indescribable:
                yield (
                    f"{shown(code.path)} uses {code.indescribable}, in which rso cannot see an "
                    "edit. So its trials run again every time. Plain functions do not."
                )
