"""Trials side by side.

A trial's step has to wait for its previous one, which leaves most of a core idle. So several
trials advance together, each in a lane of its own, and one trial alone is simply one lane.

`lanes` is a single record, and each field has a value for every lane: `lanes.reward[lane]`, or
`lanes.q[action, lane]`. The compiler therefore knows every length, and that no two fields overlap.
That lets it turn a short `for lane in each(lanes)` into a few vector instructions.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from rso.compiled.kernels import inline
from rso.compiled.memory import aligned_zeros

LONGEST_TUPLE = 16


class Field(NamedTuple):
    """Something that each lane keeps. The part of rso that writes it declares it."""

    meaning: str
    kind: Any = float  # flags are `int`, so that a vector holds as many of them as of floats
    shape: tuple[int, ...] = ()  # of one lane's value; the lane is a further, last axis
    start: Any = 0
    per_lane: bool = True


Lanes = Any  # a record of fields
Fields = Mapping[str, "Field | Fields"]  # a group becomes a record within the record


def lanes_of(width: int, *owners: Fields) -> Lanes:
    """Make a record of all these fields, for `width` lanes."""
    fields = {name: field for each in owners for name, field in each.items()}
    assert len(fields) == sum(map(len, owners)), "two owners have a field of one name"
    layout = layout_of(width, fields)
    lanes = aligned_zeros(layout.itemsize).view(layout)[0]
    _fill(lanes, fields)
    return lanes


def layout_of(width: int, fields: Fields) -> np.dtype:
    parts: list[Any] = []
    for name, field in fields.items():
        if isinstance(field, Field):
            parts.append(
                (name, field.kind, (*field.shape, width) if field.per_lane else field.shape)
            )
        else:
            parts.append((name, layout_of(width, field)))
    # Without `end`, numba would take a record for a shorter one that it begins with, and warn.
    return np.dtype([*parts, ("end", "u1")], align=True)


def _fill(record: Any, fields: Fields) -> None:
    for name, field in fields.items():
        if isinstance(field, Field):
            record[name] = field.start
        else:
            _fill(record[name], field)


@inline
def each(lanes: Lanes) -> range:
    """Count through the lanes."""
    return range(len(lanes.steps))


@intrinsic
def in_vectors(typing_context: Any, function: Any, field: Any, arguments: Any) -> Any:
    """Call `function(*arguments, lane)` for each lane of a field. Use it for long arithmetic.

    Each operation there awaits the last, which leaves the CPU half idle. So where the lanes fill
    pairs of AVX2's vectors, this has the compiler work on two at once.
    """
    (width,) = field.shape
    of_one = typing_context.resolve_function_type(function, (*arguments, types.intp), {})

    def loop(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        call, module = context.get_function(function, of_one), builder.module
        with cgutils.for_range(builder, context.get_constant(types.intp, width)) as lane:
            call(builder, [*cgutils.unpack_tuple(builder, given[2]), lane.index])
            last = builder.block
        _, _, features = context.codegen().magic_tuple()
        at_once = 2 if width % 8 == 0 and "+avx512" not in features else 1
        hints = ir.MDValue(module, [], name=str(len(module.metadata)))
        hints.operands = (
            hints,  # LLVM wants such a list to begin with itself
            module.add_metadata(["llvm.loop.interleave.count", ir.IntType(32)(at_once)]),
            module.add_metadata(["llvm.loop.unroll.disable"]),  # which would come first
        )
        last.terminator.set_metadata("llvm.loop", hints)

    return types.void(function, field, arguments), loop


@intrinsic
def column(typing_context: Any, field: Any, lane: Any) -> Any:
    """Load `field[:, lane]` as a tuple, which stays in registers."""
    length, width = field.shape

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(field)(context, builder, arguments[0]).data
        first = builder.gep(data, [arguments[1]], inbounds=True)
        offsets = (context.get_constant(types.intp, index * width) for index in range(length))
        values = [builder.load(builder.gep(first, [each], inbounds=True)) for each in offsets]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(field.dtype, length)(field, types.intp), load


@intrinsic
def total(typing_context: Any, field: Any) -> Any:
    """Add up a field of whole numbers in vectors. A loop would be unrolled to single additions."""
    (width,) = field.shape
    vector = ir.VectorType(ir.IntType(64), width)

    def add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(field)(context, builder, arguments[0]).data
        kind, name = (
            ir.FunctionType(vector.element, [vector]),
            f"llvm.vector.reduce.add.v{width}i64",
        )
        values = builder.load(builder.bitcast(data, vector.as_pointer()), align=8)
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [values])

    return types.int64(field), add


@intrinsic
def local_copy(typing_context: Any, record: Any) -> Any:
    """Copy a small record to the stack, where the compiler knows that no field of lanes lies."""

    def copy(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, builder.load(arguments[0]))

    return record(record), copy
