"""Compile a plain Python function, with the functions that it calls."""

import re
from collections.abc import Callable, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba import jit, njit
from numba.extending import is_jitted

from rso.compiled.kernels import INLINE, from_source, inline_with_arrays
from rso.usercode.functions import arguments_of, is_native, names_used

# Unlike the loop, such a function may allocate (`_nrt`), as `sorted(q)` does.
# It would inherit `fastmath` from a caller, and then no longer round as Python does.
_OPTIONS = INLINE | {"_nrt": True, "boundscheck": True, "fastmath": False}


def compiled(function: Callable[..., Any]) -> Any:
    """Copy a function for compiled code to call. The function and its module stay as they are."""
    return _Copier(compiles=True).copy(function, set())


def interpreted(function: Callable[..., Any]) -> Any:
    """Copy a function for Python to run. Its `@njit` helpers are compiled afresh, with checks."""
    return _Copier(compiles=False).copy(function, set())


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
    """Copies a function, and every function and module that it reaches, once each."""

    def __init__(self, compiles: bool) -> None:
        self.compiles = compiles
        self.copies: dict[Any, Any] = {}

    def copy(self, value: Any, names: set[str]) -> Any:
        """Copy a value, if it is code. `names` are the attributes that may be read of a module."""
        if is_jitted(value) and not self.compiles:
            return compiled(value)
        if is_jitted(value) or (isinstance(value, FunctionType) and not is_native(value)):
            return self.copies.get(value) or self._function(value)
        if isinstance(value, ModuleType) and not is_native(value):
            return self._module(value, names)
        return value

    def _module(self, module: ModuleType, names: set[str]) -> ModuleType:
        if (key := (module, frozenset(names))) not in self.copies:
            self.copies[key] = ModuleType(module.__name__)
            for name in names & vars(module).keys():
                setattr(self.copies[key], name, self.copy(vars(module)[name], names))
        return self.copies[key]

    def _function(self, original: Any) -> Any:
        function = original.py_func if is_jitted(original) else original
        bare = _without_surroundings(function)
        if is_jitted(original):
            # The user's own may be stale in numba's cache, and checks no index.
            options = original.targetoptions | {"boundscheck": True, "no_cpython_wrapper": False}
            copy = jit(_by_position(bare), locals=original.locals, **options)
        elif self.compiles:
            copy = njit(_by_position(bare), **_OPTIONS)
        else:
            copy = bare
        self.copies[original] = copy  # before its helpers, which may call it in turn

        names = names_used(function)
        for name in names & function.__globals__.keys():
            bare.__globals__[name] = self.copy(function.__globals__[name], names)
        for cell, theirs in zip(bare.__closure__ or (), function.__closure__ or (), strict=True):
            cell.cell_contents = self.copy(theirs.cell_contents, names)

        if is_jitted(original) and not original._can_compile:  # it declares its signatures
            for signature in original.nopython_signatures:
                copy.compile(signature)
            copy.disable_compile()
        return copy


def _without_surroundings(function: FunctionType) -> FunctionType:
    """Copy a function's code and defaults, with empty globals and an empty closure."""
    code = function.__code__
    cells = tuple(CellType() for _ in code.co_freevars)
    bare = FunctionType(code, {"__name__": __name__}, None, function.__defaults__, cells)
    bare.__kwdefaults__ = function.__kwdefaults__
    return bare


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


def gist(error: Exception, function: FunctionType) -> str:
    """Cut numba's long message down to its cause, and the line that it points to."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    cause = next((line for line in lines if not line.startswith("Failed in")), "")
    place = re.search(r'File "[^"<]*", line (\d+)', text)
    advice = "Use numbers, loops, `math` and NumPy only."
    arguments = arguments_of(function).values()
    if counts := [a.name for a in arguments if type(a.default) is int and a.annotation is a.empty]:
        advice += f" `{counts[0]}` arrives as a float, unless you write `{counts[0]}: int`."
    return f"{cause[:200].rstrip('.:')}{f' (line {place[1]})' if place else ''}. {advice}"
