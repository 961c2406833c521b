"""Flip each of the five switches, at the seven published settings."""

from functools import partial

from rso.learners.tabular import SWITCHES
from rso.papers.extended.answer import STEPS, Evidence
from rso.reports import effects
from rso.reports.finding import Finding
from rso.reports.study import Summarised
from rso.reports.wording import listing, some_of, standing, tally
from rso.statistics.verdicts import BETTER, EQUIVALENT, WORSE, gain_over
from rso.studies.naming import NAMES


def _name(study: Summarised, base: Summarised) -> str:
    ours, theirs = (each.summary.dropna(subset="gap_term").iloc[0] for each in (study, base))
    flipped = [f"{key}: {ours[key]}" for key in SWITCHES if ours[key] != theirs[key]]
    if len(flipped) == 1:
        return flipped[0].removesuffix(".0")
    return f"the {ours['protocol']} protocol"


def answer(evidence: Evidence) -> Finding:
    paper, base = evidence.published, evidence.studies["audit"]
    flips = {_name(study, base): study for study in evidence.studies.values() if study is not base}
    gains = {
        (flip, f"{NAMES[row['operator']]}, Table {row['table']}"): gain_over(
            paper.runs(study, row), paper.runs(base, row)
        )
        for flip, study in flips.items()
        for row in [*paper.defaults, *paper.tuned]
    }
    table = effects.judged(gains, "Steps saved against the published protocol")
    moved = table[table["verdict"].isin([BETTER, WORSE]) & table["panel"].str.contains(":")]
    movers = listing(flip.partition(":")[0] for flip in moved["panel"].unique())

    textbook, usual = evidence.studies["audit_textbook"], paper.defaults[0]
    rso, bellman = (
        paper.runs(textbook, usual, operator=id) for id in ("rso_stochastic", "bellman")
    )
    (lead,) = effects.judged({("", ""): gain_over(rso, bellman)}).to_dict("records")
    sentences = [
        f"The switches that clearly move a score are: {movers}.",
        f"Under the textbook's protocol, RSO {standing(lead, 'Bellman', STEPS)}.",
        tally(table["verdict"], "comparison"),
        _matches(evidence, {"no switch flipped": base} | flips),
    ]
    question = "Which of the program's five switches matter?"
    caption = "What each flip does to the seven published settings."
    exhibit = effects.exhibit(table, caption, "Flip", "Setting")
    return Finding(question, sentences, table, exhibit, caption, partial(effects.draw, table))


def _matches(evidence: Evidence, studies: dict[str, Summarised]) -> str:
    paper = evidence.published
    found: list[str] = []
    rows = [*paper.defaults, *paper.tuned]
    for name, study in studies.items():
        if not all(paper.is_full_size(study, paper.folder(study, row)) for row in rows):
            return "This run cannot be set against published scores."
        judged = paper.against((paper.runs(study, row), row["replication"]) for row in rows)
        verdicts = [each.verdict for each in judged]
        if not found:
            agreeing = some_of(verdicts.count(EQUIVALENT), len(rows), "published score")
            found.append(f"With {name}, we reproduce {agreeing}.")
        if misses := verdicts.count(BETTER) + verdicts.count(WORSE):
            found.append(f"With {name}, we clearly miss {misses} of them.")
    return " ".join(found)
