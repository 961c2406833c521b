"""Run trials to their end, in batches that advance side by side. No trial affects another.

When one trial of a batch ends, its lane takes the next.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from rso.compiled.kernels import type_of
from rso.compiled.lanes import VECTOR, Field, Fields, LaneMemory, width_for
from rso.compiled.randomness import streams
from rso.environments.world import TRUNCATED, shared_fields
from rso.errors import RsoError
from rso.learners import loop, snapshots, soundness
from rso.learners.learner import Experience
from rso.learners.setting import Setting
from rso.learners.snapshots import Columns, Snapshot

MAX_EPISODES = 10_000_000  # under a budget in steps

Seeded = tuple[Setting, int]  # a setting and a seed

_building = Lock()  # two threads would otherwise compile the same functions twice

Report = Callable[[float], None]  # is told now and then what share of a batch's training is done

_SECONDS_PER_CALL = 0.2  # Python can report progress, or take a Ctrl-C, only between calls


class Result(NamedTuple):
    """What one trial gave."""

    episodes: np.ndarray  # of `loop.EPISODE`, training first
    trained: int  # the number of training episodes
    table: np.ndarray | None  # if the setting keeps it
    diverged: bool
    value_bias: float | None
    read_later: Mapping[str, str]  # files that the environment read only during the trial
    blind: tuple[int, ...] = ()  # dimensions whose values differed, but looked alike to the learner
    snapshots: Columns | None = None
    could_not_learn: str | None = None  # the reason, if its score says nothing of its method


@dataclass(eq=False)
class _Running:
    """A trial that is in a lane."""

    index: int  # in the batch
    setting: Setting
    lane: int
    phases: Iterator[None] = field(init=False)
    pause_at: int | None = None  # the clock at which its next phase starts, if it waits for that


class Batch:
    """Runs trials whose settings have the same `batch_key`, in one lane or in whole vectors.

    A batch of one trial has one lane. In any other, lanes are refilled while trials wait. After
    that the last trials move to the front, so that the loop leaves out the idle lanes.
    """

    def __init__(self, trials: Sequence[Seeded]) -> None:
        self.setting = first = trials[0][0]
        self.results: dict[int, Result] = {}  # by the index of their trial
        count = 1 if len(trials) == 1 else min(first.most_lanes, _in_whole_vectors(len(trials)))
        assert len(trials) == 1 or (count > 1 and len({s.batch_key for s, _ in trials}) == 1)
        self._trials = [*trials, *[trials[0]] * (count - len(trials))]  # repeats fill a vector
        self._wanted = len(trials)
        with _building:
            self.agent = first.learner.build(first.task, first.operator, count)
            self.world = first.task.build([seed for _, seed in self._trials])
        owners = *_common_fields(self._trials), self.world.fields, self.agent.fields
        self._memory = LaneMemory(width_for(count), *owners)
        self._starts = LaneMemory(len(self._trials), *owners) if count > 1 else self._memory
        self.lanes = self._memory.record
        self.lanes["vectors"] = _in_whole_vectors(count) // VECTOR
        episodes = max(setting.budget.expected_episodes for setting, _ in trials)
        self._log = np.zeros((count, episodes), dtype=loop.EPISODE)
        # The loop is called through its entry point, which spares working out the types each time.
        kinds = tuple(map(type_of, self._arguments(0)))
        self._train_and_test = loop.train_and_test.compile(kinds)  # type: ignore[attr-defined]
        self._waiting = deque(range(len(self._trials)))
        self._running: dict[int, _Running] = {}  # by lane
        self._idle: list[int] = []  # lanes in use whose trials are over
        for lane in range(count):
            self._start_next_trial(lane)

    @property
    def is_finished(self) -> bool:
        return not (self._running or self._waiting)

    @property
    def progress(self) -> float:
        """The share of the batch's training that is done."""
        over = len(self._trials) - len(self._waiting) - len(self._running)
        return (over + self.lanes["first_progress"][list(self._running)].sum()) / len(self._trials)

    def advance(self, steps: int) -> None:
        """Take up to so many steps in every lane."""
        clock = int(self.lanes["clock"])
        if self._idle and self._waiting:
            if clock % loop.SAMPLING_PERIOD == 0:
                self._refill()
            else:
                steps = min(steps, -clock % loop.SAMPLING_PERIOD)
        pausing = [trial for trial in self._running.values() if trial.pause_at]
        steps = min([steps, *(trial.pause_at - clock for trial in pausing if trial.pause_at)])
        reason, lane = self._train_and_test(*self._arguments(steps))
        match reason:
            case loop.PAUSED:
                for trial in pausing:
                    if trial.pause_at == self.lanes["clock"]:
                        next(trial.phases)
            case loop.AT_A_MARK:
                next(self._running[lane].phases, None)
                self._drop_idle_lanes()
            case loop.LOG_IS_FULL:
                self._lengthen_log()
            case loop.STOPPED:
                seen = self.lanes["observation"][:, lane]
                raise RsoError(self.setting.task.loaded.complaint(seen))

    def close(self) -> None:
        """Release the environment, and note in each result the files that were read late."""
        read_later = self.world.close() or {}
        self._running.clear()  # whose phases refer to this batch, and would keep its memory in use
        for index, result in self.results.items():
            self.results[index] = result._replace(read_later=read_later)

    def _arguments(self, steps: int) -> tuple[Any, ...]:
        world, agent = self.world, self.agent
        of_world = world.state, world.reset, world.step
        return steps, self.lanes, self._log, *of_world, agent.state, *agent.functions

    def _start_next_trial(self, lane: int) -> None:
        index = self._waiting.popleft()
        setting, seed = self._trials[index]
        self._memory.copy(lane, self._starts, index)
        self.lanes["start"][lane] = self.lanes["last_start"] = self.lanes["clock"]
        self.lanes["ending"][lane] = TRUNCATED  # so that the loop begins an episode
        setting.learner.start(self.agent, self.lanes, lane, setting.task, setting.operator, seed)
        self._running[lane] = trial = _Running(index, setting, lane)
        trial.phases = self._phases(trial)
        next(trial.phases)

    def _refill(self) -> None:
        while self._idle and self._waiting:
            lane = self._idle.pop()
            for array in self.agent.arrays:
                _bytes_of(array[lane]).fill(0)
            self._start_next_trial(lane)

    def _drop_idle_lanes(self) -> None:
        """Once no trial waits, move the running ones out of the last vector, and stop using it."""
        while len(self._idle) >= VECTOR and self._running and not self._waiting:
            self.lanes["vectors"] -= 1
            end = VECTOR * int(self.lanes["vectors"])
            self._idle = [lane for lane in self._idle if lane < end]
            for old in [lane for lane in self._running if lane >= end]:
                new, trial = self._idle.pop(), self._running.pop(old)
                self._memory.copy(new, self._memory, old)
                recorded = self._log[:, : self.lanes["episodes"][old]]
                for array in (*self.agent.arrays, recorded):
                    _bytes_of(array[new])[:] = _bytes_of(array[old])
                self._running[new], trial.lane = trial, new

    def _phases(self, trial: _Running) -> Iterator[None]:
        """Lead a trial through its training, its test, and the tests of its snapshots.

        Each `yield` waits until the lane has reached the mark that was just set.
        """
        lanes, budget, taken = self.lanes, trial.setting.budget, []
        start = int(lanes["start"][trial.lane])
        for moment in snapshots.spread_over(budget.length, budget.snapshots):
            if budget.train_episodes:
                lanes["training_mark"][trial.lane] = moment
                yield
                steps = int(lanes["trained_steps"][trial.lane])
            else:
                steps, trial.pause_at = moment, start + moment
                yield
            taken.append(self._snapshot(trial.lane, steps))
        trial.pause_at = None
        lanes["test_mark"][trial.lane] = budget.test_episodes
        yield
        result, tests = self._result(trial.setting, trial.lane), []
        for snapshot in taken:
            self.agent.learned[trial.lane] = snapshot.learned
            self.world.restore(snapshot.statistics)
            first = lanes["episodes"][trial.lane]
            lanes["test_mark"][trial.lane] += budget.snapshot_episodes
            yield
            tests.append(self._log[trial.lane, first : lanes["episodes"][trial.lane]].copy())
        lanes["finished"][trial.lane] = True
        self._idle.append(self._running.pop(trial.lane).lane)
        if trial.index < self._wanted:
            columns = snapshots.columns_of(taken, tests) if taken else None
            self.results[trial.index] = result._replace(snapshots=columns)

    def _snapshot(self, lane: int, steps: int) -> Snapshot:
        total, count = self.lanes["td_error_sum"], self.lanes["td_errors"]
        td_error = total[lane] / count[lane] if count[lane] else np.nan
        total[lane] = count[lane] = 0
        return Snapshot(steps, td_error, self.agent.learned[lane].copy(), self.world.statistics())

    def _lengthen_log(self) -> None:
        width, length = self._log.shape
        if length > MAX_EPISODES:
            raise RsoError(f"train_steps makes more than {MAX_EPISODES:,} episodes; lower it")
        longer = np.zeros((width, min(2 * length, MAX_EPISODES + 1)), dtype=loop.EPISODE)
        longer[:, :length] = self._log
        self._log = longer

    def _result(self, setting: Setting, lane: int) -> Result:
        lanes, learned = self.lanes, self.agent.learned[lane]
        recorded = self._log[lane, : lanes["episodes"][lane]]
        episodes = _bytes_of(recorded).copy().view(loop.EPISODE)
        trained = int(lanes["trained_episodes"][lane])
        lows, highs = (lanes[name][:, lane].tolist() for name in ("lowest_seen", "highest_seen"))
        experience = Experience(
            steps=int(episodes["steps"].sum()),
            trained_steps=int(lanes["trained_steps"][lane]),
            seen=list(zip(lows, highs, strict=True)),
            largest_reward=lanes["largest_reward"][lane],
            largest_return=np.abs(episodes["return"]).max(),
            largest_value=lanes["largest_value"][lane],
        )
        blind = soundness.blind_dimensions(setting, experience)
        # An infinite or NaN value stays so in every later update.
        is_finite = np.isfinite(learned).all() and np.isfinite(episodes["return"]).all()
        keeps_table = setting.budget.keep_table
        return Result(
            episodes,
            trained,
            table=setting.learner.exported(setting.task, learned.copy()) if keeps_table else None,
            diverged=not is_finite or soundness.has_exploded(setting, experience),
            value_bias=snapshots.value_bias(episodes[trained:]),
            read_later={},
            blind=blind,
            could_not_learn=soundness.why_it_could_not_learn(setting, experience, blind),
        )


def _bytes_of(array: np.ndarray) -> np.ndarray:
    """View a contiguous array as bytes, which NumPy copies far faster than records."""
    return array.reshape(-1).view(np.uint8)


def _in_whole_vectors(lanes: int) -> int:
    return -(-lanes // VECTOR) * VECTOR


def _common_fields(trials: Sequence[Seeded]) -> list[Fields]:
    """Declare the fields that every learner and environment has, with each trial's start."""
    settings, task = [setting for setting, _ in trials], trials[0][0].task
    names = settings[0].learner.in_lanes() | settings[0].budget.in_lanes()
    by_key = zip(names.items(), np.transpose([each.numbers for each in settings]), strict=True)
    keys = {name: Field("A key", kind, start=values) for (name, (kind, *_)), values in by_key}
    of_loop = loop.LoopLanes.fields(
        dimensions=len(task.ranges),
        max_steps=task.limit,
        stream=streams([seed for _, seed in trials], "learner"),
        decayed_alpha=keys["alpha"].start,
    )
    return [shared_fields(len(task.ranges), task.loaded.actions), of_loop, {"keys": keys}]


def run_all(trials: Sequence[Seeded], report: Report | None = None) -> list[Result]:
    """Run any (setting, seed) pairs, and return their results in the same order.

    Those whose settings have the same `batch_key` share lanes. Each result is what the trial gives
    alone, and an error is always one that a trial meets alone, too.
    """
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, (setting, _) in enumerate(trials):
        groups[setting.batch_key].append(index)
    results: dict[int, Result] = {}
    for indices in groups.values():
        group = [trials[index] for index in indices]
        together = _side_by_side(group, report)
        for place, index in enumerate(indices):
            results[index] = together.get(place) or finish(Batch([trials[index]]), report)[0]
    return [results[index] for index in range(len(trials))]


def run(setting: Setting, seeds: Iterable[int], report: Report | None = None) -> list[Result]:
    """Run one setting on each seed."""
    return run_all([(setting, seed) for seed in seeds], report)


def _side_by_side(trials: Sequence[Seeded], report: Report | None) -> dict[int, Result]:
    """Run trials in one batch, if they fill a vector. Return the results of those that finish."""
    if min(len(trials), trials[0][0].most_lanes) < VECTOR:
        return {}
    batch = Batch(trials)
    try:
        return finish(batch, report)
    except Exception:  # an idle lane may have met it, in an episode that is no part of any trial
        return batch.results


def finish(batch: Batch, report: Report | None = None) -> dict[int, Result]:
    """Advance a batch until all its trials are over, and return their results by index."""
    setting = batch.setting
    steps = max(1, int(_SECONDS_PER_CALL / setting.seconds_per_step / len(batch.agent.learned)))
    try:
        while not batch.is_finished:
            batch.advance(steps)
            if report:
                report(batch.progress)
    finally:
        batch.close()
    return batch.results


def compile_for(setting: Setting) -> None:
    """Compile the loop and the operator that one trial of this setting needs."""
    Batch([(setting, 0)]).close()
