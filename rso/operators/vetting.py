"""Compile an operator and try it on ordinary updates, before any trial relies on it."""

import itertools
import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from numba import njit, typeof

from rso.compiled.plain import gist
from rso.errors import RsoError
from rso.operators.operator import SUPPLIED, Operator
from rso.usercode.activity import concerning, patiently

_MOST_ACTIONS_TRIED = 8


def vet(operator: Operator, actions: int) -> None:
    with concerning(f"operator {operator.target}"):
        operator.code.check_that_it_repeats()
        rows = np.stack([np.zeros(actions), np.arange(actions) - 0.5, -1.0 - np.arange(actions)])
        rows.flags.writeable = False
        beta = operator.beta.mean if operator.beta else 0.0
        tried = range(min(actions, _MOST_ACTIONS_TRIED))
        updates = [
            (q, q_next, action, -1.0, discount, bool((q == q_next).all()), beta, action, 0.1, 0.5)
            for q, q_next, action, discount in itertools.product(rows, rows, tried, (0.9, 0.0))
        ]
        patiently(partial(_try_all, operator, _compile(operator, updates[0]), updates))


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
    for update in updates:
        given = dict(zip(SUPPLIED, update, strict=True))
        value, again = (_try(operator, target, given) for _ in range(2))
        if value != again:
            raise RsoError("it is random. Use `beta`, which the seed fixes.")
        if operator.beta is None and value != _try(operator, target, given | {"beta": 1.0}):
            raise RsoError("it uses beta, so give it one, such as `beta: 0.5`")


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
