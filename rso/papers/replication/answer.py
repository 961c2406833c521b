"""Whether RSO holds up: the sentences and the picture that open the report."""

import pandas as pd
from matplotlib.figure import Figure

from rso.papers.replication.judging import CONTRADICTED, INCONCLUSIVE, SUPPORTED, UNTESTED
from rso.reports import effects, style
from rso.reports.pages.exhibit import interval
from rso.reports.quick_look import scale_of
from rso.reports.study import read_table
from rso.reports.wording import listing, number, sentence, some_of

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
        SUPPORTED: "At the paper's default settings, yes: RSO reaches the goal {size} steps sooner "
        "than Bellman's operator.",
        CONTRADICTED: "At the paper's default settings, no: RSO reaches the goal {size} steps "
        "later than Bellman's operator.",
        INCONCLUSIVE: "These trials cannot say: at the paper's default settings, RSO is not "
        "clearly ahead of Bellman's operator or behind it.",
        UNTESTED: "These trials do not compare RSO with Bellman's operator at the defaults.",
    }[usual["verdict"]].format(size=number(abs(usual["effect"])))
    after = {
        SUPPORTED: f"it is {number(tuned['effect'])} steps ahead",
        CONTRADICTED: f"it is {number(-tuned['effect'])} steps behind",
        INCONCLUSIVE: f"its lead is {interval(tuned, 'effect')} steps, which could be chance",
        UNTESTED: "they were not run",
    }[tuned["verdict"]]
    tuning = f"With both at the settings that the replication tuned, {after}."
    return [opening, tuning, _scores(claims[claims["key"] == "number"])]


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
    return f"We reproduce {agreeing}" + f"; {listing(rest)}" * bool(rest) + "."


def tally(claims: pd.DataFrame) -> str:
    counts = claims["verdict"].value_counts()
    parts = [
        f"{counts[verdict]} {'is' if counts[verdict] == 1 else 'are'} {verdict}"
        for verdict in (SUPPORTED, CONTRADICTED, INCONCLUSIVE, UNTESTED)
        if verdict in counts
    ]
    return sentence(f"of the {len(claims)} claims, {listing(parts)}.")


def picture(claims: pd.DataFrame) -> Figure:
    """`claims` has a `panel` for each row."""
    names = {"claim": "label", "effect": "mean", "ci_low": "low", "ci_high": "high"}
    return effects.draw(claims.rename(columns=names).assign(axis="Steps in favour of the claim"))


def write_picture(claims: str, png: str, pdf: str) -> None:
    table = read_table(claims)
    rows = [table[table["key"].isin(keys)].assign(panel=name) for name, keys in _PICTURED.items()]
    style.save(picture(pd.concat(rows)), png, pdf, scale_of(table))
