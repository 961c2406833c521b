"""What the rules of a study take from the config: their inputs, params and arguments."""

from dataclasses import dataclass
from typing import Any

from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.reports.labels import is_plain_mountain_car
from rso.reports.summary import Presentation
from rso.reports.verdicts import Terms
from rso.statistics.design import Stage
from rso.studies.config import Config, Step, Study
from rso.studies.plan import Plan
from rso.studies.search import across_tasks
from rso.workflow.run import Run


def file_of(study: str, name: str) -> str:
    return f"results/studies/{study}/{name}"


@dataclass
class StudyRules:
    """Each method takes a rule's wildcards. Nothing is read until a rule asks."""

    run: Run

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
        return shown._replace(names=config.names, versus=own.versus, margin=own.margin)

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

    def terms(self, study: str) -> Terms:
        return Terms(self.config.looks(study), self.study(study).margin)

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
        return about | {"terms": self.terms(study), "seeds": rounds[int(look)]}

    def compared(self, study: str) -> dict[str, Any]:
        """Give what a look compares. It follows from the settings, which its summary holds."""
        if (own := self.study(study)).is_tuned:
            return {"search": self.plan.search(study), "pairs": self.plan.pairs_of_entries(study)}
        return {"pairs": self.plan.pairs(study)} if own.versus else {}

    # Figures and pages

    def verdicts(self, study: str) -> dict[str, str]:
        return {"verdicts": file_of(study, "verdicts.csv")} if self.study(study).versus else {}

    def inputs_of_page(self, study: str) -> dict[str, str]:
        own, names = self.study(study), ["comparisons"]
        names += ["verdicts", "overall"] if own.versus else []
        names += ["chosen"] if own.parent else []
        in_steps = any(each.budget.train_steps for each in self.plan.candidates(study))
        curves = file_of(study, "curves_by_steps.png" if in_steps else "curves.png")
        return {name: file_of(study, f"{name}.csv") for name in names} | {"curves": curves}

    def search(self, study: str) -> str:
        """Name the summary of the study whose grid this one goes back to. It can be its own."""
        self.study(study)
        return file_of(self.config.ancestry(study)[-1], "summary.csv")

    def yardsticks(self, study: str) -> dict[str, str]:
        drawn = any(is_plain_mountain_car(each.keys) for each in self.plan.candidates(study))
        return {"yardsticks": "results/yardsticks.csv"} if drawn else {}

    def _data(self, step: Step) -> dict[str, str]:
        return {name: self.run.data_file(path) for name, path in step.data_files.items()}
