"""Linear action values on overlapping grids of tiles (Sutton and Barto, section 9.5.4)."""

import itertools
import math
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from rso.environments.task import Task
from rso.keys import NEEDS_A_BOX, Bins, Count, text_of_sizes
from rso.learners.grid import Grid, bins_at, check_size, grid_of, is_within_one_bin, per_dimension
from rso.learners.learner import Cost
from rso.learners.td.learner import Layout, TemporalDifference
from rso.operators.operator import Operator

MAX_TILINGS = 256


class TileCoding(TemporalDifference):
    """Q-learning with tile coding: several offset grids, whose weights add up."""

    name: ClassVar[str] = "tile_coding"
    most_lanes: ClassVar[int] = 8  # more would crowd each other's weights out of the CPU's cache
    highest_alpha: ClassVar[float] = 2.0

    tilings: Annotated[Count, Field(le=MAX_TILINGS), NEEDS_A_BOX] = 8
    """The number of overlapping grids. Each takes an equal share of an update."""
    tiles: Annotated[Bins, NEEDS_A_BOX] = (8,)
    """How many tiles of one grid span each dimension's range, as `8` or `8x16`."""

    def resolved(self, task: Task, operator: Operator | None) -> Self:
        self.refuse_counting_updates()
        if self.initial_q == "first_reward":
            raise self.refuse("initial_q: first_reward", "it needs a table's entries")
        coding = super().resolved(task, operator)
        coding = coding.replace(
            tiles=per_dimension(task, "tiles", self.tiles),
            tilings=1 if task.loaded.is_discrete else self.tilings,  # more would all be alike
        )
        if operator and coding.tilings > 1:
            reason = "a state has no entry of its own among overlapping tiles. Use q_learning."
            self.refuse_naming(operator, ["visits", "memory", "memory_next"], reason)
        check_size(task, "tiles", coding.tiles, math.prod(coding.shape(task)))
        return coding

    def row(self) -> dict[str, Any]:
        return super().row() | {"tiles": text_of_sizes(self.tiles)}

    def offsets(self, task: Task) -> np.ndarray:
        """Return each tiling's offset in tiles, by dimension and tiling."""
        strides = [
            0 if dimension.size else self._stride(index)
            for index, dimension in enumerate(task.loaded.dimensions)
        ]
        return np.outer(strides, np.arange(self.tilings)) % self.tilings / self.tilings

    def _stride(self, dimension: int) -> int:
        """Pick from 1, 3, 5, …, which keep the tilings off the diagonal.

        One that shares a factor with the number of tilings would repeat offsets, so it is skipped.
        """
        odd_numbers = itertools.count(2 * dimension + 1, 2)
        return next(stride for stride in odd_numbers if math.gcd(stride, self.tilings) == 1)

    def shape(self, task: Task) -> tuple[int, ...]:
        """Count the tilings, and each one's tiles. An offset tiling needs one more to cover all."""
        pairs = zip(self.tiles, self.offsets(task), strict=True)
        return self.tilings, *(tiles + 1 if offsets.any() else tiles for tiles, offsets in pairs)

    def grid(self, task: Task) -> Grid:
        return grid_of(task.ranges, self.tiles, self.shape(task)[1:])

    def cost(self, task: Task) -> Cost:
        per_tiling = 8e-10 * (len(self.tiles) + task.loaded.actions * self.estimate_count)
        if self.lambda_:
            per_tiling += 3e-8
        weights = self.bytes_for(task, math.prod(self.shape(task)))
        return Cost(1e-8 + self.tilings * per_tiling, weights)

    @property
    def tiling_count(self) -> int:
        return self.tilings

    def layout(self, task: Task) -> Layout:
        return Layout(self.grid(task), math.prod(self.shape(task)), self.offsets(task))

    def finer_grid(self) -> str:
        return "tiles"

    def is_blind(self, task: Task, dimension: int, low: float, high: float) -> bool:
        finest_bins = self.tiles[dimension] * self.tilings
        return is_within_one_bin(task.ranges[dimension], finest_bins, low, high)

    def exported(self, task: Task, learned: np.ndarray) -> np.ndarray:
        """Return the weights by tiling, each dimension's tile and the action.

        Under `maxmin` the estimate comes first, as a minimum of sums is no sum of weights.
        """
        weights = learned.reshape(len(learned), *self.shape(task), -1)
        return weights if self.maxmin > 1 else weights.mean(axis=0)

    def preferences(self, task: Task, table: np.ndarray, observations: np.ndarray) -> np.ndarray:
        grid, estimates = self.grid(task), table if self.maxmin > 1 else [table]
        places = [bins_at(grid, observations, offset) for offset in self.offsets(task).T]
        sums = [
            sum(tiling[place] for tiling, place in zip(tilings, places, strict=True))
            for tilings in estimates
        ]
        return np.min(sums, axis=0)
