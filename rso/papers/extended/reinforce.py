"""REINFORCE's step size and baseline, on three environments."""

from functools import partial

import pandas as pd
from scipy.special import softmax

from rso.papers.extended.answer import Evidence
from rso.reports import style
from rso.reports.finding import Finding
from rso.reports.pages.exhibit import Exhibit, percent, plain
from rso.reports.planes import kept_table
from rso.reports.study import Summarised
from rso.reports.verdicts import in_percent
from rso.reports.wording import UNITS, Row, interval, standing
from rso.statistics.estimates import estimate
from rso.statistics.verdicts import gain_over

CORRIDOR = "ShortCorridor-v0"
BEST_CHANCE_OF_RIGHT = 2 - 2**0.5  # Sutton and Barto, example 13.1


def answer(evidence: Evidence) -> Finding:
    study, confirmed = evidence.studies["reinforce"], evidence.studies["reinforce_confirmed"]
    winners = confirmed.summary.to_dict("records")
    sentences = [_score(row) for row in winners]
    sentences += [_corridor(confirmed, row) for row in winners if row["environment"] == CORRIDOR]
    sentences.append(_baseline(study))
    kept = ["environment", "alpha", "gamma", "baseline"]
    kept += ["score", "ci_low", "ci_high", "better", "truncated"]
    table = pd.concat(
        [confirmed.summary[kept].assign(seeds="fresh"), study.summary[kept].assign(seeds="search")]
    )
    columns = {
        "Environment": lambda row: row["environment"],
        "Seeds": lambda row: row["seeds"],
        "α": lambda row: plain(row["alpha"]),
        "γ": lambda row: plain(row["gamma"]),
        "Baseline": lambda row: "yes" if row["baseline"] else "no",
        "Score": interval,
        "Better": lambda row: row["better"],
        "Timed out": lambda row: percent(row["truncated"]),
    }
    exhibit = Exhibit.of_rows("Test scores of the sampled policy.", table, columns)
    caption = "REINFORCE's test score by step size, with and without a learned baseline."
    draw = partial(_figure, study, evidence)
    return Finding("What does REINFORCE learn?", sentences, table, exhibit, caption, draw)


def _score(row: Row) -> str:
    return (
        f"At its best setting on {row['environment']}, whose episodes last at most "
        f"{row['max_steps']:,} steps, it scores {interval(row, unit=UNITS[row['scored_by']])}."
    )


def _corridor(study: Summarised, row: Row) -> str:
    seeds = study.by_seed(row["folder"]).index
    chances = [softmax(kept_table(row["folder"], seed)[0, :, 0])[1] for seed in seeds]
    percentage = estimate(chances).times(100).columns("score")
    return (
        f"In the corridor, where the best policy goes right in {BEST_CHANCE_OF_RIGHT:.1%} of "
        f"steps, the final policy does so in {interval(percentage, unit='%')}."
    )


def _baseline(study: Summarised) -> str:
    gains = []
    for row in study.where(baseline=True).itertuples():
        without = study.find(environment=row.environment, alpha=row.alpha, baseline=False)
        gains.append([gain_over(study.runs(row.folder), study.runs(str(without)))])
    found = standing(in_percent(gains), "the same without one", "%")
    return f"On average over {len(gains)} settings, REINFORCE with a learned baseline {found}."


def _figure(study: Summarised, evidence: Evidence) -> style.Pages:
    environments = study.summary.groupby("environment", sort=False)
    pages, axes = style.panels(len(environments), 3)
    for axis, (environment, rows) in zip(axes, environments, strict=True):
        for baseline, own in rows.groupby("baseline"):
            look = (
                {"linestyle": "-"} if baseline else {"linestyle": "--", "markerfacecolor": "white"}
            )
            label = "with a baseline" if baseline else "without a baseline"
            style.draw_points(axis, own["alpha"], own, color="black", label=label, **look)
        if environment == "MountainCar-v0":
            style.draw_yardsticks(axis, evidence.yardsticks)
        if environment == CORRIDOR:  # a policy that is nearly sure of one action takes very long
            axis.set_yscale("symlog")
            axis.yaxis.set_major_formatter("{x:g}")
            axis.set_ylim(1.5 * rows["score"].min(), 0.8 * rows["score"].max())
        style.use_log_scale(axis, "x")
        label = style.score_label(rows.iloc[0])
        axis.set(title=environment, xlabel="Step size α", ylabel=label)
    return pages
