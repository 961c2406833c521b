"""Each method across a study's tasks: its interquartile mean, and its performance profile."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rso.errors import RsoError
from rso.reports import style
from rso.reports.quick_look import write_table
from rso.reports.selection import METHOD, leaders
from rso.reports.study import Summarised
from rso.statistics.aggregate import between, interquartile_mean, profile, share_below
from rso.statistics.estimates import DIRECTION, estimate
from rso.studies.naming import look_up

References = Mapping[str, tuple[float, float]]


def normalised(study: Summarised, references: References) -> dict[str, np.ndarray]:
    """By `method`, as (seed, task): its best setting, on the seeds that every setting has."""
    seeds, found = study.summary["trials"].min(), defaultdict(list)
    ends = _ends(study, references)
    for _, rows in leaders(study.summary).groupby("task", sort=False):
        gains = np.stack([study.gains(folder)[:seeds] for folder in rows["folder"]])
        gains[rows["diverged"] > 0] = np.nan  # its other seeds would flatter it
        environment, sign = rows["environment"].iloc[0], DIRECTION[rows["better"].iloc[0]]
        scaled = between(sign * gains, *ends[environment]) if ends else share_below(gains)
        for method, scores in zip(rows["method"], scaled, strict=True):
            found[method].append(scores)
    return {method: np.stack(tasks, axis=1) for method, tasks in found.items()}


def _ends(study: Summarised, references: References) -> References:
    """For all of a study's environments, or for none. Two kinds of scale do not mix."""
    rows = study.summary.drop_duplicates(["environment", "better"])
    ends = {id: pair for id in rows["environment"] if (pair := look_up(references, id))}
    if not ends.keys() >= set(rows["environment"]):
        return {}
    for id, better in zip(rows["environment"], rows["better"], strict=True):
        if (ends[id][1] - ends[id][0]) * DIRECTION[better] < 0:
            raise RsoError(f"reference_scores.{id}: {better} is better there, so swap the two")
    return ends


def table(study: Summarised, scores: Mapping[str, np.ndarray], scale_name: str) -> pd.DataFrame:
    """Best first. A method that lacks one of its learner's tasks gets no number."""
    shown, rows = leaders(study.summary), []
    tasks = shown.groupby("learner")["task"].nunique()
    for method, own in shown.groupby("method", sort=False):
        first = own.iloc[0]
        is_whole = len(own) == tasks[first["learner"]]
        middle = interquartile_mean(scores[method]) if is_whole else estimate([])
        rows.append(
            dict(first[METHOD])
            | {"iqm": middle.mean, "ci_low": middle.low, "ci_high": middle.high}
            | {"worst_task": scores[method].mean(axis=0).min(), "tasks": len(own)}
            | {"seeds": len(scores[method]), "diverged": own["diverged"].sum()}
            | {"normalised_by": scale_name, "method": method}
        )
    return pd.DataFrame(rows).sort_values("iqm", ascending=False, kind="stable")


def draw(rows: pd.DataFrame, scores: Mapping[str, np.ndarray]) -> Figure:
    colours = style.colours_of(rows)
    if (rows := rows.dropna(subset="iqm")).empty:
        return style.in_words("No method ran on all of the tasks.")
    heights = [0.25 * len(rows) + 0.2, 2]
    figure = Figure(figsize=(style.NARROW, sum(heights) + 1.5), layout="constrained")
    top, bottom = figure.subplots(2, height_ratios=heights)
    pooled = np.concatenate([scores[method].ravel() for method in rows["method"]])
    thresholds = np.linspace(min(0, pooled.min()), max(1, pooled.max()), 400)
    for at, row in enumerate(rows.to_dict("records")):
        colour = colours[row["method"]]
        top.plot([row["ci_low"], row["ci_high"]], [at, at], color=colour)
        top.plot(row["iqm"], at, "o", color=colour)
        bottom.plot(thresholds, profile(scores[row["method"]], thresholds), color=colour)
    top.set_yticks(range(len(rows)), rows["method"])
    for label in top.get_yticklabels():  # they serve as the legend of both panels
        label.set_color(colours[label.get_text()])
    top.set(ylim=(len(rows) - 0.5, -0.5), xlim=bottom.get_xlim(), title="Interquartile mean")
    bottom.set(title="Performance profile", ylabel="Share of trials above")
    bottom.set_xlabel(f"Score, normalised by {rows['normalised_by'].iloc[0]} (higher is better)")
    return figure


def write(summary: str, references: References, aggregate: str, png: str, pdf: str) -> None:
    study = Summarised(summary)
    scores = normalised(study, references)
    rows = table(study, scores, "reference scores" if _ends(study, references) else "rank")
    write_table(rows, aggregate, study.scale)
    style.save(draw(rows, scores), png, pdf, study.scale)
