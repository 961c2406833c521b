"""The search behind a follow-up with `best_of` and `versus`, in a form that can be replayed."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rso.errors import RsoError
from rso.statistics.design import Candidate, Search, Stage
from rso.studies.search import Point, across_tasks, lot, task_of


class Choice(NamedTuple):
    """How one follow-up picks from the study before it."""

    stage: Stage
    points: Sequence[Point]  # that it picks from
    one_setting: bool
    budgets: Collection[str]  # the keys of the budget that belong to the task there


def search_of(choices: Sequence[Choice], points: Sequence[Point], budgets: Sequence[str]) -> Search:
    """Trace each of a follow-up's points back through the choices, the earliest of them first."""
    # Once a single setting is left, later follow-ups have nothing to choose.
    last = next(index for index, choice in enumerate(choices) if choice.stage.keep == 1)
    rankings = list(map(_rankings, choices[: last + 1]))
    entries: dict[tuple[str, str], set[Candidate]] = defaultdict(set)
    origins: dict[tuple[str, str], str] = {}
    for point in points:
        line = [point]
        while len(line) <= len(choices) and line[0].parent:
            line.insert(0, line[0].parent)
        contest = point.method, task_of(point.setting, budgets)
        if origins.setdefault(contest, line[0].setting.task_id) != line[0].setting.task_id:
            raise RsoError(
                f"it turns several tasks of its search into one on {point.setting.task.environment}"
                ", so a method would have several winners there. Search on one of them."
            )
        ranked = tuple(own.get(id(each), ()) for own, each in zip(rankings, line, strict=False))
        if all(ranked):
            entries[contest].add(Candidate(point.setting.folder, ranked))
    # By lot, so that the order of the config's lists can decide no tie.
    in_order = [
        tuple(sorted(entry, key=lambda each: lot(repr(each.ranked)))) for entry in entries.values()
    ]
    return Search([choice.stage for choice in choices[: last + 1]], in_order)


def _rankings(choice: Choice) -> dict[int, tuple[str, ...]]:
    """Give, by the `id` of each point that can win, the folders whose scores rank it."""
    groups = [[point] for point in choice.points]
    if choice.one_setting:
        groups = across_tasks(choice.points, choice.budgets)
    return {
        id(point): tuple(each.setting.folder for each in group)
        for group in groups
        for point in group
    }
