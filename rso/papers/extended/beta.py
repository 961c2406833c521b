"""Sweep β's mean, and its spread at a fixed mean."""

import pandas as pd
from matplotlib.figure import Figure

from rso.papers.extended.answer import Answer, Evidence, columns, together, worded
from rso.reports import style
from rso.reports.labels import listing
from rso.reports.pages.exhibit import Exhibit, interval
from rso.statistics.estimates import number

_MARKERS = {"constant": "o", "uniform": "s", "two-point": "^", "scaled beta": "D"}
_COLOURS = {"constant": "rso_deterministic", "uniform": "rso_stochastic"}


def _kind(beta: str) -> str:
    return {"U": "uniform", "T": "two-point", "B": "scaled beta"}.get(beta[0], "constant")


def answer(evidence: Evidence) -> Answer:
    studies = evidence.studies
    table = pd.concat(
        study.summary.assign(
            study=name,
            kind=study.summary["beta"].map(_kind),
            # Past a mean of 1 the gap grows without bound, and one seed would dominate a mean.
            median_gap=study.summary["folder"].map(study.scores.groupby("folder")["gap"].median()),
        )
        for name, study in studies.items()
    ).reset_index(drop=True)
    scores = [studies[row.study].by_seed(row.folder) for row in table.itertuples()]
    constants = table[table["kind"] == "constant"].drop_duplicates("beta_mean")
    constant_at = dict(zip(constants["beta_mean"], constants.index, strict=True))
    first, best, last = (
        constants["beta_mean"].idxmin(),
        constants["score"].idxmin(),
        constants["beta_mean"].idxmax(),
    )
    randoms = table[(table["kind"] != "constant") & table["beta_mean"].isin(constant_at)]
    costs = together(
        {
            index: scores[index] - scores[constant_at[mean]]
            for index, mean in randoms.drop_duplicates("beta")["beta_mean"].items()
        }
    )
    # The best constant was picked from them all, so all of them count as comparisons.
    gains = together({index: scores[first] - scores[index] for index in constants.index})
    table = table.join(pd.DataFrame({i: columns(c, "cost") for i, c in costs.items()}).T)
    beta, gap = table["beta"], table["median_gap"].map(number)
    harmful, helpful = ([beta[i] for i, cost in costs.items() if cost.sign == s] for s in (1, -1))
    findings = [
        f"The mean {worded(gains[best], 'matters', 'matters', 'has no clear effect')}: the best "
        f"constant, β = {beta[best]}, gains {gains[best]} steps over β = {beta[first]}. Against a "
        f"constant of the same mean, a random β is clearly better in {len(helpful)} of "
        f"{len(costs)} comparisons, and clearly worse in {len(harmful)}.",
        f"Clearly better than the constant: {listing(helpful)}. Clearly worse: {listing(harmful)}.",
        f"The measured action gap is {gap[first]} at β = {beta[first]}, {gap[best]} at "
        f"β = {beta[best]}, and {gap[last]} at β = {beta[last]}, where the score is "
        f"{interval(table.loc[last])}. A mean above 1 is outside RSO's conditions.",
    ]
    exhibit = Exhibit.of(
        "Scores, the cost of randomness against a constant of the same mean, and the median over "
        "seeds of the mean action gap in test episodes.",
        ["β", "Mean", "SD", "Score", "Cost of randomness", "Action gap"],
        (
            [
                row["beta"],
                f"{row['beta_mean']:.3g}",
                f"{row['beta_sd']:.2g}",
                interval(row),
                interval(row, "cost", "cost_"),
                number(row["median_gap"]),
            ]
            for row in table.drop_duplicates("beta").to_dict("records")
        ),
    )
    kept = ["study", "beta", "beta_mean", "beta_sd", "score", "ci_low", "ci_high", "median_gap"]
    return Answer(
        "Is it β's mean or its randomness that matters?",
        findings,
        _figure(table, evidence),
        "The score and the measured action gap, by β's mean and by its spread.",
        table[[*kept, *table.filter(like="cost")]],
        exhibit,
    )


def _figure(table: pd.DataFrame, evidence: Evidence) -> Figure:
    figure, axes = style.panels(4, 2, sharex="col", sharey="row")
    fixed_mean = table.loc[table["study"] == "beta_spread", "beta_mean"].mean()
    sweeps = {
        "beta_mean": ("beta_mean", "Mean of β"),
        "beta_spread": ("beta_sd", f"Standard deviation of β, at mean {fixed_mean:g}"),
    }
    for column, (study, (key, label)) in enumerate(sweeps.items()):
        top, bottom = axes[column], axes[column + 2]
        for kind, rows in table[table["study"] == study].sort_values(key).groupby("kind"):
            colour = style.COLOURS.get(_COLOURS.get(kind, ""), style.GREY)
            look = {"color": colour, "marker": _MARKERS[kind], "linestyle": "-"}
            style.draw_scores(top, rows[key], rows, label=f"{kind} β", **look)
            bottom.plot(rows[key], rows["median_gap"], color=colour, marker=_MARKERS[kind])
        style.draw_yardsticks(top, evidence.yardsticks)
        style.use_log_scale(bottom, "y")
        top.set_ylabel(style.STEPS)
        bottom.set(xlabel=label, ylabel="Action gap")
    return figure
