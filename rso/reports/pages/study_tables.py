"""The tables of a study's page, and table.tex for a paper."""

import math
from collections.abc import Callable, Iterator

import pandas as pd

from rso.reports.analysis import tables
from rso.reports.analysis.names import ARROWS, describe
from rso.reports.analysis.scores import METHOD_ON_TASK
from rso.reports.analysis.study import Analysis, with_differences
from rso.reports.pages.model import Cell, Row, Table, verdict_cell
from rso.reports.pages.study_answer import baseline_name
from rso.reports.pages.wording import (
    MARKS,
    MEASURES,
    WIN_CHANCE,
    chance_in,
    interval_in,
    known,
    listing,
    number,
    percent,
    plain,
    range_of,
)
from rso.statistics.estimates import DIRECTION

MAX_ROWS = 200
MOST_TASKS_ACROSS = 4  # in table.tex, unless the methods are even more


def _best_first(rows: pd.DataFrame, signed: pd.Series) -> tuple[pd.DataFrame, str]:
    """Sort task by task. Where not all fit, keep each method's first few rows, and say so."""
    order = pd.DataFrame({"task": rows["task"].factorize()[0], "cost": -signed.to_numpy()})
    rows = rows.iloc[order.sort_values(["task", "cost"], kind="stable").index]
    groups = rows.groupby(METHOD_ON_TASK)
    kept = groups.head(max(1, MAX_ROWS // groups.ngroups))
    if len(rows) <= MAX_ROWS or len(kept) == len(rows):
        return rows, ""
    return kept, f" Only each method's best are shown: {len(kept):,} of the {len(rows):,} rows."


def _task(row: Row) -> str:
    return f"{row['task_name']} {ARROWS[row['better']]}"


def _seeds_needed(row: Row) -> str:
    return "" if pd.isna(row["seeds_needed"]) else f"{row['seeds_needed']:,}"


def _against(study: Analysis) -> Callable[[Row], str]:
    """Name each row's baseline, if there are several."""
    return lambda row: row["versus_method"] if len(study.design.baselines) > 1 else ""


def overall(study: Analysis) -> Table:
    return Table.of(
        f"Each method against {baseline_name(study.verdicts)}, over all its tasks. {WIN_CHANCE} "
        "The mean gain is only a description: on each task it counts in percent of the larger "
        "score, and it is left out if that has no meaning. A method that lacks a task is unplaced. "
        "An undecided one needs about so many seeds.",
        study.overall,
        {
            "Place": lambda row: plain(row["place"]),
            "Method": lambda row: row["method"],
            "Against": _against(study),
            "Verdict": verdict_cell,
            "Win chance": chance_in,
            "Mean gain": lambda row: interval_in(row, "gain_percent", unit="%"),
            "Tasks": lambda row: str(row["tasks"]),
            "Seeds": lambda row: str(row["seeds"]),
            "Needs": _seeds_needed,
        },
    )


def verdicts(study: Analysis) -> Table:
    rows = with_differences(study.verdicts).assign(note=tables.notes(study))
    rows, cut = _best_first(rows, rows["win_chance"])

    def note(row: Row) -> str:
        needed = _seeds_needed(row)
        return "; ".join(filter(None, [row["note"], needed and f"needs about {needed} seeds"]))

    return Table.of(
        f"Each method against {baseline_name(study.verdicts)}. {WIN_CHANCE} The difference is its "
        f"mean less the baseline's, by {MEASURES[study.scores.measure]}, and counts as none "
        f"within the margin.{cut}",
        rows,
        {
            "Task": _task,
            "Method": lambda row: study.scores.setting_names[row["folder"]],
            "Against": _against(study),
            "Verdict": verdict_cell,
            "Win chance": chance_in,
            "Difference": lambda row: interval_in(row, "difference"),
            "Margin": lambda row: number(row["margin"]),
            "Seeds": lambda row: str(row["seeds"]),
            "Note": note,
        },
    )


def scores(study: Analysis) -> Table:
    summary = study.scores.summary
    rows, cut = _best_first(
        summary, study.scores.reported["score"] * summary["better"].map(DIRECTION)
    )

    def setting(row: Row) -> str:
        return ", ".join(describe(row, study.tuned_keys(row["folder"])))

    def failures(row: Row) -> str:
        count = row["diverged"] + row.get("could_not_learn", 0)
        return f"{count} {study.scores.failure}" if count else ""

    columns: dict[str, Callable[[Row], str]] = {"Task": _task, "Method": lambda row: row["method"]}
    if study.searches:
        caption = (
            "The tuned score is the mean test score of all the searches' winners on fresh seeds. "
            "The typical winner is the one that lies nearest to the others."
        )
        columns["Tuned score"] = lambda row: interval_in(row, "tuned_score", "tuned_") or "none"
        columns["Typical winner"] = setting
        columns["Failed runs"] = failures
        columns["Searches"] = lambda row: str(row["searches"])
    elif study.scores.tuned_runs:
        caption = (
            "The tuned score is what the search is worth on fresh seeds, and is the one to report. "
            "The recommended setting has the best mean on all the seeds, so its own score can look "
            "better than it is. Wins is its share of the replayed searches."
        )
        columns["Tuned score"] = lambda row: interval_in(row, "tuned_score", "tuned_") or "none"
        columns["Recommended"] = setting
        columns["Wins"] = lambda row: percent(row["win_share"])
        columns["Its own score"] = lambda row: failures(row) or number(row["score"])
    else:
        caption = "Scores, best first."
        columns["Setting"] = setting
        columns["Score"] = lambda row: failures(row) or interval_in(row)
    if "area" in rows and not study.scores.tuned_runs:
        caption += " The area is the mean height of the learning curve, so it rewards early gains."
        columns["Area"] = lambda row: interval_in(row, "area", "area_")
        columns["Action gap"] = lambda row: known(row["gap"])
        columns["Timed out"] = lambda row: percent(row["truncated"])
    columns["Seeds"] = lambda row: str(row["trials"])
    return Table.of(f"{caption} Brackets hold 95% intervals.{cut}", rows, columns)


def all_pairs(study: Analysis) -> Table:
    """Show comparisons.csv, or only the methods' best settings where it is long."""
    pairs, names = study.all_pairs, study.scores.setting_names
    if len(pairs) > MAX_ROWS:
        tops = study.scores.leaders.index
        pairs = pairs[pairs["folder"].isin(tops) & pairs["versus_folder"].isin(tops)].head(MAX_ROWS)
    return Table.of(
        "The win chance is how often a run of the first beats a run of the second, and the "
        "difference is the first mean score less the second. The pairs of any two methods share "
        "a false discovery rate of 5%.",
        with_differences(pairs.join(study.scores.summary[["task_name", "better"]], on="folder")),
        {
            "Task": _task,
            "First": lambda row: names[row["folder"]],
            "Second": lambda row: names[row["versus_folder"]],
            "The first is": verdict_cell,
            "Win chance": chance_in,
            "Difference": lambda row: interval_in(row, "difference"),
        },
    )


def aggregate(study: Analysis) -> Table:
    rows = tables.aggregate(study)
    meaning = {
        "rank": "the share of a task's trials that it beats, so it moves when a method joins",
        "reference scores": "its place between the two reference scores",
    }
    return Table.of(
        f"A trial's normalised score is {meaning[rows['normalised_by'].iloc[0]]}. The "
        "interquartile mean leaves out the best and the worst quarter of the trials, so the "
        "failures are beside it. Adkins's sensitivity is what a method loses if one setting must "
        "serve every task. These numbers describe each method's best setting, and are no verdict.",
        rows,
        {
            "Method": lambda row: row["method"],
            "Interquartile mean": lambda row: interval_in(row, "iqm") or "lacks a task",
            "Mean on its worst task": lambda row: number(row["worst_task"]),
            "Adkins's sensitivity": lambda row: known(row["adkins_sensitivity"]),
            "Diverged trials": lambda row: str(row["diverged"]),
            "Tasks": lambda row: str(row["tasks"]),
        },
    )


def for_a_paper(study: Analysis) -> Table:
    """Return table.tex: each method's best score on each task. Many tasks get a row each."""
    rows = study.scores.leaders
    methods = list(rows.sort_values("order", kind="stable")["method"].unique())
    marks = study.main_verdicts["verdict"].map(MARKS).to_dict() if study.design.versus else {}
    beats, by_task = study.beats(), {}
    for _, own in rows.groupby("task", sort=False):
        by_task[_task(own.iloc[0])] = dict(_score_cells(study, own, marks, beats))
    if marks and len(by_task) > 1:
        overall = {
            f"Win chance, against {wins['versus_method'].iloc[0]}": {
                row.method: Cell(percent(row.win_chance), mark=MARKS[row.verdict])
                for row in wins.itertuples()
            }
            for _, wins in study.overall.groupby("versus", sort=False)
        }
        by_task = overall | by_task
    caption = " ".join(_key(study))
    if rows["task"].nunique() > max(MOST_TASKS_ACROSS, len(methods)):
        lines = [[task, *(cells.get(m, "") for m in methods)] for task, cells in by_task.items()]
        return Table(caption, ["Task", *methods], lines)
    lines = [[method, *(cells.get(method, "") for cells in by_task.values())] for method in methods]
    return Table(caption, ["Method", *(task.replace(", ", "\n") for task in by_task)], lines)


def _score_cells(
    study: Analysis, rows: pd.DataFrame, marks: dict[str, str], beats: set[tuple[str, str]]
) -> Iterator[tuple[str, Cell]]:
    """Yield each method's cell on one task. All have the same decimals, so that they align."""
    halves, gains = rows["ci_high"] - rows["score"], rows["score"] * rows["better"].map(DIRECTION)
    typical = halves[halves > 0].median() if (halves > 0).any() else rows["score"].abs().max() / 100
    decimals = min(6, max(0, -math.floor(math.log10(typical / 3)))) if typical > 0 else 0
    best = rows.index[gains == gains.max()]
    for row, half in zip(rows.itertuples(), halves, strict=True):
        mark = marks.get(row.folder, "")
        if pd.isna(row.score):
            yield row.method, Cell(study.scores.failure, mark=mark)
            continue
        style = "best" if row.folder in best else "" if (best[0], row.folder) in beats else "level"
        error = "" if pd.isna(half) else f"{half:.{decimals}f}"
        mark += "†" if study.scores.runs(row.folder).diverged else ""
        yield row.method, Cell(f"{row.score:.{decimals}f}".replace("-", "−"), style, error, mark)


def _key(study: Analysis) -> Iterator[str]:
    rows, kind = study.scores.leaders, "Tuned" if study.scores.is_tuned else "Mean"
    runs = list(map(study.scores.runs, rows.index))
    seeds = range_of(each.seeds for each in runs)
    what = (
        "score"
        if study.scores.measure == "score"
        else MEASURES[study.scores.measure].removeprefix("the ")
    )
    yield f"{kind} {what} over {seeds} seeds, ± half of its 95% interval."
    yield "Lower is better under ↓, and higher under ↑."
    yield "The best is in bold, and those not shown to be worse are underlined."
    if len(rows) < len(study.scores.summary):
        yield "Each is the best of several settings on these same seeds, so it looks too good."
    if study.design.versus:
        yield (
            f"Against {baseline_name(study.main_verdicts)}, by how often a run beats one of its "
            "runs: (+) usually better, (−) usually worse, (=) equivalent, (?) undecided."
        )
    if any(0 < each.diverged < 1 for each in runs):
        yield f"† Some runs {study.tried.failure}, and count as the worst score."
    if (
        "train_steps" in rows
        and not study.design.budgets
        and len(budgets := list(_budgets(rows))) > 1
    ):
        yield f"Training lasts {'; '.join(budgets)}."


def _budgets(rows: pd.DataFrame) -> Iterator[str]:
    """Name each budget by its tasks, or else by its methods, or else by both."""
    pairs = zip(rows["train_episodes"], rows["train_steps"], strict=True)
    budgets = [f"{a:,.0f} episodes" if pd.notna(a) else f"{b:,.0f} steps" for a, b in pairs]
    for budget, own in rows.groupby(pd.Series(budgets, rows.index), sort=False):
        others = rows.drop(own.index)
        if not others["task"].isin(own["task"]).any():
            yield f"{budget} on {listing(own['task_name'].unique())}"
        elif not others["method"].isin(own["method"]).any():
            yield f"{budget} for {listing(own['method'].unique())}"
        else:
            yield f"{budget} for {listing(own['method'] + ' on ' + own['task_name'])}"
