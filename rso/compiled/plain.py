"""Compile a plain Python function, with the plain functions that it calls."""

import inspect
import re
from collections.abc import Callable, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba import njit

from rso.compiled.kernels import INLINE, inline_with_arrays, written
from rso.usercode.functions import arguments_of, is_native, names_used

# Unlike the loop, such a function may allocate (`_nrt`), as `sorted(q)` does.
_OPTIONS = INLINE | {"_nrt": True, "boundscheck": True}


def compiled(function: Callable[..., Any]) -> Any:
    """A copy for compiled code to call. The function and its module stay as they are."""
    return _copy(function, set(), {})


def called_by_name(function: FunctionType, offered: str, constants: Sequence[str]) -> Any:
    """A compiled `call(<offered>, constants)`, which passes on what `function` names.

    Arguments that it does not name cost nothing, as the compiler drops their computation.
    """
    places = {name: f"constants[{index}]" for index, name in enumerate(constants)}
    passed = ", ".join(places.get(name, name) for name in arguments_of(function))
    source = f"def call({offered}, constants): return function({passed})"
    return inline_with_arrays(written(source, function=compiled(function)))


def _copy(value: Any, names: set[str], copies: dict[Any, Any]) -> Any:
    if hasattr(value, "py_func") and value.stats.cache_path:  # numba's cache may be stale
        value = value.py_func
    if not isinstance(value, FunctionType | ModuleType) or is_native(value):
        return value
    if isinstance(value, ModuleType):
        if (key := (value, frozenset(names))) not in copies:
            copies[key] = ModuleType(value.__name__)
            for name in names & vars(value).keys():
                setattr(copies[key], name, _copy(vars(value)[name], names, copies))
        return copies[key]
    if value not in copies:
        _copy_function(value, copies)
    return copies[value]


def _copy_function(function: FunctionType, copies: dict[Any, Any]) -> None:
    code, names = function.__code__, names_used(function)
    # numba passes arguments by position, so none may be keyword-only.
    count = code.co_argcount + code.co_kwonlyargcount
    code = code.replace(co_argcount=count, co_kwonlyargcount=0)
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    scope, cells = {"__name__": __name__}, tuple(CellType() for _ in code.co_freevars)
    copies[function] = njit(FunctionType(code, scope, None, defaults, cells), **_OPTIONS)
    for name in names & function.__globals__.keys():
        scope[name] = _copy(function.__globals__[name], names, copies)
    for cell, original in zip(cells, function.__closure__ or (), strict=True):
        cell.cell_contents = _copy(original.cell_contents, names, copies)


def gist(error: Exception, function: FunctionType) -> str:
    """The heart of numba's long message, and the line that it points to."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    cause = next((line for line in lines if not line.startswith("Failed in")), "")
    place = re.search(r'File "[^"<]*", line (\d+)', text)
    advice = "Use numbers, loops, `math` and NumPy only."
    arguments = inspect.signature(function).parameters.values()
    if counts := [a.name for a in arguments if type(a.default) is int and a.annotation is a.empty]:
        advice += f" `{counts[0]}` arrives as a float, unless you write `{counts[0]}: int`."
    return f"{cause[:200].rstrip('.:')}{f' (line {place[1]})' if place else ''}. {advice}"
