"""The transition that an operator is handed. docs/operators.md explains it to users."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import inline, inline_with_arrays
from rso.compiled.lanes import Field, Fields, Lanes, column


class Transition(NamedTuple):
    """An operator names the parts that it needs. `transition_fields` gives their meanings."""

    q: Any
    q_next: Any
    action: int
    reward: float
    discount: float
    same_state: bool
    beta: float
    next_action: int
    epsilon: float
    progress: float
    lowest: float
    visits: Any
    step_size: float
    memory: Any
    memory_next: Any


# These are an operator's own parameters if it gives them a default, or the config a value.
OPTIONAL = ("lowest", "visits", "step_size", "memory", "memory_next")


def transition_fields(actions: int, lowest: float = 0.0) -> Fields:
    """Declare where a learner leaves each lane's transition, and finds the operator's target."""
    return {
        "is_due": Field("Whether this lane is about to learn from its transition", int),
        "q": Field("Q(s, ·), the action values of the state", shape=(actions,)),
        "q_next": Field("Q(s′, ·), those of the next state", shape=(actions,)),
        "available": Field("How many actions s offers", int),
        "next_available": Field("How many actions s′ offers", int),
        "action": Field("The action that was taken in s", int),
        "reward": Field("What it paid, with any noise"),
        "discount": Field("γ, or 0 where the future counts as 0"),
        "same_state": Field("Whether the learner cannot tell s′ from s", int),
        "beta": Field("This update's draw of β"),
        "next_action": Field("The action that will be taken in s′", int),
        "epsilon": Field("The probability of exploring"),
        "progress": Field("The share of the training budget that is spent, below 1"),
        "lowest": Field("A bound below every true value, by the rewards so far", start=lowest),
        "visits": Field("How often this state and action were updated before", int),
        "step_size": Field("The α of this update"),
        "memory": Field("The operator's own row for s, which it may change", shape=(actions,)),
        "memory_next": Field("Its row for s′", shape=(actions,)),
        "target": Field("What the operator wants Q(s, a) to move toward"),
        "rows": Field("Room for one lane's q and q_next", shape=(2, actions), per_lane=False),
    }


@cache
def reader(as_tuples: bool) -> Callable[[Lanes, int], Transition]:
    """Compile a function that reads one lane's transition, with its values in tuples or arrays."""
    values = _as_tuple if as_tuples else _as_array

    @inline_with_arrays
    def read(fields: Lanes, lane: int) -> Transition:
        q = values(fields.q, lane, fields.available[lane], fields.rows[0])
        q_next = values(fields.q_next, lane, fields.next_available[lane], fields.rows[1])
        return Transition(
            q=q,
            q_next=q_next,
            action=_clamp(fields.action[lane], len(q)),
            reward=fields.reward[lane],
            discount=fields.discount[lane],
            same_state=fields.same_state[lane] != 0,
            beta=fields.beta[lane],
            next_action=_clamp(fields.next_action[lane], len(q_next)),
            epsilon=fields.epsilon[lane],
            progress=fields.progress[lane],
            lowest=fields.lowest[lane],
            visits=fields.visits[lane],
            step_size=fields.step_size[lane],
            memory=fields.memory[: len(q), lane],
            memory_next=fields.memory_next[: len(q_next), lane],
        )

    return read


@inline
def _as_tuple(field: np.ndarray, lane: int, count: int, room: np.ndarray) -> Any:
    return column(field, lane)


@inline_with_arrays
def _as_array(field: np.ndarray, lane: int, count: int, room: np.ndarray) -> Any:
    for action in range(count):
        room[action] = field[action, lane]
    return room[:count]


@inline
def _clamp(action: int, count: int) -> Any:
    """Show the compiler that an action is in range, so that it drops a check of the index."""
    return np.int64(min(np.uint64(action), np.uint64(count - 1)))
