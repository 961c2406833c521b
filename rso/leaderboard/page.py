"""results/leaderboard.html with its tables, and every other file of the board."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rso.leaderboard import picture, questions
from rso.leaderboard.board import BASELINE, DIVERGED, OUTCOMES, as_table, judge_board, standings_of
from rso.leaderboard.roster import Background, output_of
from rso.operators.catalog import BUILT_IN
from rso.reports.analysis.names import ARROWS
from rso.reports.analysis.study import CHANCE_COLUMNS, Analysis, StudyFiles
from rso.reports.outputs import build
from rso.reports.pages.model import (
    Block,
    Finding,
    Items,
    Page,
    Picture,
    Row,
    Section,
    Table,
    Text,
    verdict_cell,
)
from rso.reports.pages.study_answer import how_many_win
from rso.reports.pages.supplement import RULE, provenance
from rso.reports.pages.wording import (
    WIN_CHANCE,
    chance_in,
    counted,
    interval_in,
    known,
    listing,
    percent,
    plain,
    range_of,
    sentence,
    some_of,
    tally,
    unseen_failures,
    verdict_in_words,
)
from rso.spreadsheet import read_table
from rso.statistics.verdicts import BETTER, WORSE
from rso.studies.naming import name_of

_OF_A_QUESTION = ["question", "operator", "learner", "environment", "noise", "verdict"]
_OF_A_QUESTION += [*CHANCE_COLUMNS, "gain", "ci_low", "ci_high"]
_TERMS = {
    "The tuned score": "is what the search is worth on fresh seeds.",
    "The typical winner": "is the one that lies nearest to the other searches' winners.",
    "At a bound": "names the keys in which the winners pile up at an end of what was searched, so "
    "that a wider search might do better.",
    "Sensitivity": "is how far the middle setting of the search lies behind the best one. Where it "
    "is large, the operator needs careful tuning.",
    "The action gap": "is how far the best action's value lies above the next best, in tests.",
    "Value bias": "is the value that was learned for an episode's first state, less the discounted "
    "return that followed. It is blank where too many episodes hit the time limit to tell.",
    "Diverged": "counts the settings of the search, and the winners' runs, whose "
    "values exploded. Such a run loses every pair.",
    "The exact check": "above applies an operator to small problems whose solution is known, "
    "without exploring. It is done at the middle of the operator's ranges, and shows the worst "
    "result if there is a list of values.",
}


@dataclass
class Findings:
    """The board in words, for answer.json."""

    standings: Finding
    questions: list[Finding]


def write(
    files: Sequence[StudyFiles],
    checks: Sequence[str],
    background: Background,
    width: float,
    only: str | None = None,
) -> None:
    """Build the whole board, or that of `only` one operator."""
    studies, output = {each.name: each.read() for each in files}, output_of(only)
    board = judge_board(
        list(studies.values()), pd.concat(map(read_table, checks)), background.names
    )
    *_, png, _, html = output.files
    build(
        output,
        Path("results"),
        min(study.scores.scale for study in studies.values()),
        width,
        board=board,
        studies=studies,
        background=background,
        png=os.path.relpath(png, Path(html).parent),
    )


def everything(
    board: pd.DataFrame, studies: Mapping[str, Analysis], background: Background, png: str
) -> tuple[Any, ...]:
    """Return what goes into each file of `output_of`."""
    standings, highlighted = standings_of(board), background.highlighted
    first = min(standings["operator"], key=lambda operator: operator not in highlighted)
    answered = list(questions.answers(board, studies, first))
    baseline, only = standings["versus_method"].iloc[0], standings["method"].iloc[0]
    subject = f"Does {only}" if len(standings) == 1 else "Which operators"
    opening = Finding(
        f"{subject} beat {baseline} after fair tuning?",
        list(_who_is_ahead(standings, highlighted)),
        of_standings(standings),
        f"Each column is a contest: one learner on one task. A cell is an operator's win chance "
        f"against {baseline} after tuning, and its colour is the verdict. {WIN_CHANCE} A blank "
        f"cell was not run. {tally(board.loc[board['verdict'] != BASELINE, 'verdict'], 'cell')}",
    )
    findings = Findings(opening, [finding for finding, _ in answered])
    behind = pd.concat(rows.assign(question=finding.question) for finding, rows in answered)
    return (
        as_table(board),
        standings,
        behind[_OF_A_QUESTION],
        findings,
        [picture.draw(board, standings, highlighted)],
        for_a_paper(board, standings),
        Page(opening.question, list(_blocks(findings, board, studies, background, png)), True),
    )


def _who_is_ahead(standings: pd.DataFrame, highlighted: Collection[str]) -> Iterator[str]:
    """Word the standings. The user's own operators come first, as they came for those."""

    def verdict(row: Any, name: str) -> str:
        subject = f"Over {counted(row.contests, 'contest')}, {name}"
        return verdict_in_words(row.judgement, subject, row.versus_method)

    placed, is_own = standings["place"].count(), standings["operator"].isin(highlighted)
    is_placebo = (standings["operator"] == "placebo") & ~is_own
    for row in standings[is_own].itertuples():
        whose = "" if row.operator in BUILT_IN else "your operator "
        has_place = placed > 1 and pd.notna(row.place)
        place = f" It takes place {row.place} of {placed}." if has_place else ""
        yield verdict(row, whose + row.method) + place
    if len(real := standings[~is_placebo]) > 1 or not (is_own | is_placebo).all():
        first = next(real.itertuples())
        yield f"After equal tuning, {first.method} comes first. {verdict(first, 'it')}"
    if len(real) > 1:
        yield how_many_win(real, "operator", real["versus_method"].iloc[0])
    for row in standings[is_placebo].itertuples():
        yield (
            "The placebo is Bellman's operator with a parameter that does nothing, so its row "
            f"shows what luck does. It is called better or worse in "
            f"{some_of(row.better + row.worse, row.contests, 'contest')}. {verdict(row, 'it')}"
        )


def _blocks(
    findings: Findings,
    board: pd.DataFrame,
    studies: Mapping[str, Analysis],
    background: Background,
    png: str,
) -> Iterator[Block]:
    opening = findings.standings
    if any(study.scores.scale < 1 for study in studies.values()):
        yield Text("These trials are too short to rank operators, so this is only a rehearsal.")
    yield from (Text(words, is_answer=True) for words in opening.sentences)
    yield Picture(png, opening.caption)
    yield Items([Text(q.sentences[0], q.question, link=q.question) for q in findings.questions])

    names = background.names
    remarks = [
        f"{name_of(operator, names)} is left out with {name_of(learner, names)}: "
        + (reason.partition(": ")[2] or reason).replace("`", "")
        for (operator, learner), reason in background.left_out.items()
    ]
    if len(opening.table.rows) > 1:
        remarks.insert(
            0, "The verdicts are against the baseline alone, so neighbours may not differ."
        )
    yield Section("Standings", [opening.table, *map(Text, remarks)])

    operators = [
        Section(rows["method"].iloc[0], [of_operator(rows)], id not in background.highlighted)
        for id, rows in board.groupby("operator", sort=False)
    ]
    operators.sort(key=lambda section: section.is_folded)
    terms = Items([Text(text, lead) for lead, text in _TERMS.items()])
    yield Section("Each operator", [terms, *operators])
    yield from (finding.section() for finding in findings.questions)
    yield Section("Method", list(_method(board, studies)))
    yield provenance(studies.values())


def _method(board: pd.DataFrame, studies: Mapping[str, Analysis]) -> Iterator[Block]:
    yield Text(
        "In each contest, every operator was tuned from scratch several times, with the same "
        "number of runs. Each search's winner then ran on fresh seeds, and the verdicts are about "
        "those runs. So the intervals include the randomness of the search."
    )
    if (board.groupby("contest")["settings"].nunique() > 1).any():
        yield Text(
            "That favours those that tried more. The key tune gives all the same number.",
            "The operators did not all try equally many settings.",
        )
    yield of_budgets(board, studies)
    yield Text(
        f"The board is made of the studies {listing(studies)}. {RULE} The margin is 2% of the "
        f"baseline's score, unless a study sets another. "
        f"{unseen_failures(board['searches'].min(), True)}"
    )


def of_standings(standings: pd.DataFrame) -> Table:
    def record(row: Row) -> str:
        return ", ".join(f"{row[outcome]} {outcome}" for outcome in OUTCOMES if row[outcome])

    return Table.of(
        "The operators in order of their win chance over all contests. An operator that lacks a "
        "contest has no place. In each contest, the mean gain counts in percent of the larger "
        "score. The sensitivity is a share of the score, and the action gap a multiple of the "
        "baseline's. Both are medians over the contests.",
        standings,
        {
            "Place": lambda row: plain(row["place"]),
            "Operator": lambda row: row["method"],
            "Overall": verdict_cell,
            "Win chance": chance_in,
            "Mean gain": lambda row: interval_in(row, "gain_percent", unit="%"),
            "Contests": record,
            "Sensitivity": lambda row: percent(row["sensitivity"]),
            "Action gap": lambda row: known(row["gap_ratio"]),
            "Exact check": _exact,
        },
    )


def of_operator(rows: pd.DataFrame) -> Table:
    return Table.of(
        "Tuned scores with 95% intervals. The mean gain is over the baseline, so higher is better.",
        rows,
        {
            "Learner": lambda row: sentence(row["learner_name"]),
            "Noise": lambda row: row["noise"],
            "Task": lambda row: f"{row['task_name']} {ARROWS[row['better']]}",
            "Verdict": verdict_cell,
            "Win chance": chance_in,
            "Mean gain": lambda row: interval_in(row, "gain"),
            "Tuned score": lambda row: interval_in(row, "score", "score_"),
            "Typical winner": lambda row: plain(row["tuned"]),
            "At a bound": lambda row: plain(row["at_edge"]),
            "Sensitivity": lambda row: known(row["sensitivity"]),
            "Action gap": lambda row: known(row["gap"]),
            "Value bias": lambda row: known(row["value_bias"]),
            "Diverged": _divergences,
        },
    )


def of_budgets(board: pd.DataFrame, studies: Mapping[str, Analysis]) -> Table:
    lines = []
    for (name, *_), own in board.groupby(["study", "learner", "task_name"], sort=False):
        first, study = own.iloc[0], studies[name]
        settings = study.scores.summary.loc[own["folder"]]
        unit = "steps" if settings["train_steps"].notna().any() else "episodes"
        lines.append(
            [
                sentence(first["learner_name"]),
                first["task_name"],
                f"{range_of(settings[f'train_{unit}'].dropna().astype(int))} {unit}",
                range_of(own["settings"]),
                str(study.design.stages[0].seeds),
                range_of(own["searches"]),
                range_of(own["seeds"]),
            ]
        )
    return Table(
        "Each operator's search, how often it was repeated, and its winners' fresh seeds.",
        [
            "Learner",
            "Task",
            "Training",
            "Settings tried",
            "Seeds for each",
            "Searches",
            "Fresh seeds",
        ],
        lines,
    )


def for_a_paper(board: pd.DataFrame, standings: pd.DataFrame) -> Table:
    def record(rows: pd.DataFrame) -> str:
        wins, losses = (rows["outcome"].isin(each).sum() for each in ([BETTER], [WORSE, DIVERGED]))
        return f"{wins}/{losses}" if len(rows) else "–"

    columns = {
        "\n".join([sentence(learner), *noise.split(" ", 1)]): own
        for (learner, noise), own in board.groupby(["learner_name", "noise"], sort=False)
    }
    lines = [["Tasks", *(str(own["contest"].nunique()) for own in columns.values()), ""]]
    for row in standings.to_dict("records"):
        records = (record(own[own["operator"] == row["operator"]]) for own in columns.values())
        lines.append([row["method"], *records, chance_in(row)])
    return Table(
        f"On how many tasks each operator is usually better/worse than {row['versus_method']}, "
        f"after equal tuning, on {range_of(board['seeds'])} seeds, and how often one of its runs "
        "beats one of the baseline's. Diverging counts as worse. On the other tasks it is "
        "equivalent or undecided. A dash means that it was not run.",
        ["Operator", *columns, "Win chance"],
        lines,
    )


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
