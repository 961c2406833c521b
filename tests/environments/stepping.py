"""Step through a compiled world from Python."""

import numpy as np

from rso.compiled.kernels import kernel
from rso.compiled.lanes import lanes_of
from rso.environments.world import shared_fields

_reset = kernel(lambda reset, state, lanes: reset(state, lanes, 0))
_step = kernel(lambda step, state, lanes: step(state, lanes))


class Stepper:
    def __init__(self, setting, seed=0):
        task, self.world = setting.task, setting.task.build([seed])
        self.lanes = lanes_of(
            1, shared_fields(len(task.ranges), task.loaded.actions), self.world.fields
        )
        self.parts = [name for name in self.world.fields if name.startswith("state")]

    @property
    def state(self):
        return np.array([self.lanes[name][0] for name in self.parts])

    @state.setter
    def state(self, values):
        for name, value in zip(self.parts, values, strict=True):
            self.lanes[name][0] = value

    def reset(self):
        self.lanes["steps"][0] = 0
        _reset(self.world.reset, self.world.state, self.lanes)
        return tuple(self.lanes["observation"][:, 0])

    def step(self, action):
        self.lanes["action"][0] = action
        _step(self.world.step, self.world.state, self.lanes)
        self.lanes["steps"][0] += 1
        return (
            tuple(self.lanes["observation"][:, 0]),
            self.lanes["reward"][0],
            self.lanes["ending"][0],
        )
