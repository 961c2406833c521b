"""Load and compile an operator, and say briefly what is wrong with one that cannot run."""

import inspect
import itertools
import math
import re
import sys
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba import boolean, float64, int64, njit, types
from numba.extending import register_jitable

from rso.config.beta import Beta
from rso.config.operators import locate
from rso.errors import RsoError, suggestion

PARAMETERS = ("q", "q_next", "action", "reward", "discount", "same_state", "beta")

_READ_ONLY = types.Array(float64, 1, "C", readonly=True)
_SIGNATURE = (_READ_ONLY, _READ_ONLY, int64, float64, float64, boolean, float64)
# Unlike the loop, an operator may allocate (`_nrt`), as `sorted(q)` does.
_OPTIONS = {"_nrt": True, "boundscheck": True, "error_model": "numpy", "forceinline": True}
_NATIVE = {"numba", "numpy", "random"}  # numba has its own versions of their functions


def compiled(target: str) -> Any:
    """The function of `file.py:name`, or of a built-in operator, ready for compiled callers."""
    path, name = locate(target)
    try:
        return _compile(str(path), path.read_bytes(), name)
    except RsoError as error:
        raise RsoError(f"operator {target}: {error}") from None


def vet(target: str, beta: Beta | None, actions: int) -> None:
    """Compile an operator and try it on a few ordinary updates, before any trial relies on it."""
    operator = compiled(target)
    try:
        operator.compile(_SIGNATURE)
    except Exception as error:  # numba raises many kinds
        raise RsoError(f"operator {target} does not compile: {_cause(error)}") from None

    rows = np.stack([np.zeros(actions), np.arange(actions) - 0.5, -1.0 - np.arange(actions)])
    rows.flags.writeable = False
    usual_beta = beta.mean if beta else 0.0
    for q, q_next, action, discount in itertools.product(rows, rows, range(actions), (0.9, 0.0)):
        arguments = (q, q_next, action, -1.0, discount, bool((q == q_next).all()))
        value, again = (_try(target, operator, *arguments, usual_beta) for _ in range(2))
        if value != again:
            raise RsoError(f"operator {target} is random. Use `beta`, which the seed fixes.")
        if beta is None and value != _try(target, operator, *arguments, 1.0):
            raise RsoError(f"operator {target} uses beta, so give it one, such as `beta: 0.5`")


def _try(target: str, operator: Callable[..., Any], *arguments: Any) -> float:
    try:
        value = operator(*arguments)
    except Exception as error:
        problem = f"raises {type(error).__name__}: {error}"
    else:
        if isinstance(value, float | int) and math.isfinite(value):
            return value
        problem = f"returns {'NaN' if str(value) == 'nan' else value}, not a finite number,"
    given = ", ".join(f"{name}={value}" for name, value in zip(PARAMETERS, arguments, strict=True))
    raise RsoError(f"operator {target} {problem} for {given}")


@cache
def _compile(path: str, source: bytes, name: str) -> Any:
    """Keyed by the source, so that an edit is never answered with the old code."""
    namespace: dict[str, Any] = {"__name__": "rso_operators", "__file__": path}
    sys.path.append(path.rpartition("/")[0])  # it may import its neighbours
    try:
        exec(compile(source, path, "exec"), namespace)
    except Exception as error:
        raise RsoError(f"the file does not load: {type(error).__name__}: {error}") from None
    function = getattr(namespace.get(name), "py_func", namespace.get(name))
    if not isinstance(function, FunctionType):
        defined = [key for key, value in namespace.items() if isinstance(value, FunctionType)]
        raise RsoError(f"the file has no function {name}; {suggestion(name, defined)}")
    given = tuple(inspect.signature(function).parameters)
    # Arguments go by position, so a known name in another place would get the wrong value.
    if len(given) != len(PARAMETERS) or any(
        word in PARAMETERS and word != expected
        for word, expected in zip(given, PARAMETERS, strict=True)
    ):
        raise RsoError(f"it takes ({', '.join(given)}), but must take ({', '.join(PARAMETERS)})")
    _allow_helpers(function)
    return njit(function, **_OPTIONS)


_allowed: set[FunctionType] = set()


def _allow_helpers(function: FunctionType) -> None:
    """Let an operator call other plain functions, by name or as `module.name`."""
    names = function.__code__.co_names
    found = [function.__globals__.get(name) for name in names]
    found += [vars(each).get(name) for each in found if inspect.ismodule(each) for name in names]
    for helper in found:
        if not isinstance(helper, FunctionType) or helper in _allowed:
            continue
        if helper.__module__.split(".")[0] not in _NATIVE:
            _allowed.add(helper)
            register_jitable(**_OPTIONS)(helper)
            _allow_helpers(helper)


def _cause(error: Exception) -> str:
    """The gist of numba's long message, and the line that it points to."""
    text = re.sub(r"\x1b\[\d*m", "", str(error))
    if "setitem" in text or "readonly array of type" in text:
        return "it must read q and q_next, not write to them"
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    gist = next((line for line in lines if not line.startswith("Failed in")), "")
    place = re.search(r'File "[^"]*", line (\d+)', text)
    return (
        f"{gist[:200]}{f' (line {place[1]})' if place else ''}. "
        "Use numbers, loops, `math` and NumPy only."
    )
