"""One run of the workflow: its trials, and what it does around each job."""

import atexit
import json
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rso.storage import lock, store
from rso.storage.trial import Trial
from rso.storage.trial_file import TRIALS, trial_path
from rso.studies.config import Config
from rso.studies.plan import UNDECIDED, Plan, Row
from rso.tuning.search import Search
from rso.workflow import cost, jobs, receipts
from rso.workflow.backlog import Backlog
from rso.workflow.config_files import shipped
from rso.workflow.cost import Progress
from rso.workflow.packs import Pack, Siblings
from rso.workflow.process import AnalysisProcess

PACKED_ON_A_CLUSTER = 200


class Options(NamedTuple):
    """What the command line and the profiles ask for."""

    is_main_process: bool  # this is the process that plans, and no job of its
    runs_jobs: bool  # it will run jobs, unlike a dry run or a report
    redo: bool
    keeps_going: bool  # after a job has failed
    on_cluster: bool
    threads: int  # how many jobs can compute at once in this process; 0 if they get their own
    trials_per_job: int | None
    latency: float  # seconds


@dataclass(frozen=True)
class Call:
    """All that a job of the analysis does. Its rule holds this in `params`, and adds nothing.

    So whatever the job takes from the config is in its receipt, and no change can go unseen.
    """

    function: str  # as `module:name`
    arguments: Mapping[str, Any]
    inputs: Sequence[str] = field(repr=False)  # which count by their contents
    trials_of: Sequence[str] = ()  # the studies whose rows it gets as `trials`
    look: int | None = None  # the round of those rows, unless it is the last


class Job(NamedTuple):
    """A job of one of our rules."""

    inputs: Sequence[str]
    outputs: Sequence[str]
    params: Mapping[str, Any]
    wildcards: Mapping[str, str]

    @property
    def is_trial(self) -> bool:
        return self.outputs[0].startswith(TRIALS)

    @property
    def is_pack(self) -> bool:
        return self.outputs[0].startswith(lock.SCRATCH)


@dataclass
class Run:
    """Nothing is read until a rule asks, so that a `configfile:` after the include counts too."""

    make_plan: Callable[[], Plan]
    read_options: Callable[[], Options]
    say: Callable[[str], None]
    show_progress: Callable[[str, float], None]
    snakefile_folder: Path
    siblings: Siblings = field(default_factory=Siblings)
    analysis_process: AnalysisProcess = field(default_factory=AnalysisProcess)
    _inputs_at_start: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def plan(self) -> Plan:
        return self.make_plan()

    @cached_property
    def options(self) -> Options:
        return self.read_options()

    @cached_property
    def backlog(self) -> Backlog:
        options = self.options
        usual = PACKED_ON_A_CLUSTER if options.on_cluster else None
        trials_per_job = self.config.trials_per_job or options.trials_per_job or usual
        backlog = Backlog(
            self.plan, trials_per_job, options.threads or 1, options.redo, self._group
        )
        if options.runs_jobs:
            lock.acquire(self.say)
            atexit.register(shutil.rmtree, Path(backlog.scratch).absolute(), ignore_errors=True)
        return backlog

    @cached_property
    def progress(self) -> Progress:
        return Progress(self.show_progress, self.options.threads or 1)

    def _group(self, trials: Sequence[Trial]) -> None:
        # A batch's jobs wait for its first, whose failure would then cost the sound seeds too.
        if self.options.threads and not self.options.keeps_going:
            self.siblings.add(trials, self.options.threads)

    @property
    def config(self) -> Config:
        return self.plan.config

    def data_file(self, name: str) -> str:
        return os.path.relpath(shipped(name, self.snakefile_folder))

    def unfinished(self, study: str, look: int | None = None) -> list[str]:
        """List what must be built before a study has its trials of a round, or all of them."""
        self.plan.check(study)
        look = look or len(self.config.looks(study))
        return self.backlog.files_for(study, look) if self.options.is_main_process else []

    def arguments_of(self, call: Call) -> Mapping[str, Any]:
        """Complete a call's arguments, once the jobs of its trials have ended."""
        if not (rows := self._rows(call)):
            return call.arguments
        if self.options.on_cluster:
            jobs.wait_for([trial for row in rows for trial in row.trials], self.options.latency)
        for row in rows:
            if not row.searches:
                store.tidy(row.trials)
        return {**call.arguments, "trials": rows}

    def _rows(self, call: Call) -> list[Row]:
        return [row for study in call.trials_of for row in self.plan.rows(study, call.look)]

    def trial(self, folder: str, seed: str) -> Trial:
        """Return the trial that the job at a path computes."""
        if self.options.is_main_process:
            return self.backlog.trial_at(folder, seed)
        return jobs.handed_over(trial_path(folder, seed))

    def computed_by(self, folder: str, seed: str) -> list[str]:
        """Name the trial whose job computes this one too, if there is one."""
        trial = self.trial(folder, seed)
        first = self.siblings.first_of_batch(trial)
        return [] if first == trial else [first.path]

    def priority(self, folder: str, seed: str) -> int:
        """First write what is computed. Then go study by study, so that drawing overlaps."""
        if self.computed_by(folder, seed) or not self.options.is_main_process:
            return 0
        return -1 - self.backlog.place_in_line(self.trial(folder, seed).path)

    def priority_of_pack(self, run: str, number: str) -> int:
        """Start packs in the order of their planning, which leaves the small ones for the end."""
        if not self.options.is_main_process:
            return 0
        return -1 - self.backlog.place_in_line(_end_of_pack(run, number))

    def before_pack(self, run: str, number: str) -> Sequence[str]:
        return self.backlog.after(_end_of_pack(run, number)) if self.options.is_main_process else []

    def in_pack(self, run: str, number: str) -> cost.Trials:
        """Return what a pack's job must have time and memory for."""
        if self.options.is_main_process:
            return self.backlog.contents(_end_of_pack(run, number))
        return [each for batch in jobs.read_pack(_end_of_pack(run, number)) for each in batch]

    def pack(self, run: str, number: str) -> Pack:
        done = _end_of_pack(run, number)
        return self.backlog.fill(done) if self.options.is_main_process else jobs.read_pack(done)

    def is_outdated(self, job: Job) -> bool:
        if job.is_trial:
            if is_due := self.backlog.is_due(trial := self.trial(**job.wildcards)):
                self.backlog.vetter.vet(trial.setting)  # it may be a target, in no study
            return is_due
        if job.is_pack:
            return self.backlog.has_work(job.outputs[0])
        if not all(Path(output).exists() for output in job.outputs):
            return True  # with no need to look at its trials
        with suppress(*UNDECIDED):
            made_from = [*_contents(job), *self._made_from(job)]
            return not receipts.is_up_to_date(job.outputs, made_from)
        return True

    def begin(self) -> None:
        """Start the second process, while this one is small and cheap to fork."""
        if self.options.threads > 1:
            self.analysis_process.start()

    def before(self, job: Job) -> None:
        """Prepare for a job, just before Snakemake deletes its outputs."""
        self.progress.add()
        first = job.outputs[0]
        if job.is_trial:
            self.backlog.retire_if_forced(first)
            is_forced = not self.backlog.is_due(self.trial(**job.wildcards))  # by its path
            (store.retire if is_forced else store.set_aside)(first)
            if not self.options.threads:
                jobs.hand_over(self.trial(**job.wildcards))
        elif job.is_pack:
            is_first_of_its_work = not self.backlog.is_filled(first)
            pack = self.backlog.fill(first)
            Path(first).parent.mkdir(parents=True, exist_ok=True)
            if not self.options.threads:
                jobs.write_pack(pack, first)
            if is_first_of_its_work:
                self.progress.expect(self.backlog.work())
        else:
            self._inputs_at_start[first] = _contents(job)

    def after(self, job: Job) -> None:
        """Note that a job has succeeded."""
        if job.is_trial:
            self.progress.add([self.trial(**job.wildcards)])
        elif job.is_pack and not self.options.threads:  # or it has reported each batch itself
            done = [each for batch in self.pack(**job.wildcards) for each in batch]
            # Other jobs may start now, and are filled from the searches' winners.
            jobs.wait_for([each for each in done if isinstance(each, Search)], self.options.latency)
            self.progress.add(done)
        elif (inputs := self._inputs_at_start.pop(job.outputs[0], None)) is not None:
            receipts.write(job.outputs, [*inputs, *self._made_from(job)])

    def _made_from(self, job: Job) -> list[str]:
        """List what a job's outputs follow from, besides its inputs."""
        parts = [repr(job.params)]
        for row in self._rows(job.params["call"]) if "call" in job.params else ():
            first, files = row.trials[0], [*row.searches, *row.trials]
            parts.append(json.dumps([row.setting.keys, row.folder, first.code, first.is_short]))
            parts.append(" ".join(map(self.backlog.digest, files)))
        return parts


def _end_of_pack(run: str, number: str) -> str:
    return f"{lock.SCRATCH}/{run}/{number}.done"


def _contents(job: Job) -> list[str]:
    """Fingerprint a job's inputs, apart from trials, which count by their records."""
    return receipts.contents(
        path for path in job.inputs if not path.startswith((TRIALS, lock.SCRATCH))
    )
