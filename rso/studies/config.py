"""The config, as a typed model. It also generates workflow/schemas/config.schema.json."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from rso.environments.task import Task
from rso.errors import RsoError, suggestion
from rso.keys import (
    Count,
    Name,
    Number,
    OperatorName,
    Rate,
    Section,
    Seeds,
    Spread,
    Sweep,
    Word,
    as_number,
    as_whole,
    as_word,
    explain,
)
from rso.learners.learner import Budget
from rso.learners.setting import DEFAULT, LEARNERS
from rso.operators.catalog import ALL, BUILT_IN, DISTINCT, RESERVED
from rso.statistics.selection import Stage
from rso.studies.grid import KEYS, Grid, Method, MethodOrTarget
from rso.studies.naming import clash, plain_name

USUAL_SEEDS, USUAL_TUNED_SEEDS = 80, 96  # of a study with `versus`, and of one with `tune`
USUAL_BUDGET, USUAL_SEARCHES = 64, 16
MAX_BUDGET, MAX_SEARCHES = 512, 1000  # the time to smooth a search grows with its cube
FIGURE_WIDTH, FIGURE_WIDTHS = 7, (3, 20)  # inches: by default, and its limits

Methods = dict[OperatorName, MethodOrTarget]

# What a follow-up may change. Any other key would undo the choice that it follows up.
CHANGES = ("max_steps", "reward_noise", "sticky_actions", "observation_noise", *Budget.declared())
NARROWS = ("operator", "learner", "environment")  # in a follow-up, these pick from its parent's
_OF_A_GRID = {*KEYS, "variants", "operators", "search", "tune", "held_out"} - {*CHANGES, *NARROWS}


class Step(NamedTuple):
    """A function that decides something for a study, as `module:name`."""

    function: str
    data_files: Mapping[str, str] = {}  # by the function's argument for each


def _as_display_name(value: Any) -> str:
    """Check a name. A spreadsheet would run a cell that starts with =, +, - or @."""
    name = str(value).strip() if isinstance(value, str | int | float) else ""
    if not (re.fullmatch(r"[^\W_].{0,59}", name) and name.isprintable()):
        raise ValueError("a display name is up to 60 characters, and starts with a letter or digit")
    return name


def _as_colour(value: Any) -> str:
    from matplotlib.colors import is_color_like, to_hex  # which is slow to import

    if not (isinstance(value, str) and is_color_like(colour := value.strip().lower())):
        raise ValueError('give a name such as teal, or a code in quotes such as "#0072B2"')
    return to_hex(colour)


def _as_budget(value: Any) -> Any:
    return USUAL_BUDGET if as_word(value) in ("true", "yes", "on") else as_whole(value)


def _false_is_none(value: Any) -> Any:
    return None if as_word(value) in ("false", "no", "off") else value


Budgets = Sweep[
    Annotated[
        int,
        Field(ge=2, le=MAX_BUDGET),
        BeforeValidator(_as_budget, json_schema_input_type=int | bool),
    ]
]
Measure = Word[Literal["score", "area", "greedy_area"]]
Colour = Annotated[str, BeforeValidator(_as_colour)]
FigureWidth = Annotated[
    float, Field(ge=FIGURE_WIDTHS[0], le=FIGURE_WIDTHS[1]), BeforeValidator(as_number)
]
DisplayName = Annotated[str, BeforeValidator(_as_display_name)]


class Study(Grid):
    """A grid of settings with its seeds, or a follow-up of another study on fresh seeds."""

    seeds: Seeds | None = None
    """A count or a list of seeds: by default 20, or 80 with `versus`, or 96 with `tune`."""
    variants: list[Grid] = Field(default=[], max_length=1000)
    """A list of mappings of keys. The study runs once with each, and they replace its own keys."""
    operators: Methods = {}
    """Methods, as under the top-level `operators`, but for this study alone."""
    folder: str | None = None
    """The folder in which to look first for environments' files. By default, that of the config."""
    tune: Annotated[Budgets | None, BeforeValidator(_false_is_none)] = None
    """The runs in one search over ranges. `true` is 64. A list gives a verdict at each budget."""
    searches: Annotated[Count, Field(le=MAX_SEARCHES)] | None = None
    """How often each method is tuned from scratch on each task. By default, 16."""
    held_out: list[Grid] = Field(default=[], max_length=1000)
    """Tasks, written like `variants`. One setting is tuned on the others, and judged here too."""
    best_of: Name | None = None
    """The name of another study. This one runs its best settings again, on fresh seeds."""
    keep: Count = 1
    """How many settings a follow-up takes, for each method on each task."""
    choose_by: Measure = "score"
    """What tuning ranks by: `score`, `area` or `greedy_area`. By default, as `judge_by`."""
    one_setting: bool = False
    """Whether tuning chooses one setting for all tasks, in place of one for each task."""
    search: Count | None = None
    """How many settings to draw from the grid, for each method on each task. By default, all."""
    versus: Sweep[OperatorName] | None = None
    """The method that the others are judged against, or a list of such with the main one first."""
    judge_by: Measure = "score"
    """What verdicts are about: the test `score`, the training curve's `area`, or `greedy_area`."""
    margin: Spread | None = None
    """The difference in score that counts as none. By default, 2% of the score of `versus`."""
    max_seeds: Count | None = None
    """The most seeds for a comparison. While it is undecided, its seeds are doubled up to this."""
    keep_episodes: bool | None = None
    """`false` stores each trial's measures and a short curve, in place of every episode."""

    # key: the keys of which it needs one
    needs: ClassVar[dict[str, tuple[str, ...]]] = {
        "keep": ("best_of",),
        "held_out": ("tune",),
        **dict.fromkeys(["choose_by", "one_setting", "searches"], ("tune", "best_of")),
        "judge_by": ("versus", "tune", "best_of"),
        **dict.fromkeys(["margin", "max_seeds"], ("versus",)),
    }

    @property
    def parent(self) -> str | None:
        return self.best_of

    @property
    def chooser(self) -> Step:
        """What writes a follow-up's chosen.csv."""
        if self.is_tuned:
            return Step("rso.reports.analysis.tables:write_recommended")
        return Step("rso.reports.analysis.tables:write_best")

    @property
    def chosen_by(self) -> str:
        return self.choose_by if "choose_by" in self.model_fields_set else self.judge_by

    @property
    def next_round(self) -> Step:
        """What decides, after a round, how many seeds each setting gets."""
        return Step("rso.reports.analysis.tables:write_next_round")

    def most_seeds(self, scale: float) -> int | None:
        return self.max_seeds

    @property
    def changes(self) -> dict[str, dict[str, Any]]:
        """What each variant and held-out task sets, by its place in the config."""

        def listed(name: str) -> dict[str, dict[str, Any]]:
            return {
                f"{name}[{index}].": {key: getattr(grid, key) for key in grid.model_fields_set}
                for index, grid in enumerate(getattr(self, name))
            }

        return (listed("variants") or {"": {}}) | listed("held_out")

    @property
    def grids(self) -> list[dict[str, Any]]:
        return [self.model_copy(update=change).given for change in self.changes.values()]

    @property
    def is_tuned(self) -> bool:
        """Whether it repeats a search, over ranges or a grid, and scores the winners."""
        return bool(self.tune or (self.best_of and self.versus))

    @property
    def budgets(self) -> list[int]:
        """The budgets of its searches. One over a grid has only 0."""
        return sorted(set(self.tune or [0]))

    @property
    def has_one_setting(self) -> bool:
        return self.one_setting or bool(self.held_out)

    @property
    def operator_words(self) -> list[str]:
        return [
            word for grid in [self, *self.variants, *self.held_out] for word in grid.operator or ()
        ]

    @property
    def has_all(self) -> bool:
        return ALL in self.operator_words

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key, needed in self.needs.items():
            is_set = getattr(self, key) != type(self).model_fields[key].default
            if is_set and not any(getattr(self, each) for each in needed):
                raise ValueError(f"{key}: {getattr(self, key)} needs {' or '.join(needed)}")
        if self.versus and self.keep > 1:
            raise ValueError(f"versus judges one setting of each operator, but keep is {self.keep}")
        if self.searches and not self.is_tuned:
            raise ValueError("searches needs `tune`, or `versus` beside `best_of`")
        if self.tune and self.search:
            raise ValueError("`search` draws from a grid. With `tune`, give that number to `tune`.")
        if self.tune and self.seeds and self.seeds != list(range(len(self.seeds))):
            raise ValueError("with `tune`, each search has seeds of its own, so give a count")
        if self.parent:
            if extra := self.model_fields_set & _OF_A_GRID:
                raise ValueError(
                    f"a follow-up takes over its parent's settings, so remove {sorted(extra)}. "
                    f"It may change only {', '.join(CHANGES)}, "
                    f"and be narrowed by {', '.join(NARROWS)}."
                )
            return self
        for grid in self.grids:
            for name in grid.get("learner", [DEFAULT.name]):
                if LEARNERS[name].takes_operator and "operator" not in grid:
                    raise ValueError(f"needs an `operator`, for learner {name}")
        return self


class Config(Section):
    """The config of an rso study folder."""

    seeds: Seeds = list(range(20))
    """A count, for seeds 0 to count − 1, or a list."""
    scale: Rate = 1.0
    """Multiplies every study's budget, for a quick look."""
    trials_per_job: Count | None = None
    """The most trials in one job. By default, only large studies and clusters pack them."""
    operators: Methods = {}
    """Your own operators and methods, by name."""
    studies: dict[Name, Study] = {}
    """The studies, by name."""
    names: dict[str, DisplayName] = {}
    """How figures, tables and pages call an operator, a learner or an environment."""
    colours: dict[OperatorName, Colour] = {}
    """The colour of a method in every figure."""
    order: list[OperatorName] = []
    """The methods that come first in every figure and table, in this order."""
    figure_width: FigureWidth = FIGURE_WIDTH
    """The width of every figure, in inches. Give that of your paper's text."""
    reference_scores: dict[str, tuple[Number, Number]] = {}
    """For each environment, the two scores that count as 0 and 1 in an aggregate."""

    @field_validator("operators", "studies", "names", "colours", "reference_scores", mode="before")
    @classmethod
    def _may_be_empty(cls, section: Any) -> Any:
        return section or {}

    def method(self, study: str, operator: str) -> Method:
        """Look up a name. A study's own comes first, but `all` runs each top-level one."""
        own = self.studies[study]
        defined = own.operators | self.operators if own.has_all else self.operators | own.operators
        return defined.get(operator) or Method(target=operator)

    def spelt_out(self, study: str, operators: Iterable[str]) -> list[str]:
        """List operators, with every one in the place of `all`."""
        every = [*DISTINCT, *self.operators, *self.studies[study].operators]
        names = (name for word in operators for name in (every if word == ALL else [word]))
        return list(dict.fromkeys(names))

    def ancestry(self, name: str) -> list[str]:
        """List a study, the one that it follows up, and so on."""
        line = [name]
        while parent := self.studies[line[-1]].parent:
            if parent not in self.studies:
                hint = suggestion(parent, self.studies)
                raise ValueError(f"studies.{line[-1]} follows up {parent!r}; {hint}")
            if parent in line:
                raise ValueError(f"studies.{name} follows up {parent!r}, in a circle")
            line.append(parent)
        return line

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        for defined in (self.operators, *(study.operators for study in self.studies.values())):
            for name in defined.keys() & {*RESERVED, ALL}:
                raise ValueError(f"operators.{name}: that name is built in; choose another")
        for name, study in self.studies.items():
            self.ancestry(name)
            known = [*BUILT_IN, *self.operators, *study.operators, ALL]
            for word in () if study.parent else study.operator_words:
                if word not in known:
                    hint = suggestion(word, known)
                    raise ValueError(f"studies.{name}.operator = {word!r}: {hint}")
        return self

    def check(self, name: str) -> None:
        """Refuse what depends on other entries of the config.

        This waits until a study is needed, so that no study can get in the way of another.
        """
        study, line = self.studies[name], self.ancestry(name)
        grids = self.studies[line[-1]].grids
        ids = {key: [id for grid in grids for id in grid.get(key, ())] for key in NARROWS}
        ids["operator"] = operators = self.spelt_out(line[-1], ids["operator"])
        for fault in filter(None, (clash(each, self.names) for each in ids.values())):
            raise RsoError(fault)
        for each in (self.studies[follow_up] for follow_up in line[:-1]):
            if each.operator and not each.has_all:
                operators = [id for id in operators if id in each.operator]
        for baseline in set(study.versus or ()).difference(operators):
            hint = suggestion(baseline, operators) if operators else "it has none."
            raise RsoError(f"versus = {baseline!r}: not one of its operators; {hint}")
        if study.versus and len(operators) == 1:
            raise RsoError("versus: it has no other operator to judge")
        for key, measure, where in (
            ("judge_by", study.judge_by, line),
            ("choose_by", study.chosen_by, line[1:] or line),
        ):
            grids = [grid for each in where for grid in self.studies[each].grids]
            if measure == "greedy_area" and not any(grid.get("snapshots") for grid in grids):
                raise RsoError(f"{key}: greedy_area needs `snapshots` in {where[0]}")
        seeds = len(self.seeds_of(name))
        if study.versus and study.max_seeds not in (None, seeds) and len(self.looks(name)) == 1:
            raise RsoError(
                f"max_seeds = {study.max_seeds}: it starts with {seeds} seeds, and each round "
                f"doubles them. Give at least {2 * seeds}, or fewer `seeds`."
            )

    def stage(self, name: str) -> Stage:
        """Describe how a follow-up picks from its parent."""
        study = self.studies[name]
        seeds = len(self.seeds_of(str(study.parent)))
        return Stage(seeds, study.keep, study.chosen_by, study.one_setting)

    def seeds_of(self, name: str) -> list[int]:
        """List the seeds of the first look. A follow-up's come after all of its parent's."""
        study = self.studies[name]
        usual = USUAL_TUNED_SEEDS if study.tune else USUAL_SEEDS
        seeds = study.seeds or (list(range(usual)) if study.versus or study.tune else self.seeds)
        if not study.parent:
            return seeds
        first = max(self.possible_seeds(study.parent)) + 1
        return list(range(first, first + len(seeds)))

    def possible_seeds(self, name: str) -> list[int]:
        """List the seeds of the first look, and then those that later looks can add."""
        seeds = self.seeds_of(name)
        added = self.looks(name)[-1] - len(seeds)
        return [*seeds, *range(max(seeds) + 1, max(seeds) + 1 + added)]

    def looks(self, name: str) -> list[int]:
        """List the numbers of seeds at which a study tries its verdicts.

        They only double, so that raising `max_seeds` adds looks and never moves one.
        """
        if self.studies[name].is_tuned:
            return [count * self.runs_of_a_winner(name) for count in self.searches(name)]
        return [len(self.seeds_of(name)) * factor for factor in self._doublings(name)]

    def searches(self, name: str) -> list[int]:
        """List a tuned study's number of searches at each look."""
        first = self.studies[name].searches or min(USUAL_SEARCHES, len(self.seeds_of(name)))
        return [first * factor for factor in self._doublings(name)]

    def runs_of_a_winner(self, name: str) -> int:
        """Share a tuned study's seeds equally among its searches, rounding up."""
        return math.ceil(len(self.seeds_of(name)) / self.searches(name)[0])

    def _doublings(self, name: str) -> list[int]:
        most = (self.studies[name].most_seeds(self.scale) or 0) // len(self.seeds_of(name))
        return [2**power for power in range(max(1, most.bit_length()))]

    def is_short(self, name: str) -> bool:
        """Tell whether a study does without its episodes. A follow-up does as its parent."""
        study = self.studies[name]
        if study.keep_episodes is not None:
            return not study.keep_episodes
        return bool(study.tune or (study.parent and self.is_short(study.parent)))

    def swept_budgets(self, name: str) -> list[str]:
        """List the budget's keys that a follow-up or `tune` sweeps. They are part of its tasks."""
        if (study := self.studies[name]).tune:
            values = defaultdict(set)
            for grid, key in itertools.product(study.grids, Budget.declared()):
                values[key, str(grid.get("environment")), str(grid.get("learner"))].update(
                    grid.get(key, [None])
                )
            return list(dict.fromkeys(key for (key, *_), own in values.items() if len(own) > 1))
        grids = [self.studies[each].given for each in self.ancestry(name)[:-1]]
        latest = {key: values for grid in reversed(grids) for key, values in grid.items()}
        return [key for key in Budget.declared() if len(latest.get(key, ())) > 1]

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        usual = [Task.declared()["environment"].default]
        grids = [grid for study in self.studies.values() for grid in study.grids]
        environments = {plain_name(id) for g in grids for id in g.get("environment", usual)}
        for key, (zero, one) in self.reference_scores.items():
            if as_word(plain_name(key)) not in map(as_word, environments):
                hint = suggestion(key, sorted(environments))
                raise ValueError(f"reference_scores: no study has {key!r}; {hint}")
            if zero == one:
                raise ValueError(f"reference_scores.{key}: the two scores must differ")
        return self


def validate(raw: Any, model: type[Config] = Config) -> Config:
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        raise RsoError(explain(error)) from None
