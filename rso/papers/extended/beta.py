"""Sweep β's mean, and its spread at a fixed mean."""

import pandas as pd

from rso.papers.extended.answer import STEPS, Evidence, of_effects
from rso.reports import effects
from rso.reports.finding import Finding
from rso.reports.verdicts import in_percent
from rso.reports.wording import standing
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
    mean = in_percent([[gain] for (panel, _), gain in gains.items() if panel == RANDOM])
    sentences = [
        f"On average over {len(randoms)} distributions, a random β "
        f"{standing(mean, 'a constant of the same mean', '%')}.",
        f"The best constant, {best['label']}, {standing(best, f'β = {lowest.beta}', STEPS)}.",
        "A mean above 1 is outside RSO's conditions.",
    ]
    question = "Does a random β beat a constant one?"
    return of_effects(question, sentences, table, "The gain from each β.", ["Comparison", "β"])
