"""One run of the workflow: what its rules ask, and what it does around each job."""

import atexit
import json
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.papers.tutorial.trajectory import read_episodes
from rso.reports.labels import is_plain_mountain_car
from rso.store import lock, shelf
from rso.store.trial import Trial
from rso.store.trial_file import TRIALS
from rso.studies.config import Config, Study
from rso.studies.loading import shipped
from rso.studies.plan import Plan
from rso.studies.search import across_tasks
from rso.workflow import jobs, receipts
from rso.workflow.analyst import Analyst
from rso.workflow.backlog import Backlog
from rso.workflow.batches import Siblings

PACKED_ON_A_CLUSTER = 200


class Options(NamedTuple):
    """What the command line and the profiles ask for."""

    leads: bool  # this is the process that plans, and no job of its
    acts: bool  # it will run jobs, unlike a dry run or a report
    redo: bool
    on_cluster: bool
    threads: int  # how many jobs can compute at once in this process; 0 if they get their own
    trials_per_job: int | None
    latency: float  # seconds


class Job(NamedTuple):
    """A job of one of our rules."""

    inputs: Sequence[str]
    outputs: Sequence[str]
    params: Mapping[str, object]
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
    snakefile_folder: Path
    siblings: Siblings = field(default_factory=Siblings)
    analyst: Analyst = field(default_factory=Analyst)
    _inputs_at_start: dict[str, list[str]] = field(default_factory=dict)
    _packs_started: set[str] = field(default_factory=set)

    @cached_property
    def plan(self) -> Plan:
        return self.make_plan()

    @cached_property
    def options(self) -> Options:
        return self.read_options()

    @cached_property
    def backlog(self) -> Backlog:
        options = self.options
        usual = PACKED_ON_A_CLUSTER if options.on_cluster else 1
        trials_per_job = self.config.trials_per_job or options.trials_per_job or usual
        backlog = Backlog(self.plan, trials_per_job, options.redo, self.say, self._group)
        if options.acts:
            lock.take_turn(self.say)
            atexit.register(shutil.rmtree, Path(backlog.scratch).absolute(), ignore_errors=True)
        return backlog

    def _group(self, trials: Sequence[Trial]) -> None:
        if self.options.threads:
            self.siblings.add(trials, self.options.threads)

    @property
    def config(self) -> Config:
        return self.plan.config

    def data_file(self, name: str) -> str:
        return os.path.relpath(shipped(name, self.snakefile_folder))

    def study(self, name: str) -> Study:
        self.plan.candidates(name)  # which refuses an unknown name or a faulty study
        return self.config.studies[name]

    def parent(self, study: str) -> str | None:
        return self.study(study).parent

    def inputs_of_choice(self, study: str) -> dict[str, str]:
        if not (parent := self.parent(study)):
            raise RsoError(f"studies.{study} has no best_of or closest_of to choose from")
        inputs = {"summary": f"results/studies/{parent}/summary.csv"}
        if self.config.studies[study].closest_of:
            inputs["published"] = self.data_file("config/published.csv")
        return inputs

    def chooser(self, study: str) -> tuple[str, dict[str, Any]]:
        """The function that chooses a follow-up's settings, and its arguments."""
        own = self.config.studies[study]
        if not own.best_of:
            return "rso.papers.replication.closest:write_closest", {"keep": own.keep}
        shared = across_tasks(self.plan.points(own.best_of)) if own.one_setting else None
        arguments = {"keep": own.keep, "by": own.choose_by, "shared": shared}
        return "rso.reports.selection:write_best", arguments

    def last_look(self, study: str) -> int:
        return len(self.plan.expansion.looks(study))

    def referee(self, study: str) -> tuple[str, dict[str, Any]]:
        """The function that asks for more seeds at a look, and its arguments."""
        if self.config.studies[study].claims:
            looks = self.plan.expansion.looks(study)
            return "rso.papers.replication.judging:write_next", {"looks": looks}
        return "rso.reports.verdicts:write_next", self.terms(study)

    def pairs(self, study: str) -> dict[str, Any]:
        """They follow from a study's settings, which its summary holds, and from `versus`."""
        return {"pairs": self.plan.pairs(study)} if self.study(study).versus else {}

    def inputs_of_referee(self, study: str) -> dict[str, str]:
        judged = self.config.studies[study].claims
        return {"published": self.data_file("config/published.csv")} if judged else {}

    def terms(self, study: str) -> dict[str, Any]:
        """All that a study's verdicts follow from, besides its scores and its pairs."""
        if not (own := self.study(study)).versus:
            raise RsoError(f"studies.{study} needs `versus`, such as `versus: bellman`")
        return {
            "versus": own.versus,
            "looks": self.plan.expansion.looks(study),
            "margin": own.margin,
        }

    def verdicts(self, study: str) -> dict[str, str]:
        judged = self.study(study).versus
        return {"verdicts": f"results/studies/{study}/verdicts.csv"} if judged else {}

    def search(self, study: str) -> str:
        """The summary of the study whose grid this one goes back to. It can be its own."""
        parent = self.parent(study)
        return self.search(parent) if parent else f"results/studies/{study}/summary.csv"

    def history(self, study: str) -> dict[str, Any]:
        """How a study's settings were chosen, for its page."""
        own = self.config.studies[study]
        by = "closeness" if own.closest_of else own.choose_by
        shared = any(self.config.studies[each].one_setting for each in self.config.ancestry(study))
        return {"chosen_by": by if own.parent else None, "one_setting": shared}

    def yardsticks(self, study: str) -> dict[str, str]:
        drawn = any(is_plain_mountain_car(each.keys) for each in self.plan.candidates(study))
        return {"yardsticks": "results/yardsticks.csv"} if drawn else {}

    def fairest_curves(self, study: str) -> str:
        in_steps = any(each.budget.train_steps for each in self.plan.candidates(study))
        return f"results/studies/{study}/curves{'_by_steps' * in_steps}.png"

    def orchard_file(self) -> str:
        """It is read now, so that a fault in it stops the run before any job."""
        read_episodes(path := self.data_file("config/orchard.csv"))
        return path

    def unfinished(self, study: str, look: int | None = None) -> list[str]:
        self.pairs(study)  # which may refuse, before any trial runs
        return self.backlog.files_for(study, look) if self.options.leads else []

    def finished(self, study: str, look: int | None = None) -> list[list[Trial]]:
        """A study's trials, once their jobs have ended."""
        groups = self.plan.trials(study, look)
        if self.options.on_cluster:
            jobs.wait_for([trial for group in groups for trial in group], self.options.latency)
        for group in groups:
            shelf.tidy(group[0])
        return groups

    def settings(self, *studies: str) -> dict[str, Setting]:
        return {each.folder: each for study in studies for each in self.plan.candidates(study)}

    def eldest_sibling(self, folder: str, seed: str) -> list[str]:
        """The trial whose job computes this one too, if there is one."""
        trial = self.plan.trial(folder, seed)
        return [eldest.path] if (eldest := self.siblings.eldest(trial)) != trial else []

    def priority(self, folder: str, seed: str) -> int:
        """First write what is computed. Then go study by study, so that drawing overlaps."""
        if self.eldest_sibling(folder, seed) or not self.options.leads:
            return 0
        return -1 - self.backlog.place_in_line(self.plan.trial(folder, seed))

    def pack(self, run: str, number: str) -> list[Trial]:
        done = f"{lock.SCRATCH}/{run}/{number}.done"
        return self.backlog.packs[done] if self.options.leads else jobs.read_pack(done)

    def is_outdated(self, job: Job) -> bool:
        if job.is_trial:
            return self.backlog.is_due(self.plan.trial(**job.wildcards))
        if job.is_pack or any(map(_is_trials, job.inputs)):
            return True
        made_from = [*_contents(job), *self._recipe(job)]
        return not receipts.is_up_to_date(job.outputs, made_from)

    def begin(self) -> None:
        """Before any job is planned, while this process is small and cheap to fork."""
        if self.options.threads > 1:
            self.analyst.start()

    def before(self, job: Job) -> None:
        """Snakemake is about to delete the job's outputs."""
        first = job.outputs[0]
        if job.is_trial:
            shelf.set_aside(first)
        elif not job.is_pack:
            self._inputs_at_start[first] = _contents(job)
        elif first not in self._packs_started:  # a retry keeps what the first attempt finished
            self._packs_started.add(first)
            for trial in self.backlog.packs[first]:
                shelf.set_aside(trial.path)
            jobs.write_pack(self.backlog.packs[first], first)

    def after(self, job: Job) -> None:
        if (inputs := self._inputs_at_start.pop(job.outputs[0], None)) is not None:
            receipts.write(job.outputs, [*inputs, *self._recipe(job)])

    def _recipe(self, job: Job) -> list[str]:
        """What a job's outputs follow from, besides its inputs. `trials_of` names a study."""
        recipe = [repr(job.params)]
        study, look = job.params.get("trials_of"), int(job.wildcards.get("look", 0))
        for group in self.plan.trials(str(study), look or None) if study else ():
            setting = group[0].setting
            recipe += [json.dumps([setting.keys, group[0].code]), *map(self.backlog.tag, group)]
        return recipe


def _is_trials(path: str) -> bool:
    return path.startswith((TRIALS, lock.SCRATCH))


def _contents(job: Job) -> list[str]:
    return receipts.contents(path for path in job.inputs if not _is_trials(path))
