"""The config, as a typed model. It also generates workflow/schemas/config.schema.json."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from rso.config.beta import BetaOrNumber
from rso.config.operators import BUILT_IN, Operator, OperatorOrTarget
from rso.config.values import (
    Arguments,
    Bins,
    Bounds,
    Count,
    Decay,
    InitialQ,
    Name,
    OperatorName,
    Rate,
    Section,
    Seeds,
    Share,
    Sweep,
    one_of,
)
from rso.errors import RsoError, suggestion

SWITCHES = ("gap_term", "exploration", "cells", "initial_q", "terminal")
PROTOCOLS: dict[str, dict[str, Any]] = {
    name: dict(zip(SWITCHES, values, strict=True))
    for name, values in {
        "published": ("outside", "perturb", "aliased", "first_reward", "bootstrap"),
        "printed": ("inside", "uniform", "distinct", "first_reward", "bootstrap"),
        "textbook": ("outside", "uniform", "distinct", 0.0, "zero"),
    }.items()
}
REINFORCE_KEYS = ("features", "baseline", "baseline_alpha")

Learner = Literal["q_learning", "reinforce"]
Protocol = Literal["published", "printed", "textbook"]
GapTerm = Literal["outside", "inside"]
Exploration = Literal["uniform", "perturb"]
Cells = Literal["distinct", "aliased"]
Terminal = Literal["zero", "bootstrap"]
Schedule = Literal["constant", "linear", "robbins_monro"]
Features = Literal["state_action", "action", "state"]


class Grid(Section):
    """Keys that make up a setting. A list is swept, and a grid is the product of its lists."""

    environment: Sweep[str] = ["MountainCar-v0"]
    """A gymnasium id, or `module:Name-v0` for your own."""
    environment_kwargs: Sweep[Arguments] = [{}]
    """Keyword arguments for `gymnasium.make`."""
    learner: Sweep[Annotated[Learner, one_of(Learner)]] = ["q_learning"]
    """Tabular Q-learning with an operator, or REINFORCE."""
    operator: Sweep[OperatorName] | None = None
    """A built-in operator, or one named under `operators`."""
    beta: Sweep[BetaOrNumber] | None = None
    """Replaces the β of every operator that takes one."""
    protocol: Sweep[Annotated[Protocol, one_of(Protocol)]] = ["textbook"]
    """Sets the five switches below, except those that the study sets itself."""
    gap_term: Sweep[Annotated[GapTerm, one_of(GapTerm)]] | None = None
    """`inside` multiplies β by γ, as the replication's equation 3 does."""
    exploration: Sweep[Annotated[Exploration, one_of(Exploration)]] | None = None
    """With probability ε, take any action, or the best after perturbing the values."""
    cells: Sweep[Annotated[Cells, one_of(Cells)]] | None = None
    """`aliased` lets cells share a row when their bin numbers join to the same digits."""
    initial_q: Sweep[InitialQ] | None = None
    """A number, `first_reward`, or `random` for U(−0.01, 0.01)."""
    terminal: Sweep[Annotated[Terminal, one_of(Terminal)]] | None = None
    """Whether the value of a terminal state counts as zero or is read from the table."""
    epsilon: Sweep[Share] = [0.1]
    """The probability of exploring in a training step."""
    epsilon_decay: Sweep[Decay] = [1.0]
    """Multiplies ε at the start of each training episode. `on` is 0.999, and `off` is 1."""
    alpha: Sweep[Rate] | None = None
    """The learning rate: 0.5 by default, or 0.0001 for REINFORCE."""
    alpha_decay: Sweep[Decay] = [1.0]
    """Multiplies α at the start of each training episode."""
    alpha_schedule: Sweep[Annotated[Schedule, one_of(Schedule)]] = ["constant"]
    """Besides its decay, α can fall linearly to zero, or with each entry's visits."""
    alpha_power: Sweep[Rate] = [0.6]
    """Under `robbins_monro`, the n-th update of an entry uses α / n to this power."""
    gamma: Sweep[Share] | None = None
    """The discount in training: 0.9 by default, or 1 for REINFORCE. Scores are undiscounted."""
    bins: Sweep[Bins] | None = None
    """Bins in every dimension, or per dimension as `6x6x12x12`. The environment has a default."""
    bounds: list[Bounds] | None = None
    """[low, high] for each dimension, or null to keep its default. Never swept."""
    features: Sweep[Annotated[Features, one_of(Features)]] = ["state_action"]
    """What REINFORCE's action preferences are linear in."""
    baseline: Sweep[bool] = [False]
    """Whether REINFORCE subtracts a learned state value from the return."""
    baseline_alpha: Sweep[Rate] = [0.1]
    """The baseline's learning rate, for an episode's mean error."""
    train_episodes: Sweep[Count] = [10_000]
    """Episodes of learning."""
    test_episodes: Sweep[Count] = [1000]
    """Episodes after learning, which give the score."""
    max_steps: Sweep[Count] | None = None
    """The time limit of an episode: the environment's own by default, or 1,000 if it has none."""
    keep_table: Sweep[bool] = [False]
    """Also store each trial's Q-table, or REINFORCE's θ."""

    @field_validator("environment")
    @classmethod
    def _plain_ids(cls, ids: list[str]) -> list[str]:
        if not all(re.fullmatch(r"\w[\w./:-]{0,99}", id.strip(), re.ASCII) for id in ids):
            raise ValueError("must be an id such as CartPole-v1 or module:Name-v0")
        return [id.strip() for id in ids]

    @field_validator("bins", mode="before")
    @classmethod
    def _sweep_or_dimensions(cls, bins: Any) -> Any:
        if isinstance(bins, list) and 1 < len(set(map(str, bins))) < len(bins):
            raise ValueError("a list is swept; for bins per dimension write 6x6x12x12")
        return bins


class Study(Grid):
    """A grid of settings with its seeds, or a follow-up of another study on fresh seeds."""

    seeds: Seeds | None = None
    """Replaces the top-level `seeds`. In a follow-up, only their number counts."""
    variants: list[Grid] = Field(default=[], max_length=1000)
    """Each variant changes some keys of the study, which is then the union of their grids."""
    best_of: Name | None = None
    """Follow up each operator's best settings in this study."""
    closest_of: Name | None = None
    """Follow up the settings in this study that come closest to the original paper's scores."""
    keep: Count = 1
    """How many settings a follow-up keeps for each operator."""

    @property
    def parent(self) -> str | None:
        return self.best_of or self.closest_of

    @property
    def grids(self) -> list[Grid]:
        changes = [{key: getattr(v, key) for key in v.model_fields_set} for v in self.variants]
        return [self.model_copy(update=change) for change in changes] or [self]

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.parent:
            link = "best_of" if self.best_of else "closest_of"
            if extra := self.model_fields_set - {link, "keep", "seeds"}:
                raise ValueError(f"{link} takes over the settings, so remove {sorted(extra)}")
            return self
        if "keep" in self.model_fields_set:
            raise ValueError(f"keep: {self.keep} needs best_of or closest_of")
        for grid in self.grids:
            if "q_learning" in grid.learner and not grid.operator:
                raise ValueError("needs an `operator`, or `learner: reinforce`")
            if "reinforce" in grid.learner and "robbins_monro" in grid.alpha_schedule:
                raise ValueError("alpha_schedule: robbins_monro needs a table, unlike reinforce")
            for key in grid.model_fields_set.intersection(REINFORCE_KEYS):
                if "reinforce" not in grid.learner:
                    raise ValueError(f"{key}: {getattr(grid, key)} needs `learner: reinforce`")
        return self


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
    """Multiplies every study's episodes, for a quick look."""
    trials_per_job: Count | None = None
    """Packs trials into one job and process: 1 by default, or as the profile says."""
    operators: dict[OperatorName, OperatorOrTarget] = {}
    """Your own operators, by name."""
    studies: dict[Name, Study] = {}
    """The studies, by name."""
    orchard: Orchard = Orchard()
    """The worked example's step size and discount."""

    @field_validator("operators", "studies", mode="before")
    @classmethod
    def _may_be_empty(cls, section: Any) -> Any:
        return section or {}

    def operator(self, name: str) -> Operator:
        return self.operators.get(name) or Operator(target=name)

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        for name, operator in self.operators.items():
            if name in BUILT_IN:
                raise ValueError(f"operators.{name}: that name is built in; choose another")
            if operator.beta and not operator.beta_in():
                raise ValueError(f"operators.{name}.beta = {operator.beta}: its target takes no β")
        known = [*BUILT_IN, *self.operators]
        for name, study in self.studies.items():
            for word in {word for grid in study.grids for word in grid.operator or ()}:
                if word not in known:
                    hint = suggestion(word, known)
                    raise ValueError(f"studies.{name}.operator = {word!r}: {hint}")
            self._check_ancestry(name)
        return self

    def _check_ancestry(self, name: str) -> None:
        line = [name]
        while parent := self.studies[line[-1]].parent:
            if parent not in self.studies:
                hint = suggestion(parent, self.studies)
                raise ValueError(f"studies.{line[-1]} follows up {parent!r}; {hint}")
            if parent in line:
                raise ValueError(f"studies.{name} follows up {parent!r}, in a circle")
            line.append(parent)


def validate(raw: Any) -> Config:
    try:
        return Config.model_validate(raw)
    except ValidationError as error:
        raise RsoError(explain(error)) from None


def explain(error: ValidationError) -> str:
    """One line for each fault, with its key and value."""
    lines = []
    for fault in error.errors():
        key = ".".join(part for part in fault["loc"] if isinstance(part, str) and part != "[key]")
        value = "" if isinstance(fault["input"], dict) else f" = {fault['input']!r:.80}"
        problem = fault["msg"].removeprefix("Value error, ").replace("Input should", "must")
        problem = "needs at least one value" if fault["type"] == "too_short" else problem
        lines.append(f"{key}{value}: {problem}" if key else problem)
    return "\n".join(dict.fromkeys(lines))
