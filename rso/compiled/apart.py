"""Functions that are compiled once, however many loops call them.

numba copies a function into each caller, and into that one's callers, and optimises every copy.
For a large function that takes seconds and tens of megabytes.
"""

from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from rso.compiled.kernels import kernel


def apart(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a function that returns nothing. Both Python and compiled code can call it."""
    compiled: Any = kernel(function)

    @intrinsic
    def by_name(typing_context: Any, arguments: Any) -> Any:
        kinds = tuple(map(types.unliteral, arguments))
        compiled.compile(kinds)
        made = compiled.overloads[kinds]

        def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            values = cgutils.unpack_tuple(builder, given[0])
            return context.call_internal(builder, made.fndesc, made.signature, values)

        return types.void(types.Tuple(kinds)), generate

    def call(*arguments: Any) -> None:
        compiled(*arguments)

    @overload(call, jit_options={"_nrt": False})
    def _in_compiled_code(*arguments):  # type: ignore[no-untyped-def]  # noqa: ANN002, ANN202
        return lambda *arguments: by_name(arguments)  # numba wants equal signatures, types and all

    return call
