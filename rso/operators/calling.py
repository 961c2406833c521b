"""How a learner calls its operator: through an address, once a step for all lanes.

So the operator and the loop compile apart. An edited operator compiles only itself, and one
compiled operator serves every learner and environment that has as many actions.

Which operators can take their action values as tuples, which are faster than arrays.

A tuple stays in registers, so several lanes can run in one vector. An operator gets tuples only if
its source shows that it could not tell them from arrays.
"""

import ast
import builtins
import inspect
import textwrap
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numba.extending import intrinsic

from rso.compiled.internals import address_of
from rso.compiled.kernels import (
    call_at,
    from_source,
    inline,
    inline_with_arrays,
    kernel,
    record_type,
)
from rso.compiled.lanes import (
    LONGEST_TUPLE,
    Fields,
    column,
    count_in_use,
    in_vectors,
    lanes_of,
)
from rso.compiled.overloads import TUPLE_REDUCTIONS
from rso.compiled.plain import PlainCode, compiled
from rso.operators import debugging
from rso.operators.operator import Operator
from rso.operators.transition import (
    PARTS,
    Transition,
    put_arguments,
    transition_fields,
    transition_layout,
)
from rso.usercode.functions import arguments_of

Params = tuple[tuple[str, type], ...]  # their names and types

_TAKE_TUPLES = (max, min, sum, len, *(getattr(np, name) for name in TUPLE_REDUCTIONS))


@inline
def set_targets(address: int, transition: Transition, vectors: int) -> None:
    """Have the operator that `link` gave set `target`, in each lane whose transition is due."""
    call_at(address, (transition, vectors))


def fields_for(operator: Operator, actions: int) -> Fields:
    """Declare this operator's transition. A learner may add fields of its own after these."""
    return transition_fields(actions, len(operator.params), operator.parts)


def put_params(operator: Operator, transition: Any, lane: int) -> None:
    """Give a lane this operator's parameters."""
    values = [debugging.register(operator)] if operator.debugged else [*operator.params.values()]
    transition["params"][: len(values), lane] = values


def fit_in_tuples(actions: int, ragged: bool) -> bool:
    """Tell whether action values can be tuples, which stay in registers but need a fixed length."""
    return actions <= LONGEST_TUPLE and not ragged


def link(operator: Operator, actions: int, ragged: bool, width: int) -> int:
    """Compile an operator for a record of `width` lanes, and return the address of its code."""
    if operator.debugged:
        set_due_targets = debugging.set_due_targets
    else:
        params = tuple((name, type(value)) for name, value in operator.params.items())
        set_due_targets = _over_lanes(operator.code, params, fit_in_tuples(actions, ragged))
    layout = transition_layout(actions, len(operator.params), width)
    return address_of(set_due_targets, (record_type(layout), record_type(np.dtype(int))))


def one_transition(operator: Operator, actions: int) -> Any:
    """Make a record of one transition that is due, for calling an operator outside a learner."""
    transition = lanes_of(1, fields_for(operator, actions))
    put_params(operator, transition, 0)
    transition["is_due"] = True
    transition["actions"] = transition["next_actions"] = actions
    return transition


def as_function(operator: Operator, actions: int, ragged: bool = False) -> Callable[..., float]:
    """Wrap the compiled operator for Python, which passes the parts that it names by keyword."""
    address, transition = link(operator, actions, ragged, 1), one_transition(operator, actions)

    def call(**arguments: Any) -> float:
        put_arguments(transition, arguments)
        _set_target(address, transition)
        for name in (name for name in arguments if PARTS[name].is_writable):
            arguments[name][:] = transition[name][: len(arguments[name]), 0]
        return float(transition["target"][0])

    return call


@kernel
def _set_target(address: int, transition: Transition) -> None:
    set_targets(address, transition, 1)


@cache
def _over_lanes(code: PlainCode, params: Params, may_be_tuples: bool) -> Any:
    """Compile the kernel that hands each lane's parts and parameters to the operator's function."""
    function = code.values["function"]
    lines = [
        "def set_target(transition, lane):",
        *_lines_that_read(function, params, may_be_tuples),
        f"target = function({', '.join(map('given_{}'.format, arguments_of(function)))})"
        " if transition.is_due[lane] else 0.0",
        "transition.target[lane] = target",
    ]
    helpers = {"column": column, "as_array": _as_array, "clamp": _clamp, "np": np}
    set_target = inline_with_arrays(
        from_source("\n ".join(lines), function=compiled(function), **helpers)
    )

    @kernel
    def set_due_targets(transition: Transition, vectors: int) -> None:
        count = count_in_use(transition.target, vectors)
        in_vectors(set_target, transition.target, count, (transition,))

    return set_due_targets


def _lines_that_read(function: Any, params: Params, may_be_tuples: bool) -> Iterator[str]:
    """Write a line of source for each argument, which reads it from a lane's transition."""
    for place, (name, kind) in enumerate(params):
        value = f"transition.params[{place}, lane]"
        converted = {float: value, int: f"np.int64({value})", bool: f"{value} != 0"}
        yield f"given_{name} = {converted[kind]}"
    for place, (name, part) in enumerate(PARTS.items()):
        if name in dict(params) or name not in arguments_of(function):
            continue
        field, value = f"transition.{name}", f"transition.{name}[lane]"
        if part.shape:
            (size,) = part.shape
            length = f"transition.{size}[lane]" if isinstance(size, str) else size
            if part.is_writable:
                value = f"{field}[:{length}, lane]"
            elif may_be_tuples and works_on_a_tuple(function, name):
                value = f"column({field}, lane)"
            else:
                value = f"as_array({field}, lane, {length}, transition.buffers[{place}])"
        elif part.is_flag:
            value = f"{value} != 0"
        elif name.endswith("action"):
            value = f"clamp({value}, len(transition.q))"
        yield f"given_{name} = {value}"


@inline_with_arrays
def _as_array(field: np.ndarray, lane: int, length: int, buffer: np.ndarray) -> Any:
    for action in range(length):
        buffer[action] = field[action, lane]
    return _read_only(buffer[:length])


@intrinsic
def _read_only(typing_context: Any, array: Any) -> Any:
    """Mark an array's type as read-only, so an operator that writes to it does not compile."""

    def same_array(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], array, signature.return_type)

    return array.copy(readonly=True)(array), same_array


@inline
def _clamp(action: int, count: int) -> Any:
    """Show the compiler that an action is in range, so that it drops a check of the index."""
    return np.int64(min(np.uint64(action), np.uint64(count - 1)))


def works_on_a_tuple(function: Any, argument: str, callers: tuple[Any, ...] = ()) -> bool:
    """Tell whether every use of an argument means the same for a tuple and for an array."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function.__code__)))
    except (OSError, SyntaxError):
        return False
    safe = [use for node in ast.walk(tree) for use in _safe_uses(node, (*callers, function))]
    uses = (node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == argument)
    return all(use in safe for use in uses)


def _safe_uses(node: ast.AST, callers: tuple[Any, ...]) -> Iterator[ast.expr]:
    """Yield the expressions within a node that may be tuples. It is of the last caller's source."""
    match node:
        case ast.Subscript(values, ast.Name("action" | "next_action"), ast.Load()):
            yield values
        case ast.For(iter=values):
            yield values
        case ast.Call(ast.Attribute(values, method), [], []) if method in TUPLE_REDUCTIONS:
            yield values
        case ast.Call(called, passed, keywords):
            callee = _value_of(called, callers[-1])
            if len(passed) == 1 and not keywords and any(callee is each for each in _TAKE_TUPLES):
                yield passed[0]
            elif inspect.isfunction(callee) and callee not in callers:
                by_position = callee.__code__.co_varnames[: callee.__code__.co_argcount]
                for values, argument in zip(passed, by_position, strict=False):
                    if works_on_a_tuple(callee, argument, callers):
                        yield values


def _value_of(node: ast.expr, function: Any) -> Any:
    """Find what a name, or a module's attribute, stands for in a function, or else None."""
    code = function.__code__
    match node:
        case ast.Name(name) if name not in (
            *code.co_varnames,
            *code.co_cellvars,
            *code.co_freevars,
        ):
            return function.__globals__.get(name, getattr(builtins, name, None))
        case ast.Attribute(owner, name) if _value_of(owner, function) is np:
            return getattr(np, name, None)
    return None
