"""Trials side by side.

A trial's step has to wait for its previous one, which leaves most of a core idle. So several
trials advance together, each in a lane of its own, and one trial alone is simply one lane.

`lanes` is a single record, and each field has a value for every lane: `lanes.reward[lane]`, or
`lanes.q[action, lane]`. The compiler therefore knows every length, and that no two fields overlap.
That lets it turn a short `for lane in each(lanes)` into a few vector instructions.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from rso.compiled.kernels import inline
from rso.compiled.memory import aligned_zeros

Lanes = Any
Fields = dict[str, np.ndarray]  # each field's first values, with the lane as the last axis

LONGEST_TUPLE = 16


def lanes_of(*owners: Fields) -> Lanes:
    fields = {name: values for each in owners for name, values in each.items()}
    assert len(fields) == sum(map(len, owners)), "two parts have a field of one name"
    # Without `end`, numba would take a record for a shorter one that it begins with, and warn.
    parts = [(name, each.dtype, each.shape) for name, each in fields.items()]
    layout = np.dtype([*parts, ("end", "u1")], align=True)
    lanes = aligned_zeros(layout.itemsize).view(layout)[0]
    for name, values in fields.items():
        lanes[name] = values
    return lanes


@inline
def each(lanes: Lanes) -> range:
    return range(len(lanes.steps))


@intrinsic
def column(typing_context: Any, field: Any, lane: Any) -> Any:
    """`field[:, lane]` as a tuple, which stays in registers."""
    length, width = field.shape

    def load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(field)(context, builder, arguments[0]).data
        first = builder.gep(data, [arguments[1]], inbounds=True)
        offsets = (context.get_constant(types.intp, index * width) for index in range(length))
        values = [builder.load(builder.gep(first, [each], inbounds=True)) for each in offsets]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(field.dtype, length)(field, types.intp), load
