"""Each study's trials, worked out only when a target needs that study."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rso.environments.task import Task
from rso.errors import RsoError, suggestion
from rso.learners.setting import Setting, folder_name
from rso.operators.catalog import BUILT_IN
from rso.operators.vetting import vet
from rso.store.trial import Trial, code_of
from rso.studies.config import Config
from rso.studies.expansion import Expansion
from rso.studies.pairing import pairs
from rso.studies.rounds import seeds_after
from rso.studies.search import Point, distinct
from rso.usercode.activity import concerning


@dataclass
class Plan:
    expansion: Expansion
    _points: dict[str, list[Point]] = field(default_factory=dict)
    _settings: dict[str, list[Setting]] = field(default_factory=dict)
    _by_folder: dict[str, Setting] = field(default_factory=dict)
    _vetted: set[object] = field(default_factory=set)

    @property
    def config(self) -> Config:
        return self.expansion.config

    def candidates(self, study: str) -> list[Setting]:
        """A study's settings. For a follow-up, all that it may come to have."""
        if study not in self._settings:
            settings = distinct(self.points(study))
            for setting in settings:
                if code_of(self._by_folder.setdefault(setting.folder, setting)) != code_of(setting):
                    raise RsoError(
                        f"studies.{study}: {setting.culprits} names other files than it does in "
                        "another study of this run. Rename one of the files."
                    )
            self._settings[study] = settings
        return self._settings[study]

    def points(self, study: str) -> list[Point]:
        if study not in self.config.studies:
            raise RsoError(
                f"there is no study {study!r} in the config (is --configfile missing?); "
                + suggestion(study, self.config.studies)
            )
        if study not in self._points:
            parent, expansion = self.config.studies[study].parent, self.expansion
            self._points[study] = (
                expansion.changed(study, self.points(parent)) if parent else expansion.points(study)
            )
        return self._points[study]

    def settings(self, study: str) -> list[Setting]:
        """A follow-up has its settings once they have been chosen."""
        settings = self.candidates(study)
        if not (parent := self.config.studies[study].parent):
            return settings
        with Path(f"results/studies/{study}/chosen.csv").open(encoding="utf-8") as file:
            chosen = {row["folder"] for row in csv.DictReader(file)}
        points = [point for point in self.points(parent) if point.setting.folder in chosen]
        settings = distinct(self.expansion.changed(study, points))
        self.expansion.check_size(study, len(settings))
        return settings

    def pairs(self, study: str) -> list[tuple[str, str | None]]:
        """The folders that `versus` compares: each other setting's, and its baseline's."""
        try:
            return pairs(self.settings(study), self.config.studies[study])
        except RsoError as error:
            raise RsoError(f"studies.{study}: {error}") from None

    def trials(self, study: str, look: int | None = None) -> list[list[Trial]]:
        """A list for each setting, with the seeds that a look sees. By default, the last one."""
        settings, seeds = self.settings(study), self.expansion.possible_seeds(study)
        first, *later = self.expansion.looks(study)[:look]
        counts = seeds_after(study, len(later)) if later else {}
        return [
            [Trial.of(setting, seed) for seed in seeds[: counts.get(setting.folder, first)]]
            for setting in settings
        ]

    def possible_trials(self, study: str) -> Iterator[Trial]:
        """Every trial that a study can ask for, whatever is chosen and stays undecided."""
        settings, seeds = self.candidates(study), self.expansion.possible_seeds(study)
        return (Trial.of(setting, seed) for setting in settings for seed in seeds)

    def environment_folders(self, study: str) -> set[str]:
        """Where a study's trials lie, in lower case. Nothing is loaded, so this cannot fail."""
        grids = self.config.studies[self.config.ancestry(study)[-1]].grids
        usual = [Task.declared()["environment"].default]
        return {folder_name(id).lower() for grid in grids for id in grid.get("environment", usual)}

    def trial(self, folder: str, seed: int | str) -> Trial:
        """The trial that a path names."""
        for study in reversed(self.config.studies):  # a user's studies come last
            if folder in self._by_folder:
                break
            try:
                self.candidates(study)
            except RsoError:
                continue  # a study that cannot run here is not the one we are looking for
        if folder not in self._by_folder:
            raise RsoError(f"no study in the config has the setting {folder}")
        return Trial.of(self._by_folder[folder], int(seed))

    def vet(self, setting: Setting, here: bool = False) -> None:
        """Before a setting runs, refuse a user's environment or operator that cannot.

        `here` is for an environment in Python that may exist in this process alone.
        """
        environment, operator = setting.task.facts, setting.operator
        if environment not in self._vetted and not (here and environment.in_python):
            with concerning(f"environment {environment.id}"):
                environment.vet()
            self._vetted.add(environment)
        if operator and operator.target not in BUILT_IN:
            key = (operator.code, operator.beta, *operator.params.values(), environment.actions)
            if key not in self._vetted:
                vet(operator, environment.actions)
            self._vetted.add(key)
