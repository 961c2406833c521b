"""Ask `squeue` how jobs are doing, and cancel them, in place of the plugin's own methods.

The plugin's check can wait for ever. It does so for a job that SLURM has forgotten, and for every
job once its queries have failed, as they do while SLURM's controller restarts. Its cancelling
misses the jobs that are being checked.
"""

import os
import subprocess
from collections.abc import AsyncIterator
from functools import cache
from typing import Any, NamedTuple

_FAILED = {
    "BOOT_FAIL",
    "CANCELLED",
    "DEADLINE",
    "FAILED",
    "NODE_FAIL",
    "OUT_OF_MEMORY",
    "PREEMPTED",
    "TIMEOUT",
}
_WAITS_ITS_TURN = {"None", "Priority", "Resources", "BeginTime", "Prolog", "Cleaning"}


class Status(NamedTuple):
    state: str
    reason: str = "None"


async def check_active_jobs(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
    """Report the jobs that have ended, and give back the others."""
    settings = executor.workflow.executor_settings
    executor.next_seconds_between_status_checks = settings.init_seconds_before_status_checks
    listed = _statuses(executor) if jobs else None
    for job in jobs:
        if listed is None:
            yield job
            continue
        # A forgotten job fails after all, if Snakemake then misses its output.
        state, reason = listed.get(job.external_jobid, Status("COMPLETED"))
        if state == "COMPLETED":
            executor.report_job_success(job)
        elif state in _FAILED:
            message = f"SLURM job {job.external_jobid} ended as {state}. "
            executor.report_job_error(job, message, aux_logs=[str(job.aux["slurm_logfile"])])
        else:
            if state == "PENDING" and reason not in _WAITS_ITS_TURN:
                _explain_once(executor.logger, reason)
            yield job


def cancel_jobs(executor: Any, jobs: list[Any]) -> None:
    """Cancel every job of this run. All have the run's name, whether or not `jobs` lists them."""
    for cluster in _clusters(executor):
        cancelled = _call("scancel", f"--name={executor.run_uuid}", *cluster)
        if cancelled.returncode:
            executor.logger.warning(
                f"SLURM did not cancel the jobs: {cancelled.stderr.strip()}. "
                f"Run `{' '.join(cancelled.args)}`."
            )


@cache
def _explain_once(logger: Any, reason: str) -> None:
    logger.warning(
        f"SLURM is holding jobs back, for the reason {reason}. If they ask for more than a limit "
        "allows, they never start. Then press Ctrl-C, and name another partition or set "
        "`set-resources` in profiles/slurm/config.yaml."
    )


@cache
def _report_silence_once(logger: Any, error: str) -> None:
    logger.warning(
        f"squeue failed: {error}. rso asks again until it answers, since no job can be seen to end "
        "without it. If that is for good, press Ctrl-C."
    )


def _statuses(executor: Any) -> dict[str, Status] | None:
    """Return the status of this run's jobs, by their id. Give None if SLURM does not answer."""
    command = ["squeue", "--me", "--all", "--noheader", "--states=all", "--format=%i|%T|%r"]
    found: dict[str, Status] = {}
    for cluster in _clusters(executor):
        listing = _call(*command, "--name", executor.run_uuid, *cluster)
        if listing.returncode:
            _report_silence_once(executor.logger, listing.stderr.strip())
            return None
        # Under --clusters, a line with the cluster's name comes before its jobs.
        rows = (line.split("|", 2) for line in listing.stdout.splitlines() if "|" in line)
        found |= {id.strip(): Status(state, reason) for id, state, reason in rows}
    return found


def _clusters(executor: Any) -> list[list[str]]:
    """Return the options that reach each cluster: the usual one, and those that jobs have named."""
    named = sorted(executor._submitted_job_clusters)
    if chosen := os.environ.get("SBATCH_CLUSTERS"):
        named.append(chosen)
    return [[], *([f"--clusters={name}"] for name in named)]


def _call(*command: str) -> subprocess.CompletedProcess[str]:
    """Run a command of SLURM's without the user's filters, such as SQUEUE_PARTITION."""
    filters = ("SQUEUE_", "SCANCEL_")
    environ = {name: value for name, value in os.environ.items() if not name.startswith(filters)}
    return subprocess.run(command, env=environ, capture_output=True, text=True)
