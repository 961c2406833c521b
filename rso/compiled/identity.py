"""Describe everything that numba reads when it compiles a function.

numba freezes the globals and closures that a function reaches, so those values are part of it.
The description comes from the objects in memory: their files may have been edited since. It keys
the cache of compiled code, and tells which trials an edit supersedes. A value of a kind that is
not listed here is indescribable, and nothing that reaches it is ever reused.
"""

import dis
import enum
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numba import objmode, types

from rso.compiled.internals import Decorated, undecorated
from rso.usercode.fingerprint import LIBRARIES
from rso.usercode.isolation import is_library

Parts = Iterator[str | bytes]

_PLAIN = int | float | complex | str | bytes | np.dtype | slice | range


class Indescribable(Exception):
    """A function reaches something that could change without our seeing it."""


class Names(NamedTuple):
    """The names that a function's code reads, in its inner functions too."""

    globals: frozenset[str] = frozenset()
    attributes: frozenset[str] = frozenset()


@cache
def names_in(code: CodeType) -> Names:
    inner = [names_in(each) for each in code.co_consts if isinstance(each, CodeType)]
    reads = [each for each in dis.get_instructions(code) if each.opcode in dis.hasname]
    of_globals = {each.argval for each in reads if each.opname.endswith(("GLOBAL", "NAME"))}
    attributes = {each.argval for each in reads if each.opname.endswith(("ATTR", "METHOD"))}
    return Names(
        frozenset(of_globals).union(*(each.globals for each in inner)),
        frozenset(attributes).union(*(each.attributes for each in inner)),
    )


def globals_of(function: FunctionType) -> dict[str, Any]:
    """Return the globals that a function reads."""
    scope = function.__globals__
    return {name: scope[name] for name in sorted(names_in(function.__code__).globals & set(scope))}


def members_of(value: Any, attributes: frozenset[str]) -> dict[str, Any] | None:
    """Return what code may read of a module, or of a class or object that serves as one.

    Give None for any other value, and for the modules of libraries.
    """
    kind = value if isinstance(value, type) else type(value)
    is_plain = type(kind) is type and not any(map(is_from_a_library, kind.__mro__[:-1]))
    if isinstance(value, ModuleType) and is_from_a_library(value):
        return None
    if not (is_plain or isinstance(value, ModuleType | SimpleNamespace)):
        return None
    members = {name: getattr(value, name) for name in sorted(attributes) if hasattr(value, name)}
    return members if members or isinstance(value, ModuleType) else None


def is_from_a_library(value: Any) -> bool:
    """Tell whether a function, class or module is fixed by the version of Python or a library."""
    if isinstance(value, ModuleType):
        module, file = value.__name__, getattr(value, "__file__", None)
    else:
        module = str(getattr(value, "__module__", None))
        file = value.__code__.co_filename if isinstance(value, FunctionType) else None
    is_namesake = file is not None and not is_library(file)  # such as a user's statistics.py
    return module.partition(".")[0] in LIBRARIES and not is_namesake


def identity_of(*values: Any) -> str:
    """Make a digest of compiled functions, numba's types and plain values, and all they reach."""
    return Description().digest(values)


class Description:
    """A walk from some values through all that they reach."""

    def __init__(self) -> None:
        self._open: list[int] = []  # the containers that are being described
        self.functions: list[FunctionType] = []  # those that were reached
        self.numbers: list[Any] = []  # the floats and numeric arrays that were reached

    def code(self, code: CodeType) -> Parts:
        """Describe the text of a function, by its bytecode."""
        arguments = code.co_argcount, code.co_kwonlyargcount, code.co_flags
        names = code.co_names, code.co_varnames, code.co_freevars
        yield from (code.co_code, code.co_exceptiontable, repr((arguments, names)))
        yield from self._each(code.co_consts)
        if dis.opmap["RAISE_VARARGS"] in code.co_code[::2]:  # the error will name its line
            yield from (f"{code.co_filename} {code.co_firstlineno}", code.co_linetable)

    def follows(self, function: FunctionType) -> bool:
        """Tell whether a plain function counts by its code. Compiled code calls it by its name."""
        return False

    def defaults(self, function: FunctionType) -> Any:
        return function.__defaults__, function.__kwdefaults__

    def digest(self, value: Any) -> str:
        digest = sha256()
        for part in self._parts(value, frozenset()):
            digest.update(sha256(part.encode() if isinstance(part, str) else part).digest())
        return digest.hexdigest()

    def _parts(self, value: Any, attributes: frozenset[str]) -> Parts:
        """Describe a value. Of a module, only the members among `attributes` count."""
        if isinstance(value, enum.Enum):
            yield from self._each([value.name, type(value)], attributes)
        elif isinstance(value, np.ndarray | np.generic):
            yield from self._array(np.asarray(value), type(value).__name__)
        elif value is None or value is Ellipsis or isinstance(value, _PLAIN):
            self.numbers += [value] * isinstance(value, float | complex)
            yield repr(value)
        elif isinstance(value, set | frozenset):
            yield repr(sorted(map(identity_of, value)))
        elif isinstance(value, tuple | list | dict):
            yield f"{type(value).__name__} {getattr(value, '_fields', '')}"
            yield from self._inside(value, value, attributes)
        elif isinstance(value, types.Type):
            yield from self._type(value)
        elif isinstance(value, CodeType):
            yield from self.code(value)
        elif decorated := undecorated(value):
            yield from self._decorated(decorated)
        elif isinstance(value, FunctionType) and self.follows(value):
            yield from self._function(value)
        elif (members := members_of(value, attributes)) is not None:
            yield from self._inside(value, members, attributes)
        elif isinstance(value, ModuleType):
            yield from self._library(value, attributes)
        elif isinstance(value, type) and not is_from_a_library(value):
            yield from self._class(value)
        else:
            yield _name_of(value)

    def _each(self, values: Iterable[Any], attributes: frozenset[str] = frozenset()) -> Parts:
        yield "("
        for value in values:
            yield from self._parts(value, attributes)
        yield ")"

    def _inside(self, container: Any, content: Any, attributes: frozenset[str]) -> Parts:
        """Describe what a container holds, which may be the container itself."""
        if id(container) in self._open:
            yield f"inside {self._open[::-1].index(id(container))}"
            return
        self._open.append(id(container))
        yield from self._each(content.items() if isinstance(content, dict) else content, attributes)
        self._open.pop()

    def _array(self, array: np.ndarray, kind: str) -> Parts:
        yield f"{kind} {array.dtype!r} {array.shape} {array.strides}"
        # Field by field, since the padding between them is arbitrary.
        for field in [array[name] for name in array.dtype.names or ()] or [array]:
            if field.dtype.hasobject:
                raise Indescribable("an array of objects")
            self.numbers += [field] * (field.dtype.kind in "biufc")
            yield field.tobytes()

    def _type(self, kind: Any) -> Parts:
        if isinstance(kind, types.Dispatcher):
            yield from self._parts(kind.dispatcher, frozenset())
        elif isinstance(kind, types.BaseTuple):
            yield f"tuple {getattr(kind, 'fields', '')}"
            yield from self._each(kind)
        else:
            yield str(kind)

    def _decorated(self, helper: Decorated) -> Parts:
        signatures = list(map(str, helper.signatures))
        yield from self._each([helper.decorator, sorted(helper.options.items()), signatures])
        yield from self._function(helper.function)

    def _function(self, function: FunctionType) -> Parts:
        if function in self.functions:
            yield f"again {self.functions.index(function)}"
            return
        self.functions.append(function)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        parts = [function.__code__, globals_of(function), cells, self.defaults(function)]
        yield from self._each(parts, names_in(function.__code__).attributes)

    def _library(self, module: ModuleType, attributes: frozenset[str]) -> Parts:
        """Describe a library by its name, and by the constants that are read of it."""
        members = ((name, vars(module).get(name)) for name in sorted(attributes))
        constants = {name: each for name, each in members if isinstance(each, _PLAIN | ModuleType)}
        yield module.__name__
        yield from self._inside(module, constants, attributes)

    def _class(self, kind: type) -> Parts:
        if isinstance(kind, enum.EnumType):
            members: Any = kind.__members__
            values = {name: member.value for name, member in members.items()}
            yield from self._each([issubclass(kind, int), values])
        elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
            yield from self._each([kind._fields, kind.__new__.__defaults__])
        elif issubclass(kind, Exception):
            yield kind.__name__
        else:
            raise Indescribable(f"the class {kind.__name__}")


def _name_of(value: Any) -> str:
    """Name a function or class of a library, or of rso."""
    if value is objmode:
        return "objmode"
    module, name = str(getattr(value, "__module__", "")), getattr(value, "__name__", "")
    is_fixed = is_from_a_library(value) or module.startswith("rso.")
    if is_fixed and getattr(sys.modules.get(module), name, None) is value:
        return f"{module}.{name}"
    raise Indescribable(f"{name or 'an object'} of the type {type(value).__name__}")
