"""REINFORCE's step size and baseline, on three environments."""

import pandas as pd
from scipy.special import softmax

from rso.papers.extended.answers import Answer, on_average
from rso.papers.outputs import Material
from rso.reports.analysis.scores import Scores
from rso.reports.analysis.study import Analysis, judged
from rso.reports.figures import style
from rso.reports.figures.planes import kept_table
from rso.reports.pages.model import Finding, Row, Table
from rso.reports.pages.wording import UNITS, interval, interval_in, percent, plain
from rso.statistics.estimates import estimate

CORRIDOR = "ShortCorridor-v0"
BEST_CHANCE_OF_RIGHT = 2 - 2**0.5  # Sutton and Barto, example 13.1


def reinforce(material: Material) -> Answer:
    study, confirmed = material.scores("reinforce"), material.scores("reinforce_confirmed")
    winners = confirmed.summary.to_dict("records")
    sentences = [_score(row) for row in winners]
    sentences += [_corridor(confirmed, row) for row in winners if row["environment"] == CORRIDOR]
    sentences.append(_baseline(material.studies["reinforce"]))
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
        "Score": interval_in,
        "Better": lambda row: row["better"],
        "Timed out": lambda row: percent(row["truncated"]),
    }
    shown = Table.of("Test scores of the sampled policy.", table, columns)
    caption = "REINFORCE's test score by step size, with and without a learned baseline."
    finding = Finding("What does REINFORCE learn?", sentences, shown, caption)
    return finding, table, _figure(study, material)


def _score(row: Row) -> str:
    return (
        f"At its best setting on {row['environment']}, whose episodes last at most "
        f"{row['max_steps']:,} steps, it scores {interval_in(row, unit=UNITS[row['scored_by']])}."
    )


def _corridor(study: Scores, row: Row) -> str:
    seeds = study.by_seed(row["folder"], "seed").astype(int)
    chances = [softmax(kept_table(row["folder"], seed)[0, :, 0])[1] for seed in seeds]
    percentage = estimate(chances).times(100)
    return (
        f"In the corridor, where the best policy goes right in {BEST_CHANCE_OF_RIGHT:.1%} of "
        f"steps, the final policy does so in {interval(percentage, unit='%')}."
    )


def _baseline(study: Analysis) -> str:
    comparisons = []
    for row in study.scores.where(baseline=True).itertuples():
        without = study.scores.find(environment=row.environment, alpha=row.alpha, baseline=False)
        comparisons.append(study.comparison(row.folder, str(without)))
    rows = judged(pd.DataFrame({"comparison": comparisons}))
    return on_average(rows, "setting", "REINFORCE with a learned baseline", "the same without one")


def _figure(study: Scores, material: Material) -> style.Pages:
    environments = study.summary.groupby("environment", sort=False)
    pages, axes = style.panels(len(environments), 3)
    for axis, (environment, rows) in zip(axes, environments, strict=True):
        for baseline, own in rows.groupby("baseline"):
            line = (
                {"linestyle": "-"} if baseline else {"linestyle": "--", "markerfacecolor": "white"}
            )
            label = "with a baseline" if baseline else "without a baseline"
            style.draw_points(axis, own["alpha"], own, color="black", label=label, **line)
        if environment == "MountainCar-v0":
            style.draw_yardsticks(axis, material.yardsticks)
        if environment == CORRIDOR:  # a policy that is nearly sure of one action takes very long
            axis.set_yscale("symlog")
            axis.yaxis.set_major_formatter("{x:g}")
            axis.set_ylim(1.5 * rows["score"].min(), 0.8 * rows["score"].max())
        style.use_log_scale(axis, "x")
        label = style.score_label(rows.iloc[0])
        axis.set(title=environment, xlabel="Step size α", ylabel=label)
    return pages
