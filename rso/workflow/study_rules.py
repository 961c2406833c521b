"""What each rule of the analysis reads, and which function it calls with which arguments."""

import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rso.errors import RsoError
from rso.leaderboard.roster import Roster
from rso.papers import orchard
from rso.papers.replication.published import Published
from rso.papers.sutton_barto.measures import read_outside
from rso.reports.analysis.names import appearances
from rso.reports.analysis.study import Design, StudyFiles
from rso.reports.analysis.summary import CURVES, Presentation, method_of
from rso.reports.outputs import STUDY_OUTPUTS, Output
from rso.reports.pages.supplement import Origin, imported_files, sources_of
from rso.statistics.selection import Stage
from rso.studies.config import Config, Step, Study
from rso.studies.plan import Plan, directory_of
from rso.studies.points import across_tasks, task_of
from rso.tuning.search import Search
from rso.workflow.run import Call, Run

# Files that users edit. They are read at once, so that a fault stops the run before any job.
_DATA_READERS = {
    "config/published.csv": Published,
    "config/orchard.csv": orchard.read_episodes,
    "config/sutton_barto.csv": read_outside,
}


class _DataFile(str):
    """The path of such a file. A receipt has its name and its content, wherever it lies."""

    def __repr__(self) -> str:
        return Path(self).name


def scores_in(directory: str) -> list[str]:
    return [f"{directory}/summary.csv", f"{directory}/scores.csv"]


@dataclass
class StudyRules:
    """A method for each rule takes its wildcards, and returns the `Call` that its job makes."""

    run: Run
    configfiles: Sequence[Path]  # from the command line
    assignments: Mapping[str, Any]  # its `--config`

    @property
    def plan(self) -> Plan:
        return self.run.plan

    @property
    def config(self) -> Config:
        return self.run.config

    # The rules

    def summarise(self, study: str) -> Call:
        own, inputs = self.study(study), self.run.unfinished(study)
        tried = scores_in(self.tried(study)) if own.parent and not own.is_tuned else []
        arguments = {"shown": self.presentation(study), "files": self.files(study)}
        return Call("rso.reports.analysis.summary:write", arguments, [*inputs, *tried], [study])

    def scores_so_far(self, study: str, look: str) -> Call:
        inputs = self.run.unfinished(study, int(look))
        # Without names and colours, so that a change to those does not reopen the rounds.
        shown = Presentation(self.config.scale, self.config.swept_budgets(study))
        arguments = {"shown": shown, "directory": directory_of(study, look)}
        function = "rso.reports.analysis.summary:write_scores"
        return Call(function, arguments, inputs, [study], int(look))

    def look(self, study: str, look: str) -> Call:
        step, seeds = self.study(study).next_round, self.config.looks(study)
        if int(look) >= len(seeds):
            raise RsoError(f"studies.{study} has no round after round {look}")
        directory = directory_of(study, look)
        design = self.design(study)._replace(reference_scores={})
        files = StudyFiles(study, directory, directory, design)
        return self._decision(step, files, seeds=seeds[int(look)])

    def choose(self, study: str) -> Call:
        if not ((own := self.study(study)).parent or own.tune):
            raise RsoError(f"studies.{study} follows up no other study, so it chooses nothing")
        source = study if own.is_tuned else str(own.parent)
        files = StudyFiles(source, directory_of(source), directory_of(source))
        if own.is_tuned:
            return self._decision(own.chooser, files)
        groups = [[point] for point in self.plan.offered(study)]
        if own.one_setting:
            groups = across_tasks(self.plan.offered(study), self.config.swept_budgets(source))
        among = [[point.setting.folder for point in group] for group in groups]
        return self._decision(own.chooser, files, keep=own.keep, by=own.chosen_by, among=among)

    def _decision(self, step: Step, files: StudyFiles, **arguments: Any) -> Call:
        data = {name: self.data_file(path) for name, path in step.data_files.items()}
        inputs = [*scores_in(files.directory), *data.values()]
        return Call(step.function, {"files": files, **data, **arguments}, inputs)

    def searches(self, study: str) -> Call:
        if not self.study(study).is_tuned:
            raise RsoError(f"studies.{study} needs `tune`, or `best_of` and `versus`, for searches")
        arguments, inputs = {"scale": self.config.scale}, scores_in(directory_of(study))
        return Call("rso.reports.analysis.searches:write", arguments, inputs, [study])

    def study_output(self, output: Output, study: str) -> Call:
        own, beside = self.study(study), []
        if output.requires and not getattr(own, output.requires):
            key = "tune" if output.requires == "is_tuned" else output.requires
            raise RsoError(f"studies.{study} needs `{key}` for {output.files[0]}")
        if "figures" in output.takes:  # the page builds all that concerns its study
            names = [*self.figures(study), "table", "supplement", "answer"]
            names += ["verdicts", "overall"] if own.versus else []
            names += ["tuning"] if "sensitivity" in names else []
            beside = [file for name in names for file in STUDY_OUTPUTS[name].files]
            beside += ["chosen.csv"] if own.parent or own.tune else []
        takes = {name: getattr(self, name)(study) for name in output.takes if name != "trials"}
        return Call(
            "rso.reports.outputs:build_for_study",
            {"output": output, "files": self.files(study), "width": self.width, **takes},
            [*self.inputs_of(study), *(f"{directory_of(study)}/{file}" for file in beside)],
            [study] if "trials" in output.takes else [],
        )

    def paper_output(self, output: Output) -> Call:
        paths = [self.data_file(f) if f in _DATA_READERS else f"results/{f}" for f in output.needs]
        takes = {key: getattr(self.config, key) for key in output.takes if key != "trials"}
        studies = list(map(self.files, output.studies))
        return Call(
            "rso.papers.outputs:build_for_paper",
            {"output": output, "studies": studies, "paths": paths, "width": self.width, **takes},
            [*self.inputs_of(*output.studies), *paths],
            output.studies if "trials" in output.takes else [],
        )

    def leaderboard(self, operator: str | None = None) -> Call:
        roster = Roster(self.plan, operator)
        checks = [f"results/leaderboard/exact/{name}.csv" for name in roster.operators]
        tables = [f"{directory_of(study)}/table.tex" for study in roster.studies]
        arguments = {"files": list(map(self.files, roster.studies)), "checks": checks}
        return Call(
            "rso.leaderboard.page:write",
            {**arguments, "background": roster.background, "width": self.width, "only": operator},
            [*self.inputs_of(*roster.studies), *tables, *checks],
        )

    # What they take from the config

    def study(self, name: str) -> Study:
        self.plan.candidates(name)  # which refuses an unknown name or a faulty study
        return self.config.studies[name]

    @property
    def width(self) -> float:
        return self.config.figure_width

    def data_file(self, name: str) -> str:
        _DATA_READERS[name](path := self.run.data_file(name))
        return _DataFile(path)

    def presentation(self, study: str) -> Presentation:
        config = self.config
        # From the search, so that a follow-up of some of its methods shows them alike.
        methods = map(method_of, self.plan.candidates(config.ancestry(study)[-1]))
        shown = appearances(methods, config.order, config.colours)
        return Presentation(config.scale, config.swept_budgets(study), config.names, shown)

    def design(self, study: str) -> Design:
        own, config = self.study(study), self.config
        stages = list(map(config.stage, reversed(config.ancestry(study)[:-1])))
        if own.tune:
            stages = [Stage(1, 1, own.chosen_by, own.has_one_setting)]
        looks = config.searches(study) if own.is_tuned else config.looks(study)
        budgets = [*config.swept_budgets(study), *["tune"] * (len(own.budgets) > 1)]
        design = Design(own.versus, own.margin, looks, stages, budgets, config.reference_scores)
        return design._replace(judge_by=own.judge_by)

    def tried(self, study: str) -> str:
        """Name the directory with the scores of all the settings that a study chose from."""
        is_tuned = self.study(study).is_tuned
        return directory_of(study if is_tuned else self.config.ancestry(study)[-1])

    def files(self, study: str) -> StudyFiles:
        contests = self.plan.contests(study) if self.study(study).tune else []
        ranges = {Search.of(each.tuner, 0).folder: each.tuner.ranges for each in contests}
        return StudyFiles(study, directory_of(study), self.tried(study), self.design(study), ranges)

    def inputs_of(self, *studies: str) -> list[str]:
        """List the files that an analysis of these studies may read."""
        directories = [each for name in studies for each in (directory_of(name), self.tried(name))]
        curves = [f"{directory_of(name)}/{file}" for name in studies for file in CURVES.values()]
        scores = [file for each in dict.fromkeys(directories) for file in scores_in(each)]
        tuned = [name for name in studies if self.study(name).is_tuned]
        return [*scores, *curves, *(f"{directory_of(name)}/searches.csv" for name in tuned)]

    def figures(self, study: str) -> list[str]:
        """Name the figures that have something to show."""
        own, budgets = self.study(study), self.config.swept_budgets(study)
        settings = self.plan.candidates(study)
        counts = Counter((method_of(each), task_of(each, budgets)) for each in settings)
        tasks = len({task for _, task in counts})
        sweeps_the_task = len({each.task_id for each in settings}) > len(
            {each.task.environment for each in settings}
        )
        sweeps_a_budget = len(own.budgets) > 1 or tasks > len({each.task_id for each in settings})
        has_one_setting = own.is_tuned or max(counts.values()) == 1
        in_steps = any(each.budget.train_steps for each in settings)
        applies = {
            "effects": True,
            "curves_by_steps" if in_steps else "curves": True,
            "gains": own.versus and (sweeps_the_task or sweeps_a_budget) and has_one_setting,
            "searches_figure": own.is_tuned,
            "snapshots": any(each.keys.get("snapshots") for each in settings),
            "aggregate": tasks * len(own.budgets) > 1,
            "sensitivity": own.tune or sweeps_the_task or max(counts.values()) > 1,
        }
        return [name for name, does in applies.items() if does]

    def origin(self, study: str) -> Origin:
        """Return the user's code, and a command that builds the study's page. It shows no home."""
        command = ["snakemake", "--cores", "8", f"{directory_of(study)}/report.html"]
        paths = [os.path.relpath(file) for file in self.configfiles]
        files = [Path(path).name if path.startswith("..") else path for path in paths]
        changes = [f"{k}={v}" for k, v in self.assignments.items() if k != "trials_per_job"]
        command += ["--configfile", *files] if files else []
        command += ["--config", *changes] if changes else []
        settings = self.plan.candidates(study)
        return Origin(shlex.join(command), sources_of(settings), imported_files(settings))
