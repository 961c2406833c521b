"""A grid's points: which of them `search` draws, and which are one setting on several tasks."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rso.errors import RsoError
from rso.learners.learner import Budget
from rso.learners.setting import Setting
from rso.operators.catalog import PARAM
from rso.tuning.sampling import Labels, draw
from rso.tuning.space import Space


class Point(NamedTuple):
    """A setting, with the keys that made it. Several points can give one setting."""

    setting: Setting
    given: Mapping[str, Any]  # as typed, before a task fills in defaults
    space: Space
    own_keys: Collection[str]  # those of `given` that belong to its method
    folders: Sequence[str]  # where its environment's files are looked for
    parent: "Point | None" = None  # the point that a follow-up made it from
    is_held_out: bool = False  # its task plays no part in tuning

    @property
    def method(self) -> str:
        operator, learner = self.setting.operator, self.setting.learner.name
        return f"{operator.operator} with {learner}" if operator else learner

    def labels(self) -> Labels:
        """Return the values that a search can vary: the study's, and the method's own.

        Writing out a default changes neither.
        """
        fields = self.setting.learner.declared() | Budget.declared()
        values = {
            key: repr(self.given[key])
            for key, declared in fields.items()
            if self.given.get(key, declared.default) != declared.default
        }
        own = {key: values.pop(key, "") for key in fields if key in self.own_keys}
        if operator := self.setting.operator:
            own["beta"] = str(operator.beta)
            own |= {PARAM + name: repr(value) for name, value in operator.params.items()}
        return values, own


def distinct(points: Iterable[Point]) -> list[Setting]:
    settings: dict[str, Setting] = {}
    for setting in (point.setting for point in points):
        if settings.setdefault(setting.folder, setting).task_id != setting.task_id:
            raise RsoError("scored_by: one study scores a setting in one way only")
    return list(settings.values())


def drawn(points: Sequence[Point], size: int) -> list[Point]:
    """Keep so many settings of each method on each task, in the grid's order.

    The draw does not change when another method joins.
    """
    grids: dict[tuple[str, str], dict[str, Point]] = defaultdict(dict)
    for point in points:
        grids[point.method, point.setting.task_id].setdefault(point.setting.folder, point)
    kept: set[str] = set()
    for (method, _), by_folder in grids.items():
        if len(grid := list(by_folder.values())) < size:
            raise RsoError(
                f"search: {size} is more than the {len(grid)} settings that {method} has on "
                f"{grid[0].setting.task.environment}. Lower it, or sweep more values."
            )
        places = draw([point.labels() for point in grid], size, np.random.default_rng(0))
        kept.update(grid[place].setting.folder for place in places)
    return [point for point in points if point.setting.folder in kept]


def across_tasks(points: Sequence[Point], budgets: Collection[str] = ()) -> list[list[Point]]:
    """Group the points that are one setting, on every task of their method.

    `budgets` are the keys of the budget that belong to the task here. So does any other such key
    that has one value on each task.
    """
    tasks: dict[str, set[str]] = defaultdict(set)
    for point in points:
        tasks[point.method].add(task_of(point.setting, budgets))
    of_tasks = {
        key
        for key in Budget.declared()
        if len({task_of(point.setting, [*budgets, key]) for point in points})
        == len(set().union(*tasks.values()))
    }
    groups: dict[tuple[str, str], dict[str, Point]] = defaultdict(dict)
    for point in points:
        values = sorted(v for part in point.labels() for v in part.items() if v[0] not in of_tasks)
        groups[point.method, repr(values)][task_of(point.setting, budgets)] = point
    whole = [
        [group[task] for task in sorted(group)]
        for (method, _), group in groups.items()
        if group.keys() == tasks[method]
    ]
    for method in sorted(tasks.keys() - {group[0].method for group in whole}):
        raise RsoError(
            f"one_setting: no setting of {method} runs on all its tasks. Give them the same values "
            "for the keys of the learner and the operator."
        )
    return whole


def task_of(setting: Setting, budgets: Collection[str] = ()) -> str:
    """Identify what a setting is compared on: its task, and any budgets that belong to that."""
    return "_".join([setting.task_id, *(str(setting.keys[key]) for key in budgets)])
