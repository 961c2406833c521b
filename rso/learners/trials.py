"""Run the trials of one setting, side by side."""

from collections.abc import Callable, Mapping, Sequence
from threading import Lock
from typing import NamedTuple

import numpy as np

from rso.compiled.lanes import lanes_of
from rso.environments.world import INVALID, shared_fields
from rso.errors import RsoError
from rso.learners import loop
from rso.learners.setting import Setting

MAX_EPISODES = 10_000_000  # under a budget in steps
MOST_UNSEEN = 0.05  # the share of a discounted return that may lie past the time limit

_SECONDS_PER_CALL = 0.2  # Python can report progress, or take a Ctrl-C, only between calls
_building = Lock()  # two threads would otherwise compile the same functions twice


class Result(NamedTuple):
    episodes: np.ndarray  # of `loop.EPISODE`, training first
    trained: int  # the number of training episodes
    table: np.ndarray | None  # if the setting keeps it
    diverged: bool
    value_bias: float | None
    read_later: Mapping[str, str]  # files that the environment read only during the trial


def run(
    setting: Setting, seeds: Sequence[int], report: Callable[[float], None] | None = None
) -> list[Result]:
    """One result for each seed. `report` is told now and then what share of training is done."""
    batches = [seeds[span] for span in setting.batches(len(seeds))]
    return [result for batch in batches for result in Batch(setting, batch).run(report)]


def compile_for(setting: Setting) -> None:
    batch = Batch(setting, [0])
    batch.advance(0)
    batch.world.close()


class Batch:
    def __init__(self, setting: Setting, seeds: Sequence[int]) -> None:
        task, learner, budget, width = setting.task, setting.learner, setting.budget, len(seeds)
        with _building:
            self.agent = learner.build(task, setting.operator, budget, seeds)
            self.world = task.build(seeds)
        self.setting = setting
        self.lanes = lanes_of(
            shared_fields(width, len(task.ranges), task.facts.actions)
            | loop.loop_fields(seeds, learner.alpha),
            self.world.fields,
            self.agent.fields,
        )
        episodes = (budget.train_episodes or 1000) + budget.test_episodes
        self.log = np.zeros((width, episodes), dtype=loop.EPISODE)
        self.timetable = loop.Timetable(
            budget.train_episodes or 0,
            budget.train_steps or 0,
            budget.test_episodes,
            task.limit,
            learner.gamma,
            learner.alpha_decay,
            alpha_falls=learner.alpha_schedule == "linear",
        )

    def advance(self, steps: int) -> int:
        world, agent = self.world, self.agent
        of_world = (world.state, world.reset, world.step)
        of_agent = (agent.state, agent.begin, agent.act, agent.learn, agent.value)
        return loop.train_and_test(
            steps, self.timetable, self.lanes, self.log, *of_world + of_agent
        )

    def run(self, report: Callable[[float], None] | None) -> list[Result]:
        steps = max(1, int(_SECONDS_PER_CALL / self.setting.seconds_per_step / len(self.log)))
        try:
            while (status := self.advance(steps)) != loop.FINISHED:
                if status == loop.STOPPED:
                    seen = self.lanes["observation"][:, self.lanes["ending"] == INVALID]
                    raise RsoError(self.setting.task.facts.complaint(seen[:, 0]))
                if status == loop.LOG_IS_FULL:
                    self._lengthen_log()
                if report:
                    report(self.lanes["progress"].min())
        finally:
            read_later = self.world.close() or {}
        return [self._result(lane, read_later) for lane in range(len(self.log))]

    def _lengthen_log(self) -> None:
        width, length = self.log.shape
        if length > MAX_EPISODES:
            raise RsoError(f"train_steps makes more than {MAX_EPISODES:,} episodes; lower it")
        longer = np.zeros((width, min(2 * length, MAX_EPISODES + 1)), dtype=loop.EPISODE)
        longer[:, :length], self.log = self.log, longer

    def _result(self, lane: int, read_later: Mapping[str, str]) -> Result:
        setting, learned = self.setting, self.agent.learned[lane]
        episodes = self.log[lane, : self.lanes["episode"][lane]]
        trained = int(self.lanes["trained_episodes"][lane])
        with np.errstate(all="ignore"):
            bias, unseen = (float(episodes[name][trained:].mean()) for name in ("bias", "unseen"))
        return Result(
            episodes,
            trained,
            setting.learner.kept(setting.task, learned) if setting.budget.keep_table else None,
            # An infinite or NaN value stays so in every later update.
            diverged=not (np.isfinite(learned).all() and np.isfinite(episodes["return"]).all()),
            value_bias=bias if np.isfinite(bias) and unseen <= MOST_UNSEEN else None,
            read_later=read_later,
        )
