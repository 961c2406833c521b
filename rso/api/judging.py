"""`rso.judge`: verdicts on scores that other code made. `rso.compare` shares its result."""

import html
import warnings
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from rso.errors import RsoError, suggestion
from rso.outside import files, points
from rso.outside.curves import JUDGED_BY, Curves
from rso.outside.options import by_task, one_of, references
from rso.outside.scores import as_scores, doubts_about, with_best_settings
from rso.reports.analysis import tables
from rso.reports.analysis.names import Appearance
from rso.reports.analysis.scores import METHOD_ON_TASK
from rso.reports.analysis.study import TYPED_COLUMNS, Analysis, Design
from rso.reports.outputs import STUDY_OUTPUTS, build, save, with_pdfs
from rso.reports.pages import study_answer
from rso.statistics.selection import Stage
from rso.studies.config import FIGURE_WIDTH, FIGURE_WIDTHS
from rso.studies.contests import MAX_COMPARISONS

TABLES = ("verdicts", "overall", "summary")

_INTERNAL_COLUMNS = ["operator", "operator_name", "environment", "environment_name", "learner"]
_INTERNAL_COLUMNS += ["scored_by", "task_name", "versus_method", "folder", "versus_folder"]
_INTERNAL_COLUMNS += [*Appearance._fields, *TYPED_COLUMNS]

References = tuple[float, float] | Mapping[str, tuple[float, float]] | str | Path


@dataclass(frozen=True)
class Judged:
    """Verdicts, with what they rest on. A notebook displays the answer and the main figure."""

    answer: str  # in a few sentences
    verdicts: pd.DataFrame = field(repr=False)
    overall: pd.DataFrame = field(repr=False)
    summary: pd.DataFrame = field(repr=False)
    notes: list[str] = field(repr=False)
    files: list[str] = field(repr=False)  # the names of those that `save` writes
    _write: Callable[[Path, float], None] = field(repr=False)  # into a folder, at a figure width
    _width: float = field(default=FIGURE_WIDTH, repr=False)
    _study: Analysis | None = field(default=None, repr=False)  # of scores that were judged here

    def save(self, folder: str | Path, figure_width: float | None = None) -> Path:
        """Write the tables, figures and page into a folder, and give the page's path."""
        folder, (least, most) = Path(folder), FIGURE_WIDTHS
        width = self._width if figure_width is None else figure_width
        if not least <= width <= most:
            raise RsoError(f"figure_width = {width:g}: give {least} to {most} inches")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._write(folder, width)
        except OSError as error:
            raise RsoError(f"cannot write {error.filename}: {error.strerror}") from None
        return folder / "report.html"

    @cached_property
    def _figure(self) -> bytes:
        with TemporaryDirectory() as folder:
            return self.save(folder).with_name("effects.png").read_bytes()

    def _repr_html_(self) -> str:
        source = f"data:image/png;base64,{b64encode(self._figure).decode()}"
        return f'<p>{html.escape(self.answer)}</p><img src="{source}" width="700" alt="Verdicts">'


def for_users(rows: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns that only rso needs, and put those that name a row first."""
    rows = rows.drop(columns=_INTERNAL_COLUMNS, errors="ignore").reset_index(drop=True)
    first = list(rows.filter(["method", "task", "verdict"]))
    return rows[[*first, *rows.columns.drop(first)]]


def _result_of(study: Analysis) -> Judged:
    shown = list(map(for_users, (tables.verdicts(study), study.overall, study.scores.summary)))
    figures = ["effects", "aggregate", *["sensitivity"] * bool(study.tried.swept)]
    csv_files = dict(zip(TABLES, shown, strict=True))
    if (curves := study.scores.curves) is not None:
        figures.append("curves")
        csv_files["curves"] = for_users(curves.join(study.scores.summary[METHOD_ON_TASK], "folder"))
    outputs = [STUDY_OUTPUTS[name] for name in (*figures, "table")]
    page = STUDY_OUTPUTS["report"]

    def write(folder: Path, width: float) -> None:
        for name, rows in csv_files.items():
            save(rows, folder / f"{name}.csv", scale=1)
        for output in outputs:
            build(output, folder, 1, width, study=study)
        build(page, folder, 1, width, study=study, figures=figures, origin=None)

    written = [f"{name}.csv" for name in csv_files]
    written += [file for output in (*outputs, page) for file in with_pdfs(output.files)]
    answer, (verdicts, overall, summary) = " ".join(study_answer.answer(study)), shown
    notes = study_answer.notes(study)
    return Judged(answer, verdicts, overall, summary, notes, written, write, _study=study)


def judge(
    scores: pd.DataFrame | str | Path | Sequence[str | Path],
    *,
    versus: str,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, Any] | None = None,
    tuned: str | Sequence[str] = (),
    ignore: str | Sequence[str] | None = None,
    tune_on: int = 4,
    judge_by: str = "score",
    last: int | None = None,
    at: float | Mapping[str, float] | None = None,
    better: str | Mapping[str, str] = "higher",
    floor: float | Mapping[str, float] | None = None,
    margin: float | Mapping[str, float] | None = None,
    reference_scores: References | None = None,
) -> Judged:
    """Judge each method against a baseline, on each task and overall. See docs/judge.md.

    Args:
        scores: A table, or one or more paths, which may have wildcards such as `{method}`. The
            columns are `score`, and any of `method`, `task`, `seed` and `step`.
        versus: The baseline.
        columns: What the scores call those five columns, as in `{"score": "reward"}`.
        where: The value, or the list of values, that a column must have for a row to count.
        tuned: The columns that are hyperparameters.
        ignore: Columns that differ between runs and mean nothing, such as a duration.
        tune_on: How many seeds a search would use to pick among a method's settings.
        judge_by: `score` at one step, or the `area` under the curve up to it.
        last: How many of a curve's points make a score. By default 1, or 100 training episodes.
        at: The step to judge. This and the next four take one value, or one for each task.
        better: `higher` or `lower`.
        floor: What a diverged run counts as in a mean. By default, the worst score of the two.
        margin: The difference that counts as none. By default, 2% of the baseline's score.
        reference_scores: The two scores that count as 0 and 1 in the aggregate, or a CSV file.
    """
    for name, count in {"tune_on": tune_on, "last": 1 if last is None else last}.items():
        if isinstance(count, bool) or not isinstance(count, int) or count < 1:
            raise RsoError(f"{name} = {count!r}: must be a whole number from 1 up")
    if judge_by not in JUDGED_BY:
        raise RsoError(f"judge_by = {judge_by!r}: {suggestion(str(judge_by), JUDGED_BY)}")
    wanted = {column: _as_list(values) for column, values in (where or {}).items()}
    layout = points.Layout(columns or {}, _as_list(tuned), _as_list(ignore), wanted)
    sources = scores if isinstance(scores, pd.DataFrame) else files.find(_as_list(scores))
    found = points.read(sources, layout)
    runs, tasks = found.table, list(found.table["task"].unique())
    versus = _baseline(runs, versus)
    directions, floors = by_task(tasks, "better", better), by_task(tasks, "floor", floor)
    margins, scale = (
        by_task(tasks, "margin", margin),
        references(tasks, reference_scores, directions),
    )

    curves, caveats = None, []
    if "step" in runs:
        curves = Curves(found, by_task(tasks, "at", at), judge_by, last)
        runs, caveats = curves.scored_runs(), [curves.basis()]
    elif at is not None or last or judge_by != "score":
        raise RsoError(
            "at, last and judge_by need curves; name their steps with --columns step=NAME"
        )
    tried = as_scores(runs, found.keys, directions, floors)
    stages = [Stage(tune_on)] if tried.summary.duplicated(METHOD_ON_TASK).any() else []
    chosen = with_best_settings(tried, tune_on) if stages else tried
    doubts = [*(curves.doubts() if curves else ()), *doubts_about(chosen, tried, floors)]
    drawn = curves.means(chosen.summary.index) if curves else None
    chosen = replace(chosen, curves=drawn, caveats=[*caveats, *doubts])
    design = Design(versus, margins, stages=stages, reference_scores=scale, all_pairs_up_to=0)
    study = Analysis(chosen, tried, design)
    for doubt in (*doubts, *study_answer.unfairness(study)):
        warnings.warn(doubt, stacklevel=2)
    return _result_of(study)


def _as_list(given: Any) -> list[Any]:
    return list(given) if pd.api.types.is_list_like(given) else [] if given is None else [given]


def _baseline(runs: pd.DataFrame, versus: str) -> str:
    """Find the baseline's name, and check that there is something to set against it."""
    entries = runs[METHOD_ON_TASK].drop_duplicates()
    if entries["method"].nunique() == 1:
        raise RsoError(
            f"there is no other method than {entries['method'].iloc[0]} to judge. Methods go by "
            "the column method, by {method} in the path, or else by the names of the files."
        )
    is_baseline = entries["method"] == (versus := one_of(entries["method"], versus, "versus"))
    for task in entries.loc[~entries["task"].isin(entries["task"][is_baseline]), "task"]:
        raise RsoError(
            f"versus: {versus} must run on every task, but does not on {task}. To leave that "
            f"out, add --where 'task!={task}'"
        )
    if (count := (~is_baseline).sum()) > MAX_COMPARISONS:
        raise RsoError(
            f"the methods and tasks make {count:,} verdicts, and the limit is "
            f"{MAX_COMPARISONS:,}. Judge a part of them, with --where."
        )
    return versus
