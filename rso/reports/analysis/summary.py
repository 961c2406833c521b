"""Reduce a study's trial files to its scores, summary, learning curves and comparisons."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.errors import RsoError
from rso.keys import MAX_TRIALS
from rso.learners.setting import Setting
from rso.reports.analysis import tables
from rso.reports.analysis.names import (
    CONSTANT,
    Appearance,
    Method,
    appearances,
    display_names,
    labels,
)
from rso.reports.analysis.scores import MEASURES, RESULT_COLUMNS, Scores, summarise
from rso.reports.analysis.study import StudyFiles
from rso.reports.pages.wording import counted, listing
from rso.spreadsheet import write_table
from rso.statistics.estimates import DIRECTION, band
from rso.storage import store
from rso.storage.measures import Curve, greedy_area, places
from rso.storage.trial import Trial
from rso.studies.grid import KEYS
from rso.studies.plan import Row

CURVES = {"episode": "curves.csv", "steps": "curves_by_steps.csv"}  # by axis

_KEYS = [key for key in KEYS if key != "params"]
_KEYS.insert(_KEYS.index("operator") + 1, "target")
TAKEN = {*_KEYS, *RESULT_COLUMNS, "tune"}  # no parameter's column may be so called


class Presentation(NamedTuple):
    """What a study's tables take from the config."""

    scale: float = 1.0
    budgets: Sequence[str] = ()  # the keys of the budget that belong to the task
    names: Mapping[str, str] = {}
    appearances: Mapping[Method, Appearance] = {}  # by default, they follow from its own order


class Reduced(NamedTuple):
    """All that is kept of a trial."""

    measures: dict[str, float]
    curves: dict[str, Curve]
    made_with: str
    diverged: bool = False
    could_not_learn: str = ""  # the reason, if so
    blind: Sequence[int] = ()  # the dimensions whose values differed, but looked alike to it


@lru_cache(maxsize=MAX_TRIALS)  # studies share trials, and each is read once
def reduced(trial: Trial, scored_by: str) -> Reduced:
    (measures, curves), record = store.read_measures(trial, scored_by)
    untrained, could_not_learn = measures["untrained"], record.get("could_not_learn") or ""
    measures["value_bias"] = np.nan if record["value_bias"] is None else record["value_bias"]
    measures["greedy_area"] = greedy_area(record.get("snapshots"), scored_by)
    if record["diverged"] or could_not_learn:  # whatever it scores is an accident
        measures = dict.fromkeys(MEASURES, np.nan)
        curves = {axis: Curve(length, means * np.nan) for axis, (length, means) in curves.items()}
    measures["untrained"] = untrained if math.isfinite(untrained) else np.nan
    made_with, blind = _versions_in_words(*record["versions"].items()), record.get("blind", ())
    return Reduced(measures, curves, made_with, record["diverged"], could_not_learn, blind)


@cache  # so that trials share one text
def _versions_in_words(*versions: tuple[str, str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in versions)


def method_of(setting: Setting) -> Method:
    return setting.keys.get("operator", setting.learner.name), setting.learner.name


def keys_table(settings: Sequence[Setting]) -> pd.DataFrame:
    """Return a column for every key, and one for each parameter of an operator."""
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


def write(trials: Sequence[Row], shown: Presentation, files: StudyFiles) -> None:
    """Write the tables that `rso.load` reads."""
    directory = Path(files.directory)
    summary = write_scores(trials, shown, files.directory)
    for axis, name in CURVES.items():
        curves = [
            _mean_curve(axis, row).assign(setting=label, folder=row.folder)
            for row, label in zip(trials, summary["setting"], strict=True)
        ]
        write_table(pd.concat(curves), directory / name, shown.scale, float_format="%.6g")
    write_table(tables.comparisons(files.read()), directory / "comparisons.csv", shown.scale)
    for warning in cautions(summary):
        print(warning, file=sys.stderr)


def write_scores(trials: Sequence[Row], shown: Presentation, directory: str) -> pd.DataFrame:
    """Write summary.csv, and scores.csv with a row for each trial. Give the former."""
    if all(reasons := [_reduced(trial).could_not_learn for row in trials for trial in row.trials]):
        raise RsoError(f"no trial of this study could learn. {reasons[0]}")
    runs = pd.DataFrame(run for row in trials for run in _runs(row))
    keys, budgets = keys_table([row.setting for row in trials]), list(shown.budgets)
    if trials[0].contest and trials[0].contest.budget:
        keys["tune"] = [row.contest and row.contest.budget for row in trials]
        budgets += ["tune"] * (keys["tune"].nunique() > 1)
    named = pd.DataFrame({"setting": labels(keys), "folder": [row.folder for row in trials]})
    methods = [method_of(row.setting) for row in trials]
    appearance = shown.appearances or appearances(methods)
    summary = keys.join(
        [
            summarise(runs).reset_index(drop=True),
            pd.DataFrame(map(_about, trials)),
            named,
            display_names(keys, shown.names, budgets),
            pd.DataFrame([appearance[method] for method in methods]),
        ]
    )
    of_runs = keys.join(named).merge(runs)
    if trials[0].contest:
        summary = summary.join(_tuned_scores(summary, runs))
        summary.loc[summary["held_out"], "task_name"] += ", held out"
        winners = {trial.folder: trial.setting for row in trials for trial in row.trials}
        own = keys_table(list(winners.values())).set_axis(list(winners)).loc[runs["trial_folder"]]
        of_runs[own.columns] = own.to_numpy()
    write_table(summary, Path(directory, "summary.csv"), shown.scale)
    columns = [*keys, *runs.columns.drop("folder"), "setting", "folder"]
    write_table(of_runs[columns], Path(directory, "scores.csv"), shown.scale)
    return summary


def _reduced(trial: Trial) -> Reduced:
    return reduced(trial, trial.setting.task.scored_by)


def _runs(row: Row) -> Iterator[dict[str, Any]]:
    for place, trial in enumerate(row.trials):
        found = _reduced(trial)
        run: dict[str, Any] = {
            "seed": trial.seed,
            **{name: found.measures[name] for name in MEASURES},
        }
        run |= {
            "diverged": int(found.diverged),
            "could_not_learn": int(bool(found.could_not_learn)),
        }
        if row.searches:
            search = place * len(row.searches) // len(row.trials)
            run |= {"search": search, "trial_folder": trial.folder}
        yield run | {"folder": row.folder}


def _tuned_scores(summary: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Return the mean of all winners' runs. Unlike in `score`, a failed run counts as the floor."""
    scores = Scores("", summary, runs, [])
    signs = summary["better"].map(DIRECTION)
    means = (
        scores.runs(f).mean().times(sign) for f, sign in zip(summary["folder"], signs, strict=True)
    )
    return pd.DataFrame(means, columns=["tuned_score", "tuned_ci_low", "tuned_ci_high"])


def _about(row: Row) -> dict[str, Any]:
    """Return the columns of the summary that are no measures."""
    setting, found = row.setting, list(map(_reduced, row.trials))
    beta = setting.operator and setting.operator.beta
    blind = list(map(str, sorted({dimension for each in found for dimension in each.blind})))
    about: dict[str, Any] = {
        "better": setting.task.better,
        "beta_mean": beta and beta.mean,
        "beta_sd": beta and beta.sd,
        "beta_breach": setting.operator and setting.operator.outside_conditions,
        "blind": f"dimension{'s' * (len(blind) > 1)} {listing(blind)}" if blind else None,
        "could_not_learn_reason": max(each.could_not_learn for each in found) or None,
        "task": row.task,
        "code": row.trials[0].code,
        "made_with": "; ".join(sorted({each.made_with for each in found})),
    }
    if row.contest:
        about["searches"], about["held_out"] = len(row.searches), row.contest.is_held_out
        about["tuning"] = row.searches[0].folder
        about["win_share"] = np.mean([trial.folder == setting.folder for trial in row.trials])
    return about


def _mean_curve(axis: str, row: Row) -> pd.DataFrame:
    """Average the curves as far as the shortest training goes, so every point has every seed."""
    curves = [_reduced(trial).curves[axis] for trial in row.trials]
    lengths, points = {curve.length for curve in curves}, len(curves[0].means)
    sampled = {length: places(axis, length, points) for length in lengths}
    at = np.unique(sampled[min(lengths)])
    means = [np.interp(at, sampled[curve.length], curve.means) for curve in curves]
    if row.searches:  # the runs of one winner share its luck
        means = list(np.reshape(means, (len(row.searches), -1, len(at))).mean(axis=1))
    return pd.DataFrame({axis: at, **band(np.transpose(means))})


def cautions(summary: pd.DataFrame) -> Iterator[str]:
    """Say where a learner was partly blind, and why trials could not learn."""
    blind = summary.reindex(columns=["environment_name", "learner", "blind"]).dropna()
    for environment, learner, dimensions in blind.drop_duplicates().itertuples(index=False):
        yield (
            f"On {environment}, all values in {dimensions} looked alike to {learner}. "
            "If they matter, give bounds that fit them."
        )
    if "could_not_learn" in summary and len(rows := summary[summary["could_not_learn"] > 0]):
        first, count = rows.iloc[0], counted(rows["could_not_learn"].sum(), "trial")
        yield (
            f"{count} of {counted(len(rows), 'setting')} could not learn, and such a trial loses "
            f"every comparison. The first is {first['setting']}: {first['could_not_learn_reason']}"
        )
