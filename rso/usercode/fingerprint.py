"""Fingerprints of code. They change when its meaning may have, and not with comments or dates."""

import ast
import enum
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from rso.usercode.functions import is_native, names_used
from rso.usercode.isolation import PACKAGE, Watch, hash_of, is_library, shown

# These shape a trial only through its setting, or not at all.
_NOT_FOLLOWED = ("rso.errors", "rso.keys", "rso.usercode")


def digest(parts: Iterable[str | bytes]) -> str:
    hashes = (sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return sha256(b"".join(hashes)).hexdigest()[:16]


def of_hash(content: bytes | None) -> str:
    """Of a file's bytes, from what `hash_of` gives."""
    return digest([content or "absent"])


def of_files(watch: Watch) -> dict[str, str]:
    """Each file that was run or read, as it was at that moment."""
    data = {path: of_hash(content) for path, content in watch.data.items()}
    sources = {path: _of_source(source) for path, source in watch.sources.items()}
    return dict(sorted((shown(path), each) for path, each in (data | sources).items()))


def is_current(path: str, fingerprint: str) -> bool:
    """Whether a file is still as `of_files` found it."""
    if fingerprint == of_hash(hash_of(path)):
        return True
    is_source = path.endswith(".py") and Path(path).is_file()
    return is_source and fingerprint == _of_source(Path(path).read_bytes())


@cache
def of_modules(*modules: str) -> str:
    """Modules of rso, with those that they import."""
    found: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        if (module := waiting.pop()) not in found:
            found[module], imported = _of_module(module)
            waiting += imported
    return digest(sorted(found.values()))


@cache
def _of_module(module: str) -> tuple[str, list[str]]:
    source = _file_of(module).read_bytes()
    imports = (line for line in _parsed(source).body if isinstance(line, ast.ImportFrom))
    names = (n for x in imports for n in (x.module, *(f"{x.module}.{a.name}" for a in x.names)))
    ours = (name for name in map(str, names) if name.startswith("rso.") and _file_of(name).exists())
    return _of_source(source), [name for name in ours if not name.startswith(_NOT_FOLLOWED)]


def _file_of(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"


def of_values(values: Any, watch: Watch | None = None) -> str:
    """Functions that numba will compile, by their code and by every value that they reach.

    numba freezes those values when it compiles. So this is exact, whether a constant came from
    another module, a data file or the environment, and the rest of a file does not count.
    """
    return digest(_Reach(watch or Watch()).parts(values, set()))


class _Reach:
    def __init__(self, watch: Watch) -> None:
        self.watch = watch
        self.seen: list[object] = []

    def parts(self, value: Any, names: set[str], top: bool = True) -> Iterator[str | bytes]:
        if hasattr(value, "py_func") and not is_library(value.py_func.__code__.co_filename):
            yield f"{value.targetoptions.get('fastmath')} {value._can_compile or value.signatures}"
        value = getattr(value, "py_func", value)
        if value is None or isinstance(value, int | float | complex | str | bytes | enum.Enum):
            yield repr(value.item() if isinstance(value, np.generic) else value)
        elif isinstance(value, np.ndarray | np.generic):
            yield f"{value.dtype.name} {value.dtype.names} {value.shape}"
            array = np.asarray(value)  # field by field, since the padding between them is arbitrary
            for part in [array[name] for name in array.dtype.names or ()] or [array]:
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
        if isinstance(value, FunctionType) and self._is_followed(value.__code__.co_filename):
            yield from self._function(value, top)
        elif isinstance(value, ModuleType) and not is_native(value):
            for name in sorted(names & vars(value).keys()):
                yield name
                yield from self.parts(vars(value)[name], names, top=False)
        elif isinstance(value, ModuleType | FunctionType | np.ufunc) or _is_built_in(value):
            yield value.__name__
        else:  # such as a class: no telling what it holds, so every file counts
            yield from (type(value).__name__, *of_files(self.watch).values())

    def _is_followed(self, file: str) -> bool:
        return not is_library(file) or file.startswith((f"{PACKAGE}/", "<"))

    def _function(self, function: FunctionType, top: bool) -> Iterator[str | bytes]:
        code, names = function.__code__, names_used(function)
        file = code.co_filename
        # A file that we did not run ourselves may have been edited since it was imported.
        ours = file.startswith(f"{PACKAGE}/")
        source = Path(file).read_bytes() if ours else self.watch.sources.get(file, b"")
        yield _definitions(source).get(code.co_firstlineno) or _bytecode(code)
        reached = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        # The defaults of the function asked about are part of a setting, and not of its code.
        defaults = () if top else (function.__defaults__, function.__kwdefaults__)
        yield from self.parts((sorted(reached.items()), cells, defaults), names, top=False)


def _is_built_in(value: Any) -> bool:
    home = str(getattr(value, "__module__", "")).partition(".")[0]
    return hasattr(value, "__name__") and home in ("builtins", "math", "numba", "numpy", "random")


def _bytecode(code: CodeType) -> str:
    """For a function whose source is unknown. Unlike an outline, it depends on Python's version."""
    constants = [_bytecode(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return digest([code.co_code, *code.co_names, *code.co_varnames, *constants])


@lru_cache(maxsize=64)
def _definitions(source: bytes) -> dict[int, str]:
    """The arguments and bodies of the functions that begin on each line."""
    found: dict[int, str] = {}
    for node in ast.walk(_parsed(source)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            arguments = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
            found[line] = found.get(line, "") + _outline([[a.arg for a in arguments], node.body])
    return found


@lru_cache(maxsize=256)
def _of_source(source: bytes) -> str:
    try:
        return digest([_outline(_parsed(source))])
    except SyntaxError:
        return digest([source])


@lru_cache(maxsize=64)
def _parsed(source: bytes) -> ast.Module:
    return ast.parse(source)


def _outline(node: object) -> str:
    """Like `ast.dump`, but the same in every Python version, and without what never runs."""
    if isinstance(node, ast.AST):
        parts = (f"{k}={_outline(v)}" for k, v in ast.iter_fields(node) if v not in (None, []))
        return f"{type(node).__name__}({','.join(parts)})"
    if isinstance(node, list):
        return f"[{','.join(_outline(item) for item in node if not _is_inert(item))}]"
    return repr(node)


def _is_inert(statement: object) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()):  # a docstring
            return True
        case ast.If(test=test, orelse=[]):
            return ast.unparse(test) == "__name__ == '__main__'"
    return False
