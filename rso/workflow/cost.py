"""Rough costs of trials, for the estimate before a run and for requests to a cluster."""

import math
from collections import Counter
from collections.abc import Collection, Iterable

from rso.learners.setting import Setting
from rso.storage.trial import Trial

_BYTES_PER_EPISODE = 32
_PROCESS_MEGABYTES = 1000
_SECONDS_TO_COMPILE = 2  # for each operator, with each learner and environment
_SECONDS_PER_TRIAL = 0.001  # to set it up and store it
_BYTES_PER_BLOCK = 4096  # which holds a short file
_USUAL_EPISODE = 20  # steps, to guess the size of a file under a budget in steps


def seconds(trials: Iterable[Trial], shortest: bool = False) -> float:
    """CPU time if every episode runs to its time limit, or else is as short as a random one."""
    total = 0.0
    for setting, count in Counter(trial.setting for trial in trials).items():
        length = min(
            (shortest and setting.task.loaded.shortest_episode) or math.inf, setting.task.limit
        )
        steps = setting.budget.steps(length)
        total += count * (steps * setting.seconds_per_step + _SECONDS_PER_TRIAL)
    return total


def minutes(trials: Iterable[Trial], attempt: int) -> int:
    """Time to start, compile, and run on a node three times slower. A retry doubles it."""
    return math.ceil(5 + 3 * seconds(trials) / 60) * 2 ** (attempt - 1)


def megabytes(trials: Iterable[Trial], attempt: int) -> int:
    counts = Counter(trial.setting for trial in trials)
    largest = max(next(s.batches(count)).stop * s.bytes_per_trial for s, count in counts.items())
    return math.ceil(_PROCESS_MEGABYTES + largest / 1e6) * 2 ** (attempt - 1)


def in_words(trials: Collection[Trial]) -> str:
    counts = Counter(trial.setting for trial in trials)
    loops = {(s.task.environment, s.learner.name, s.operator and s.operator.code) for s in counts}
    least, most = (
        seconds(trials, short) + _SECONDS_TO_COMPILE * len(loops) for short in (True, False)
    )
    time = f"up to about {_duration(most)}"
    if least < most / 2:
        time = f"from about {_duration(least)}, if episodes stay short, to {_duration(most)}"
    forms = Counter((trial.setting, trial.is_short) for trial in trials)
    disk = sum(count * _file_bytes(*form) for form, count in forms.items())
    return f"{time} of CPU time and {math.ceil(disk / 1e6):,} MB of disk"


def _duration(seconds: float) -> str:
    size, unit = (1, "s") if seconds < 120 else (60, "min") if seconds < 7200 else (3600, "h")
    return f"{math.ceil(seconds / size):,} {unit}"


def _file_bytes(setting: Setting, is_short: bool) -> float:
    budget, length = setting.budget, min(_USUAL_EPISODE, setting.task.limit)
    table = budget.keep_table * setting.learner.cost(setting.task).bytes_learned
    episodes = 0 if is_short else budget.steps(length) / length
    return _BYTES_PER_BLOCK + _BYTES_PER_EPISODE * episodes + table
