"""Rough costs of trials: for the estimate before a run, its progress, and requests to a cluster."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from rso.learners.setting import Setting
from rso.storage.trial import Stored, Trial

# In a mapping, each trial or search stands for so many like it.
Trials = Iterable[Stored] | Mapping[Stored, float]
Episodes = Literal["short", "usual", "longest"]
Kind = Literal["full", "short", "search"]  # a trial by its file, or a run of a search

_SECONDS_PER_TRIAL = 0.001  # to set it up, store it and read it
_SECONDS_PER_EPISODE = 1.5e-6  # to write it to a full file and read it
_SECONDS_TO_START = 8  # and to summarise and draw
# For each loop, and for each operator.
_SECONDS_TO_COMPILE, _SECONDS_TO_LINK = 5, 0.3
_BYTES_PER_BLOCK = 4096  # which holds a short file
_BYTES_PER_EPISODE, _BYTES_PER_RUN = 32, 160
_PROCESS_MEGABYTES = 1000

# The steps of an episode before learning, and after a long training.
_EPISODE_STEPS = {
    "MountainCar-v0": (200, 160),
    "Acrobot-v1": (500, 200),
    "CartPole-v1": (22, 220),
    "Taxi-v4": (200, 13),
    "FrozenLake-v1": (8, 32),
    "CliffWalking-v1": (40, 15),
    "ShortCorridor-v0": (30, 12),
    "MaximisationBias-v0": (2, 1),
}
_HALFWAY = 300  # episodes of training, after which the mean length lies between those two
_SEARCHES_LEARN = 0.6  # of what a good setting does, since they try poor ones too

_SECONDS_BETWEEN_REPORTS = 1
_SECONDS_TO_TRUST_THE_CLOCK = 10  # until then, the estimate counts for more than the pace so far


def seconds(trials: Trials, episodes: Episodes = "usual") -> float:
    """Estimate the CPU time of trials and searches, if their episodes are of this length."""
    total = 0.0
    for (setting, kind), count in _counted(trials).items():
        length = _episode_length(setting, episodes, kind)
        per_step = setting.seconds_per_step + (kind == "full") * _SECONDS_PER_EPISODE / length
        total += count * (setting.budget.steps(length) * per_step + _SECONDS_PER_TRIAL)
    return total


def count_trials(trials: Trials) -> int:
    return round(sum(_counted(trials).values()))


def minutes(trials: Trials, attempt: int) -> int:
    """Allow time to start, compile, and run on a node three times slower. A retry doubles it."""
    return math.ceil(5 + 3 * seconds(trials, "longest") / 60) * 2 ** (attempt - 1)


def megabytes(trials: Trials, attempt: int) -> int:
    counts, total = {setting for setting, _ in _counted(trials)}, count_trials(trials)
    largest = max((min(total, s.most_lanes) * s.bytes_per_trial for s in counts), default=0)
    return math.ceil(_PROCESS_MEGABYTES + largest / 1e6) * 2 ** (attempt - 1)


def in_words(trials: Mapping[Stored, float]) -> str:
    """Say what a run of these trials takes. Where episodes may have any length, give a range."""
    counts = _counted(trials)
    least = seconds(trials, "short") + _SECONDS_TO_START
    usual = seconds(trials) + _SECONDS_TO_START
    time = f"about {duration(usual)}"
    if least < usual / 2:
        time = f"from about {duration(least)}, if episodes stay short, to {duration(usual)}"
    disk = sum(count * _file_bytes(each) for each, count in trials.items())
    compiling = duration(_seconds_to_compile({setting for setting, _ in counts}))
    return (
        f"{time} of CPU time and {math.ceil(disk / 1e6):,} MB of disk. "
        f"The first time, compiling adds about {compiling}"
    )


def _seconds_to_compile(settings: Iterable[Setting]) -> float:
    alike = {setting.batch_key: setting for setting in settings}.values()
    loops = {(s.task.environment, s.learner.step_functions(s.task, s.operator)) for s in alike}
    links = {(s.task.loaded.actions, s.operator.code) for s in alike if s.operator}
    return _SECONDS_TO_COMPILE * len(loops) + _SECONDS_TO_LINK * len(links)


def duration(seconds: float) -> str:
    size, unit = (1, "s") if seconds < 120 else (60, "min") if seconds < 10_800 else (3600, "h")
    return f"{max(1, round(seconds / size)):,} {unit}"


def _counted(trials: Trials) -> dict[tuple[Setting, Kind], float]:
    """Count each setting's trials of each kind. A search shares its runs among its settings."""
    counts: dict[tuple[Setting, Kind], float] = defaultdict(float)
    for each, count in trials.items() if isinstance(trials, Mapping) else ((t, 1) for t in trials):
        settings, kind = each.settings, _kind_of(each)
        share = count * each.count_trials / len(settings)
        for setting in settings:
            counts[setting, kind] += share
    return counts


def _episode_length(setting: Setting, episodes: Episodes, kind: Kind) -> float:
    """Guess the mean steps of an episode. In an unknown environment, it may reach the limit."""
    task, budget = setting.task, setting.budget
    if episodes != "longest" and task.environment in _EPISODE_STEPS:
        first, last = _EPISODE_STEPS[task.environment]
        trained = budget.train_episodes or (budget.train_steps or 0) / first
        # Changed physics with a longer time limit, such as a shorter time step, stretch an episode.
        stretch = max(1, task.limit / task.loaded.max_steps) if task.physics else 1
        learned = trained / (_HALFWAY + trained) * (_SEARCHES_LEARN if kind == "search" else 1)
        return min(task.limit, stretch * (first + (last - first) * learned))
    if episodes == "short" and task.loaded.shortest_episode:
        return min(task.limit, task.loaded.shortest_episode)
    return task.limit


def _kind_of(stored: Stored) -> Kind:
    if not isinstance(stored, Trial):
        return "search"
    return "short" if stored.is_short else "full"


def _file_bytes(stored: Stored) -> float:
    setting, kind = stored.setting, _kind_of(stored)
    budget, length = setting.budget, _episode_length(setting, "short", kind)
    table = budget.keep_table * setting.learner.cost(setting.task).bytes_learned
    episodes = (kind == "full") * budget.steps(length) / length
    rows = _BYTES_PER_EPISODE * episodes + _BYTES_PER_RUN * (stored.count_trials - 1)
    return _BYTES_PER_BLOCK + rows + table


@dataclass
class Progress:
    """Jobs report to it from their threads."""

    show: Callable[[str, float], None]  # is given a line, and the share of the trials that is done
    cores: int
    clock: Callable[[], float] = time.monotonic
    _total: int = 0
    _total_cost: float = 0.0
    _done: int = 0
    _done_cost: float = 0.0
    _began: float | None = None
    _shown: float = float("-inf")
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def expect(self, work: Mapping[Stored, float]) -> None:
        """Say what the whole run computes, with what is done already. Each round corrects that."""
        with self._lock:
            before = self._total
            self._total, self._total_cost = count_trials(work), seconds(work)
            if self._total != before and self._began is not None:
                self._report()

    def add(self, done: Trials = ()) -> None:
        """Count these trials or searches as done. The first call starts the clock."""
        with self._lock:
            is_first = self._began is None
            self._began = self.clock() if is_first else self._began
            self._done += count_trials(done)
            self._done_cost += seconds(done)
            if is_first or done:
                self._report()

    def _report(self) -> None:
        done, now = self._done, self.clock()
        if not self._total or (done < self._total and now - self._shown < _SECONDS_BETWEEN_REPORTS):
            return
        self._shown, total = now, max(self._total, done)
        left = f", about {duration(self._seconds_left())} left" if done < total else ""
        self.show(f"{done:,} of {total:,} trials ({100 * done // total}%){left}", done / total)

    def _seconds_left(self) -> float:
        elapsed = self.clock() - (self._began or 0)
        prior = _SECONDS_TO_TRUST_THE_CLOCK
        pace = (elapsed + prior) / (self._done_cost + prior * self.cores)
        return max(1, pace * (self._total_cost - self._done_cost))
