"""The published numbers, and how to find our trials for each."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from rso import spreadsheet
from rso.errors import RsoError
from rso.keys import as_word
from rso.reports.study import Summarised
from rso.statistics.verdicts import (
    BETTER,
    WORSE,
    Judgement,
    Runs,
    gain_over_published,
    judge_once,
)

SWEPT = ("operator", "epsilon", "epsilon_decay")
FIXED = ("alpha", "gamma", "bins", "train_episodes", "test_episodes")
AGREEMENT = 0.1  # of a published score

_NUMBERS = ["alpha", "gamma", "epsilon", "epsilon_decay", "replication"]
_COUNTS = ["table", "train_episodes", "test_episodes", "trials"]


def agreement(found: Judgement) -> str:
    """Give `equivalent` only if a score is near a published one, and does not clearly differ."""
    if found.differs:
        return BETTER if found.gain.mean > 0 else WORSE
    return found.verdict


class Published:
    def __init__(self, path: str) -> None:
        sheet = spreadsheet.read(
            path, ["operator", "beta", "bins", "original", *_NUMBERS, *_COUNTS]
        )
        self.table = table = pd.DataFrame(
            {
                "operator": sheet.cells["operator"].map(as_word),
                "beta": sheet.cells["beta"].replace("", None),
                "bins": sheet.counts("bins").astype(str),
                "original": sheet.numbers("original", may_be_empty=True),
                **{name: sheet.numbers(name) for name in _NUMBERS},
                **{name: sheet.counts(name) for name in _COUNTS},
            }
        )
        self.defaults: list[dict[str, Any]] = table[table["table"] == 4].to_dict("records")
        self.tuned: list[dict[str, Any]] = table[table["table"] == 2].to_dict("records")
        if not (self.defaults and self.tuned):
            raise RsoError(f"{path} needs rows of table 2 and of table 4")

    def against(self, pairs: Iterable[tuple[Runs, float]]) -> list[Judgement]:
        """Judge runs against published numbers of steps. All share one risk."""
        trials = self.defaults[0]["trials"]
        gains = [gain_over_published(r, -steps, trials, AGREEMENT * steps) for r, steps in pairs]
        return [found._replace(verdict=agreement(found)) for found in judge_once(gains)]

    def folder(self, study: Summarised, row: Mapping[str, Any], **changes: Any) -> str | None:
        """Find the setting for a published row, with some of its keys changed."""
        usual = {"protocol": "published", "alpha_decay": 1} | {key: row[key] for key in FIXED}
        return study.find(usual, **({key: row[key] for key in SWEPT} | changes))

    def runs(self, study: Summarised, row: Mapping[str, Any], **changes: Any) -> Runs:
        """Give our runs for a published row, which the study must have."""
        if not (folder := self.folder(study, row, **changes)):
            wanted = {key: row[key] for key in SWEPT} | changes
            raise RsoError(f"the study {study.name} needs one setting with {wanted}")
        return study.runs(folder)

    def is_full_size(self, study: Summarised, folder: str | None) -> bool:
        """Tell if a setting has the grid, the budget and the α and γ of the published scores."""
        return bool(len(study.where(folder=folder, **{k: self.defaults[0][k] for k in FIXED})))

    def comparable(self, study: Summarised, row: Mapping[str, Any]) -> pd.Series:
        """Our scores for a published row. Empty if ours are of another size or setting."""
        folder = self.folder(study, row)
        return study.by_seed(folder if self.is_full_size(study, folder) else None)
