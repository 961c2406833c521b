"""Try an operator on ordinary updates, compiled and in Python, before any trial relies on it."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numba import njit, typeof

from rso.compiled.agreement import InPython
from rso.compiled.plain import gist
from rso.errors import RsoError
from rso.operators.operator import SUPPLIED, Operator
from rso.usercode.activity import concerning, patiently

_MOST_ACTIONS_TRIED = 8
_DISCOUNTS, _PROGRESSES = (0.9, 0.0), (0.5, 0.0, 0.999)


def vet(operator: Operator, actions: int) -> None:
    with concerning(f"operator {operator.target}"):
        operator.code.check_that_it_repeats()
        updates = list(_ordinary_updates(operator, actions))
        patiently(partial(_try_all, operator, _compile(operator, updates[0]), updates))


def _ordinary_updates(operator: Operator, actions: int) -> Iterator[tuple[Any, ...]]:
    """Make up updates that any trial could meet, each in the order of `SUPPLIED`."""
    rows = np.stack([np.zeros(actions), np.arange(actions) - 0.5, -1.0 - np.arange(actions)])
    rows.flags.writeable = False
    beta = operator.beta.mean if operator.beta else 0.0
    tried = np.linspace(0, actions - 1, min(actions, _MOST_ACTIONS_TRIED), dtype=int).tolist()
    for progress, q, q_next, action, discount in itertools.product(
        _PROGRESSES, rows, rows, tried, _DISCOUNTS
    ):
        same_state = bool((q == q_next).all())
        yield q, q_next, action, -1.0, discount, same_state, beta, action, 0.1, progress


@cache
def _callable_from_python(target: Callable[..., float]) -> Any:
    return njit(lambda update, params: target(*update, params), nogil=True)


def _compile(operator: Operator, update: tuple[Any, ...]) -> Callable[..., Any]:
    target = _callable_from_python(operator.call().target)
    try:
        target.compile((typeof(update), typeof(operator.constants().params)))
    except Exception as error:  # numba raises many kinds
        writes = "setitem" in str(error) or "readonly array of type" in str(error)
        cause = "it must read q and q_next, not write to them"
        raise RsoError(
            f"it does not compile: {cause if writes else gist(error, operator.function)}"
        ) from None
    return target


def _try_all(operator: Operator, target: Callable[..., Any], updates: list[tuple]) -> None:
    in_python = InPython(operator.function)
    for update in updates:
        given = dict(zip(SUPPLIED, update, strict=True))
        value, again = (_try(operator, target, given) for _ in range(2))
        if value != again:
            raise RsoError("it is random. Use `beta`, which the seed fixes.")
        if operator.beta is None and value != _try(operator, target, given | {"beta": 1.0}):
            raise RsoError("it uses beta, so give it one, such as `beta: 0.5`")
        in_python.confirm(value, given | operator.params)


def _try(operator: Operator, target: Callable[..., Any], given: dict[str, Any]) -> float:
    try:
        value = target(tuple(given.values()), operator.constants().params)
    except Exception as error:
        problem = f"raises {type(error).__name__}: {error}"
    else:
        if isinstance(value, float | int) and math.isfinite(value):
            return value
        problem = f"returns {'NaN' if str(value) == 'nan' else value}, not a finite number,"
    taken = {name: value for name, value in given.items() if operator.takes(name)} | operator.params
    raise RsoError(f"it {problem} for {', '.join(f'{k}={v}' for k, v in taken.items())}")
