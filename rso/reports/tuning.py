"""How hard each method was tuned on each task, what it tried, and where its winner lies."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from rso.learners.catalog import LEARNERS
from rso.reports.labels import swept_keys
from rso.reports.quick_look import write_table
from rso.reports.selection import ENTRY, leaders
from rso.reports.study import Summarised

_AT_MOST_ONE = {"epsilon", "gamma", "lambda", "alpha_decay", "epsilon_decay", "target_rate"}
_AT_LEAST_ONE = {"n_step", "maxmin", "tilings", "train_every", "gradient_steps"}


def table(search: Summarised) -> pd.DataFrame:
    """Give tuning.csv. The scores are those of the search, so the best is flattered."""
    effort = search.summary.groupby(ENTRY).agg(
        settings=("folder", "size"),
        diverged=("diverged", lambda counts: (counts > 0).sum()),
        seeds=("trials", "min"),
        median_score=("score", "median"),
    )
    rows = leaders(search.summary).drop(columns="diverged").rename(columns={"score": "best_score"})
    first = ["operator", "environment", "learner", "settings", "diverged", "seeds"]
    columns = [*first, "best_score", "median_score", "method", "task_name", "task"]
    return rows.filter(columns).merge(effort.reset_index(), on=ENTRY)[columns]


def tried(search: Summarised) -> Iterator[tuple[str, str, str, list[Any]]]:
    """Yield (method, environment, key, values) for each key that a search really varied."""
    for (method, environment), rows in search.summary.groupby(
        ["method", "environment"], sort=False
    ):
        for key in swept_keys(rows, search.keys):
            values = rows[key].dropna().drop_duplicates()
            numbers = pd.to_numeric(values, errors="coerce")
            yield method, environment, key, sorted(numbers if numbers.notna().all() else values)


class Edge(NamedTuple):
    method: str
    task: str
    key: str
    value: float
    side: str  # `lowest` or `highest`


def edges(study: Summarised, search: Summarised) -> Iterator[Edge]:
    """Yield each value of a winner that is the last of its grid, where there is room beyond."""
    winners = leaders(study.summary).dropna(subset="score").sort_index()
    for method, environment, key, values in tried(search):
        if isinstance(values[0], str | bool):
            continue
        own = winners[(winners["method"] == method) & (winners["environment"] == environment)]
        for row in own.dropna(subset=key).to_dict("records"):
            value = float(row[key])
            if value == values[0] and value != (1 if key in _AT_LEAST_ONE else 0):
                yield Edge(method, row["task_name"], key, value, "lowest")
            elif value == values[-1] and value != _highest(key, row["learner"]):
                yield Edge(method, row["task_name"], key, value, "highest")


def _highest(key: str, learner: str) -> float | None:
    if key == "alpha" and learner in LEARNERS:
        return LEARNERS[learner].highest_alpha
    return 1 if key in _AT_MOST_ONE else None


def write(search: str, tuning: str) -> None:
    study = Summarised(search)
    write_table(table(study), tuning, study.scale)
