"""Each method across a study's tasks: its interquartile mean, and its performance profile."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rso.errors import RsoError
from rso.reports import style
from rso.reports.labels import swept_keys
from rso.reports.looks import Look
from rso.reports.quick_look import write_table
from rso.reports.selection import leaders
from rso.reports.study import Summarised
from rso.statistics.aggregate import between, interquartile_mean, profile, share_below
from rso.statistics.estimates import DIRECTION, estimate
from rso.studies.naming import look_up

References = Mapping[str, tuple[float, float]]


def normalised(
    study: Summarised, rows: pd.DataFrame, references: References
) -> dict[str, np.ndarray]:
    """Put the trials of these rows on one scale, by folder, on the seeds that every setting has."""
    seeds, ends = study.summary["trials"].min(), _ends(study, references)
    found: dict[str, np.ndarray] = {}
    for _, own in rows.groupby("task", sort=False):
        gains = np.stack([study.merits["score"][folder][:seeds] for folder in own["folder"]])
        gains[own["diverged"] > 0] = np.nan  # its other seeds would flatter it
        environment, sign = own["environment"].iloc[0], DIRECTION[own["better"].iloc[0]]
        scaled = between(sign * gains, *ends[environment]) if ends else share_below(gains)
        found |= zip(own["folder"], scaled, strict=True)
    return found


def at_their_best(study: Summarised, references: References) -> dict[str, np.ndarray]:
    """Give each method's normalised scores at its best settings, as (seed, task)."""
    rows = leaders(study.summary)
    scores = normalised(study, rows, references)
    folders = rows.groupby("method", sort=False)["folder"]
    return {method: np.transpose([scores[each] for each in own]) for method, own in folders}


def adkins_sensitivity(search: Summarised, references: References) -> dict[str, float]:
    """Give what each method loses if one setting must serve all tasks (Adkins et al., 2024)."""
    scores, found = normalised(search, search.summary, references), {}
    rows = search.summary.assign(mean=[scores[each].mean() for each in search.summary["folder"]])
    for method, own in rows.groupby("method"):
        setting = own.groupby(["method", *swept_keys(own, search.keys)], dropna=False).ngroup()
        means = own.pivot_table("mean", setting, "task")
        found[method] = means.max().mean() - means.dropna().mean(axis=1).max()
    return found


def _ends(study: Summarised, references: References) -> References:
    """Give reference scores for all environments, or for none. Two kinds of scale do not mix."""
    rows = study.summary.drop_duplicates(["environment", "better"])
    ends = {id: pair for id in rows["environment"] if (pair := look_up(references, id))}
    if not ends.keys() >= set(rows["environment"]):
        return {}
    for id, better in zip(rows["environment"], rows["better"], strict=True):
        if (ends[id][1] - ends[id][0]) * DIRECTION[better] < 0:
            raise RsoError(f"reference_scores.{id}: {better} is better there, so swap the two")
    return ends


def table(study: Summarised, search: Summarised, references: References) -> pd.DataFrame:
    """Give a row for each method, best first. One that lacks a task gets no interquartile mean."""
    scores, sensitivity = at_their_best(study, references), adkins_sensitivity(search, references)
    rows = []
    for method, own in leaders(study.summary).groupby("method", sort=False):
        is_whole = len(own) == study.summary["task"].nunique()
        middle = interquartile_mean(scores[method]) if is_whole else estimate([])
        rows.append(
            {
                **own.iloc[0][["learner", "operator"]],
                **middle.columns("iqm"),
                "worst_task": scores[method].mean(axis=0).min(),
                "adkins_sensitivity": sensitivity.get(method),
                "tasks": len(own),
                "seeds": len(scores[method]),
                "diverged": own["diverged"].sum(),
                "normalised_by": "reference scores" if _ends(study, references) else "rank",
                "method": method,
            }
        )
    return pd.DataFrame(rows).sort_values("iqm", ascending=False, kind="stable")


def draw(study: Summarised, rows: pd.DataFrame, references: References) -> style.Pages:
    """Draw the rows of `table`: their interquartile means, and their performance profiles."""
    if (rows := rows.dropna(subset="iqm")).empty:
        return style.in_words("No method ran on all of the tasks.")
    looks = study.summary.drop_duplicates("method")[["method", *Look._fields]]
    rows, scores = rows.merge(looks).sort_values("order"), at_their_best(study, references)
    pages, (left, right) = style.panels(2, 2, max(1.8, 0.2 * len(rows) + 0.3), sharex=True)
    pooled = np.concatenate([scores[method].ravel() for method in rows["method"]])
    thresholds = np.linspace(min(0, pooled.min()), max(1, pooled.max()), 400)
    for at, row in enumerate(rows.to_dict("records")):
        look = style.look_of(row) | {"label": None}  # the left panel serves as the legend
        left.plot([row["ci_low"], row["ci_high"]], [at, at], color=row["colour"])
        left.plot(row["iqm"], at, **look)
        shares = profile(scores[row["method"]], thresholds)
        right.plot(thresholds, shares, markevery=(20 + 31 * at % 100, 100), **look)
    left.set_yticks(range(len(rows)), [style.wrapped(name, 2) for name in rows["method"]], size=8)
    label = f"Score, normalised by {rows['normalised_by'].iloc[0]} ↑"
    left.set(ylim=(len(rows) - 0.5, -0.5), title="Interquartile mean", xlabel=label)
    right.set(title="Performance profile", ylabel="Share of trials above", xlabel=label)
    return pages


def write(
    summary: str, search: str, references: References, aggregate: str, png: str, pdf: str
) -> None:
    study = Summarised(summary)
    rows = table(study, Summarised(search), references)
    write_table(rows, aggregate, study.scale)
    style.save(draw(study, rows, references), png, pdf, study.scale)
