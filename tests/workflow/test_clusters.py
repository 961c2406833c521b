"""Jobs on another cluster. That takes an accounting database, so a script stands in for SLURM."""

import asyncio
from types import SimpleNamespace
from unittest.mock import Mock

from rso.workflow import slurm

SCRIPT = """#!/bin/sh
echo "${0##*/} $*" >> "${0%/*}/calls"
case "$*" in *--clusters=far*) printf 'CLUSTER: far\\n7|PENDING|Priority\\n'; esac
"""


def test_a_job_on_another_cluster_is_waited_for_and_cancelled(tmp_path, monkeypatch):
    for name in ("squeue", "scancel"):
        (tmp_path / name).write_text(SCRIPT)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    executor = Mock(run_uuid="run", _submitted_job_clusters={"far"})
    queued, forgotten = (SimpleNamespace(external_jobid=id) for id in "78")

    async def check():
        return [job async for job in slurm.check_active_jobs(executor, [queued, forgotten])]

    assert asyncio.run(check()) == [queued]
    executor.report_job_success.assert_called_once_with(forgotten)
    slurm.cancel_jobs(executor, [])
    assert "scancel --name=run --clusters=far" in (tmp_path / "calls").read_text()
