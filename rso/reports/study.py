"""A summarised study, read back from its folder. Its settings go by their `folder`."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rso.reports import quick_look
from rso.statistics.estimates import DIRECTION

_TEXT = (
    "operator",
    "target",
    "beta",
    "initial_q",
    "bins",
    "tiles",
    "hidden",
    "setting",
    "versus",
    "code",
    "task",
    "method",
    "versus_method",
    "task_name",
    "note",
    "learner_name",
    "tuned",
    "study",
)


def read_table(path: str | Path) -> pd.DataFrame:
    """A CSV file of ours. Names stay text, even `null` or `1`."""
    return pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT, str),
        keep_default_na=False,
        na_values=[""],
    )


def keys_of(summary: pd.DataFrame) -> list[str]:
    """The columns that hold a setting's keys and its operator's parameters."""
    columns = list(summary.columns)
    return [key for key in columns[: columns.index("score")] if key != quick_look.COLUMN]


class Summarised:
    def __init__(self, summary: str) -> None:
        self.folder = Path(summary).parent
        self.name = self.folder.name
        self.summary = read_table(summary)
        self.keys = keys_of(self.summary)
        self.scale = quick_look.scale_of(self.summary)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return read_table(self.folder / "scores.csv").set_index("folder")

    def curves(self, axis: str = "episode") -> pd.DataFrame:
        name = "curves" if axis == "episode" else "curves_by_steps"
        return read_table(self.folder / f"{name}.csv").set_index("folder")

    def where(self, **keys: Any) -> pd.DataFrame:
        """The summary's rows with these values."""
        return self.summary[(self.summary[list(keys)] == pd.Series(keys)).all(axis=1)]

    def by_seed(self, folder: str | None, measure: str = "score") -> pd.Series:
        """One setting's measure, indexed by seed. Empty for None, and NaN if a seed diverged."""
        rows = self.scores[self.scores.index == folder]
        values = pd.Series(rows[measure].to_numpy(), index=rows["seed"])
        return values * np.nan if rows["diverged"].any() else values

    def gains(self, folder: str | None) -> np.ndarray:
        """One setting's scores in the order of its seeds, signed so that higher is better.

        Only the seeds that diverged are NaN.
        """
        if folder is None:
            return np.array([])
        return self._scores_by_folder[folder] * DIRECTION[self.rows.at[folder, "better"]]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The summary, by folder."""
        return self.summary.set_index("folder", drop=False).rename_axis(None)

    @cached_property
    def _scores_by_folder(self) -> dict[str, np.ndarray]:
        return {folder: own.to_numpy() for folder, own in self.scores["score"].groupby("folder")}

    def find(self, prefer: Mapping[str, Any] | None = None, **keys: Any) -> str | None:
        """The one setting with these keys, if any. `prefer` settles keys that a user has swept."""
        rows = self.where(**keys)
        for key, value in (prefer or {}).items():
            if len(rows) > 1 and (rows[key] == value).any():
                rows = rows[rows[key] == value]
        return rows["folder"].item() if len(rows) == 1 else None

    def of(self, **keys: Any) -> pd.Series:
        return self.by_seed(self.find(**keys))


def by_name(summaries: Iterable[str]) -> dict[str, Summarised]:
    return {study.name: study for study in map(Summarised, summaries)}


def read_yardsticks(path: str) -> dict[str, float]:
    return read_table(path).set_index("yardstick")["score"].to_dict()
