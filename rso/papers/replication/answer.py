"""Whether RSO holds up: the sentences and the picture that open the report."""

import pandas as pd

from rso.papers.replication.judging import CONTRADICTED, INCONCLUSIVE, SUPPORTED, UNTESTED, VERDICTS
from rso.reports import effects, style, wording
from rso.reports.quick_look import scale_of
from rso.reports.study import read_table
from rso.reports.wording import Row, interval, listing, some_of, unsigned

_PICTURED = {
    "At the defaults": ["beats_bellman", "beats_consistent"],
    "At each ε": ["each_epsilon"],
    "With ε decay": ["decay_bellman", "decay_rso_stochastic", "decay_shrinks"],
    "At the replication's tuned settings": ["tuned_bellman", "tuned_consistent", "fixed_beta"],
}


def sentences(claims: pd.DataFrame) -> list[str]:
    first = claims.drop_duplicates("key").set_index("key")
    usual, tuned = first.loc["beats_bellman"], first.loc["tuned_bellman"]
    opening = {
        SUPPORTED: "At the paper's default settings, yes: RSO reaches the goal sooner than "
        f"Bellman's operator, by {_size(usual)}.",
        CONTRADICTED: "At the paper's default settings, no: RSO reaches the goal later than "
        f"Bellman's operator, by {_size(usual)}.",
        INCONCLUSIVE: "These trials cannot say: at the paper's default settings, RSO is not "
        "clearly ahead of Bellman's operator or behind it.",
        UNTESTED: "These trials do not compare RSO with Bellman's operator at the defaults.",
    }[usual["verdict"]]
    after = {
        SUPPORTED: f"it is ahead by {_size(tuned)}",
        CONTRADICTED: f"it is behind by {_size(tuned)}",
        INCONCLUSIVE: f"its lead of {interval(tuned, 'effect', unit=' steps')} could be chance",
        UNTESTED: "they were not run",
    }[tuned["verdict"]]
    tuning = f"With both at the settings that the replication tuned, {after}."
    return [opening, tuning, _scores(claims[claims["key"] == "number"])]


def _size(claim: Row) -> str:
    return interval(unsigned(claim, "effect"), "effect", unit=" steps")


def _scores(rows: pd.DataFrame) -> str:
    counts = rows["verdict"].value_counts()
    if UNTESTED in counts:
        return "This run is not of the paper's size, so it cannot check the published scores."
    agreeing = some_of(counts.get(SUPPORTED, 0), len(rows), "published score")
    rest = [
        f"{counts[verdict]} {words[counts[verdict] > 1]}"
        for verdict, words in (
            (CONTRADICTED, {False: "clearly differs", True: "clearly differ"}),
            (INCONCLUSIVE, {False: "stays open", True: "stay open"}),
        )
        if verdict in counts
    ]
    return f"We reproduce {agreeing}; {listing(rest)}." if rest else f"We reproduce {agreeing}."


def tally(claims: pd.DataFrame) -> str:
    return wording.tally(claims["verdict"], "claim", VERDICTS)


def picture(claims: pd.DataFrame) -> style.Pages:
    """Draw the claims' effects. `claims` has a `panel` for each row."""
    return effects.draw(
        claims.assign(label=claims["claim"], axis="Steps in favour of the claim"), "effect"
    )


def write_picture(claims: str, png: str, pdf: str) -> None:
    table = read_table(claims)
    rows = [table[table["key"].isin(keys)].assign(panel=name) for name, keys in _PICTURED.items()]
    style.save(picture(pd.concat(rows)), png, pdf, scale_of(table))
