"""Give every operator the same search, and score the winners on seeds that it never saw."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rso.papers.extended.answer import Answer, Evidence, together, worded
from rso.reports import style
from rso.reports.labels import SEARCHED, describe
from rso.reports.pages.exhibit import Exhibit, interval
from rso.reports.quick_look import write_table
from rso.reports.study import Summarised
from rso.statistics.estimates import number

RSOS = ("rso_deterministic", "rso_stochastic")


def winners(study: Summarised) -> pd.DataFrame:
    rest = [key for key in study.keys if key not in ("operator", *SEARCHED)]
    kept = ["operator", *SEARCHED, "score", "ci_low", "ci_high", "trials", *rest]
    return study.summary[kept]


def write_winners(summary: str, table: str) -> None:
    study = Summarised(summary)
    write_table(winners(study), table, study.scale)


def answer(evidence: Evidence) -> Answer:
    search, shortlist, final = (
        evidence.studies[n] for n in ("tuning", "tuning_shortlist", "tuned")
    )
    table = winners(final)
    published = {row["operator"]: row["replication"] for row in evidence.published.tuned}
    leads = together({rso: final.of(operator="bellman") - final.of(operator=rso) for rso in RSOS})
    fixed, random = (leads[rso] for rso in RSOS)
    best = table.loc[table["score"].idxmin()]
    rule = evidence.yardsticks["push with the velocity"]
    findings = [
        f"Tuned alike, β = 1 {worded(fixed, 'still leads', 'trails', 'has no clear lead over')} "
        f"Bellman: the lead is {fixed} steps, where the replication had "
        f"{number(published['bellman'] - published[RSOS[0]])}. With a random β it is {random}, "
        f"where the replication had {number(published['bellman'] - published[RSOS[1]])}.",
        f"The best score is {interval(best)}, by {best['operator']}. The replication's best was "
        f"{min(published.values()):.2f}. Of the {len(table)} tuned operators, "
        f"{(table['ci_high'] < rule).sum()} beat the rule of pushing with the velocity "
        f"({number(rule)}) by their whole interval.",
        f"Each operator had the same {len(search.where(operator='bellman'))} settings, on "
        f"{search.summary['trials'].iloc[0]} seeds. Its best "
        f"{len(shortlist.where(operator='bellman'))} ran on "
        f"{shortlist.summary['trials'].iloc[0]} more, and the winner of those on "
        f"{best['trials']} seeds that neither round saw.",
    ]
    exhibit = Exhibit.of(
        "Each operator's winner on fresh seeds. results/tuned.csv has the full settings.",
        ["Operator", "Setting", "Score", "The replication's best"],
        (
            [
                row["operator"],
                ", ".join(describe(row, SEARCHED)),
                interval(row),
                number(published.get(row["operator"], np.nan)),
            ]
            for row in table.to_dict("records")
        ),
    )
    return Answer(
        "How much of RSO's lead is left after fair tuning?",
        findings,
        _figure(table, search, published, evidence),
        "Every setting of the search, and each operator's winner on fresh seeds.",
        table,
        exhibit,
    )


def _figure(
    table: pd.DataFrame, search: Summarised, published: dict[str, float], evidence: Evidence
) -> Figure:
    figure, (axis,) = style.panels(1, 1, height=3.4)
    colours = style.colours(table["operator"])
    for at, operator in enumerate(table["operator"]):
        tried = search.where(operator=operator)["score"]
        scatter = at - 0.2 + np.linspace(-0.1, 0.1, len(tried))
        axis.plot(scatter, tried, ".", color=colours[operator], alpha=0.3)
        style.draw_scores(axis, at + 0.05, table.iloc[[at]], color=colours[operator], markersize=6)
    theirs = table["operator"].map(published)
    axis.plot(np.arange(len(table)) + 0.25, theirs, "x", color="black", label="replication's best")
    axis.plot([], [], ".", color=style.GREY, alpha=0.3, label="a searched setting")
    axis.plot([], [], "o", color=style.GREY, markersize=6, label="winner on fresh seeds")
    style.draw_yardsticks(axis, evidence.yardsticks)
    axis.set_xticks(range(len(table)), table["operator"])
    axis.set_ylabel(style.STEPS)
    return figure
