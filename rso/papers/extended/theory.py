"""Report the exact checks of optimality and of the action gap."""

from functools import partial

import numpy as np
import pandas as pd

from rso.papers.extended.answer import RSOS, Evidence
from rso.reports import style
from rso.reports.finding import Finding
from rso.reports.pages.exhibit import Exhibit
from rso.reports.wording import listing, number
from rso.studies.naming import NAMES

CONTROL = "rso_too_strong"
_WIDER = 1.001  # beyond rounding


def _by_operator(checks: pd.DataFrame) -> pd.DataFrame:
    """The worst case over all problems and variations, but the gap only in the usual one."""
    table = checks.groupby("operator", sort=False).agg(
        beta=("beta", "first"),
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


def answer(evidence: Evidence) -> Finding:
    checks = evidence.tables["theory"]
    table = _by_operator(checks)
    optimal = table["preserves_values"] & table["preserves_policy"]
    widens = table["least_gap_ratio"] > _WIDER
    keeps, widening = optimal[RSOS].all(), widens[RSOS].all()
    problems = checks.groupby(["operator", "variation"])["instances"].sum().max()
    moved = table.drop(index=[*RSOS, CONTROL]).query("not preserves_values")
    sentences = [
        f"{'Yes' if keeps and widening else 'No'}: on {problems} small problems, RSO "
        f"{'keeps' if keeps else 'does not always keep'} the optimal values and policy, and it "
        f"{'widens' if widening else 'does not always widen'} the gap.",
        f"The control, {table.at[CONTROL, 'method']}, is outside RSO's conditions, and it "
        f"{'keeps optimality all the same' if optimal[CONTROL] else 'loses optimality'}. "
        + (
            f"Of the other operators, the values move under {listing(moved['method'])}. "
            "A soft operator moves them by design."
            if len(moved)
            else "Every other built-in operator keeps the values."
        ),
        "Each operator is applied many times to a whole table, in expectation over the next state. "
        f"This is done in {checks['variation'].nunique()} variations of γ, the rewards and the "
        "first table. At β = 1 the gap grows with every application, so its size says only how "
        "many there were.",
    ]
    exhibit = Exhibit.of(
        "The worst case over all problems and variations, and the median gap in the usual one.",
        ["Operator", "Values", "Policy", "Worst error in V", "Gap / true gap"],
        (
            [
                row["method"],
                "kept" if row["preserves_values"] else row["error_sign"] or "lost",
                "kept" if row["preserves_policy"] else "lost",
                number(row["value_error"]),
                number(row["gap_ratio"]),
            ]
            for row in table.to_dict("records")
        ),
    )
    question = "Does RSO preserve optimality and widen the gap?"
    caption = "The operators, applied exactly to finite MDPs."
    return Finding(question, sentences, checks, exhibit, caption, partial(_figure, table))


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
