"""Operators by name: the built-in ones, and those that a config defines."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

from pydantic import field_validator

from rso.compiled.plain import PlainCode
from rso.errors import RsoError, suggestion
from rso.keys import Section, Sweep, as_word
from rso.operators import rules
from rso.operators.operator import Beta, BetaOrNumber, Operator
from rso.operators.transition import OPTIONAL, PARTS
from rso.usercode.activity import error_context
from rso.usercode.functions import File, arguments_of, by_own_names, constants_of
from rso.usercode.isolation import find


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
    "placebo": BuiltIn(rules.placebo),
}

# The papers' reports rely on these. A user's definition of any other name takes its place.
RESERVED = {"bellman", "consistent", "rso", "rso_stochastic", "rso_deterministic"}

PARAM = "params."  # begins the name of an axis that is a parameter
ALL = "all"  # in place of an operator's name
# `rso` is `rso_stochastic` again, and `placebo` is `bellman`.
DISTINCT = [name for name in BUILT_IN if name not in ("rso", "placebo")]


class Definition(Section):
    """An operator of your own, or a built-in one with another β or other parameters."""

    target: str
    """`file.py:function`, or the name of a built-in operator."""
    beta: Sweep[BetaOrNumber] | None = None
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
    """Read a bare `file.py:function` as a definition with that target."""
    return {"target": definition} if isinstance(definition, str) else definition


def load(target: str, folders: Sequence[str]) -> PlainCode:
    """Load a built-in operator, or `file.py:function` from the first folder that has the file."""
    if target in BUILT_IN:
        return of_function(BUILT_IN[target].function)
    file, name = target.rsplit(":", 1)
    with error_context(f"operator {target}"):
        return PlainCode.load(partial(_from_file, name), find(file, folders), folders)


def of_function(function: Callable[..., float]) -> PlainCode:
    """Take the code of a function that is in memory already, as in a notebook."""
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


def parameters_of(code: PlainCode) -> list[str]:
    """List the arguments of a function that `params` can set."""
    names = arguments_of(code.values["function"])
    return [name for name in names if name in OPTIONAL or name not in PARTS]


@dataclass(frozen=True)
class Family:
    """An operator whose β and parameters are still open.

    Attributes:
        axes: The values that the config gives to `beta`, and to each `params.<name>`.
    """

    name: str
    target: str
    code: PlainCode
    axes: Mapping[str, Sequence[Any]]

    def at(self, values: Mapping[str, Any]) -> Operator:
        """Make the operator at one value of each axis. Other parameters keep their defaults."""
        function = self.code.values["function"]
        built_in = BUILT_IN.get(self.target) or BuiltIn(function)
        given = {k.removeprefix(PARAM): v for k, v in values.items() if k.startswith(PARAM)}
        with error_context(f"operator {self.target}"):
            params = constants_of(function, _supplied(function, given), given, _REMEDY)
            for key in built_in.positive:
                if params[key] <= 0:
                    raise RsoError(f"{key} = {params[key]:g}: must be greater than 0")
        return Operator.model_construct(
            operator=self.name,
            target=self.target,
            beta=values.get("beta") or _usual_beta(function, built_in),
            params=params,
            code=self.code,
            is_rso=built_in.function is rules.rso,
            assumes=built_in.assumes,
        )


def family(name: str, definition: Definition, code: PlainCode, study: Mapping[str, Any]) -> Family:
    """Check an operator against its definition, and against the keys that a study sets.

    The study's `beta` and `params` replace the definition's.
    """
    function = code.values["function"]
    with error_context(f"operator {definition.target}"):
        names = parameters_of(code)
        for key in definition.params:
            if as_word(key) not in map(as_word, names):
                raise RsoError(f"it has no parameter {key!r}; {suggestion(key, names)}")
        given = by_own_names(definition.params, names)
        given |= by_own_names(study.get("params", {}), names)
        _refuse_ambiguous_defaults(function, _supplied(function, given), given, study)
        takes_beta = "beta" in arguments_of(function)
        if definition.beta and not takes_beta:
            raise RsoError(f"beta = {definition.beta[0]}: it takes no β")
    betas = takes_beta and (study.get("beta") or definition.beta)
    axes = ({"beta": betas} if betas else {}) | {PARAM + key: given[key] for key in given}
    return Family(name, definition.target, code, axes)


def _supplied(function: FunctionType, given: Collection[str]) -> list[str]:
    """List the parts of a transition whose names the operator has not taken for parameters."""
    its_parameters = {*given, *_with_defaults(function)}
    return [name for name in PARTS if not (name in OPTIONAL and name in its_parameters)]


def _with_defaults(function: FunctionType) -> dict[str, Any]:
    arguments = arguments_of(function).values()
    return {each.name: each.default for each in arguments if each.default is not each.empty}


def _refuse_ambiguous_defaults(
    function: FunctionType, supplied: Collection[str], given: Collection[str], keys: Collection[str]
) -> None:
    for name, default in _with_defaults(function).items():
        if name in supplied and name != "beta":  # whose default is the operator's usual β
            raise RsoError(
                f"the learner supplies `{name}`, so its default {default!r} would never be used. "
                "Remove the default, or rename the argument if it is your own."
            )
        if name in keys and name not in supplied and name not in given:
            raise RsoError(
                f"`{name}` is both its parameter and a key that is set here, and the key would "
                f"not reach it. Give the parameter its value, as in params: {{{name}: {default}}}, "
                "or rename it."
            )


def _usual_beta(function: FunctionType, built_in: BuiltIn) -> Beta | None:
    default = _with_defaults(function).get("beta")
    return built_in.beta or (Beta.constant(default) if isinstance(default, int | float) else None)


def single(name: str, definition: Definition, code: PlainCode | None = None) -> Operator:
    """Make an operator outside a study, where nothing is swept."""
    code = code or load(definition.target, [str(Path.cwd())])
    operators = family(name, definition, code, {})
    if any(len(values) > 1 for values in operators.axes.values()):
        raise RsoError("give one value for each parameter, not a list")
    return operators.at({key: value for key, (value,) in operators.axes.items()})
