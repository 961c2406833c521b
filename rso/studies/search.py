"""A grid's points: which of them a search draws, and which are one setting on several tasks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from rso.errors import RsoError
from rso.learners.learner import Learner
from rso.learners.setting import Setting


class Point(NamedTuple):
    recipe: str  # the learner's and the budget's keys as typed, before a task fills in defaults
    setting: Setting
    learner: Learner  # before it was fitted to the budget, which a follow-up may change

    @property
    def method(self) -> str:
        operator, learner = self.setting.operator, self.setting.learner.name
        return f"{operator.operator} with {learner}" if operator else learner

    @property
    def variation(self) -> str:
        """Its operator's own β and parameters."""
        operator = self.setting.operator
        return f"{operator.beta} {operator.params}" if operator else ""


def distinct(points: Iterable[Point]) -> list[Setting]:
    settings: dict[str, Setting] = {}
    for setting in (point.setting for point in points):
        if settings.setdefault(setting.folder, setting).task_id != setting.task_id:
            raise RsoError("scored_by: one study scores a setting in one way only")
    return list(settings.values())


def draw(points: Sequence[Point], count: int) -> list[Point]:
    """So many settings of each method on each task, in the grid's order.

    The draw is a hash of the keys. So it does not change when another operator joins, and a larger
    `count` keeps what a smaller one drew.
    """
    grids: dict[tuple[str, str], list[Point]] = defaultdict(list)
    for point in points:
        grids[point.method, point.setting.task_id].append(point)
    drawn: set[str] = set()
    for (method, _), grid in grids.items():
        if len(settings := distinct(_shuffled(grid))) < count:
            raise RsoError(
                f"search: {count} is more than the {len(settings)} settings that {method} has on "
                f"{settings[0].task.environment}. Lower it, or sweep more values."
            )
        drawn.update(setting.folder for setting in settings[:count])
    return [point for point in points if point.setting.folder in drawn]


def _shuffled(grid: Sequence[Point]) -> Iterator[Point]:
    """All operators meet the learner's values in one order, and meet each before any twice."""
    by_recipe: dict[str, list[Point]] = defaultdict(list)
    for point in sorted(
        grid, key=lambda each: (_lot(each.recipe), _lot(each.recipe + each.variation))
    ):
        by_recipe[point.recipe].append(point)
    for turn in range(max(map(len, by_recipe.values()))):
        yield from (alike[turn] for alike in by_recipe.values() if turn < len(alike))


def _lot(text: str) -> bytes:
    return sha256(text.encode()).digest()


def across_tasks(points: Iterable[Point]) -> list[list[str]]:
    """The folders of each setting, one for each task on which it runs."""
    folders: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for point in points:
        folders[point.method, point.recipe, point.variation].add(point.setting.folder)
    return list(map(list, dict.fromkeys(tuple(sorted(each)) for each in folders.values())))
