# The config, the plan, and the helpers that rules use.

import fcntl
import os
import sys
import threading
import time
import traceback
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

from snakemake.common.configfile import load_configfile

from rso.config.loading import load
from rso.config.trajectory import read_episodes
from rso.errors import RsoError
from rso.planning import cost
from rso.planning.backlog import SCRATCH, Backlog, read_pack
from rso.planning.fingerprint import PACKAGE, digest
from rso.planning.plan import Plan
from rso.project import SHIPPED
from rso.storage import versions

# With --directory, a user's files may lie beside a --configfile or beside the Snakefile.
FOLDERS = [
    Path.cwd(),
    *(Path(file).parent for file in workflow.overwrite_configfiles),
    Path(workflow.main_snakefile).absolute().parent,
]
sys.path[:0] = [str(folder) for folder in FOLDERS]


def find(name):
    paths = [folder / name for folder in (FOLDERS[0], FOLDERS[-1], SHIPPED)]
    return os.path.relpath(next(filter(Path.is_file, paths), paths[0]))


configfile: find("config/config.yaml")


@contextmanager
def refusing():
    """Stop with the message alone. Snakemake would wrap it in a traceback."""
    try:
        yield
    except RsoError as error:
        sys.exit(f"Error: {error}")


with refusing():
    DEFAULTS = load_configfile(find("config/config.yaml"))
    CONFIG = load(DEFAULTS, workflow.config_settings.overwrite_config, workflow.configfiles)
PLAN = Plan(CONFIG, warn=logger.warning)
PUBLISHED = find("config/published.csv")
ORCHARD = find("config/orchard.csv")


@cache
def backlog():
    if workflow.is_main_process and not workflow.output_settings.dryrun:
        wait_for_other_runs()
    profile = workflow.global_resources.get("trials_per_job")
    trials_per_job = CONFIG.trials_per_job or (profile and profile.value) or 1
    dag = workflow.dag_settings
    redo = dag.forceall or not {"trial", "pack"}.isdisjoint(dag.forcerun)
    return Backlog(PLAN, trials_per_job, redo)


def wait_for_other_runs():
    """Unlike Snakemake's own lock, this one ends with the process, even after `kill -9`."""
    Path(SCRATCH).mkdir(parents=True, exist_ok=True)
    lock = os.open(Path(SCRATCH, "lock"), os.O_CREAT | os.O_RDWR)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        logger.warning("Waiting for another run in this folder to end.")
        fcntl.flock(lock, fcntl.LOCK_EX)


@refusing()
def if_unfinished(wildcards):
    """An input that makes a trial's job run, if its file is missing, damaged or stale."""
    if workflow.is_main_process and backlog().is_missing(PLAN.trial(**wildcards)):
        return backlog().now
    return []


def earlier_studies_first(wildcards):
    """So that one study is summarised and drawn while the next one's trials still run."""
    return -backlog().place_in_line(PLAN.trial(**wildcards)) if workflow.is_main_process else 0


@refusing()
def unfinished_trials(wildcards):
    PLAN.candidates(wildcards.study)
    if CONFIG.studies[wildcards.study].parent:
        chosen = checkpoints.choose.get(study=wildcards.study).output
        return [*chosen, *backlog().files_for(wildcards.study)]
    return backlog().files_for(wildcards.study)


@refusing()
def parent_summary(wildcards):
    PLAN.candidates(wildcards.study)
    if not (parent := CONFIG.studies[wildcards.study].parent):
        raise RsoError(f"studies.{wildcards.study} has no best_of or closest_of to choose from")
    return f"results/studies/{parent}/summary.csv"


def stamp(name):
    """A file that changes when the thing it names does, whatever the dates on the sources say."""
    return f"results/.stamps/{name}"


@cache
def stamp_of(name):
    return fingerprint_of(name).encode()


def fingerprint_of(name):
    if name == "code":
        sources = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".jinja"))
        return digest(
            [str(versions()), *(path.read_bytes() for path in [*sources, Path(PUBLISHED)])]
        )
    if name == "orchard":
        return digest([str(read_episodes(ORCHARD)), str(CONFIG.orchard)])
    return PLAN.stamp(name.removeprefix("study-"))


@refusing()
def if_stamp_differs(wildcards):
    run, text, path = backlog(), stamp_of(wildcards.name), Path(stamp(wildcards.name))
    return [] if path.exists() and path.read_bytes() == text else run.now


def study_files(studies, *names):
    return expand("results/studies/{study}/{name}", study=studies, name=names)


@refusing()
def yardsticks_if_mountain_car(wildcards):
    environments = {setting.environment.engine for setting in PLAN.candidates(wildcards.study)}
    return {"yardsticks": "results/yardsticks.csv"} if "mountain_car" in environments else {}


def figure(stem, category, caption=None):
    """A figure's outputs: a PNG, which `snakemake --report` shows with its caption, and a PDF."""
    caption = f"../report/{caption or Path(stem).name}.rst"
    return {"png": report(f"{stem}.png", caption, category), "pdf": f"{stem}.pdf"}


IMPORTING, ANALYSING = threading.Lock(), threading.Lock()


def call(function, log, *files, **arguments):
    """Run a function of rso as a job. Its module is imported only now, as some are slow to load.

    A rule's named inputs and outputs become keyword arguments. Stamps have no name.
    """
    started = time.monotonic()
    with IMPORTING:
        job = resolve_name(function)
    for named in files:
        arguments |= dict(named.items())
    try:
        # Matplotlib is not thread-safe, and these jobs would only take turns at the GIL.
        with ANALYSING if function.startswith("rso.analysis") else nullcontext():
            job(**arguments)
    except Exception as error:
        Path(log[0]).write_text(traceback.format_exc(), encoding="utf-8")
        if isinstance(error, RsoError | OSError):
            raise WorkflowError(str(error)) from None
        raise
    Path(log[0]).write_text(f"{function} took {time.monotonic() - started:.3f} s\n")
