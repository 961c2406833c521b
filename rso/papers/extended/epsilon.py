"""Test the replication's guess that the original used a larger ε."""

from functools import partial

from rso.papers.extended.answer import Evidence
from rso.papers.extended.original import DIFFERS, against_original, agreeing, closest
from rso.reports import effects
from rso.reports.finding import Finding
from rso.reports.wording import listing


def answer(evidence: Evidence) -> Finding:
    study = evidence.studies["sensitivity_epsilon"]
    table = against_original(study, evidence, ["epsilon"])
    tried = f"from {study.summary['epsilon'].min():g} to {study.summary['epsilon'].max():g}"
    if found := agreeing(table):
        headline = f"It can: we get all three of the original's scores at {listing(found)}."
    elif (table["verdict"] == DIFFERS).groupby(table["label"]).any().all():
        headline = f"No: each ε that we tried, {tried}, clearly misses one of the scores or more."
    else:
        headline = (
            f"These trials cannot say: no ε {tried} gives all three, but some are not ruled out."
        )
    sentences = [
        headline,
        "The replication guessed that the original's ε lay between 0.3 and 0.5, from the look of "
        f"its curves. {closest(table)}",
    ]
    question, caption = "Does ε alone explain the original's scores?", "Each ε, closest first."
    exhibit = effects.exhibit(table, caption, "Operator", "Setting")
    return Finding(question, sentences, table, exhibit, caption, partial(effects.draw, table))
