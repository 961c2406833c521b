"""The options of `rso.judge` that take one value, or one for each task."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rso import spreadsheet
from rso.errors import RsoError, suggestion
from rso.keys import as_choice, as_number
from rso.outside.points import spelling
from rso.reports.pages.wording import first_few
from rso.statistics.estimates import DIRECTION


def one_of(names: Iterable[str], name: Any, subject: str) -> str:
    """Find a name as the user gave it, in any letter case."""
    known = {spelling(each): each for each in names}
    if spelling(str(name)) not in known:
        raise RsoError(
            f"{subject}: the scores have no {name!r}; {suggestion(str(name), known.values())}"
        )
    return known[spelling(str(name))]


def by_task(tasks: Sequence[str], option: str, given: Any) -> dict[str, Any]:
    """Spread an option over the tasks. It is one value, or a mapping with one for each."""
    if not isinstance(given, Mapping):
        given = {} if given is None else dict.fromkeys(tasks, given)
    found, known = {}, set(tasks)
    for task, value in given.items():
        try:
            found[task if task in known else one_of(tasks, task, option)] = _READERS[option](value)
        except ValueError as error:
            raise RsoError(f"{option} = {value!r}: {error}") from None
    return found


def references(tasks: Sequence[str], given: Any, better: Mapping[str, str]) -> dict[str, Any]:
    """Return the scores that count as 0 and 1 on every task, or on none. They may be in a file."""
    if isinstance(given, Path) or (isinstance(given, str) and ":" not in given):
        listed = _read_references(given)
        signs = {task: DIRECTION[better.get(task, "higher")] for task in tasks}
        given = {t: listed[spelling(t)][:: signs[t]] for t in tasks if spelling(t) in listed}
    elif given is None:
        return {}
    found = by_task(tasks, "reference_scores", given)
    if absent := [task for task in tasks if task not in found]:
        raise RsoError(
            f"reference_scores has none for {first_few(absent)}. Add them, or leave such a task "
            f"out with --where 'task!={absent[0]}'"
        )
    return found


def _read_references(path: str | Path) -> dict[str, list[float]]:
    """Read each task's two scores, the lower first."""
    sheet = spreadsheet.read(path, ["task"])
    if len(ends := [column for column in sheet.columns if column != "task"]) != 2:
        raise RsoError(f"{path} needs task and two more columns, such as random and human")
    tasks = sheet.cells["task"].map(spelling)
    sheet.refuse(tasks.duplicated().to_numpy(), "task", "is there twice")
    return dict(zip(tasks, np.sort(list(map(sheet.numbers, ends)), axis=0).T.tolist(), strict=True))


def _as_margin(value: Any) -> float:
    if (margin := as_number(value)) < 0:
        raise ValueError("must be at least 0")
    return margin


def _as_references(value: Any) -> tuple[float, ...]:
    ends = tuple(
        map(as_number, value.split(":") if isinstance(value, str) else np.ravel(value).tolist())
    )
    if len(ends) != 2 or ends[0] == ends[1]:
        raise ValueError("give two different scores, which count as 0 and 1, as in 0:500")
    return ends


_READERS = {
    "better": lambda value: as_choice(value, DIRECTION),
    "at": as_number,
    "floor": as_number,
    "margin": _as_margin,
    "reference_scores": _as_references,
}
