"""Vary one hyperparameter at a time."""

from functools import partial

import numpy as np
import pandas as pd

from rso.papers.extended.answer import STEPS, Evidence
from rso.reports import effects, sensitivity
from rso.reports.finding import Finding
from rso.reports.labels import SYMBOLS
from rso.reports.study import Summarised
from rso.reports.verdicts import cells, in_percent
from rso.reports.wording import interval, standing
from rso.statistics.verdicts import Runs, contrast, gain_over, judge_once

BASELINE, RSO = "bellman", "rso_stochastic"
# Where a study is not named for its key.
KEYS = {"schedule": "alpha_schedule", "budget": "train_episodes"}


def _rows(study: Summarised) -> pd.DataFrame:
    knob = study.name.removeprefix("sensitivity_")
    if knob == "schedule":  # a decay is a key of its own, but one more schedule here
        study.summary.loc[study.summary["alpha_decay"] < 1, "alpha_schedule"] = "exponential"
    rows = sensitivity.table(study, [KEYS.get(knob, knob)])
    return rows.assign(runs=[study.runs(folder) for folder in rows["folder"]])


def answer(evidence: Evidence) -> Finding:
    rows = pd.concat(map(_rows, evidence.studies.values()), ignore_index=True)
    pairs = {}
    for (key, value), own in rows.groupby(["key", "value"], sort=False):
        runs = dict(zip(own["operator"], own["runs"], strict=True))
        pairs[SYMBOLS.get(key, key), sensitivity.label_of(value)] = runs[RSO], runs[BASELINE]
    gains = {name: gain_over(*pair) for name, pair in pairs.items()}
    leads = effects.judged(gains, "Steps saved against Bellman")
    mean = standing(in_percent([[gain] for gain in gains.values()]), "Bellman", "%")
    sentences = [f"On average over {len(gains)} settings, RSO with a random β {mean}."]
    if len(by_bins := {int(n): pair for (key, n), pair in pairs.items() if key == "bins"}) > 1:
        sentences.append(_coarseness(by_bins))
    sentences.append(
        "The time limit caps every score, which squeezes the lead where neither operator learns. "
        "The grids use distinct cells, since aliasing depends on their size. The initial values "
        "use a terminal value of zero, since the goal would otherwise keep its initial value."
    )
    return Finding(
        "How sensitive is RSO's lead to each hyperparameter?",
        sentences,
        rows.drop(columns=["runs", "panel"]),
        effects.exhibit(leads, "The gain of RSO (random β) over Bellman.", "Key", "Value"),
        "Scores with one hyperparameter varied at a time.",
        partial(sensitivity.draw, rows, evidence.yardsticks),
    )


def _coarseness(pairs: dict[int, tuple[Runs, Runs]]) -> str:
    """Say how RSO's gain changes with each halving of the bins, by a straight-line fit."""
    weights = np.polyfit(-np.log2(list(pairs)), np.eye(len(pairs)), 1)[0]
    terms = []
    for weight, (rso, bellman) in zip(weights, pairs.values(), strict=True):
        terms += [(weight, rso), (-weight, bellman)]
    (slope,) = judge_once([contrast(*terms, margin=0)])
    return (
        f"Each halving of the bins, from {max(pairs)} to {min(pairs)}, changes that lead by "
        f"{interval(cells(slope, 'gain'), 'gain', unit=STEPS)}."
    )
