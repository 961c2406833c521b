"""Search for one setting that gives all three of the original paper's scores."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from rso.papers.extended.answer import Evidence
from rso.papers.replication.closest import distances, original_scores
from rso.reports import effects
from rso.reports.finding import Finding
from rso.reports.labels import SEARCHED, describe
from rso.reports.study import Summarised
from rso.reports.verdicts import cells
from rso.reports.wording import counted, listing, number, some_of
from rso.statistics.verdicts import BETTER, EQUIVALENT, WORSE

AGREES, DIFFERS, OPEN = "agrees", "differs", "open"
_VERDICTS = {EQUIVALENT: AGREES, BETTER: DIFFERS, WORSE: DIFFERS}


def against_original(study: Summarised, evidence: Evidence, keys: Sequence[str]) -> pd.DataFrame:
    """Give rows for `effects.draw`: a panel for each operator, with the closest setting first."""
    original = original_scores(evidence.published.table)
    settings = distances(study.summary, original).to_dict("records")
    pairs = [(study.runs(row["folder"]), original[row["operator"]]) for row in settings]
    return pd.DataFrame(
        {
            "panel": f"{row['method']}, against {original[row['operator']]:.2f}",
            "label": ", ".join(describe(row, keys)),
            **cells(found, "gain"),
            "verdict": _VERDICTS.get(found.verdict, OPEN),
            **{key: row[key] for key in ("operator", "score", "distance")},
            "axis": "Steps saved against the original's score",
        }
        for row, found in zip(settings, evidence.published.against(pairs), strict=True)
    )


def agreeing(table: pd.DataFrame) -> list[str]:
    """List the settings that give all of the original's scores."""
    agrees = (table["verdict"] == AGREES).groupby(table["label"], sort=False).all()
    return list(agrees.index[agrees])


def closest(table: pd.DataFrame) -> str:
    rows = table[table["label"] == table["label"].iloc[0]]
    return f"The closest is {rows['label'].iloc[0]}, with {listing(map(number, rows['score']))}."


def answer(evidence: Evidence) -> Finding:
    search, confirmed = evidence.studies["tuning"], evidence.studies["original_candidates"]
    original = original_scores(evidence.published.table)
    table = against_original(confirmed, evidence, SEARCHED)
    found, count = agreeing(table), table["label"].nunique()
    searched = distances(search.summary, original)["candidate"].nunique()
    trials = evidence.published.defaults[0]["trials"]
    sentences = [
        f"Other hyperparameters {'can explain it' if found else 'are not shown to explain it'}: on "
        f"fresh seeds, we get all three scores from {some_of(len(found), count, 'candidate')}.",
        f"{closest(table)} It was picked on these seeds, so luck may have helped it.",
        f"The candidates are the closest of {searched} settings, searched on "
        f"{counted(search.summary['trials'].min(), 'seed')}. They are no proof: many settings can "
        "give similar scores, and the original's program may differ in ways that we did not "
        f"search. We take its scores to be means of {trials} trials.",
    ]
    question = f"Why did the original score {listing(f'{score:.2f}' for score in original)}?"
    caption = "The candidates on fresh seeds, closest first."
    exhibit = effects.exhibit(table, caption, "Operator", "Candidate")
    return Finding(question, sentences, table, exhibit, caption, partial(effects.draw, table))
