"""`Scores`: a study's runs and their summary, whether from trial files or from other code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from rso.reports.analysis.names import NAME_COLUMNS, Appearance, describe, swept_keys
from rso.spreadsheet import QUICK_LOOK, read_table, scale_of
from rso.statistics.estimates import DIRECTION, Runs, half_interval
from rso.statistics.selection import choose, on_one_scale

MEASURES = ["score", "training", "gap", "truncated", "value_bias", "untrained", "area"]
MEASURES += ["greedy_area"]
FAILURES = {"diverged": "diverged", "could_not_learn": "could not learn"}  # leave a run no score
TUNED_COLUMNS = ["tied", "win_share", "tuned_score", "tuned_ci_low", "tuned_ci_high", "replayed_on"]
OF_SEARCHES = ["searches", "search", "trial_folder", "held_out", "tuning"]
# Every other column of a summary is a key of the config, or a parameter of an operator.
RESULT_COLUMNS = {
    *OF_SEARCHES,
    *(*MEASURES, *FAILURES, *TUNED_COLUMNS, *NAME_COLUMNS, *Appearance._fields, QUICK_LOOK),
    *("better", "sd", "ci_low", "ci_high", "area_ci_low", "area_ci_high", "trials", "seed"),
    *("beta_mean", "beta_sd", "beta_breach", "blind", "could_not_learn_reason"),
    *("setting", "folder", "task", "code", "made_with"),
}
METHOD_ON_TASK = ["task", "method"]


def tie_break(text: str) -> bytes:
    """Return a place in an order that looks random, and that depends on nothing but the text."""
    return sha256(text.encode()).digest()


@dataclass(eq=False)
class Scores:
    """The runs of a study. A setting is identified by its `folder`.

    Attributes:
        summary: A row for each setting, as in summary.csv, indexed by folder.
        trials: A row for each run, as in scores.csv. A setting's runs are in order of seed.
        keys: The summary's columns that hold hyperparameters, and other keys of the config.
        shares_seeds: Whether all settings ran on the same seeds of rso, so that runs can be paired.
        directory: Where its files lie, if it has any.
        curves: The rows of curves_by_steps.csv, for runs that came with curves and have no files.
        caveats: Sentences on how the scores were taken from other code's files.
        tuned_runs: For a setting that a replayed search recommends, the runs of that whole search.
        measure: The column of `trials` that verdicts are about.
    """

    name: str
    summary: pd.DataFrame
    trials: pd.DataFrame
    keys: list[str]
    scale: float = 1.0
    shares_seeds: bool = False
    directory: Path = Path()
    tuned_runs: Mapping[str, Runs] = field(default_factory=dict)
    curves: pd.DataFrame | None = None
    caveats: Sequence[str] = ()
    measure: str = "score"

    def __post_init__(self) -> None:
        self.summary = self.summary.set_index("folder", drop=False).rename_axis(None)

    @classmethod
    def read(cls, directory: str | Path, name: str = "") -> Self:
        """Read the summary.csv and scores.csv that the workflow wrote."""
        directory = Path(directory)
        summary, trials = (read_table(directory / f"{each}.csv") for each in ("summary", "scores"))
        keys = [column for column in summary if column not in RESULT_COLUMNS]
        return cls(
            name or directory.name, summary, trials, keys, scale_of(summary), True, directory
        )

    @property
    def is_tuned(self) -> bool:
        """Whether each row stands for all that a search may pick, and not for one setting."""
        return "tuned_score" in self.summary

    # Settings

    def where(self, **keys: Any) -> pd.DataFrame:
        """Return the summary's rows with these values."""
        return self.summary[(self.summary[list(keys)] == pd.Series(keys)).all(axis=1)]

    def find(self, prefer: Mapping[str, Any] | None = None, **keys: Any) -> str | None:
        """Find the one setting with these keys. `prefer` settles keys that a user has swept."""
        rows = self.where(**keys)
        for key, value in (prefer or {}).items():
            if len(rows) > 1 and (rows[key] == value).any():
                rows = rows[rows[key] == value]
        return rows.index.item() if len(rows) == 1 else None

    @cached_property
    def swept(self) -> list[str]:
        """The keys that vary among the settings of one method on one task."""
        return swept_keys(self.summary, self.keys)

    @cached_property
    def setting_names(self) -> pd.Series:
        """By folder: the method, with its values where it has several settings on a task."""
        rows = self.summary.to_dict("records")
        names = [", ".join([row["method"], *describe(row, self.swept)]) for row in rows]
        return pd.Series(names, index=self.summary.index)

    @cached_property
    def failure(self) -> str:
        """What befell the runs that have no score, as in `diverged`."""
        seen = self.summary.filter(FAILURES).any()
        return " or ".join(FAILURES[column] for column in seen.index[seen]) or "diverged"

    # Runs

    def by_seed(self, folder: str, measure: str = "score") -> np.ndarray:
        """Return a setting's measure on each of its seeds. A run that failed has NaN."""
        return self.trials[measure].to_numpy(float)[self._places[folder]]

    def table(self, folders: Sequence[str], measure: str = "score", seeds: int = 0) -> np.ndarray:
        """Return (setting, seed) with higher as better, by default on the seeds that all have."""
        seeds = seeds or self.seeds_of(folders)
        column = self.trials[measure].to_numpy(float)
        return np.array([self._signs[f] * column[self._places[f][:seeds]] for f in folders])

    def seeds_of(self, folders: Sequence[str]) -> int:
        return min(len(self._places[folder]) for folder in folders)

    def runs(self, folder: str, measure: str = "") -> Runs:
        """Return what a comparison takes of a setting: its own runs, or those of its search."""
        if not measure and folder in self.tuned_runs:
            return self.tuned_runs[folder]
        measure = measure or self.measure
        scores, floors = (self.table([folder], name) for name in (measure, "untrained"))
        if "searches" in self.summary:  # the runs of one winner share its luck
            shape = self.summary.at[folder, "searches"], -1
            scores, floors = scores.reshape(shape).T, floors.reshape(shape).T
        return Runs(scores, np.fmin.reduce(floors), self.shares_seeds, (folder,))

    @cached_property
    def _places(self) -> dict[str, np.ndarray]:
        return self.trials.groupby("folder").indices

    @cached_property
    def _signs(self) -> dict[str, int]:
        return self.summary["better"].map(DIRECTION).to_dict()

    @cached_property
    def reported(self) -> pd.DataFrame:
        """The summary with the means that stand beside verdicts.

        They are of the `measure`, and after any tuning. A run that failed counts as the floor.
        """
        rows = self.summary.copy()
        differs = rows["score"].isna() | (self.measure != "score")
        if folders := list({*self.tuned_runs, *rows.index[differs]}):
            means = [self.runs(folder).mean().times(self._signs[folder]) for folder in folders]
            rows.loc[folders, ["score", "ci_low", "ci_high"]] = np.array(means)
        return rows

    # Choosing

    def best(
        self, candidates: Sequence[Sequence[str]], keep: int = 1, by: str = "score"
    ) -> dict[str, int]:
        """Choose among candidates, each of which is one folder on each of the same tasks.

        Returns the chosen folders, each with the number of candidates that tie with it.
        """
        candidates = sorted(candidates, key=lambda folders: tie_break(folders[0]))
        seeds = self.seeds_of([folder for folders in candidates for folder in folders])
        tasks = [self.table(folders, by, seeds) for folders in zip(*candidates, strict=True)]
        choice = choose(on_one_scale(tasks), keep)
        return {f: choice.tied_with(index) for index in choice.kept() for f in candidates[index]}

    def best_rows(self, rows: pd.DataFrame, within: Sequence[str]) -> pd.DataFrame:
        """Keep the best of each group of these rows of the summary, in their order."""
        has_rivals = rows.duplicated(list(within), keep=False)
        groups = rows[has_rivals].groupby(list(within), sort=False).groups.values()
        chosen = [
            best
            for group in groups
            for best in self.best([[folder] for folder in group], by=self.measure)
        ]
        return rows[~has_rivals | rows.index.isin(chosen)]

    @cached_property
    def leaders(self) -> pd.DataFrame:
        """The rows of `reported` that are each method's best on each task."""
        return self.best_rows(self.reported, METHOD_ON_TASK)


def summarise(trials: pd.DataFrame) -> pd.DataFrame:
    """Sum up each folder's runs. If one has no score, nor has it: the rest would look too good."""
    groups = trials.groupby("folder", sort=False)
    rows = groups[list(trials.filter(MEASURES))].mean(skipna=False)
    rows = rows.assign(sd=groups["score"].std(skipna=False), trials=groups.size())
    for measure, prefix in {"score": "", "area": "area_"}.items():
        if measure in trials:
            values = _independent(trials, measure).groupby("folder", sort=False)
            mean = values.mean(skipna=False)
            half = half_interval(values.std(skipna=False), values.size())
            rows[f"{prefix}ci_low"], rows[f"{prefix}ci_high"] = mean - half, mean + half
    rows = rows.join(groups[list(trials.filter(FAILURES))].sum())
    first = ["score", "sd", "ci_low", "ci_high", "trials", *rows.filter(FAILURES)]
    return rows[[*first, *rows.columns.drop(first)]]


def _independent(runs: pd.DataFrame, measure: str) -> pd.Series:
    """Return a value for each run, or for each search if the runs are of searches' winners."""
    if "search" in runs:
        return runs.groupby(["folder", "search"])[measure].mean(skipna=False)
    return runs.set_index("folder")[measure]
