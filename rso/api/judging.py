"""`rso.judge`: verdicts on scores that other code made."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from rso.api import outside
from rso.errors import RsoError
from rso.reports import aggregate, effects, replays, sensitivity, style, table, tuning, verdicts
from rso.reports.looks import Look
from rso.reports.pages import render, study_answer, study_page
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.statistics.design import Candidate, Search, Stage


@dataclass(frozen=True)
class Judged:
    """What `rso.judge` found."""

    FILES = ("verdicts.csv", "overall.csv", "summary.csv", "aggregate.csv")

    answer: str  # in a few sentences
    verdicts: pd.DataFrame = field(repr=False)
    overall: pd.DataFrame = field(repr=False)
    summary: pd.DataFrame = field(repr=False)
    notes: list[str] = field(repr=False)
    _contents: study_page.Contents = field(repr=False)

    def save(self, folder: str | Path) -> Path:
        """Write the tables, figures and page into a folder, and give the page's path."""
        folder, contents = Path(folder), self._contents
        study, tables = (
            contents.study,
            [self.verdicts, self.overall, self.summary, contents.aggregate],
        )
        drawn = {
            "effects": effects.of_study(study, contents.verdicts),
            "aggregate": aggregate.draw(study, contents.aggregate, {}),
            "sensitivity": sensitivity.draw(sensitivity.table(contents.search)),
        }
        pngs = {name: str(folder / f"{name}.png") for name in drawn}
        try:
            folder.mkdir(parents=True, exist_ok=True)
            for name, rows in zip(self.FILES, tables, strict=True):
                write_table(_as_text(rows), folder / name, scale=1)
            for name, figure in drawn.items():
                style.save(figure, pngs[name], str(folder / f"{name}.pdf"), scale=1)
            text = table.of_study(study, contents.comparisons, contents.verdicts)
            (folder / "table.tex").write_text(text, "utf-8")
            values = study_page.sections(contents, pngs | {"profile": pngs["aggregate"]})
            values |= {"title": "Verdicts", "training": "", "breaches": [], "appendix": []}
            render.page("study.html.jinja", folder / "report.html", [], **values)
        except OSError as error:
            raise RsoError(f"cannot write {error.filename}: {error.strerror}") from None
        return folder / "report.html"


def _as_text(rows: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    formula = r"^(?=[=+@\t\r]|-(?![\d.]+(e[-+]?\d+)?$))"
    rows = rows.replace(formula, "'", regex=True)
    return rows.set_axis(rows.columns.str.replace(formula, "'", regex=True), axis=1)


def judge(
    scores: pd.DataFrame | str | Path,
    *,
    versus: str,
    tune_on: int = 4,
    better: str | Mapping[str, str] = "higher",
    floor: float | Mapping[str, float] | None = None,
    margin: float | Mapping[str, float] | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: str | list[str] | None = None,
) -> Judged:
    """Judge each method against `versus`, as a search on `tune_on` seeds would tune them.

    `scores` has the columns `method`, `task`, `seed` and `score`, or `columns` says what they are
    called there. Any other column is a hyperparameter, unless it is named under `ignore`.
    """
    if isinstance(tune_on, bool) or not isinstance(tune_on, int) or tune_on < 1:
        raise RsoError(f"tune_on = {tune_on!r}: must be a whole number from 1 up")
    runs = outside.read(
        scores, columns or {}, [ignore] if isinstance(ignore, str) else ignore or []
    )
    versus = outside.one_of(runs.table["method"], versus, "versus")
    margins = outside.by_task(runs, "margin", margin)
    tried = outside.summarised(runs, outside.by_task(runs, "better", better), floor)
    stages = [Stage(tune_on)] if tried.summary.duplicated(["task", "method"]).any() else []

    # Tasks can have other numbers of seeds, and each gets one look at all of its own.
    pairs, histories, tables = [], [], []
    for task, rows in tried.summary.groupby("task", sort=False):
        entries = {
            method: tuple(Candidate(folder, ((folder,),)) for folder in own)
            for method, own in rows.groupby("method", sort=False)["folder"]
        }
        if versus not in entries:
            raise RsoError(f"versus: {versus} must run on every task, but does not on {task}")
        search, looks = Search([Stage(tune_on)], list(entries.values())), [rows["trials"].max()]
        outside.check_seeds(tried, replays.tuned_in(tried, search, looks))
        tables.append(replays.table(tried, search, looks))
    found = pd.concat(tables)
    summary = replays.winners(tried.summary, found) if stages else tried.summary
    study = Summarised.of_tables(summary, tried.scores.loc[summary["folder"]].reset_index(), found)
    for task, rows in summary.groupby("task", sort=False):
        folders = rows.set_index("method")["folder"]
        own = [(folder, folders[versus]) for folder in folders.drop(versus)]
        pairs += own
        histories += verdicts.Criteria([rows["trials"].max()], margins.get(task)).histories(
            study, own
        )
    if not pairs:
        raise RsoError(f"versus: there is no other method than {versus} to judge")
    return _judged(study, tried, stages, *verdicts.of_histories(study, pairs, histories))


def _judged(
    study: Summarised,
    tried: Summarised,
    stages: list[Stage],
    rows: pd.DataFrame,
    overall: pd.DataFrame,
) -> Judged:
    across, versus = aggregate.table(study, tried, {}), rows["versus"].iloc[0]
    alike = study.summary.groupby("trials")  # in their number of seeds
    pairs = pd.concat(study.compared(own, versus, None) for _, own in alike)
    contents = study_page.Contents(study, tried, stages, False, across, rows, overall, pairs)
    for unfair in study_answer.unfairness(study, tuning.table(tried)):
        warnings.warn(unfair, stacklevel=3)
    ours = ["operator", "environment", "learner", "scored_by", "task_name", "versus_method"]
    ours += ["folder", "versus_folder", "environment_name", *Look._fields]
    first = ["method", "task", "verdict"]
    shown = rows[[*first, *rows.columns.drop(first)]]
    answer = " ".join(study_answer.of_verdicts(rows, overall))
    shown, overall, summary = (
        each.drop(columns=ours, errors="ignore") for each in (shown, overall, study.summary)
    )
    return Judged(answer, shown, overall, summary, list(study_page.notes(contents)), contents)
