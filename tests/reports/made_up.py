"""Real settings with made-up scores, summarised by the real code."""

from pathlib import Path
from unittest import mock

import numpy as np

from rso.reports import summary, verdicts
from rso.reports.learning_curve import AXES, curves_of
from rso.reports.study import Summarised, read_table
from rso.store.trial import Trial
from rso.studies.config import validate
from rso.studies.expansion import Expansion
from rso.studies.pairing import pairs
from rso.studies.plan import Plan

_CURVES = curves_of(np.linspace(200, 100, 10), np.ones(10, dtype=int))


def plan_of(**config):
    return Plan(Expansion(validate(config)))


def summarised(folder, settings, score, seeds=20, spread=1.0, scale=1.0, names=None, whole=False):
    """`score` gives a setting's mean from its keys, or NaN if it diverges."""

    def reduced(trial, scored_by):
        setting = trial.setting
        params = setting.operator.params if setting.operator else {}
        mean = score(setting.keys | params | {"seed": trial.seed})
        # The noise differs between settings, and cancels over each pair of seeds.
        noise = spread * (-1) ** trial.seed * (int(setting.folder[-2:], 16) / 128 - 1)
        measures = mean if isinstance(mean, dict) else {"score": mean}
        value = measures["score"] + noise
        usual = dict.fromkeys(summary.MEASURES, value) | {"gap": 1.0, "truncated": 0.0}
        return summary.Reduced(usual | measures | {"score": value}, np.isnan(value), _CURVES, "rso")

    Path(folder).mkdir(parents=True, exist_ok=True)
    trials = [
        [Trial(each, each.folder, seed, "code") for seed in range(seeds)] for each in settings
    ]
    paths = {name: f"{folder}/{name}.csv" for name in ("summary", "scores")}
    with mock.patch.object(summary, "reduced", reduced):
        if whole:
            curves = zip(AXES, ("curves", "curves_by_steps"), strict=True)
            more = {axis: f"{folder}/{name}.csv" for axis, name in curves}
            summary.write(
                trials, scale, names or {}, comparisons=f"{folder}/comparisons.csv", **paths, **more
            )
        else:
            summary.write_scores(trials, scale, names or {}, **paths)
    return Summarised(paths["summary"])


def verdicts_of(study, settings, config, looks=(20,)):
    path = study.folder / "verdicts.csv"
    paired = pairs(settings, config)
    verdicts.write(study.folder / "summary.csv", path, paired, config.versus, looks, config.margin)
    return read_table(path)
