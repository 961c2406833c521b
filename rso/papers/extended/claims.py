"""Add seeds to the replication's claims that its own number of seeds leaves open."""

from functools import partial

from rso.papers.extended.answer import Evidence
from rso.papers.replication import judging
from rso.papers.replication.answer import picture, tally
from rso.papers.replication.claims import LITTLE
from rso.papers.replication.exhibits import claims_exhibit
from rso.reports.finding import Finding
from rso.reports.wording import interval, sentence


def answer(evidence: Evidence) -> Finding:
    study, before = evidence.studies["open_claims"], evidence.tables["claims"]
    table = judging.judged(judging.in_one(study), evidence.published, evidence.looks)[0]
    table["verdict_before"] = before["verdict"]
    claim = table.set_index("key").loc["alpha_gamma"]
    excess = {"gain": -claim["effect"], "ci_low": -claim["ci_high"], "ci_high": -claim["ci_low"]}
    count = tally(table)
    sentences = [
        sentence(f"with up to {evidence.looks[-1]} seeds, {count[0].lower()}{count[1:]}"),
        "The replication says that α decay, a lower α and other values of γ make little "
        f"difference, or do harm. That claim is {claim['verdict']}. We count a gain of up to "
        f"{LITTLE:.0%} as little, and the largest gain less that limit is "
        f"{interval(excess, 'gain', unit=' steps')}.",
    ]
    is_open = table["verdict"] == judging.INCONCLUSIVE
    shown = table[is_open | (table["verdict"] != before["verdict"])]
    draw = partial(picture, shown.assign(panel="With more seeds"))
    caption = "The claims that were open, or whose verdict has changed."
    question = "What do more seeds say about the open claims?"
    return Finding(question, sentences, table, claims_exhibit(table), caption, draw)
