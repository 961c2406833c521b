"""Run the trials of one setting."""

from collections.abc import Sequence
from importlib import import_module
from threading import Lock
from typing import NamedTuple

import numpy as np

from rso.compiled import streams
from rso.config.setting import Setting
from rso.learning.loop import Course, lanes_for, train_and_test

_building = Lock()  # two threads would otherwise compile the same operator twice


class Result(NamedTuple):
    episodes: np.ndarray  # of `loop.EPISODE`, training first
    table: np.ndarray | None  # if the setting keeps it
    finite: bool


def run(setting: Setting, seeds: Sequence[int]) -> list[Result]:
    """One result for each seed, which does not depend on the other seeds."""
    with _building:
        method = import_module(f"rso.learning.{setting.learner}")
        engine = import_module(f"rso.environments.{setting.environment.engine}")
        agent, tables, perceive, act, learn = method.build(setting, seeds)
        world, reset, step, close = engine.build(setting, seeds)
    lanes = lanes_for(streams(seeds, "learner"), setting.episodes)
    try:
        train_and_test(course_of(setting), lanes, world, reset, step, agent, perceive, act, learn)
    finally:
        close()
    return [
        Result(
            log,
            method.kept(setting, table) if setting.keep_table else None,
            # An infinite or NaN value stays so in every later update.
            finite=bool(np.isfinite(table).all() and np.isfinite(log["return"]).all()),
        )
        for log, table in zip(lanes.log[:, :-1], tables, strict=True)
    ]


def course_of(setting: Setting) -> Course:
    count = setting.train_episodes

    def decayed(first: float, decay: float) -> np.ndarray:
        return np.cumprod(np.r_[first, np.full(count, decay)])[1:]

    alphas = decayed(setting.alpha, setting.alpha_decay)
    if setting.alpha_schedule == "linear":
        alphas *= 1 - np.arange(count) / count
    epsilons = decayed(setting.epsilon or 0.0, setting.epsilon_decay or 1.0)
    return Course(epsilons, alphas, setting.episodes, setting.max_steps)
