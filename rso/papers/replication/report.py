"""results/report.html: the replication, judged. Also its figures, and all its tables as LaTeX."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from rso.learners.td.tabular import PROTOCOLS, SWITCHES
from rso.papers import orchard
from rso.papers.outputs import ORCHARDS, PAPER, Material
from rso.papers.replication import tables
from rso.papers.replication.claims import (
    CONTRADICTED,
    SUPPORTED,
    UNTESTED,
    VERDICTS,
    claims_table,
    judge_claims,
)
from rso.papers.replication.published import CONSISTENT
from rso.reports.figures import curves as learning
from rso.reports.figures import effects, style
from rso.reports.pages.model import Block, Finding, Items, Page, Picture, Section, Table, Text
from rso.reports.pages.supplement import RULE, provenance
from rso.reports.pages.wording import (
    is_or_are,
    listing,
    number,
    plain,
    sentence,
    some_of,
    tally,
    unseen_failures,
    verdict_in_words,
)

QUESTION = "Do robust stochastic operators hold up?"
_PICTURED = {
    "At the defaults": ["beats_bellman", "beats_consistent"],
    "At each ε": ["each_epsilon"],
    "With ε decay": ["decay_bellman", "decay_rso_stochastic", "decay_shrinks"],
    "At the replication's tuned settings": ["tuned_bellman", "tuned_consistent", "fixed_beta"],
}
_FIGURES = ["Learning curves at the defaults.", "Without and with ε decay.", "At each ε."]
_METHOD = {
    "Verdicts.": RULE,
    "Claims.": "A claim is one or more comparisons of settings, which are paired by seed. It is "
    "supported if each comes out as claimed, contradicted if any comes out the other way, and "
    "otherwise inconclusive. It is untested if these trials do not measure it.",
    "Published scores.": "These come without their runs, so we use Student's test of the means, "
    "and take their runs to vary as ours do. A score is consistent with ours unless it clearly "
    "differs. That does not prove them equal: the gap may be anywhere in the effect's interval.",
    "Tuning.": "Claims about tuned operators use the replication's settings, which were not chosen "
    "on our seeds. Wins and the winner's curse come from the bootstrap: we resample our seeds, and "
    "pick the best setting each time.",
    "Yardsticks.": "One policy pushes in the direction of the velocity. The other is greedy for "
    "interpolated value iteration on a fine grid, which is achievable but not a proven optimum.",
}
_SWITCHES = {
    "gap_term.": "Equation 3 puts the gap term inside the discount, which multiplies β by γ. The "
    "program leaves it outside.",
    "exploration.": "The text says ε-greedy. With probability ε, the program adds noise to the "
    "action values, in proportion to the largest, and takes the best.",
    "cells.": "The program joins a cell's bin numbers into one integer, so that cells such as "
    "(1, 11) and (11, 1) share a row of the table.",
    "initial_q and terminal.": "In both, an entry's first update sets it to the reward, and the "
    "value of a terminal state counts. A textbook starts from a constant, and counts that value "
    "as zero.",
}


def judged_claims(material: Material) -> pd.DataFrame:
    return judge_claims({name: material.scores(name) for name in PAPER}, material.published)[0]


def curves(material: Material) -> style.Pages:
    (study,) = material.studies.values()
    return learning.curves(study, yardsticks=material.yardsticks)


def main_claims(material: Material) -> tuple[pd.DataFrame, style.Pages, Finding]:
    """Return every claim's row, a picture of the main ones, and the answer."""
    claims = judged_claims(material)
    rows = [claims[claims["key"].isin(keys)].assign(panel=name) for name, keys in _PICTURED.items()]
    finding = Finding(QUESTION, [*answer(claims), count(claims)], claims_table(claims))
    return claims, picture(pd.concat(rows)), finding


def picture(claims: pd.DataFrame) -> style.Pages:
    """Draw the claims' win chances. `claims` has a `panel` for each row."""
    asides = [effects.signed(effect, " steps") for effect in claims["effect"]]
    return effects.forest(claims.assign(label=claims["claim"], aside=asides, axis="Win chance"))


def answer(claims: pd.DataFrame) -> list[str]:
    """Say whether RSO beats Bellman, at the defaults and tuned, and whether our scores match."""
    first = claims.drop_duplicates("key").set_index("key")
    usual, tuned = first.loc["beats_bellman"], first.loc["tuned_bellman"]
    if UNTESTED in (usual["verdict"], tuned["verdict"]):
        return ["These trials do not compare RSO with Bellman's operator at the paper's settings."]
    word = {SUPPORTED: "yes", CONTRADICTED: "no"}.get(usual["verdict"], "we cannot say")
    subjects = [
        f"At the paper's default settings, {word}: RSO",
        "With both at the settings that the replication tuned, RSO",
    ]
    sentences = [
        verdict_in_words(row["judgement"], subject, "Bellman's operator", " steps")
        for row, subject in zip((usual, tuned), subjects, strict=True)
    ]
    return [*sentences, _published_scores(claims[claims["key"] == "number"])]


def _published_scores(rows: pd.DataFrame) -> str:
    if (rows["verdict"] == UNTESTED).any() or rows["ci_low"].isna().any():
        return "This run is not of the paper's size, so it cannot check the published scores."
    alike = rows[rows["verdict"] == CONSISTENT]
    subject = some_of(len(alike), len(rows), "published score")
    words = sentence(f"{subject} {is_or_are(len(alike) or 1)} consistent with ours")
    if alike.empty:
        return f"{words}."
    gap = alike[["ci_low", "ci_high"]].abs().max(axis=None)
    return f"{words}, though a gap of up to {number(gap)} steps could have gone unseen."


def count(claims: pd.DataFrame) -> str:
    return tally(claims["verdict"], "claim", VERDICTS)


def _numbered_tables(material: Material) -> Iterator[Table]:
    makers = (tables.table1, tables.table2, tables.table3, tables.table4, tables.table5)
    for index, make in enumerate(makers, start=1):
        yield replace(make(material)[1], label=f"Table {index}")


def all_tables(material: Material) -> Page:
    claims = replace(claims_table(judged_claims(material)), label="The claims")
    return Page("The replication's tables", [*_numbered_tables(material), claims])


def page(material: Material) -> Page:
    claims = judged_claims(material)
    ours = material.scores("defaults").summary.sort_values("gap_term", kind="stable").iloc[0]
    yardsticks = listing(f"“{name}” scores {number(x)}" for name, x in material.yardsticks.items())
    best = material.scores("sweep").summary["score"].min()
    figures = [
        Picture(f"figure{index}.png", caption, f"Figure {index}")
        for index, caption in enumerate(_FIGURES, start=1)
    ]
    blocks: list[Block] = [
        *(Text(words, is_answer=True) for words in answer(claims)),
        Picture(
            "claims.png",
            "The replication's main claims. The win chance is how often a run of the side that is "
            "claimed to be better beats a run of the other. Beside it stands the mean lead.",
        ),
        Text(
            "Glickman, Shao, Kijewski, Shah, Zhang and Kumar (2019) replicated “A Family of Robust "
            "Stochastic Operators for Reinforcement Learning” (RSO) by Lu, Squillante and Wu. This "
            "report runs their experiments again, and judges their claims. We know the original "
            "paper only through that replication and its public reviews."
        ),
        Text(
            "A score is the number of steps that the car takes to reach the goal, so lower is "
            "better. RSO's two rivals are Bellman's operator and the consistent one. The best "
            f"score in the sweep is {number(best)}. With no learning, {yardsticks}."
        ),
        Section(
            "The claims",
            [
                Text(
                    f"{count(claims)} {unseen_failures(ours['trials'])} The extended report adds "
                    "seeds to the claims that stay open, and tests the one about α and γ."
                ),
                claims_table(claims),
            ],
        ),
        Section(
            "Figures",
            [
                Text(
                    "Each curve is the mean over seeds of a trailing mean of the training "
                    "episodes, with a 95% band. Training includes exploring, so curves lie above "
                    "test scores as a rule."
                ),
                *figures,
            ],
        ),
        Section("Tables", list(_numbered_tables(material))),
        _method(ours),
        _protocols(ours),
        orchard.appendix({features: material.table(file) for features, file in ORCHARDS.items()}),
        provenance(material.studies.values()),
    ]
    return Page(QUESTION, blocks)


def _method(ours: pd.Series) -> Section:
    trial = (
        f"A trial is tabular Q-learning on {ours['environment']}, with {ours['bins']} bins in each "
        f"dimension. It trains for {ours['train_episodes']:,} episodes. Its score is the mean "
        f"length of {ours['test_episodes']:,} greedy test episodes, each cut off at "
        f"{ours['max_steps']} steps. The default study has {ours['trials']} trials of each setting."
    )
    return Section("Method", [Text(trial), *(Text(text, lead) for lead, text in _METHOD.items())])


def _protocols(ours: pd.Series) -> Section:
    introduction = (
        "The replication's text describes the protocol “printed”. The program behind its numbers "
        "follows the protocol “published”. The extended report flips each switch."
    )
    table = Table(
        "The five switches under each protocol, and in this run's default study.",
        ["Switch", *PROTOCOLS, "this run"],
        [[key, *(plain(each[key]) for each in [*PROTOCOLS.values(), ours])] for key in SWITCHES],
        label="Table 6",
    )
    switches = Items([Text(text, lead) for lead, text in _SWITCHES.items()])
    return Section(
        "How the paper's text differs from its program", [Text(introduction), switches, table]
    )
