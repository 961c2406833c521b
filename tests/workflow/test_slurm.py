"""The SLURM profile, on a real SLURM."""

import os
import subprocess
from tempfile import TemporaryDirectory

import pytest

from tests.cluster import running_slurm, wait_until
from tests.helpers import ROOT, SIGNATURE, Folder, jobs

pytestmark = pytest.mark.slurm

PROFILE = ["--profile", str(ROOT / "profiles/slurm"), "--slurm-init-seconds-before-status-checks=2"]


@pytest.fixture(scope="module")
def cluster():
    with TemporaryDirectory() as home, running_slurm(home) as started:
        yield started


def test_the_paper_survives_a_cancelled_job_and_equals_a_local_run(cluster, tmp_path):
    local, remote = Folder(tmp_path / "local"), Folder(tmp_path / "remote")
    size = ["--config", "scale=0.3"]  # which must not undo the profile's packing
    local.run("all", *size)

    earlier = len(cluster.jobs())
    with (tmp_path / "output").open("w") as output:
        run = subprocess.Popen(
            remote.command("all", *size, *PROFILE),
            cwd=remote.path,
            env=os.environ | cluster.env,
            stdout=output,
            stderr=output,
        )
        try:
            wait_until(lambda: len(remote.trials()) >= 16)
            cancelled = cluster.jobs(states="running")
            # Without the grace period, in which so short a pack could still finish.
            cluster.call("scancel", "--signal=KILL", "--full", *cancelled)
            cluster.call("scancel", *cancelled)
            finished = remote.dates()
            assert run.wait(600) == 0, (tmp_path / "output").read_text()
        finally:
            run.kill()

    submitted = cluster.jobs("%T %l %m %k")[earlier:]
    assert len(submitted) <= 40
    assert all("rule_pack" in job for job in submitted)  # aggregation is not queued
    assert any(not job.startswith("COMPLETED") for job in submitted)
    minutes = [int(job.split()[1].split(":")[0]) for job in submitted]
    assert max(minutes) == 2 * min(minutes)  # the retry asked for more
    assert 16 <= len(finished) < 540
    assert finished.items() <= remote.dates().items()
    assert remote.contents() == local.contents()
    assert jobs(remote.run("all", *size)) == {}  # finished there counts as finished here


@pytest.mark.parametrize(("trials_per_job", "submissions"), [(1, 2), (50, 1)])
def test_a_users_operator_runs_unpacked_and_packed(cluster, tmp_path, trials_per_job, submissions):
    local, remote = Folder(tmp_path / "local"), Folder(tmp_path / "remote")
    for folder in (local, remote):
        (folder / "ops.py").write_text(f"def mine{SIGNATURE}:\n    return reward + max(q_next)\n")
        folder.configure({"mine": "ops.py:mine"}, operator="mine", seeds=2)
    local.mine()
    earlier = len(cluster.jobs())
    remote.mine("--config", f"trials_per_job={trials_per_job}", *PROFILE, env=cluster.env)
    assert len(cluster.jobs()) - earlier == submissions
    assert remote.contents() == local.contents()
