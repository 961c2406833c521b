"""Everything that reaches into Snakemake, which is why its version is pinned.

Some of its flags are refused. The cause is mostly that a finished trial is no job, and is judged
by its content and not its date.
"""

import copy
import operator
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import snakemake.workflow
from snakemake.common.configfile import load_configfile
from snakemake.dag import DAG
from snakemake.exceptions import WorkflowError
from snakemake.logging import logger
from snakemake.settings.enums import Quietness
from snakemake.utils import update_config

from rso.errors import RsoError
from rso.project import check_rules
from rso.storage import lock
from rso.studies.layers import Layer
from rso.studies.plan import Plan
from rso.studies.reading import as_typed
from rso.usercode import activity
from rso.workflow import jobs, slurm
from rso.workflow.config_files import (
    STUDY_FILES,
    default_layer,
    plan_of,
    shipped,
    without_foreign_keys,
)
from rso.workflow.receipts import Sources
from rso.workflow.run import Job, Options, Run

_DEFAULT_CONFIGS = ("config/config.yaml", *STUDY_FILES)

_BY_CONTENT = "rso reruns by content, and `rso adopt` keeps trials after a harmless change"
_NO_JOBS = "finished trials are no jobs, so it would leave them out"

# By the method of Snakemake's workflow that each calls.
REFUSED_ACTIONS = {
    "list_untracked": ("--list-untracked", f"{_NO_JOBS}. Use `rso clean`"),
    "list_changes": ("--list-changes", "rso tracks changes by itself. Use --dry-run"),
    "archive": ("--archive", f"{_NO_JOBS}. Send your configs, your code and results/"),
    "export_cwl": ("--export-cwl", _NO_JOBS),
    "generate_unit_tests": ("--generate-unit-tests", _NO_JOBS),
}


@contextmanager
def exit_on_error() -> Iterator[None]:
    """Stop with the message alone. Snakemake would wrap it in a traceback."""
    try:
        yield
    except RsoError as error:
        sys.exit(f"Error: {error}")


def caller(do: Callable[[Callable[[], None]], None] = operator.call) -> Callable[..., None]:
    """Make the function that a rule calls. `do` decides in which process the work is done."""

    def call(function: str, log: Any, *files: Any, **arguments: Any) -> None:
        """Run a function of rso as a job. A rule's named files become its arguments."""
        for named in files:
            arguments |= dict(named.items())
        try:
            do(partial(jobs.call, function, log[0], arguments))
        except (RsoError, OSError) as error:
            raise WorkflowError(str(error)) from None

    return call


@exit_on_error()
def attach(workflow: Any, config: dict[str, Any]) -> Run:
    """Hook a run into Snakemake. `config` is the Snakefile's own, which a `module` replaces."""
    rules = Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
    check_rules(rules)
    paths = workflow.modifier.path_modifier
    if paths.modify("results/trials") != "results/trials":
        refusing("A module's `prefix`", "it writes to results/ in the study folder")()
    folder = Path(workflow.main_snakefile).absolute().parent
    default_file = shipped("config/config.yaml", folder)
    defaults = default_layer(folder)
    given = [Layer.read(file) for file in workflow.overwrite_configfiles]
    given.append(Layer(as_typed(dict(workflow.config_settings.config))))
    is_module = not workflow.modifier.is_main_snakefile()

    def make_plan() -> Plan:
        own = _snakefiles_layers(workflow, config, default_file)
        of_the_command = list(map(without_foreign_keys, given)) if is_module else given
        return plan_of(defaults, own + of_the_command, folder)

    run = Run(make_plan, lambda: _options(workflow, rules), logger.warning, _show_progress, folder)
    _stop_on_ctrl_c(workflow)
    if workflow.is_main_process:
        snakemake.workflow.DAG = _dag_for(run, rules)
        _check_hooks(vars(snakemake.workflow.DAG), DAG)
        _check_hooks(REFUSED_ACTIONS, workflow)
        for method, refusal in REFUSED_ACTIONS.items():
            setattr(workflow, method, exit_on_error()(refusing(*refusal)))
    return run


def _check_hooks(names: Iterable[str], hooked: Any) -> None:
    """Refuse a Snakemake that lacks a method which we replace. Results would go stale unseen."""
    for name in names:
        if not (name.startswith("_") or hasattr(hooked, name)):
            raise RsoError(
                f"this Snakemake has no `{name}`, which rso relies on. Install the version that "
                "rso asks for."
            )


def _computing_rules(workflow: Any, rules: Path) -> set[Any]:
    """Find our rules `trial` and `pack`, under whatever names a module has given them."""
    return {rule for rule in workflow.rules if str(rule.snakefile) == f"{rules}/trials.smk"}


def _show_progress(text: str, share: float) -> None:
    logger.info(text, extra={"quietness": Quietness.PROGRESS, "share_of_trials": share})


def _snakefiles_layers(workflow: Any, config: dict[str, Any], default_file: Path) -> list[Layer]:
    """Read the files of a Snakefile's `configfile:` lines, and what else it put in `config`."""
    files = workflow.configfiles[len(workflow.overwrite_configfiles) :]
    files = files if config is workflow.config else []
    explained: dict[str, Any] = {}
    for each in [*map(load_configfile, files), workflow.config_settings.overwrite_config]:
        update_config(explained, copy.deepcopy(each))
    extra = {key: value for key, value in config.items() if value != explained.get(key)}
    for key in extra.keys() & explained.keys() & {"studies", "operators"}:
        extra[key] = {
            name: e
            for name, e in (extra[key] or {}).items()
            if e != (explained[key] or {}).get(name)
        }
    layers = [Layer.read(file) for file in files if not default_file.samefile(file)]
    return list(map(without_foreign_keys, [*layers, Layer(extra)]))


def _options(workflow: Any, rules: Path) -> Options:
    is_main_process, dag = workflow.is_main_process, workflow.dag_settings
    profile = workflow.global_resources.get("trials_per_job")
    execution = workflow.execution_settings
    on_threads = is_main_process and workflow.local_exec and execution and execution.use_threads
    return Options(
        is_main_process,
        runs_jobs=is_main_process
        and bool(workflow.executor_plugin)
        and not (workflow.dryrun or workflow.touch),
        redo=dag.forceall or any(r.name in dag.forcerun for r in _computing_rules(workflow, rules)),
        keeps_going=bool(execution and execution.keep_going),
        on_cluster=workflow.non_local_exec,
        threads=min(workflow.resource_settings.cores or 1, os.cpu_count() or 1)
        if on_threads
        else 0,
        trials_per_job=profile and profile.value,
        latency=execution.latency_wait if execution else 0,
    )


def _dag_for(run: Run, rules: Path) -> type[DAG]:
    ours = partial(_as_our_job, rules=f"{rules}/")

    class ContentDAG(DAG):
        """Snakemake judges by dates. For our rules, `run` judges by content."""

        def __init__(self, workflow: Any, *arguments: Any, **keywords: Any) -> None:
            # Whether a trial is packed is up to rso, so a flag that names one rule means both.
            computing = _computing_rules(workflow, rules)
            for flag in ("forcerules", "untilrules", "omitrules", "priorityrules"):
                named = set(keywords.get(flag) or ())
                keywords[flag] = named | computing if named & computing else named
            super().__init__(workflow, *arguments, **keywords)
            with exit_on_error():
                check_flags(workflow)
            if run.options.runs_jobs or not Path(".snakemake").exists():
                with exit_on_error():
                    lock.check_writable()
            if run.options.runs_jobs:
                _tune_scheduler(self.workflow)
                run.begin()
            self._has_announced = False
            defaults = (shipped(name, run.snakefile_folder) for name in _DEFAULT_CONFIGS)
            self._sources = Sources([*defaults, *self.workflow.configfiles])

        async def init(self, *arguments: Any, **keywords: Any) -> None:
            # A study's inputs are its unfinished trials, so they change with every run.
            persistence = self.workflow.persistence
            changed = persistence.input_changed
            persistence.input_changed = lambda job, **file: (
                () if ours(job) else changed(job, **file)
            )
            await super().init(*arguments, **keywords)

        async def postprocess(self, *arguments: Any, **keywords: Any) -> None:
            await super().postprocess(*arguments, **keywords)
            if not self._has_announced and (run.options.runs_jobs or self.workflow.dryrun):
                self._has_announced = True
                for note in run.backlog.notes():
                    logger.info(note, extra={"quietness": Quietness.PROGRESS})
                run.progress.expect(run.backlog.work())

        async def update_needrun(self, create_inventory: bool = False) -> None:
            with exit_on_error():
                backlog = run.backlog  # which waits for other runs, before any file is judged
                for job in self.jobs:
                    if self._is_undecided(job) and (own := ours(job)) and run.is_outdated(own):
                        self.forcefiles.update(job.output)
                if run.options.runs_jobs and backlog.bring_back():
                    self.workflow.iocache.clear()
            await super().update_needrun(create_inventory)
            for job in self.jobs:
                if not self.needrun(job):
                    self._note_sources(job)

        def _note_sources(self, job: Any) -> None:
            """If the job is a study's summary, note that it is up to date with today's files."""
            study = job.wildcards.get("study")
            if (
                run.options.runs_jobs
                and f"results/studies/{study}/summary.csv" in job.output
                and ours(job)
            ):
                self._sources.note(study, run.plan.candidates(study))

        def _is_undecided(self, job: Any) -> bool:
            is_settled = self.finished(job) or job in self._running
            return not is_settled and self.forcefiles.isdisjoint(job.output)

        async def clean(self, *arguments: Any, **keywords: Any) -> None:
            """Spare a superseded trial from `--delete-all-output`. It is its job's output."""
            for job in list(self.jobs):
                if (own := ours(job)) and own.is_trial:
                    del self._dependencies[job]
            await super().clean(*arguments, **keywords)

        async def summary(self, *arguments: Any, **keywords: Any) -> AsyncIterator[str]:
            async for line in super().summary(*arguments, **keywords):
                yield line.replace("\tok\tupdate pending", "\toutdated\tupdate pending")

        async def check_output_mtime(self, job: Any, expanded_output: Any) -> None:
            if not ours(job):
                await super().check_output_mtime(job, expanded_output)

        def register_running(self, jobs: Any) -> None:
            if run.options.runs_jobs:
                with exit_on_error():
                    for own in filter(None, map(ours, jobs)):
                        run.before(own)
            super().register_running(jobs)

        async def finish(self, job: Any, update_checkpoint_dependencies: bool = True) -> Any:
            if run.options.runs_jobs and (own := ours(job)):
                run.after(own)
                self._note_sources(job)
                if own.is_pack:  # no later run has this job, so its traces would only pile up
                    self.workflow.persistence.cleanup(job)
                    Path(job.log[0]).unlink(missing_ok=True)
            return await super().finish(job, update_checkpoint_dependencies)

    return ContentDAG


def _as_our_job(job: Any, rules: str) -> Job | None:
    """Describe a job of our rules, which lie in the folder `rules`. Give None for a user's job."""
    if job.is_group() or not job.output or not str(job.rule.snakefile).startswith(rules):
        return None
    inputs, outputs = (list(map(str, files)) for files in (job.input, job.output))
    return Job(inputs, outputs, dict(job.params.items()), dict(job.wildcards.items()))


def _tune_scheduler(workflow: Any) -> None:
    if workflow.local_exec:
        # There is no option to turn off the limit on submissions, which local jobs do not need.
        # Each finished job leaves a timer that wakes the scheduler every second from then on.
        workflow.scheduling_settings.max_jobs_per_timespan = None
    elif getattr(workflow.executor_settings, "status_command", None) == "squeue":
        with exit_on_error():
            _check_hooks(["check_active_jobs", "cancel_jobs"], workflow.executor_plugin.executor)
        workflow.executor_plugin.executor.check_active_jobs = slurm.check_active_jobs
        workflow.executor_plugin.executor.cancel_jobs = slurm.cancel_jobs


def _stop_on_ctrl_c(workflow: Any) -> None:
    """End at once on Ctrl-C, which is as safe as `kill -9`. Snakemake would wait for threads."""

    def stop(number: int, frame: Any) -> None:
        if workflow.non_local_exec and workflow.scheduler:
            raise KeyboardInterrupt  # so that Snakemake cancels the cluster's jobs
        busy = f" while running {'; '.join(activity.running[:4])}" if activity.running else ""
        over_the_bar = "\r\033[K" if os.isatty(2) else ""
        os.write(2, f"{over_the_bar}Interrupted{busy}. Finished trials are kept.\n".encode())
        with suppress(Exception):
            workflow.persistence.unlock()
        os._exit(130)

    listens = signal.getsignal(signal.SIGINT) is not signal.SIG_IGN
    if listens and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, stop)


def refusing(flag: str, reason: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: Any, **keywords: Any) -> NoReturn:
        raise RsoError(f"{flag} does not work with rso's rules: {reason}.")

    return refuse


def check_flags(workflow: Any) -> None:
    """Refuse the first flag of a run that would do something else than Snakemake documents."""
    for is_given, flag, reason in _refused_flags(workflow):
        if is_given:
            refusing(flag, reason)()


def _refused_flags(workflow: Any) -> Iterator[tuple[Any, str, str]]:
    dag, storage = workflow.dag_settings, workflow.storage_settings
    yield workflow.executor_plugin and workflow.touch, "--touch", _BY_CONTENT
    yield dag.rerun_triggers != type(dag)().rerun_triggers, "--rerun-triggers", _BY_CONTENT
    yield workflow.workflow_settings.consider_ancient, "--consider-ancient", _BY_CONTENT
    yield dag.batch, "--batch", "a study's inputs are only its missing trials, which change"
    yield storage.all_temp, "--all-temp", "it would delete finished trials"
    in_place = "rso reads and writes its files in the study folder"
    yield storage.default_storage_provider, "--default-storage-provider", in_place
    packing = "rso packs trials into jobs by itself. Set `trials_per_job`"
    yield getattr(workflow.group_settings, "overwrite_groups", None), "--groups", packing
    at_once = getattr(workflow.remote_execution_settings, "immediate_submit", False)
    yield at_once, "--immediate-submit", "the main process fills each pack as its job starts"
    executor = getattr(workflow, "executor_settings", None)
    failing = "in the plugin, a failing task can delete another's output"
    yield getattr(executor, "array_jobs", None), "--slurm-array-jobs", failing
    retrying = "rso retries a failed job by itself, and it would run twice. Use --retries"
    yield getattr(executor, "requeue", False), "--slurm-requeue", retrying
