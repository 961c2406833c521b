"""Fingerprints of code. They change when its meaning may have, and not with comments or dates."""

import ast
import enum
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from rso.usercode import packages
from rso.usercode.functions import is_native, names_used
from rso.usercode.isolation import PACKAGE, USERS_FILE, Watch, hash_of, is_library, located, shown

# How a record names what is no file.
_VARIABLE = re.compile("<variable (.*)>")
_PACKAGE = re.compile("<package (.*)>")


def digest(parts: Iterable[str | bytes]) -> str:
    hashes = (sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return sha256(b"".join(hashes)).hexdigest()[:16]


def of_hash(content: bytes | None) -> str:
    """Fingerprint a file's bytes, from what `hash_of` gives."""
    return digest([content or "absent"])


def of_files(watch: Watch) -> dict[str, str]:
    """Fingerprint each file, variable and package that the code used, as it was at that moment."""
    data = {path: of_hash(content) for path, content in watch.data.items()}
    sources = {path: _of_source(source) for path, source in watch.sources.items()}
    found = {shown(path): each for path, each in (data | sources).items()}
    providers = set(filter(packages.counts_as_code, watch.providers))
    for name, value in watch.variables(providers).items():
        found[f"<variable {name}>"] = _of_variable(value)
    imported = {name for source in watch.sources.values() for name in _imports(source)}
    for name in providers.union(filter(packages.counts_as_code, imported & sys.modules.keys())):
        found[f"<package {name}>"] = _of_package(name)
    return dict(sorted(found.items()))


def as_it_is(name: str, root: Path = Path()) -> str:
    """Fingerprint a file, variable or package now, by the name that `of_files` gives it."""
    if variable := _VARIABLE.fullmatch(name):
        return _of_variable(os.environ.get(variable[1]))
    if package := _PACKAGE.fullmatch(name):
        return _of_package(package[1])
    return of_hash(hash_of(str(root / located(name))))


def is_current(name: str, fingerprint: str, root: Path = Path()) -> bool:
    """Tell whether a file, variable or package is still as `of_files` found it."""
    if fingerprint == as_it_is(name, root):
        return True
    path = root / located(name)
    return path.suffix == ".py" and path.is_file() and fingerprint == _of_source(path.read_bytes())


def versions_of(names: Iterable[str]) -> dict[str, str]:
    """Give the versions of the packages among the names that `of_files` gave."""
    named = (match[1] for match in map(_PACKAGE.fullmatch, names) if match)
    return {name: version for each in named for name, version in packages.versions(each).items()}


def _of_variable(value: str | None) -> str:
    return digest([repr(value)])


def _of_package(package: str) -> str:
    """Fingerprint a package. Its sources count too, as people reinstall under one version."""
    versions = packages.versions(package).values()
    return digest([*versions, *(path.read_bytes() for path in packages.sources(package))])


@lru_cache(maxsize=256)
def _imports(source: bytes) -> set[str]:
    """Name the top-level packages in a source's import statements."""
    modules = []
    with suppress(SyntaxError):
        for node in ast.walk(_parsed(source)):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.append(str(node.module))
    return {module.partition(".")[0] for module in modules}


def of_values(values: Any, watch: Watch | None = None) -> str:
    """Fingerprint functions that numba will compile, by their code and all values that they reach.

    numba freezes those values when it compiles. So this is exact, whether a constant came from
    another module, a data file or the environment, and the rest of a file does not count.
    """
    return digest(_Reach(watch or Watch()).parts(values, set()))


class Contents(NamedTuple):
    """What `of_values` reaches, taken apart."""

    pieces: list[str]  # a fingerprint of each function, and of each named constant
    numbers: np.ndarray


def contents_of(values: Any, watch: Watch) -> Contents:
    """Take apart all that some values refer to."""
    reach = _Reach(watch)
    digest(reach.parts(values, set()))
    constants = [digest([name, of_values(value, watch)]) for name, value in reach.constants]
    numbers = np.concatenate([np.zeros(0), *map(np.ravel, reach.numbers)])
    return Contents(sorted({*reach.functions, *constants}), numbers)


class _Reach:
    """A walk from some values through all that they refer to."""

    def __init__(self, watch: Watch) -> None:
        self.watch = watch
        self.seen: list[object] = []
        self.numbers: list[Any] = []
        self.functions: list[str] = []
        self.constants: list[tuple[str, Any]] = []

    def parts(self, value: Any, names: set[str], top: bool = True) -> Iterator[str | bytes]:
        """Describe a value. Of a module, only the attributes in `names` count."""
        if hasattr(value, "py_func") and _is_users(value.py_func):
            yield f"{value.targetoptions.get('fastmath')} {value._can_compile or value.signatures}"
        value = getattr(value, "py_func", value)
        if value is None or isinstance(value, int | float | complex | str | bytes | enum.Enum):
            if isinstance(value, float | complex):
                self.numbers.append(value)
            yield repr(value.item() if isinstance(value, np.generic) else value)
        elif isinstance(value, np.ndarray | np.generic):
            yield f"{value.dtype.name} {value.dtype.names} {value.shape}"
            array = np.asarray(value)  # field by field, since the padding between them is arbitrary
            for part in [array[name] for name in array.dtype.names or ()] or [array]:
                if part.dtype.kind in "biufc":
                    self.numbers.append(part)
                yield part.tobytes()
        elif isinstance(value, tuple | list | dict):
            yield f"{len(value)} {getattr(value, '_fields', '')}"
            for item in value.items() if isinstance(value, dict) else value:
                yield from self.parts(item, names, top)
        elif (mark := (id(value), isinstance(value, ModuleType) and names)) in self.seen:
            yield f"again {self.seen.index(mark)}"
        else:
            self.seen.append(mark)
            yield from self._object(value, names, top)

    def _object(self, value: Any, names: set[str], top: bool) -> Iterator[str | bytes]:
        if isinstance(value, FunctionType) and _is_followed(value):
            yield from self._function(value, top)
        elif isinstance(value, ModuleType) and not is_native(value):
            for name in sorted(names & vars(value).keys()):
                self._note_constant(name, vars(value)[name])
                yield name
                yield from self.parts(vars(value)[name], names, top=False)
        elif isinstance(value, ModuleType | FunctionType | np.ufunc) or _is_built_in(value):
            yield value.__name__
        else:  # such as a class: no telling what it holds, so every file counts
            yield from (type(value).__name__, *of_files(self.watch).values())

    def _note_constant(self, name: str, value: Any) -> None:
        if not (callable(value) or isinstance(value, ModuleType)):
            self.constants.append((name, value))

    def _function(self, function: FunctionType, top: bool) -> Iterator[str | bytes]:
        code, names = function.__code__, names_used(function)
        source = self.watch.sources.get(code.co_filename) or _installed_source(code)
        definition = _definitions(source).get(code.co_firstlineno) or _bytecode(code)
        self.functions.append(digest([code.co_name, definition]))
        yield definition
        reached = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        for name, value in reached.items():
            self._note_constant(name, value)
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        # The defaults of the function asked about are part of a setting, and not of its code.
        defaults = () if top else (function.__defaults__, function.__kwdefaults__)
        yield from self.parts((sorted(reached.items()), cells, defaults), names, top=False)


def _is_users(function: FunctionType) -> bool:
    """Tell whether a function is in a user's file, or in a package that counts as their code."""
    is_installed = is_library(function.__code__.co_filename)
    module = function.__globals__.get("__name__") or ""
    return not is_installed or module == USERS_FILE or packages.counts_as_code(module)


def _is_followed(function: FunctionType) -> bool:
    is_ours = function.__code__.co_filename.startswith((f"{PACKAGE}/", "<"))
    return is_ours or _is_users(function)


def _installed_source(code: CodeType) -> bytes:
    """Read the source of installed code. Give nothing if it has changed since it was imported."""
    path = Path(code.co_filename)
    if not (is_library(code.co_filename) and path.is_file()):
        return b""
    source = path.read_bytes()
    return source if code in _compiled(source) else b""


@lru_cache(maxsize=64)
def _compiled(source: bytes) -> list[CodeType]:
    """List the code of a module and of every function in it."""
    found = []
    with suppress(SyntaxError):
        found.append(compile(source, "", "exec", dont_inherit=True))
    for code in found:
        found += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return found


def _is_built_in(value: Any) -> bool:
    home = str(getattr(value, "__module__", "")).partition(".")[0]
    return hasattr(value, "__name__") and home in ("builtins", "math", "numba", "numpy", "random")


def _bytecode(code: CodeType) -> str:
    """Fingerprint a function whose source is unknown. This depends on Python's version."""
    constants = [_bytecode(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return digest([code.co_code, *code.co_names, *code.co_varnames, *constants])


@lru_cache(maxsize=64)
def _definitions(source: bytes) -> dict[int, str]:
    """Outline the arguments and bodies of the functions that begin on each line."""
    found: dict[int, str] = {}
    for node in ast.walk(_parsed(source)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            arguments = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
            found[line] = found.get(line, "") + outline([[a.arg for a in arguments], node.body])
    return found


@lru_cache(maxsize=256)
def _of_source(source: bytes) -> str:
    try:
        return digest([outline(_parsed(source))])
    except SyntaxError:
        return digest([source])


@lru_cache(maxsize=64)
def _parsed(source: bytes) -> ast.Module:
    return ast.parse(source)


def outline(node: object) -> str:
    """Write out a syntax tree, the same in every Python version, and without what never runs."""
    if isinstance(node, ast.AST):
        # A field that a new Python adds is None, empty or 0 in code that an older one can read.
        fields = [
            (name, value) for name, value in ast.iter_fields(node) if value or name == "value"
        ]
        parts = (f"{name}={outline(value)}" for name, value in fields)
        return f"{type(node).__name__}({','.join(parts)})"
    if isinstance(node, list):
        return f"[{','.join(outline(item) for item in node if not _is_inert(item))}]"
    return repr(node)


def _is_inert(statement: object) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()):  # a docstring
            return True
        case ast.If(test=test, orelse=[]):
            return ast.unparse(test) == "__name__ == '__main__'"
    return False
