# What rules share: the names of a study's files, and the way to call rso.

import threading
import time
import traceback
from pathlib import Path
from pkgutil import resolve_name

from rso.errors import RsoError

IMPORTING = threading.Lock()

# One analysis job at a time. Matplotlib is not thread-safe, and two would only share the GIL.
workflow.register_resource("analysts", 1)


def summaries(*studies):
    return expand("results/studies/{study}/summary.csv", study=studies)


def details(*studies):
    """The files that analysis finds beside a summary."""
    return expand("results/studies/{study}/{name}.csv", study=studies, name=["scores", "curves"])


@refusing()
def parent_summary(wildcards):
    PLAN.candidates(wildcards.study)
    if not (parent := CONFIG.studies[wildcards.study].parent):
        raise RsoError(f"studies.{wildcards.study} has no best_of or closest_of to choose from")
    return f"results/studies/{parent}/summary.csv"


@refusing()
def yardsticks_if_mountain_car(wildcards):
    environments = {setting.environment.engine for setting in PLAN.candidates(wildcards.study)}
    return {"yardsticks": "results/yardsticks.csv"} if "mountain_car" in environments else {}


def figure(stem, category, caption=None):
    """A figure's outputs: a PNG, which `snakemake --report` shows with its caption, and a PDF."""
    caption = f"../report/{caption or Path(stem).name}.rst"
    return {"png": report(f"{stem}.png", caption, category), "pdf": f"{stem}.pdf"}


def call(function, log, *files, **arguments):
    """Run a function of rso as a job. Its module is imported only now, as some are slow to load.

    A rule's named inputs and outputs become keyword arguments. Those without a name do not.
    """
    started = time.monotonic()
    with IMPORTING:
        job = resolve_name(function)
    for named in files:
        arguments |= dict(named.items())
    try:
        job(**arguments)
    except Exception as error:
        Path(log[0]).write_text(traceback.format_exc(), encoding="utf-8")
        if isinstance(error, RsoError | OSError):
            raise WorkflowError(str(error)) from None
        raise
    Path(log[0]).write_text(f"{function} took {time.monotonic() - started:.3f} s\n")
