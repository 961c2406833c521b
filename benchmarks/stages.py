"""Run Snakemake in this process, and split its CPU time into stages.

python benchmarks/stages.py TIMES.json SNAKEMAKE_ARGUMENTS...
"""

import json
import sys
import threading
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

# The innermost stage gets the time. What no stage claims is Snakemake's.
STAGES = {
    "compiling": ["numba.core.dispatcher:Dispatcher.compile"],
    "learning": ["rso.learners.trials:run"],
    "writing": ["rso.store.shelf:save"],
    "reading": ["rso.reports.summary:reduced"],
    "drawing": ["rso.reports.curves:write", "rso.reports.style:save"],
    "yardsticks, statistics and report": [
        "rso.papers.yardsticks:write",
        "rso.reports.summary:write",
        "rso.papers.replication.tables:write",
        "rso.papers.replication.judging:write",
        "rso.papers.replication.latex:write",
        "rso.papers.replication.report:write",
    ],
}

spent: list[tuple[str, float]] = []
thread = threading.local()


def timed(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        claimed, started = getattr(thread, "claimed", 0.0), time.thread_time()
        thread.claimed = 0.0
        try:
            return function(*arguments, **keywords)
        finally:
            seconds = time.thread_time() - started
            spent.append((stage, seconds - thread.claimed))
            thread.claimed = claimed + seconds

    return wrapper


def main(output: str, *arguments: str) -> None:
    snakemake = resolve_name("snakemake.cli:main")
    for stage, names in STAGES.items():
        for name in names:
            module, _, attribute = name.replace(":", ".").rpartition(".")
            owner = resolve_name(module)
            setattr(owner, attribute, timed(stage, getattr(owner, attribute)))
    times = {"start-up and imports": time.process_time()} | dict.fromkeys(STAGES, 0.0)
    try:
        snakemake(list(arguments))
    finally:
        for stage, seconds in spent:
            times[stage] += seconds
        times["scheduling"] = time.process_time() - sum(times.values())
        Path(output).write_text(json.dumps(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
