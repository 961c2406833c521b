"""The config, as a typed model. It also generates workflow/schemas/config.schema.json."""

from typing import Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from rso.errors import RsoError, suggestion
from rso.keys import OPT_IN, Count, Name, OperatorName, Rate, Section, Seeds, Share, explain
from rso.learners.catalog import DEFAULT, LEARNERS
from rso.operators.catalog import BUILT_IN, Definition, DefinitionOrTarget
from rso.studies.grid import KEYS, Grid

Definitions = dict[OperatorName, DefinitionOrTarget]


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

    @property
    def parent(self) -> str | None:
        return self.best_of or self.closest_of

    @property
    def grids(self) -> list[dict[str, Any]]:
        changes = [{key: getattr(v, key) for key in v.model_fields_set} for v in self.variants]
        return [self.model_copy(update=change).given for change in changes or [{}]]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.parent:
            link = "best_of" if self.best_of else "closest_of"
            if extra := self.model_fields_set - {link, "keep", "seeds", "folder"}:
                raise ValueError(f"{link} takes over the settings, so remove {sorted(extra)}")
            return self
        if "keep" in self.model_fields_set:
            raise ValueError(f"keep: {self.keep} needs best_of or closest_of")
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
    orchard: Orchard = Orchard()
    """The worked example's step size and discount."""

    @field_validator("operators", "studies", mode="before")
    @classmethod
    def _may_be_empty(cls, section: Any) -> Any:
        return section or {}

    def definition(self, study: str, operator: str) -> Definition:
        defined = self.operators | self.studies[study].operators
        return defined.get(operator) or Definition(target=operator)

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
            for name in defined.keys() & BUILT_IN.keys():
                raise ValueError(f"operators.{name}: that name is built in; choose another")
        for name, study in self.studies.items():
            known = [*BUILT_IN, *self.operators, *study.operators]
            for word in {word for grid in study.grids for word in grid.get("operator", ())}:
                if word not in known:
                    hint = suggestion(word, known)
                    raise ValueError(f"studies.{name}.operator = {word!r}: {hint}")
            self.ancestry(name)
        return self


def validate(raw: Any) -> Config:
    try:
        return Config.model_validate(raw)
    except ValidationError as error:
        raise RsoError(explain(error)) from None
