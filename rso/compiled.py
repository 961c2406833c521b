"""What all compiled code shares: how it is compiled, and its random numbers.

Nothing is cached on disk. numba's cache goes stale when a function in another file changes,
and it needs a writable folder that processes do not race for.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])

# Without reference counting (`_nrt`), passing arrays is free; such code cannot allocate.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: F) -> F:
    """Compile a function that Python calls. It releases the GIL, so threads use all cores."""
    return njit(function, nogil=True, **_OPTIONS)


def inline(function: F) -> F:
    """Compile a function that melts into the kernel calling it. Python cannot call it."""
    return njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


@intrinsic
def unrolled(typing_context: Any, field: Any) -> Any:
    """A record's short array field as a tuple, so that loops over it unroll into registers."""
    if field.nitems > 16:
        return field(field), lambda context, builder, signature, arguments: arguments[0]

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(field)(context, builder, arguments[0]).data
        places = (
            builder.gep(data, [context.get_constant(types.intp, i)]) for i in range(field.nitems)
        )
        return context.make_tuple(builder, signature.return_type, list(map(builder.load, places)))

    return types.UniTuple(field.dtype, field.nitems)(field), load


def streams(seeds: Sequence[int], purpose: str) -> np.ndarray:
    """A random stream for each seed, independent of other seeds' and other purposes'."""
    sequences = (np.random.SeedSequence(seed, spawn_key=[*purpose.encode()]) for seed in seeds)
    return np.stack([sequence.generate_state(1, np.uint64) for sequence in sequences])


@intrinsic
def _folded_product(typing_context: Any, a: Any, b: Any) -> Any:
    """The exclusive or of both halves of a 128-bit product, which numba has no type for."""

    def multiply(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        wide, narrow = ir.IntType(128), ir.IntType(64)
        product = builder.mul(*(builder.zext(factor, wide) for factor in arguments))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), narrow)

    return types.uint64(types.uint64, types.uint64), multiply


@inline
def uniform(stream: np.ndarray) -> float:
    """The next number in [0, 1), by Wang Yi's wyrand. A stream is an array of one integer."""
    stream[0] += np.uint64(0x2D358DCCAA6C78A5)
    bits = _folded_product(stream[0], stream[0] ^ np.uint64(0x8BB84B93962EACC9))
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53
