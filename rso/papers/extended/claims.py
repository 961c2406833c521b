"""Add seeds to the replication's claims that its own number of seeds leaves open."""

from functools import partial

import pandas as pd

from rso.papers.extended.answer import Answer, Evidence
from rso.papers.replication import judging
from rso.papers.replication.answer import picture, tally
from rso.papers.replication.claims import LITTLE
from rso.papers.replication.exhibits import claims_exhibit
from rso.reports.wording import number, some_of


def _on_alpha_and_gamma(claim: pd.Series) -> str:
    return {
        judging.SUPPORTED: f"That holds: no such change gains as much as {LITTLE:.0%}.",
        judging.CONTRADICTED: f"That is wrong. We count a gain of up to {LITTLE:.0%} as little, "
        f"and one such change exceeds that limit by {number(-claim['effect'])} steps.",
    }.get(claim["verdict"], "These trials do not settle that.")


def answer(evidence: Evidence) -> Answer:
    study, before = evidence.studies["open_claims"], evidence.tables["claims"]
    table = judging.judged(judging.in_one(study), evidence.published, evidence.looks)[0]
    table["verdict_before"] = before["verdict"]
    was_open = table[before["verdict"] == judging.INCONCLUSIVE]
    held, fell = (
        (was_open["verdict"] == v).sum() for v in (judging.SUPPORTED, judging.CONTRADICTED)
    )
    headline = f"The first {evidence.looks[0]} seeds leave none of the replication's claims open."
    if len(was_open):
        first, last = evidence.looks[0], evidence.looks[-1]
        settled = some_of(held + fell, len(was_open), "claim")
        headline = f"Up to {last} seeds settle {settled} that the first {first} leave open"
        sides = f": {held or 'none'} for the replication, and {fell or 'none'} against it"
        headline += sides * bool(held + fell) + "."
    alpha = table.set_index("key").loc["alpha_gamma"]
    findings = [
        headline,
        "The replication says that α decay, a lower α and other values of γ make little "
        f"difference, or do harm. {_on_alpha_and_gamma(alpha)}",
        tally(table),
    ]
    shown = table[
        (table["verdict"] != before["verdict"]) | (table["verdict"] == judging.INCONCLUSIVE)
    ]
    draw = partial(picture, shown.assign(panel="With more seeds"))
    caption = "The claims that were open, or whose verdict has changed."
    question = "What do more seeds say about the open claims?"
    return Answer(question, findings, draw, caption, table, claims_exhibit(table))
