"""results/studies/<name>/report.html: one study's curves, scores and comparisons."""

from rso.reports.pages import render
from rso.reports.pages.exhibit import Exhibit, interval, percent
from rso.reports.study import Summarised, read_table
from rso.statistics.estimates import DIRECTION, Estimate, number

MAX_ROWS = 200


def write(summary: str, comparisons: str, curves: str, page: str) -> None:
    study, pairs = Summarised(summary), read_table(comparisons)
    scores = Exhibit.of(
        f"Test scores with 95% intervals: {_shown(len(study.summary))} settings.",
        ["Setting", "Score", "Better", "Action gap", "Hit the time limit", "Trials"],
        (
            [
                row["setting"],
                f"{row['diverged']} diverged" if row["diverged"] else interval(row),
                row["better"],
                number(row["gap"]),
                percent(row["truncated"]),
                str(row["trials"]),
            ]
            for row in study.summary.head(MAX_ROWS).to_dict("records")
        ),
    )
    differences = Exhibit.of(
        f"Differences with 95% intervals: {_shown(len(pairs))} pairs. The verdict allows for the "
        "number of pairs. The probability is that a trial of the first beats one of the second.",
        ["First", "Second", "Difference", "Probability of improvement", "The first is"],
        (
            [
                row["setting"],
                row["versus"],
                interval(row, "difference"),
                percent(row["probability_of_improvement"]),
                _verdict(row),
            ]
            for row in pairs.head(MAX_ROWS).to_dict("records")
        ),
    )
    breaches = study.summary.dropna(subset="beta_breach").drop_duplicates(["operator", "beta"])
    render.page(
        "study.html.jinja",
        page,
        [study],
        name=study.name,
        curves=curves,
        scores=scores,
        differences=differences,
        breaches=breaches.to_dict("records"),
    )


def _shown(count: int) -> str:
    return f"all {count}" if count <= MAX_ROWS else f"the first {MAX_ROWS} of {count:,}"


def _verdict(row: dict) -> str:
    sign = Estimate(row["difference"], row["family_ci_low"], row["family_ci_high"], 0).sign
    gain = sign * DIRECTION[row["better"]]
    return {1: "better", -1: "worse", 0: "not clearly different"}[gain]
