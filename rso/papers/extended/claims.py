"""Add seeds to the replication's claims that its own number of seeds leaves open."""

from functools import partial
from itertools import product

from rso.papers.extended.answer import RSOS, STEPS, Evidence
from rso.papers.replication import judging
from rso.papers.replication.answer import picture, tally
from rso.papers.replication.claims import UNPROMISING
from rso.papers.replication.exhibits import claims_exhibit
from rso.reports.finding import Finding
from rso.reports.labels import describe
from rso.reports.verdicts import Criteria, cells
from rso.reports.wording import standing
from rso.statistics.verdicts import judge
from rso.studies.naming import NAMES


def answer(evidence: Evidence) -> Finding:
    study, before = evidence.studies["open_claims"], evidence.tables["claims"]
    table, _ = judging.judged(judging.in_one(study), evidence.published, evidence.looks)
    table["verdict_before"] = before["verdict"]
    sentences = [
        _best_dismissed_change(evidence),
        f"{tally(table)} That is on up to {evidence.looks[-1]} seeds.",
    ]
    is_open = table["verdict"] == judging.INCONCLUSIVE
    shown = table[is_open | (table["verdict"] != before["verdict"])]
    draw = partial(picture, shown.assign(panel="With more seeds"))
    caption = "The claims that were open, or whose verdict has changed."
    question = "Does the replication miss anything?"
    return Finding(question, sentences, table, claims_exhibit(table), caption, draw)


def _best_dismissed_change(evidence: Evidence) -> str:
    """Word the largest gain from a change of α or γ, which the replication says matter little."""
    study, paper = evidence.studies["open_claims"], evidence.published
    changes = [{key: value} for key, values in UNPROMISING.items() for value in values]
    pairs = {}
    for operator, change in product(["bellman", *RSOS], changes):
        folder = partial(paper.folder, study, paper.defaults[0], operator=operator)
        if (ours := folder(**change)) and (theirs := folder()):
            pairs[NAMES[operator], describe(change, list(change))[0]] = ours, theirs
    found = judge(Criteria(evidence.looks).histories(study, list(pairs.values())))
    (name, value), best = max(zip(pairs, found, strict=True), key=lambda pair: pair[1].gain.mean)
    return (
        f"The replication expects little from α and γ, and with {value}, {name} "
        f"{standing(cells(best, 'gain'), 'its score at the defaults', STEPS)}."
    )
