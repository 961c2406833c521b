"""A summarised study, read back from its folder. Its settings go by their `folder`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from rso.reports import quick_look
from rso.statistics.comparisons import compare
from rso.statistics.estimates import DIRECTION
from rso.statistics.verdicts import Runs

_NAMES = ["operator", "target", "method", "versus", "versus_method", "learner_name", "study"]
_LABELS = ["setting", "task", "task_name", "environment_name", "panel", "code", "note", "tuned"]
_TEXT = [*_NAMES, *_LABELS, "beta", "initial_q", "bins", "tiles", "hidden"]
TUNED = {"score": "tuned_score", "ci_low": "tuned_ci_low", "ci_high": "tuned_ci_high"}


def read_table(path: str | Path) -> pd.DataFrame:
    """Read a CSV file of ours. Names stay text, even `null` or `1`."""
    return pd.read_csv(path, dtype=dict.fromkeys(_TEXT, str), keep_default_na=False, na_values=[""])


def keys_of(summary: pd.DataFrame) -> list[str]:
    """List the columns that hold a setting's keys and its operator's parameters."""
    columns = list(summary.columns)
    return [key for key in columns[: columns.index("score")] if key != quick_look.COLUMN]


class Summarised:
    def __init__(self, summary: str | Path, table: pd.DataFrame | None = None) -> None:
        self.folder = Path(summary).parent
        self.name = self.folder.name
        self.summary = read_table(summary) if table is None else table
        self.keys = keys_of(self.summary)
        self.scale = quick_look.scale_of(self.summary)
        self.is_tuned = "tuned_score" in self.summary

    @classmethod
    def of_tables(
        cls, summary: pd.DataFrame, scores: pd.DataFrame, replays: pd.DataFrame | None = None
    ) -> Self:
        """Hold a study that has no folder."""
        study = cls("summary.csv", summary.reset_index(drop=True))
        study.scores, study.replays = scores.set_index("folder"), replays
        return study

    @cached_property
    def scores(self) -> pd.DataFrame:
        return read_table(self.folder / "scores.csv").set_index("folder")

    @cached_property
    def replays(self) -> pd.DataFrame:
        return read_table(self.folder / "replays.csv")

    def curves(self, axis: str = "episode") -> pd.DataFrame:
        name = "curves" if axis == "episode" else "curves_by_steps"
        return read_table(self.folder / f"{name}.csv").set_index("folder")

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The summary, by folder."""
        return self.summary.set_index("folder", drop=False).rename_axis(None)

    @cached_property
    def judged_summary(self) -> pd.DataFrame:
        """The summary with the scores that verdicts are about: the tuned ones, if it has them."""
        tuned = {name: self.summary[column] for name, column in TUNED.items() if self.is_tuned}
        return self.summary.assign(**tuned)

    def where(self, **keys: Any) -> pd.DataFrame:
        """Give the summary's rows with these values."""
        return self.summary[(self.summary[list(keys)] == pd.Series(keys)).all(axis=1)]

    def find(self, prefer: Mapping[str, Any] | None = None, **keys: Any) -> str | None:
        """Find the one setting with these keys. `prefer` settles keys that a user has swept."""
        rows = self.where(**keys)
        for key, value in (prefer or {}).items():
            if len(rows) > 1 and (rows[key] == value).any():
                rows = rows[rows[key] == value]
        return rows["folder"].item() if len(rows) == 1 else None

    def by_seed(self, folder: str | None, measure: str = "score") -> pd.Series:
        """Give one setting's measure by seed. It is empty for None, and NaN if a seed diverged."""
        rows = self.scores[self.scores.index == folder]
        values = pd.Series(rows[measure].to_numpy(), index=rows["seed"])
        return values * np.nan if rows["diverged"].any() else values

    @cached_property
    def merits(self) -> dict[str, dict[str, np.ndarray]]:
        """By measure and folder: each seed's value, signed so that higher is better."""
        signs = self.rows["better"].map(DIRECTION)[self.scores.index].to_numpy()
        places = self.scores.groupby(level=0).indices
        measures = self.scores.filter(["score", "area", "greedy_area", "training", "untrained"])
        columns = {name: signs * values.to_numpy(float) for name, values in measures.items()}
        return {
            name: {folder: values[own] for folder, own in places.items()}
            for name, values in columns.items()
        }

    def runs(self, folder: str, measure: str = "score", seeds: int | None = None) -> Runs:
        """Give a setting's runs, to judge. After a replayed search, its method's tuned ones."""
        if self.is_tuned:
            return self._tuned_runs[folder][0]
        floor = np.fmin.reduce(self.merits["untrained"][folder][:seeds])
        return Runs.of(self.merits[measure][folder][:seeds], floor)

    def history(self, folder: str, looks: Sequence[int]) -> list[Runs]:
        """Like `runs`, at each look that the setting has reached."""
        if self.is_tuned:
            return self._tuned_runs[folder]
        reached = len(self.merits["score"][folder])
        return [self.runs(folder, seeds=seeds) for seeds in looks if seeds <= reached]

    def compared(
        self, rows: pd.DataFrame, versus: str | None, margin: float | None
    ) -> pd.DataFrame:
        """Judge every pair of these rows of the summary, on the seeds that all of them have."""
        seeds = rows["trials"].min()  # later rounds depend on the scores, so they are left out
        runs = [self.runs(folder, seeds=seeds) for folder in rows["folder"]]
        trials = np.array([self.merits["score"][folder][:seeds] for folder in rows["folder"]])
        return compare(rows, runs, trials, versus, margin)

    @cached_property
    def _tuned_runs(self) -> dict[str, list[Runs]]:
        found: dict[str, list[Runs]] = {}
        for (folder, _), rows in self.replays.groupby(["folder", "seeds"]):
            sign, first = DIRECTION[self.rows.at[folder, "better"]], rows.iloc[0]
            scores, diverged = sign * rows["score"].to_numpy(), rows["diverged"].to_numpy()
            runs = Runs(scores, diverged, sign * first["floor"], np.bool(first["is_sound"]))
            found.setdefault(folder, []).append(runs)
        return found


def by_name(summaries: Iterable[str]) -> dict[str, Summarised]:
    return {study.name: study for study in map(Summarised, summaries)}


def read_yardsticks(path: str) -> dict[str, float]:
    return read_table(path).set_index("yardstick")["score"].to_dict()
