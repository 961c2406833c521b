"""Vary one hyperparameter at a time."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from rso.papers.extended.answer import Evidence
from rso.reports import effects, sensitivity
from rso.reports.finding import Finding
from rso.reports.labels import SYMBOLS
from rso.reports.study import Summarised
from rso.reports.verdicts import cells, in_percent
from rso.reports.wording import interval, number, standing, tally
from rso.statistics.verdicts import BETTER, WORSE, Runs, contrast, gain_over, judge_once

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
    spreads = rows[rows["operator"] == BASELINE].groupby("key")["score"].agg(["min", "max"])
    key = (spreads["max"] - spreads["min"]).idxmax()
    mean = standing(in_percent([[gain] for gain in gains.values()]), "Bellman", "%")
    sentences = [
        f"On average over {len(gains)} settings, RSO with a random β {mean}.",
        tally(leads["verdict"], "comparison"),
        f"Bellman's score depends most on {SYMBOLS.get(key, key)}, which moves it from "
        f"{number(spreads.at[key, 'min'])} to {number(spreads.at[key, 'max'])}.",
        *_coarseness({int(n): pair for (name, n), pair in pairs.items() if name == "bins"}),
        "The time limit caps every score, which squeezes the lead where neither operator learns. "
        "The grids use distinct cells, since aliasing depends on their size. The initial values "
        "use a terminal value of zero, since the goal would otherwise keep its initial value.",
    ]
    return Finding(
        "How sensitive is RSO's lead to each hyperparameter?",
        sentences,
        rows.drop(columns=["runs", "panel"]),
        effects.exhibit(leads, "The gain of RSO (random β) over Bellman.", "Key", "Value"),
        "Scores with one hyperparameter varied at a time.",
        partial(sensitivity.draw, rows, evidence.yardsticks),
    )


def _coarseness(pairs: dict[int, tuple[Runs, Runs]]) -> Iterator[str]:
    """Say how RSO's gain changes with each halving of the bins, by a straight-line fit."""
    if len(pairs) < 2:
        return
    weights = np.polyfit(-np.log2(list(pairs)), np.eye(len(pairs)), 1)[0]
    criteria = [
        term
        for weight, (rso, bellman) in zip(weights, pairs.values(), strict=True)
        for term in ((weight, rso), (-weight, bellman))
    ]
    (slope,) = judge_once([contrast(*criteria, margin=0)])
    trend = {BETTER: "grows", WORSE: "shrinks"}.get(slope.verdict, "shows no clear trend")
    yield (
        f"As the grid gets coarser, from {max(pairs)} bins to {min(pairs)}, RSO's gain {trend}: it "
        f"changes by {interval(cells(slope, 'gain'), 'gain', unit=' steps')} for each halving."
    )
