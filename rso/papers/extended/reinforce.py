"""REINFORCE's step size and baseline, on three environments."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.special import softmax

from rso.papers.extended.answer import Evidence
from rso.reports import style
from rso.reports.finding import Finding
from rso.reports.pages.exhibit import Exhibit, percent, plain
from rso.reports.planes import kept_table
from rso.reports.study import Summarised
from rso.reports.wording import interval, listing, tally
from rso.statistics.verdicts import gain_over, judge_once

CORRIDOR = "ShortCorridor-v0"
BEST_CHANCE_OF_RIGHT = 2 - 2**0.5  # Sutton and Barto, example 13.1
_NEVER_ARRIVES = 0.99  # the share of test episodes that hit the time limit


def answer(evidence: Evidence) -> Finding:
    study, confirmed = evidence.studies["reinforce"], evidence.studies["reinforce_confirmed"]
    winners = [row for _, row in confirmed.summary.iterrows()]
    sentences = [
        "At its best setting, on fresh seeds, it "
        + listing([_outcome(row) for row in winners])
        + ".",
        _baseline(study),
        *(_corridor(confirmed, row) for row in winners if row["environment"] == CORRIDOR),
        *(_failure(confirmed, row) for row in winners if _fails(row)),
    ]
    kept = ["environment", "alpha", "gamma", "baseline"]
    kept += ["score", "ci_low", "ci_high", "better", "truncated"]
    table = pd.concat(
        [confirmed.summary[kept].assign(seeds="fresh"), study.summary[kept].assign(seeds="search")]
    )
    exhibit = Exhibit.of(
        "Test scores of the sampled policy.",
        ["Environment", "Seeds", "α", "γ", "Baseline", "Score", "Better", "Timed out"],
        (
            [
                *(plain(row[key]) for key in ("environment", "seeds", "alpha", "gamma")),
                "yes" if row["baseline"] else "no",
                interval(row),
                row["better"],
                percent(row["truncated"]),
            ]
            for row in table.to_dict("records")
        ),
    )
    caption = "REINFORCE's test score by step size, with and without a learned baseline."
    draw = partial(_figure, study, evidence)
    return Finding("What does REINFORCE learn?", sentences, table, exhibit, caption, draw)


def _fails(row: pd.Series) -> bool:
    return row["better"] == "lower" and row["truncated"] >= _NEVER_ARRIVES


def _outcome(row: pd.Series) -> str:
    return (
        f"{'fails to learn' if _fails(row) else f'scores {interval(row)} on'} {row['environment']}"
    )


def _baseline(study: Summarised) -> str:
    gains = []
    for row in study.where(baseline=True).itertuples():
        without = study.find(environment=row.environment, alpha=row.alpha, baseline=False)
        gains.append(gain_over(study.runs(row.folder), study.runs(str(without))))
    count = tally((found.verdict for found in judge_once(gains)), "setting")
    return f"Each setting with a learned baseline was judged against the same without. {count}"


def _corridor(study: Summarised, row: pd.Series) -> str:
    seeds = study.by_seed(row["folder"]).index
    chances = np.array([softmax(kept_table(row["folder"], seed)[0, :, 0])[1] for seed in seeds])
    return (
        f"In the corridor, the final policy goes right with probability {chances.mean():.3f} on "
        f"average, from {chances.min():.3f} to {chances.max():.3f} across seeds. The best policy "
        f"does so with probability {BEST_CHANCE_OF_RIGHT:.3f}."
    )


def _failure(study: Summarised, row: pd.Series) -> str:
    blank = (study.by_seed(row["folder"], "training") == row["max_steps"]).sum()
    cause = (
        f"In {blank} of {row['trials']} trials no training episode ended early, so each had the "
        "same return. REINFORCE learns only from differences between returns, and unlike a table "
        "that starts at zero, nothing draws it to states that it has not seen."
    )
    return (
        f"On {row['environment']}, {percent(row['truncated'])} of test episodes hit the time "
        f"limit. {cause if blank else 'Training did reach the goal, but did not hold on to it.'}"
    )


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
