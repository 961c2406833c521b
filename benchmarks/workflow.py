"""Time and memory of whole Snakemake runs, each in a new folder."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pandas as pd
import psutil

from benchmarks.speed import Speed
from benchmarks.stages import FREE_OF_THE_GIL

ROOT = Path(__file__).parents[1]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
HEADER = ["| Run | Wall s | CPU s | Peak MB | Result |", "|---|---|---|---|---|"]

LARGEST = {  # 200,000 trials
    "environment": "CartPole-v1",
    "operator": ["bellman", "consistent", "advantage", "rso"],
    "alpha": [step / 25 for step in range(1, 26)],
    "epsilon": [step / 50 for step in range(1, 26)],
    "train_episodes": 20,
    "test_episodes": 5,
    "seeds": 80,
    "keep_episodes": False,
}


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # of all its processes together, at the most that was seen

    def row(self, name: str, result: str = "") -> str:
        return f"| {name} | {self.wall:.1f} | {self.cpu:.1f} | {self.megabytes:,.0f} | {result} |"


def snakemake(
    folder: str,
    *arguments: str,
    program: list[str] = SNAKEMAKE,
    snakefile: Path = ROOT / "Snakefile",
    **environment: str,
) -> Usage:
    command = [*program, *arguments, "--directory", folder, "--snakefile", str(snakefile)]
    return measured(command, folder, 0, **environment)


def measured(command: list[str], folder: str, /, status: int = 0, **environment: str) -> Usage:
    """Run a command that must end with this status. What it prints goes to the file `console`."""
    started, env = time.monotonic(), os.environ | environment
    with Path(folder, "console").open("w+") as console:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=console, stderr=console)
        with ThreadPoolExecutor() as threads:
            peak = threads.submit(_peak_megabytes, process.pid)
            _, ending, usage = os.wait4(process.pid, 0)
            wall = time.monotonic() - started
    if os.waitstatus_to_exitcode(ending) != status:
        raise SystemExit(Path(folder, "console").read_text())
    return Usage(wall, usage.ru_utime + usage.ru_stime, peak.result())


def _peak_megabytes(pid: int) -> float:
    """Until the process has ended. Memory that its children share with it counts once."""
    peak = 0.0
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        while process.is_running():
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family) / 1e6)
            time.sleep(1)
    return peak


def cold(*arguments: str, compiles: bool = False) -> Usage:
    """Run in an empty folder. If it `compiles`, no compiled code is kept either."""
    with TemporaryDirectory() as folder:
        cache = {"XDG_CACHE_HOME": f"{folder}/cache"} if compiles else {}
        return snakemake(folder, *arguments, **cache)  # type: ignore[arg-type]


def paper(peer: Speed) -> Iterator[str]:
    with TemporaryDirectory() as folder:
        stages = [sys.executable, str(ROOT / "benchmarks/stages.py"), f"{folder}/stages.json"]
        snakemake(folder, "all", "--cores=2", program=stages, XDG_CACHE_HOME=f"{folder}/cache")
        seconds = json.loads(Path(folder, "stages.json").read_text())
        trials = Path(folder).glob("results/trials/**/seed*.csv")
        steps = sum(pd.read_csv(trial, usecols=["steps"])["steps"].sum() for trial in trials)
        idle = min(snakemake(folder, "all", "--cores=8") for _ in range(5))
        (blank := Path(folder, "Snakefile")).write_text("")
        empty = min(snakemake(folder, "--cores=8", snakefile=blank) for _ in range(5))
    yield from ("| Stage of `all` | CPU s |", "|---|---|")
    yield from (
        f"| {stage[0].upper() + stage[1:]} | {time:.1f} |" for stage, time in seconds.items()
    )
    in_turn = sum(time for stage, time in seconds.items() if stage not in FREE_OF_THE_GIL)
    yield f"| Of these, taking turns at the main process's GIL | {in_turn:.1f} |"
    yield from ("", *HEADER)

    def rate(usage: Usage) -> str:
        return f"{steps / usage.cpu / peer.rate:.2f} × JAX's steps per CPU second"

    first = cold("all", "--cores=2", compiles=True)
    cold("all", "--cores=2")  # which fills the usual cache, if that is empty
    two, one = cold("all", "--cores=2"), cold("all", "--cores=1")
    yield first.row("`all`, with an empty cache", rate(first))
    yield two.row("`all`, with compiled code kept", rate(two))
    yield one.row("The same on one core", f"two are {one.wall / two.wall:.2f} × as fast")
    yield idle.row(
        "Nothing to do, best of 5", f"{idle.wall / empty.wall:.2f} × an empty Snakefile's time"
    )


def target(*names: str) -> Iterator[str]:
    """Each is built after those before it, in one folder."""
    yield from HEADER
    with TemporaryDirectory() as folder:
        for name in names:
            usage = snakemake(folder, name, "--cores=2")
            trials, _, size = stored_in(folder)
            disk = f"{trials:,} trial files and {size / 1e6:,.0f} MB so far"
            yield usage.row(f"`{name}`", f"{estimate_in(folder)}; {disk}")


def estimate_in(folder: str) -> str:
    """Quote the CPU time that the last run in a folder said it would take, with compiling."""
    said = Path(folder, "console").read_text()
    found = re.search(r"about ([\d,]+ \w+) of CPU time.*adds about ([\d,]+ \w+)", said)
    return f"estimated at {found[1]} + {found[2]}" if found else ""


def stored_in(folder: str) -> tuple[int, int, int]:
    """Count a folder's trial files, its other files, and the bytes that it takes on disk."""
    paths = list(Path(folder).rglob("*"))
    trials = sum(path.match("seed*.csv") for path in paths)
    others = sum(path.is_file() for path in paths) - trials
    return trials, others, sum(path.stat().st_blocks * 512 for path in paths)


def scale() -> Iterator[str]:
    """Run the largest study that is allowed, with trials so brief that only the workflow counts."""
    yield from HEADER
    with TemporaryDirectory() as folder:
        arguments = _configured(folder, LARGEST)
        yield snakemake(folder, *arguments, "--dry-run").row("A dry run")
        usage = snakemake(folder, *arguments)
        trials, others, size = stored_in(folder)
        found = f"{trials:,} trials and {others} other files, in {size / 1e6:.0f} MB"
        yield usage.row("The whole run", found)
        yield snakemake(folder, *arguments).row("Nothing to do")


def _configured(folder: str, study: dict) -> list[str]:
    """Write a study's config, and give the arguments that build its summary."""
    Path(folder, "s.json").write_text(json.dumps({"studies": {"s": study}}))
    return ["results/studies/s/summary.csv", "--cores=2", "--configfile", "s.json"]
