"""What all learners of action values share: their keys, and how they hand values to an operator."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np

from rso.compiled.kernels import inline, inline_with_arrays
from rso.compiled.lanes import LONGEST_TUPLE, Lanes, column
from rso.environments.task import Task
from rso.errors import Unsuited
from rso.keys import OPT_IN, Word
from rso.learners.learner import Learner
from rso.operators.operator import Operator

GapTerm = Word[Literal["outside", "inside"]]
Exploration = Word[Literal["uniform", "perturb"]]
Terminal = Word[Literal["zero", "bootstrap"]]

View = Callable[..., Any]  # (field, lane, count, spare) -> a lane's first `count` action values


class ValueLearner(Learner):
    takes_operator: ClassVar[bool] = True

    gap_term: GapTerm | None = "outside"
    """`inside` multiplies β by γ, as the replication's equation 3 does."""
    exploration: Exploration | None = "uniform"
    """`perturb` adds noise to the action values, instead of taking any action."""
    terminal: Terminal | None = "zero"
    """`bootstrap` counts the value of a terminal state."""
    double: Annotated[bool, OPT_IN] = False
    """Double estimation: one estimate picks the best next action, and another values it."""

    def settled(self, task: Task, operator: Operator | None) -> Self:
        assert operator
        super().settled(task, operator)
        for key, value in operator.assumes.items():
            if getattr(self, key) != value:
                raise Unsuited(
                    f"{operator.target} assumes `{key}: {value}`, not {getattr(self, key)}"
                )
        return self if operator.beta else self.but(gap_term=None)

    @property
    def beta_scale(self) -> float:
        return self.gamma if self.gap_term == "inside" else 1.0

    @property
    def terminal_discount(self) -> float:
        return self.gamma if self.terminal == "bootstrap" else 0.0


@inline
def _as_tuple(field: np.ndarray, lane: int, count: int, spare: np.ndarray) -> Any:
    return column(field, lane)


@inline_with_arrays
def _as_array(field: np.ndarray, lane: int, count: int, spare: np.ndarray) -> Any:
    for action in range(len(field)):
        spare[action] = field[action, lane]
    return spare[:count]


def view_for(task: Task, operator: Operator | None = None) -> View:
    """Tuples stay in registers, but need a short, fixed length and an operator that takes them."""
    fixed = task.facts.actions <= LONGEST_TUPLE and not task.facts.ragged
    return _as_tuple if fixed and (not operator or operator.takes_tuples) else _as_array


@inline
def within(values: Any, action: int) -> Any:
    """The same action. The compiler now sees that it is in range, and drops a bounds check."""
    return np.int64(min(np.uint64(action), np.uint64(len(values) - 1)))


@inline
def felt_reward(lanes: Lanes, lane: int) -> float:
    return lanes.reward[lane] + lanes.reward_error[lane]
