"""Each study's trials, worked out only when a target needs that study."""

import csv
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from rso.config.expansion import seeds_of, settings_of
from rso.config.model import Config
from rso.config.operators import BUILT_IN
from rso.config.setting import Setting
from rso.errors import RsoError, suggestion
from rso.planning.fingerprint import PACKAGE, code_of, digest, package_code, trial_code
from rso.storage import Trial


@dataclass
class Plan:
    config: Config
    warn: Callable[[str], None]
    _settings: dict[str, list[Setting]] = field(default_factory=dict)
    _by_folder: dict[str, Setting] = field(default_factory=dict)
    _codes: dict[tuple[object, ...], str] = field(default_factory=dict)
    _checked: set[tuple[object, ...]] = field(default_factory=set)

    def candidates(self, study: str) -> list[Setting]:
        """A study's settings. For a follow-up, all that it may choose from."""
        if study not in self.config.studies:
            raise RsoError(
                f"there is no study {study!r} in the config (is --configfile missing?); "
                + suggestion(study, self.config.studies)
            )
        if study not in self._settings:
            self._settings[study] = settings_of(self.config, study)
            self._by_folder |= {setting.folder: setting for setting in self._settings[study]}
        return self._settings[study]

    def trials(self, study: str) -> list[list[Trial]]:
        """A list for each setting. A follow-up has its settings once they have been chosen."""
        settings = self.candidates(study)
        if self.config.studies[study].parent:
            with Path(f"results/studies/{study}/chosen.csv").open(encoding="utf-8") as file:
                chosen = {row["folder"] for row in csv.DictReader(file)}
            settings = [setting for setting in settings if setting.folder in chosen]
        seeds = seeds_of(self.config, study)
        return [[self._trial(setting, seed) for seed in seeds] for setting in settings]

    def trial(self, folder: str, seed: int | str) -> Trial:
        """The trial that a path names."""
        for study in self.config.studies:
            if folder in self._by_folder:
                break
            try:
                self.candidates(study)
            except RsoError:
                continue  # a study that cannot run here is not the one we are looking for
        if folder not in self._by_folder:
            raise RsoError(f"no study in the config has the setting {folder}")
        return self._trial(self._by_folder[folder], int(seed))

    def check_operator(self, setting: Setting) -> None:
        """Before a setting runs: refuse an operator that cannot, and point out an unusual β."""
        key = (setting.operator, setting.beta, setting.environment.actions)
        if key in self._checked:
            return
        self._checked.add(key)
        if setting.target and setting.target not in BUILT_IN:
            from rso.learning.targets import vet  # numba is slow to import

            vet(setting.target, setting.beta, setting.environment.actions)
        if setting.beta and setting.beta.breach:
            self.warn(
                f"{setting.operator}: β = {setting.beta} is outside RSO's conditions, "
                f"as {setting.beta.breach}. It runs anyway."
            )

    def stamp(self, study: str) -> str:
        """A fingerprint of everything that a study's summary depends on."""
        trials = [self._trial(setting, 0) for setting in self.candidates(study)]
        spec = self.config.studies[study]
        choice = [self.stamp(spec.parent), spec.model_dump_json()] if spec.parent else []
        settings = json.dumps([(trial.setting.keys, trial.code) for trial in trials])
        return digest([settings, str(seeds_of(self.config, study)), self._summary_code, *choice])

    @cached_property
    def _summary_code(self) -> str:
        return code_of([(PACKAGE / "analysis/summary.py", None)]) + package_code("config")

    def _trial(self, setting: Setting, seed: int) -> Trial:
        key = (setting.environment, setting.learner, setting.target)
        if key not in self._codes:
            self._codes[key] = trial_code(setting)
        return Trial(setting, seed, self._codes[key])
