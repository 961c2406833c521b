"""Sweep β's mean, and its spread at a fixed mean."""

from functools import partial

import pandas as pd

from rso.papers.extended.answer import STEPS, Evidence
from rso.reports import effects
from rso.reports.finding import Finding
from rso.reports.verdicts import in_percent
from rso.reports.wording import number, standing
from rso.statistics.verdicts import gain_over

CONSTANT, RANDOM = "A constant β, against the lowest", "A random β, against a constant of its mean"


def answer(evidence: Evidence) -> Finding:
    studies = evidence.studies.values()
    rows = pd.concat(study.summary for study in studies).drop_duplicates("folder")
    runs = {folder: study.runs(folder) for study in studies for folder in study.rows.index}
    constants = rows[rows["beta_sd"] == 0].set_index("beta_mean", drop=False).sort_index()
    randoms = rows[(rows["beta_sd"] > 0) & rows["beta_mean"].isin(constants.index)]
    lowest = constants.iloc[0]
    pairs = [(CONSTANT, row, lowest["folder"]) for row in constants.iloc[1:].itertuples()]
    pairs += [(RANDOM, r, constants.at[r.beta_mean, "folder"]) for r in randoms.itertuples()]
    gains = {
        (panel, f"β = {row.beta}"): gain_over(runs[row.folder], runs[other])
        for panel, row, other in pairs
    }
    table = effects.judged(gains, "Steps saved")
    best = table[table["panel"] == CONSTANT].sort_values("gain").iloc[-1]
    spread = in_percent([[gain] for (panel, _), gain in gains.items() if panel == RANDOM])
    # Past a mean of 1 the gap grows without bound, and one seed would dominate a mean.
    gaps = pd.concat(study.scores["gap"] for study in studies).groupby("folder").median()
    first, last = (number(gaps[folder]) for folder in constants["folder"].iloc[[0, -1]])
    sentences = [
        f"The best constant, {best['label']}, {standing(best, f'β = {lowest.beta}', STEPS)}.",
        f"On average, a random β {standing(spread, 'a constant of the same mean', '%')}.",
        f"The median action gap is {first} at β = {lowest['beta']}, and {last} at "
        f"β = {constants['beta'].iloc[-1]}. A mean above 1 is outside RSO's conditions.",
    ]
    question, caption = "Is it β's mean or its randomness that matters?", "The gain from each β."
    exhibit = effects.exhibit(table, caption, "Comparison", "β")
    return Finding(question, sentences, table, exhibit, caption, partial(effects.draw, table))
