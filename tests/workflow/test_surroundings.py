"""The console, and surroundings that are less than ideal."""

import os
import pty
import re
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from rso.storage.trial import Trial
from rso.workflow.cost import Progress
from tests.helpers import ROOT, setting

pytestmark = pytest.mark.long

# Root can write anywhere, unless it gives up that right.
AS_ANYONE = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


def test_the_console_has_the_estimate_progress_and_errors_but_nothing_for_each_job(folder):
    folder.configure(operator="bellman", seeds=20)
    output = folder.mine()
    assert "20 of 20 trials are missing" in output
    running = output.partition("Job stats:")[2].partition("total")[2].splitlines()[1:]
    assert next(line for line in running if line and "%)" not in line).startswith("Complete")
    assert {"0 of 20 trials (0%), about 1 s left", "20 of 20 trials (100%)"} <= set(running)
    assert "21 of 21 steps (100%) done" in running
    assert "trials are" not in folder.mine("--quiet", "progress")
    assert "rule summarise" in folder.mine("--dry-run", "--force")

    path = folder.trials()[0]
    path.write_text(path.read_text().replace("train,7,", "train,8,"))
    output = folder.mine("--force", ok=False)
    assert "Error: results/trials/" in output and "Error in rule summarise" in output
    assert 'File "' not in output


def test_a_terminal_gets_one_bar(folder):
    folder.configure(operator="bellman", seeds=20)
    ours, theirs = pty.openpty()
    command, env = (
        folder.command("results/studies/mine/summary.csv"),
        os.environ | {"TERM": "xterm"},
    )
    subprocess.run(command, cwd=folder.path, env=env, stderr=theirs, check=True)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # which is how a terminal ends
        while chunk := os.read(ours, 10_000):
            shown += chunk
    lines = [line.split("\r") for line in shown.decode().replace("\033[K", "").split("\r\n")]
    (bar,) = (line for line in lines if "trials (" in line[0])
    assert bar[0] == f"[{'-' * 24}] 0 of 20 trials (0%), about 1 s left"
    assert bar[-1] == f"[{'#' * 24}] 20 of 20 trials (100%)"


def test_the_time_left_follows_the_pace_and_counts_what_will_follow():
    lines, now = [], [0.0]
    progress = Progress(lambda text, share: lines.append(text), cores=2, clock=lambda: now[0])
    chosen = setting(train_episodes=1_000_000)
    trials = [Trial.of(chosen, seed) for seed in range(101)]
    progress.expect(dict.fromkeys(trials[:100], 1) | {trials[100]: 300})
    progress.add()
    now[0] = 1200
    progress.add(trials[:100])
    progress.expect(dict.fromkeys(trials[:100], 1))
    assert re.fullmatch(r"100 of 400 trials \(25%\), about (5\d|6[01]) min left", lines[1])
    assert lines[2:] == ["100 of 100 trials (100%)"]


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
