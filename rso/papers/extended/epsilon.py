"""Test the replication's guess that the original used a larger ε."""

from rso.papers.extended.answer import Answer, Evidence
from rso.papers.replication.closest import distances, original_scores
from rso.reports import curves
from rso.reports.labels import listing
from rso.reports.pages.exhibit import Exhibit, interval, plain
from rso.statistics.estimates import number


def answer(evidence: Evidence) -> Answer:
    study = evidence.studies["sensitivity_epsilon"]
    original = original_scores(evidence.published.table)
    table = distances(study.summary, original)
    closest = table[table["candidate"] == table["candidate"].iloc[0]]
    reached = table[table["ci_low"] <= table["operator"].map(original)]
    findings = [
        f"From ε = {table['epsilon'].min():g} to {table['epsilon'].max():g}, the closest is "
        f"ε = {closest['epsilon'].iloc[0]:g}, with scores of "
        f"{listing(list(map(number, closest['score'])))}. That is "
        f"{number(closest['distance'].iloc[0])} steps from the original's, as a root mean square.",
        "The replication guessed that the original's ε lay between 0.3 and 0.5, from the look of "
        "its curves. The settings whose interval reaches down to the original's score: "
        f"{listing(reached['setting'].tolist())}.",
    ]
    table = table.sort_values("epsilon", kind="stable")
    exhibit = Exhibit.of(
        "Test scores at each ε.",
        ["ε", "Operator", "Ours", "Original"],
        (
            [
                plain(row["epsilon"]),
                row["operator"],
                interval(row),
                plain(original[row["operator"]]),
            ]
            for row in table.to_dict("records")
        ),
    )
    return Answer(
        "Does ε alone explain the original's scores?",
        findings,
        curves.draw(study, evidence.yardsticks),
        "Learning curves at each ε, with 95% bands.",
        table[["epsilon", "operator", "score", "ci_low", "ci_high", "distance"]],
        exhibit,
    )
