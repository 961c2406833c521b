"""Take each run's score from its learning curve, at a step that is the same for its whole task."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rso.errors import RsoError
from rso.keys import text_of
from rso.outside.points import Points
from rso.reports.analysis.names import describe
from rso.reports.pages.wording import counted, first_few
from rso.statistics.estimates import band

JUDGED_BY = ("score", "area")
LAST_EPISODES = 100  # whose mean is the score, as in Stable-Baselines3's ep_rew_mean
_UNFINISHED = 0.05  # the share of a run's steps that may lie in episodes that never ended
_POINTS_DRAWN = 100


class Curve(NamedTuple):
    """One run's scores, by ascending step."""

    steps: np.ndarray
    scores: np.ndarray

    def at(self, steps: ArrayLike, last: int) -> np.ndarray:
        """Average the last scores up to each step. Before the first score, that gives NaN."""
        ends = self.steps.searchsorted(np.atleast_1d(steps), side="right")
        counts = np.minimum(ends, last)
        bounds = np.column_stack([ends - counts, ends]).ravel()
        sums = np.add.reduceat(np.append(self.scores, 0), bounds)[::2]
        return sums / np.where(counts, counts, np.nan)

    def area(self, start: float, stop: float) -> float:
        """Return the mean height between two steps, by the trapezoid rule."""
        if start >= stop:
            return self.at(stop, last=1).item()
        inside = (start < self.steps) & (self.steps < stop)
        first, final = np.interp([start, stop], self.steps, self.scores)
        heights = np.concatenate([[first], self.scores[inside], [final]])
        steps = np.concatenate([[start], self.steps[inside], [stop]])
        return float(np.trapezoid(heights, steps)) / (stop - start)


class Curves:
    """The curves of all runs, and the step at which each task is judged.

    Args:
        at: The user's step for some tasks. The others get the last that all their runs reached.
        last: How many points make a score.
    """

    def __init__(
        self, points: Points, at: Mapping[str, float], judge_by: str, last: int | None
    ) -> None:
        self.at, self.judge_by, self.is_of_episodes = at, judge_by, points.is_of_episodes
        self.last = last or (LAST_EPISODES if self.is_of_episodes else 1)
        self.keys, table = points.keys, points.table[["run", "step", "score"]]
        self.settings = points.table.drop_duplicates("run").set_index("run")
        self.runs = runs = self.settings[["method", "task", "seed", "folder", "step"]]
        is_again = table.duplicated(["run", "step"]) & (not self.is_of_episodes)
        self.repeating = runs.loc[table["run"][is_again].unique()]
        if is_again.any():
            table = table.groupby(["run", "step"], as_index=False)["score"].mean(skipna=False)
        starts = table["run"].searchsorted(runs.index[1:])
        parts = (np.split(table[name].to_numpy(float), starts) for name in ("step", "score"))
        self.curves = list(map(Curve, *parts))

        final = table.drop_duplicates("run", keep="last").set_index("run")
        gap = table.groupby("run")["step"].diff().groupby(table["run"]).max().fillna(0)
        if self.is_of_episodes:
            gap = np.maximum(gap, _UNFINISHED * final["step"])
        runs["first"], runs["end"] = runs["step"], final["step"]
        runs["due"] = runs["end"] + gap  # by when it would have logged again
        runs["has_diverged"] = final["score"].isna()  # and so it shortens no other run
        tasks = runs["task"]
        runs["furthest"] = runs["end"].groupby(tasks).transform("max")
        common = runs["end"].mask(runs["has_diverged"], runs["furthest"]).groupby(tasks)
        runs["step"] = tasks.map(at).astype(float).fillna(common.transform("min"))

    def scored_runs(self) -> pd.DataFrame:
        """Return a row for each run, with its `score` and the `step` that it was taken at."""
        runs, tasks = self.runs, self.runs["task"]
        for row in runs[(runs["first"] > runs["step"]) & ~runs["has_diverged"]].itertuples():
            shortest = runs.loc[tasks == row.task, "end"].idxmin()
            why = "" if row.task in self.at else f", where {self._name(shortest)} ends"
            raise RsoError(
                f"{row.task} is judged at step {_count(row.step)}{why}, but "
                f"{self._name(row.Index)} begins at step {_count(row.first)}. "
                "Choose a step with --at."
            )
        is_short = self._ends_before(runs["step"]).groupby([tasks, runs["method"]]).transform("all")
        for row in runs[is_short].itertuples():
            raise RsoError(
                f"at = {_count(row.step)}: no run of {row.method} on {row.task} gets that far. "
                f"Give each task its own step, as in --at {row.task}={text_of(row.end)}"
            )
        if self.judge_by == "area":
            starts = runs["first"].groupby(tasks).transform("max")
            scores = list(map(Curve.area, self.curves, starts, runs["step"]))
        else:
            pairs = zip(self.curves, runs["step"], strict=True)
            scores = [curve.at(step, self.last).item() for curve, step in pairs]
        shortest = runs.groupby("folder")["end"].transform("min")
        return self.settings.assign(step=runs["step"], shortest_run=shortest, score=scores)

    def _name(self, run: int) -> str:
        row = {name: self.settings.at[run, name] for name in ("seed", "method", *self.keys)}
        return ", ".join([f"seed {row['seed']} of {row['method']}", *describe(row, self.keys)])

    def _ends_before(self, steps: pd.Series) -> pd.Series:
        runs = self.runs
        return (runs["end"] < steps) & (runs["due"] <= steps) & ~runs["has_diverged"]

    def basis(self) -> str:
        """Say what a run's score is, and at which step."""
        low, high = map(_count, self.runs["step"].agg(["min", "max"]))
        if low == high:
            step = f"step {low}" + ("" if self.at else ", the last that all runs reached")
        else:
            which = "chosen for" if self.at else "reached by all runs of"
            step = f"the last step {which} its task: from {low} to {high}, as summary.csv lists"
        points = "training episode" if self.is_of_episodes else "point"
        what = f"the mean of its last {counted(self.last, points)} up to"
        if self.judge_by == "area":
            what = "the mean height of its curve up to"
        elif self.last == 1:
            what = "taken at"
        return f"A run's score is {what} {step}."

    def doubts(self) -> Iterator[str]:
        """Name the runs that stopped early, and those that have a step twice."""
        runs = self.runs
        has_step = runs["task"].isin(list(self.at))
        goal = runs["step"].where(has_step, runs["furthest"])
        early = runs.assign(goal=goal, share=runs["end"] / goal)[self._ends_before(goal)]
        for is_given, rows in early.sort_values("share", kind="stable").groupby(has_step):
            named = [
                f"{self._name(row.Index)} on {row.task} "
                f"(at {_count(row.end)} of {_count(row.goal)})"
                for row in rows.itertuples()
            ]
            tasks = counted(rows["task"].nunique(), "task")
            yield f"{counted(len(rows), 'run')} stopped early: {first_few(named)}. " + (
                "Such a run counts with its last score."
                if is_given
                else f"That cuts the other runs short on {tasks}. To judge a later step, use --at."
            )
        if named := [
            f"{self._name(row.Index)} on {row.task}" for row in self.repeating.itertuples()
        ]:
            yield f"Some steps are there twice for {first_few(named)}, and count as their mean."

    def means(self, folders: Iterable[str]) -> pd.DataFrame | None:
        """Return these settings' mean curves with their bands, unless each run has one point."""
        if (self.runs["first"] == self.runs["end"]).all():
            return None
        tables, settings = [], self.runs.groupby("folder").indices
        for folder in folders:
            runs = self.runs.iloc[settings[int(folder)]]
            own = [self.curves[run] for run in runs.index]
            first, end = runs["first"].max(), max(runs["end"].min(), runs["step"].iloc[0])
            steps = np.unique(max((each.steps for each in own), key=len).clip(first, end))
            if len(steps) > _POINTS_DRAWN:
                steps = np.linspace(first, end, _POINTS_DRAWN)
            heights = np.transpose([each.at(steps, self.last) for each in own])
            tables.append(pd.DataFrame({"folder": folder, "steps": steps, **band(heights)}))
        return pd.concat(tables)


def _count(step: float) -> str:
    return f"{step:,.0f}" if step == round(step) else text_of(step)
