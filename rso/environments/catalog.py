"""Environments by name: built in, declared in a user's file, or known to gymnasium.

docs/environments.md describes what a file declares.
"""

from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from functools import partial
from importlib import import_module
from numbers import Real
from types import FunctionType
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from rso.compiled.identity import identity_of
from rso.compiled.plain import PlainCode, refuse_disabled_compiler
from rso.environments.dynamics import SUPPLIED, Dynamics
from rso.environments.environment import DEFAULT_MAX_STEPS, Dimension, Environment, Request
from rso.environments.table import Table, available_in, outcomes_of, starts_of
from rso.errors import RsoError, suggestion
from rso.keys import Bins, Count, Positive, Word, as_whole, explain, text_of_mapping
from rso.usercode.activity import error_context, wrapping_errors
from rso.usercode.functions import File, arguments_of, by_own_names, constants_of
from rso.usercode.isolation import find
from rso.usercode.workers import in_a_fresh_process

# id: its module in rso.environments.built_in
BUILT_IN = {
    "MountainCar-v0": "mountain_car",
    "Acrobot-v1": "acrobot",
    "CartPole-v1": "cart_pole",
    "ShortCorridor-v0": "short_corridor",
    "MaximisationBias-v0": "maximisation_bias",
}
# An id may be typed in any letter case, and without its version, as gymnasium allows.
_SPELLINGS = {each.lower(): id for id in BUILT_IN for each in (id, id.partition("-v")[0])}

# Compiling takes minutes for a few hundred, and NumPy gives a table at most 64 axes.
MAX_COMPILED_DIMENSIONS = 60


class Catalog:
    """Loads each environment once, so that a run sees one version of its files."""

    def __init__(self, run: Callable[..., Any] = in_a_fresh_process) -> None:
        self._run = run  # runs a function that makes a gymnasium environment
        self._codes: dict[object, PlainCode] = {}
        self._found: dict[str, Environment] = {}

    def environment(self, request: Request) -> Environment:
        """Find the environment that a study asks for."""
        refuse_disabled_compiler()
        if (key := text_of_mapping(request._asdict())) not in self._found:
            with error_context(f"environment {request.name}"):
                self._found[key] = self._describe(request)
        return self._found[key]

    def _describe(self, request: Request) -> Environment:
        name = _SPELLINGS.get(request.name.lower(), request.name)
        request = request._replace(name=name)
        if name.endswith(".py") or (name in BUILT_IN and not request.kwargs):
            return from_declarations(request, self._code(request))
        compiled_twin = None
        if name in BUILT_IN:
            compiled_twin = from_declarations(Request(name), self._code(request))
            if request.physics:
                raise RsoError("`physics` needs the compiled dynamics; drop `environment_kwargs`")

        from rso.environments.adapter import from_gymnasium  # most studies need no gymnasium

        return from_gymnasium(request, self._run, compiled_twin)

    def _code(self, request: Request) -> PlainCode:
        name, folders = request.name, request.folders
        if (key := (name, folders)) not in self._codes:
            self._codes[key] = (
                PlainCode.load(partial(_built_in, name))
                if name in BUILT_IN
                else PlainCode.load(_in_file, find(name, folders), folders)
            )
        return self._codes[key]


def _built_in(name: str, file: File) -> dict[str, Any]:
    return declared(vars(import_module(f"rso.environments.built_in.{BUILT_IN[name]}")))


def _in_file(file: File) -> dict[str, Any]:
    return declared(file.names)


def _as_dimensions(value: Any) -> list[Dimension]:
    def dimension(entry: Any) -> Dimension:
        match entry:
            case Real() if as_whole(entry) >= 1:
                return Dimension.discrete(as_whole(entry))
            case [Real() as low, Real() as high] if float(low) < float(high):  # maybe infinite
                return Dimension(float(low), float(high))
        raise ValueError("give each dimension's number of values, or a low and a higher end")

    entries = value if isinstance(value, list | tuple) else [value]
    if len(entries) > MAX_COMPILED_DIMENSIONS:
        raise ValueError(
            f"it has {len(entries):,} dimensions, and a compiled environment may have "
            f"{MAX_COMPILED_DIMENSIONS}. Write a larger one for gymnasium."
        )
    return list(map(dimension, entries))


class _Defaults(BaseModel, defer_build=True):
    """What any file may declare."""

    max_steps: Count = DEFAULT_MAX_STEPS
    score: Word[Literal["return", "steps"]] = "return"
    bins: Bins | None = None
    seconds_per_step: Positive = 1e-8


class _SpacesAndDefaults(_Defaults):
    """What a file of functions declares. A table shows its spaces by its shape."""

    actions: Annotated[Count, Field(ge=2)]
    observations: Annotated[list[Any], Field(min_length=1), BeforeValidator(_as_dimensions)]


def declared(names: Mapping[str, Any]) -> dict[str, Any]:
    """Pick the declarations out of a module's names, which may be in capitals."""
    found = {}
    for key in (*SUPPLIED, *_SpacesAndDefaults.model_fields, "transitions", "start"):
        for spelling in (key.upper(), key):
            if spelling in names:
                found[key] = names[spelling]
    for key, kind in (("max_steps", int), ("score", str)):  # misspelt, they would be ignored
        alike = [name.lower() for name, value in names.items() if isinstance(value, kind)]
        if key not in found and (near := get_close_matches(key, alike, n=1, cutoff=0.85)):
            raise RsoError(f"it defines `{near[0]}`; did you mean `{key}`?")
    if "transitions" in found and "step" not in found:
        outcomes = outcomes_of(found["transitions"])
        table = {"outcomes": outcomes, "starts": starts_of(found.get("start"), len(outcomes))}
        return table | {key: found[key] for key in _Defaults.model_fields if key in found}
    if not {"reset", "step"} <= found.keys():
        raise RsoError(
            "the file must define `reset` and `step`, or `transitions` and `start`. "
            "Name a gymnasium environment as module:Name-v0."
        )
    return {key: getattr(value, "py_func", value) for key, value in found.items() if key != "start"}


def from_declarations(request: Request, code: PlainCode) -> Environment:
    """Describe the environment that a file declares, with the constants that a study gives."""
    origin = {"id": request.name, "files": code.files, "check": code.check_that_it_repeats}
    if "outcomes" in code.values:
        return _table(request, code, origin)
    return _dynamics(request, code, origin)


def _table(request: Request, code: PlainCode, origin: dict[str, Any]) -> Table:
    if request.kwargs or request.reset_options:
        raise RsoError("a table takes no `environment_kwargs` and no `reset_options`")
    outcomes, starts = code.values["outcomes"], code.values["starts"]
    states, actions, _ = outcomes.shape
    return Table(
        **origin,
        **_validated(_Defaults, code.values),
        actions=actions,
        dimensions=(Dimension.discrete(states),),
        ragged=bool(available_in(outcomes).min() < actions),
        fingerprint=identity_of(outcomes, starts)[:16],
        outcomes=outcomes,
        starts=starts,
    )


def _dynamics(request: Request, code: PlainCode, origin: dict[str, Any]) -> Dynamics:
    values = code.values
    defaults = _constants(values, {})
    of_reset = [name for name in arguments_of(values["reset"]) if name not in SUPPLIED["reset"]]
    _check_names(request.kwargs, defaults)
    _check_names(request.reset_options, of_reset)
    physics = by_own_names(request.physics, defaults)
    constants = _constants(values, {**request.kwargs, **request.reset_options, **physics})

    if callable(observations := values.get("observations")):  # its bounds follow the constants
        with wrapping_errors():
            named = arguments_of(observations).keys() & constants.keys()
            arguments = {name: constants[name] for name in named}
            values = {**values, "observations": observations(**arguments)}
    fields = _validated(_SpacesAndDefaults, values)
    dimensions = tuple(fields.pop("observations"))
    return Dynamics(
        **origin,
        **fields,
        dimensions=dimensions,
        ragged="available" in values,
        constants=constants,
        physics={name: constants[name] for name in physics if constants[name] != defaults[name]},
        fingerprint=identity_of(code.fingerprint, defaults, fields["actions"], dimensions)[:16],
        code=code,
    )


def _check_names(given: Mapping[str, Any], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise RsoError(f"it has no argument {name!r}; {suggestion(name, known)}")


def _constants(values: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Give each of the functions' own arguments its value. Those of one name are one constant."""
    constants: dict[str, Any] = {}
    for name in [name for name in SUPPLIED if name in values]:
        if not isinstance(values[name], FunctionType):
            raise RsoError(f"`{name}` must be a function")
        with error_context(f"`{name}`"):
            own = constants_of(values[name], SUPPLIED[name], given, "give it a default.")
        for key, value in own.items():
            if constants.setdefault(key, value) != value:
                raise RsoError(f"`{key}` has two defaults, {constants[key]} and {value}")
    return constants


def _validated(model: type[_Defaults], values: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return dict(model.model_validate(values))
    except ValidationError as error:
        message = explain(error).replace("Field required", "the file must define it")
        raise RsoError(message) from None
