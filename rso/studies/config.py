"""The config, as a typed model. It also generates workflow/schemas/config.schema.json."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from rso.environments.task import Task
from rso.errors import RsoError, suggestion
from rso.keys import (
    OPT_IN,
    Count,
    Name,
    Number,
    OperatorName,
    Rate,
    Section,
    Seeds,
    Share,
    Spread,
    Word,
    as_word,
    explain,
)
from rso.learners.budget import Budget
from rso.learners.catalog import DEFAULT, LEARNERS
from rso.operators.catalog import ALL, BUILT_IN, DISTINCT, RESERVED, Definition, DefinitionOrTarget
from rso.studies.grid import KEYS, Grid
from rso.studies.naming import clash, plain_name

Definitions = dict[OperatorName, DefinitionOrTarget]

# What a follow-up may change. Any other key would undo the choice that it follows up.
CHANGES = ("max_steps", "reward_noise", "sticky_actions", "observation_noise", *Budget.declared())
_OF_A_GRID = {*KEYS, "variants", "operators", "search"} - set(CHANGES)

# key: the keys of which it needs one
_NEEDS = {
    "keep": ("best_of", "closest_of"),
    "choose_by": ("best_of",),
    "one_setting": ("best_of",),
    "margin": ("versus",),
    "max_seeds": ("versus", "claims"),
}


def _as_display_name(value: Any) -> str:
    """A spreadsheet would run a cell that starts with =, +, - or @."""
    name = str(value).strip() if isinstance(value, str | int | float) else ""
    if not (re.fullmatch(r"[^\W_].{0,59}", name) and name.isprintable()):
        raise ValueError("a display name is up to 60 characters, and starts with a letter or digit")
    return name


DisplayName = Annotated[str, BeforeValidator(_as_display_name)]


class Study(Grid):
    """A grid of settings with its seeds, or a follow-up of another study on fresh seeds."""

    seeds: Seeds | None = None
    """Replaces the top-level `seeds`. In a follow-up, only their number counts."""
    variants: list[Grid] = Field(default=[], max_length=1000)
    """A list of changes to the study. It then holds the union of those grids."""
    operators: Definitions = {}
    """Operators that are defined for this study alone."""
    folder: str | None = None
    """Where its environments' files are looked for first. By default, beside its config."""
    best_of: Name | None = None
    """Follow up each method's best settings on each task, from this study."""
    closest_of: Name | None = None
    """Follow up the settings of this study that come closest to the original paper's scores."""
    keep: Count = 1
    """How many settings a follow-up keeps for each method."""
    choose_by: Word[Literal["score", "area"]] = "score"
    """What `best_of` ranks by: the test `score`, or the `area` under the learning curve."""
    one_setting: bool = False
    """Makes `best_of` choose one setting for all tasks, in place of one for each."""
    search: Count | None = None
    """Runs only this many settings of each method on each task, drawn from its grid."""
    versus: OperatorName | None = None
    """The operator that the others are judged against."""
    margin: Spread | None = None
    """The difference in score that counts as none. By default, 2% of the score of `versus`."""
    max_seeds: Count | None = None
    """Doubles the seeds of undecided comparisons, round by round, up to this many."""
    claims: Word[Literal["replication"]] | None = None
    """In place of `versus`: `max_seeds` then serves the open claims of the `replication`."""

    @property
    def parent(self) -> str | None:
        return self.best_of or self.closest_of

    @property
    def grids(self) -> list[dict[str, Any]]:
        changes = [{key: getattr(v, key) for key in v.model_fields_set} for v in self.variants]
        return [self.model_copy(update=change).given for change in changes or [{}]]

    @property
    def operator_words(self) -> list[str]:
        return [word for grid in [self, *self.variants] for word in grid.operator or ()]

    @property
    def has_all(self) -> bool:
        return ALL in self.operator_words

    @model_validator(mode="after")
    def _complete(self) -> Self:
        for key, needed in _NEEDS.items():
            is_set = getattr(self, key) != type(self).model_fields[key].default
            if is_set and not any(getattr(self, each) for each in needed):
                raise ValueError(f"{key}: {getattr(self, key)} needs {' or '.join(needed)}")
        for first, second in (("best_of", "closest_of"), ("versus", "claims")):
            if getattr(self, first) and getattr(self, second):
                raise ValueError(f"give {first} or {second}, not both")
        if self.versus and self.keep > 1:
            raise ValueError(f"versus judges one setting of each operator, but keep is {self.keep}")
        if self.parent:
            link = "best_of" if self.best_of else "closest_of"
            if extra := self.model_fields_set & _OF_A_GRID:
                raise ValueError(
                    f"{link} takes over the settings, so remove {sorted(extra)}. "
                    f"A follow-up may change only {', '.join(CHANGES)}."
                )
            return self
        learners = {name for grid in self.grids for name in grid.get("learner", [DEFAULT.name])}
        for grid in self.grids:
            for name in grid.get("learner", [DEFAULT.name]):
                if LEARNERS[name].takes_operator and "operator" not in grid:
                    raise ValueError(f"needs an `operator`, for learner {name}")
            for key, value in grid.items():
                _check_that_it_is_used(key, value, learners)
        return self


def _check_that_it_is_used(key: str, values: Any, learners: set[str]) -> None:
    """The usual keys of a table may stay in any study, so that studies can share them."""
    owners = [name for name, learner in LEARNERS.items() if learner in KEYS[key].fields]
    field = KEYS[key].first
    harmless = DEFAULT.name in owners and (
        OPT_IN not in field.metadata or values == [field.default]
    )
    if owners and learners.isdisjoint(owners) and not harmless:
        needed = " or ".join(f"`learner: {name}`" for name in owners)
        raise ValueError(f"{key}: {values} needs {needed}")


class Orchard(Section):
    """REINFORCE's worked example, on the trajectories in config/orchard.csv."""

    alpha: Rate = 1e-4
    """The step size."""
    gamma: Share = 1.0
    """The discount."""


class Config(Section):
    """The config of an rso study folder."""

    seeds: Seeds = list(range(20))
    """A count, for seeds 0 to count − 1, or a list."""
    scale: Rate = 1.0
    """Multiplies every study's budget, for a quick look."""
    trials_per_job: Count | None = None
    """Packs trials into one job and process: 1 by default, or as the profile says."""
    operators: Definitions = {}
    """Your own operators, by name."""
    studies: dict[Name, Study] = {}
    """The studies, by name."""
    names: dict[str, DisplayName] = {}
    """How figures, tables and pages call an operator, a learner or an environment."""
    reference_scores: dict[str, tuple[Number, Number]] = {}
    """For each environment, the two scores that count as 0 and 1 in an aggregate."""
    orchard: Orchard = Orchard()
    """The worked example's step size and discount."""

    @field_validator("operators", "studies", "names", "reference_scores", mode="before")
    @classmethod
    def _may_be_empty(cls, section: Any) -> Any:
        return section or {}

    def definition(self, study: str, operator: str) -> Definition:
        """A study's own comes first. But `all` promises to run each of the top-level ones."""
        own = self.studies[study]
        defined = own.operators | self.operators if own.has_all else self.operators | own.operators
        return defined.get(operator) or Definition(target=operator)

    def spelt_out(self, study: str, operators: Iterable[str]) -> list[str]:
        """With every operator in the place of `all`."""
        every = [*DISTINCT, *self.operators, *self.studies[study].operators]
        names = (name for word in operators for name in (every if word == ALL else [word]))
        return list(dict.fromkeys(names))

    def ancestry(self, name: str) -> list[str]:
        """A study, the one that it follows up, and so on."""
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
            known = [*BUILT_IN, *self.operators, *study.operators, ALL]
            for word in study.operator_words:
                if word not in known:
                    hint = suggestion(word, known)
                    raise ValueError(f"studies.{name}.operator = {word!r}: {hint}")
            self._check_versus(name, study)
        return self

    def _check_versus(self, name: str, study: Study) -> None:
        root = self.ancestry(name)[-1]
        words = (word for grid in self.studies[root].grids for word in grid.get("operator", ()))
        operators = self.spelt_out(root, words)
        if study.versus and study.versus not in operators:
            hint = suggestion(study.versus, operators) if operators else "it has none."
            raise ValueError(
                f"studies.{name}.versus = {study.versus!r}: not one of its operators; {hint}"
            )
        if study.versus and len(operators) == 1:
            raise ValueError(f"studies.{name}.versus: it has no other operator to judge")

    @model_validator(mode="after")
    def _labels_resolve(self) -> Self:
        usual = [Task.declared()["environment"].default]
        grids = [grid for study in self.studies.values() for grid in study.grids]
        environments = {plain_name(id) for g in grids for id in g.get("environment", usual)}
        own = [name for study in self.studies.values() for name in study.operators]
        named = [*BUILT_IN, *self.operators, *own, *LEARNERS, *environments]
        for section, known in (("names", named), ("reference_scores", environments)):
            for key in getattr(self, section):
                if as_word(plain_name(key)) not in map(as_word, known):
                    hint = suggestion(key, sorted(known))
                    raise ValueError(f"{section}: no study has {key!r}; {hint}")
        for key, (zero, one) in self.reference_scores.items():
            if zero == one:
                raise ValueError(f"reference_scores.{key}: the two scores must differ")
        for study in self.studies.values():
            for key in ("operator", "learner", "environment"):
                ids = (id for grid in study.grids for id in grid.get(key, ()))
                if fault := clash(ids, self.names):
                    raise ValueError(fault)
        return self


def validate(raw: Any) -> Config:
    try:
        return Config.model_validate(raw)
    except ValidationError as error:
        raise RsoError(explain(error)) from None
