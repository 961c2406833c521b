"""Real settings with made-up scores, summarised and analysed by the real code."""

from contextlib import chdir, contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

from rso.reports.analysis import searches, summary, tables
from rso.reports.analysis.scores import MEASURES
from rso.reports.analysis.study import Design, StudyFiles
from rso.storage.measures import curves_of
from rso.storage.trial import Trial
from rso.studies.config import validate
from rso.studies.expansion import Expansion
from rso.studies.plan import Plan, Row
from rso.studies.points import task_of
from rso.tuning import search
from rso.workflow.study_rules import StudyRules

_CURVES = curves_of(np.linspace(200, 100, 10), np.ones(10, dtype=int))


def plan_of(**config):
    return Plan(Expansion(validate(config)))


def rules_of(plan):
    return StudyRules(SimpleNamespace(plan=plan, config=plan.config), [], {})


@contextmanager
def _scored_by(score, spread):
    """`score` gives a setting's mean from its keys and seed, a mapping of measures, or NaN."""

    def reduced(trial, scored_by):
        setting = trial.setting
        params = setting.operator.params if setting.operator else {}
        mean = score(setting.keys | params | {"seed": trial.seed})
        # The noise differs between settings, and cancels over each pair of seeds.
        noise = spread * (-1) ** trial.seed * (int(setting.folder[-2:], 16) / 128 - 1)
        measures = mean if isinstance(mean, dict) else {"score": mean}
        value, reason = measures["score"] + noise, measures.get("could_not_learn", "")
        usual = dict.fromkeys(MEASURES, value) | {"gap": 1.0, "truncated": 0.0}
        usual["untrained"] = 500 if scored_by == "steps" else 0
        diverged = np.isnan(value) and not reason
        return summary.Reduced(
            usual | measures | {"score": value}, _CURVES, "rso", diverged, reason
        )

    with mock.patch.object(summary, "reduced", reduced):
        yield reduced


def _rows(settings, seeds):
    return [
        Row(
            s, s.folder, task_of(s, ()), [Trial(s, s.folder, "code", seed) for seed in range(seeds)]
        )
        for s in settings
    ]


def summarised(folder, settings, score, seeds=60, spread=1.0, whole=False, design=None, **shown):
    """Analyse a study that follows up no other. If `whole`, it also gets its curves."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = StudyFiles(Path(folder).name, str(folder), str(folder), design or Design())
    with _scored_by(score, spread):
        write, where = (summary.write, files) if whole else (summary.write_scores, folder)
        write(_rows(settings, seeds), summary.Presentation(**shown), where)
    return files.read()


def _search(one, reduced):
    """Run a search's rounds on made-up scores, and store it."""
    rounds, runs, outcomes, found = one.tuner.rounds(one.seed, one.budgets), [], {}, None
    try:
        while True:
            runs += (asked := rounds.send(found))
            found = [reduced(run, run.setting.task.scored_by).measures for run in asked]
            for run, measures in zip(asked, found, strict=True):
                outcome = {name: measures[name] for name in search.MEASURES}
                outcomes[run.setting.folder, run.seed] = outcome | {"episodes_crc32": 0}
    except StopIteration as end:
        one.save(runs, outcomes, end.value, {})


def tuned(root, plan, name, score, spread=1.0):
    """Take a tuned study through all the steps of the workflow."""
    rules = rules_of(plan)
    files = rules.files(name)
    with chdir(root), _scored_by(score, spread) as reduced:
        Path(files.directory).mkdir(parents=True, exist_ok=True)
        for each in plan.searches(name, 1):
            _search(each, reduced)
        summary.write(rows := plan.rows(name), rules.presentation(name), files)
        searches.write(rows, plan.config.scale, f"{files.directory}/searches.csv")
        tables.write_recommended(files, f"{files.directory}/chosen.csv")
    directory = str(Path(root, files.directory))
    return files._replace(directory=directory, tried=directory).read()
