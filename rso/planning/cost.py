"""Rough costs of trials, for the estimate before a run and for requests to a cluster."""

import math
from collections.abc import Collection, Iterable

from rso.config.setting import Setting
from rso.storage import Trial

# Measured on one core of a server, and rounded up.
_SECONDS_PER_STEP = {"acrobot": 3e-7, "adapter": 6e-5}
_SECONDS_PER_COMPILED_STEP = 4e-8
_SECONDS_PER_POLICY_STEP = 1e-7
_BYTES_PER_EPISODE = 32
_PROCESS_MEGABYTES = 1000

_LANES = 8
_LANE_BYTES = 200e6


def seconds(trials: Iterable[Trial]) -> float:
    """CPU time if every episode runs to its time limit."""
    return sum(_seconds(trial.setting) for trial in trials)


def _seconds(setting: Setting) -> float:
    per_step = _SECONDS_PER_STEP.get(setting.environment.engine, _SECONDS_PER_COMPILED_STEP)
    if setting.learner == "reinforce":
        per_step += _SECONDS_PER_POLICY_STEP
    return setting.episodes * setting.max_steps * per_step


def _table_bytes(setting: Setting) -> int:
    tabular = setting.learner == "q_learning" or setting.environment.discrete
    return 8 * setting.environment.actions * (math.prod(setting.bins) if tabular else 1)


def _lane_bytes(setting: Setting) -> int:
    return 3 * _table_bytes(setting) + 300 * setting.episodes + 100 * setting.max_steps


def lanes(setting: Setting) -> int:
    """How many of a setting's trials to run side by side."""
    if setting.environment.engine == "adapter":
        return 1
    return max(1, min(_LANES, int(_LANE_BYTES / _lane_bytes(setting))))


def minutes(trials: Iterable[Trial], attempt: int) -> int:
    """Time to start, compile, and run on a node three times slower. A retry doubles it."""
    return math.ceil(5 + 3 * seconds(trials) / 60) * 2 ** (attempt - 1)


def megabytes(trials: Iterable[Trial], attempt: int) -> int:
    largest = max(lanes(trial.setting) * _lane_bytes(trial.setting) for trial in trials)
    return math.ceil(_PROCESS_MEGABYTES + largest / 1e6) * 2 ** (attempt - 1)


def estimate(missing: Collection[Trial], needed: int) -> str:
    if not missing:
        return f"All {needed:,} trials are finished."
    time = seconds(missing)
    count, unit = (time, "s") if time < 120 else (time / 60, "min")
    count, unit = (count, unit) if time < 7200 else (time / 3600, "h")
    disk = sum(
        _BYTES_PER_EPISODE * setting.episodes + setting.keep_table * _table_bytes(setting)
        for setting in (trial.setting for trial in missing)
    )
    return (
        f"{len(missing):,} of {needed:,} trials are missing: up to about "
        f"{math.ceil(count):,} {unit} of CPU time and {math.ceil(disk / 1e6):,} MB of disk."
    )
