"""Ask `squeue` how jobs are doing.

The plugin's own check can wait for ever. It does so for a job that SLURM has forgotten, and for
every job once its queries have failed, as they do while SLURM's controller restarts.
"""

import subprocess
from collections.abc import AsyncIterator
from typing import Any

_FAILED = {"BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "TIMEOUT"}


async def check_active_jobs(executor: Any, jobs: list[Any]) -> AsyncIterator[Any]:
    """Report the jobs that have ended, and give back the others."""
    settings = executor.workflow.executor_settings
    executor.next_seconds_between_status_checks = settings.init_seconds_before_status_checks
    states = _states(executor.run_uuid) if jobs else None
    for job in jobs:
        # A forgotten job fails after all, if Snakemake then misses its output.
        state = "UNKNOWN" if states is None else states.get(job.external_jobid, "COMPLETED")
        if state == "COMPLETED":
            executor.report_job_success(job)
        elif state in _FAILED:
            message = f"SLURM job {job.external_jobid} ended as {state}. "
            executor.report_job_error(job, message, aux_logs=[str(job.aux["slurm_logfile"])])
        else:
            yield job


def _states(name: str) -> dict[str, str] | None:
    """By job id. None if SLURM does not answer."""
    command = ["squeue", "--all", "--noheader", "--states=all", "--format=%i %T", "--name", name]
    listing = subprocess.run(command, capture_output=True, text=True)
    return None if listing.returncode else dict(map(str.split, listing.stdout.splitlines()))
