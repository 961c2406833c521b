"""Reduce a study's trial files to its scores, summary, learning curves and comparisons."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.keys import MAX_TRIALS
from rso.learners.setting import Setting
from rso.reports.labels import labels
from rso.reports.learning_curve import AXES, Curve, band, curves_of
from rso.reports.names import name_columns
from rso.reports.quick_look import write_table
from rso.statistics.comparisons import compare
from rso.statistics.estimates import estimate
from rso.store import shelf
from rso.store.trial import Trial
from rso.store.trial_file import numbers_in
from rso.studies.grid import KEYS

MEASURES = ("score", "training", "gap", "truncated", "value_bias", "area")

_KEYS = [key for key in KEYS if key != "params"]
_KEYS.insert(_KEYS.index("operator") + 1, "target")
_OTHER_COLUMNS = (
    *("better", "sd", "ci_low", "ci_high", "trials", "diverged", "beta_mean", "beta_sd"),
    *("beta_breach", "setting", "folder", "task", "code", "made_with", "seed", "quick_look"),
    *("area_ci_low", "area_ci_high", "method", "task_name"),
)


class Reduced(NamedTuple):
    """All that is kept of a trial."""

    measures: dict[str, float]
    diverged: bool
    curves: dict[str, Curve]
    made_with: str


@lru_cache(maxsize=MAX_TRIALS)  # studies share trials, and each is read once
def reduced(trial: Trial, scored_by: str) -> Reduced:
    rows, record = shelf.read(trial)
    episodes, trained = numbers_in(rows)
    scored, steps = episodes[scored_by].to_numpy(), episodes["steps"].to_numpy()
    # A budget in steps cuts off the last training episode, whose score then means nothing.
    in_steps = bool(trial.setting.budget.train_steps)
    whole = trained - (in_steps and trained > 1)
    with np.errstate(all="ignore"):
        measures = {
            "score": scored[trained:].mean(),
            "training": scored[:whole].mean(),
            "gap": episodes["gap"].to_numpy()[trained:].mean(),
            "truncated": episodes["truncated"].to_numpy()[trained:].mean(),
            "value_bias": np.nan if record["value_bias"] is None else record["value_bias"],
            # The mean height of the learning curve, over the axis that the budget is set in.
            "area": np.average(scored[:whole], weights=steps[:whole] if in_steps else None),
        }
    if record["diverged"]:  # whatever it scores with NaN for values is an accident
        measures, scored = dict.fromkeys(MEASURES, np.nan), scored * np.nan
    made_with = ", ".join(f"{name} {number}" for name, number in record["versions"].items())
    return Reduced(
        measures, record["diverged"], curves_of(scored[:whole], steps[:whole]), made_with
    )


def keys_table(settings: list[Setting]) -> pd.DataFrame:
    """A column for every key, and one for each parameter of an operator."""
    taken = {*_KEYS, *MEASURES, *_OTHER_COLUMNS}
    params = [
        {
            f"param_{k}" if k in taken else k: v
            for k, v in (each.operator.params if each.operator else {}).items()
        }
        for each in settings
    ]
    names = list(dict.fromkeys(name for own in params for name in own))
    at = _KEYS.index("beta") + 1
    rows = [each.keys | own for each, own in zip(settings, params, strict=True)]
    return pd.DataFrame(rows, columns=[*_KEYS[:at], *names, *_KEYS[at:]], dtype=object)


def write(
    trials: list[list[Trial]],
    scale: float,
    names: Mapping[str, str],
    summary: str,
    scores: str,
    comparisons: str,
    **curves: str,
) -> None:
    """`trials` has a list for each setting. `curves` has a path for each of `AXES`."""
    table = write_scores(trials, scale, names, summary, scores)
    found = [_reduced_all(group) for group in trials]
    for axis in AXES:
        bands = [
            band(axis, [each.curves[axis] for each in own]).assign(setting=label, folder=folder)
            for own, label, folder in zip(found, table["setting"], table["folder"], strict=True)
        ]
        write_table(pd.concat(bands), curves[axis], scale, float_format="%.6g")
    shared = min(map(len, found))  # later rounds depend on the scores, so they are left out
    matrix = np.array([[each.measures["score"] for each in own[:shared]] for own in found])
    write_table(compare(table, matrix), comparisons, scale)


def write_scores(
    trials: list[list[Trial]], scale: float, names: Mapping[str, str], summary: str, scores: str
) -> pd.DataFrame:
    """Write a row for each setting and a row for each trial, and give the former."""
    keys = keys_table([group[0].setting for group in trials])
    rows, by_seed = [], []
    for group, label in zip(trials, labels(keys), strict=True):
        setting, found = group[0].setting, _reduced_all(group)
        ids = {"setting": label, "folder": setting.folder}
        measures = pd.DataFrame(
            [each.measures | {"diverged": int(each.diverged)} for each in found]
        )
        by_seed.append(measures.assign(seed=[trial.seed for trial in group], **ids))
        made_with = "; ".join(sorted({each.made_with for each in found}))
        origin = {"task": setting.task_id, "code": group[0].code, "made_with": made_with}
        rows.append(_row(setting, measures) | ids | origin)
    table = keys.join(pd.DataFrame(rows)).join(name_columns(keys, names))
    write_table(table, summary, scale)
    each = keys.assign(folder=table["folder"]).merge(pd.concat(by_seed), on="folder")
    write_table(each[[*keys, "seed", *MEASURES, "diverged", "setting", "folder"]], scores, scale)
    return table


def _reduced_all(trials: list[Trial]) -> list[Reduced]:
    return [reduced(trial, trial.setting.task.scored_by) for trial in trials]


def _row(setting: Setting, measures: pd.DataFrame) -> dict[str, Any]:
    """If one seed diverged, the setting has no score: the others would flatter it."""
    diverged, operator = int(measures["diverged"].sum()), setting.operator
    score, beta = estimate([] if diverged else measures["score"]), operator and operator.beta
    area = estimate([] if diverged else measures["area"])
    return {
        "score": score.mean,
        "better": setting.task.better,
        "sd": measures["score"].std(skipna=False),
        "ci_low": score.low,
        "ci_high": score.high,
        "trials": len(measures),
        "diverged": diverged,
        **measures[list(MEASURES[1:])].mean(skipna=False),
        "area_ci_low": area.low,
        "area_ci_high": area.high,
        "beta_mean": beta and beta.mean,
        "beta_sd": beta and beta.sd,
        "beta_breach": operator and operator.outside_conditions,
    }
