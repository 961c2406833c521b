"""Flip each of the five switches, at the seven published settings."""

from functools import partial

import pandas as pd

from rso.learners.tabular import SWITCHES
from rso.papers.extended.answer import Answer, Evidence, standing
from rso.reports import effects
from rso.reports.study import Summarised
from rso.reports.wording import listing, number, some_of
from rso.statistics.verdicts import (
    BETTER,
    EQUIVALENT,
    UNDECIDED,
    WORSE,
    Design,
    judge_against_published,
)
from rso.studies.naming import NAMES


def _name(study: Summarised, base: Summarised) -> str:
    ours, theirs = (each.summary.dropna(subset="gap_term").iloc[0] for each in (study, base))
    flipped = [f"{key}: {ours[key]}" for key in SWITCHES if ours[key] != theirs[key]]
    return (
        flipped[0].removesuffix(".0") if len(flipped) == 1 else f"the {ours['protocol']} protocol"
    )


def answer(evidence: Evidence) -> Answer:
    paper, base, textbook = (
        evidence.published,
        evidence.studies["audit"],
        evidence.studies["audit_textbook"],
    )
    flips = {_name(study, base): study for study in evidence.studies.values() if study is not base}
    rows = {
        f"{NAMES[r['operator']]}, Table {r['table']}": r for r in [*paper.defaults, *paper.tuned]
    }
    table = effects.judged(
        {
            (flip, label): (
                study.gains(paper.folder(study, row)),
                base.gains(paper.folder(base, row)),
            )
            for flip, study in flips.items()
            for label, row in rows.items()
        },
        "Steps saved against the published protocol",
    )
    moved = table[table["verdict"].isin([BETTER, WORSE]) & table["panel"].str.contains(":")]
    movers = [flip.partition(":")[0] for flip in moved["panel"].unique()]
    leads = effects.judged(
        {
            (name, ""): (-paper.scores(study, "rso_stochastic"), -paper.scores(study, "bellman"))
            for name, study in (("published", base), ("textbook", textbook))
        },
        "",
    ).to_dict("records")
    findings = [
        f"{'Only ' * (len(movers) < len(SWITCHES))}{listing(movers)} clearly "
        f"{'moves' if len(movers) == 1 else 'move'} a score."
        if movers
        else "No single switch clearly moves a score.",
        _open(table),
        f"Under the program's protocol, RSO {standing(leads[0])} at the defaults. Under the "
        f"textbook's, it {standing(leads[1])}.",
        _matches(evidence, {"the program's protocol": base} | flips),
    ]
    question = "Which of the program's five switches matter?"
    caption = "What each flip does to the seven published settings."
    exhibit = effects.exhibit(table, caption, "Flip", "Setting")
    return Answer(question, findings, partial(effects.draw, table), caption, table, exhibit)


def _open(table: pd.DataFrame) -> str:
    undecided = table[table["verdict"] == UNDECIDED]
    if undecided.empty:
        return "Every comparison is decided."
    return (
        f"Smaller effects are not ruled out: {len(undecided)} of the {len(table)} "
        "comparisons are undecided. Their intervals typically reach "
        f"{number(undecided[['low', 'high']].abs().max(axis=1).median())} steps from zero."
    )


def _matches(evidence: Evidence, studies: dict[str, Summarised]) -> str:
    paper, verdicts = evidence.published, {}
    rows = [*paper.defaults, *paper.tuned]
    for name, study in studies.items():
        samples = [paper.comparable(study, row) for row in rows]
        if not all(map(len, samples)):
            return "This run cannot be set against published scores."
        verdicts[name] = [
            judge_against_published(
                x, r["replication"], r["trials"], Design([len(x)], len(rows))
            ).verdict
            for x, r in zip(samples, rows, strict=True)
        ]
    (_, usual), *flipped = verdicts.items()
    misses = {name: own.count(BETTER) + own.count(WORSE) for name, own in flipped}
    missing = [
        f"With {name}, we clearly miss {count} of them." for name, count in misses.items() if count
    ]
    agreeing = some_of(usual.count(EQUIVALENT), len(rows), "published score")
    return " ".join(
        [
            f"With no switch flipped, we reproduce {agreeing}.",
            *(missing or ["No flip clearly misses one."]),
        ]
    )
