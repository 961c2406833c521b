"""Vary one hyperparameter at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rso.papers.extended.answer import Answer, Evidence, columns, together, worded
from rso.reports import style
from rso.reports.labels import listing
from rso.reports.pages.exhibit import Exhibit, interval, plain
from rso.reports.study import Summarised
from rso.statistics.estimates import number

BASELINE, RSO = "bellman", "rso_stochastic"

# study: (its key, its title)
KNOBS = {
    "sensitivity_alpha": ("alpha", "Learning rate α"),
    "sensitivity_schedule": ("alpha_schedule", "Schedule of α"),
    "sensitivity_gamma": ("gamma", "Training discount γ"),
    "sensitivity_epsilon": ("epsilon", "Exploration ε"),
    "sensitivity_bins": ("bins", "Bins per dimension"),
    "sensitivity_initial_q": ("initial_q", "Initial values"),
    "sensitivity_budget": ("train_episodes", "Training episodes"),
}


def _level(row: Mapping[str, Any], key: str) -> str:
    if key == "alpha_schedule" and row["alpha_decay"] < 1:
        return "exponential"
    return plain(row[key]).removesuffix(".0").replace("-", "−")


def _rows(study: Summarised, key: str, title: str) -> pd.DataFrame:
    levels = [_level(row, key) for row in study.summary.to_dict("records")]
    kept = study.summary[["operator", "folder", "score", "ci_low", "ci_high"]]
    return kept.assign(study=study.name, knob=title, level=levels)


def answer(evidence: Evidence) -> Answer:
    studies = evidence.studies
    table = pd.concat(_rows(studies[name], *knob) for name, knob in KNOBS.items())
    scores = {
        (row.knob, row.level, row.operator): studies[row.study].by_seed(row.folder)
        for row in table.itertuples()
    }
    by_seed = {
        (knob, level): scores[knob, level, BASELINE] - ours
        for (knob, level, operator), ours in scores.items()
        if operator == RSO
    }
    leads = together(by_seed)
    lead_columns = [
        columns(leads[row.knob, row.level], "lead") if row.operator == RSO else {}
        for row in table.itertuples()
    ]
    table = table.reset_index(drop=True).join(pd.DataFrame(lead_columns))
    signs = [lead.sign for lead in leads.values()]
    findings = [
        f"RSO with a random β is clearly ahead of Bellman at {signs.count(1)} of {len(signs)} "
        f"settings, and clearly behind at {signs.count(-1)}. {_coarseness(by_seed)}",
        *(_knob(title, rows, leads) for title, rows in table.groupby("knob", sort=False)),
        "The time limit caps every score, which squeezes the lead where neither operator learns. "
        "Test scores are never discounted. The grids use distinct cells, since aliasing depends on "
        "their size. The initial values use a terminal value of zero, since the goal would "
        "otherwise keep its initial value. Values above zero are optimistic.",
    ]
    exhibit = Exhibit.of(
        f"Scores, and the lead of {RSO} over {BASELINE}.",
        ["Hyperparameter", "Value", "Operator", "Score", "Lead"],
        (
            [
                row["knob"],
                row["level"],
                row["operator"],
                interval(row),
                interval(row, "lead", "lead_"),
            ]
            for row in table.to_dict("records")
        ),
    )
    return Answer(
        "How sensitive is RSO's lead to each hyperparameter?",
        findings,
        _figure(table, evidence),
        "Scores with one hyperparameter varied at a time.",
        table.drop(columns=["folder", "study"]),
        exhibit,
    )


def _knob(title: str, rows: pd.DataFrame, leads: Mapping[tuple[str, str], Any]) -> str:
    ranges = [
        f"{operator} ranges from {number(own['score'].min())} (at "
        f"{own.loc[own['score'].idxmin(), 'level']}) to {number(own['score'].max())} (at "
        f"{own.loc[own['score'].idxmax(), 'level']})"
        for operator, own in rows.groupby("operator")
        if operator in (BASELINE, RSO)
    ]
    ahead, behind = (
        listing([level for level in rows["level"].unique() if leads[title, level].sign == sign])
        for sign in (1, -1)
    )
    return f"{title}: {listing(ranges)}. RSO is clearly ahead at {ahead}, and behind at {behind}."


def _coarseness(leads: Mapping[tuple[str, str], pd.Series]) -> str:
    title = KNOBS["sensitivity_bins"][1]
    by_bins = pd.DataFrame({int(n): lead for (knob, n), lead in leads.items() if knob == title})
    halvings = -np.log2(by_bins.columns.to_numpy(dtype=float))
    slopes = pd.Series(np.polyfit(halvings, by_bins.T, 1)[0])
    slope = together({"slope": slopes})["slope"]
    trend = worded(slope, "grows", "shrinks", "shows no clear trend")
    return (
        f"As the grid gets coarser, from {by_bins.columns.max()} bins to {by_bins.columns.min()}, "
        f"its lead {trend}: it changes by {slope} steps for each halving, by a straight-line fit. "
        f"It is largest at {by_bins.mean().idxmax()} bins."
    )


def _figure(table: pd.DataFrame, evidence: Evidence) -> Figure:
    knobs = table.groupby("knob", sort=False)
    figure, axes = style.panels(len(knobs), 3, sharey=True)
    colours = style.colours(table["operator"])
    for axis, (title, rows) in zip(axes, knobs, strict=True):
        levels = list(rows["level"].unique())
        named = any(level[0].isalpha() for level in levels)
        for index, (operator, own) in enumerate(rows.groupby("operator", sort=False)):
            at = own["level"].map(levels.index) + 0.08 * (index - 1)
            look = {"color": colours[operator], "linestyle": "none" if named else "-"}
            style.draw_scores(axis, at, own, label=operator, **look)
        style.draw_yardsticks(axis, evidence.yardsticks)
        axis.set_xticks(range(len(levels)), [level.replace("_", "\n") for level in levels], size=8)
        axis.set_xlabel(title)
    for axis in axes[::3]:
        axis.set_ylabel(style.STEPS)
    return figure
