"""results/studies/<name>/report.html: one study's answer, and all that it rests on."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from rso.reports import supplement, tuning
from rso.reports.blindness import blind_spots
from rso.reports.pages import render, study_answer, study_tables
from rso.reports.study import Summarised, read_table
from rso.reports.wording import range_of
from rso.statistics.design import Stage


class Contents(NamedTuple):
    """What a page is made from. A table that a study lacks is empty."""

    study: Summarised
    search: Summarised  # that it goes back to, or else the study itself
    stages: Sequence[Stage]
    one_setting: bool
    aggregate: pd.DataFrame
    verdicts: pd.DataFrame = pd.DataFrame()
    overall: pd.DataFrame = pd.DataFrame()
    comparisons: pd.DataFrame = pd.DataFrame()
    chosen: pd.DataFrame = pd.DataFrame()
    gains: pd.DataFrame = pd.DataFrame()


def notes(contents: Contents) -> Iterator[str]:
    """Say how the methods were tuned, and what to bear in mind."""
    study, effort = contents.study, tuning.table(contents.search)
    chosen = study.summary if study.is_tuned else contents.chosen
    yield from blind_spots(study.summary)
    yield from study_answer.how_it_was_tuned(study, effort, contents.stages, contents.one_setting)
    yield from study_answer.unfairness(study, effort)
    if "tied" in chosen:
        yield from study_answer.ties(chosen)
    if len(contents.verdicts):
        yield from study_answer.cautions(contents.verdicts)


def sections(contents: Contents, figures: Mapping[str, str]) -> dict[str, Any]:
    """Give the values for the template, except those that only trial files can give."""
    study, search, verdicts = contents.study, contents.search, contents.verdicts
    is_judged, has_tasks = len(verdicts) > 0, study.summary["task"].nunique() > 1
    return {
        "answer": study_answer.opening(study, verdicts, contents.overall),
        "notes": list(notes(contents)),
        "edges": study_answer.at_the_edge(tuning.edges(study, search)) if contents.stages else [],
        "figures": figures,
        "has_gains": len(contents.gains) > 0,
        "overall": study_tables.overall(contents.overall) if is_judged and has_tasks else None,
        "verdicts": study_tables.verdicts(study, verdicts) if is_judged else None,
        "scores": study_tables.scores(study, search),
        "tried": study_tables.tried(search),
        "differences": None if is_judged else study_tables.differences(study, contents.comparisons),
        "aggregate": study_tables.aggregate(contents.aggregate) if has_tasks else None,
    }


def write(
    summary: str,
    search: str,
    page: str,
    stages: Sequence[Stage],
    one_setting: Sequence[bool],
    origin: supplement.Origin,
    **files: str,
) -> None:
    """Write the page. `files` has its figures, and its tables by their names in `Contents`."""
    study, searched = Summarised(summary), Summarised(search)
    tables = {name: read_table(files.pop(name)) for name in files.keys() & set(Contents._fields)}
    breaches = study.summary.dropna(subset="beta_breach").drop_duplicates(["operator", "beta"])
    render.page(
        "study.html.jinja",
        page,
        {each.name: each for each in (searched, study)}.values(),
        title=f"The study {study.name}",
        training=_training(study.summary),
        breaches=breaches.to_dict("records"),
        appendix=supplement.sections(study, searched, origin),
        **sections(Contents(study, searched, stages, any(one_setting), **tables), files),
    )


def _training(summary: pd.DataFrame) -> str:
    lengths = [
        f"{range_of(counts.astype(int))} {unit}"
        for unit in ("episodes", "steps")
        if len(counts := summary[f"train_{unit}"].dropna())
    ]
    return (
        f"A trial trains for {' or '.join(lengths)}. Its score is the mean of "
        f"{range_of(summary['test_episodes'])} test episodes."
    )
