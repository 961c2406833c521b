"""Reduce a study's trial files to its scores, summary, learning curves and comparisons."""

import math
import sys
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.keys import MAX_TRIALS
from rso.learners.setting import Setting
from rso.reports.blindness import blind_spots, dimensions_in_words
from rso.reports.labels import CONSTANT, labels, method_of
from rso.reports.learning_curve import band
from rso.reports.looks import Look, looks_of
from rso.reports.names import name_columns
from rso.reports.quick_look import write_table
from rso.reports.replays import OF_A_WINNER, winners
from rso.reports.study import Summarised, read_table
from rso.statistics.estimates import estimate
from rso.storage import store
from rso.storage.measures import AXES, Curve
from rso.storage.trial import Trial
from rso.studies.grid import KEYS
from rso.studies.search import task_of

MEASURES = ["score", "training", "gap", "truncated", "value_bias", "untrained", "area"]
MEASURES += ["greedy_area"]

_KEYS = [key for key in KEYS if key != "params"]
_KEYS.insert(_KEYS.index("operator") + 1, "target")
_OTHER_COLUMNS = {"better", "sd", "ci_low", "ci_high", "trials", "diverged", "seed", "quick_look"}
_OTHER_COLUMNS |= {"beta_mean", "beta_sd", "beta_breach", "area_ci_low", "area_ci_high"}
_OTHER_COLUMNS |= {"setting", "folder", "task", "code", "made_with", "method", "task_name"}
_OTHER_COLUMNS |= {"environment_name", "blind", *Look._fields}
TAKEN = {*_KEYS, *MEASURES, *_OTHER_COLUMNS, *OF_A_WINNER}  # no parameter's column may be so called


class Reduced(NamedTuple):
    """All that is kept of a trial."""

    measures: dict[str, float]
    diverged: bool
    curves: dict[str, Curve]
    made_with: str
    blind: Sequence[int]  # the dimensions whose values differed, but looked alike to the learner


@lru_cache(maxsize=MAX_TRIALS)  # studies share trials, and each is read once
def reduced(trial: Trial, scored_by: str) -> Reduced:
    (measures, curves), record = store.read_measures(trial, scored_by)
    untrained = measures["untrained"]
    snapshots, greedy = record.get("snapshots"), "length" if scored_by == "steps" else "return"
    measures["value_bias"] = np.nan if record["value_bias"] is None else record["value_bias"]
    measures["greedy_area"] = np.array(snapshots[greedy], float).mean() if snapshots else np.nan
    if record["diverged"]:  # whatever it scores with NaN for values is an accident
        measures = dict.fromkeys(MEASURES, np.nan)
        curves = {axis: Curve(length, means * np.nan) for axis, (length, means) in curves.items()}
    measures["untrained"] = untrained if math.isfinite(untrained) else np.nan
    made_with = _in_words(*record["versions"].items())
    return Reduced(measures, record["diverged"], curves, made_with, record.get("blind", ()))


@cache  # so that trials share one text
def _in_words(*versions: tuple[str, str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in versions)


def keys_table(settings: list[Setting]) -> pd.DataFrame:
    """A column for every key, and one for each parameter of an operator."""
    params = [
        {
            f"param_{k}" if k in TAKEN else k: v
            for k, v in (each.operator.params if each.operator else {}).items()
        }
        for each in settings
    ]
    names = list(dict.fromkeys(name for own in params for name in own))
    at = _KEYS.index("beta") + 1
    changed = dict.fromkeys(name for each in settings for name in each.task.physics)
    rows = [
        each.keys
        | own
        | {CONSTANT + name: each.task.loaded.constants.get(name) for name in changed}
        for each, own in zip(settings, params, strict=True)
    ]
    columns = [*_KEYS[:at], *names, *_KEYS[at:], *(CONSTANT + name for name in changed)]
    return pd.DataFrame(rows, columns=columns, dtype=object)


class Presentation(NamedTuple):
    """What a study's tables take from the config."""

    scale: float = 1.0
    names: Mapping[str, str] = {}
    budgets: Sequence[str] = ()  # the keys of the budget that belong to the task
    looks: Mapping[str, Look] = {}  # by `method_of`. Without them, they follow from its own order.
    versus: str | None = None
    margin: float | None = None


def write(
    trials: list[list[Trial]],
    shown: Presentation,
    summary: str,
    scores: str,
    comparisons: str,
    replays: str | None = None,
    **curves: str,
) -> None:
    """Write a study's tables. `trials` has a list for each setting, and `curves` a path by axis."""
    table = write_scores(trials, shown, summary, scores, replays)
    for warning in blind_spots(table):
        print(warning, file=sys.stderr)
    found = [_reduced_all(group) for group in trials]
    for axis in AXES:
        bands = [
            band(axis, [each.curves[axis] for each in own]).assign(setting=label, folder=folder)
            for own, label, folder in zip(found, table["setting"], table["folder"], strict=True)
        ]
        write_table(pd.concat(bands), curves[axis], shown.scale, float_format="%.6g")
    study = Summarised(summary)
    write_table(study.compared(table, shown.versus, shown.margin), comparisons, shown.scale)


def write_scores(
    trials: list[list[Trial]],
    shown: Presentation,
    summary: str,
    scores: str,
    replays: str | None = None,
) -> pd.DataFrame:
    """Write a row for each setting and a row for each trial, and give the former."""
    keys = keys_table([group[0].setting for group in trials])
    rows, by_seed = [], []
    for group, label in zip(trials, labels(keys), strict=True):
        setting, found = group[0].setting, _reduced_all(group)
        ids = {"setting": label, "folder": setting.folder}
        own = [each.measures | {"diverged": int(each.diverged)} for each in found]
        by_seed += [row | ids | {"seed": t.seed} for row, t in zip(own, group, strict=True)]
        made_with = "; ".join(sorted({each.made_with for each in found}))
        task = task_of(setting, shown.budgets)
        origin = {"task": task, "code": group[0].code, "made_with": made_with}
        blind = sorted({dimension for each in found for dimension in each.blind})
        rows.append(_row(setting, own) | {"blind": dimensions_in_words(blind)} | ids | origin)
    table = keys.join(pd.DataFrame(rows)).join(name_columns(keys, shown.names, shown.budgets))
    methods = [method_of(row) for row in keys.to_dict("records")]
    looks = shown.looks or looks_of({method: method.split()[0] for method in methods})
    table = table.join(pd.DataFrame([looks[method] for method in methods]))
    if replays:
        table = winners(table, read_table(replays))
    write_table(table, summary, shown.scale)
    each = keys.assign(folder=table["folder"]).merge(pd.DataFrame(by_seed), on="folder")
    columns = [*keys, "seed", *MEASURES, "diverged", "setting", "folder"]
    write_table(each[columns], scores, shown.scale)
    return table


def _reduced_all(trials: list[Trial]) -> list[Reduced]:
    return [reduced(trial, trial.setting.task.scored_by) for trial in trials]


def _row(setting: Setting, trials: list[dict[str, float]]) -> dict[str, Any]:
    """Sum up a setting's trials. If one diverged it has no score: the others would flatter it."""
    measures = {name: np.array([each[name] for each in trials]) for name in trials[0]}
    diverged, operator = int(measures["diverged"].sum()), setting.operator
    score, area = (estimate([] if diverged else measures[name]) for name in ("score", "area"))
    beta = operator and operator.beta
    return {
        "score": score.mean,
        "better": setting.task.better,
        "sd": measures["score"].std(ddof=1) if len(trials) > 1 else np.nan,
        "ci_low": score.ci_low,
        "ci_high": score.ci_high,
        "trials": len(trials),
        "diverged": diverged,
        **{name: measures[name].mean() for name in MEASURES[1:]},
        **area.columns("area", "area_"),
        "beta_mean": beta and beta.mean,
        "beta_sd": beta and beta.sd,
        "beta_breach": operator and operator.outside_conditions,
    }
