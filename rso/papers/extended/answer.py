"""What a question is given, what it gives back, and the page of all answers."""

import json
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from rso.learners.setting import Setting
from rso.papers.replication.published import Published
from rso.reports import style, verdicts
from rso.reports.pages import render
from rso.reports.pages.exhibit import Exhibit
from rso.reports.quick_look import COLUMN, notice, write_table
from rso.reports.study import Summarised, by_name, read_table, read_yardsticks
from rso.reports.wording import with_interval
from rso.statistics.estimates import Estimate
from rso.statistics.verdicts import BETTER, EQUIVALENT, WORSE

RSOS = ["rso_stochastic", "rso_deterministic"]
OPENING = ("tuning", "environments", "claims")  # whose first sentences open the page


class Evidence(NamedTuple):
    studies: Mapping[str, Summarised]
    published: Published
    yardsticks: Mapping[str, float]
    tables: Mapping[str, pd.DataFrame]  # other results, by the stem of their file
    settings: Mapping[str, Setting]
    looks: Sequence[int] = ()  # of the study that adds seeds to claims


class Answer(NamedTuple):
    question: str
    findings: list[str]  # the first is the headline
    draw: Callable[[], Figure]
    caption: str
    table: pd.DataFrame
    exhibit: Exhibit


def standing(row: Mapping[str, Any], baseline: str = "Bellman") -> str:
    """A row of gains in steps, as the rest of a sentence."""
    gain = Estimate(row["mean"], row["low"], row["high"], 0)
    if pd.isna(gain.mean):
        return f"cannot be compared with {baseline}, as a trial diverged"
    return {
        BETTER: f"beats {baseline} by {with_interval(gain)} steps",
        WORSE: f"trails {baseline} by {with_interval(gain.times(-1))} steps",
        EQUIVALENT: f"is equivalent to {baseline}",
    }.get(row["verdict"], f"is not clearly different from {baseline}")


def against_bellman(study: Summarised) -> pd.DataFrame:
    """The verdicts of a study that has one setting of each operator on each task."""
    others = study.summary[study.summary["operator"] != "bellman"]
    pairs = [
        (row.folder, study.find(operator="bellman", task=row.task)) for row in others.itertuples()
    ]
    return verdicts.table(study, pairs, "bellman", [study.summary["trials"].min()])[
        verdicts.COLUMNS
    ]


def write(
    name: str,
    summaries: list[str],
    published: str,
    yardsticks: str,
    tables: list[str],
    png: str,
    pdf: str,
    table: str,
    text: str,
    settings: Mapping[str, Setting],
    looks: Sequence[int],
) -> None:
    others = {Path(path).stem: read_table(path) for path in tables}
    evidence = Evidence(
        by_name(summaries),
        Published(published),
        read_yardsticks(yardsticks),
        others,
        settings,
        looks,
    )
    scale = min((study.scale for study in evidence.studies.values()), default=1.0)
    answer: Answer = import_module(f"{__package__}.{name}").answer(evidence)
    style.save(answer.draw(), png, pdf, scale)
    write_table(answer.table, table, scale)
    words = {COLUMN: notice(scale)} if scale < 1 else {}
    words |= {key: getattr(answer, key) for key in ("question", "findings", "caption")}
    Path(text).write_text(json.dumps(words | {"exhibit": answer.exhibit._asdict()}, indent=1))


def write_report(summaries: list[str], answers: list[str], figures: list[str], page: str) -> None:
    sections = {
        Path(text).stem: json.loads(Path(text).read_bytes()) | {"figure": figure}
        for text, figure in zip(answers, figures, strict=True)
    }
    render.page(
        "papers/extended/extended.html.jinja",
        page,
        by_name(summaries).values(),
        sections=sections,
        opening=[sections[name] for name in OPENING],
    )
