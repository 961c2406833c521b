"""Show what each operator learns, and the action gap that it leaves."""

from functools import partial

from rso.papers.extended.answer import RSOS, Evidence
from rso.reports import planes
from rso.reports.finding import Finding
from rso.reports.pages.exhibit import Exhibit, percent
from rso.reports.wording import interval, number
from rso.statistics.estimates import estimate
from rso.studies.naming import NAMES


def answer(evidence: Evidence) -> Finding:
    study = evidence.studies["planes"]
    rows = study.summary.sort_values("gap", ascending=False, na_position="first").to_dict("records")
    bellman = study.by_seed(study.find(operator="bellman"), "gap")
    sentences = []
    for operator in RSOS:
        growth = estimate(study.by_seed(study.find(operator=operator), "gap") - bellman)
        sentences.append(
            f"To Bellman's mean action gap of {number(bellman.mean())}, {NAMES[operator]} adds "
            f"{interval(growth.columns('gap'), 'gap') or 'an unknown amount'}."
        )
    exhibit = Exhibit.of(
        "Means over test episodes and seeds.",
        ["Operator", "Action gap", "Score", "Timed out"],
        ([r["method"], number(r["gap"]), interval(r), percent(r["truncated"])] for r in rows),
    )
    return Finding(
        "How wide is the action gap in practice?",
        sentences,
        study.summary[["operator", "score", "ci_low", "ci_high", "gap", "truncated"]],
        exhibit,
        "The table of each operator's first seed. White cells were never updated. Aliased cells "
        "show the row that they share.",
        partial(planes.draw, study, evidence.settings),
    )
