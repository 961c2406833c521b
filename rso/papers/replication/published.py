"""The published numbers, and how to find our trials for each."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from rso.reports.study import Summarised, read_table

SWEPT = ("operator", "epsilon", "epsilon_decay")
FIXED = ("alpha", "gamma", "bins", "train_episodes", "test_episodes")


class Published:
    def __init__(self, path: str) -> None:
        table = read_table(path)
        self.defaults: list[dict[str, Any]] = table[table["table"] == 4].to_dict("records")
        self.tuned: list[dict[str, Any]] = table[table["table"] == 2].to_dict("records")
        self.table = table

    def folder(self, study: Summarised, row: Mapping[str, Any], **changes: Any) -> str | None:
        """The study's setting for a published row, with some of its keys changed."""
        usual = {"protocol": "published", "alpha_decay": 1} | {key: row[key] for key in FIXED}
        return study.find(usual, **({key: row[key] for key in SWEPT} | changes))

    def scores(self, study: Summarised, operator: str) -> pd.Series:
        """An operator's scores by seed, at the paper's defaults."""
        return study.by_seed(self.folder(study, self.defaults[0], operator=operator))

    def is_full_size(self, study: Summarised, folder: str | None) -> bool:
        """Whether a setting has the grid, the budget and the α and γ of the published scores."""
        return bool(len(study.where(folder=folder, **{k: self.defaults[0][k] for k in FIXED})))

    def comparable(self, study: Summarised, row: Mapping[str, Any]) -> pd.Series:
        """Our scores for a published row. Empty if ours are of another size or setting."""
        folder = self.folder(study, row)
        return study.by_seed(folder if self.is_full_size(study, folder) else None)
