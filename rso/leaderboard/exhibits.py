"""The leaderboard's tables, as text for its page and for LaTeX."""

from collections.abc import Mapping

import pandas as pd

from rso.leaderboard.standings import DIVERGED, OUTCOMES, outcomes
from rso.reports.labels import ARROWS
from rso.reports.pages.exhibit import Exhibit, known, percent, plain
from rso.reports.study import Summarised
from rso.reports.wording import Row, interval, range_of, sentence
from rso.statistics.verdicts import BETTER, WORSE


def of_standings(standings: pd.DataFrame) -> Exhibit:
    def record(row: Row) -> str:
        return ", ".join(f"{row[outcome]} {outcome}" for outcome in OUTCOMES if row[outcome])

    return Exhibit.of_rows(
        "The operators in order of their mean gain. In each contest, the gain counts in percent of "
        "the larger of the two scores. An operator that lacks a contest has no place. The "
        "sensitivity is a share of the score, and the action gap a multiple of the baseline's. "
        "Both are medians over the contests.",
        standings,
        {
            "Place": lambda row: plain(row["place"]),
            "Operator": lambda row: row["method"],
            "Overall": lambda row: row["verdict"],
            "Mean gain": lambda row: interval(row, "gain_percent", unit="%"),
            "Contests": record,
            "Sensitivity": lambda row: percent(row["sensitivity"]),
            "Action gap": lambda row: known(row["gap_ratio"]),
            "Exact check": _exact,
        },
    )


def of_operator(rows: pd.DataFrame) -> Exhibit:
    return Exhibit.of_rows(
        "Tuned scores with 95% intervals. The gain is over the baseline, so higher is better.",
        rows,
        {
            "Learner": lambda row: sentence(row["learner_name"]),
            "Noise": lambda row: row["noise"],
            "Task": lambda row: f"{row['task_name']} {ARROWS[row['better']]}",
            "Verdict": lambda row: row["verdict"],
            "Gain": lambda row: interval(row, "gain"),
            "Tuned score": lambda row: interval(row, "score", "score_"),
            "Recommended": lambda row: plain(row["tuned"]),
            "Wins": lambda row: percent(row["win_share"]),
            "At the edge": lambda row: plain(row["at_edge"]),
            "Sensitivity": lambda row: known(row["sensitivity"]),
            "Action gap": lambda row: known(row["gap"]),
            "Value bias": lambda row: known(row["value_bias"]),
            "Diverged": _divergences,
        },
    )


def of_budgets(board: pd.DataFrame, searches: Mapping[str, Summarised]) -> Exhibit:
    """Tabulate each contest's budget. `searches` is by the study on the board."""
    lines = []
    for (study, learner, _), own in board.groupby(["study", "learner", "task_name"], sort=False):
        first, search = own.iloc[0], searches[study]
        tried = search.where(learner=learner, environment=first["environment"])
        unit = "steps" if tried["train_steps"].notna().any() else "episodes"
        lines.append(
            [
                sentence(first["learner_name"]),
                first["task_name"],
                f"{range_of(tried[f'train_{unit}'].dropna().astype(int))} {unit}",
                range_of(tried.groupby(["task", "operator"]).size()),
                range_of(tried["trials"]),
                range_of(own["seeds"].dropna().astype(int)),
            ]
        )
    return Exhibit.of(
        "Each operator's search, and the seeds on which it was replayed.",
        ["Learner", "Task", "Training", "Settings tried", "Seeds for each", "Seeds of a verdict"],
        lines,
    )


def for_a_paper(board: pd.DataFrame, standings: pd.DataFrame) -> Exhibit:
    found = outcomes(board)
    rows = board.assign(wins=found == BETTER, losses=found.isin([WORSE, DIVERGED]))
    columns = {
        "\n".join([sentence(learner), *noise.split(" ", 1)]): own
        for (learner, noise), own in rows.groupby(["learner_name", "noise"], sort=False)
    }
    lines = [["Tasks", *(str(own["contest"].nunique()) for own in columns.values()), ""]]
    for row in standings.to_dict("records"):
        records = (_score(own[own["operator"] == row["operator"]]) for own in columns.values())
        gain = interval(row, "gain_percent").replace(" (", "\n(")
        lines.append([row["method"], *records, gain])
    return Exhibit.of(
        f"On how many tasks each operator is better/worse than {row['versus_method']}, after "
        f"equal tuning, on {range_of(board['seeds'].astype(int))} seeds, and its mean gain with "
        "its interval. Diverging counts as worse. On the other tasks it is equivalent or "
        "undecided. A dash means that it was not run.",
        ["Operator", *columns, "Mean\ngain, %"],
        lines,
    )


def _score(rows: pd.DataFrame) -> str:
    return f"{rows['wins'].sum()}/{rows['losses'].sum()}" if len(rows) else "–"


def _exact(row: Row) -> str:
    if pd.isna(row["problems"]):
        return "cannot be checked"
    kept, problems = int(row["optimal_policies"]), int(row["problems"])
    values = "keeps the values" if row["preserves_values"] else "moves the values"
    if kept < problems:
        return f"{values}, loses the policy in {problems - kept} of {problems}"
    return "keeps optimality" if row["preserves_values"] else f"{values}, keeps the policy"


def _divergences(row: Row) -> str:
    counts = (("diverged_settings", "settings"), ("diverged", "seeds"))
    found = [f"{row[part]:.0f} of {row[all]:.0f} {all}" for part, all in counts if row[part] > 0]
    return ", ".join(found)
