"""results/sutton_barto.html, with its figures and its table."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rso import spreadsheet
from rso.keys import as_word
from rso.papers.sutton_barto import figures
from rso.papers.sutton_barto.measures import FIGURES, STANDARD_ERRORS, beside, measured
from rso.reports import style
from rso.reports.pages import render
from rso.reports.pages.exhibit import Exhibit
from rso.reports.quick_look import write_table
from rso.reports.study import by_name
from rso.storage import store
from rso.storage.trial import Trial
from rso.storage.trial_file import numbers_in

_MEASURES = {
    "cliff": "Cliff: return while it first learns",
    "limit": "Cliff: return in the long run",
    "bias": "Maximisation bias: % left in episode {at:g}",
    "tiles": "MountainCar: steps while it first learns",
    "our_track": "The same on gymnasium's track",
}


def write(
    summaries: list[str],
    outside: str,
    trials: Mapping[str, list[list[Trial]]],
    pngs: list[str],
    pdfs: list[str],
    table: str,
    page: str,
) -> None:
    studies = by_name(summaries).values()
    scale = min(study.scale for study in studies)
    ours = [
        measured(figure, group[0].setting.keys, _training(group))
        for figure, (study, _) in FIGURES.items()
        for group in trials[study]
    ]
    theirs = read_outside(outside)
    compared = beside(ours, theirs)
    write_table(compared, table, scale)
    for png, pdf in zip(pngs, pdfs, strict=True):
        draw = getattr(figures, Path(png).stem)
        style.save(draw(pd.concat(ours, ignore_index=True), compared), png, pdf, scale)
    exhibit = Exhibit.of(
        "Our means with 95% intervals, beside each outside value.",
        ["Measure", "Method", "α", "Ours", "Outside", "Source", "Tolerance", "Agrees"],
        map(_row, compared.to_dict("records")),
    )
    render.page(
        "papers/sutton_barto/page.html.jinja",
        page,
        studies,
        answer=answer(compared, scale),
        figures={Path(png).stem: png for png in pngs},
        exhibit=exhibit,
        standard_errors=STANDARD_ERRORS,
    )


def read_outside(path: str) -> pd.DataFrame:
    words, numbers = ["figure", "operator", "double"], ["lambda", "alpha", "value"]
    optional = ["at", "runs", "sd", "rounding"]
    sheet = spreadsheet.read(path, [*words, "source", *numbers, *optional])
    columns = {name: sheet.cells[name].map(as_word) for name in words}
    is_exact = sheet.cells["runs"].str.lower() == "inf"
    sheet.cells.loc[is_exact, "runs"] = ""
    columns |= {name: sheet.numbers(name, name in optional) for name in [*numbers, *optional]}
    columns["runs"] = columns["runs"].mask(is_exact, float("inf"))
    table = sheet.cells.assign(**columns).reset_index(drop=True)
    return table.assign(double=table["double"].isin(["true", "yes", "1"]))


def answer(compared: pd.DataFrame, scale: float) -> str:
    if scale < 1:
        return "A quick look cannot tell, because the outside values come from longer runs."
    misses = len(compared) - int(compared["agrees"].sum())
    if not misses:
        return f"Yes. All {len(compared)} outside values agree with ours."
    verb = "does" if misses == 1 else "do"
    return f"Not everywhere. {misses} of the {len(compared)} outside values {verb} not agree."


def _training(trials: list[Trial]) -> Iterator[pd.DataFrame]:
    for trial in trials:
        episodes, trained = numbers_in(store.read(trial)[0])
        yield pd.DataFrame(episodes)[:trained]


def _row(row: Mapping[str, Any]) -> list[str]:
    ours = "{ours:.1f} ({ci_low:.1f} to {ci_high:.1f})" if row["seeds"] > 1 else "{ours:.1f}"
    numbers = [text.format(**row).replace("-", "−") for text in ("{alpha:g}", ours, "{value:g}")]
    known = row["seeds"] > 1
    verdict = [f"±{row['tolerance']:.1f}", "yes" if row["agrees"] else "no"] if known else ["", ""]
    measure = _MEASURES[row["figure"]].format(**row)
    return [measure, figures.method_of(row), *numbers, row["source"], *verdict]
