"""`Analysis`: a study's scores with the design that judges them. Every output is made from one."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.reports.analysis.names import NAME_COLUMNS, Appearance, swept_keys
from rso.reports.analysis.scores import Scores
from rso.reports.analysis.searches import Ranges, Searches
from rso.spreadsheet import read_table
from rso.statistics.comparison import Comparison
from rso.statistics.estimates import DIRECTION, Runs
from rso.statistics.selection import Stage
from rso.statistics.verdicts import BETTER, UNDECIDED, WORSE, Judgement, judge, judge_overall
from rso.studies.contests import pairs

ALL_PAIRS_UP_TO = 200  # settings; past that, the best is compared with each of the others
TYPED_COLUMNS = ["comparison", "judgement"]  # which hold objects, and go into no file
CHANCE_COLUMNS = ["win_chance", "win_low", "win_high"]
_JUDGED = [
    "verdict",
    *CHANCE_COLUMNS,
    "gain",
    "ci_low",
    "ci_high",
    "seeds",
    "seeds_needed",
    "margin",
]
_ABOUT_A_SETTING = ["operator", "environment", "learner", "better", "scored_by", "setting", "task"]
_ABOUT_A_SETTING += ["folder", *NAME_COLUMNS, *Appearance._fields]


class Design(NamedTuple):
    """What is fixed before any score is seen."""

    versus: str | Sequence[str] | None = None  # one baseline or several
    margin: float | Mapping[str, float] | None = None  # one for all tasks, or one for each
    looks: Sequence[int] = ()  # in seeds, or in searches. By default, one look at all.
    stages: Sequence[Stage] = ()  # of the search that chose the settings, if one did
    budgets: Sequence[str] = ()  # the budget's keys that belong to the task, and perhaps `tune`
    reference_scores: Mapping[str, tuple[float, float]] = {}
    all_pairs_up_to: int = ALL_PAIRS_UP_TO
    judge_by: str = "score"

    @property
    def baselines(self) -> list[str]:
        return [self.versus] if isinstance(self.versus, str) else list(self.versus or ())


@dataclass(eq=False)
class Analysis:
    """A study, ready to be judged and drawn.

    Attributes:
        scores: The settings that it reports.
        tried: The settings that those were chosen from. Without one such grid, the same.
        ranges: For a tuned study, what its searches drew from, by the summary's `tuning`.
    """

    scores: Scores
    tried: Scores
    design: Design
    ranges: Mapping[str, Ranges] = field(default_factory=dict)

    def judged_by(self, measure: str) -> "Analysis":
        """Return the same study with its verdicts on another measure, and with its usual margin."""
        scores = replace(self.scores, measure=measure)
        return replace(self, scores=scores, design=self.design._replace(margin=None))

    @cached_property
    def searches(self) -> dict[str, Searches]:
        """By folder, if the study repeats its searches."""
        summary = self.scores.summary
        if "searches" not in summary:
            return {}
        runs = read_table(self.scores.directory / "searches.csv")
        by_folder, measure = dict(list(runs.groupby("folder"))), self.design.stages[0].by
        return {
            folder: Searches(
                row, by_folder.get(folder, runs[:0]), self.ranges.get(row["tuning"], {}), measure
            )
            for folder, row in summary.to_dict("index").items()
        }

    @property
    def fullest_searches(self) -> list[Searches]:
        """Those at the largest budget, on the tasks that were tuned on."""
        largest = max((each.row.get("tune", 0) for each in self.searches.values()), default=0)
        return [
            each
            for each in self.searches.values()
            if each.row.get("tune", 0) == largest and len(each.on_its_task)
        ]

    def tuned_keys(self, folder: str) -> list[str]:
        """List the summary's columns in which a row's method had a choice."""
        if self.searches:
            return self.searches[folder].columns
        return self._swept_by_method.get(self.scores.summary.at[folder, "method"], [])

    @cached_property
    def _swept_by_method(self) -> dict[str, list[str]]:
        keys = [key for key in self.tried.swept if key in self.scores.summary]
        return {name: swept_keys(own, keys) for name, own in self.tried.summary.groupby("method")}

    def comparison(self, ours: str, theirs: str) -> Comparison:
        """Compare two of the study's settings, by their folders, with its margin and looks."""
        margin = self.design.margin
        if isinstance(margin, Mapping):
            margin = margin.get(self.scores.summary.at[theirs, "task"])
        return Comparison(self._runs[ours], self._runs[theirs], margin, self.design.looks)

    @cached_property
    def _runs(self) -> dict[str, Runs]:
        return {folder: self.scores.runs(folder) for folder in self.scores.summary.index}

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """A `judged` row for each setting against each baseline. Two methods are one family."""
        summary = self.scores.summary
        found = pairs(summary.to_dict("records"), self.design.baselines)
        ours, theirs = (summary.loc[list(folders)] for folders in zip(*found, strict=True))
        rows = ours.filter(_ABOUT_A_SETTING).assign(
            versus=theirs["operator"].to_numpy(),
            versus_method=theirs["method"].to_numpy(),
            versus_name=theirs["operator_name"].to_numpy(),
            versus_folder=theirs.index,
            comparison=[self.comparison(*pair) for pair in found],
        )
        return judged(rows, families=list(zip(rows["method"], rows["versus"], strict=True)))

    @property
    def main_verdicts(self) -> pd.DataFrame:
        """Those against the first baseline, indexed by folder."""
        return self.verdicts[self.verdicts["versus"] == self.design.baselines[0]]

    @cached_property
    def overall(self) -> pd.DataFrame:
        by_baseline = self.verdicts.groupby("versus", sort=False)
        return pd.concat([standings(own, by="method") for _, own in by_baseline], ignore_index=True)

    @cached_property
    def all_pairs(self) -> pd.DataFrame:
        """A `judged` row for each pair of settings on a task. Two methods' pairs are one family.

        A pair that is among the `verdicts` has the same verdict here.
        """
        summary, baselines = self.scores.summary, self.design.baselines
        methods = summary["method"].to_dict()
        # A baseline comes second in its pairs, as in the verdicts.
        places = summary["operator"].map({id: -place for place, id in enumerate(baselines)})
        places = places.astype(float).fillna(-len(baselines)).to_dict()
        listed: list[tuple[str, str]] = []
        for _, rows in summary.groupby("task", sort=False):
            folders = list(rows.index)
            if len(folders) <= self.design.all_pairs_up_to:
                listed += combinations(folders, 2)
            else:
                (best,) = self.scores.best([[folder] for folder in folders], by=self.scores.measure)
                listed += [(best, folder) for folder in folders if folder != best]
        listed = [(b, a) if places[a] > places[b] else (a, b) for a, b in listed]
        # Later looks depend on the scores, so only the first counts here.
        comparisons = [replace(self.comparison(*p), looks=self.design.looks[:1]) for p in listed]
        families = [frozenset([methods[a], methods[b]]) for a, b in listed]
        found = dict(zip(listed, judge(comparisons, families, self._family_sizes()), strict=True))
        if baselines:
            found |= self.verdicts.set_index(["folder", "versus_folder"])["judgement"].to_dict()
        rows = pd.DataFrame(list(found), columns=["folder", "versus_folder"])
        return _with_columns(rows, list(found.values()))

    def _family_sizes(self) -> dict[Hashable, int]:
        """Count each two methods' possible pairs. Unlisted ones count, as the best was picked."""
        counts = pd.crosstab(self.scores.summary["task"], self.scores.summary["method"])
        sizes = (counts.T @ counts).stack().to_dict()
        sizes |= {(a, a): (counts[a] * (counts[a] - 1)).sum() // 2 for a in counts}
        return {frozenset(methods): size for methods, size in sizes.items()}

    def beats(self) -> set[tuple[str, str]]:
        """Return each pair of folders whose first is shown to be the better."""
        rows = self.all_pairs[["folder", "versus_folder", "verdict"]].itertuples(index=False)
        return {(a, b) if v == BETTER else (b, a) for a, b, v in rows if v in (BETTER, WORSE)}

    def wants_seeds(self) -> set[str]:
        """Return the folders of the comparisons that another look could decide."""
        undecided = self.verdicts.loc[self.verdicts["verdict"] == UNDECIDED, "comparison"]
        return {folder for comparison in undecided for folder in comparison.folders}


class StudyFiles(NamedTuple):
    """Where a study's scores lie. The workflow hands this to the process that analyses them."""

    name: str
    directory: str
    tried: str  # the directory of the settings that it chose from
    design: Design = Design()
    ranges: Mapping[str, Ranges] = {}

    def read(self) -> Analysis:
        scores = tried = Scores.read(self.directory, self.name)
        scores.measure = self.design.judge_by
        if self.tried != self.directory:
            tried = Scores.read(self.tried)
        return Analysis(scores, tried, self.design, self.ranges)


def judged(rows: pd.DataFrame, families: Sequence[Hashable] | None = None) -> pd.DataFrame:
    """Judge the column `comparison`. Add the column `judgement`, and its numbers as columns.

    `gain`, `ci_low` and `ci_high` are positive where ours is better.
    """
    return _with_columns(rows, judge(rows["comparison"].tolist(), families))


def overall_of(rows: pd.DataFrame) -> Judgement:
    """Judge the average of some `judged` rows."""
    return judge_overall(rows["comparison"].tolist(), rows["judgement"].tolist())


def standings(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    """Return each method's overall verdict, best first. A place needs every task."""
    groups = rows.groupby(by, sort=False)
    found = [overall_of(own) for _, own in groups]
    table = groups.head(1)[["method", "operator", "versus", "versus_method"]].reset_index(drop=True)
    table = table.join(pd.DataFrame(_cells(each) for each in found)).assign(judgement=found)
    table = table.join(pd.DataFrame(each.percent.columns("gain_percent") for each in found))
    table["tasks"], table["comparisons"] = groups["task"].nunique().array, groups.size().array
    chances = table["win_chance"].where(table["tasks"] == rows["task"].nunique())
    table["place"] = chances.round(9).rank(method="min", ascending=False).astype("Int64")
    table = table.sort_values(["place", "win_chance"], ascending=[True, False], kind="stable")
    return table.astype({"seeds_needed": "Int64"}).reset_index(drop=True)


def _cells(found: Judgement) -> dict[str, Any]:
    chance = dict(zip(CHANCE_COLUMNS, found.chance, strict=True))
    seeds = {"seeds": found.evidence.seeds, "seeds_needed": found.seeds_needed}
    return {"verdict": found.verdict, **chance, **seeds}


def _with_columns(rows: pd.DataFrame, found: Sequence[Judgement]) -> pd.DataFrame:
    cells = pd.DataFrame(
        _cells(each) | each.gain.columns("gain") | {"margin": each.evidence.margin}
        for each in found
    )
    cells = cells.reindex(columns=_JUDGED).astype({"seeds_needed": "Int64"})
    return rows.assign(**{name: column.array for name, column in cells.items()}, judgement=found)


def with_differences(rows: pd.DataFrame) -> pd.DataFrame:
    """Add each `gain` as a `difference` of scores, and turn its interval with it."""
    signs = rows["better"].map(DIRECTION)
    low, high = np.sort([signs * rows["ci_low"], signs * rows["ci_high"]], axis=0) + 0.0
    return rows.assign(difference=signs * rows["gain"] + 0.0, ci_low=low, ci_high=high)
