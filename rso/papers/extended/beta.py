"""Sweep β's mean, and its spread at a fixed mean."""

from functools import partial

import pandas as pd

from rso.papers.extended.answer import Answer, Evidence, standing
from rso.reports import effects
from rso.reports.wording import number, some_of
from rso.statistics.verdicts import BETTER, WORSE

CONSTANT, RANDOM = "A constant β, against the lowest", "A random β, against a constant of its mean"


def answer(evidence: Evidence) -> Answer:
    studies = evidence.studies.values()
    rows = pd.concat(study.summary for study in studies).drop_duplicates("folder")
    gains = {folder: study.gains(folder) for study in studies for folder in study.rows.index}
    constants = rows[rows["beta_sd"] == 0].set_index("beta_mean", drop=False).sort_index()
    randoms = rows[(rows["beta_sd"] > 0) & rows["beta_mean"].isin(constants.index)]
    lowest = constants.iloc[0]
    pairs = [(CONSTANT, row, lowest["folder"]) for row in constants.iloc[1:].itertuples()]
    pairs += [(RANDOM, r, constants.at[r.beta_mean, "folder"]) for r in randoms.itertuples()]
    table = effects.judged(
        {(panel, f"β = {r.beta}"): (gains[r.folder], gains[other]) for panel, r, other in pairs},
        "Steps saved",
    )
    of_means, of_spreads = table[table["panel"] == CONSTANT], table[table["panel"] == RANDOM]
    best = of_means.sort_values("mean", ascending=False).iloc[0]
    helps, hurts = ((of_spreads["verdict"] == verdict).sum() for verdict in (BETTER, WORSE))
    matters = of_means["verdict"].isin([BETTER, WORSE]).any()
    # Past a mean of 1 the gap grows without bound, and one seed would dominate a mean.
    gaps = pd.concat(study.scores["gap"] for study in studies).groupby("folder").median()
    first, last = (number(gaps[folder]) for folder in constants["folder"].iloc[[0, -1]])
    findings = [
        f"The mean {'matters' if matters else 'has no clear effect'}, and "
        f"{'randomness can help' if helps else 'nothing shows that randomness helps'}.",
        f"The best constant, {best['label']}, {standing(best, f'β = {lowest.beta}')}. A random β "
        f"beats a constant of the same mean in {some_of(helps, len(of_spreads), 'comparison')}, "
        f"and trails it in {hurts or 'none'}.",
        f"The median action gap is {first} at β = {lowest['beta']}, and {last} at "
        f"β = {constants['beta'].iloc[-1]}. A mean above 1 is outside RSO's conditions.",
    ]
    question, caption = "Is it β's mean or its randomness that matters?", "The gain from each β."
    exhibit = effects.exhibit(table, caption, "Comparison", "β")
    return Answer(question, findings, partial(effects.draw, table), caption, table, exhibit)
