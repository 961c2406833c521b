"""What a study must know about an environment before it runs."""

import json
from dataclasses import dataclass
from functools import cache

Interval = tuple[float, float]
UNLIMITED_STEPS = 1000  # the limit for an environment that has none: a greedy policy can loop


@dataclass(frozen=True)
class Environment:
    id: str
    engine: str  # the module in rso.environments that runs it
    actions: int
    bounds: tuple[Interval, ...]
    bins: tuple[int, ...]
    max_steps: int
    discrete: bool = False  # then there is one bin per value
    scored_by_steps: bool = False  # the task is to finish fast
    kwargs: str = "{}"  # as JSON, to be hashable
    sources: tuple[str, ...] = ()  # files outside rso that define it


_ONE, _FLAG = (-1.0, 1.0), (0.0, 1.0)

KNOWN = {
    environment.id.lower(): environment
    for environment in (
        Environment(
            "MountainCar-v0",
            engine="mountain_car",
            actions=3,
            bounds=((-1.2, 0.6), (-0.07, 0.07)),
            bins=(40, 40),
            max_steps=200,
            scored_by_steps=True,
        ),
        Environment(
            "Acrobot-v1",
            engine="acrobot",
            actions=3,
            bounds=(_ONE, _ONE, _ONE, _ONE, (-6.0, 6.0), (-12.0, 12.0)),
            bins=(4, 4, 4, 4, 8, 8),
            max_steps=500,
            scored_by_steps=True,
        ),
        Environment(
            "CartPole-v1",
            engine="cart_pole",
            actions=2,
            bounds=((-2.4, 2.4), (-3.0, 3.0), (-0.21, 0.21), (-3.5, 3.5)),
            bins=(6, 6, 12, 12),
            max_steps=500,
        ),
        Environment(
            "LunarLander-v3",
            engine="adapter",
            actions=4,
            bounds=((-0.6, 0.6), (0.0, 1.2), (-0.6, 0.6), (-1.0, 0.2), (-0.4, 0.4), (-0.4, 0.4))
            + (_FLAG,) * 2,
            bins=(3, 4, 3, 6, 5, 3, 2, 2),
            max_steps=1000,
        ),
        Environment(
            "ShortCorridor-v0",
            engine="short_corridor",
            actions=2,
            bounds=(_FLAG,),
            bins=(1,),
            max_steps=UNLIMITED_STEPS,
            discrete=True,
        ),
    )
}


@cache
def describe(name: str, kwargs: str = "{}") -> Environment:
    """The facts about an environment. Only those not compiled by hand cost importing gymnasium."""
    known = KNOWN.get(name.lower())
    if known and known.engine != "adapter" and kwargs == "{}":
        return known

    from rso.config.probe import probe

    return probe(name, json.loads(kwargs), known)
