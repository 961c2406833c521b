"""results/leaderboard.html, with its picture, its LaTeX table and its answers."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from rso.leaderboard import board, exhibits, picture, questions, standings
from rso.reports import latex, style
from rso.reports.pages import render
from rso.reports.quick_look import notice, scale_of, write_table
from rso.reports.study import Summarised, by_name, read_table
from rso.reports.wording import listing
from rso.studies.naming import name_of

_TO_FIT_A_PAGE = r"\footnotesize\setlength{\tabcolsep}{3pt}%"
_OF_A_QUESTION = ["question", "operator", "learner", "environment", "noise", "verdict", "gain"]


def write(
    table: str,
    summaries: Sequence[str],
    searches: Sequence[str],
    page: str,
    png: str,
    pdf: str,
    tex: str,
    ranking: str,
    comparisons: str,
    text: str,
    own: Sequence[str],
    left_out: Mapping[tuple[str, str], str],
    names: Mapping[str, str],
) -> None:
    rows, studies = board.read(table), by_name(summaries)
    searched = dict(zip(studies, map(Summarised, searches), strict=True))
    order, scale = read_table(ranking), scale_of(rows)
    baseline = order["versus_method"].iloc[0]
    first = min(order["operator"], key=lambda operator: operator not in own)  # the user's, if any
    findings = questions.findings(rows, studies, first)
    opening = list(standings.sentences(order, own))

    style.save([picture.draw(rows, order, own)], png, pdf, scale)
    tabular = latex.with_key([exhibits.for_a_paper(rows, order)], scale)
    Path(tex).write_text(f"{{{_TO_FIT_A_PAGE}\n{tabular}}}\n", encoding="utf-8")
    judged = pd.concat(each.table.assign(question=each.question) for each in findings)
    write_table(judged[[*_OF_A_QUESTION, "ci_low", "ci_high"]], comparisons, scale)
    asked = [each.in_words() for each in findings]
    words = {"notice": notice(scale), "answer": opening, "questions": asked}
    words["decided"] = standings.how_many_are_decided(rows)
    Path(text).write_text(json.dumps(words, indent=1))
    ids = [*order["operator"], order["versus"].iloc[0]]
    by_operator = {id: rows[rows["operator"] == id] for id in ids}
    render.page(
        "leaderboard/page.html.jinja",
        page,
        {each.name: each for name in studies for each in (searched[name], studies[name])}.values(),
        answer=opening,
        questions=asked,
        picture=png,
        decided=words["decided"],
        baseline=baseline,
        standings=exhibits.of_standings(order),
        operators=[
            (each["method"].iloc[0], id in own, exhibits.of_operator(each))
            for id, each in by_operator.items()
        ],
        budgets=exhibits.of_budgets(rows, searched),
        is_unequal=(rows.groupby("contest")["settings"].nunique() > 1).any(),
        left_out=[
            (name_of(operator, names), name_of(learner, names), reason.partition(": ")[2] or reason)
            for (operator, learner), reason in left_out.items()
        ],
        study_names=listing(studies),
    )
