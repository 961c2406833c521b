"""The train-and-test loop, for every learner and environment.

Lanes share nothing that they write, so a trial's episodes never depend on its neighbours.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import inline, kernel
from rso.compiled.lanes import Field, Fields, Lanes, each
from rso.compiled.randomness import stream_field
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
_STEPS_WATCHED, _THEN_EVERY = 2000, 61

# Why the loop returned.
PAUSED, AT_A_MARK, LOG_IS_FULL, STOPPED = range(4)


class Timetable(NamedTuple):
    train_episodes: int  # one of these two is zero
    train_steps: int
    max_steps: int
    gamma: float
    alpha_decay: float
    alpha_falls: bool  # linearly, to zero


def loop_fields(seeds: Sequence[int], dimensions: int, alpha: float) -> Fields:
    return {
        "stream": stream_field(seeds, "learner"),
        # The trial so far.
        "clock": Field("The steps so far, which are the same in every lane", int),
        "episodes": Field("The episodes that are in the log", int),
        "trained_episodes": Field("How many of those were training", int),
        "trained_steps": Field("The steps of those training episodes", int),
        "training_mark": Field("The loop returns after so many training episodes", int),
        "test_mark": Field("The loop returns after so many test episodes", int),
        "finished": Field("Whether the trial has had all its episodes", int),
        "sums_td_errors": Field("Whether a snapshot needs the next two", int),
        "td_error_sum": Field("The sizes of the TD errors since the last snapshot, added up"),
        "td_errors": Field("How many those are", int),
        "decayed_alpha": Field("α after its decay, before its schedule", start=alpha),
        "lowest_seen": Field("The lowest observation", shape=(dimensions,), start=np.inf),
        "highest_seen": Field("The highest observation", shape=(dimensions,), start=-np.inf),
        "largest_reward": Field("The largest size of a reward"),
        "largest_value": Field("The largest size of a test episode's first value"),
        # This episode.
        "time_limit": Field("The step at which it is cut off", int),
        "alpha": Field("Its step size"),
        "first_progress": Field("The share of the training budget that was spent before it"),
        "step_progress": Field("The share that each step spends, under a budget in steps"),
        "reward_sum": Field("Its return so far"),
        "gap": Field("How far the best action leads in its last state. The agent's `act` sets it."),
        "gap_sum": Field("The action gaps of its states so far, added up"),
        "bias": Field("Its first state's value, less its discounted rewards so far"),
        "reward_weight": Field("γ to the power of its steps"),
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
    ending = TRUNCATED
    for _ in range(steps):
        if ending != RUNNING:  # in some lane
            for lane in each(lanes):
                if lanes.ending[lane] == RUNNING:
                    continue
                # A finished lane plays on, unrecorded, until the others are done.
                if lanes.steps[lane] and not lanes.finished[lane]:
                    if lanes.episodes[lane] == log.shape[1]:
                        return LOG_IS_FULL
                    _record_episode(log, lanes, lane, value(agent, lanes, lane))
                    if _is_at_a_mark(lanes, lane):
                        return AT_A_MARK
                _begin_episode(timetable, lanes, lane)
                reset(world, lanes, lane)
                if lanes.ending[lane] == INVALID:
                    return STOPPED
                begin(agent, lanes, lane)
                first_value = lanes.bias[lane] = value(agent, lanes, lane)
                if not lanes.training[lane] and abs(first_value) > lanes.largest_value[lane]:
                    lanes.largest_value[lane] = abs(first_value)

        _note_ranges(lanes)
        act(agent, lanes)
        step(world, lanes)
        ending = _count_step(timetable, lanes)
        if ending == INVALID:
            return STOPPED
        learn(agent, lanes)
    return PAUSED


@inline
def progress(lanes: Lanes, lane: int) -> float:
    """Give the share of the training budget that was spent before the last step."""
    return lanes.first_progress[lane] + lanes.step_progress[lane] * (lanes.steps[lane] - 1)


@inline
def felt_reward(lanes: Lanes, lane: int) -> float:
    """Give the last reward as the learner feels it."""
    return lanes.reward[lane] + lanes.reward_noise[lane]


@inline
def note_td_error(lanes: Lanes, lane: int, td_error: float) -> None:
    lanes.td_error_sum[lane] += abs(td_error)
    lanes.td_errors[lane] += 1


@inline
def _note_ranges(lanes: Lanes) -> None:
    """Note how far observations and rewards range: in every step at first, and then in a sample."""
    lanes.clock[0] += 1
    if lanes.clock[0] > _STEPS_WATCHED and lanes.clock[0] % _THEN_EVERY:
        return
    low, high = lanes.lowest_seen, lanes.highest_seen
    for lane in each(lanes):
        lanes.largest_reward[lane] = max(lanes.largest_reward[lane], abs(lanes.reward[lane]))
        for axis in range(len(lanes.observation)):
            low[axis, lane] = min(low[axis, lane], lanes.observation[axis, lane])
            high[axis, lane] = max(high[axis, lane], lanes.observation[axis, lane])


@inline
def _count_step(timetable: Timetable, lanes: Lanes) -> int:
    """Add up the step's reward and apply the time limit. Give the highest `ending` of any lane."""
    highest = RUNNING
    for lane in each(lanes):
        reward, weight, ending = lanes.reward[lane], lanes.reward_weight[lane], lanes.ending[lane]
        lanes.steps[lane] += 1
        lanes.reward_sum[lane] += reward
        lanes.gap_sum[lane] += lanes.gap[lane]
        lanes.bias[lane] -= weight * reward
        lanes.reward_weight[lane] = weight * timetable.gamma if weight > _NEGLIGIBLE else 0.0
        is_late = (lanes.steps[lane] == lanes.time_limit[lane]) & (ending == RUNNING)
        ending |= TRUNCATED if is_late else RUNNING  # so that no vector needs a masked store
        lanes.ending[lane] = ending
        highest = max(highest, ending)
    return highest


@inline
def _begin_episode(timetable: Timetable, lanes: Lanes, lane: int) -> None:
    """Clear the episode's sums. If it trains, work out its progress and its α."""
    lanes.ending[lane] = RUNNING
    lanes.steps[lane] = 0
    lanes.reward_sum[lane] = lanes.gap_sum[lane] = 0.0
    lanes.reported_return[lane] = np.nan
    lanes.reward_weight[lane] = 1.0
    lanes.time_limit[lane] = timetable.max_steps
    episodes_left = timetable.train_episodes - lanes.trained_episodes[lane]
    steps_left = timetable.train_steps - lanes.trained_steps[lane]
    lanes.training[lane] = episodes_left > 0 or steps_left > 0
    if not lanes.training[lane]:
        return
    if timetable.train_steps:
        lanes.time_limit[lane] = min(timetable.max_steps, steps_left)
        lanes.first_progress[lane] = lanes.trained_steps[lane] / timetable.train_steps
        lanes.step_progress[lane] = 1 / timetable.train_steps
    else:
        lanes.first_progress[lane] = lanes.trained_episodes[lane] / timetable.train_episodes
    lanes.decayed_alpha[lane] *= timetable.alpha_decay
    share_left = 1 - lanes.first_progress[lane] if timetable.alpha_falls else 1.0
    lanes.alpha[lane] = lanes.decayed_alpha[lane] * share_left


@inline
def _record_episode(log: np.ndarray, lanes: Lanes, lane: int, last_value: float) -> None:
    """Write the episode that has just ended to the log, and count it."""
    episode, truncated = log[lane, lanes.episodes[lane]], lanes.ending[lane] != TERMINATED
    episode["steps"] = lanes.steps[lane]
    reported = lanes.reported_return[lane]
    episode["return"] = lanes.reward_sum[lane] if np.isnan(reported) else reported
    episode["truncated"] = truncated
    episode["gap"] = lanes.gap_sum[lane] / lanes.steps[lane]
    # Values look past a time limit, so the last one stands in for the rest of the return.
    episode["unseen"] = lanes.reward_weight[lane] if truncated else 0.0
    episode["bias"] = lanes.bias[lane] - episode["unseen"] * last_value
    lanes.episodes[lane] += 1
    if lanes.training[lane]:
        lanes.trained_episodes[lane] += 1
        lanes.trained_steps[lane] += lanes.steps[lane]
    lanes.steps[lane] = 0  # so that the next call does not record it again


@inline
def _is_at_a_mark(lanes: Lanes, lane: int) -> bool:
    if lanes.training[lane]:
        return lanes.trained_episodes[lane] == lanes.training_mark[lane]
    return lanes.episodes[lane] - lanes.trained_episodes[lane] == lanes.test_mark[lane]
