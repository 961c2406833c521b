"""Scores that other code made: read them, check them, and hold them as a study."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso import spreadsheet
from rso.errors import RsoError, suggestion
from rso.keys import as_choice, as_number, text_of
from rso.reports.labels import describe
from rso.reports.looks import looks_of
from rso.reports.study import Summarised
from rso.reports.summary import TAKEN
from rso.reports.wording import counted, listing
from rso.statistics.estimates import DIRECTION, estimate
from rso.statistics.tuning import Tuned
from rso.statistics.verdicts import ENOUGH_SEEDS
from rso.studies.grid import OF_LEARNERS

ROLES = ("method", "task", "seed", "score")
MAX_RUNS = 1_000_000
_DIVERGED = ("nan", "inf", "-inf", "+inf", "diverged")


class Outside(NamedTuple):
    table: pd.DataFrame  # a row for each run: the four roles, and the hyperparameters
    keys: list[str]  # the hyperparameters
    names: dict[str, str]  # of each, as its owner wrote it


def read(
    scores: pd.DataFrame | str | Path, columns: Mapping[str, str], ignore: Sequence[str]
) -> Outside:
    for role in columns.keys() - set(ROLES):
        raise RsoError(f"columns: {role!r} is none of the four; {suggestion(role, ROLES)}")
    roles = {columns.get(role, role): role for role in ROLES}
    if len(roles) < len(ROLES):
        raise RsoError("columns: method, task, seed and score must be four different columns")
    try:
        sheet = _sheet(scores, list(roles), ignore)
    except spreadsheet.NoHeader as error:
        raise RsoError(f"{error}, or name your own, as in columns method=algo") from None
    if len(sheet.cells) > MAX_RUNS:
        raise RsoError(f"{sheet.path} has {len(sheet.cells):,} rows, and the limit is {MAX_RUNS:,}")
    method, task, seed, score = roles
    for column in (method, task, score):
        if (empty := sheet.cells[column] == "").any():
            remedy = "; write nan for a run that diverged" if column == score else ""
            raise sheet.fault(empty.idxmax(), column, f"is empty{remedy}")
    sheet.cells[score] = sheet.cells[score].mask(sheet.cells[score].str.lower().isin(_DIVERGED), "")
    table = pd.DataFrame(
        {
            "method": _names(sheet, method),
            "task": _names(sheet, task),
            "seed": sheet.counts(seed),
            "score": sheet.numbers(score, may_be_empty=True),
        }
    )
    others = sheet.cells.columns.drop([*roles, *ignore], errors="ignore")
    names = {f"param_{c}" if c in TAKEN and c not in OF_LEARNERS else c: c for c in others}
    table = table.assign(**{key: _values(sheet, column) for key, column in names.items()})
    return Outside(table, list(names), names)


def _sheet(scores: Any, needed: list[str], ignore: Sequence[str]) -> spreadsheet.Sheet:
    if not isinstance(scores, pd.DataFrame):
        return spreadsheet.read(scores, needed, ignore)
    table = scores.reset_index(drop=not any(scores.index.names))
    if needed[-1] in table:
        table[needed[-1]] = table[needed[-1]].astype(object).fillna("nan")
    return spreadsheet.of_text(table.to_csv(index=False), "the table", needed, ignore)


def _names(sheet: spreadsheet.Sheet, column: str) -> pd.Series:
    """Read a column of names, and refuse two that differ only as a slip of typing would."""
    names = sheet.cells[column].drop_duplicates()
    if (again := names.str.casefold().str.split().str.join(" ").duplicated()).any():
        raise sheet.fault(again.idxmax(), column, "is spelt in another way further up")
    return sheet.cells[column]


def _values(sheet: spreadsheet.Sheet, column: str) -> pd.Series:
    """Read a hyperparameter as numbers if it holds only those, so that 0.1 and 1e-1 are one."""
    try:
        return sheet.numbers(column, may_be_empty=True)
    except RsoError:
        return sheet.cells[column].replace("", None)


def one_of(names: Iterable[str], name: Any, subject: str) -> str:
    """Find a name as the user gave it, in any letter case."""
    known = {each.casefold(): each for each in names}
    if str(name).casefold() not in known:
        raise RsoError(
            f"{subject}: the scores have no {name!r}; {suggestion(str(name), known.values())}"
        )
    return known[str(name).casefold()]


def by_task(runs: Outside, option: str, given: Any) -> dict[str, Any]:
    """Spread an option over the tasks. It is one value, or a mapping with one for each."""
    tasks = runs.table["task"].unique()
    if not isinstance(given, Mapping):
        given = {} if given is None else dict.fromkeys(tasks, given)
    found = {}
    for task, value in given.items():
        try:
            checked = as_choice(value, DIRECTION) if option == "better" else as_number(value)
        except ValueError as error:
            raise RsoError(f"{option} = {value!r}: {error}") from None
        if option == "margin" and float(checked) < 0:
            raise RsoError(f"margin = {value!r}: must be at least 0")
        found[one_of(tasks, task, option)] = checked
    return found


def summarised(runs: Outside, better: Mapping[str, str], floor: Any) -> Summarised:
    """Hold the runs as a study whose summary has every setting."""
    table, floors = runs.table, by_task(runs, "floor", floor)
    identity = ["task", "method", *runs.keys]
    table = table.assign(folder=table.groupby(identity, dropna=False).ngroup().astype(str))
    _refuse_duplicates(table)
    _refuse_columns_of_single_runs(table, runs)
    table = pd.concat(_with_shared_seeds(own) for _, own in table.groupby("task", sort=False))
    table = table.assign(diverged=table["score"].isna(), untrained=table["task"].map(floors))
    rows = []
    for folder, own in table.groupby("folder", sort=False):
        first, diverged = own.iloc[0], own["diverged"].sum()
        method, task = first["method"], first["task"]
        score = estimate([] if diverged else own["score"])
        rows.append(
            {"environment": task, "learner": None, "operator": method, **first[runs.keys]}
            | score.columns("score")
            | {"better": better.get(task, "higher"), "trials": len(own), "diverged": diverged}
            | {"setting": ", ".join([method, *describe(first, runs.keys)]), "method": method}
            | {"folder": folder, "task": task, "task_name": task, "scored_by": "score"}
        )
    summary = pd.DataFrame(rows).assign(environment_name=lambda own: own["task"])
    looks = looks_of({method: method for method in summary["method"]})
    summary = summary.join(pd.DataFrame([looks[method] for method in summary["method"]]))
    _check_floors(summary, floors)
    return Summarised.of_tables(summary, table.sort_values("seed", kind="stable"))


def _refuse_duplicates(table: pd.DataFrame) -> None:
    twins = table[table.duplicated(["folder", "seed"], keep=False)]
    if len(twins):
        first = twins.iloc[0]
        rows = twins.index[(twins["folder"] == first["folder"]) & (twins["seed"] == first["seed"])]
        raise RsoError(
            f"rows {rows[0]} and {rows[1]} are duplicates: both are {first['method']} on "
            f"{first['task']} with seed {first['seed']}, at one setting. Keep one score for each "
            "run, or add the column that tells them apart."
        )


def _refuse_columns_of_single_runs(table: pd.DataFrame, runs: Outside) -> None:
    """Refuse a column such as a run's name or duration, which makes each run a setting."""
    entries = table.groupby(["task", "method"])
    for key in runs.keys:
        seeds = table.groupby(["task", "method", key])["seed"].nunique()
        if entries["seed"].nunique().max() > 2 and seeds.median() < 2:
            raise RsoError(
                f"the column {runs.names[key]} changes from run to run, so it is no "
                f"hyperparameter. Remove it, or name it under ignore."
            )


def _with_shared_seeds(task: pd.DataFrame) -> pd.DataFrame:
    """Number each setting's runs from 0, if no two methods or settings have a seed in common."""
    if task.groupby("seed")["method"].nunique().max() > 1:
        return task
    return task.assign(seed=task.groupby("folder")["seed"].rank().astype(int) - 1)


def _check_floors(summary: pd.DataFrame, floors: Mapping[str, float]) -> None:
    for task, rows in summary.groupby("task", sort=False):
        sign, seeds = DIRECTION[rows["better"].iloc[0]], rows["trials"].max()
        if task not in floors and seeds < ENOUGH_SEEDS:
            raise RsoError(
                f"floor: {task} has {counted(seeds, 'seed')}, and fewer than {ENOUGH_SEEDS} can "
                "miss a failure. Give the score of an agent that learns nothing there."
            )
        if task in floors and (sign * (rows["score"] - floors[task]) < 0).all():
            raise RsoError(
                f"floor = {text_of(floors[task])} is better than every mean score on {task}. "
                f"Is {rows['better'].iloc[0]} really better there?"
            )


def check_seeds(tried: Summarised, entries: Sequence[Tuned]) -> None:
    """Refuse missing seeds on a task. Only a setting that cannot win may have stopped early."""
    folders = [each.scored for entry in entries for each in entry.entry]
    every = np.unique(tried.scores.loc[folders, "seed"])
    seeds = tried.scores.loc[folders].groupby("folder")["seed"].agg(set)
    for entry in entries:
        for candidate in entry.entry:
            own, row = seeds[candidate.scored], tried.rows.loc[candidate.scored]
            needed = every if candidate in entry.contenders else every[: len(own)]
            if missing := [str(seed) for seed in needed if seed not in own]:
                some = listing(missing if len(missing) <= 5 else [*missing[:5], "others"])
                raise RsoError(
                    f"{row['setting']} on {row['task']} lacks {counted(len(missing), 'seed')} "
                    f"that others have there: {some}. Run them, or remove them from all. For a "
                    "run that diverged, write nan."
                )
