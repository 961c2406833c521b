"""Field types that read values as people type them, and as YAML and `--config` deliver them."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from rso.errors import suggestion

DECAY_ON = 0.999
MAX_TRIALS = 100_000

T = TypeVar("T")


def as_number(value: Any) -> float:
    if isinstance(value, str) and "," in value:
        raise ValueError("write a number with a point, as 0.1, and a list as [0.1, 0.3]")
    with suppress(TypeError, ValueError, OverflowError):
        if not isinstance(value, bool) and math.isfinite(number := float(value)):
            return number + 0.0  # −0.0 is 0.0
    raise ValueError("must be a finite number")


def as_whole(value: Any) -> int:
    number = as_number(value)
    if not number.is_integer():
        raise ValueError("must be a whole number")
    return int(number)


def as_word(value: Any) -> str:
    return re.sub(r"[\s-]+", "_", str(value).strip().lower())


def as_name(value: Any) -> str:
    """A name that is safe in any path, command, page or table."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}", name := str(value).strip()):
        raise ValueError("a name is up to 64 letters, digits, _ and -, and starts with no _ or -")
    return name


def as_choice(value: Any, choices: Iterable[str]) -> str:
    if (word := as_word(value)) not in choices:
        raise ValueError(suggestion(word, choices))
    return word


def one_of(literal: Any) -> BeforeValidator:
    return BeforeValidator(lambda value: as_choice(value, get_args(literal)))


def text_of(number: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(float(number)).removesuffix(".0")


def _as_decay(value: Any) -> float:
    # YAML reads the paper's own words, on and off, as booleans.
    if as_word(value) in ("on", "true", "yes"):
        return DECAY_ON
    return 1.0 if as_word(value) in ("off", "false", "no") else as_number(value)


def _as_initial_q(value: Any) -> float | str:
    with suppress(ValueError):
        return as_number(value)
    try:
        return as_choice(value, ("first_reward", "random"))
    except ValueError as error:
        raise ValueError(f"must be a finite number or a word; {error}") from None


def _as_bins(value: Any) -> tuple[int, ...]:
    parts = value if isinstance(value, list | tuple) else re.split("[xX×]", str(value))
    bins = tuple(map(as_whole, parts))
    if min(bins, default=0) < 1:
        raise ValueError("must be at least 1")
    return bins


def _as_bounds(value: Any) -> tuple[float, float] | None:
    if value is None or as_word(value) in ("null", "none", "~"):
        return None
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError("give [low, high], or null to keep the default, for each dimension")
    low, high = map(as_number, value)
    if low >= high:
        raise ValueError("low must be below high")
    return low, high


def _as_seeds(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return sorted(set(map(as_whole, value)))
    if not 1 <= (count := as_whole(value)) <= MAX_TRIALS:
        raise ValueError(f"must be a list of seeds, or a count from 1 to {MAX_TRIALS:,}")
    return list(range(count))


def _as_argument(value: Any) -> Any:
    """Nested `--config` values arrive as text, where "false" would count as true."""
    if isinstance(value, dict):
        return {str(key): _as_argument(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_argument(item) for item in value]
    if isinstance(value, str):
        for parse in (int, as_number):
            with suppress(ValueError):
                return parse(value)
        return {"true": True, "false": False, "null": None}.get(value.lower(), value)
    return value


class _OneOrMany:
    """Tells the JSON schema that a single value stands for a list of one."""

    def __get_pydantic_json_schema__(self, core: Any, handler: Any) -> dict[str, Any]:
        many = handler(core)
        return {"anyOf": [many["items"], many]}


Sweep = Annotated[
    list[T],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
    _OneOrMany(),
]
Number = Annotated[float, BeforeValidator(as_number)]
Share = Annotated[float, Field(ge=0, le=1), BeforeValidator(as_number)]
Rate = Annotated[float, Field(gt=0, le=1), BeforeValidator(as_number)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(as_number)]
Count = Annotated[int, Field(ge=1, le=1_000_000), BeforeValidator(as_whole)]
Name = Annotated[str, BeforeValidator(as_name)]
OperatorName = Annotated[str, BeforeValidator(lambda value: as_name(as_word(value)))]
Decay = Annotated[
    float, Field(gt=0, le=1), BeforeValidator(_as_decay, json_schema_input_type=float | bool | str)
]
InitialQ = Annotated[float | str, BeforeValidator(_as_initial_q)]
Bins = Annotated[
    tuple[int, ...], BeforeValidator(_as_bins, json_schema_input_type=int | str | list[int])
]
Bounds = Annotated[tuple[float, float] | None, BeforeValidator(_as_bounds)]
Seeds = Annotated[
    list[Annotated[int, Field(ge=0, lt=2**32)]],
    Field(min_length=1),
    BeforeValidator(_as_seeds, json_schema_input_type=int | list[int]),
]
Arguments = Annotated[dict[str, Any], BeforeValidator(_as_argument)]


class Section(BaseModel):
    """A mapping in the config: keys in any letter case, and no unknown ones."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if isinstance(given, cls):
            return given
        if not isinstance(given, dict):
            raise ValueError("must be a mapping of keys to values")
        known: dict[str, Any] = {}
        for key, value in given.items():
            if (word := as_word(key)) not in cls.model_fields:
                hint = suggestion(word, cls.model_fields)
                raise ValueError(f"unknown key {key!r} (set to {value!r}); {hint}")
            known[word] = value  # the last wins, so that `--config seeds=` overrides `Seeds:`
        return known
