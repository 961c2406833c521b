"""What can be built from a study, and the one function that saves any output.

To add an output, write a function that takes an `Analysis`, and list it in `STUDY_OUTPUTS`.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import pandas as pd

from rso.reports.analysis.study import TYPED_COLUMNS, StudyFiles
from rso.spreadsheet import QUICK_LOOK, notice, write_table

_FORMULA = r"^(?=[=+@\t\r]|-(?![\d.]+(e[-+]?\d+)?$))"  # where a spreadsheet would run a cell


class Output(NamedTuple):
    """A function, and the files that take what it gives: one value, or a tuple of one for each.

    A .csv takes a pandas table, and a .png the pages of a figure, which also go into a .pdf.
    A .html or .tex takes a page or a part of one, and a .json any dataclass.

    Attributes:
        function: As `module:name`, since most modules are slow to import.
        needs: Files that it reads, besides the scores.
        takes: Further arguments, which the workflow supplies by these names.
        studies: For an output of a paper, those whose scores it reads.
        requires: For an output of a study, a key or a property that the study must have.
    """

    function: str
    files: Sequence[str]
    needs: Sequence[str] = ()
    takes: Sequence[str] = ()
    studies: Sequence[str] = ()
    requires: str = ""


_TABLES, _FIGURES, _PAGES = "rso.reports.analysis", "rso.reports.figures", "rso.reports.pages"
STUDY_OUTPUTS = {
    "verdicts": Output(f"{_TABLES}.tables:verdicts", ["verdicts.csv"], requires="versus"),
    "overall": Output(f"{_TABLES}.tables:overall", ["overall.csv"], requires="versus"),
    "tuning": Output(f"{_TABLES}.tables:effort", ["tuning.csv"]),
    "effects": Output(f"{_FIGURES}.effects:effects", ["effects.png"]),
    "curves": Output(f"{_FIGURES}.curves:curves", ["curves.png"]),
    "curves_by_steps": Output(f"{_FIGURES}.curves:curves_by_steps", ["curves_by_steps.png"]),
    "snapshots": Output(
        f"{_FIGURES}.curves:snapshots", ["snapshots.csv", "snapshots.png"], takes=["trials"]
    ),
    "planes": Output(f"{_FIGURES}.planes:planes", ["planes.png"], takes=["trials"]),
    "gains": Output(f"{_FIGURES}.sensitivity:gains", ["gains.csv", "gains.png"], requires="versus"),
    "sensitivity": Output(
        f"{_FIGURES}.sensitivity:sensitivity", ["sensitivity.csv", "sensitivity.png"]
    ),
    "searches_figure": Output(
        f"{_FIGURES}.sensitivity:searches", ["searches.png"], requires="is_tuned"
    ),
    "aggregate": Output(f"{_FIGURES}.effects:aggregate", ["aggregate.csv", "aggregate.png"]),
    "table": Output(f"{_PAGES}.study_tables:for_a_paper", ["table.tex"]),
    "supplement": Output(f"{_PAGES}.supplement:supplement", ["supplement.tex"], takes=["origin"]),
    "report": Output(f"{_PAGES}.study_page:page", ["report.html"], takes=["figures", "origin"]),
    "answer": Output(f"{_PAGES}.questions:brief", ["answer.json", "answer.tex"]),
}


def with_pdfs(files: Sequence[str]) -> list[str]:
    return [*files, *(file.removesuffix("png") + "pdf" for file in files if file.endswith(".png"))]


def build(output: Output, folder: Path, scale: float, width: float, **arguments: Any) -> None:
    """Call an output's function, and save what it gives in a folder. `width` is of its figures."""
    from rso.reports.figures import style  # matplotlib is slow to import

    with style.at_width(width):
        made = resolve_name(output.function)(**arguments)
        for file, value in zip(
            output.files, made if len(output.files) > 1 else [made], strict=True
        ):
            save(value, folder / file, scale)


def build_for_study(output: Output, files: StudyFiles, width: float, **takes: Any) -> None:
    study = files.read()
    build(output, Path(files.directory), study.scores.scale, width, study=study, **takes)


def save(value: Any, path: Path, scale: float) -> None:
    """Write a table, a figure or a page, by the path's suffix. Each says if it is a quick look."""
    from rso.reports.figures import style
    from rso.reports.pages import render

    match path.suffix:
        case ".csv":
            write_table(_as_text(value.drop(columns=TYPED_COLUMNS, errors="ignore")), path, scale)
        case ".png":
            style.save(value, path, scale)
        case ".html":
            path.write_text(render.as_html(value, path.parent, scale), encoding="utf-8")
        case ".tex":
            path.write_text(render.as_latex(value, scale), encoding="utf-8")
        case ".json":
            mark = {QUICK_LOOK: notice(scale)} if scale < 1 else {}
            path.write_text(json.dumps(mark | asdict(value), indent=1), encoding="utf-8")


def _as_text(rows: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    rows = rows.replace(_FORMULA, "'", regex=True)
    return rows.set_axis(rows.columns.str.replace(_FORMULA, "'", regex=True), axis=1)
