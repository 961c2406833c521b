"""Flip each of the five switches, at the seven published settings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rso.learners.tabular import SWITCHES
from rso.papers.extended.answer import Answer, Evidence, columns, together, worded
from rso.reports import style
from rso.reports.labels import listing
from rso.reports.pages.exhibit import Exhibit, interval
from rso.reports.study import Summarised
from rso.statistics.estimates import estimate, number, standard_errors_from

AGREEMENT = 3.5  # standard errors of the difference


def _name(study: Summarised, base: Summarised) -> str:
    ours, theirs = (each.summary.dropna(subset="gap_term").iloc[0] for each in (study, base))
    flipped = [f"{key}: {ours[key]}" for key in SWITCHES if ours[key] != theirs[key]]
    return flipped[0].removesuffix(".0") if len(flipped) == 1 else ours["protocol"]


def _table(evidence: Evidence, studies: Mapping[str, Summarised]) -> pd.DataFrame:
    paper, base = evidence.published, evidence.studies["audit"]
    rows: list[dict[str, Any]] = []
    shifts = {}
    for name, study in studies.items():
        for row in [*paper.defaults, *paper.tuned]:
            scores = study.by_seed(paper.folder(study, row))
            if study is not base:
                shifts[len(rows)] = scores - base.by_seed(paper.folder(base, row))
            score = estimate(scores)
            z = standard_errors_from(
                row["replication"], row["trials"], paper.comparable(study, row)
            )
            rows.append(
                {"protocol": name}
                | {key: row[key] for key in ("table", "operator", "replication")}
                | {"score": score.mean, "ci_low": score.low, "ci_high": score.high, "z": z}
            )
    for index, shift in together(shifts).items():
        rows[index] |= columns(shift, "shift") | {"moved": bool(shift.sign)}
    return pd.DataFrame(rows)


def answer(evidence: Evidence) -> Answer:
    base, paper = evidence.studies["audit"], evidence.published
    studies = {_name(study, base): study for study in evidence.studies.values()}
    table = _table(evidence, studies)
    by_protocol = table.groupby("protocol", sort=False)
    flips = [name for name in studies if ":" in name]
    moved = by_protocol["moved"].sum()
    misses = (table["z"].abs() > AGREEMENT).groupby(table["protocol"]).sum()
    count, comparable = len(paper.table), table["z"].notna().any()

    textbook = evidence.studies["audit_textbook"]
    leads = together(
        {
            (study, rival): paper.scores(study, rival) - paper.scores(study, "rso_stochastic")
            for study in (textbook, base)
            for rival in ("bellman", "consistent")
        }
    )
    lead = leads[textbook, "bellman"]
    needed = listing([f"{name} ({misses[name]})" for name in flips if misses[name]])
    matching = (
        f"With no switch flipped, {misses[_name(base, base)]} of the {count} published numbers are "
        f"more than {AGREEMENT} standard errors from ours. The flips that miss some, and how many: "
        f"{needed}. The flips that miss none: {listing([n for n in flips if not misses[n]])}."
    )
    movers = listing([f"{name} ({moved[name]} of {count})" for name in flips if moved[name]])
    findings = [
        f"The flips that clearly move scores: {movers}. Under the textbook protocol, RSO's lead "
        f"over Bellman at the defaults {worded(lead, 'survives', 'is reversed', 'is not clear')}: "
        f"{lead} steps, against {leads[base, 'bellman']} under the published one.",
        f"Its lead over the consistent operator is {leads[textbook, 'consistent']}, against "
        f"{leads[base, 'consistent']}. The flips that move no score clearly: "
        f"{listing([name for name in flips if not moved[name]])}.",
        matching if comparable else "This run cannot be set against published scores.",
    ]
    exhibit = Exhibit.of(
        "Scores, their shift from the published protocol, and their distance z from the "
        "published number in standard errors.",
        ["Protocol", "Operator", "Table", "Published", "Ours", "Shift", "z"],
        (
            [
                *(str(row[key]) for key in ("protocol", "operator", "table")),
                f"{row['replication']:.2f}",
                interval(row),
                interval(row, "shift", "shift_"),
                number(row["z"]),
            ]
            for row in table.to_dict("records")
        ),
    )
    caption = "The published settings, under the published protocol with one switch flipped."
    question = "Which of the program's five switches matter?"
    return Answer(question, findings, _figure(table, evidence), caption, table, exhibit)


def _figure(table: pd.DataFrame, evidence: Evidence) -> Figure:
    groups = table.groupby(["table", "operator"], sort=False)
    figure, axes = style.panels(len(groups), 4, height=2.3, sharey=True, sharex=True)
    for axis, ((source, operator), rows) in zip(axes, groups, strict=True):
        at = np.arange(len(rows))
        axis.axvline(rows["replication"].iloc[0], color="black", linewidth=0.8, label="published")
        style.draw_yardsticks(axis, evidence.yardsticks, vertical=True)
        style.draw_scores_across(axis, at, rows, color=style.COLOURS[operator])
        axis.set_yticks(at, rows["protocol"])
        axis.set(title=f"{operator}, Table {source}", ylim=(len(rows) - 0.5, -0.5))
        axis.tick_params(labelbottom=True)
    for axis in axes[-4:]:
        axis.set_xlabel(style.STEPS)
    return figure
