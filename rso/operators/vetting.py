"""Try an operator on transitions, compiled and in Python, before any trial relies on it."""

import math
import time
from collections.abc import Callable, Iterable
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from rso.compiled.agreement import InPython, described, why_it_does_not_compile
from rso.errors import RsoError
from rso.operators.calling import as_function
from rso.operators.operator import Operator
from rso.operators.transition import PARTS
from rso.usercode.activity import error_context, with_timeout

Arguments = dict[str, Any]  # the parts of one transition that an operator names

_SECONDS = 5  # after which the rest are skipped, if the operator is slow in Python
_EXPLODED = 1e12  # a trial with such values is diverging, and rounding would swamp a comparison


def vet(
    operator: Operator, actions: int, ragged: bool, transitions: Callable[[], Iterable[Arguments]]
) -> None:
    """Refuse an operator that fails, is random, or differs from its Python.

    `transitions` is called once the operator is known to compile.
    """
    with error_context(f"operator {operator.target}"):
        operator.code.check_that_it_repeats()
        try:
            compiled = as_function(operator, actions, ragged)
        except Exception as error:  # numba raises many kinds
            cause = why_it_does_not_compile(error, operator.function, "Keep it in `carry`")
            raise RsoError(f"it does not compile: {cause}") from None
        with_timeout(partial(_try_all, operator, compiled, transitions()))


def _try_all(
    operator: Operator, compiled: Callable[..., float], transitions: Iterable[Arguments]
) -> None:
    in_python = InPython(operator.function)
    written = [name for name in operator.parts if PARTS[name].is_writable]

    def outcome(transition: Arguments) -> tuple[float, ...]:
        """Return the compiled operator's target, and all that it leaves in its memory."""
        own = transition | {name: transition[name].copy() for name in written}
        try:
            return compiled(**own), *(value for name in written for value in own[name])
        except Exception as error:
            problem = f"it raises {type(error).__name__}: {' '.join(str(error).split())}"
            raise RsoError(problem + described(transition | operator.params)) from None

    deadline = time.monotonic() + _SECONDS
    for transition in takewhile(lambda _: time.monotonic() < deadline, transitions):
        if not all(np.all(np.abs(part) < _EXPLODED) for part in transition.values()):
            continue
        arguments, (target, *memory) = transition | operator.params, outcome(transition)
        if in_python.overflows(arguments, tiny_too=not math.isfinite(target)):
            continue  # compiled code goes on with infinity, and at worst its setting diverges
        if not math.isfinite(target):
            shown = "NaN" if math.isnan(target) else target
            raise RsoError(f"it returns {shown}, not a finite number{described(arguments)}")
        if target != outcome(transition)[0]:
            raise RsoError("it is random. Use `beta`, which the seed fixes.")
        if not operator.beta and target != outcome(transition | {"beta": 1.0})[0]:
            raise RsoError("it uses beta, so give it one, such as `beta: 0.5`")
        in_python.confirm((target, *memory) if written else target, arguments, written)
