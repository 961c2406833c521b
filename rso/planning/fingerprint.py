"""Fingerprints of code. They change when its meaning may have, and not with comments or dates."""

import ast
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from rso.config.operators import locate
from rso.config.setting import Setting
from rso.errors import RsoError

PACKAGE = Path(__file__).resolve().parents[1]

# These shape a trial only through its setting, or not at all.
_NOT_FOLLOWED = ("rso.config", "rso.errors")
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


def digest(parts: Iterable[str | bytes]) -> str:
    hashes = (sha256(part.encode() if isinstance(part, str) else part).digest() for part in parts)
    return sha256(b"".join(hashes)).hexdigest()[:16]


def package_code(folder: str = ".") -> str:
    """Every byte of a part of rso, which is quicker than its meaning, but changes more often."""
    files = (path for path in (PACKAGE / folder).rglob("*") if path.suffix in (".py", ".jinja"))
    return digest(path.read_bytes() for path in sorted(files))


def trial_code(setting: Setting) -> str:
    """The code behind one setting: the loop, its learner, its environment and its operator."""
    roots: list[tuple[Path, str | None]] = [
        (PACKAGE / "learning/trials.py", None),
        (PACKAGE / f"learning/{setting.learner}.py", None),
        (PACKAGE / f"environments/{setting.environment.engine}.py", None),
        (PACKAGE / "storage.py", "write_trial"),
        *((Path(source), None) for source in setting.environment.sources),
    ]
    return code_of([*roots, locate(setting.target)] if setting.target else roots)


def code_of(roots: Iterable[tuple[Path, str | None]]) -> str:
    """The fingerprint of files, or of one function in each, with the local files they import."""
    texts: dict[tuple[Path, str | None], str] = {}
    waiting = list(roots)
    while waiting:
        if (root := waiting.pop()) not in texts:
            path, name = root
            texts[root], imported = _meaning(path, path.read_bytes(), name)
            waiting += [(file, None) for file in imported]
    return digest(sorted(texts.values()))


@lru_cache(maxsize=256)
def _meaning(path: Path, source: bytes, name: str | None) -> tuple[str, tuple[Path, ...]]:
    if path.suffix != ".py":  # a compiled extension
        return digest([source]), ()
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        raise RsoError(f"{path.name}, line {error.lineno}: {error.msg}") from None
    if name:
        module.body = _needed_for(name, module.body)
    imported: list[Path] = []
    for node in ast.walk(module):
        if isinstance(node, ast.Import | ast.ImportFrom):
            imported += _local_files(node, path)
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [line for line in node.body if not _is_docstring(line)]
    return _outline(module), tuple(imported)


def _outline(node: object) -> str:
    """Like `ast.dump`, but the same in every Python version: it omits empty fields."""
    if isinstance(node, ast.AST):
        parts = (f"{k}={_outline(v)}" for k, v in ast.iter_fields(node) if v not in (None, []))
        return f"{type(node).__name__}({','.join(parts)})"
    return f"[{','.join(map(_outline, node))}]" if isinstance(node, list) else repr(node)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _defines(statement: ast.stmt) -> set[str]:
    """The names that a plain definition binds. Empty for a statement that may do more."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return {(alias.asname or alias.name).split(".")[0] for alias in names} - {"*"}
    return set()


def _needed_for(name: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    """Leave out the definitions that `name` cannot reach, such as other operators."""
    names = {name}
    while True:
        needed = [line for line in statements if not _defines(line) or _defines(line) & names]
        used = {node.id for line in needed for node in ast.walk(line) if isinstance(node, ast.Name)}
        if used <= names:
            return needed
        names |= used


def _local_files(statement: ast.Import | ast.ImportFrom, importer: Path) -> Iterator[Path]:
    """The files that an import reads, if they are rso's or the user's, not a library's."""
    modules = [alias.name for alias in statement.names]
    searched = [] if importer.is_relative_to(PACKAGE) else [str(importer.parent), *sys.path]
    folders = [Path(folder).resolve() for folder in searched]
    if isinstance(statement, ast.ImportFrom):
        base = statement.module or ""
        modules = [base, *(f"{base}.{name}".lstrip(".") for name in modules)]
        folders = [importer.parents[statement.level - 1]] if statement.level else folders
    for module in modules:
        if module.partition(".")[0] == "rso":
            places = [] if module == "rso" or module.startswith(_NOT_FOLLOWED) else [PACKAGE.parent]
        else:
            places = [folder for folder in folders if not _is_library(folder)]
        for stem in (place.joinpath(*module.split(".")) for place in places):
            yield from filter(Path.is_file, (Path(f"{stem}.py"), stem / "__init__.py"))


def _is_library(folder: Path) -> bool:
    installed = not {"site-packages", "dist-packages"}.isdisjoint(folder.parts)
    return installed or folder.is_relative_to(_STANDARD_LIBRARY)
