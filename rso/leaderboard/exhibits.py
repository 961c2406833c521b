"""The leaderboard's tables, as text for its page and for LaTeX."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rso.leaderboard.board import DIVERGED
from rso.leaderboard.standings import OUTCOMES, outcomes
from rso.reports.labels import ARROWS
from rso.reports.pages.exhibit import Exhibit, interval, percent, plain
from rso.reports.study import Summarised
from rso.reports.wording import number, range_of, sentence
from rso.statistics.verdicts import BETTER, WORSE

Row = Mapping[Any, Any]


def of_standings(standings: pd.DataFrame, versus: str) -> Exhibit:
    return Exhibit.of(
        "The operators in order of wins less losses. A contest in which an operator diverged "
        "counts as a loss. The sensitivity is a share of the score, and the action gap a multiple "
        "of the baseline's. Both are medians over the contests.",
        [
            *("Place", "Operator", *map(sentence, OUTCOMES)),
            *("Mean rank", "Sensitivity", "Action gap", "Exact check"),
        ],
        (
            [
                *(str(row["place"]), row["method"]),
                *(
                    str(row[outcome]) * (row["operator"] != versus or outcome == DIVERGED)
                    for outcome in OUTCOMES
                ),
                *(number(row["mean_rank"]), percent(row["sensitivity"])),
                *(_known(row["gap_ratio"]), _exact(row)),
            ]
            for row in standings.to_dict("records")
        ),
    )


def of_operator(rows: pd.DataFrame) -> Exhibit:
    return Exhibit.of(
        "Scores with 95% intervals. The gain is over the baseline, so higher is better.",
        [
            *("Learner", "Noise", "Task", "Verdict", "Gain", "Score", "Tuned setting"),
            *("Sensitivity", "Action gap", "Value bias", "Diverged"),
        ],
        (
            [
                *(sentence(row["learner_name"]), row["noise"]),
                f"{row['task_name']} {ARROWS[row['better']]}",
                row["verdict"],
                interval({**row, "ci_low": row["low"], "ci_high": row["high"]}, "gain"),
                *(interval(row, "score", "score_"), plain(row["tuned"])),
                *(_known(row[name]) for name in ("sensitivity", "gap", "value_bias")),
                _divergences(row),
            ]
            for row in rows.to_dict("records")
        ),
    )


def of_budgets(board: pd.DataFrame, searches: Mapping[str, Summarised]) -> Exhibit:
    """`searches` is by the study on the board."""
    lines = []
    for (study, learner, _), own in board.groupby(["study", "learner", "task_name"], sort=False):
        first, search = own.iloc[0], searches[study]
        tried = search.where(learner=learner, environment=first["environment"])
        unit = "steps" if tried["train_steps"].notna().any() else "episodes"
        lines.append(
            [
                *(sentence(first["learner_name"]), first["task_name"]),
                f"{range_of(tried[f'train_{unit}'].dropna().astype(int))} {unit}",
                range_of(tried.groupby(["task", "operator"]).size()),
                range_of(tried["trials"]),
                range_of(own["seeds"].dropna().astype(int)),
            ]
        )
    return Exhibit.of(
        "What each operator was given in the search, and then to confirm its best setting.",
        ["Learner", "Task", "Training", "Settings tried", "Seeds for each", "Fresh seeds"],
        lines,
    )


def for_a_paper(board: pd.DataFrame, standings: pd.DataFrame) -> Exhibit:
    versus, found = board["versus"].iloc[0], outcomes(board)
    rows = board.assign(wins=found == BETTER, losses=found.isin([WORSE, DIVERGED]))
    columns = {
        f"{sentence(learner)}\n{noise.replace(' ', chr(10), 1)}": own
        for (learner, noise), own in rows.groupby(["learner_name", "noise"], sort=False)
    } | {"All": rows}
    names = standings.set_index("operator")["method"]
    return Exhibit.of(
        f"On how many tasks each operator is better/worse than {names.get(versus, versus)}, "
        f"after equal tuning, on {range_of(board['seeds'].dropna().astype(int))} fresh seeds. "
        "Diverging counts as worse. On the other tasks it is equivalent or undecided. A dash "
        "means that it was not run.",
        ["Operator", *columns],
        [
            ["Tasks", *(str(own["contest"].nunique()) for own in columns.values())],
            *(
                [name, *(_score(own[own["operator"] == id]) for own in columns.values())]
                for id, name in names.drop(versus, errors="ignore").items()
            ),
        ],
    )


def _score(rows: pd.DataFrame) -> str:
    return f"{rows['wins'].sum()}/{rows['losses'].sum()}" if len(rows) else "–"


def _known(value: float) -> str:
    return "" if pd.isna(value) else number(value)


def _exact(row: Row) -> str:
    if pd.isna(row["problems"]):
        return ""
    kept, problems = int(row["optimal_policies"]), int(row["problems"])
    values = "keeps the values" if row["preserves_values"] else "moves the values"
    if kept < problems:
        return f"{values}, loses the policy in {problems - kept} of {problems}"
    return "keeps optimality" if row["preserves_values"] else f"{values}, keeps the policy"


def _divergences(row: Row) -> str:
    counts = (("diverged_settings", "settings"), ("diverged", "seeds"))
    found = [f"{row[part]:.0f} of {row[all]:.0f} {all}" for part, all in counts if row[part] > 0]
    return ", ".join(found) or "never"
