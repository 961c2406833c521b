"""A setting: everything but the seed that decides a trial, with no default left open.

To add a learner, write its module and list it in `LEARNERS`.
"""

import json
import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any

from rso.compiled.lanes import VECTOR
from rso.environments.task import Task
from rso.keys import Part, text_of
from rso.learners.dqn.learner import Dqn
from rso.learners.learner import Budget, Learner
from rso.learners.reinforce import Reinforce
from rso.learners.td.tabular import Tabular
from rso.learners.td.tiles import TileCoding
from rso.operators.operator import Operator

LEARNERS: dict[str, type[Learner]] = {
    learner.name: learner for learner in (Tabular, TileCoding, Dqn, Reinforce)
}
DEFAULT = Tabular

_IN_PATH = {"epsilon": "eps", "epsilon_decay": "decay", "alpha": "alpha", "gamma": "gamma"}
_BYTES_SIDE_BY_SIDE = 200e6


@dataclass(frozen=True, eq=False)
class Setting:
    """A task, a learner, an operator if the learner takes one, and a budget."""

    task: Task
    learner: Learner
    operator: Operator | None
    budget: Budget

    def __getstate__(self) -> dict[str, Any]:
        """Send no compiled functions to another process. Two threads cannot even pickle them."""
        return {name: value for name, value in vars(self).items() if name != "batch_key"}

    @property
    def parts(self) -> list[Part]:
        return [part for part in (self.task, self.operator, self.learner, self.budget) if part]

    @cached_property
    def keys(self) -> dict[str, Any]:
        """The setting as plain values, for a row of a table."""
        rows = (part.row() for part in self.parts)
        return {"learner": self.learner.name} | {k: v for row in rows for k, v in row.items()}

    @cached_property
    def identity(self) -> dict[str, Any]:
        """The keys that tell this setting's trials from all others."""
        rows = (part.identity() for part in self.parts)
        return {"learner": self.learner.name} | {k: v for row in rows for k, v in row.items()}

    @cached_property
    def folder(self) -> str:
        """Where the setting's trials live, below results/trials. It is its name in every table."""
        shown = [s + text_of(self.identity[k]) for k, s in _IN_PATH.items() if k in self.identity]
        environment = folder_name(self.task.environment)
        method = self.operator.operator if self.operator else self.learner.name
        return f"{environment}/{method}/{'_'.join([*shown, _digest(self.identity)])}"

    @cached_property
    def task_id(self) -> str:
        return _digest(self.task.what_is_asked())

    @property
    def description(self) -> str:
        """Whose code a trial runs, for a message."""
        rule = f"operator {self.operator.target}" if self.operator else self.learner.name
        return f"{rule} on {self.task.environment}"

    @cached_property
    def seconds_per_step(self) -> float:
        return self.task.loaded.seconds_per_step + self.learner.cost(self.task).seconds_per_step

    @cached_property
    def bytes_per_trial(self) -> int:
        """Estimate the most memory that one trial takes."""
        episodes = self.budget.steps(1) if self.budget.train_episodes else self.budget.steps(1) / 10
        _, learned, besides = self.learner.cost(self.task)
        learned *= 3 + 3 * self.budget.snapshots  # DQN's copies hold Adam's moments too
        return int(learned + besides + 100 * episodes + 100 * self.task.limit)

    @cached_property
    def most_lanes(self) -> int:
        """How many trials like this one run side by side: one, or whole vectors."""
        if self.task.loaded.in_python or (self.operator and self.operator.debugged):
            return 1
        fitting = _BYTES_SIDE_BY_SIDE // self.bytes_per_trial
        return max(1, int(min(self.learner.most_lanes, fitting)) // VECTOR * VECTOR)

    @cached_property
    def batch_key(self) -> Hashable:
        """Settings with equal keys can share a batch: they need the same code and the same memory.

        They may differ in any real number of the learner, in β's numbers, in the operator's
        parameters, and in the budget.
        """
        task, learner, operator = self.task, self.learner, self.operator
        return (
            task.loaded,
            tuple(self.keys[key] for key in task.declared()),
            tuple(item for item in learner.row().items() if not isinstance(item[1], float)),
            learner.step_functions(task, operator),
            operator and (operator.code, *operator.params),
            self.most_lanes,
        )

    @cached_property
    def numbers(self) -> list[float]:
        """The keys of the learner and the budget, as a lane holds them."""
        return self.learner.numbers() + self.budget.numbers()


def folder_name(environment: str) -> str:
    return re.sub(r"[^\w-]", "_", environment)


def _digest(keys: dict[str, Any]) -> str:
    return sha256(json.dumps(keys, sort_keys=True).encode()).hexdigest()[:12]
