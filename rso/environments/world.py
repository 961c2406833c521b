"""What an environment gives the learning loop: a copy of itself in each lane."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rso.compiled.lanes import Field, Fields

# A lane's `ending`. INVALID stops the loop: the observation is outside what was declared.
RUNNING, TERMINATED, TRUNCATED, INVALID = range(4)


class World(NamedTuple):
    """Both functions write `lanes.observation`, and `step` writes `reward` and `ending` too."""

    state: Any  # what the lanes share
    fields: Fields  # what each lane keeps
    reset: Callable[..., None]  # (state, lanes, lane)
    step: Callable[..., None]  # (state, lanes): every lane takes its `action`
    close: Callable[[], Any] = lambda: None


def shared_fields(dimensions: int, actions: int) -> Fields:
    """Declare the fields through which an environment and a learner meet."""
    return {
        "observation": Field("What the learner sees now", shape=(dimensions,)),
        "available": Field("How many actions this state offers, from 0", int, start=actions),
        "action": Field("The action that the learner chose", int),
        "reward": Field("What the last step paid. The score counts this."),
        "reward_noise": Field("What the learner feels on top of that reward"),
        "ending": Field("RUNNING, or how the episode ended", int),
        "training": Field("Whether this episode is one of training", int),
        "reported_return": Field("Its return so far, if the environment keeps one; else NaN"),
        "steps": Field("The steps taken in this episode", int),
    }
