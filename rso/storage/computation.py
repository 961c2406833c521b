"""Fingerprint the part of rso that computes a trial, and nothing else.

It starts at the batch and follows names through the source, definition by definition. A method
counts if its name is used as any attribute, so it errs on the side of too much. Refusals do not
count: they can stop a trial, but not change one. Nor do keys, which are part of its setting.
"""

import ast
import copy
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from rso.usercode.fingerprint import digest, outline
from rso.usercode.isolation import PACKAGE

_START = "rso.learners.batch"
# These shape a trial only through its setting, or not at all.
_NOT_FOLLOWED = (
    "rso.errors",
    "rso.keys",
    "rso.usercode",
    "rso.learners.setting",
    "rso.compiled.keeping",
    "rso.compiled.identity",
    "rso.operators.debugging",
)
_REFUSING = ("check_", "refuse_")  # a call of such a function, whose result is not used
_PLAIN_BASES = ("ABC", "NamedTuple")  # which call no method of their subclass


class Definition(NamedTuple):
    module: str
    name: str
    node: ast.AST  # without its refusals, annotations and docs


@cache
def fingerprint(*modules: str, package: Path = PACKAGE) -> str:
    """Fingerprint a batch whose learner and environment are defined in these modules."""
    return digest(sorted(outline(each.node) for each in definitions(*modules, package=package)))


def definitions(*modules: str, package: Path = PACKAGE) -> set[Definition]:
    """Find every definition that such a batch can reach."""
    files = _with_imports({_START, *modules}, package)
    found: set[Definition] = set()
    waiting = [*files[_START].names["Batch"], *files[_START].methods]
    while waiting:
        if (definition := waiting.pop()) not in found:
            found.add(definition)
            waiting += _used_by(definition, files)
    return found


def _used_by(definition: Definition, files: dict[str, "_File"]) -> Iterator[Definition]:
    file = files[definition.module]
    yield from file.statements
    for node in ast.walk(definition.node):
        match node:
            case ast.Name(name):
                yield from _look_up(file, name, files)
            case ast.Attribute(ast.Name(name), member) if file.imports.get(name) in files:
                yield from _look_up(files[file.imports[name]], member, files)
            case ast.Attribute(attr=name):
                for each in files.values():
                    yield from (method for method in each.methods if method.name == name)


def _look_up(file: "_File", name: str, files: dict[str, "_File"]) -> list[Definition]:
    module, _, original = file.imports.get(name, "").rpartition(".")
    return _look_up(files[module], original, files) if module in files else file.names.get(name, [])


def _with_imports(modules: set[str], package: Path) -> dict[str, "_File"]:
    files: dict[str, _File] = {}
    while modules:
        module = modules.pop()
        path = package.parent / f"{module.replace('.', '/')}.py"
        is_ours = module.startswith("rso.") and not module.startswith(_NOT_FOLLOWED)
        if is_ours and module not in files and path.is_file():
            files[module] = _read(module, path)
            for name in files[module].imports.values():
                modules |= {name, name.rpartition(".")[0]}
    return files


class _File:
    """A module's definitions."""

    def __init__(self, module: str, tree: ast.Module) -> None:
        self.module = module
        self.imports: dict[str, str] = {}  # what each name stands for in full
        self.names: dict[str, list[Definition]] = {}
        self.methods: list[Definition] = []
        self.statements: list[Definition] = []  # that define nothing, and run when it loads
        for statement in tree.body:
            self._add(statement)

    def _add(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                for alias in aliases:
                    self._add_import(getattr(statement, "module", None), alias)
            case ast.ClassDef():
                self._add_class(statement)
            case ast.FunctionDef(name):
                self._define(name, statement)
            case ast.Assign([ast.Name() | ast.Tuple() as target]) | ast.AugAssign(target):
                for part in ast.walk(target):
                    if isinstance(part, ast.Name):
                        self._define(part.id, statement)
            case ast.Expr(ast.Constant()) | ast.If(ast.Name("TYPE_CHECKING")):
                pass
            case _:
                self.statements.append(Definition(self.module, "", statement))

    def _add_import(self, source: str | None, alias: ast.alias) -> None:
        name = alias.asname or alias.name
        self.imports[name] = f"{source}.{alias.name}" if source else alias.name
        if not self.imports[name].startswith("rso."):
            self._define(name, ast.Constant(f"{name} is {self.imports[name]}"))

    def _add_class(self, node: ast.ClassDef) -> None:
        methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
        head = copy.copy(node)
        head.body = [each for each in node.body if each not in methods]
        self._define(node.name, head)
        bases = {ast.unparse(base) for base in node.bases}.difference(_PLAIN_BASES)
        is_foreign = any(not self._is_ours(base) for base in bases)
        for method in methods:
            self.methods.append(definition := Definition(self.module, method.name, method))
            if is_foreign or method.name.startswith("__"):  # which are called without a mention
                self.names[node.name].append(definition)

    def _is_ours(self, name: str) -> bool:
        return self.imports[name].startswith("rso.") if name in self.imports else name in self.names

    def _define(self, name: str, node: ast.AST) -> None:
        self.names.setdefault(name, []).append(Definition(self.module, name, node))


@cache
def _read(module: str, path: Path) -> _File:
    return _File(module, _OnlyWhatComputes().visit(ast.parse(path.read_bytes())))


class _OnlyWhatComputes(ast.NodeTransformer):
    def visit(self, node: Any) -> Any:
        for annotation in ("annotation", "returns"):
            if hasattr(node, annotation):
                setattr(node, annotation, None)
        match self.generic_visit(node):
            case ast.Raise() | ast.Assert():
                return None
            case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
                return None if name.lstrip("_").startswith(_REFUSING) else node
            case ast.If(test, [], []):
                has_effect = any(isinstance(part, ast.NamedExpr) for part in ast.walk(test))
                return node if has_effect else None
            case ast.AnnAssign(target, value=value) if value:
                return ast.Assign([target], value)
            case ast.Call(ast.Name("Field"), [ast.Constant(str()) as meaning, *_]):
                meaning.value = ""
        return node
