"""The train-and-test loop, for every learner and environment.

A trial's step has to wait for its previous one, which leaves most of a core idle. So the loop
advances several trials side by side, each in a lane of its own. Lanes share nothing that they
write, and one trial alone is simply one lane.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rso.compiled import inline, kernel
from rso.environments.world import RUNNING, TERMINATED, TRUNCATED

# What a lane knows about its current episode. It is copied to the log when that ends.
TRIAL = np.dtype(
    [
        ("stream", "u8", (1,)),
        ("episode", "i8"),
        ("steps", "i8"),
        ("return", "f8"),
        ("gaps", "f8"),  # the sum of the action gaps in the states visited
        ("epsilon", "f8"),
        ("alpha", "f8"),
        ("training", "?"),
    ],
    align=True,
)
EPISODE = np.dtype([("steps", "i8"), ("return", "f8"), ("truncated", "i8"), ("gap", "f8")])


class Learner(NamedTuple):
    agent: Any
    tables: np.ndarray  # a view of what the agent learns, by lane
    perceive: Callable[..., None]  # (agent, lane, observation)
    act: Callable[..., int]  # (agent, lane, trial) -> action
    learn: Callable[..., None]  # (agent, lane, trial, action, reward, ending)


class Course(NamedTuple):
    """ε and α for each training episode. The episodes after those are tests."""

    epsilons: np.ndarray
    alphas: np.ndarray
    episodes: int
    max_steps: int


class Lanes(NamedTuple):
    trials: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    endings: np.ndarray
    log: np.ndarray  # (lane, episode), with a spare episode at the end


def lanes_for(streams: np.ndarray, episodes: int) -> Lanes:
    count = len(streams)
    trials = np.zeros(count, dtype=TRIAL)
    trials["stream"] = streams
    return Lanes(
        trials,
        actions=np.zeros(count, dtype=np.int32),
        rewards=np.zeros(count),
        endings=np.zeros(count, dtype=np.int64),
        log=np.zeros((count, episodes + 1), dtype=EPISODE),
    )


@kernel
def train_and_test(
    course: Course,
    lanes: Lanes,
    world: Any,
    reset: Callable[..., Any],
    step: Callable[..., Any],
    agent: Any,
    perceive: Callable[..., None],
    act: Callable[..., int],
    learn: Callable[..., None],
) -> None:
    trials, actions, rewards, endings, log = lanes
    for lane in range(len(trials)):
        _begin_episode(trials[lane], course)
        perceive(agent, lane, reset(world, lane, 0))

    unfinished = len(trials)
    while unfinished:
        for lane in range(len(trials)):
            actions[lane] = act(agent, lane, trials[lane])

        for lane in range(len(trials)):  # apart from the rest, so that it runs in vector units
            observation, rewards[lane], endings[lane] = step(world, lane, actions[lane])
            perceive(agent, lane, observation)

        for lane in range(len(trials)):
            trial, ending = trials[lane], endings[lane]
            trial["steps"] += 1
            trial["return"] += rewards[lane]
            if trial["steps"] == course.max_steps and ending == RUNNING:
                ending = TRUNCATED
            if trial["training"]:
                learn(agent, lane, trial, actions[lane], rewards[lane], ending)
            if ending != RUNNING:
                _record(log[lane, trial["episode"]], trial, ending)
                # A finished lane repeats the spare episode until the others are done.
                if trial["episode"] < course.episodes:
                    trial["episode"] += 1
                    unfinished -= trial["episode"] == course.episodes
                _begin_episode(trial, course)
                perceive(agent, lane, reset(world, lane, trial["episode"]))


@inline
def _begin_episode(trial: Any, course: Course) -> None:
    trial["steps"], trial["return"], trial["gaps"] = 0, 0.0, 0.0
    trial["training"] = trial["episode"] < len(course.alphas)
    if trial["training"]:
        trial["epsilon"] = course.epsilons[trial["episode"]]
        trial["alpha"] = course.alphas[trial["episode"]]


@inline
def _record(episode: Any, trial: Any, ending: int) -> None:
    episode["steps"] = trial["steps"]
    episode["return"] = trial["return"]
    episode["truncated"] = ending != TERMINATED
    episode["gap"] = trial["gaps"] / trial["steps"]
