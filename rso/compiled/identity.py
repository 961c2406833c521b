"""Describe everything that numba reads when it compiles a function.

numba freezes the globals and closures that a function reaches, so those values are part of it.
The description comes from the objects in memory: their files may have been edited since.
"""

import dis
import enum
import sys
from collections.abc import Iterable, Iterator
from hashlib import sha256
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import objmode, types
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic

from rso.usercode.functions import names_used

# What these define is fixed by their versions.
_LIBRARIES = {"builtins", "math", "cmath", "operator", "_operator", "random", "typing"}
_LIBRARIES |= {"llvmlite", "numba", "numpy"}
_PLAIN = int | float | complex | str | bytes | enum.Enum | np.dtype


class Indescribable(Exception):
    """A function reaches something that could change without our seeing it."""


def identity_of(*values: Any) -> str:
    """Make a digest of compiled functions, numba's types and plain values."""
    digest = sha256()
    for part in _Description().of(values, names=set()):
        digest.update(sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.hexdigest()


class _Description:
    def __init__(self) -> None:
        self._functions: list[FunctionType] = []  # those described so far
        self._modules: list[ModuleType] = []  # those being described

    def of(self, value: Any, names: set[str]) -> Iterator[str | bytes]:
        """Describe a value. Of a module, only the attributes in `names` count."""
        yield type(value).__name__
        if isinstance(value, np.ndarray | np.generic):
            yield from (f"{value.dtype!r} {value.shape} {value.strides}", value.tobytes())
        elif value is None or value is Ellipsis or isinstance(value, _PLAIN | slice):
            yield repr(value)
        elif isinstance(value, tuple):
            yield f"{len(value)} {getattr(value, '_fields', '')}"
            yield from self._each(value, names)
        elif isinstance(value, frozenset):
            yield from sorted(map(repr, value))
        elif isinstance(value, types.Type):
            yield from self._type(value)
        elif isinstance(value, Dispatcher):
            yield from self._dispatcher(value)
        elif isinstance(value, CodeType):
            yield from self._code(value)
        elif isinstance(value, ModuleType):
            yield from self._module(value, names)
        elif isinstance(value, _Intrinsic) and _package(value._defn) == "rso":
            yield from self._function(value._defn)
        elif isinstance(value, type) and hasattr(value, "_fields"):
            yield from self.of((value._fields, value.__new__.__defaults__), names)
        else:
            yield _name_of(value)

    def _each(self, values: Iterable[Any], names: set[str]) -> Iterator[str | bytes]:
        for value in values:
            yield from self.of(value, names)

    def _type(self, kind: Any) -> Iterator[str | bytes]:
        if isinstance(kind, types.Dispatcher):
            yield from self._dispatcher(kind.dispatcher)
        elif isinstance(kind, types.BaseTuple):
            yield f"{len(kind)} {getattr(kind, 'fields', '')}"
            yield from self._each(kind, set())
        else:
            yield str(kind)

    def _dispatcher(self, compiled: Any) -> Iterator[str | bytes]:
        fixed_signatures = () if compiled._can_compile else compiled.nopython_signatures
        pipeline = compiled._compiler.pipeline_class.__qualname__
        yield repr((sorted(compiled.targetoptions.items()), compiled.locals, fixed_signatures))
        yield pipeline
        yield from self._function(compiled.py_func)

    def _function(self, function: FunctionType) -> Iterator[str | bytes]:
        if function in self._functions:
            yield f"again {self._functions.index(function)}"
            return
        self._functions.append(function)
        names, scope = names_used(function), function.__globals__
        reached = tuple((name, scope[name]) for name in sorted(names & scope.keys()))
        cells = tuple(cell.cell_contents for cell in function.__closure__ or ())
        defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
        yield from self.of((function.__code__, reached, cells, defaults), names)

    def _code(self, code: CodeType) -> Iterator[str | bytes]:
        arguments = code.co_argcount, code.co_kwonlyargcount, code.co_flags
        names = code.co_names, code.co_varnames, code.co_freevars
        yield from (code.co_code, code.co_exceptiontable, repr((arguments, names)))
        yield from self.of(code.co_consts, set())
        if dis.opmap["RAISE_VARARGS"] in code.co_code[::2]:  # the error will name its line
            yield from (f"{code.co_filename} {code.co_firstlineno}", code.co_linetable)

    def _module(self, module: ModuleType, names: set[str]) -> Iterator[str | bytes]:
        yield module.__name__
        if _package(module) not in _LIBRARIES and module not in self._modules:
            self._modules.append(module)
            for name in sorted(names):
                if hasattr(module, name):
                    yield from self.of((name, getattr(module, name)), names)
            self._modules.pop()


def _package(value: Any) -> str:
    module = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    return str(module).partition(".")[0]


def _name_of(value: Any) -> str:
    """Name a library's function or class, or one of rso's that is called without a copy."""
    if value is objmode:
        return "objmode"
    module, name = str(getattr(value, "__module__", "")), getattr(value, "__name__", "")
    if _package(value) in {*_LIBRARIES, "rso"} and getattr(sys.modules[module], name, 0) is value:
        return f"{module}.{name}"
    raise Indescribable(type(value).__name__)
