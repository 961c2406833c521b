"""What the operators do to the values: in exact checks, and in the tables that they learn."""

import numpy as np
import pandas as pd

from rso.papers.extended.answers import RSOS, Answer
from rso.papers.outputs import Material
from rso.reports.figures import planes as plane_figure
from rso.reports.figures import style
from rso.reports.pages.model import Finding, Table
from rso.reports.pages.wording import interval, interval_in, number, percent, some_of
from rso.statistics.estimates import estimate
from rso.studies.naming import NAMES
from rso.studies.plan import Row

CONTROL = "rso_too_strong"


def _by_operator(checks: pd.DataFrame) -> pd.DataFrame:
    """Take each operator's worst case in any variation, and its gap in the usual one."""
    table = checks.groupby("operator", sort=False).agg(
        beta=("beta", "first"),
        cases=("instances", "sum"),
        optimal_policies=("optimal_policies", "sum"),
        preserves_values=("preserves_values", "all"),
        preserves_policy=("preserves_policy", "all"),
        value_error=("value_error", "max"),
        error_sign=("error_sign", _signs),
    )
    ratios = checks[checks["variation"] == "usual"].groupby("operator")["gap_ratio"]
    names = {id: NAMES.get(id, f"RSO (β = {beta})") for id, beta in table["beta"].items()}
    return table.assign(gap_ratio=ratios.median(), least_gap_ratio=ratios.min(), method=names)


def _signs(signs: pd.Series) -> str:
    found = " ".join(signs.dropna())
    return " and ".join(sign for sign in ("too high", "too low") if sign in found)


def theory(material: Material) -> Answer:
    checks = material.table("theory.csv")
    table = _by_operator(checks)
    sentences = [_optimality(table.loc[id]) for id in [*RSOS, CONTROL]]
    sentences += [_gap(table.loc[id]) for id in RSOS]
    sentences.append(
        "There is no sampling error, so these figures are worst cases and not intervals. Each "
        "operator is applied many times to the whole table of a small problem, in "
        f"{checks['variation'].nunique()} variations of γ, the rewards and the first table. A β of "
        "1.5 is outside RSO's conditions, as a control. At a mean of 1 the gap grows with every "
        "application, so its size says only how many there were."
    )
    shown = Table(
        "The worst case over all problems and variations, and the median gap in the usual one.",
        ["Operator", "Values", "Policy", "Worst error in V", "Gap / true gap"],
        [
            [
                row["method"],
                "kept" if row["preserves_values"] else row["error_sign"] or "lost",
                "kept" if row["preserves_policy"] else "lost",
                number(row["value_error"]),
                number(row["gap_ratio"]),
            ]
            for row in table.to_dict("records")
        ],
    )
    question = "Does RSO preserve optimality and widen the gap?"
    caption = "The operators, applied exactly to finite MDPs."
    return Finding(question, sentences, shown, caption), checks, _figure(table)


def _optimality(row: pd.Series) -> str:
    cases = some_of(row["optimal_policies"], row["cases"], "case")
    return (
        f"{row['method']} ends on an optimal policy in {cases}, and its largest error in a value "
        f"is {number(row['value_error'])}."
    )


def _gap(row: pd.Series) -> str:
    return (
        f"At γ = 0.9, {row['method']} makes the median action gap in each kind of problem at least "
        f"{number(row['least_gap_ratio'])} times the true one."
    )


def _figure(table: pd.DataFrame) -> style.Pages:
    pages, axes = style.panels(2, 2, height=0.24 * len(table), sharey=True)
    labels = {"value_error": "Worst error in V", "gap_ratio": "Action gap / true gap"}
    for axis, (key, label) in zip(axes, labels.items(), strict=True):
        style.use_log_scale(axis, "x")
        values = table[key].clip(lower=1e-16).where(table[key] < 1e16).to_numpy()
        axis.plot(values, range(len(table)), "o", color=style.GREY)
        for at in np.flatnonzero(np.isnan(values)).tolist():
            axis.text(
                1, at, "unbounded", transform=axis.get_yaxis_transform(), ha="right", va="center"
            )
        axis.grid(axis="y", color="#EEEEEE")
        axis.set_xlabel(label)
    axes[0].set_yticks(range(len(table)), table["method"])
    axes[0].set_ylim(len(table) - 0.5, -0.5)
    return pages


def planes(material: Material, trials: list[Row]) -> Answer:
    study = material.studies["planes"]
    rows = study.scores.summary
    gaps = {row.operator: study.scores.by_seed(row.folder, "gap") for row in rows.itertuples()}
    sentences = [
        f"To Bellman's mean action gap of {number(gaps['bellman'].mean())}, {NAMES[operator]} adds "
        f"{interval(estimate(gaps[operator] - gaps['bellman'])) or 'an unknown amount'}."
        for operator in RSOS
    ]
    table = Table.of(
        "Means over test episodes and seeds.",
        rows.sort_values("gap", ascending=False, na_position="first"),
        {
            "Operator": lambda row: row["method"],
            "Action gap": lambda row: number(row["gap"]),
            "Score": interval_in,
            "Timed out": lambda row: percent(row["truncated"]),
        },
    )
    caption = (
        "The table of each operator's first seed. White cells were never updated. Aliased cells "
        "show the row that they share."
    )
    return (
        Finding("How wide is the action gap in practice?", sentences, table, caption),
        rows[["operator", "score", "ci_low", "ci_high", "gap", "truncated"]],
        plane_figure.planes(study, trials),
    )
