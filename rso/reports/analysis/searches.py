"""The searches of a tuned study: every run of each, where they ended, and whether they sufficed."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from rso.learners.setting import LEARNERS
from rso.operators.catalog import PARAM
from rso.spreadsheet import QUICK_LOOK, write_table
from rso.statistics.comparison import Comparison
from rso.statistics.estimates import DIRECTION, Runs, estimate
from rso.statistics.verdicts import BETTER, judge
from rso.storage import store
from rso.studies.plan import Row
from rso.tuning.search import MEASURES
from rso.tuning.space import Interval

NEAR_A_BOUND = 0.15  # of a range, on its scale
BINS = 6  # of a range, in the sensitivity to its key
_BY_CHANCE = 0.01  # winners pile up if luck alone would put so many there less often than this
_BETA_LIMITS = 0, 0.999  # past 1, an operator loses the optimal policy
_OF_A_RUN = {"operator", "learner", "environment", "search", "round", "draw", "seed", "failure"}
_OF_A_RUN |= {*MEASURES, "tuned_on", "trial_folder", "is_winner", "folder", QUICK_LOOK}

Ranges = Mapping[str, Interval]  # by key. A key that is searched without one has a list.


def write(trials: Sequence[Row], scale: float, searches: str) -> None:
    """Write a row for each run. `folder` names the summary's row that its search belongs to."""
    write_table(pd.concat(map(_runs_behind, trials)), searches, scale)


def _runs_behind(row: Row) -> pd.DataFrame:
    assert row.contest
    tables = []
    for search, winner in zip(row.searches, row.winning_draws, strict=True):
        runs = pd.read_csv(io.BytesIO(store.read(search)[0]))
        runs = runs[runs["draw"] < (row.contest.budget or float("inf"))]  # it may have gone on
        tables.append(runs.assign(search=search.seed, is_winner=runs["draw"] == winner))
    runs = pd.concat(tables).drop(columns=["provenance", "episodes_crc32"])
    runs = runs.rename(columns={"folder": "trial_folder", "task": "tuned_on"})
    about = {"operator": row.setting.keys.get("operator"), "learner": row.setting.learner.name}
    runs = runs.assign(**about, folder=row.folder)
    first = [*about, "environment", "search", "round", "draw"]
    return runs[[*first, *runs.columns.drop(first)]]


class Pile(NamedTuple):
    """Winners that pile up at a bound which could move."""

    key: str
    bound: float
    winners: int


@dataclass(eq=False)
class Searches:
    """All the searches behind one row of a tuned study's summary.

    Attributes:
        row: That row.
        runs: Its rows of searches.csv. Where one setting serves several tasks, they are of all.
        measure: What the searches chose by.
    """

    row: Mapping[str, Any]
    runs: pd.DataFrame
    ranges: Ranges
    measure: str

    @cached_property
    def keys(self) -> list[str]:
        """The keys that are searched, with an operator's parameters as in `params.tau`."""
        return [key for key in self.runs if key not in _OF_A_RUN and self.runs[key].notna().any()]

    @property
    def columns(self) -> list[str]:
        """The summary's names for those keys."""
        names = (key.removeprefix(PARAM) for key in self.keys)
        return [f"param_{name}" if f"param_{name}" in self.row else name for name in names]

    @cached_property
    def winners(self) -> pd.DataFrame:
        return self.runs[self.runs["is_winner"].astype(bool)].drop_duplicates("search")

    @cached_property
    def on_its_task(self) -> pd.DataFrame:
        """The runs whose scores can be set beside the row's. A held-out task has none."""
        tasks = self.runs["tuned_on"].unique()
        if len(tasks) > 1 or self.row["held_out"]:
            tasks = [task for task in tasks if self.row["task"].startswith(task)]
        return self.runs[self.runs["tuned_on"].isin(tasks)]

    def values(self, key: str) -> list[Any]:
        """List the values of a key that were tried, in order."""
        values = self.runs[key].drop_duplicates()
        numbers = pd.to_numeric(values, errors="coerce")
        return sorted(
            numbers if values.dtype != bool and numbers.notna().all() else values.astype(str)
        )

    def effort(self) -> dict[str, float]:
        """Describe one search, as a mean over all. Its best score has the winner's curse."""
        runs = self.on_its_task if self.ranges else self.on_its_task.query("round == 1")
        scores = runs.groupby(["search", "draw"])["score"].mean(skipna=False)
        by_search, sign = scores.groupby("search"), DIRECTION[self.row["better"]]
        return {
            "settings": self.runs["draw"].nunique() or 1,
            "diverged": math.ceil(scores.isna().sum() / self.row["searches"]),
            "seeds": len(runs) // (len(scores) or 1),
            "best_score": (by_search.max() if sign > 0 else by_search.min()).mean(),
            "median_score": by_search.median().mean(),
            "searches": self.row["searches"],
        }

    def sensitivity(self, key: str) -> Iterator[dict[str, Any]]:
        """Yield the mean score of the runs at each value of a key, or in each part of its range."""
        runs = self.on_its_task if self.ranges else self.on_its_task.query("round == 1")
        values = runs[key]
        if interval := self.ranges.get(key):
            parts = (self._places(runs, key) * BINS).clip(0, BINS - 1).astype(int)
            middles = [interval.from_unit((part + 0.5) / BINS) for part in range(BINS)]
            values = parts.map(dict(enumerate(middles)))
        for value, own in runs.groupby(values):
            by_search = own.groupby("search")["score"].mean().dropna()
            failed = {"diverged": own["score"].isna().sum()}
            yield {"value": value, **estimate(by_search).columns("score"), **failed}

    def _places(self, runs: pd.DataFrame, key: str) -> pd.Series:
        return pd.to_numeric(runs[key]).map(self.ranges[key].to_unit)

    @cached_property
    def by_round(self) -> np.ndarray:
        """(round, search): the mean of each round's best quarter of runs, with higher as better."""

        def best_quarter(scores: pd.Series) -> float:
            return scores.nlargest(math.ceil(len(scores) / 4)).mean()

        runs = self.on_its_task
        signed = DIRECTION[self.row["better"]] * runs[self.measure]
        return (
            signed.groupby([runs["round"], runs["search"]]).agg(best_quarter).unstack().to_numpy()
        )

    def is_still_improving(self) -> bool:
        """Tell whether a search's last round usually beats the one before, by over the margin."""
        if not self.ranges or self.on_its_task["round"].nunique() < 2:
            return False
        before, last = (Runs.of(scores, shares_seeds=True) for scores in self.by_round[-2:])
        (found,) = judge([Comparison(last, before)])
        return found.verdict == BETTER and found.gain.mean > found.evidence.margin

    def piles(self) -> Iterator[Pile]:
        """Yield each bound at which most winners lie, if it could move and luck is unlikely."""
        if self.runs[self.measure].nunique() < 2:  # all tied
            return
        for key in self.keys:
            if isinstance((values := self.values(key))[0], str):
                continue
            ends = pd.to_numeric(self.winners[key])
            bounds, chance = (values[0], values[-1]), 1 / len(values)
            counts = [(ends == bound).sum() for bound in bounds]
            if interval := self.ranges.get(key):
                bounds, chance, places = (
                    (interval.low, interval.high),
                    NEAR_A_BOUND,
                    self._places(self.winners, key),
                )
                counts = [(places <= chance).sum(), (places >= 1 - chance).sum()]
            for bound, limit, count in zip(bounds, self._limits(key), counts, strict=True):
                is_rare = bdtrc(count - 1, len(ends), chance) < _BY_CHANCE
                if bound != limit and 2 * count > len(ends) and is_rare:
                    yield Pile(key, bound, count)

    def _limits(self, key: str) -> tuple[float, float]:
        if key in (learner := LEARNERS[self.row["learner"]]).declared():
            return learner.limits(key)
        return _BETA_LIMITS if key == "beta" else (0, math.inf)
