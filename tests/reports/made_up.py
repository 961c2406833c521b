"""Real settings with made-up scores, summarised by the real code."""

from contextlib import chdir
from pathlib import Path
from unittest import mock

import numpy as np

from rso.reports import replays, summary, verdicts
from rso.reports.study import Summarised
from rso.storage.measures import AXES, curves_of
from rso.storage.trial import Trial
from rso.studies.config import validate
from rso.studies.expansion import Expansion
from rso.studies.plan import Plan

_CURVES = curves_of(np.linspace(200, 100, 10), np.ones(10, dtype=int))


def plan_of(**config):
    return Plan(Expansion(validate(config)))


def summarised(folder, settings, score, seeds=60, spread=1.0, whole=False, tuned=None, **shown):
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
        usual["untrained"] = 500 if scored_by == "steps" else 0
        return summary.Reduced(
            usual | measures | {"score": value}, np.isnan(value), _CURVES, "rso", ()
        )

    Path(folder).mkdir(parents=True, exist_ok=True)
    trials = [
        [Trial(each, each.folder, seed, "code") for seed in range(seeds)] for each in settings
    ]
    paths = {name: f"{folder}/{name}.csv" for name in ("summary", "scores")} | {"replays": tuned}
    write = summary.write_scores
    if whole:
        paths |= zip(AXES, (f"{folder}/curves.csv", f"{folder}/curves_by_steps.csv"), strict=True)
        write, paths["comparisons"] = summary.write, f"{folder}/comparisons.csv"
    with mock.patch.object(summary, "reduced", reduced):
        write(trials, summary.Presentation(**shown), **paths)
    return Summarised(paths["summary"])


def replayed(root, plan, name, score, **options):
    """A follow-up with `best_of` and `versus`, through all the steps of the workflow."""
    folder, looks = Path(root, "results/studies", name).absolute(), plan.config.looks(name)
    options |= {"seeds": looks[0], "budgets": plan.config.swept_budgets(name)}
    summarised(folder / "tried", plan.running(name), score, **options)
    tried, tuned = folder / "tried/summary.csv", folder / "replays.csv"
    replays.write(tried, tuned, plan.search(name), looks)
    replays.write_winners(tried, tuned, folder / "chosen.csv")
    with chdir(root):
        study = summarised(folder, plan.settings(name), score, tuned=tuned, **options)
        study.verdicts, study.overall = verdicts.judged(
            study, plan.pairs(name), verdicts.Criteria(looks)
        )
    return study
