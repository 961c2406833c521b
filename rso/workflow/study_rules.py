"""What the rules of a study take from the config: their inputs, params and arguments."""

import os
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.reports.labels import is_plain_mountain_car, method_of
from rso.reports.looks import looks_of
from rso.reports.summary import Presentation
from rso.reports.supplement import Origin
from rso.reports.verdicts import Criteria
from rso.statistics.design import Stage
from rso.studies.config import Config, Step, Study
from rso.studies.plan import Plan
from rso.studies.search import across_tasks
from rso.studies.sources import sources_of
from rso.workflow.run import Run


def file_of(study: str, name: str) -> str:
    return f"results/studies/{study}/{name}"


@dataclass
class StudyRules:
    """Each method takes a rule's wildcards. Nothing is read until a rule asks."""

    run: Run
    configfiles: Sequence[Path]  # from the command line
    assignments: Mapping[str, Any]  # its `--config`

    @property
    def plan(self) -> Plan:
        return self.run.plan

    @property
    def config(self) -> Config:
        return self.run.config

    def study(self, name: str) -> Study:
        self.plan.candidates(name)  # which refuses an unknown name or a faulty study
        return self.config.studies[name]

    def settings(self, *studies: str) -> dict[str, Setting]:
        return {each.folder: each for study in studies for each in self.plan.candidates(study)}

    def last_round(self, study: str) -> int:
        return len(self.config.rounds(study))

    def choices_behind(self, study: str, look: int | None) -> list[str]:
        """List the follow-ups that must have chosen before a study's trials are known."""
        is_replayed = self.study(study).is_tuned and look
        first = self.plan.tuning_line(study)[0] if is_replayed else study
        return [first] if self.config.studies[first].parent else []

    def presentation(self, study: str, look: str | None = None) -> Presentation:
        own, config = self.study(study), self.config
        shown = Presentation(config.scale, budgets=config.swept_budgets(study))
        if look:  # a new name or margin should not reopen the rounds
            return shown
        # From the search, so that a follow-up of some of its methods keeps their looks.
        keys = (each.keys for each in self.plan.candidates(config.ancestry(study)[-1]))
        methods = {method_of(each): each.get("operator", each["learner"]) for each in keys}
        looks = looks_of(methods, config.order, config.colours)
        return shown._replace(names=config.names, looks=looks, versus=own.versus, margin=own.margin)

    # Choosing a follow-up's settings

    def tried(self, study: str) -> dict[str, str]:
        """Name the tables of every setting that a replayed search has run."""
        if not self.study(study).is_tuned:
            raise RsoError(f"studies.{study} needs `best_of` and `versus`")
        return {"summary": file_of(study, f"looks/{self.last_round(study)}/summary.csv")}

    def replays(self, study: str) -> dict[str, str]:
        return {"replays": file_of(study, "replays.csv")} if self.study(study).is_tuned else {}

    def inputs_of_choice(self, study: str) -> dict[str, str]:
        if not (own := self.study(study)).parent:
            raise RsoError(f"studies.{study} follows up no other study, so it chooses nothing")
        if own.is_tuned:
            return self.tried(study) | self.replays(study)
        return {"summary": file_of(own.parent, "summary.csv"), **self._data(own.chooser)}

    def chooser(self, study: str) -> tuple[str, dict[str, Any]]:
        """Give the function that chooses a follow-up's settings, and its arguments."""
        if (own := self.study(study)).is_tuned:
            return own.chooser.function, {}
        points = self.plan.offered(study)
        groups = [[point] for point in points]
        if own.one_setting:
            groups = across_tasks(points, self.config.swept_budgets(str(own.parent)))
        among = [[point.setting.folder for point in group] for group in groups]
        return own.chooser.function, {"keep": own.keep, "by": own.choose_by, "among": among}

    def tuning(self, study: str) -> dict[str, Any]:
        """Say how a study's settings are chosen, from the search that it goes back to."""
        self.study(study)
        line = [self.config.studies[name] for name in self.config.ancestry(study)[:-1]]
        stages = [
            Stage(len(self.config.seeds_of(str(each.parent))), each.keep, each.chosen_by)
            for each in reversed(line)
        ]
        return {"stages": stages, "one_setting": [each.one_setting for each in reversed(line)]}

    # Verdicts

    def criteria(self, study: str) -> Criteria:
        return Criteria(self.config.looks(study), self.study(study).margin)

    def versus(self, study: str) -> str:
        if not (versus := self.study(study).versus):
            raise RsoError(f"studies.{study} needs `versus`, such as `versus: bellman`")
        return versus

    def inputs_of_look(self, study: str, look: str) -> dict[str, str]:
        return self._data(self.study(study).seed_giver)

    def look(self, study: str, look: str) -> dict[str, Any]:
        """Give all that the next round's seeds follow from, besides the scores so far."""
        own, rounds = self.study(study), self.config.rounds(study)
        if int(look) >= len(rounds):
            raise RsoError(f"studies.{study} has no round after round {look}")
        about = {"function": own.seed_giver.function, "versus": own.versus, **self.tuning(study)}
        return about | {"criteria": self.criteria(study), "seeds": rounds[int(look)]}

    def compared(self, study: str) -> dict[str, Any]:
        """Give what a look compares. It follows from the settings, which its summary holds."""
        if (own := self.study(study)).is_tuned:
            return {"search": self.plan.search(study), "pairs": self.plan.pairs_of_entries(study)}
        return {"pairs": self.plan.pairs(study)} if own.versus else {}

    # Figures and pages

    def verdicts(self, study: str) -> dict[str, str]:
        return {"verdicts": file_of(study, "verdicts.csv")} if self.study(study).versus else {}

    def inputs_of_page(self, study: str) -> dict[str, str]:
        own, settings = self.study(study), self.plan.candidates(study)
        in_steps = any(each.budget.train_steps for each in settings)
        files = {"curves": "curves_by_steps.png" if in_steps else "curves.png"}
        if own.versus:
            files |= {name: f"{name}.csv" for name in ("verdicts", "overall", "gains")}
            files["trends"] = "gains.png"
        if own.parent:
            files["chosen"] = "chosen.csv"
        if any(each.keys.get("snapshots") for each in settings):
            files["snapshots"] = "snapshots.png"
        return {name: file_of(study, file) for name, file in files.items()}

    def origin(self, study: str) -> Origin:
        """Give the user's code, and a command that builds the study's page. It shows no home."""
        command = ["snakemake", "--cores", "8", file_of(study, "report.html")]
        paths = [os.path.relpath(file) for file in self.configfiles]
        files = [Path(path).name if path.startswith("..") else path for path in paths]
        changes = [f"{k}={v}" for k, v in self.assignments.items() if k != "trials_per_job"]
        command += ["--configfile", *files] if files else []
        command += ["--config", *changes] if changes else []
        return Origin(shlex.join(command), sources_of(self.plan.candidates(study)))

    def search(self, study: str) -> str:
        """Name the summary of the study whose grid this one goes back to. It can be its own."""
        self.study(study)
        return file_of(self.config.ancestry(study)[-1], "summary.csv")

    def yardsticks(self, study: str) -> dict[str, str]:
        drawn = any(is_plain_mountain_car(each.keys) for each in self.plan.candidates(study))
        return {"yardsticks": "results/yardsticks.csv"} if drawn else {}

    def _data(self, step: Step) -> dict[str, str]:
        return {name: self.run.data_file(path) for name, path in step.data_files.items()}
