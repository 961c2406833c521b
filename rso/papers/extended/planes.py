"""Show what each operator learns, and the action gap that it leaves."""

from rso.papers.extended.answer import Answer, Evidence
from rso.reports import planes
from rso.reports.labels import listing
from rso.reports.pages.exhibit import Exhibit, interval, percent
from rso.statistics.estimates import number


def answer(evidence: Evidence) -> Answer:
    study = evidence.studies["planes"]
    table = study.summary[["operator", "score", "ci_low", "ci_high", "gap", "truncated"]]
    rows = table.to_dict("records")
    gaps = [f"{number(row['gap'])} under {row['operator']}" for row in rows]
    exhibit = Exhibit.of(
        "Means over test episodes and seeds.",
        ["Operator", "Score", "Action gap", "Hit the time limit"],
        ([r["operator"], interval(r), number(r["gap"]), percent(r["truncated"])] for r in rows),
    )
    return Answer(
        "How wide is the action gap in practice?",
        [f"Along the states of MountainCar's test episodes, it averages {listing(gaps)}."],
        planes.draw(study, evidence.settings),
        "The table of each operator's first seed. White cells were never updated. Aliased cells "
        "show the row that they share.",
        table,
        exhibit,
    )
