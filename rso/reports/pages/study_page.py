"""results/studies/<name>/report.html: one study's answer, and all that it rests on."""

import pandas as pd

from rso.reports.effects import in_order, setting_names
from rso.reports.labels import ARROWS, describe, swept_keys
from rso.reports.pages import render, study_answer
from rso.reports.pages.exhibit import Exhibit, interval, percent, plain
from rso.reports.selection import METHOD, ranked
from rso.reports.study import Summarised, read_table
from rso.reports.verdicts import baseline_name
from rso.reports.wording import listing, number, range_of
from rso.statistics.estimates import DIRECTION, Estimate

MAX_ROWS = 200


def write(
    summary: str,
    search: str,
    comparisons: str,
    aggregate: str,
    tuning: str,
    page: str,
    chosen_by: str | None,
    one_setting: bool,
    verdicts: str | None = None,
    **figures: str,
) -> None:
    study, searched = Summarised(summary), Summarised(search)
    judged = in_order(read_table(verdicts)) if verdicts else pd.DataFrame()
    notes = list(study_answer.fairness(study, read_table(tuning), chosen_by, one_setting))
    breaches = study.summary.dropna(subset="beta_breach").drop_duplicates(["operator", "beta"])
    swept = swept_keys(searched.summary[searched.keys])
    render.page(
        "study.html.jinja",
        page,
        {each.name: each for each in (searched, study)}.values(),
        name=study.name,
        answer=study_answer.opening(study, judged),
        notes=[*notes, *(study_answer.cautions(judged) if len(judged) else ())],
        training=_training(study.summary),
        figures=figures,
        verdicts=_verdicts(study, judged) if len(judged) else None,
        scores=_scores(study, [key for key in swept if key in study.keys]),
        differences=None if len(judged) else _differences(study, read_table(comparisons)),
        aggregate=_aggregate(read_table(aggregate))
        if study.summary["task"].nunique() > 1
        else None,
        is_swept=any(searched.summary.duplicated(["environment", *METHOD])),
        breaches=breaches.to_dict("records"),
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


def _fitting(rows: pd.DataFrame) -> tuple[list[dict], str]:
    """Where not all rows fit, each method keeps its first few on each task."""
    if len(rows) <= MAX_ROWS:
        return rows.to_dict("records"), ""
    groups = rows.groupby(["task", *METHOD], dropna=False)
    kept = groups.head(max(1, MAX_ROWS // groups.ngroups))
    note = f" Only each operator's best are shown: {len(kept):,} of the {len(rows):,} rows."
    return kept.to_dict("records"), note


def _verdicts(study: Summarised, verdicts: pd.DataFrame) -> Exhibit:
    (rows, note), names = _fitting(verdicts), setting_names(study)
    return Exhibit.of(
        f"Each operator's score less that of {baseline_name(verdicts)}. A difference "
        f"within the margin counts as none.{note}",
        ["Task", "Operator", "Verdict", "Difference", "Margin", "Seeds", "Note"],
        (
            [
                *(row["task_name"], names[row["folder"]], row["verdict"]),
                interval(row, "difference"),
                "" if pd.isna(row["difference"]) else number(row["margin"]),
                str(row["seeds"] or ""),
                listing(filter(None, [plain(row["note"]), _needs(row["seeds_needed"])]), none=""),
            ]
            for row in rows
        ),
    )


def _needs(seeds: float) -> str:
    return "" if pd.isna(seeds) else f"needs about {seeds:,.0f} seeds"


def _scores(study: Summarised, keys: list[str]) -> Exhibit:
    rows, note = _fitting(ranked(study.summary))
    return Exhibit.of(
        "Test scores, best first, with 95% intervals. The area is the mean height of the learning "
        f"curve, so it rewards learning early.{note}",
        [
            "Task",
            "Operator",
            *["Setting"] * bool(keys),
            "Score",
            "Area",
            "Action gap",
            "Timed out",
            "Seeds",
        ],
        (
            [
                *(
                    f"{row['task_name']} {ARROWS[row['better']]}",
                    row["method"],
                ),
                *[", ".join(describe(row, keys))] * bool(keys),
                f"{row['diverged']} diverged" if row["diverged"] else interval(row),
                interval(row, "area", "area_"),
                "" if pd.isna(row["gap"]) else number(row["gap"]),
                percent(row["truncated"]),
                str(row["trials"]),
            ]
            for row in rows
        ),
    )


def _differences(study: Summarised, pairs: pd.DataFrame) -> Exhibit | None:
    """Between the methods' best settings. The CSV file has the other pairs."""
    tops = ranked(study.summary).drop_duplicates(["task", *METHOD])["folder"]
    if len(pairs) > MAX_ROWS:
        pairs = pairs[pairs["folder"].isin(tops) & pairs["versus_folder"].isin(tops)].head(MAX_ROWS)
    names = setting_names(study)
    exhibit = Exhibit.of(
        "Differences with 95% intervals. The last column allows for the number of pairs in "
        "comparisons.csv. The chance is that a trial of the first beats one of the second.",
        ["Task", "First", "Second", "Difference", "Chance", "The first is"],
        (
            [
                study.rows.at[row["folder"], "task_name"],
                *(names[row["folder"]], names[row["versus_folder"]]),
                interval(row, "difference"),
                percent(row["probability_of_improvement"]),
                _standing(row),
            ]
            for row in pairs.dropna(subset="difference").to_dict("records")
        ),
    )
    return exhibit if exhibit.rows else None


def _standing(row: dict) -> str:
    sign = Estimate(row["difference"], row["family_ci_low"], row["family_ci_high"], 0).sign
    return {1: "better", -1: "worse", 0: "not clearly different"}[sign * DIRECTION[row["better"]]]


def _aggregate(rows: pd.DataFrame) -> Exhibit:
    meaning = {
        "rank": "the share of a task's trials that it beats, so it moves when an operator joins",
        "reference scores": "its place between the config's two reference scores",
    }
    return Exhibit.of(
        f"A trial's normalised score is {meaning[rows['normalised_by'].iloc[0]]}. The "
        "interquartile mean leaves out the best and the worst quarter of the trials, so the "
        "failures are beside it.",
        ["Operator", "Interquartile mean", "Mean on its worst task", "Diverged trials", "Tasks"],
        (
            [
                row["method"],
                interval(row, "iqm") or "lacks a task",
                *(number(row["worst_task"]), str(row["diverged"]), str(row["tasks"])),
            ]
            for row in rows.to_dict("records")
        ),
    )
