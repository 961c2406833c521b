"""The twin of docs/examples/windy.py, as most people write an environment."""

from typing import Any

import gymnasium

WIND = (0, 0, 0, 1, 1, 1, 2, 2, 1, 0)
MOVES = ((-1, 0), (1, 0), (0, -1), (0, 1))


class Windy(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(4)
    observation_space = gymnasium.spaces.MultiDiscrete([7, 10])

    def __init__(self, gusts: float = 0.0) -> None:
        self.gusts = gusts

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict]:
        super().reset(seed=seed)
        self.row, self.column = 3, 0
        return (self.row, self.column), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict]:
        down, right = MOVES[action]
        lift = WIND[self.column] + (self.np_random.random() < self.gusts)
        self.row = min(max(self.row + down - lift, 0), 6)
        self.column = min(max(self.column + right, 0), 9)
        place = (self.row, self.column)
        return place, -1.0, place == (3, 7), False, {}


gymnasium.register("Windy-v0", f"{__name__}:Windy")
