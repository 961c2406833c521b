"""From a study's lists to its settings."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rso.environments.catalog import Catalog
from rso.environments.task import Task
from rso.errors import RsoError, Unsuited, suggestion
from rso.keys import MAX_TRIALS, Part, as_word
from rso.learners.budget import Budget
from rso.learners.catalog import DEFAULT, LEARNERS
from rso.learners.learner import Learner
from rso.learners.setting import Setting
from rso.operators import catalog
from rso.operators.operator import Operator
from rso.studies import rounds
from rso.studies.config import Config
from rso.studies.grid import KEYS
from rso.studies.naming import clash
from rso.studies.search import Point, distinct, draw
from rso.usercode.plain_code import PlainCode

Keys = Mapping[str, Any]


@dataclass
class Expansion:
    """Loads each operator and environment once, so that a run sees one version of their files."""

    config: Config
    folders: Sequence[str] = ()  # where files are looked for, after the folder of their config
    environments: Catalog = field(default_factory=Catalog)
    functions: dict[tuple[str, str | None], PlainCode] = field(default_factory=dict)
    # By study, and then by operator and learner: why `all` leaves an operator out.
    left_out: dict[str, dict[tuple[str, str], str]] = field(default_factory=dict)

    def seeds(self, name: str) -> list[int]:
        """The first round's. A follow-up's come after all that its choice can have seen."""
        study = self.config.studies[name]
        seeds = study.seeds or self.config.seeds
        if not study.parent:
            return seeds
        first = max(self.possible_seeds(study.parent)) + 1
        return list(range(first, first + len(seeds)))

    def possible_seeds(self, name: str) -> list[int]:
        """Those of the first round, and then those that later rounds can add."""
        seeds = self.seeds(name)
        added = self.looks(name)[-1] - len(seeds)
        return [*seeds, *range(max(seeds) + 1, max(seeds) + 1 + added)]

    def looks(self, name: str) -> list[int]:
        study = self.config.studies[name]
        seeds = len(study.seeds or self.config.seeds)
        if study.versus and seeds > (study.max_seeds or seeds):
            raise RsoError(
                f"studies.{name}.max_seeds = {study.max_seeds}: it starts with {seeds} seeds"
            )
        # The paper's claims are about full-size trials, so a quick look spends no seeds on them.
        return rounds.looks(
            seeds, None if study.claims and self.config.scale < 1 else study.max_seeds
        )

    def settings(self, name: str) -> list[Setting]:
        """The distinct settings of a study that follows up no other."""
        return distinct(self.points(name))

    def points(self, name: str) -> list[Point]:
        """The grid of a study that follows up no other. Several points can give one setting."""
        study = self.config.studies[name]
        grids = [
            (grid, LEARNERS[learner])
            for grid in study.grids
            for learner in grid.get("learner", [DEFAULT.name])
        ]
        size = sum(self._count(name, *grid) for grid in grids)
        if study.search and size > MAX_TRIALS:
            raise RsoError(f"studies.{name} has {size:,} settings; the limit is {MAX_TRIALS:,}")
        if not study.search:
            self.check_size(name, size)
        try:
            points = [point for grid in grids for point in self._product(name, *grid)]
            _check_that_all_is_used([grid for grid, _ in grids], distinct(points))
            points = draw(points, study.search) if study.search else points
        except RsoError as error:
            raise RsoError(f"studies.{name}: {error}") from None
        self.check_size(name, len(distinct(points)))
        return points

    def changed(self, name: str, points: Sequence[Point]) -> list[Point]:
        """Points of a follow-up's parent, with the keys that the follow-up changes."""
        grid = self.config.studies[name].given
        variations = _count(_axes(Task, grid)) * _count(_axes(Budget, grid))
        if variations * len(distinct(points)) > MAX_TRIALS:
            raise RsoError(f"studies.{name} could have more than {MAX_TRIALS:,} settings")
        changes = list(itertools.product(_choices(Task, grid), _choices(Budget, grid)))
        try:
            found = [_with(point, *each, self.config.scale) for point in points for each in changes]
            _check_that_all_is_used([grid], distinct(found))
        except RsoError as error:
            raise RsoError(f"studies.{name}: {error}") from None
        return found

    def _product(self, name: str, grid: Keys, kind: type[Learner]) -> Iterator[Point]:
        operators = list(self._operators(name, grid)) if kind.takes_operator else [None]
        learners = [kind.of(given) for given in _choices(kind, grid)]
        recipes = [repr(sorted(given.items())) for given in _choices(kind, grid)]
        budgets = {
            repr(given): Budget.settled(given, kind.budget, self.config.scale)
            for given in _choices(Budget, grid)
        }
        for task, operator, (learner, recipe) in itertools.product(
            self._tasks(name, grid), operators, zip(learners, recipes, strict=True)
        ):
            try:
                settled = learner.settled(task, operator)
            except Unsuited as reason:
                if not operator or operator.operator in grid["operator"]:
                    raise
                method = str(operator.operator), kind.name
                self.left_out.setdefault(name, {}).setdefault(method, str(reason))
                continue
            for words, budget in budgets.items():
                fitted = settled.fitted(task, budget, self.config.scale)
                yield Point(recipe + words, Setting(task, fitted, operator, budget), settled)

    def _tasks(self, name: str, grid: Keys) -> Iterator[Task]:
        folders = self._folders(self.config.studies[name].folder)
        for task in map(Task.of, _choices(Task, grid)):
            yield task.settled(self.environments.environment(task.request(folders)))

    def _operators(self, study: str, grid: Keys) -> Iterator[Operator]:
        names = self.config.spelt_out(study, grid["operator"])
        if fault := clash(names, self.config.names):
            raise RsoError(fault)
        for name in names:
            definition = self.config.definition(study, name)
            if (key := (definition.target, definition.folder)) not in self.functions:
                self.functions[key] = catalog.load(key[0], self._folders(definition.folder))
            code, betas = self.functions[key], grid.get("beta", ())
            yield from catalog.variations(name, definition, code, betas, grid.get("params"))

    def _folders(self, first: str | None) -> list[str]:
        return [first, *self.folders] if first else list(self.folders)

    def _count(self, study: str, grid: Keys, kind: type[Learner]) -> int:
        """At most how many settings a grid has, without making them."""
        count = math.prod(_count(_axes(part, grid)) for part in (Task, kind, Budget))
        if not kind.takes_operator:
            return count
        names = self.config.spelt_out(study, grid["operator"])
        definitions = (self.config.definition(study, name) for name in names)
        operators = sum(_count(each.params | grid.get("params", {})) for each in definitions)
        return count * operators * len(grid.get("beta", [None]))

    def check_size(self, name: str, settings: int) -> None:
        if (trials := settings * self.looks(name)[-1]) > MAX_TRIALS:
            raise RsoError(
                f"studies.{name} has {trials:,} trials ({settings:,} settings), and the limit is "
                f"{MAX_TRIALS:,}. Split it into several studies; they share their trials."
            )


def _with(point: Point, of_task: Keys, of_budget: Keys, scale: float) -> Point:
    if not of_task and not of_budget:
        return point
    old = point.setting
    # Noise on an observation does not apply where it is discrete.
    task = old.task.but(**{k: v for k, v in of_task.items() if getattr(old.task, k) is not None})
    scaled, keys = Budget.settled(of_budget, {}, scale).row(), set(of_budget)
    if keys & (training := {"train_episodes", "train_steps"}):
        keys |= training  # one replaces the other
    budget = old.budget.but(**{key: scaled[key] for key in keys})
    setting = Setting(task, point.learner.fitted(task, budget, scale), old.operator, budget)
    return Point(point.recipe + repr(of_budget) * bool(of_budget), setting, point.learner)


def _axes(part: type[Part], grid: Keys) -> dict[str, list[Any]]:
    axes = {k: grid[k] if KEYS[k].is_swept else [grid[k]] for k in part.declared() if k in grid}
    if "physics" in axes:
        axes["physics"] = [each for physics in axes["physics"] for each in _spelt_out(physics)]
    return axes


def _spelt_out(physics: Keys) -> Iterator[dict[str, Any]]:
    axes = {key: value if isinstance(value, list) else [value] for key, value in physics.items()}
    if not 1 <= _count(axes) <= MAX_TRIALS:
        raise RsoError(f"physics makes {_count(axes):,} settings; give from 1 to {MAX_TRIALS:,}")
    return _combinations(axes)


def _count(axes: Mapping[str, Sequence[Any]]) -> int:
    return math.prod(map(len, axes.values()))


def _combinations(axes: Mapping[str, Sequence[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values()))


def _choices(part: type[Part], grid: Keys) -> Iterator[dict[str, Any]]:
    return _combinations(_axes(part, grid))


def _check_that_all_is_used(grids: Sequence[Keys], settings: Sequence[Setting]) -> None:
    """A key may be meant for some settings alone. One that reaches none is a mistake."""
    environments = {setting.task.facts for setting in settings}
    params = {name for s in settings if s.operator for name in s.operator.params}
    constants = {name for environment in environments for name in environment.constants}
    for grid in grids:
        _check_names("params", grid.get("params", {}), params, "operator")
        for physics in grid.get("physics", []):
            _check_names("physics", physics, constants, "compiled environment")
        if any(grid.get("observation_noise", [])) and all(e.is_discrete for e in environments):
            raise RsoError("observation_noise needs an environment with a Box observation")


def _check_names(key: str, given: Keys, known: set[str], owner: str) -> None:
    for name in given:
        if as_word(name) not in map(as_word, known):
            hint = f"; {suggestion(name, sorted(known))}" if known else "."
            raise RsoError(f"{key}: no {owner} of this study has {name!r}{hint}")
