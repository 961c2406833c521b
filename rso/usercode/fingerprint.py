"""Fingerprints of code. They change when its meaning may have, and not with comments or dates.

Installed packages count as code where a user's code takes something from them.
"""

import ast
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from hashlib import sha256
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from types import CodeType

from rso.usercode import isolation
from rso.usercode.isolation import Watch, hash_of, is_library, located, shown

# How a record names what is no file.
_VARIABLE = re.compile("<variable (.*)>")
_PACKAGE = re.compile("<package (.*)>")

# These come with Python or rso, and are no part of a user's code.
LIBRARIES = sys.stdlib_module_names | {
    "gymnasium",
    "jinja2",
    "llvmlite",
    "matplotlib",
    "numba",
    "numpy",
    "pandas",
    "pydantic",
    "scipy",
    "snakemake",
    "typing_extensions",
    "yaml",
}


def digest(parts: Iterable[str | bytes]) -> str:
    hashes = (sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return sha256(b"".join(hashes)).hexdigest()[:16]


def of_hash(content: bytes | None) -> str:
    """Fingerprint a file's bytes, from what `hash_of` gives."""
    return digest([content or "absent"])


def of_files(watch: Watch) -> dict[str, str]:
    """Fingerprint each file, variable and package that the code used, as it was at that moment."""
    data = {path: of_hash(content) for path, content in watch.data.items()}
    sources = {path: of_source(source) for path, source in watch.sources.items()}
    found = {shown(path): each for path, each in (data | sources).items()}
    providers = set(filter(counts_as_code, watch.providers))
    for name, value in watch.variables(providers).items():
        found[f"<variable {name}>"] = isolation.fingerprint(value)
    imported = {name for source in watch.sources.values() for name in _imports(source)}
    for name in providers.union(filter(counts_as_code, imported & sys.modules.keys())):
        found[f"<package {name}>"] = _of_package(name)
    return dict(sorted(found.items()))


def as_it_is(name: str, root: Path = Path()) -> str:
    """Fingerprint a file, variable or package now, by the name that `of_files` gives it."""
    if variable := _VARIABLE.fullmatch(name):
        return isolation.fingerprint(os.environ.get(variable[1]), root)
    if package := _PACKAGE.fullmatch(name):
        return _of_package(package[1])
    return of_hash(hash_of(str(root / located(name))))


def is_current(name: str, fingerprint: str, root: Path = Path()) -> bool:
    """Tell whether a file, variable or package is still as `of_files` found it."""
    if fingerprint == as_it_is(name, root):
        return True
    path = root / located(name)
    return path.suffix == ".py" and path.is_file() and fingerprint == of_source(path.read_bytes())


def versions_of(names: Iterable[str]) -> dict[str, str]:
    """Return the versions of the packages among the names that `of_files` gave."""
    named = (match[1] for match in map(_PACKAGE.fullmatch, names) if match)
    return {name: version for each in named for name, version in versions(each).items()}


def _of_package(package: str) -> str:
    """Fingerprint a package. Its sources count too, as people reinstall under one version."""
    numbers = versions(package).values()
    return digest([*numbers, *(path.read_bytes() for path in sources(package))])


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


def definition_of(code: CodeType, watch: Watch) -> str | None:
    """Outline the source of a function, if that is known and tells it from its neighbours."""
    source = watch.sources.get(code.co_filename) or _installed_source(code)
    definitions = _definitions(source).get(code.co_firstlineno, [])
    return definitions[0] if len(definitions) == 1 else None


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


@lru_cache(maxsize=64)
def _definitions(source: bytes) -> dict[int, list[str]]:
    """Outline the arguments and bodies of the functions that begin on each line."""
    found: dict[int, list[str]] = {}
    for node in ast.walk(_parsed(source)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
            arguments = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
            found.setdefault(line, []).append(outline([[a.arg for a in arguments], node.body]))
    return found


@lru_cache(maxsize=256)
def of_source(source: bytes) -> str:
    """Fingerprint a Python file, without its comments and docstrings."""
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


def counts_as_code(module: str) -> bool:
    """Tell whether a module is in a package that the user installed, other than as editable."""
    package = module.partition(".")[0]
    if package in LIBRARIES or package in ("", "rso"):
        return False
    return any(is_library(str(place)) for place in _places(package))


def sources(package: str) -> list[Path]:
    """List a package's Python files, without importing it."""
    files = []
    for place in _places(package):
        files += sorted(place.rglob("*.py")) if place.is_dir() else [place]
    return [file for file in files if file.suffix == ".py"]


def versions(package: str) -> dict[str, str]:
    """Return the version of each distribution that provides a package, by pip's name for it."""
    found = list(metadata.distributions(name=package))
    if not found:
        names = _providers(*sys.path).get(package, [])
        found = [each for name in names for each in metadata.distributions(name=name)]
    return {distribution.name: distribution.version for distribution in found}


@cache
def _providers(*search_path: str) -> dict[str, list[str]]:
    """Find the distributions behind every package. That is slow, so once for each search path."""
    return dict(metadata.packages_distributions())


def _places(package: str) -> list[Path]:
    loaded = sys.modules.get(package)
    spec = getattr(loaded, "__spec__", None) if loaded else find_spec(package)
    if spec is None:
        return []
    return [Path(place) for place in spec.submodule_search_locations or [spec.origin] if place]
