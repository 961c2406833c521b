"""Search for one setting that gives all three of the original paper's scores."""

from collections.abc import Sequence

import pandas as pd

from rso.papers.extended.answer import STEPS, Evidence, of_effects
from rso.papers.replication.closest import distances, original_scores
from rso.reports.finding import Finding
from rso.reports.labels import SEARCHED, describe
from rso.reports.study import Summarised
from rso.reports.verdicts import cells
from rso.reports.wording import counted, listing, standing
from rso.statistics.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE

_AGREEMENT = {EQUIVALENT: "agrees", BETTER: "differs", WORSE: "differs", UNDECIDED: "open"}


def answer(evidence: Evidence) -> Finding:
    search, confirmed = evidence.studies["original_search"], evidence.studies["original_candidates"]
    original = original_scores(evidence.published.table)
    table, largest_miss = against_original(confirmed, evidence, SEARCHED)
    searched = distances(search.summary, original)["candidate"].nunique()
    sentences = [
        largest_miss,
        f"We searched {searched} settings on {counted(search.summary['trials'].min(), 'seed')}, "
        "and ran the closest few on fresh seeds, where luck may have helped this one. A match is "
        "no proof: many settings give similar scores, and the original's program may differ in "
        "ways that we did not search. We take its scores to be means of "
        f"{evidence.published.defaults[0]['trials']} trials.",
    ]
    scores = listing(f"{score:.2f}" for score in original)
    question = f"Can other hyperparameters give the original's {scores}?"
    caption = "The candidates on fresh seeds, closest first."
    return of_effects(question, sentences, table, caption, ["Operator", "Candidate"])


def against_original(
    study: Summarised, evidence: Evidence, keys: Sequence[str]
) -> tuple[pd.DataFrame, str]:
    """Judge each setting against the original's scores, and word the closest one's largest miss."""
    original = original_scores(evidence.published.table)
    settings = distances(study.summary, original).to_dict("records")
    pairs = [(study.runs(row["folder"]), original[row["operator"]]) for row in settings]
    table = pd.DataFrame(
        {
            "panel": f"{row['method']}, against {original[row['operator']]:.2f}",
            "label": ", ".join(describe(row, keys)),
            **cells(found, "gain"),
            **{key: row[key] for key in ("operator", "method", "score", "distance")},
            "axis": "Steps saved against the original's score",
        }
        for row, found in zip(settings, evidence.published.against(pairs), strict=True)
    )
    closest = table[table["label"] == table["label"].iloc[0]]
    miss = closest.loc[closest["gain"].abs().idxmax()]
    theirs = f"the original's {original[miss['operator']]:.2f}"
    sentence = (
        f"At the closest setting ({miss['label']}), the score that is furthest off is that of "
        f"{miss['method']}, which {standing(miss, theirs, STEPS)}."
    )
    return table.assign(verdict=table["verdict"].map(_AGREEMENT)), sentence
