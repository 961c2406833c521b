"""Questions about the papers' own numbers: their claims, protocol and published scores."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from rso.learners.td.tabular import SWITCHES
from rso.papers.extended.answers import (
    RSOS,
    Answer,
    in_steps,
    judge_all,
    verdicts_figure,
    verdicts_table,
)
from rso.papers.extended.operators import SEARCHED
from rso.papers.outputs import Material
from rso.papers.replication import report
from rso.papers.replication.claims import (
    INCONCLUSIVE,
    UNPROMISING,
    Trials,
    claims_table,
    judge_open_claims,
)
from rso.papers.replication.published import DIFFERS, agreement, distances
from rso.reports.analysis.names import describe
from rso.reports.analysis.scores import Scores
from rso.reports.figures import effects
from rso.reports.pages.model import Finding
from rso.reports.pages.wording import counted, interval, listing
from rso.statistics.comparison import Comparison
from rso.statistics.verdicts import BETTER, WORSE
from rso.studies.naming import NAMES


def claims(material: Material) -> Answer:
    """Add seeds to the replication's claims that its own number of seeds leaves open."""
    study, before = material.studies["open_claims"], report.judged_claims(material)["verdict"]
    rows = judge_open_claims(study, material.published)[0].assign(verdict_before=before)
    runs, looks = Trials({"all": study.scores}, material.published), study.design.looks
    changes = {}
    for id, change in product(["bellman", *RSOS], UNPROMISING):
        if (ours := runs("all", id, **change)).groups and (theirs := runs("all", id)).groups:
            changes[NAMES[id], describe(change, list(change))[0]] = Comparison(
                ours, theirs, None, looks
            )
    best = judge_all(changes).sort_values("gain").iloc[-1]
    subject = f"The replication expects little from α and γ. With {best['label']}, {best['panel']}"
    sentences = [
        in_steps(best, subject, "itself at the defaults"),
        f"{report.count(rows)} That is on up to {looks[-1]} seeds.",
    ]
    shown = rows[(before == INCONCLUSIVE) | (rows["verdict"] != before)].dropna(subset="win_chance")
    caption = (
        "The claims that were open, or whose verdict has changed, if they compare two settings."
    )
    finding = Finding("Does the replication miss anything?", sentences, claims_table(rows), caption)
    return finding, rows, report.picture(shown.assign(panel="With more seeds"))


def audit(material: Material) -> Answer:
    """Flip each of the five switches, at the seven published settings."""
    paper, usual = material.published, material.scores("audit")
    flipped = [study.scores for study in material.studies.values() if study.scores is not usual]
    rows = judge_all(
        {
            (_flip(study, usual), f"{NAMES[row['operator']]} of Table {row['table']}"): Comparison(
                paper.runs(study, row), paper.runs(usual, row)
            )
            for study in flipped
            for row in [*paper.defaults, *paper.tuned]
        }
    )
    textbook = material.scores("audit_textbook")
    largest = largest_effect(rows[rows["panel"] != _flip(textbook, usual)])
    opening = "No single switch is shown to matter. Even"
    if largest["verdict"] in (BETTER, WORSE):
        opening = "The largest effect of one switch is that"
    rso, bellman = (
        paper.runs(textbook, paper.defaults[0], operator=id) for id in (RSOS[0], "bellman")
    )
    (lead,) = judge_all({("", ""): Comparison(rso, bellman)}).to_dict("records")
    subject = f"{opening} with {largest['panel']}, {largest['label']}"
    sentences = [
        in_steps(largest, subject, "itself under the published protocol"),
        in_steps(lead, "Under the textbook's protocol, RSO", "Bellman"),
    ]
    caption = "What each flip does to the seven published settings."
    table = verdicts_table(rows, caption, "Flip", "Setting")
    finding = Finding("Which of the program's five switches matter?", sentences, table, caption)
    return finding, rows, verdicts_figure(rows, "Win chance against the published protocol")


def largest_effect(rows: pd.DataFrame) -> pd.Series:
    """Pick the largest mean gain or loss, among those that have a direction if any has."""
    keys = {"has_direction": rows["verdict"].isin([BETTER, WORSE]), "size": rows["gain"].abs()}
    return rows.loc[pd.DataFrame(keys).sort_values(list(keys), ascending=False).index[0]]


def _flip(study: Scores, usual: Scores) -> str:
    """Name a study by the one switch that it flips, or else by its protocol."""
    ours, theirs = (each.summary.dropna(subset="gap_term").iloc[0] for each in (study, usual))
    flipped = [f"{key} = {ours[key]}" for key in SWITCHES if ours[key] != theirs[key]]
    return (
        flipped[0].removesuffix(".0") if len(flipped) == 1 else f"the {ours['protocol']} protocol"
    )


def original(material: Material) -> Answer:
    """Search for one setting that gives all three of the original paper's scores."""
    search, paper = material.scores("original_search"), material.published
    method = (
        f"We searched {distances(search, paper.original)['candidate'].nunique()} settings on "
        f"{counted(search.summary['trials'].min(), 'seed')}, and ran the closest few on fresh "
        "seeds, where luck may have helped this one. A match is no proof: many settings give "
        "similar scores, and the original's program may differ in ways that we did not search. We "
        f"take its scores to be means of {paper.defaults[0]['trials']} trials."
    )
    scores = listing(f"{score:.2f}" for score in paper.original)
    question = f"Can other hyperparameters give the original's {scores}?"
    return _against_the_original(material, "original_candidates", SEARCHED, question, method)


def epsilon(material: Material) -> Answer:
    """Test the replication's guess that the original used a larger ε."""
    tried = material.scores("sensitivity_epsilon").summary["epsilon"]
    method = (
        f"We tried ε from {tried.min():g} to {tried.max():g}. The replication guessed that the "
        "original's lay between 0.3 and 0.5, from the look of its curves."
    )
    question = "Does ε alone explain the original's scores?"
    return _against_the_original(material, "sensitivity_epsilon", ["epsilon"], question, method)


def _against_the_original(
    material: Material, study: str, keys: Sequence[str], question: str, method: str
) -> Answer:
    """Judge each setting against the original's scores, and word the closest one's largest miss."""
    scores, paper = material.scores(study), material.published
    settings = distances(scores, paper.original)
    theirs = settings["operator"].map(paper.original)
    rows = judge_all(
        {
            (f"{row['method']}, against {steps:.2f}", ", ".join(describe(row, keys))): Comparison(
                scores.runs(row["folder"]), paper.mean(steps)
            )
            for row, steps in zip(settings.to_dict("records"), theirs, strict=True)
        }
    )
    about = settings[["operator", "method", "score", "distance"]].reset_index(drop=True)
    rows = rows.assign(verdict=rows["verdict"].map(agreement)).join(about)
    closest = rows[rows["label"] == rows["label"].iloc[0]]
    miss = closest.loc[closest["gain"].abs().idxmax()]
    gap = miss["judgement"].gain.times(1 if miss["gain"] > 0 else -1)
    standing = "differs from" if miss["verdict"] == DIFFERS else "is consistent with"
    headline = (
        f"At the closest setting ({miss['label']}), the score that is furthest off is that of "
        f"{miss['method']}. It {standing} the original's {paper.original[miss['operator']]:.2f}, "
        f"and lies {interval(gap, ' steps')} {'below' if miss['gain'] > 0 else 'above'} it."
    )
    caption = "Each setting against the original's scores, closest first."
    finding = Finding(
        question, [headline, method], verdicts_table(rows, caption, "Operator", "Setting"), caption
    )
    figure = effects.forest(
        rows.assign(axis="Steps saved against the original's score"), effects.GAINS
    )
    return finding, rows, figure
