"""The tables of a study's page, as text."""

from collections.abc import Callable

import pandas as pd

from rso.reports import supplement
from rso.reports.effects import in_order, setting_names
from rso.reports.labels import ARROWS, describe, swept_keys
from rso.reports.pages.exhibit import Exhibit, known, percent, plain
from rso.reports.selection import ENTRY, leaders, ranked
from rso.reports.study import Summarised
from rso.reports.verdicts import baseline_name
from rso.reports.wording import Row, interval, listing, number

MAX_ROWS = 200


def _fitting(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Keep each method's first few rows on each task where not all fit, and say so."""
    if len(rows) <= MAX_ROWS:
        return rows, ""
    groups = rows.groupby(ENTRY)
    kept = groups.head(max(1, MAX_ROWS // groups.ngroups))
    return kept, f" Only each method's best are shown: {len(kept):,} of the {len(rows):,} rows."


def overall(rows: pd.DataFrame) -> Exhibit:
    return Exhibit.of_rows(
        f"Each method's gain over {baseline_name(rows)}, as a mean over its tasks. On each task, "
        "the gain counts in percent of the larger of the two scores. A method that lacks a task "
        "has no place.",
        rows,
        {
            "Place": lambda row: plain(row["place"]),
            "Method": lambda row: row["method"],
            "Verdict": lambda row: row["verdict"],
            "Mean gain": lambda row: interval(row, "gain_percent", unit="%"),
            "Tasks": lambda row: str(row["tasks"]),
            "Seeds": lambda row: str(row["seeds"]),
        },
    )


def verdicts(study: Summarised, table: pd.DataFrame) -> Exhibit:
    (rows, note), names = _fitting(in_order(table)), setting_names(study)
    score = "tuned score" if study.is_tuned else "score"
    return Exhibit.of_rows(
        f"Each method's {score} less that of {baseline_name(table)}. A difference within the "
        f"margin counts as none.{note}",
        rows,
        {
            "Task": _task,
            "Method": lambda row: names[row["folder"]],
            "Verdict": lambda row: row["verdict"],
            "Difference": lambda row: interval(row, "difference"),
            "Margin": lambda row: number(row["margin"]),
            "Seeds": lambda row: str(row["seeds"]),
            "Note": lambda row: listing(filter(None, [plain(row["note"]), _needs(row)]), none=""),
        },
    )


def _task(row: Row) -> str:
    return f"{row['task_name']} {ARROWS[row['better']]}"


def _needs(row: Row) -> str:
    return "" if pd.isna(row["seeds_needed"]) else f"needs about {row['seeds_needed']:,.0f} seeds"


def scores(study: Summarised, search: Summarised) -> Exhibit:
    order = ranked(study.judged_summary).index
    rows, note = _fitting(study.summary.loc[order])
    keys = [key for key in swept_keys(search.summary, search.keys) if key in study.keys]

    def score(row: Row) -> str:
        return f"{row['diverged']} diverged" if row["diverged"] else interval(row)

    columns: dict[str, Callable[[Row], str]] = {"Task": _task, "Method": lambda row: row["method"]}
    if study.is_tuned:
        caption = (
            "The tuned score is what the search is worth on fresh seeds, and is the one to report. "
            "The recommended setting has the best mean on all the seeds, so its own score can look "
            "better than it is. Wins is its share of the replayed searches."
        )
        columns["Tuned score"] = lambda row: interval(row, "tuned_score", "tuned_") or "diverged"
        columns["Recommended"] = lambda row: ", ".join(describe(row, keys))
        columns["Wins"] = lambda row: percent(row["win_share"])
        columns["Its own score"] = lambda row: score(row).partition(" (")[0]
    else:
        caption = "Scores, best first."
        columns["Setting"] = lambda row: ", ".join(describe(row, keys))
        columns["Score"] = score
    if "area" in rows and not study.is_tuned:
        caption += " The area is the mean height of the learning curve, so it rewards early gains."
        columns["Area"] = lambda row: interval(row, "area", "area_")
        columns["Action gap"] = lambda row: known(row["gap"])
        columns["Timed out"] = lambda row: percent(row["truncated"])
    columns["Seeds"] = lambda row: str(row["trials"])
    return Exhibit.of_rows(f"{caption} Brackets hold 95% intervals.{note}", rows, columns)


def tried(search: Summarised) -> Exhibit | None:
    rows = list(supplement.tried(search))
    return (
        Exhibit.of("The values that were tried.", ["Key", "Values", "By"], rows) if rows else None
    )


def differences(study: Summarised, pairs: pd.DataFrame) -> Exhibit | None:
    """Show comparisons.csv, or only the methods' best settings where it is long."""
    if pairs.empty:
        return None
    if len(pairs) > MAX_ROWS:
        tops = leaders(study.summary)["folder"]
        pairs = pairs[pairs["folder"].isin(tops) & pairs["versus_folder"].isin(tops)].head(MAX_ROWS)
    names = setting_names(study)
    return Exhibit.of_rows(
        "The first score less the second. The pairs of any two methods share one risk of error. "
        "The chance is that a trial of the first beats one of the second.",
        pairs,
        {
            "Task": lambda row: _task(study.rows.loc[row["folder"]]),
            "First": lambda row: names[row["folder"]],
            "Second": lambda row: names[row["versus_folder"]],
            "Difference": lambda row: interval(row, "difference", "family_"),
            "Chance": lambda row: percent(row["probability_of_improvement"]),
            "The first is": lambda row: row["verdict"],
        },
    )


def aggregate(rows: pd.DataFrame) -> Exhibit:
    meaning = {
        "rank": "the share of a task's trials that it beats, so it moves when a method joins",
        "reference scores": "its place between the config's two reference scores",
    }
    return Exhibit.of_rows(
        f"A trial's normalised score is {meaning[rows['normalised_by'].iloc[0]]}. The "
        "interquartile mean leaves out the best and the worst quarter of the trials, so the "
        "failures are beside it. Adkins's sensitivity is what a method loses if one setting must "
        "serve every task. These numbers describe each method's best setting, and are no verdict.",
        rows,
        {
            "Method": lambda row: row["method"],
            "Interquartile mean": lambda row: interval(row, "iqm") or "lacks a task",
            "Mean on its worst task": lambda row: number(row["worst_task"]),
            "Adkins's sensitivity": lambda row: known(row["adkins_sensitivity"]),
            "Diverged trials": lambda row: str(row["diverged"]),
            "Tasks": lambda row: str(row["tasks"]),
        },
    )
