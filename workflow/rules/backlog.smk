# Input functions that turn unfinished trials, and only those, into jobs.

import fcntl
import os
from functools import cache
from pathlib import Path

from rso.planning.backlog import SCRATCH, Backlog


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
