"""The console, and surroundings that are less than ideal."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT

# Root can write anywhere, unless it gives up that right.
AS_ANYONE = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


def test_the_console_has_the_estimate_progress_and_errors_but_nothing_for_each_job(folder):
    folder.configure(operator="bellman", seeds=20)
    output = folder.mine()
    assert "20 of 20 trials are missing" in output
    running = output.partition("Job stats:")[2].partition("total")[2].splitlines()[1:]
    assert next(line for line in running if line and "steps (" not in line).startswith("Complete")
    assert "21 of 21 steps (100%) done" in running
    assert "trials are" not in folder.mine("--quiet", "progress")
    assert "rule summarise" in folder.mine("--dry-run", "--force")

    path = folder.trials()[0]
    path.write_text(path.read_text().replace("train,7,", "train,8,"))
    assert "Error in rule summarise" in folder.mine("--force", ok=False)


def test_jupyters_backend_does_not_stop_a_figure(folder):
    folder.configure(operator="bellman", seeds=1)
    backend = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    folder.run("results/studies/mine/curves.png", env=backend)
    assert (folder / "results/studies/mine/curves.png").stat().st_size > 0


@pytest.mark.skipif(os.getuid() == 0 and not shutil.which("setpriv"), reason="root can write")
@pytest.mark.parametrize(
    "command",
    [["rso", "adopt"], ["snakemake", "--cores=1", f"--snakefile={ROOT / 'Snakefile'}"]],
    ids=["rso", "snakemake"],
)
def test_a_read_only_folder_is_refused_in_one_line(folder, command):
    (folder / "results").mkdir()
    folder.path.chmod(0o555)
    program, *arguments = command
    command = [f"{sys.prefix}/bin/{program}", *arguments]
    if os.getuid() == 0:
        command = [*AS_ANYONE, *command]
    done = subprocess.run(command, cwd=folder.path, capture_output=True, text=True)
    folder.path.chmod(0o755)
    assert done.returncode != 0
    assert "Traceback" not in done.stderr
    assert f"Error: {folder.path} is read-only" in done.stderr.splitlines()[-1]
