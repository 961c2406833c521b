"""Compare the operators beyond MountainCar."""

import pandas as pd

from rso.papers.extended.answer import Answer, Evidence, columns, together
from rso.reports import curves
from rso.reports.labels import SEARCHED, describe, listing
from rso.reports.pages.exhibit import Exhibit, interval, percent
from rso.statistics.estimates import DIRECTION, number

BASELINE = "bellman"


def answer(evidence: Evidence) -> Answer:
    study = evidence.studies["environments"]
    table = study.summary
    gains = together(
        {
            index: (
                study.by_seed(row.folder) - study.of(environment=row.environment, operator=BASELINE)
            )
            * DIRECTION[row.better]
            for index, row in table[table["operator"] != BASELINE].iterrows()
        }
    )
    table = table.join(pd.DataFrame({i: columns(gain, "gain") for i, gain in gains.items()}).T)
    verdicts = []
    for environment, rows in table.groupby("environment", sort=False):
        better, worse = (
            listing(
                [name for i, name in rows["operator"].items() if i in gains and gains[i].sign == s]
            )
            for s in (1, -1)
        )
        verdicts.append(f"On {environment}, clearly better than Bellman: {better}; worse: {worse}.")
    first = table.iloc[0]
    findings = [
        " ".join(verdicts),
        f"Every operator has the same setting, tuned for none of them: the {first['protocol']} "
        f"protocol with {listing(describe(first, SEARCHED))}.",
    ]
    exhibit = Exhibit.of(
        "Test scores, and each operator's gain over Bellman.",
        ["Environment", "Operator", "Score", "Better", "Gain", "Action gap", "Hit the time limit"],
        (
            [
                row["environment"],
                row["operator"],
                interval(row),
                row["better"],
                interval(row, "gain", "gain_"),
                number(row["gap"]),
                percent(row["truncated"]),
            ]
            for row in table.to_dict("records")
        ),
    )
    kept = ["environment", "operator", "score", "ci_low", "ci_high", "better", "gap", "truncated"]
    return Answer(
        "Does the lead carry over to other environments?",
        findings,
        curves.draw(study, evidence.yardsticks),
        "Learning curves, with 95% bands.",
        table[[*kept, *table.filter(like="gain")]],
        exhibit,
    )
