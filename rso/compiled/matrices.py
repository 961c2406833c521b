"""Products of small float32 matrices, one tile at a time, with the tile in vector registers.

BLAS picks its order of summing by the processor and the number of threads. Here every sum runs
from its first term to its last, whatever the size of a tile.
"""

import math
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rso.compiled.kernels import inline

COLUMNS = 16
ROWS = 8 if binding.get_host_cpu_features().get("avx512f") else 4  # as many as the registers hold

_CACHE_LINE = 64


def padded(size: int, multiple: int = COLUMNS) -> int:
    return -(-size // multiple) * multiple


def zeros(*shape: int) -> np.ndarray:
    """Starts on a cache line, so that no row of a tile lies across two."""
    size = 4 * math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    return memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(np.float32).reshape(shape)


@inline
def multiply(out: np.ndarray, left: np.ndarray, right: np.ndarray, columns: int) -> None:
    """Set the first `columns` of `out` to those of `left @ right`, rounded up to whole tiles.

    `out` and `right` must be padded to whole tiles, and their rows must be contiguous.
    `left` may be any view, such as a transpose, and its width is the number of terms.
    """
    for column in range(0, columns, COLUMNS):
        for row in range(0, len(out), ROWS):
            _tile(out, left, right, row, column)


@intrinsic
def _tile(typing_context: Any, out: Any, left: Any, right: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kinds, (row, column) = signature.args, arguments[3:]
        arrays = [context.make_array(kinds[i])(context, builder, arguments[i]) for i in range(3)]
        vector = ir.VectorType(ir.FloatType(), COLUMNS)
        everywhere = ir.Constant(ir.VectorType(ir.IntType(32), COLUMNS), None)
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{COLUMNS}f32"
        )

        def address(matrix: int, *index: Any) -> Any:
            return cgutils.get_item_pointer(context, builder, kinds[matrix], arrays[matrix], index)

        def stretch(matrix: int, row: Any) -> Any:
            return builder.bitcast(address(matrix, row, column), vector.as_pointer())

        rows = [builder.add(row, row.type(offset)) for offset in range(ROWS)]
        sums = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range(builder, builder.extract_value(arrays[1].shape, 1)) as term:
            factors = builder.load(stretch(2, term.index), align=4)
            for each, total in zip(rows, sums, strict=True):
                factor = builder.load(address(1, each, term.index))
                spread = builder.insert_element(vector(None), factor, ir.IntType(32)(0))
                spread = builder.shuffle_vector(spread, spread, everywhere)
                added = builder.call(multiply_add, [spread, factors, builder.load(total)])
                builder.store(added, total)
        for each, total in zip(rows, sums, strict=True):
            builder.store(builder.load(total), stretch(0, each), align=4)

    return types.void(out, left, right, types.intp, types.intp), generate
