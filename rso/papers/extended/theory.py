"""Report the exact checks of optimality and of the action gap."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rso.papers.extended.answer import Answer, Evidence
from rso.reports import style
from rso.reports.labels import listing
from rso.reports.pages.exhibit import Exhibit, plain
from rso.statistics.estimates import number

_WIDER = 1.001  # beyond rounding


def answer(evidence: Evidence) -> Answer:
    table = evidence.theory
    assert table is not None
    operators = table.groupby("operator", sort=False)
    preserves = operators["preserves_optimality"].all()
    inside = operators["breach"].count() == 0
    widens = operators["gap_ratio"].min() > _WIDER

    def names(which: pd.Series) -> str:
        return listing(which.index[which].tolist())

    findings = [
        f"Of the {inside.sum()} operators inside the theory's conditions, "
        f"{(preserves & inside).sum()} preserve optimality on all "
        f"{operators['instances'].sum().max()} finite MDPs. Of the {(~inside).sum()} outside them, "
        f"{(preserves & ~inside).sum()} do.",
        f"Optimality is lost by: {names(~preserves)}. The median action gap is wider than the true "
        f"one, in every family of problems, under: {names(widens)}.",
        "Each operator is applied many times to a whole table, in expectation over the next state. "
        "It preserves optimality if V ends at value iteration's, and every greedy action is "
        "optimal. At β = 1 the gap grows with every application, so its size only counts those. "
        "Under a random β the gap keeps changing, and we show it as it stands at the end.",
    ]
    exhibit = Exhibit.of(
        "The worst error in V, the problems with an optimal greedy policy, and the median ratio "
        "of the action gap to the true one.",
        ["Operator", "β", "Problem", "Error in V", "Optimal policies", "Gap ratio"],
        (
            [
                row["operator"],
                plain(row["beta"]),
                row["problem"],
                number(row["value_error"]),
                f"{row['optimal_policies']} of {row['instances']}",
                number(row["gap_ratio"]),
            ]
            for row in table.to_dict("records")
        ),
    )
    question = "Does RSO preserve optimality and widen the gap?"
    caption = "The operators, applied exactly to finite MDPs."
    return Answer(question, findings, _figure(table), caption, table, exhibit)


def _figure(table: pd.DataFrame) -> Figure:
    figure, axes = style.panels(2, 2, height=3, sharey=True)
    figure.set_figwidth(8.5)
    names = list(table["operator"].unique())
    colours = table["operator"].map(style.colours(names))
    labels = {
        "value_error": "Worst error in V (lower is better)",
        "gap_ratio": "Action gap / true gap",
    }
    for axis, (key, label) in zip(axes, labels.items(), strict=True):
        style.use_log_scale(axis, "x")
        for index, (problem, rows) in enumerate(table.groupby("problem", sort=False)):
            at = rows["operator"].map(names.index) + 0.22 * (index - 1)
            marker = "os^Dv"[index]
            axis.scatter(
                rows[key].clip(lower=1e-16), at, c=colours[rows.index], marker=marker, s=20
            )
            axis.scatter([], [], color=style.GREY, marker=marker, s=20, label=problem)
        for name in table.loc[np.isinf(table[key]), "operator"].unique():
            edge = axis.get_yaxis_transform()
            axis.text(1, names.index(name), "unbounded →", transform=edge, ha="right", va="center")
        axis.set_xlabel(label)
    axes[0].set_yticks(range(len(names)), names)
    axes[0].set_ylim(len(names) - 0.5, -0.5)
    return figure
