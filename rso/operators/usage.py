"""Which of its arguments an operator uses. One in the seven-argument form names them all."""

import ast
import dis
import inspect
import textwrap
from functools import cache
from types import FunctionType

from rso.usercode.functions import arguments_of


@cache
def mentions(function: FunctionType, argument: str) -> bool:
    """Whether its body reads the argument at all. This needs no source."""
    loads = (step.argval for step in dis.get_instructions(function) if "LOAD_FAST" in step.opname)
    # Python 3.13 loads two names in one step.
    loaded = {each for names in loads for each in (names if isinstance(names, tuple) else [names])}
    return argument in arguments_of(function).keys() & {*loaded, *function.__code__.co_cellvars}


def uses(function: FunctionType, argument: str) -> bool:
    """Whether it reads the argument, other than to hand it to a helper that does not."""
    return mentions(function, argument) and _reads(function, argument, frozenset())


@cache
def _reads(function: FunctionType, name: str, callers: frozenset[FunctionType]) -> bool:
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function.__code__)))
    except (OSError, SyntaxError):  # typed at a prompt
        return mentions(function, name)
    callers |= {function}
    reads = {node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == name}
    for call in ast.walk(tree):
        if not isinstance(call, ast.Call):
            continue
        if (helper := _helper(function, call)) and helper not in callers:
            passed = dict(zip(arguments_of(helper), call.args, strict=False))
            passed |= {str(keyword.arg): keyword.value for keyword in call.keywords}
            for argument, value in passed.items():
                if value in reads and not _reads(helper, argument, callers):
                    reads -= {value}
    return any(isinstance(node.ctx, ast.Load) for node in reads)


def _helper(function: FunctionType, call: ast.Call) -> FunctionType | None:
    """The plain function that is called, if its arguments can be told apart."""
    first, *attributes = ast.unparse(call.func).split(".")
    found = function.__globals__.get(first)
    for attribute in attributes:
        found = getattr(found, attribute, None)
    found = getattr(found, "py_func", found)
    if not isinstance(found, FunctionType) or any(isinstance(a, ast.Starred) for a in call.args):
        return None
    takes_any = found.__code__.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    return None if takes_any else found
