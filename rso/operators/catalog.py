"""Operators by name: the built-in ones, and those that a config defines."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from types import FunctionType
from typing import Annotated, Any

from pydantic import BeforeValidator, field_validator

from rso.errors import RsoError, suggestion
from rso.keys import Section, Sweep, as_word
from rso.operators import rules
from rso.operators.beta import Beta, BetaOrNumber
from rso.operators.operator import SUPPLIED, Operator
from rso.usercode.activity import concerning
from rso.usercode.functions import File, arguments_of, constants_of
from rso.usercode.isolation import find
from rso.usercode.plain_code import PlainCode


@dataclass(frozen=True)
class BuiltIn:
    function: Callable[..., float]
    beta: Beta | None = None
    positive: tuple[str, ...] = ()  # parameters that must be above zero
    assumes: Mapping[str, str] = field(default_factory=dict)  # of the learner's keys


_REMEDY = "give it a default, or a value under `params`."
_UP_TO_TWO = Beta(uniform=(0, 2))

BUILT_IN = {
    "bellman": BuiltIn(rules.bellman),
    "consistent": BuiltIn(rules.consistent),
    "rso": BuiltIn(rules.rso, _UP_TO_TWO),
    "rso_stochastic": BuiltIn(rules.rso, _UP_TO_TWO),
    "rso_deterministic": BuiltIn(rules.rso, Beta.constant(1)),
    "advantage": BuiltIn(rules.rso, Beta.constant(0.9)),
    "persistent_advantage": BuiltIn(rules.persistent_advantage, Beta.constant(0.9)),
    "clipped_advantage": BuiltIn(rules.clipped_advantage, Beta.constant(0.8)),
    "munchausen": BuiltIn(rules.munchausen, positive=("tau",)),
    "mellowmax": BuiltIn(rules.mellowmax, positive=("omega",)),
    "sarsa": BuiltIn(rules.sarsa),
    "expected_sarsa": BuiltIn(rules.expected_sarsa, assumes={"exploration": "uniform"}),
}

# The papers' reports rely on these. A user's definition of any other name takes its place.
RESERVED = {"bellman", "consistent", "rso", "rso_stochastic", "rso_deterministic"}

ALL = "all"  # in place of an operator's name
DISTINCT = [name for name in BUILT_IN if name != "rso"]  # which is `rso_stochastic` again


class Definition(Section):
    """An operator of your own, or a built-in one with another β or other parameters."""

    target: str
    """`file.py:function`, or the name of a built-in operator."""
    beta: BetaOrNumber | None = None
    """The β passed to the function. A built-in target keeps its own unless this is set."""
    params: dict[str, Sweep[Any]] = {}
    """Values for the function's own arguments. A list is swept."""
    folder: str | None = None
    """Where its file is looked for first. By default, beside the config that names it."""

    @field_validator("target")
    @classmethod
    def _known_target(cls, target: str) -> str:
        if match := re.fullmatch(r"([\w./~][\w./\\ -]*\.py)\s*::?\s*(\w+)", target.strip()):
            file = Path(match[1].replace("\\", "/")).as_posix()
            return f"{file}:{match[2]}"
        if as_word(target) not in BUILT_IN:
            hint = suggestion(as_word(target), BUILT_IN)
            raise ValueError(f"must be file.py:function or a built-in operator; {hint}")
        return as_word(target)


def in_long_form(definition: Any) -> Any:
    return {"target": definition} if isinstance(definition, str) else definition


DefinitionOrTarget = Annotated[
    Definition, BeforeValidator(in_long_form, json_schema_input_type=str | Definition)
]


def load(target: str, folders: Sequence[str]) -> PlainCode:
    if target in BUILT_IN:
        return at_hand(BUILT_IN[target].function)
    file, name = target.rsplit(":", 1)
    with concerning(f"operator {target}"):
        return PlainCode.load(partial(_from_file, name), find(file, folders), folders)


def at_hand(function: Callable[..., float]) -> PlainCode:
    function = getattr(function, "py_func", function)
    if not isinstance(function, FunctionType):
        raise RsoError(
            "it must be a plain function. Give its parameters as keys, not by `partial`."
        )
    return PlainCode.load(partial(_as_given, function))


def _from_file(name: str, file: File) -> dict[str, Any]:
    return {"function": file.function(name)}


def _as_given(function: Callable[..., float], file: File) -> dict[str, Any]:
    return {"function": function}


def parameters_of(code: PlainCode) -> dict[str, str]:
    """A function's own arguments, by their names in lower case."""
    names = arguments_of(code.values["function"])
    return {as_word(name): name for name in names if name not in SUPPLIED}


def variations(
    name: str,
    definition: Definition,
    code: PlainCode,
    betas: Sequence[Beta] = (),
    params: Mapping[str, Sequence[Any]] | None = None,
) -> Iterator[Operator]:
    """The operator with each β and parameter. A study's `betas` and `params` replace its own."""
    target, function = definition.target, code.values["function"]
    built_in = BUILT_IN.get(target) or BuiltIn(function)
    with concerning(f"operator {target}"):
        beta, own = arguments_of(function).get("beta"), parameters_of(code)
        if definition.beta and not beta:
            raise RsoError(f"beta = {definition.beta}: it takes no β")
        for key in definition.params:
            if as_word(key) not in own:
                raise RsoError(f"it has no parameter {key!r}; {suggestion(key, own.values())}")
        swept = {
            as_word(key): v for key, v in [*definition.params.items(), *(params or {}).items()]
        }
        swept = {own[key]: values for key, values in swept.items() if key in own}
        default = beta and isinstance(beta.default, int | float) and Beta.constant(beta.default)
        usual = definition.beta or built_in.beta or default or None
        for each, *values in product(betas if beta and betas else [usual], *swept.values()):
            given = dict(zip(swept, values, strict=True))
            constants = constants_of(function, SUPPLIED, given, _REMEDY)
            for key in built_in.positive:
                if constants[key] <= 0:
                    raise RsoError(f"{key} = {constants[key]:g}: must be greater than 0")
            yield Operator.model_construct(
                operator=name,
                target=target,
                beta=each,
                params=constants,
                code=code,
                is_rso=built_in.function is rules.rso,
                assumes=built_in.assumes,
            )


def single(name: str, definition: Definition, code: PlainCode | None = None) -> Operator:
    """An operator outside a study, where nothing is swept."""
    code = code or load(definition.target, [str(Path.cwd())])
    found = list(variations(name, definition, code))
    if len(found) > 1:
        raise RsoError("give one value for each parameter, not a list")
    return found[0]
