"""Plain Python functions: held as they were fingerprinted, and compiled with all that they call."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from inspect import isfunction
from numbers import Real
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, Self

import numba
import numpy as np

from rso.compiled import overloads  # noqa: F401
from rso.compiled.identity import (
    Description,
    Indescribable,
    Parts,
    globals_of,
    is_from_a_library,
    members_of,
    names_in,
)
from rso.compiled.internals import COUNTING_REFERENCES, Decorated, undecorated
from rso.compiled.kernels import INLINE, from_source, inline_with_arrays
from rso.errors import RsoError
from rso.usercode import fingerprint
from rso.usercode.functions import File, arguments_of, run_file, signature_of

Pick = Callable[[File], Mapping[str, Any]]  # takes what is needed from a file

_held: dict[str, Mapping[str, Any]] = {}

# Unlike the loop, such a function may allocate, as `sorted(q)` does.
# It would inherit `fastmath` from a caller, and then no longer round as Python does.
_OPTIONS = INLINE | COUNTING_REFERENCES | {"boundscheck": True, "fastmath": False}


@dataclass(frozen=True)
class PlainCode:
    """In this process, trials run what was loaded, whatever happens to the file afterwards.

    It can be sent to another process, which runs the file again and refuses it if it differs.
    """

    fingerprint: str  # of its functions, without their defaults
    key: str  # of all that it holds
    path: str | None  # None for code that is at hand, as rso's own is
    pick: Pick = field(compare=False)
    folders: Sequence[str] = field(compare=False)
    files: Mapping[str, str] = field(compare=False)  # all that loading it used, with fingerprints
    numbers: np.ndarray = field(compare=False, repr=False)  # all that its functions reach
    indescribable: str | None = field(compare=False)  # what keeps it from ever being reused

    @classmethod
    def load(cls, pick: Pick, path: str | None = None, folders: Sequence[str] = ()) -> Self:
        refuse_disabled_compiler()
        file = run_file(path, folders) if path else File.none()
        values = pick(file)
        functions = {name: value for name, value in values.items() if isfunction(value)}
        rest = {name: value for name, value in values.items() if name not in functions}
        description, indescribable = _BySource(file, list(functions.values())), None
        try:
            code, constants = description.digest(functions)[:16], description.digest(rest)
        except Indescribable as error:
            code, constants, indescribable = secrets.token_hex(8), "", str(error)
        key = fingerprint.digest([code, constants, repr(list(map(_signature, functions.values())))])
        _held[key] = values  # in a notebook, the globals of an earlier namesake may have changed
        numbers = np.concatenate([np.zeros(0), *map(np.ravel, description.numbers if path else ())])
        files = fingerprint.of_files(file.watch)
        return cls(code, key, path, pick, folders, files, numbers, indescribable)

    @property
    def values(self) -> Mapping[str, Any]:
        """What was picked from the file. In another process, the file is run again for it."""
        if self.key not in _held and (again := self._again()) != self:
            if not self._has_the_files_and_numbers_of(again):
                raise RsoError("its code was edited during this run. Run again.")
            _held[self.key] = _held[again.key]
        return _held[self.key]

    def _has_the_files_and_numbers_of(self, other: Self) -> bool:
        """Allow for rounding, as another CPU gives other last digits for `np.exp(0.3)`."""
        if other.files != self.files or other.numbers.shape != self.numbers.shape:
            return False
        return np.allclose(other.numbers, self.numbers, rtol=1e-5, atol=1e-12, equal_nan=True)

    def check_that_it_repeats(self) -> None:
        if not self.path or self in _repeating:
            return
        first, second = self._again(), self._again()
        if first != second and not (
            self.indescribable and first._has_the_files_and_numbers_of(second)
        ):
            raise RsoError(
                "its constants differ each time that its file loads. "
                "If it draws them at random, give that generator a seed."
            )
        _repeating.add(self)

    def _again(self) -> Self:
        return self.load(self.pick, self.path, self.folders)


_repeating: set[PlainCode] = set()


class _BySource(Description):
    """Describes functions by their source, so that comments and Python's version do not count.

    The defaults of `entry_points` are part of a setting, and not of its code.
    """

    def __init__(self, file: File, entry_points: Sequence[FunctionType]) -> None:
        super().__init__()
        self._watch, self._entry_points = file.watch, entry_points

    def code(self, code: CodeType) -> Parts:
        definition = fingerprint.definition_of(code, self._watch)
        return iter([definition]) if definition else super().code(code)

    def follows(self, function: FunctionType) -> bool:
        return not is_from_a_library(function)

    def defaults(self, function: FunctionType) -> Any:
        return None if function in self._entry_points else super().defaults(function)


def _signature(function: FunctionType) -> list[tuple[Any, bool]]:
    """Return each argument's default, and whether it is marked as a whole number."""
    arguments = signature_of(function, follow_wrapped=False).parameters.values()
    return [(each.default, each.annotation in (int, "int")) for each in arguments]


def refuse_disabled_compiler() -> None:
    if numba.config.DISABLE_JIT:
        raise RsoError(
            "NUMBA_DISABLE_JIT is set, but rso's loop runs only compiled. Unset it. To run an "
            "operator as plain Python, use `rso.run(operator, debug=True)`."
        )


def compiled(function: Callable[..., Any]) -> Any:
    """Copy a function for compiled code to call. The function and its module stay as they are."""
    return _Copier(compiles=True).copy(function, frozenset())


def interpreted(function: Callable[..., Any]) -> Any:
    """Copy a function for Python to run. Its `@njit` helpers are compiled afresh, with checks."""
    return _Copier(compiles=False).copy(function, frozenset())


def reached_by(function: FunctionType) -> list[FunctionType]:
    """List a function, and the plain functions that it calls."""
    copier = _Copier(compiles=False)
    copier.copy(function, frozenset())
    return [each for each in copier.copies if isinstance(each, FunctionType)]


def called_by_name(function: FunctionType, offered: str, constants: Sequence[str]) -> Any:
    """Compile `call(<offered>, constants)`, which passes on the arguments that `function` names.

    Arguments that it does not name cost nothing, as the compiler drops their computation.
    """
    places = {name: f"constants[{index}]" for index, name in enumerate(constants)}
    places |= {name: name for name in offered.split(", ")}  # `reset` may have a constant `state`
    passed = ", ".join(places[name] for name in arguments_of(function))
    source = f"def call({offered}, constants): return function({passed})"
    return inline_with_arrays(from_source(source, function=compiled(function)))


class _Copier:
    """Copies a function and all that it reaches, in the forms that numba can take."""

    def __init__(self, compiles: bool) -> None:
        self.compiles = compiles
        self.copies: dict[Any, Any] = {}

    def copy(self, value: Any, attributes: frozenset[str]) -> Any:
        """Copy a value. Of a module, only the members among `attributes` are needed."""
        if (helper := undecorated(value)) and helper.decorator != "intrinsic":
            return self._decorated(value, helper) if self.compiles else compiled(value)
        if isinstance(value, FunctionType) and not is_from_a_library(value):
            return self._plain(value)
        if isinstance(value, np.ndarray):  # numba would read a large one where it lies
            return value.copy("K")
        if isinstance(value, tuple) and hasattr(value, "_make"):
            return value._make(self.copy(item, attributes) for item in value)
        if type(value) in (tuple, list, set, frozenset):
            items = [self.copy(item, attributes) for item in value]
            return _as_constant(type(value), items) if self.compiles else type(value)(items)
        if (members := members_of(value, attributes)) is not None:
            return self._module(value, members, attributes)
        return value

    def _module(self, original: Any, members: dict[str, Any], attributes: frozenset[str]) -> Any:
        if (key := (id(original), attributes)) not in self.copies:
            self.copies[key] = ModuleType(getattr(original, "__name__", type(original).__name__))
            for name, member in members.items():
                setattr(self.copies[key], name, self.copy(member, attributes))
        return self.copies[key]

    def _plain(self, function: FunctionType) -> Any:
        if function not in self.copies:
            bare = self._without_surroundings(function)
            # It is listed before its helpers are copied, as they may call it in turn.
            self.copies[function] = numba.njit(bare, **_OPTIONS) if self.compiles else bare
            self._copy_surroundings(function, bare)
        return self.copies[function]

    def _decorated(self, original: Any, helper: Decorated) -> Any:
        """Decorate a helper anew. The user's own may be stale, and checks no index."""
        if id(original) not in self.copies:
            bare = self._without_surroundings(helper.function)
            decorate = getattr(numba, helper.decorator)(**helper.options | {"boundscheck": True})
            copy = self.copies[id(original)] = decorate(bare)
            self._copy_surroundings(helper.function, bare)
            for signature in helper.signatures:
                (copy.add if helper.decorator == "vectorize" else copy.compile)(signature)
            if helper.signatures:
                copy.disable_compile()
        return self.copies[id(original)]

    def _without_surroundings(self, function: FunctionType) -> FunctionType:
        """Copy a function's code and defaults, with empty globals and an empty closure."""
        code = function.__code__
        cells = tuple(CellType() for _ in code.co_freevars)
        # NumPy imports its array methods at their first call, through the caller's builtins.
        scope = {"__name__": __name__, "__builtins__": __builtins__}
        bare = FunctionType(code, scope, None, function.__defaults__, cells)
        bare.__kwdefaults__ = function.__kwdefaults__
        return _by_position(bare) if self.compiles else bare

    def _copy_surroundings(self, function: FunctionType, bare: FunctionType) -> None:
        attributes = names_in(function.__code__).attributes
        for name, value in globals_of(function).items():
            bare.__globals__[name] = self.copy(value, attributes)
        for cell, theirs in zip(bare.__closure__ or (), function.__closure__ or (), strict=True):
            cell.cell_contents = self.copy(theirs.cell_contents, attributes)


def _as_constant(kind: type, items: list[Any]) -> Any:
    """Turn a list or a set into what numba takes as a constant: an array, or a tuple."""
    are_numbers = all(isinstance(item, Real) and not isinstance(item, Enum) for item in items)
    return np.array(items) if kind is list and are_numbers else tuple(items)


def _by_position(function: FunctionType) -> FunctionType:
    """Turn a function's keyword-only arguments into ordinary ones, as numba needs."""
    code = function.__code__
    count = code.co_argcount + code.co_kwonlyargcount
    # Defaults belong to the last arguments, so a required one among these needs a stand-in.
    given = function.__kwdefaults__ or {}
    last = [given.get(name) for name in code.co_varnames[code.co_argcount : count]]
    function.__code__ = code.replace(co_argcount=count, co_kwonlyargcount=0)
    function.__defaults__ = (*(function.__defaults__ or ()), *last)
    function.__kwdefaults__ = None
    return function
