"""From a study's lists to its settings. A value that reaches none of them is refused."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any

from rso.compiled.plain import PlainCode
from rso.environments.catalog import Catalog
from rso.environments.task import Task
from rso.errors import RsoError, Unsuited, suggestion
from rso.keys import MAX_TRIALS, Part, as_word, text_of_sizes
from rso.learners.learner import Budget, Learner
from rso.learners.setting import DEFAULT, LEARNERS, Setting
from rso.operators import catalog
from rso.operators.catalog import Family
from rso.studies.config import NARROWS, Config
from rso.studies.grid import KEYS, values_of
from rso.studies.naming import plain_name
from rso.studies.points import Point, distinct, drawn
from rso.tuning.space import Range, Space, combinations, corners, count, keys_of

# These apply wherever their part is, but a setting may hold them in another form: spelt out,
# scaled, or shortened for a quick look.
_NORMALISED = {"environment", "environment_kwargs", "reset_options", "learner", "operator"}
_NORMALISED |= {"learning_starts", "target_every", "train_every", *Budget.declared()}

Place = str  # where a key is written: "" in the study itself, or `variants[2].` and the like

Keys = Mapping[str, Any]

_TRAINING = {"train_episodes", "train_steps"}  # each replaces the other


@dataclass
class Usage:
    """Keeps track of the values that have been written, and of those that have taken effect."""

    written: dict[tuple[Place, str, str], Any] = field(default_factory=dict)
    offered: set[tuple[Place, str]] = field(default_factory=set)  # no other place replaces them
    used: set[tuple[Place, str, str]] = field(default_factory=set)

    def write(self, place: Place, keys: Mapping[str, Any]) -> None:
        for key in keys:
            values = (value for value in corners(values_of(key, keys)) if value is not None)
            self.written |= {(place, key, repr(value)): value for value in values}

    def note(self, places: Mapping[str, Place], given: Mapping[str, Any], setting: Setting) -> None:
        """Note which of the `given` values a setting has kept."""
        kept = {key: value for key, value in given.items() if _keeps(setting, key, value)}
        if setting.operator:
            kept["beta"] = setting.operator.beta
        self.used.update((places[key], key, repr(kept[key])) for key in kept.keys() & places.keys())

    def check(self, settings: Sequence[Setting]) -> None:
        learners = {type(each.learner) for each in settings}
        for (place, key, text), value in self.written.items():
            if (place, key) not in self.offered:
                raise RsoError(
                    f"{place}{key} changes no setting, as every variant or method has its own. "
                    "Change it there."
                )
            if key == "params":
                known = {name for s in settings if s.operator for name in s.operator.params}
                _check_names(key, value, known, "operator")
            elif key == "physics":
                known = {name for each in settings for name in each.task.loaded.constants}
                _check_names(key, value, known, "compiled environment")
            elif reason := _why_idle(key, (place, key, text) in self.used, learners):
                shown = text_of_sizes(value) if isinstance(value, tuple) else value
                raise RsoError(f"{place}{key}: {shown} changes no setting, as {reason}. Remove it.")


def _keeps(setting: Setting, key: str, value: Any) -> bool:
    if key == "bounds":
        return not setting.task.loaded.is_discrete
    if key == "actions":  # a Box of integers gets one level for each, however many were asked for
        return setting.task.actions is not None
    part = setting.task if key in setting.task.declared() else setting.learner
    if key not in part.declared():
        return False
    kept = getattr(part, key, getattr(part, f"{key}_", None))
    if isinstance(value, tuple) and kept:  # one size can stand for every dimension
        return any(ours == theirs for ours, theirs in zip(kept, cycle(value)))
    return value in (kept, part.declared()[key].default)


def _why_idle(key: str, is_used: bool, learners: set[type[Learner]]) -> str | None:
    owners = [learner for learner in LEARNERS.values() if learner in KEYS[key].fields]
    if owners and learners.isdisjoint(owners):
        return "it needs " + " or ".join(f"`learner: {owner.name}`" for owner in owners)
    if key == "operator" and not any(learner.takes_operator for learner in learners):
        return "no learner here takes an operator"
    if is_used or key in _NORMALISED:
        return None
    needs = (part.needs()[key] for part in KEYS[key].fields if key in part.needs())
    reasons = (f"it needs {each.condition}" for each in needs)
    return next(reasons, "it does not apply beside this study's other keys")


def _check_names(key: str, given: Iterable[str], known: set[str], owner: str) -> None:
    for name in given:
        if as_word(name) not in map(as_word, known):
            hint = f"; {suggestion(name, sorted(known))}" if known else "."
            raise RsoError(f"{key}: no {owner} of this study has {name!r}{hint}")


@dataclass
class Expansion:
    """Loads each operator and environment once, so that a run sees one version of their files."""

    config: Config
    folders: Sequence[str] = ()  # where files are looked for, after the folder of their config
    environments: Catalog = field(default_factory=Catalog)
    functions: dict[tuple[str, str | None], PlainCode] = field(default_factory=dict)
    # By study, and then by operator and learner: why `all` leaves an operator out.
    left_out: dict[str, dict[tuple[str, str], str]] = field(default_factory=dict)

    def settings(self, name: str) -> list[Setting]:
        """List the distinct settings of a study that follows up no other."""
        points, size = self.points(name), self.config.studies[name].search
        return distinct(drawn(points, size) if size else points)

    def points(self, name: str) -> list[Point]:
        """Spell out the grid of a study that follows up no other. A range gives its two ends."""
        study, usage = self.config.studies[name], Usage()
        self._check_size_of_grid(name)
        usage.write("", study.given)
        points: list[Point] = []
        for grid, (place, changes) in zip(study.grids, study.changes.items(), strict=True):
            usage.write(place, {key: grid[key] for key in changes if key in grid})
            places = {key: place if key in changes else "" for key in grid}
            is_held_out = place.startswith("held_out")
            for learner in grid.get("learner", [DEFAULT.name]):
                of_learner = self._of_learner(name, grid, LEARNERS[learner], places, usage)
                points += [point._replace(is_held_out=is_held_out) for point in of_learner]
        usage.check(distinct(points))
        self._check_that_any_can_learn(points)
        return points

    def _check_size_of_grid(self, name: str) -> None:
        """Refuse a grid that is too large, before any setting is made."""
        study = self.config.studies[name]
        size = sum(self._count(name, grid) for grid in study.grids)
        if not (study.search or study.tune):
            self.check_size(name, size)
        elif size > MAX_TRIALS:
            raise RsoError(f"its grid has {size:,} settings, and the limit is {MAX_TRIALS:,}")

    def narrowed(self, name: str, points: Sequence[Point]) -> list[Point]:
        """Keep the points of a follow-up's parent that have the methods and tasks that it names."""

        def word(value: Any) -> str:
            return as_word(plain_name(str(value)))

        given, kept = self.config.studies[name].given, list(points)
        for key in (key for key in NARROWS if key in given and given[key] != [catalog.ALL]):
            known = {word(value): value for each in points if (value := each.setting.keys.get(key))}
            for value in given[key]:
                if word(value) not in known:
                    hint = suggestion(value, known.values())
                    raise RsoError(f"{key} = {value!r}: its parent has no such {key}; {hint}")
            wanted = set(map(word, given[key]))
            kept = [each for each in kept if word(each.setting.keys.get(key)) in wanted]
        if not kept:
            raise RsoError("no setting of its parent has all that it names")
        return kept

    def changed(self, name: str, points: Sequence[Point]) -> list[Point]:
        """Make points of a follow-up's parent anew, with the keys that the follow-up changes."""
        given, usage = self.config.studies[name].given, Usage()
        grid = {key: value for key, value in given.items() if key not in NARROWS}
        if not grid:
            return [point._replace(parent=point) for point in points]
        axes = _axes(Task, grid) | _axes(Budget, grid)
        if count(axes) * len(distinct(points)) > MAX_TRIALS:
            raise RsoError(f"it could have more than {MAX_TRIALS:,} settings")
        usage.write("", grid)
        usage.offered |= {("", key) for key in grid}
        replaced = _TRAINING if _TRAINING & grid.keys() else set()
        changed = []
        for point, changes in itertools.product(points, combinations(axes)):
            keys = {k: v for k, v in point.given.items() if k not in replaced} | changes
            setting = replace(point.space, task=self._task(keys, point.folders)).setting(keys)
            usage.note(dict.fromkeys(grid, ""), changes, setting)
            changed.append(point._replace(setting=setting, given=keys, parent=point))
        usage.check(distinct(changed))
        self._check_that_any_can_learn(changed)
        return changed

    def check_size(self, name: str, settings: int) -> None:
        if (trials := settings * self.config.looks(name)[-1]) > MAX_TRIALS:
            raise RsoError(
                f"it has {trials:,} trials ({settings:,} settings), and the limit is "
                f"{MAX_TRIALS:,}. Split it into several studies; they share their trials."
            )

    def _check_that_any_can_learn(self, points: Sequence[Point]) -> None:
        """Refuse a study if no setting of it can learn. Beside others, such a one only loses."""
        settings = [point.setting for point in points if self.config.scale >= 1]
        reasons = (each.learner.why_it_cannot_learn(each.task, each.budget) for each in settings)
        if (first := next(reasons, None)) and all(reasons):
            raise RsoError(first)

    def _of_learner(
        self, name: str, grid: Keys, kind: type[Learner], places: Mapping[str, Place], usage: Usage
    ) -> Iterator[Point]:
        study = self.config.studies[name]
        folders = self._folders(study.folder)
        methods = list(self._methods(name, grid)) if kind.takes_operator else [(None, {})]
        usage.offered |= {
            (places[key], key)
            for key in grid
            if any(key not in method_keys for _, method_keys in methods)
        }
        tasks = [(keys, self._task(keys, folders)) for keys in combinations(_axes(Task, grid))]
        for (of_task, task), (operators, method_keys) in itertools.product(tasks, methods):
            method = str(operators and operators.name)
            axes = {**(operators.axes if operators else {}), **_axes(kind, {**grid, **method_keys})}
            space = Space(task, kind, operators, axes | _axes(Budget, grid), self.config.scale)
            method_places, points = dict.fromkeys(method_keys, f"operators.{method}."), []
            for keys in space.corners():
                try:
                    _check_that_it_applies(space, method_keys, is_tuned=bool(study.tune))
                    points.append(
                        Point(space.setting(keys), keys | of_task, space, method_keys, folders)
                    )
                except RsoError as reason:
                    # With `all`, a method's own keys may also clash with those of the study.
                    is_unsuited = isinstance(reason, Unsuited) or method_keys
                    if not (is_unsuited and operators) or method in grid["operator"]:
                        raise
                    self.left_out.setdefault(name, {}).setdefault((method, kind.name), str(reason))
                    if study.tune:  # whose search could draw this very combination
                        points.clear()
                        break
            for point in points:
                usage.note({**places, **method_places}, point.given, point.setting)
            for key, place in method_places.items() if points else ():
                usage.write(place, {key: method_keys[key]})
                usage.offered.add((place, key))
            yield from points

    def _task(self, keys: Keys, folders: Sequence[str]) -> Task:
        task = Task.of(keys_of(Task, keys))
        return task.resolved(self.environments.environment(task.request(folders)))

    def _methods(self, study: str, grid: Keys) -> Iterator[tuple[Family | None, Keys]]:
        """Yield each method's operator, with the learner's keys that it sets."""
        for name in self.config.spelt_out(study, grid["operator"]):
            method = self.config.method(study, name)
            if (key := (method.target, method.folder)) not in self.functions:
                self.functions[key] = catalog.load(key[0], self._folders(method.folder))
            keys = {**grid, **method.given}
            yield catalog.family(name, method, self.functions[key], keys), method.given

    def _folders(self, first: str | None) -> list[str]:
        return [first, *self.folders] if first else list(self.folders)

    def _count(self, study: str, grid: Keys) -> int:
        """Count a grid's settings without making them. Some may turn out alike."""
        total = 0
        for kind in (LEARNERS[name] for name in grid.get("learner", [DEFAULT.name])):
            methods = self._methods(study, grid) if kind.takes_operator else [(None, {})]
            for operators, method_keys in methods:
                of_operator = count(operators.axes) if operators else 1
                total += of_operator * count(_axes(kind, {**grid, **method_keys}))
        return total * count(_axes(Task, grid)) * count(_axes(Budget, grid))


def _check_that_it_applies(space: Space, own_keys: Keys, is_tuned: bool) -> None:
    """Refuse a method whose own keys its learner lacks, and a range that nothing searches."""
    method = f"operator {space.operators.name}: " if space.operators else ""
    for key in own_keys.keys() - space.learner.declared().keys():
        raise Unsuited(f"{method}learner {space.learner.name} has no key {key}")
    for key, values in () if is_tuned else space.axes.items():
        for given in (value for value in values if isinstance(value, Range)):
            raise Unsuited(f"{method}{key} = {given} is a range, which needs `tune: true`")


def _axes(part: type[Part], grid: Keys) -> dict[str, list[Any]]:
    axes = {key: values_of(key, grid) for key in keys_of(part, grid)}
    if "physics" in axes:
        axes["physics"] = [each for physics in axes["physics"] for each in _spelt_out(physics)]
    return axes


def _spelt_out(physics: Keys) -> Iterator[dict[str, Any]]:
    axes = {key: value if isinstance(value, list) else [value] for key, value in physics.items()}
    if not 1 <= count(axes) <= MAX_TRIALS:
        raise RsoError(f"physics makes {count(axes):,} settings; give from 1 to {MAX_TRIALS:,}")
    return combinations(axes)
