"""Search for one setting that gives all three of the original paper's scores."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from rso.papers.extended.answer import Answer, Evidence
from rso.papers.replication.closest import distances, original_scores
from rso.reports import effects
from rso.reports.labels import SEARCHED, describe
from rso.reports.study import Summarised
from rso.reports.wording import counted, listing, number, some_of
from rso.statistics.verdicts import BETTER, EQUIVALENT, WORSE, Design, judge_against_published

AGREES, DIFFERS, OPEN = "agrees", "differs", "open"


def against_original(study: Summarised, evidence: Evidence, keys: Sequence[str]) -> pd.DataFrame:
    """Rows for `effects.draw`: a panel for each operator, with the closest setting first."""
    original, trials = (
        original_scores(evidence.published.table),
        evidence.published.defaults[0]["trials"],
    )
    settings, rows = distances(study.summary, original), []
    for row in settings.to_dict("records"):
        scores, published = study.by_seed(row["folder"]), original[row["operator"]]
        found = judge_against_published(
            scores, published, trials, Design([len(scores)], len(settings))
        )
        rows.append(
            {
                "panel": f"{row['method']}, against {published:.2f}",
                "label": ", ".join(describe(row, keys)),
            }
            | {
                "verdict": {EQUIVALENT: AGREES, BETTER: DIFFERS, WORSE: DIFFERS}.get(
                    found.verdict, OPEN
                )
            }
            | found.gain._asdict()
            | {key: row[key] for key in ("operator", "score", "distance")}
        )
    return pd.DataFrame(rows).assign(axis="Our steps less the original's")


def agreeing(table: pd.DataFrame) -> list[str]:
    """The settings that give all of the original's scores."""
    agrees = (table["verdict"] == AGREES).groupby(table["label"], sort=False).all()
    return list(agrees.index[agrees])


def closest(table: pd.DataFrame) -> str:
    rows = table[table["label"] == table["label"].iloc[0]]
    return f"The closest is {rows['label'].iloc[0]}, with {listing(map(number, rows['score']))}."


def answer(evidence: Evidence) -> Answer:
    search, confirmed = evidence.studies["tuning"], evidence.studies["original_candidates"]
    original = original_scores(evidence.published.table)
    table = against_original(confirmed, evidence, SEARCHED)
    found, count = agreeing(table), table["label"].nunique()
    searched = distances(search.summary, original)["candidate"].nunique()
    trials = evidence.published.defaults[0]["trials"]
    findings = [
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
    return Answer(question, findings, partial(effects.draw, table), caption, table, exhibit)
