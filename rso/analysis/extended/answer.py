"""What a question is given, what it gives back, and the page of all answers."""

import json
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd
from matplotlib.figure import Figure

from rso.analysis import style
from rso.analysis.pages import render
from rso.analysis.pages.exhibit import Exhibit
from rso.analysis.paper.published import Published
from rso.analysis.statistics import Estimate, estimate
from rso.analysis.study import Study, by_name, read_table, read_yardsticks

K = TypeVar("K")


class Evidence(NamedTuple):
    studies: Mapping[str, Study]
    published: Published
    yardsticks: Mapping[str, float]
    theory: pd.DataFrame | None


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
) -> None:
    evidence = Evidence(
        by_name(summaries),
        Published(published),
        read_yardsticks(yardsticks),
        next(map(read_table, theory), None),
    )
    answer: Answer = import_module(f"{__package__}.{name}").answer(evidence)
    style.save(answer.figure, png, pdf)
    answer.table.to_csv(table, index=False)
    words = {key: getattr(answer, key) for key in ("question", "findings", "caption")}
    Path(text).write_text(json.dumps(words | {"exhibit": answer.exhibit._asdict()}, indent=1))


def write_report(summaries: list[str], answers: list[str], figures: list[str], page: str) -> None:
    sections = [
        json.loads(Path(text).read_bytes()) | {"name": Path(text).stem, "figure": figure}
        for text, figure in zip(answers, figures, strict=True)
    ]
    render.page("extended.html.jinja", page, by_name(summaries).values(), sections=sections)
