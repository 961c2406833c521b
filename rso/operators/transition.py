"""The transition that an operator is handed. docs/operators.md explains it to users.

To add a part, declare it in `Parts`. Then fill it in, in the `step.py` of each learner that can,
and list it in that file's `SUPPLIES`. Any other learner refuses an operator that names it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from rso.compiled.lanes import Field, Fields, Record, field, layout_of


@dataclass(frozen=True)
class PartField(Field):
    """A field that an operator may name as an argument."""

    is_flag: bool = False  # it arrives as True or False
    is_writable: bool = False

    def zero(self, actions: int) -> Any:
        """Return the part's value before anything is learned."""
        lengths = [actions if isinstance(size, str) else size for size in self.shape]
        return np.zeros(lengths) if lengths else False if self.is_flag else self.kind()


part: Any = PartField
ROW, NEXT_ROW = ("actions",), ("next_actions",)  # a value for each action of s, or of s′


class Parts(Record):
    """All that an operator may name as an argument. A row's shape says whose actions it has."""

    q = part("Q(s, ·), the action values of the state", shape=ROW)
    q_next = part("Q(s′, ·), those of the next state", shape=NEXT_ROW)
    action = part("The action that was taken in s", int)
    reward = part("What it paid, with any noise")
    discount = part("γ, or 0 where the future counts as 0")
    same_state = part("Whether the learner cannot tell s′ from s", int, is_flag=True)
    beta = part("This update's draw of β")
    next_action = part("The action that will be taken in s′", int)
    epsilon = part("The probability of exploring")
    progress = part("The share of the training budget that is spent, below 1")
    # An operator takes any name below for a parameter of its own by giving it a default or a value.
    lowest = part("A bound below every true value, by the rewards so far")
    visits = part("How often this state and action were updated before", int)
    step_size = part("The α of this update")
    memory = part("The operator's own row for s", shape=ROW, is_writable=True)
    memory_next = part("Its row for s′", shape=NEXT_ROW)
    carry = part("The operator's own numbers, for the whole trial", shape=(4,), is_writable=True)
    q_online = part("Q(s, ·) in the estimate that is being updated", shape=ROW)


PARTS: dict[str, PartField] = {
    name: each for name, each in vars(Parts).items() if type(each) is PartField
}
OPTIONAL = list(PARTS)[list(PARTS).index("lowest") :]

_USUAL_PARAMS = 16  # operators with no more than these share one compiled loop


class Transition(Parts):
    """Where a learner leaves each lane's transition, and finds the operator's target."""

    is_due = field("Whether this lane is about to learn from its transition", int)
    actions = field("How many actions s offers", int)
    next_actions = field("How many actions s′ offers", int)
    params = field("The operator's parameters, in the order of its arguments", shape=("slots",))
    target = field("What the operator wants Q(s, a) to move toward")
    buffers = field("Room for one lane's rows", shape=(len(PARTS), "columns"), per_lane=False)
    pilot = field("The notes of a pilot run: see studies/vetting.py", int, (68,), per_lane=False)
    is_named: Any  # for each part, whether the operator names it. A learner may skip the others.


@cache
def transition_fields(actions: int, params: int, named: tuple[str, ...] = ()) -> Fields:
    """Declare a transition for an operator that has so many parameters, and names these parts."""
    flags = {name: Field("", int, start=name in named, per_lane=False) for name in PARTS}
    return {
        **Parts.fields(actions=actions, next_actions=actions),
        **Transition.fields(slots=max(params, _USUAL_PARAMS), columns=actions),
        "is_named": flags,
    }


@cache
def transition_layout(actions: int, params: int, width: int) -> np.dtype:
    """Return the record that an operator is compiled for. A learner's may have more at its end."""
    return layout_of(width, transition_fields(actions, params))


def _length_of(transition: Any, name: str, lane: int) -> int:
    """Count the entries of a part that is a row. A state may offer only its first few actions."""
    (length,) = PARTS[name].shape
    return int(transition[length][lane]) if isinstance(length, str) else length


def arguments_in(transition: Any, lane: int = 0) -> dict[str, Any]:
    """Read, in Python, the parts that the operator names. Rows are copies, unless it may write."""
    arguments = {}
    for name in (name for name in PARTS if transition["is_named"][name]):
        declared, value = PARTS[name], transition[name].T[lane]
        if declared.shape:
            row = value[: _length_of(transition, name, lane)]
            arguments[name] = row if declared.is_writable else row.copy()
        elif declared.kind is int:
            arguments[name] = bool(value) if declared.is_flag else int(value)
        else:  # a float stays NumPy's, which divides by zero as compiled code does
            arguments[name] = value
    return arguments


def put_arguments(transition: Any, arguments: Mapping[str, Any], lane: int = 0) -> None:
    """Write parts into a lane's transition, from Python. It undoes `arguments_in`."""
    for name, value in arguments.items():
        if shape := PARTS[name].shape:
            transition[name][: len(value), lane] = value
            if isinstance(shape[0], str):
                transition[shape[0]][lane] = len(value)
        else:
            transition[name][lane] = value
