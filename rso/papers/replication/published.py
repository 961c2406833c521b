"""The published numbers, and how to find our trials for each."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from rso import spreadsheet
from rso.errors import RsoError
from rso.keys import as_word
from rso.reports.analysis.scores import Scores
from rso.reports.analysis.study import StudyFiles
from rso.reports.analysis.tables import write_choice
from rso.statistics.estimates import PublishedMean, Runs
from rso.statistics.verdicts import UNDECIDED

SWEPT = ("operator", "epsilon", "epsilon_decay")
FIXED = ("alpha", "gamma", "bins", "train_episodes", "test_episodes")
CONSISTENT, DIFFERS = "consistent", "differs"

_OF_AN_OPERATOR = ("operator", "target", "beta", "gap_term")
_NUMBERS = ["alpha", "gamma", "epsilon", "epsilon_decay", "replication"]
_COUNTS = ["table", "train_episodes", "test_episodes", "trials"]


def agreement(verdict: str) -> str:
    """Word the verdict on our runs against a published score. Few runs cannot prove them equal."""
    return CONSISTENT if verdict == UNDECIDED else DIFFERS


class Published:
    """config/published.csv. `defaults` has the rows of Table 4, and `tuned` those of Table 2."""

    def __init__(self, path: str) -> None:
        sheet = spreadsheet.read(
            path, ["operator", "beta", "bins", "original", *_NUMBERS, *_COUNTS]
        )
        self.table = table = pd.DataFrame(
            {
                "operator": sheet.cells["operator"].map(as_word),
                "beta": sheet.cells["beta"].replace("", None),
                "bins": sheet.counts("bins").astype(str),
                "original": sheet.numbers("original", missing=[""]),
                **{name: sheet.numbers(name) for name in _NUMBERS},
                **{name: sheet.counts(name) for name in _COUNTS},
            }
        )
        self.defaults: list[dict[str, Any]] = table[table["table"] == 4].to_dict("records")
        self.tuned: list[dict[str, Any]] = table[table["table"] == 2].to_dict("records")
        if not (self.defaults and self.tuned):
            raise RsoError(f"{path} needs rows of table 2 and of table 4")

    @property
    def original(self) -> pd.Series:
        """The original paper's scores, by operator."""
        return self.table.set_index("operator")["original"].dropna()

    def mean(self, steps: float) -> PublishedMean:
        """Return a published number of steps as the other side of a comparison."""
        return PublishedMean(-steps, self.defaults[0]["trials"])

    def folder(self, study: Scores, row: Mapping[str, Any], **changes: Any) -> str | None:
        """Find the setting for a published row, with some of its keys changed."""
        usual = {"protocol": "published", "alpha_decay": 1} | {key: row[key] for key in FIXED}
        return study.find(usual, **({key: row[key] for key in SWEPT} | changes))

    def runs(self, study: Scores, row: Mapping[str, Any], **changes: Any) -> Runs:
        """Return our runs for a published row, which the study must have."""
        if not (folder := self.folder(study, row, **changes)):
            wanted = {key: row[key] for key in SWEPT} | changes
            raise RsoError(f"the study {study.name} needs one setting with {wanted}")
        return study.runs(folder)

    def is_full_size(self, study: Scores, folder: str | None) -> bool:
        """Tell if a setting has the grid, the budget and the α and γ of the published scores."""
        return bool(len(study.where(folder=folder, **{k: self.defaults[0][k] for k in FIXED})))


def distances(scores: Scores, original: pd.Series) -> pd.DataFrame:
    """Group the settings that differ only by operator, and sort them by their distance.

    Adds each complete group's number, as `candidate`, and the root mean square `distance` of its
    scores from the `original` ones.
    """
    rows = scores.summary[scores.summary["operator"].isin(original.index)].dropna(subset="score")
    shared = [key for key in scores.keys if key not in _OF_AN_OPERATOR]
    rows = rows.assign(
        candidate=rows.groupby(shared, dropna=False, sort=False).ngroup(),
        distance=(rows["score"] - rows["operator"].map(original)) ** 2,
    )
    groups = rows.groupby("candidate")
    rows["distance"] = groups["distance"].transform("mean") ** 0.5
    complete = rows[groups["operator"].transform("nunique") == len(original)]
    return complete.sort_values(["distance", "candidate"], kind="stable")


def write_closest(
    files: StudyFiles,
    published: str,
    chosen: str,
    keep: int,
    by: str,
    among: Sequence[Sequence[str]],
) -> None:
    """Write chosen.csv for `closest_of`."""
    scores, original = Scores.read(files.directory), Published(published).original
    scores.summary = scores.summary.loc[list(dict.fromkeys(folder for (folder,) in among))]
    rows = distances(scores, original)
    rows = rows[rows["candidate"].isin(rows["candidate"].unique()[:keep])]
    if rows.empty:
        raise RsoError(f"closest_of: {scores.name} needs {', '.join(original.index)}")
    write_choice(rows, chosen, scores.scale)
