"""A summarised study, read back from its folder."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from rso.config.setting import Setting

KEYS = ["environment", "environment_kwargs", *(field.name for field in fields(Setting)[1:])]
_TEXT = ("operator", "target", "beta", "initial_q", "bins", "setting", "versus", "code")


def read_table(path: str | Path) -> pd.DataFrame:
    """A CSV file of ours. Names stay text, even `null` or `1`."""
    return pd.read_csv(
        path,
        dtype=dict.fromkeys(_TEXT, str),
        keep_default_na=False,
        na_values=[""],
    )


class Study:
    def __init__(self, summary: str) -> None:
        self.folder = Path(summary).parent
        self.name = self.folder.name
        self.summary = read_table(summary)

    @cached_property
    def scores(self) -> pd.DataFrame:
        return read_table(self.folder / "scores.csv").set_index("setting")

    @cached_property
    def curves(self) -> pd.DataFrame:
        return read_table(self.folder / "curves.csv").set_index("setting")

    def where(self, **keys: Any) -> pd.DataFrame:
        """The summary's rows with these values."""
        return self.summary[(self.summary[list(keys)] == pd.Series(keys)).all(axis=1)]

    def by_seed(self, setting: str | None, measure: str = "score") -> pd.Series:
        """One setting's measure, indexed by seed. Empty for None."""
        rows = self.scores[self.scores.index == setting]
        return pd.Series(rows[measure].to_numpy(), index=rows["seed"])

    def find(self, prefer: Mapping[str, Any] | None = None, **keys: Any) -> str | None:
        """The one setting with these keys, if any. `prefer` settles keys that a user has swept."""
        rows = self.where(**keys)
        for key, value in (prefer or {}).items():
            if len(rows) > 1 and (rows[key] == value).any():
                rows = rows[rows[key] == value]
        return rows["setting"].item() if len(rows) == 1 else None

    def of(self, **keys: Any) -> pd.Series:
        return self.by_seed(self.find(**keys))


def by_name(summaries: Iterable[str]) -> dict[str, Study]:
    return {study.name: study for study in map(Study, summaries)}


def read_yardsticks(path: str) -> dict[str, float]:
    return read_table(path).set_index("yardstick")["score"].to_dict()
