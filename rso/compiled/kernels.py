"""How functions are compiled, and how one calls another without copying it.

numba copies a function into each caller, and into that one's callers, and optimises every copy.
For a large function that takes seconds, and an edit to a small one compiles all of them again.
`call_at` and `not_inlined` avoid that.
"""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import Any, NamedTuple, TypeVar

import numpy as np
from llvmlite import binding
from numba import from_dtype, njit, typeof, types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from rso.compiled.cache import cached_on_disk
from rso.compiled.identity import identity_of
from rso.compiled.internals import (
    COUNTING_REFERENCES,
    NOT_COUNTING_REFERENCES,
    address_of,
    run_when_loaded,
)

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = NOT_COUNTING_REFERENCES | {"error_model": "numpy", "no_cfunc_wrapper": True}
INLINE = _OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls, and keep it on disk.

    It releases the GIL, so threads use all cores.
    """
    return cached_on_disk(njit(function, nogil=True, **_OPTIONS))


def inline(function: F) -> F:
    """Compile a function that melts into the kernel calling it. Python cannot call it."""
    return njit(function, **INLINE)


def inline_with_arrays(function: F) -> F:
    """Like `inline`, for a function that makes or returns an array."""
    return njit(function, **INLINE | COUNTING_REFERENCES)


def type_of(value: Any) -> Any:
    """Return numba's type for a value. Its own `typeof` is slow for arrays and records."""
    if isinstance(value, np.void):
        return record_type(value.dtype)
    if isinstance(value, np.ndarray) and value.flags.carray:
        return types.Array(record_type(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([type_of(part) for part in value], type(value))
    return typeof(value)


record_type = cache(from_dtype)


def from_source(source: str, **names: Any) -> Any:
    """Define a function from text, for a call whose arguments depend on a user's code."""
    defined: dict[str, Any] = {}
    exec(source, {"__name__": __name__, **names}, defined)
    return defined.popitem()[1]


@inline
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@intrinsic
def call_at(typing_context: Any, address: Any, arguments: Any) -> Any:
    """Call the kernel that `address_of` found, with a tuple of arguments. It returns nothing."""

    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = context.call_conv.get_function_type(types.void, tuple(arguments))
        callee = builder.inttoptr(given[0], kind.as_pointer())
        return _call(context, builder, callee, tuple(arguments), given[1])

    return types.void(types.intp, arguments), generate


def not_inlined(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a module's function once, for Python and all compiled code. It returns nothing."""
    name = f"{function.__module__}:{function.__name__}"

    @intrinsic
    def by_symbol(typing_context: Any, arguments: Any) -> Any:
        link = _Link(name, tuple(map(types.unliteral, arguments)))

        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            run_when_loaded(context, link)  # type: ignore[arg-type]
            kind = context.call_conv.get_function_type(types.void, link.kinds)
            callee = cgutils.get_or_insert_function(builder.module, kind, symbol)
            return _call(context, builder, callee, link.kinds, given[0])

        symbol = link()
        return types.void(types.Tuple(link.kinds)), generate

    def call(*arguments: Any) -> None:
        call.kernel(*arguments)  # type: ignore[attr-defined]

    @overload(call, jit_options=NOT_COUNTING_REFERENCES)
    def _in_compiled_code(*arguments):  # type: ignore[no-untyped-def]  # noqa: ANN002, ANN202
        return lambda *arguments: by_symbol(arguments)  # numba wants equal signatures

    call.kernel = kernel(function)  # type: ignore[attr-defined]
    call.__module__, call.__name__ = function.__module__, function.__name__
    return call


class _Link(NamedTuple):
    name: str
    kinds: tuple[Any, ...]

    def __call__(self) -> str:
        """Compile the function, and give it a symbol that is the same in every process."""
        symbol = f"rso_{identity_of(self.name, *self.kinds)}"
        binding.add_symbol(symbol, address_of(resolve_name(self.name).kernel, self.kinds))
        return symbol


def _call(context: Any, builder: Any, callee: Any, kinds: Any, arguments: Any) -> Any:
    """Call a function that returns nothing, and pass on what it raises."""
    values = cgutils.unpack_tuple(builder, arguments)
    status, result = context.call_conv.call_function(builder, callee, types.void, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return result
