"""The train-and-test loop, for every learner and environment.

Lanes share nothing that they write, so a trial's episodes never depend on its neighbours.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import inline, kernel
from rso.compiled.lanes import Fields, Lanes, each
from rso.compiled.randomness import streams
from rso.environments.world import INVALID, RUNNING, TERMINATED, TRUNCATED

EPISODE = np.dtype(
    [
        ("steps", "i8"),
        ("return", "f8"),
        ("truncated", "i8"),
        ("gap", "f8"),
        ("bias", "f8"),  # the first state's value, less the discounted return that followed
        ("unseen", "f8"),  # the weight in that return of what lay past the time limit
    ]
)
_NEGLIGIBLE = 1e-30  # far above the denormal numbers, which are slow

# Why the loop returned.
PAUSED, FINISHED, LOG_IS_FULL, STOPPED = range(4)


class Timetable(NamedTuple):
    train_episodes: int  # one of these two is zero
    train_steps: int
    test_episodes: int
    max_steps: int
    gamma: float
    alpha_decay: float
    alpha_falls: bool  # linearly, to zero


def loop_fields(seeds: Sequence[int], alpha: float) -> Fields:
    width = len(seeds)
    counts = ("training", "limit", "episode", "trained_episodes", "trained_steps")
    sums = ("total", "gaps", "bias", "weight", "alpha", "progress", "pace")
    return {
        **{name: np.zeros(width, dtype=np.int64) for name in counts},
        **{name: np.zeros(width) for name in sums},
        "stream": streams(seeds, "learner"),
        "decayed_alpha": np.full(width, alpha),
        "ending": np.full(width, TRUNCATED),  # so that every lane begins an episode
    }


@kernel
def train_and_test(
    steps: int,
    timetable: Timetable,
    lanes: Lanes,
    log: np.ndarray,  # (lane, episode)
    world: Any,
    reset: Callable[..., None],
    step: Callable[..., None],
    agent: Any,
    begin: Callable[..., None],
    act: Callable[..., None],
    learn: Callable[..., None],
    value: Callable[..., float],
) -> int:
    """Advance every lane by up to `steps`. Another call goes on from there."""
    for _ in range(steps):
        for lane in each(lanes):
            if lanes.ending[lane] == RUNNING:
                continue
            # A finished lane plays on, unrecorded, until the others are done.
            if lanes.steps[lane] and not _is_finished(timetable, lanes, lane):
                if lanes.episode[lane] == log.shape[1]:
                    return LOG_IS_FULL
                _record(log, lanes, lane, value(agent, lanes, lane))
                if _all_are_finished(timetable, lanes):
                    return FINISHED
            _begin_episode(timetable, lanes, lane)
            reset(world, lanes, lane)
            if lanes.ending[lane] == INVALID:
                return STOPPED
            begin(agent, lanes, lane)
            lanes.bias[lane] = value(agent, lanes, lane)

        act(agent, lanes)
        step(world, lanes)
        if _count_step(timetable, lanes) == INVALID:
            return STOPPED
        learn(agent, lanes)
    return PAUSED


@inline
def _count_step(timetable: Timetable, lanes: Lanes) -> int:
    """Gives the gravest ending."""
    gravest = RUNNING
    for lane in each(lanes):
        reward, weight, ending = lanes.reward[lane], lanes.weight[lane], lanes.ending[lane]
        lanes.steps[lane] += 1
        lanes.total[lane] += reward
        lanes.bias[lane] -= weight * reward
        lanes.weight[lane] = weight * timetable.gamma if weight > _NEGLIGIBLE else 0.0
        is_late = (lanes.steps[lane] == lanes.limit[lane]) & (ending == RUNNING)
        lanes.ending[lane] = TRUNCATED if is_late else ending
        gravest = max(gravest, ending)
    return gravest


@inline
def progress(lanes: Lanes, lane: int) -> float:
    """The share of the training budget that was spent before the last step."""
    return lanes.progress[lane] + lanes.pace[lane] * (lanes.steps[lane] - 1)


@inline
def _is_training(timetable: Timetable, lanes: Lanes, lane: int) -> bool:
    in_episodes = lanes.trained_episodes[lane] < timetable.train_episodes
    return in_episodes or lanes.trained_steps[lane] < timetable.train_steps


@inline
def _is_finished(timetable: Timetable, lanes: Lanes, lane: int) -> bool:
    return lanes.episode[lane] - lanes.trained_episodes[lane] == timetable.test_episodes


@inline
def _all_are_finished(timetable: Timetable, lanes: Lanes) -> bool:
    lane = 0
    while lane < len(lanes.steps) and _is_finished(timetable, lanes, lane):
        lane += 1
    return lane == len(lanes.steps)


@inline
def _begin_episode(timetable: Timetable, lanes: Lanes, lane: int) -> None:
    lanes.steps[lane], lanes.total[lane], lanes.gaps[lane], lanes.weight[lane] = 0, 0.0, 0.0, 1.0
    lanes.ending[lane], lanes.limit[lane] = RUNNING, timetable.max_steps
    lanes.training[lane] = _is_training(timetable, lanes, lane)
    if not lanes.training[lane]:
        return
    if timetable.train_steps:
        spent = lanes.trained_steps[lane]
        lanes.limit[lane] = min(timetable.max_steps, timetable.train_steps - spent)
        lanes.progress[lane] = spent / timetable.train_steps
        lanes.pace[lane] = 1 / timetable.train_steps
    else:
        lanes.progress[lane] = lanes.trained_episodes[lane] / timetable.train_episodes
    lanes.decayed_alpha[lane] *= timetable.alpha_decay
    share_left = 1 - lanes.progress[lane] if timetable.alpha_falls else 1.0
    lanes.alpha[lane] = lanes.decayed_alpha[lane] * share_left


@inline
def _record(log: np.ndarray, lanes: Lanes, lane: int, last_value: float) -> None:
    episode, truncated = log[lane, lanes.episode[lane]], lanes.ending[lane] != TERMINATED
    episode["steps"] = lanes.steps[lane]
    episode["return"] = lanes.total[lane]
    episode["truncated"] = truncated
    episode["gap"] = lanes.gaps[lane] / lanes.steps[lane]
    # Values look past a time limit, so the last one stands in for the rest of the return.
    episode["unseen"] = lanes.weight[lane] * truncated
    episode["bias"] = lanes.bias[lane] - episode["unseen"] * last_value
    lanes.episode[lane] += 1
    lanes.trained_episodes[lane] += lanes.training[lane]
    lanes.trained_steps[lane] += lanes.training[lane] * lanes.steps[lane]
