"""Linear action values on overlapping grids of tiles (Sutton and Barto, section 9.5.4)."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from rso.environments.task import Task
from rso.keys import Bins, Count, text_of_sizes
from rso.learners.budget import Budget
from rso.learners.grid import Grid, bins_at, check_size, grid_of, per_dimension
from rso.learners.learner import Agent, Cost
from rso.learners.temporal_difference import TemporalDifference
from rso.operators.operator import Operator

MAX_TILINGS = 256


class TileCoding(TemporalDifference):
    name: ClassVar[str] = "tile_coding"
    widths: ClassVar[tuple[int, ...]] = (4, 1)
    highest_alpha: ClassVar[float] = 2.0

    tilings: Annotated[Count, Field(le=MAX_TILINGS)] = 8
    """The number of grids, each offset from the others. α is divided by it."""
    tiles: Bins = (8,)
    """A tile spans 1 / `tiles` of each range. One number, or one for each dimension as `8x16`."""

    def settled(self, task: Task, operator: Operator | None) -> Self:
        self.refuse_counting_updates()
        if self.initial_q == "first_reward":
            raise self.refuse("initial_q: first_reward", "it needs a table's entries")
        coding = (
            super()
            .settled(task, operator)
            .but(
                tiles=per_dimension(task, "tiles", self.tiles),
                tilings=1 if task.facts.is_discrete else self.tilings,  # more would all be alike
            )
        )
        check_size(task, "tiles", coding.tiles, math.prod(coding.shape(task)))
        return coding

    def row(self) -> dict[str, Any]:
        return super().row() | {"tiles": text_of_sizes(self.tiles)}

    def offsets(self, task: Task) -> np.ndarray:
        """(dimension, tiling), in tiles. Odd multiples keep the tilings off the diagonal."""
        steps = [0 if each.size else 2 * i + 1 for i, each in enumerate(task.facts.dimensions)]
        return np.outer(steps, np.arange(self.tilings)) % self.tilings / self.tilings

    def shape(self, task: Task) -> tuple[int, ...]:
        """The tilings, and each one's tiles. An offset tiling needs one more to cover the range."""
        extra = [bool(offsets.any()) for offsets in self.offsets(task)]
        return self.tilings, *(tiles + more for tiles, more in zip(self.tiles, extra, strict=True))

    def grid(self, task: Task) -> Grid:
        return grid_of(task.ranges, self.tiles, self.shape(task)[1:])

    def cost(self, task: Task) -> Cost:
        per_tiling = 2e-9 * (len(self.tiles) + task.facts.actions) + 3e-8 * (self.lambda_ > 0)
        weights = self.bytes_for(task, math.prod(self.shape(task)))
        return Cost(2e-8 + self.tilings * per_tiling, weights)

    def build(
        self, task: Task, operator: Operator | None, budget: Budget, seeds: Sequence[int]
    ) -> Agent:
        rows = math.prod(self.shape(task))
        return self.agent(task, operator, seeds, self.grid(task), rows, self.offsets(task))

    def kept(self, task: Task, learned: np.ndarray) -> np.ndarray:
        """Indexed by the tiling, each dimension's tile and the action."""
        return learned.mean(axis=0).reshape(*self.shape(task), -1)

    def preferences(self, task: Task, kept: np.ndarray, observations: np.ndarray) -> np.ndarray:
        tilings = zip(kept, self.offsets(task).T, strict=True)
        grid = self.grid(task)
        return np.sum([each[bins_at(grid, observations, shift)] for each, shift in tilings], axis=0)
