"""What an environment gives the learning loop: a copy of itself in each lane."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.lanes import Fields

# A lane's `ending`. INVALID stops the loop: the observation is outside what was declared.
RUNNING, TERMINATED, TRUNCATED, INVALID = range(4)


class World(NamedTuple):
    """Both functions write `lanes.observation`, and `step` writes `reward` and `ending` too."""

    state: Any  # what the lanes share
    fields: Fields  # what each lane keeps
    reset: Callable[..., None]  # (state, lanes, lane)
    step: Callable[..., None]  # (state, lanes): every lane takes its `action`
    close: Callable[[], Any] = lambda: None


def shared_fields(width: int, dimensions: int, actions: int) -> Fields:
    """The fields through which an environment and a learner meet."""
    return {
        "observation": np.zeros((dimensions, width)),
        "reward": np.zeros(width),
        "reward_error": np.zeros(width),  # the learner feels the reward plus this
        "ending": np.zeros(width, dtype=np.int64),
        "available": np.full(width, actions),  # the state offers this many actions, from 0
        "action": np.zeros(width, dtype=np.int64),
        "steps": np.zeros(width, dtype=np.int64),  # taken in this episode
    }
