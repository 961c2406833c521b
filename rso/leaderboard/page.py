"""results/leaderboard.html, with its picture, its LaTeX table and its answers."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from rso.leaderboard import board, exhibits, picture, questions, standings
from rso.reports import latex, style
from rso.reports.pages import render
from rso.reports.quick_look import notice, scale_of, write_table
from rso.reports.study import Summarised, by_name
from rso.reports.wording import listing
from rso.studies.naming import name_of

_TO_FIT_A_PAGE = r"\small\setlength{\tabcolsep}{4pt}%"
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
    order, versus, scale = standings.table(rows), rows["versus"].iloc[0], scale_of(rows)
    answers = questions.answers(rows, studies)
    baseline = name_of(versus, names)
    opening = [*standings.sentences(order, versus, own), *standings.unbeaten(rows, baseline)]

    style.save(picture.draw(rows, order, own), png, pdf, scale)
    tabular = latex.with_key([exhibits.for_a_paper(rows, order)], scale)
    Path(tex).write_text(f"{{{_TO_FIT_A_PAGE}\n{tabular}}}\n", encoding="utf-8")
    write_table(order, ranking, scale)
    judged = pd.concat(each.table.assign(question=each.question) for each in answers)
    ends = {"ci_low": judged["low"], "ci_high": judged["high"]}
    write_table(judged[_OF_A_QUESTION].assign(**ends), comparisons, scale)
    asked = [
        {"question": each.question, "findings": each.findings, "exhibit": each.exhibit._asdict()}
        for each in answers
    ]
    words = {"notice": notice(scale), "answer": opening, "questions": asked}
    Path(text).write_text(json.dumps(words, indent=1))
    render.page(
        "leaderboard/page.html.jinja",
        page,
        {each.name: each for name in studies for each in (searched[name], studies[name])}.values(),
        answer=opening,
        questions=asked,
        picture=png,
        baseline=baseline,
        standings=exhibits.of_standings(order, versus),
        operators=[
            (
                row.method,
                row.operator in own,
                exhibits.of_operator(rows[rows["operator"] == row.operator]),
            )
            for row in order.itertuples()
        ],
        budgets=exhibits.of_budgets(rows, searched),
        is_unequal=(rows.groupby("contest")["settings"].nunique() > 1).any(),
        left_out=[
            (name_of(operator, names), name_of(learner, names), reason.partition(": ")[2] or reason)
            for (operator, learner), reason in left_out.items()
        ],
        study_names=listing(studies),
    )
