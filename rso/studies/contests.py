"""Who meets whom: a tuned study's contests, and the baseline of each setting."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rso.errors import RsoError
from rso.learners.learner import Budget
from rso.learners.setting import Setting
from rso.statistics.selection import Stage
from rso.studies.config import Study
from rso.studies.grid import OF_LEARNERS
from rso.studies.points import Point, across_tasks, task_of
from rso.tuning.sampling import MAX_DIMENSIONS
from rso.tuning.space import Candidate, Sampled
from rso.tuning.tuner import GridTuner, RangeTuner, Tuner

MAX_COMPARISONS = 2000

Row = Mapping[str, Any]  # a setting's keys, with its `folder` and its `task`


class Contest(NamedTuple):
    """Contests can share a tuner, and then have the same winners."""

    tuner: Tuner
    budget: int  # the candidates of one search, or 0 for a grid
    settings: Sampled | Mapping[Candidate, Setting]  # on which each winner is scored
    example: Setting  # one of those
    task: str
    is_held_out: bool = False


def over_ranges(study: Study, points: Sequence[Point], budgets: Sequence[str]) -> list[Contest]:
    """Return the contests of a study with `tune`. It sweeps the keys `budgets`."""
    spaces = _spaces(points, budgets)
    groups: dict[tuple[object, ...], list[tuple[Point, Sampled]]] = defaultdict(list)
    for (method, task), (point, sampled) in spaces.items():
        shared = [point.setting.keys[key] for key in budgets]
        groups[method, *(shared if study.has_one_setting else [task])].append((point, sampled))
    tuners: dict[Sampled, RangeTuner] = {}
    for group in groups.values():
        method = group[0][0].method
        tuned_on = sorted(group, key=lambda each: each[0].setting.task_id)
        tasks = [sampled for point, sampled in tuned_on if not point.is_held_out]
        if not tasks:
            raise RsoError(f"held_out: {method} has no other task with the same budget to tune on")
        if any(sampled.dimensions != tasks[0].dimensions for _, sampled in group):
            raise RsoError(f"one setting for all tasks needs the same ranges of {method} on each")
        tuners |= dict.fromkeys(
            (sampled for _, sampled in group), RangeTuner(tasks, study.chosen_by)
        )
    return [
        Contest(
            tuners[sampled],
            budget,
            sampled,
            sampled[tuners[sampled].centre],
            f"{task}_tune{budget}" if len(study.budgets) > 1 else task,
            point.is_held_out,
        )
        for budget in study.budgets
        for (_, task), (point, sampled) in spaces.items()
    ]


def _spaces(
    points: Sequence[Point], budgets: Sequence[str]
) -> dict[tuple[str, str], tuple[Point, Sampled]]:
    """Return each method's space on each task, with the budget of that task."""
    groups: dict[tuple[str, str], list[Point]] = defaultdict(list)
    for point in points:
        groups[point.method, task_of(point.setting, budgets)].append(point)
    spaces = {}
    for (method, task), (first, *others) in groups.items():
        where = f"{method} on {first.setting.task.environment}"
        own = {each.setting.folder for each in [first, *others] if each.space is first.space}
        if any(each.is_held_out != first.is_held_out for each in others):
            raise RsoError(f"held_out: {first.setting.task.environment} is also a task to tune on")
        if any(each.setting.folder not in own for each in others):
            raise RsoError(
                f"two variants give {where} different keys. With `tune`, each variant must be "
                "another task; write choices as lists."
            )
        pinned = {key: [first.given[key]] for key in Budget.declared() if key in first.given}
        space = replace(first.space, axes={**first.space.axes, **pinned})
        if len(dimensions := space.dimensions()) > MAX_DIMENSIONS:
            raise RsoError(
                f"it would tune {len(dimensions)} keys of {where}, and the limit is "
                f"{MAX_DIMENSIONS}. Give some of them one value."
            )
        spaces[method, task] = first, Sampled(space, dimensions)
    return spaces


class FollowUp(NamedTuple):
    """How one follow-up picks from the study before it."""

    stage: Stage
    points: Sequence[Point]  # that it picks from
    budgets: Collection[str]  # the keys of the budget that belong to the task there


def over_a_grid(
    follow_ups: Sequence[FollowUp],
    draws: int | None,
    points: Sequence[Point],
    budgets: Sequence[str],
) -> list[Contest]:
    """Return the contests of a study with `best_of` and `versus`.

    Args:
        follow_ups: Those that lead from the grid to this study, the earliest first.
        draws: The grid's `search`.
        points: This study's, each of which is traced back through the follow-ups.
    """
    # Once a single setting is left, later follow-ups have nothing to choose.
    last = next(index for index, each in enumerate(follow_ups) if each.stage.keep == 1)
    stages = [each.stage for each in follow_ups[: last + 1]]
    rankings = list(map(_ranked_by, follow_ups[: last + 1]))
    grids: dict[tuple[str, str], dict[str, tuple[Point, list[Sequence[Point]]]]] = defaultdict(dict)
    origins: dict[tuple[str, str], str] = {}
    for point in points:
        line = [point]
        while len(line) <= len(follow_ups) and line[0].parent:
            line.insert(0, line[0].parent)
        contest = point.method, task_of(point.setting, budgets)
        if origins.setdefault(contest, line[0].setting.task_id) != line[0].setting.task_id:
            raise RsoError(
                f"it turns several tasks of its search into one on {point.setting.task.environment}"
                ", so a method would have several winners there. Search on one of them."
            )
        if all(
            ranked := [own.get(id(each), ()) for own, each in zip(rankings, line, strict=False)]
        ):
            grids[contest].setdefault(ranked[0][0].setting.folder, (point, ranked))
    contests = []
    for (_, task), by_folder in grids.items():
        grid = [by_folder[folder] for folder in sorted(by_folder)]
        tuner = GridTuner(
            entries=[[[each.setting for each in stage] for stage in ranked] for _, ranked in grid],
            labels=[ranked[0][0].labels() for _, ranked in grid],
            draws=min(draws or len(grid), len(grid)),
            stages=stages,
        )
        scored: dict[Candidate, Setting] = {
            (i,): point.setting for i, (point, _) in enumerate(grid)
        }
        contests.append(Contest(tuner, 0, scored, scored[0,], task))
    return contests


def _ranked_by(follow_up: FollowUp) -> dict[int, Sequence[Point]]:
    """Give, by the `id` of each point that can win, the points whose scores rank it."""
    groups = [[point] for point in follow_up.points]
    if follow_up.stage.one_setting:
        groups = across_tasks(follow_up.points, follow_up.budgets)
    return {id(point): group for group in groups for point in group}


def pairs(settings: Sequence[Row], baselines: Sequence[str]) -> list[tuple[str, str]]:
    """List each setting's folder with its baseline's, on the same task and learner.

    Of several baselines, each is judged only against those before it.
    """
    found = []
    for versus in dict.fromkeys(baselines):
        found += _against(settings, versus)
        settings = [row for row in settings if row.get("operator") != versus]
    return found


def _against(settings: Sequence[Row], versus: str) -> list[tuple[str, str]]:
    groups: dict[tuple[str, str], list[Row]] = defaultdict(list)
    others = []
    for row in settings:
        if row.get("operator") == versus:
            groups[row["task"], row["learner"]].append(row)
        elif isinstance(row.get("operator"), str):
            others.append(row)
    if len(others) > MAX_COMPARISONS:
        raise RsoError(
            f"versus would judge {len(others):,} settings, and the limit is {MAX_COMPARISONS:,}. "
            "Put `versus` in a follow-up with `best_of`."
        )
    baselines = {contest: _Baselines(group) for contest, group in groups.items()}
    found = []
    for row in others:
        where = f"on {row['environment']} with {row['learner']}"
        if not (baseline := baselines.get((row["task"], row["learner"]))):
            raise RsoError(f"versus: {versus} must run on every task, but does not {where}")
        if len(matches := baseline.matching(row)) != 1:
            raise RsoError(
                f"versus: {versus} has several settings {where}, and not just one of them matches "
                f"{row['folder']}. Tune first, and put `versus` in a follow-up with `best_of`."
            )
        found.append((row["folder"], matches[0]))
    return found


class _Baselines:
    """The baseline's settings on one task, by the learner's and budget's keys that it sweeps."""

    def __init__(self, settings: Sequence[Row]) -> None:
        keys = [*OF_LEARNERS, *Budget.declared()]
        self.swept = [key for key in keys if len({str(row.get(key)) for row in settings}) > 1]
        self.folders: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for row in settings:
            self.matching(row).append(row["folder"])

    def matching(self, row: Row) -> list[str]:
        return self.folders[tuple(str(row.get(key)) for key in self.swept)]
