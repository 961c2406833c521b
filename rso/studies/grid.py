"""The keys of a study and of a method. They are gathered from the parts that declare them."""

from collections.abc import Iterable, Iterator, Mapping
from types import NoneType
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BeforeValidator, Field, create_model, field_validator
from pydantic.fields import FieldInfo

from rso.environments.task import Task
from rso.keys import UNSWEPT, Arguments, Needs, Part, Section, Sweep, Word
from rso.learners.learner import Budget
from rso.learners.setting import DEFAULT, LEARNERS
from rso.operators.catalog import Definition, in_long_form
from rso.operators.operator import BetaOrNumber, Operator
from rso.tuning.space import OrRange


class Choice(Part):
    learner: Word[Literal[tuple(LEARNERS)]] = DEFAULT.name  # type: ignore[valid-type]
    """How values or a policy are stored and learned. Each learner has keys of its own."""


PARTS: tuple[type[Part], ...] = (Task, Choice, Operator, *LEARNERS.values(), Budget)


class Key(NamedTuple):
    """One key, as each part that has it declares it."""

    fields: dict[type[Part], FieldInfo]

    @property
    def first(self) -> FieldInfo:
        return next(iter(self.fields.values()))

    @property
    def is_swept(self) -> bool:
        return UNSWEPT not in self.first.metadata

    @property
    def may_be_tuned(self) -> bool:
        return not {Task, Choice, Budget} & self.fields.keys()

    @property
    def may_be_null(self) -> bool:
        """Then null stands for the default. Elsewhere it is more likely a value left out."""
        of_every_learner = len(self.fields) == len(LEARNERS)  # each has a default of its own
        return NoneType in get_args(self.first.annotation) or of_every_learner

    @property
    def may_list_null(self) -> bool:
        """Where no other value spells the default, a list may hold null, as `[null, 10]` does."""
        return self.first.default is None and Operator not in self.fields


KEYS = {
    key: Key({part: part.declared()[key] for part in PARTS if key in part.declared()})
    for key in dict.fromkeys(key for part in PARTS for key in part.declared())
}


def meaning(key: str) -> str:
    """Return a key's docstring. A learner that only changes its default has none of its own."""
    bases = (base for part in KEYS[key].fields for base in part.__mro__ if issubclass(base, Part))
    fields = (base.declared().get(key) for base in bases)
    return next(field.description for field in fields if field and field.description)


def values_of(key: str, grid: Mapping[str, Any]) -> list[Any]:
    """List the values that a grid gives to a key. A range is the only value of its list."""
    return grid[key] if KEYS[key].is_swept else [grid[key]]


def _fields(names: Iterable[str]) -> Iterator[tuple[str, Any]]:
    for name in names:
        key = KEYS[name]
        checks = [each for each in key.first.metadata if not isinstance(each, str | Needs)]
        kind: Any = without_none(key.first.annotation)
        kind = Annotated[kind, *checks] if checks else kind
        if name == "params":
            kind = dict[str, Sweep[Annotated[Any, OrRange()]]]
        if key.is_swept:
            if key.first.annotation != Arguments:  # whose mappings are a user's own
                kind = Annotated[kind, OrRange(is_allowed=key.may_be_tuned)]
            kind = kind | None if key.may_list_null else kind
            kind = Sweep[kind]
        kind = kind | None if key.may_be_null else kind
        yield name, (kind, Field(None, description=meaning(name)))


def without_none(annotation: Any) -> Any:
    arguments = get_args(annotation)
    return arguments[0] if NoneType in arguments else annotation


class _Grid(Section):
    """Keys that make up a setting. A list is swept, and a grid is the product of its lists."""

    @field_validator("bins", "tiles", mode="before", check_fields=False)
    @classmethod
    def _sweep_or_dimensions(cls, bins: Any) -> Any:
        if isinstance(bins, list) and 1 < len(set(map(str, bins))) < len(bins):
            raise ValueError("a list is swept; for a number in each dimension write 6x6x12x12")
        return bins

    @field_validator("hidden", mode="before", check_fields=False)
    @classmethod
    def _sweep_or_layers(cls, hidden: Any) -> Any:
        if isinstance(hidden, list) and len(set(map(str, hidden))) < len(hidden):
            raise ValueError("a list is swept; for several layers write 64x64")
        return hidden

    @property
    def given(self) -> dict[str, Any]:
        """The keys of a setting that it sets."""
        keys = (key for key in KEYS if key in self.model_fields_set)
        return {key: value for key in keys if (value := getattr(self, key)) is not None}


Grid: Any = create_model("Grid", __base__=_Grid, __doc__=_Grid.__doc__, **dict(_fields(KEYS)))

OF_LEARNERS = [key for key in KEYS if any(key in each.declared() for each in LEARNERS.values())]
LearnerGrid: Any = create_model("LearnerGrid", __base__=_Grid, **dict(_fields(OF_LEARNERS)))


class Method(LearnerGrid, Definition):
    """Your own operator or a built-in one, with its β, its parameters and a learner's keys."""

    beta: Sweep[Annotated[BetaOrNumber, OrRange()]] | None = None
    """The β passed to the function. A list is swept. A built-in target has a default."""
    params: dict[str, Sweep[Annotated[Any, OrRange()]]] = {}
    """Values for the function's own arguments. A list is swept."""

    @property
    def given(self) -> dict[str, Any]:
        """The learner's keys that it sets."""
        return {key: value for key, value in super().given.items() if key in OF_LEARNERS}


MethodOrTarget = Annotated[
    Method, BeforeValidator(in_long_form, json_schema_input_type=str | Method)
]
