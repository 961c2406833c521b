"""Refuse a user's function that does not compile, or that then differs from Python, and say why."""

import copy
import dis
import math
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from numbers import Integral
from types import FunctionType
from typing import Any

import numpy as np

from rso.compiled.identity import globals_of, names_in
from rso.compiled.plain import interpreted, reached_by
from rso.errors import RsoError
from rso.usercode.activity import wrapping_errors
from rso.usercode.functions import arguments_of
from rso.usercode.isolation import is_library

# Room for rounding, even in float32.
_RELATIVE, _ABSOLUTE = 1e-5, 1e-6

_BY_HAND = "Write it with loops, `math` and NumPy's basic functions"

# What numba says: what to tell the user. The first that matches counts.
_COMPILE_ERRORS = {
    r"yield in a closure": "it has a generator expression{place}. Put that in square brackets",
    r"STORE_(?:GLOBAL|DEREF)": "it writes to a global{place}. {to_remember}",
    r"^'NoneType' object has no attribute 'args'": "it writes to {written}",  # as `-=` does
    r"setitem\(readonly|readonly array of|'append' of type (?:read|Uni)": "it writes to {written}",
    r"setitem\(nestedarray.*, (?:int64|uint64), (.+)\)$": "it must return one number, not {0}",
    r"_integers\(\w+, [^,]*\)$": "`integers` needs both ends{place}. Write `integers(0, n)`",
    r"UNPACK_EX|\*args in function call": "it unpacks with `*`{place}. Use indices or slices",
    r"NameError: (name '\w+' is not defined)": "{0}. Define or import it",
    r"global name '(\w+)'.* type of <class '(?:collections\.\w*)?[dD]ict'": (
        "`{0}` is a dict{place}, which compiled code cannot read. "
        "Make it a list, or a NamedTuple if its keys are names"
    ),
    r"global name '(\w+)'.* type of <class 'functools|attribute '(\w+)' of type Module\(<module "
    r"'\w+'>": "`{0}` is no plain function or constant{place}. Make it one, at the top of the file",
    r"global name '(\w+)'.* type of <class '(?:function|builtin_|numpy)|Unknown attribute "
    r"'(\w+)'|unsupported NumPy function '([\w.]+)'": (
        f"numba has no `{{0}}`{{place}}. {_BY_HAND}"
    ),
    r"global name '(\w+)'": (
        "compiled code cannot use `{0}`{place}. Use numbers, lists, arrays and NamedTuples"
    ),
    r"Invalid use of \w*Enum class.*\((\w+)\) with": (
        "it calls the enum `{0}`{place}. Compare with its members instead"
    ),
    r"function that may escape": "it passes on a lambda{place}. Use a loop or `np.argmax`",
    r"getitem\((?:Named)?Tuple\(": (
        "it indexes a tuple of mixed types{place}. Make all its items floats, or choose with `if`"
    ),
    r"getitem\(.*, float64\)\s|>>> range\(.*float64|Invalid use of .*range.*float64": (
        "it counts or indexes with a float{place}. {to_count}"
    ),
    r"(?:Cannot|Can't) unify (?:return type from the following types: )?(.+?)(?: for '|\n)": (
        "one variable or result has two types, {0}{place}. Give it the same type on every path"
    ),
    r"Type of variable .* cannot be determined": (
        "numba cannot follow one of its expressions{place}. Split that into plain statements"
    ),
    r">>> (?:npy_)?(\w+\(.{0,200}\))": f"numba has no `{{0}}`{{place}}. {_BY_HAND}",
    r"^\s*(?!Failed in)(\S.{0,200}?)[.:]?$": f"{{0}}{{place}}. {_BY_HAND}",
}


class Difference(RsoError):
    """Python and compiled code gave two results for the same arguments."""


class InPython:
    """A user's function as Python runs it, which is what its compiled form must give."""

    def __init__(self, function: FunctionType, subject: str = "it") -> None:
        self.original, self.function = function, interpreted(function)
        self.names = list(arguments_of(function))
        self.by_position = function.__code__.co_argcount  # the rest are keyword-only
        self.subject = subject

    def confirm(
        self, compiled_result: Any, offered: Mapping[str, Any], written: Sequence[str] = ()
    ) -> Any:
        """Call it with the arguments that it names. Return its result, if the two agree.

        What it leaves in the `written` arrays is part of its result.
        """
        named = {name: offered[name] for name in self.names}
        own = named | {name: named[name].copy() for name in written}
        try:
            with wrapping_errors(f"in Python, {self.subject} raises"), np.errstate(all="ignore"):
                result = self._call(own)
        except RsoError as error:
            raise RsoError(f"{error}{described(named)}") from None
        if written:
            result = (result, *(value for name in written for value in own[name]))
        if not _agree(result, compiled_result):
            raise Difference(
                f"{self.subject} gives {_plain(result)!s:.200} in Python, but "
                f"{_plain(compiled_result)!s:.200} when compiled{described(named)}. "
                f"{why_it_differs(self.original)}"
            )
        return result

    def overflows(self, offered: Mapping[str, Any], tiny_too: bool) -> bool:
        """Tell whether some number on the way to its result is too large, or too small."""
        try:
            with np.errstate(all="ignore", over="raise", under="raise" if tiny_too else "ignore"):
                self._call(copy.deepcopy(offered))
        except Exception as error:
            return isinstance(error, OverflowError | FloatingPointError)
        return False

    def _call(self, offered: Mapping[str, Any]) -> Any:
        first = [offered[name] for name in self.names[: self.by_position]]
        rest = {name: offered[name] for name in self.names[self.by_position :]}
        return self.function(*first, **rest)


@contextmanager
def global_draws_refused(message: str) -> Iterator[None]:
    """Blame a difference on the global random generators, if the code inside drew from them."""
    before = _global_states()
    try:
        yield
    except Difference:
        if _global_states() != before:
            raise RsoError(message) from None
        raise


def _global_states() -> tuple[Any, ...]:
    _, key, *position = np.random.get_state()
    return random.getstate(), np.asarray(key).tobytes(), position


def _agree(python: Any, compiled: Any) -> bool:
    if isinstance(compiled, tuple):
        parts = python if isinstance(python, tuple) else (python,)
        return len(parts) == len(compiled) and all(map(_agree, parts, compiled))
    if isinstance(compiled, bool):  # of whether an episode has ended, only the truth counts
        return bool(python) == compiled
    if isinstance(python, Integral) and isinstance(compiled, Integral):
        return python == compiled
    try:
        is_close = math.isclose(python, compiled, rel_tol=_RELATIVE, abs_tol=_ABSOLUTE)
    except (TypeError, OverflowError):  # no real number, or too large for a float
        return False
    return is_close or (math.isnan(python) and math.isnan(compiled))


def _plain(value: Any) -> Any:
    """Turn NumPy's numbers into Python's, which print without their type."""
    if isinstance(value, tuple):
        parts = tuple(map(_plain, value))
        return parts if len(parts) > 1 else parts[0]
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def described(arguments: Mapping[str, Any]) -> str:
    """List a call's arguments, for the end of a message."""
    shown = {k: v for k, v in arguments.items() if not isinstance(v, np.random.Generator)}
    listed = ", ".join(f"{name}={_plain(value)!s:.80}" for name, value in shown.items())
    return f", for {listed}" if listed else ""


def why_it_does_not_compile(error: Exception, function: FunctionType, to_remember: str) -> str:
    """Reword numba's long message. `to_remember` says where such a function may keep a value."""
    text = re.sub(r"\x1b\[\d*m", "", str(error)) or type(error).__name__
    if ">>> in_vectors(" in text:  # which only passes on the error of the function that it calls
        text = text.partition("raised a specific error:")[2]
    places = re.findall(r'(?:File "|Raised from )([^"\n]+?)(?:", line | \()(\d+)', text)
    lines = [line for file, line in places if not is_library(file) or file == _file_of(function)]
    place = f" (line {lines[0]})" if lines else ""
    is_global = bool(lines) and _reads_a_global_array(function, int(lines[0]))
    words = {
        "place": place,
        "written": f"a global{place}. {to_remember}"
        if is_global
        else f"an argument that it may only read{place}. Work on a `.copy()`",
        "to_remember": to_remember,
        "to_count": _how_to_count(function),
    }
    matches = ((re.search(key, text, re.MULTILINE), each) for key, each in _COMPILE_ERRORS.items())
    match, message = next((match, message) for match, message in matches if match)
    return message.format(*filter(None, match.groups()), **words) + "."


def _file_of(function: FunctionType) -> str:
    return function.__code__.co_filename


def _reads_a_global_array(function: FunctionType, line: int) -> bool:
    return any(
        step.opname == "LOAD_GLOBAL"
        and isinstance(each.__globals__.get(step.argval), np.ndarray | list)
        for each in reached_by(function)
        for step in dis.get_instructions(each)
        if step.positions and step.positions.lineno == line
    )


def _how_to_count(function: FunctionType) -> str:
    for name, argument in arguments_of(function).items():
        if type(argument.default) is int and argument.annotation is argument.empty:
            return f"`{name}` arrives as a float, unless you write `{name}: int`"
    return "Put that number in `int(...)`"


def why_it_differs(function: FunctionType) -> str:
    """Name the constructs in a function that mean something else when they are compiled."""
    causes = {cause for each in reached_by(function) for cause in _causes_of_a_difference(each)}
    return " ".join(sorted(causes)) or _WHOLE_NUMBERS


_WHOLE_NUMBERS = (
    "Compiled whole numbers have 64 bits, and their powers stay whole. "
    "Write floats there, such as `2.0 ** -n`."
)


def _causes_of_a_difference(function: FunctionType) -> Iterator[str]:
    names, constants = names_in(function.__code__), globals_of(function)
    steps = list(dis.get_instructions(function))
    if "round" in names.globals - constants.keys():
        yield "Compiled code can `round` a half the other way. Use `np.round`."
    if "float32" in names.globals | names.attributes or any(map(_is_float32, constants.values())):
        yield "NumPy keeps float32 where compiled code goes on in float64. Use float64."
    if any(a.opname == "COMPARE_OP" and b.argrepr == "+" for a, b in pairwise(steps)):
        yield "NumPy adds True and True to True, and compiled code to 2. Put each in `int(...)`."
    if "pow" in names.globals or any(step.argrepr in ("**", "**=", "<<") for step in steps):
        yield _WHOLE_NUMBERS


def _is_float32(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype == np.float32
