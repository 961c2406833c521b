"""What a question is given, what it gives back, and the page of all answers.

Each sentence of an answer states one effect with its interval, or a fixed fact about the method.
"""

import json
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rso.learners.setting import Setting
from rso.papers.replication.published import Published
from rso.reports import effects, style, verdicts
from rso.reports.finding import Finding
from rso.reports.pages import render
from rso.reports.quick_look import COLUMN, notice, write_table
from rso.reports.study import Summarised, by_name, read_table, read_yardsticks

RSOS = ["rso_stochastic", "rso_deterministic"]
STEPS = " steps"
OPENING = ("tuning", "beta", "environments")  # whose first sentences open the page


class Evidence(NamedTuple):
    studies: Mapping[str, Summarised]
    published: Published
    yardsticks: Mapping[str, float]
    tables: Mapping[str, pd.DataFrame]  # other results, by the stem of their file
    settings: Mapping[str, Setting]
    looks: Sequence[int] = ()  # of the study that adds seeds to claims


def against_bellman(study: Summarised) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Judge a study that has one setting of each operator on each task: by task, and overall."""
    others = study.summary[study.summary["operator"] != "bellman"]
    pairs = [
        (row.folder, str(study.find(operator="bellman", task=row.task)))
        for row in others.itertuples()
    ]
    return verdicts.judged(study, pairs, verdicts.Criteria([study.summary["trials"].min()]))


def clearest(gains: pd.DataFrame) -> pd.Series:
    """Pick the effect whose interval lies furthest from zero, or else the largest."""
    distances = pd.concat([gains["ci_low"], -gains["ci_high"]], axis=1).max(axis=1)
    keys = pd.DataFrame({"distance": distances.clip(lower=0), "size": gains["gain"].abs()})
    return gains.loc[keys.sort_values(list(keys), ascending=False).index[0]]


def of_effects(
    question: str, sentences: list[str], gains: pd.DataFrame, caption: str, headings: list[str]
) -> Finding:
    """Make a finding whose table and picture are these effects, by their panel and label."""
    exhibit = effects.exhibit(gains, caption, *headings)
    return Finding(question, sentences, gains, exhibit, caption, partial(effects.draw, gains))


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
    """Answer the question of the module `name`, as a figure, a table and text."""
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
    finding: Finding = import_module(f"{__package__}.{name}").answer(evidence)
    assert finding.draw
    style.save(finding.draw(), png, pdf, scale)
    write_table(finding.table, table, scale)
    words = {COLUMN: notice(scale)} if scale < 1 else {}
    Path(text).write_text(json.dumps(words | finding.in_words(), indent=1))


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
