"""Vary one hyperparameter at a time."""

from functools import partial

import numpy as np
import pandas as pd

from rso.papers.extended.answer import Answer, Evidence
from rso.reports import effects, sensitivity
from rso.reports.labels import SYMBOLS
from rso.reports.study import Summarised
from rso.reports.wording import number, some_of, with_interval
from rso.statistics.verdicts import BETTER, WORSE, judge_together

BASELINE, RSO = "bellman", "rso_stochastic"
KEYS = {
    "schedule": "alpha_schedule",
    "budget": "train_episodes",
}  # where a study is named otherwise


def _rows(study: Summarised) -> pd.DataFrame:
    knob = study.name.removeprefix("sensitivity_")
    if knob == "schedule":  # a decay is a key of its own, but one more schedule here
        study.summary.loc[study.summary["alpha_decay"] < 1, "alpha_schedule"] = "exponential"
    rows = sensitivity.table(study, [KEYS.get(knob, knob)])
    return rows.assign(gains=rows["folder"].map(study.gains))


def answer(evidence: Evidence) -> Answer:
    rows = pd.concat(map(_rows, evidence.studies.values()), ignore_index=True)
    pairs = {}
    for (key, value), own in rows.groupby(["key", "value"], sort=False):
        gains = own.set_index("operator")["gains"]
        pairs[SYMBOLS.get(key, key), sensitivity.label_of(value)] = gains[RSO], gains[BASELINE]
    leads = effects.judged(pairs, "Steps saved against Bellman")
    ahead, behind = ((leads["verdict"] == verdict).sum() for verdict in (BETTER, WORSE))
    spreads = rows[rows["operator"] == BASELINE].groupby("key")["score"].agg(["min", "max"])
    key = (spreads["max"] - spreads["min"]).idxmax()
    findings = [
        f"RSO with a random β beats Bellman at {some_of(ahead, len(leads), 'setting')}, and trails "
        f"it at {behind or 'none'}.",
        f"Bellman's score depends most on {SYMBOLS.get(key, key)}, which moves it from "
        f"{number(spreads.at[key, 'min'])} to {number(spreads.at[key, 'max'])}. "
        + _coarseness({int(n): x - y for (name, n), (x, y) in pairs.items() if name == "bins"}),
        "The time limit caps every score, which squeezes the lead where neither operator learns. "
        "The grids use distinct cells, since aliasing depends on their size. The initial values "
        "use a terminal value of zero, since the goal would otherwise keep its initial value.",
    ]
    return Answer(
        "How sensitive is RSO's lead to each hyperparameter?",
        findings,
        partial(sensitivity.draw, rows, evidence.yardsticks),
        "Scores with one hyperparameter varied at a time.",
        rows.drop(columns=["gains", "panel"]),
        effects.exhibit(leads, "The gain of RSO (random β) over Bellman.", "Key", "Value"),
    )


def _coarseness(leads: dict[int, np.ndarray]) -> str:
    if len(leads) < 2:
        return ""
    slopes = np.polyfit(-np.log2(list(leads)), np.stack(list(leads.values())), 1)[0]
    slope = judge_together({0: (slopes, 0 * slopes)})[0]
    trend = {BETTER: "grows", WORSE: "shrinks"}.get(slope.verdict, "shows no clear trend")
    return (
        f"As the grid gets coarser, from {max(leads)} bins to {min(leads)}, RSO's gain {trend}: it "
        f"changes by {with_interval(slope.gain)} steps for each halving, by a straight-line fit."
    )
