"""Show what each operator learns, and the action gap that it leaves."""

from functools import partial

from rso.papers.extended.answer import Evidence
from rso.reports import planes
from rso.reports.finding import Finding
from rso.reports.pages.exhibit import Exhibit, percent
from rso.reports.wording import interval, number


def answer(evidence: Evidence) -> Finding:
    study = evidence.studies["planes"]
    rows = study.summary.sort_values("gap", ascending=False, na_position="first").to_dict("records")
    widest, narrowest = (f"{row['method']}, at {number(row['gap'])}" for row in (rows[0], rows[-1]))
    exhibit = Exhibit.of(
        "Means over test episodes and seeds.",
        ["Operator", "Action gap", "Score", "Timed out"],
        ([r["method"], number(r["gap"]), interval(r), percent(r["truncated"])] for r in rows),
    )
    return Finding(
        "How wide is the action gap in practice?",
        [f"The mean gap is widest under {widest}. It is narrowest under {narrowest}."],
        study.summary[["operator", "score", "ci_low", "ci_high", "gap", "truncated"]],
        exhibit,
        "The table of each operator's first seed. White cells were never updated. Aliased cells "
        "show the row that they share.",
        partial(planes.draw, study, evidence.settings),
    )
