"""What the questions of `extended` share, and the page of all their answers."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter

from rso.papers.outputs import QUESTIONS, Material
from rso.reports.analysis.study import judged, overall_of
from rso.reports.figures import effects, style
from rso.reports.pages.model import (
    Block,
    Finding,
    Items,
    Page,
    Picture,
    Row,
    Table,
    Text,
    verdict_cell,
)
from rso.reports.pages.supplement import provenance
from rso.reports.pages.wording import (
    WIN_CHANCE,
    chance_in,
    counted,
    interval_in,
    unseen_failures,
    verdict_in_words,
)
from rso.statistics.comparison import Comparison

RSOS = ["rso_stochastic", "rso_deterministic"]
OPENING = ("tuning", "beta", "environments")  # whose headlines open the page

Answer = tuple[Finding, pd.DataFrame, style.Pages]  # in words, in numbers and as a figure


def judge_all(comparisons: Mapping[tuple[str, str], Comparison]) -> pd.DataFrame:
    """Judge a question's comparisons as one family. They go by their (panel, label)."""
    rows = pd.DataFrame(list(comparisons), columns=["panel", "label"])
    return judged(rows.assign(comparison=list(comparisons.values())))


def in_steps(row: Row, ours: str, theirs: str) -> str:
    return verdict_in_words(row["judgement"], ours, theirs, " steps")


def on_average(rows: pd.DataFrame, noun: str, ours: str, theirs: str) -> str:
    return verdict_in_words(overall_of(rows), f"Over {counted(len(rows), noun)}, {ours}", theirs)


def verdicts_table(rows: pd.DataFrame, caption: str, panel: str, label: str) -> Table:
    """Tabulate judged rows, with these headings for their panel and their label."""
    columns = {panel: lambda row: row["panel"], label: lambda row: row["label"]}
    columns |= {"Verdict": verdict_cell, "Win chance": chance_in}
    return Table.of(caption, rows, columns | {"Mean gain": lambda row: interval_in(row, "gain")})


def verdicts_figure(rows: pd.DataFrame, axis: str) -> style.Pages:
    asides = [effects.signed(gain, " steps") for gain in rows["gain"]]
    return effects.forest(rows.assign(axis=axis, aside=asides))


def read_finding(path: str | Path) -> Finding:
    return TypeAdapter(Finding).validate_json(Path(path).read_bytes())


def page(material: Material) -> Page:
    findings = {name: read_finding(material.files[f"extended/{name}.json"]) for name in QUESTIONS}
    seeds = material.scores("sweep").summary["trials"].min()
    blocks: list[Block] = [
        *(Text(findings[name].sentences[0], is_answer=True) for name in OPENING),
        Picture(f"extended/{OPENING[0]}.png", findings[OPENING[0]].caption),
        Text(
            "These studies go beyond the 2019 replication of “A Family of Robust Stochastic "
            "Operators for Reinforcement Learning” (RSO). We know the original paper only through "
            "that replication and its public reviews. Unless a section says otherwise, a score is "
            "the number of steps on MountainCar, where lower is better, under the protocol of the "
            "replication's program and at its defaults."
        ),
        Text(
            f"{WIN_CHANCE} Brackets hold intervals over seeds. The verdicts in one table share a "
            "false discovery rate of 5%. Two methods are equivalent if each is ahead when it gets "
            f"2% of the baseline's score as a head start. {unseen_failures(seeds)}"
        ),
        Items([Text("", each.question, link=each.question) for each in findings.values()]),
        *(
            each.section(None if name == OPENING[0] else f"extended/{name}.png")
            for name, each in findings.items()
        ),
        provenance(material.studies.values()),
    ]
    return Page("What the replication left open", blocks)
