"""The text of the user's code behind a study, for its appendix."""

import ast
from collections.abc import Iterable
from pathlib import Path

from rso.learners.setting import Setting


def sources_of(settings: Iterable[Setting]) -> dict[str, str]:
    """Give each operator with what it uses in its file, and each environment's own files whole."""
    found = {}
    for setting in settings:
        operator, environment = setting.operator, setting.task.loaded
        if operator and operator.code.path and operator.target not in found:
            found[operator.target] = _definition(operator.code.path, operator.function.__name__)
        for file in environment.files:
            if file.endswith(".py") and file not in found:
                found[file] = _text(file)
    return found


def _text(path: str) -> str:
    return Path(path).expanduser().read_text("utf-8-sig", errors="replace")


def _definition(path: str, name: str) -> str:
    """Give the statements of a file that define a name, and those that they rely on."""
    text = _text(path)
    statements, wanted, kept = ast.parse(text).body, {name}, set()
    while new := [each for each in statements if each not in kept and _defines(each) & wanted]:
        kept.update(new)
        wanted |= {n.id for each in new for n in ast.walk(each) if isinstance(n, ast.Name)}
    lines = text.splitlines()
    spans = (
        lines[
            min(each.lineno for each in [s, *getattr(s, "decorator_list", [])]) - 1 : s.end_lineno
        ]
        for s in statements
        if s in kept
    )
    return "\n".join(line for span in spans for line in span) or text


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return set()
    nodes = list(ast.walk(statement))
    imported = {(n.asname or n.name).split(".")[0] for n in nodes if isinstance(n, ast.alias)}
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return imported | assigned
