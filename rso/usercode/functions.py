"""Plain functions from a file or a notebook, and the arguments that they name."""

import inspect
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from rso.errors import RsoError, suggestion
from rso.keys import as_flag, as_number, as_whole, as_word
from rso.usercode.activity import wrapping_errors
from rso.usercode.isolation import USERS_FILE, Watch, isolated


@dataclass(frozen=True)
class File:
    """A user's file, as it was when it was run."""

    names: Mapping[str, Any] = field(repr=False)
    watch: Watch = field(repr=False)

    @classmethod
    def none(cls) -> "File":
        """Stand in for a file, for code that is already at hand."""
        return cls({}, Watch())

    def function(self, name: str) -> FunctionType:
        """Find a function by its name, and undo an `@njit` on it."""
        found = self.names.get(name)
        function = getattr(found, "py_func", found)
        if not isinstance(function, FunctionType):
            defined = [key for key, value in self.names.items() if callable(value)]
            raise RsoError(f"the file has no function {name}; {suggestion(name, defined)}")
        return function


def run_file(path: str, folders: Sequence[str]) -> File:
    """Run a file as a module. It imports its neighbours first, and then from `folders`."""
    module = ModuleType(USERS_FILE)
    module.__file__ = path
    with isolated([str(Path(path).parent), *folders]) as watch:
        sys.modules[module.__name__] = module  # dataclasses look for it there
        with wrapping_errors("the file does not load:"):
            exec(watch.run(path), vars(module))
    return File(vars(module), watch)


def signature_of(function: Callable[..., Any], **options: Any) -> inspect.Signature:
    """Read a signature, even if its annotations name what only a type checker imports."""
    if sys.version_info >= (3, 14):  # which works annotations out only when they are asked for
        from annotationlib import Format

        options["annotation_format"] = Format.FORWARDREF
    return inspect.signature(function, **options)


def arguments_of(function: FunctionType) -> Mapping[str, inspect.Parameter]:
    """Return a function's arguments by their names, and refuse `*args` and `**kwargs`."""
    arguments = signature_of(function, follow_wrapped=False).parameters
    for argument in arguments.values():
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            raise RsoError(f"it takes {argument}, but must name each argument that it needs")
    return arguments


def constants_of(
    function: FunctionType, supplied: Collection[str], given: Mapping[str, Any], remedy: str
) -> dict[str, Any]:
    """Give each argument that is not supplied its value in `given`, or else its default."""
    constants = {}
    for name, argument in arguments_of(function).items():
        if name in supplied:
            continue
        if (value := given.get(name, argument.default)) is argument.empty:
            raise RsoError(
                f"nothing supplies its argument `{name}`; {suggestion(name, supplied)} "
                f"If it is your own, {remedy}"
            )
        try:
            constants[name] = _as_declared(value, argument)
        except ValueError as error:
            raise RsoError(f"{name} = {value!r}: {error}") from None
    return constants


def _as_declared(value: Any, argument: inspect.Parameter) -> bool | int | float:
    """Convert a value to its argument's one type, so that a sweep compiles once."""
    if isinstance(argument.default, bool):
        return as_flag(value)
    if argument.annotation in (int, "int"):
        return as_whole(value)
    return as_number(value)


def by_own_names(given: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Key each given value by the one of `names` that it means, and drop those that mean none.

    A name may be typed in any letter case, unless only that tells two apart, as with `m` and `M`.
    """
    found = {}
    for key, value in given.items():
        alike = [name for name in names if as_word(name) == as_word(key)]
        if key in names:
            found[key] = value
        elif len(alike) > 1:
            raise RsoError(f"{key!r} could mean {' or '.join(map(repr, alike))}; write one of them")
        elif alike and alike[0] not in given:
            found[alike[0]] = value
    return found
