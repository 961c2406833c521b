"""Test the replication's guess that the original used a larger ε."""

from rso.papers.extended.answer import Evidence, of_effects
from rso.papers.extended.original import against_original
from rso.reports.finding import Finding


def answer(evidence: Evidence) -> Finding:
    study = evidence.studies["sensitivity_epsilon"]
    table, largest_miss = against_original(study, evidence, ["epsilon"])
    tried = study.summary["epsilon"]
    sentences = [
        largest_miss,
        f"We tried ε from {tried.min():g} to {tried.max():g}. The replication guessed that the "
        "original's lay between 0.3 and 0.5, from the look of its curves.",
    ]
    question = "Does ε alone explain the original's scores?"
    return of_effects(question, sentences, table, "Each ε, closest first.", ["Operator", "Setting"])
