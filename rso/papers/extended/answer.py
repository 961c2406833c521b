"""What a question is given, what it gives back, and the page of all answers."""

import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd
from matplotlib.figure import Figure

from rso.learners.setting import Setting
from rso.papers.replication.published import Published
from rso.reports import style
from rso.reports.pages import render
from rso.reports.pages.exhibit import Exhibit
from rso.reports.quick_look import COLUMN, notice, write_table
from rso.reports.study import Summarised, by_name, read_table, read_yardsticks
from rso.statistics.estimates import Estimate, estimate

K = TypeVar("K")


class Evidence(NamedTuple):
    studies: Mapping[str, Summarised]
    published: Published
    yardsticks: Mapping[str, float]
    theory: pd.DataFrame | None
    settings: Mapping[str, Setting]


class Answer(NamedTuple):
    question: str
    findings: list[str]  # the first is the headline
    figure: Figure
    caption: str
    table: pd.DataFrame
    exhibit: Exhibit


def together(contrasts: Mapping[K, pd.Series]) -> dict[K, Estimate]:
    """Estimates whose intervals hold together."""
    return {key: estimate(values, len(contrasts)) for key, values in contrasts.items()}


def worded(found: Estimate, positive: str, negative: str, unclear: str) -> str:
    return {1: positive, -1: negative, 0: unclear}[found.sign]


def columns(found: Estimate, name: str) -> dict[str, float]:
    return {name: found.mean, f"{name}_ci_low": found.low, f"{name}_ci_high": found.high}


def write(
    name: str,
    summaries: list[str],
    published: str,
    yardsticks: str,
    theory: list[str],
    png: str,
    pdf: str,
    table: str,
    text: str,
    settings: Mapping[str, Setting],
) -> None:
    evidence = Evidence(
        by_name(summaries),
        Published(published),
        read_yardsticks(yardsticks),
        next(map(read_table, theory), None),
        settings,
    )
    scale = min((study.scale for study in evidence.studies.values()), default=1.0)
    answer: Answer = import_module(f"{__package__}.{name}").answer(evidence)
    style.save(answer.figure, png, pdf, scale)
    write_table(answer.table, table, scale)
    words = {COLUMN: notice(scale)} if scale < 1 else {}
    words |= {key: getattr(answer, key) for key in ("question", "findings", "caption")}
    Path(text).write_text(json.dumps(words | {"exhibit": answer.exhibit._asdict()}, indent=1))


def write_report(summaries: list[str], answers: list[str], figures: list[str], page: str) -> None:
    sections = [
        json.loads(Path(text).read_bytes()) | {"name": Path(text).stem, "figure": figure}
        for text, figure in zip(answers, figures, strict=True)
    ]
    render.page(
        "papers/extended/extended.html.jinja", page, by_name(summaries).values(), sections=sections
    )
