"""Search for one setting that gives all three of the original paper's scores."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rso.papers.extended.answer import Answer, Evidence
from rso.papers.extended.audit import AGREEMENT
from rso.papers.replication.closest import distances, original_scores
from rso.reports import style
from rso.reports.labels import SEARCHED, describe, listing
from rso.reports.pages.exhibit import Exhibit, interval
from rso.statistics.estimates import number, standard_errors_from


def answer(evidence: Evidence) -> Answer:
    search, confirmed = evidence.studies["tuning"], evidence.studies["original_candidates"]
    original = original_scores(evidence.published.table)
    trials = evidence.published.defaults[0]["trials"]
    table = distances(confirmed.summary, original)
    table["original"] = table["operator"].map(original)
    table["z"] = [
        standard_errors_from(score, trials, confirmed.by_seed(setting))
        for score, setting in table[["original", "folder"]].to_numpy()
    ]
    table["candidate"] = [", ".join(describe(row, SEARCHED)) for row in table.to_dict("records")]
    candidates = table.groupby("candidate", sort=False)
    agreeing = [name for name, rows in candidates if (rows["z"].abs() <= AGREEMENT).all()]
    searched = distances(search.summary, original)
    first = ", ".join(describe(searched.iloc[0], SEARCHED))
    name, closest = next(iter(candidates))

    def scores(candidate: str) -> str:
        return listing(list(map(number, candidates.get_group(candidate)["score"])))

    findings = [
        f"The search's closest setting is {first}. On fresh seeds it scores {scores(first)}. Of "
        f"its closest {len(candidates)}, {len(agreeing)} give all three scores within {AGREEMENT} "
        "standard errors there.",
        f"The closest on the fresh seeds, and a little flattered by being picked on them, is "
        f"{name}, with {scores(name)}.",
        f"We searched {searched['candidate'].nunique()} settings on "
        f"{search.summary['trials'].iloc[0]} seeds, and confirmed on {closest['trials'].iloc[0]} "
        "others. These are candidates and not proof: many settings can give similar scores, and "
        "the original's program may differ in ways that we did not search. We take its scores to "
        f"be means of {trials} trials.",
    ]
    exhibit = Exhibit.of(
        "The candidates on fresh seeds, closest first. The distance is the root mean square of "
        "the three differences, and z is one difference in standard errors.",
        ["Candidate", "Distance", "Operator", "Ours", "Original", "z"],
        (
            [
                row["candidate"],
                number(row["distance"]),
                row["operator"],
                interval(row),
                f"{row['original']:.2f}",
                number(row["z"]),
            ]
            for row in table.to_dict("records")
        ),
    )
    kept = ["operator", *SEARCHED, "score", "ci_low", "ci_high", "original", "z", "distance"]
    return Answer(
        f"Why did the original score {listing([f'{score:.2f}' for score in original])}?",
        findings,
        _figure(table, evidence),
        "The candidates on fresh seeds. The solid lines are the original's scores.",
        table[kept],
        exhibit,
    )


def _figure(table: pd.DataFrame, evidence: Evidence) -> Figure:
    figure, (axis,) = style.panels(1, 1, height=3.4)
    figure.set_figwidth(8.5)
    names = table["candidate"].unique()
    for index, (operator, rows) in enumerate(table.groupby("operator", sort=False)):
        colour, at = style.COLOURS[operator], np.arange(len(rows)) + 0.2 * (index - 1)
        axis.axvline(rows["original"].iloc[0], color=colour, linewidth=0.8)
        style.draw_scores_across(axis, at, rows, color=colour, label=operator)
    style.draw_yardsticks(axis, evidence.yardsticks, vertical=True)
    axis.set_yticks(range(len(names)), names)
    axis.set(xlabel=style.STEPS, ylim=(len(names) - 0.5, -0.5))
    return figure
