"""Reduce a study's trial files to its scores, summary, learning curves and comparisons."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.keys import MAX_TRIALS
from rso.learners.setting import Setting
from rso.reports.labels import labels
from rso.reports.learning_curve import AXES, Curve, band, curves_of
from rso.reports.quick_look import write_table
from rso.statistics.comparisons import compare
from rso.statistics.estimates import estimate
from rso.store import shelf
from rso.store.trial import Trial
from rso.store.trial_file import numbers_in
from rso.studies.grid import KEYS

MEASURES = ("score", "training", "gap", "truncated", "value_bias")

_KEYS = [key for key in KEYS if key != "params"]
_KEYS.insert(_KEYS.index("operator") + 1, "target")
_OTHER_COLUMNS = (
    *("better", "sd", "ci_low", "ci_high", "trials", "diverged", "beta_mean", "beta_sd"),
    *("beta_breach", "setting", "folder", "task", "code", "made_with", "seed", "quick_look"),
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
    whole = trained - bool(trial.setting.budget.train_steps and trained > 1)
    with np.errstate(all="ignore"):
        measures = {
            "score": scored[trained:].mean(),
            "training": scored[:whole].mean(),
            "gap": episodes["gap"].to_numpy()[trained:].mean(),
            "truncated": episodes["truncated"].to_numpy()[trained:].mean(),
            "value_bias": np.nan if record["value_bias"] is None else record["value_bias"],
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
    summary: str,
    scores: str,
    comparisons: str,
    **curves: str,
) -> None:
    """`trials` has a list for each setting. `curves` has a path for each of `AXES`."""
    keys = keys_table([group[0].setting for group in trials])
    rows, by_seed = [], []
    bands: dict[str, list[pd.DataFrame]] = {axis: [] for axis in AXES}
    for group, label in zip(trials, labels(keys), strict=True):
        setting = group[0].setting
        found = [reduced(trial, setting.task.scored_by) for trial in group]
        names = {"setting": label, "folder": setting.folder}
        measures = pd.DataFrame(
            [each.measures | {"diverged": int(each.diverged)} for each in found]
        )
        by_seed.append(measures.assign(seed=[trial.seed for trial in group], **names))
        for axis, tables in bands.items():
            tables.append(band(axis, [each.curves[axis] for each in found]).assign(**names))
        made_with = "; ".join(sorted({each.made_with for each in found}))
        origin = {"task": setting.task_id, "code": group[0].code, "made_with": made_with}
        rows.append(_row(setting, measures) | names | origin)
    table = keys.join(pd.DataFrame(rows))
    write_table(table, summary, scale)
    each = keys.assign(folder=table["folder"]).merge(pd.concat(by_seed), on="folder")
    write_table(each[[*keys, "seed", *MEASURES, "diverged", "setting", "folder"]], scores, scale)
    for axis, tables in bands.items():
        write_table(pd.concat(tables), curves[axis], scale, float_format="%.6g")
    matrix = np.stack([measures["score"] for measures in by_seed])
    write_table(compare(table, matrix), comparisons, scale)


def _row(setting: Setting, measures: pd.DataFrame) -> dict[str, Any]:
    """If one seed diverged, the setting has no score: the others would flatter it."""
    diverged, operator = int(measures["diverged"].sum()), setting.operator
    score, beta = estimate([] if diverged else measures["score"]), operator and operator.beta
    return {
        "score": score.mean,
        "better": "lower" if setting.task.scored_by == "steps" else "higher",
        "sd": measures["score"].std(skipna=False),
        "ci_low": score.low,
        "ci_high": score.high,
        "trials": len(measures),
        "diverged": diverged,
        **measures[list(MEASURES[1:])].mean(skipna=False),
        "beta_mean": beta and beta.mean,
        "beta_sd": beta and beta.sd,
        "beta_breach": operator and operator.outside_conditions,
    }
