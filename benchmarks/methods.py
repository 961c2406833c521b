"""The learners' options: their tables beside MushroomRL's, and their speed beside the plain one.

`MUSHROOM_PYTHON` may name an interpreter that already has MushroomRL, which takes gigabytes.
"""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.ours import ROOT, setting_of
from rso.learners.setting import Setting
from rso.learners.trials import Batch, run

STEPS = 5000
ROUNDS = 8  # the two take turns, and the fastest round of each counts

_SPEEDY = {"operator": "speedy", "alpha": 1, "alpha_schedule": "robbins_monro", "alpha_power": 1}
AGREEMENT: dict[str, dict[str, Any]] = {
    "Maxmin Q, 2 estimates": {"operator": "bellman", "maxmin": 2},
    "Maxmin Q, 5 estimates": {"operator": "bellman", "maxmin": 5},
    "Speedy Q, two states in turn": _SPEEDY | {"physics": {"size": 2, "longest_jump": 1}},
    "Speedy Q, five states at random": _SPEEDY,
}
_SHARED: list[dict[str, Any]] = [{"n_step": 3}, {"n_step": 10}, {"exploration": "softmax"}]
_MAXMIN = [{"maxmin": 2}, {"maxmin": 4}]
_DQN = {"learner": "dqn", "hidden": "64x64", "batch_size": 32, "train_every": 4}
# Each learner's keys, its lanes, and its options.
OPTIONS: dict[str, tuple[dict[str, Any], int, list[dict[str, Any]]]] = {
    "Table, one trial": (
        {"train_steps": 1_000_000},
        1,
        [*_SHARED, *_MAXMIN, {"operator": "count_bonus"}, {"operator": "speedy"}],
    ),
    "Table, 40 trials": (
        {"train_steps": 100_000},
        40,
        [*_SHARED, *_MAXMIN, {"operator": "count_bonus"}, {"operator": "speedy"}],
    ),
    "Tiles, 4 trials": ({"learner": "tile_coding", "train_steps": 300_000}, 4, _SHARED + _MAXMIN),
    "DQN": (
        _DQN | {"train_steps": 10_000},
        1,
        [
            *_SHARED,
            {"loss": "huber"},
            {"max_grad_norm": 0.1},
            {"target_rate": 0.01, "target_every": 1},
            {"gradient_steps": 4, "train_every": 16},
        ],
    ),
}


def agreement() -> Iterator[str]:
    yield f"| {STEPS:,} steps | Largest value | Largest difference from MushroomRL |"
    yield "|---|---|---|"
    python = os.environ.get("MUSHROOM_PYTHON")
    command = [python] if python else ["uv", "run", "--quiet", "--script"]
    for name, keys in AGREEMENT.items():
        setting = setting_of(environment="ring.py", epsilon=0.5, train_steps=STEPS, **keys)
        steps, ours = _steps_and_table(setting)
        answer = subprocess.check_output(
            [*command, str(ROOT / "benchmarks/peers/mushroom_tables.py")],
            input=json.dumps(setting.keys | {"shape": ours.shape, "steps": steps}).encode(),
        )
        theirs = np.array(json.loads(answer.splitlines()[-1]))
        yield f"| {name} | {abs(ours).max():.2g} | {abs(ours - theirs).max():.1e} |"


def _steps_and_table(setting: Setting) -> tuple[list[Any], np.ndarray]:
    trial, state, steps = Batch([(setting, 0)]), 0, []
    lanes = trial.lanes
    for _ in range(STEPS):
        trial.advance(1)
        action, reward = int(lanes["action"][0]), float(lanes["reward"][0])
        after, terminated = int(lanes["observation"][0, 0]), not lanes["transition"]["discount"][0]
        steps.append(
            (state, action, reward, after, terminated, int(lanes["transition"]["estimate"].sum()))
        )
        state = after
    return steps, setting.learner.exported(setting.task, trial.agent.learned[0])


def options() -> Iterator[str]:
    yield "| Learner | Option | Speed, over the plain learner's |"
    yield "|---|---|---|"
    for learner, (keys, width, choices) in OPTIONS.items():
        usual = {"operator": "bellman", "test_episodes": 1} | keys
        for option in choices:
            pair = setting_of(**usual), setting_of(**usual | option)
            plain, other = np.min([[_seconds(s, width) for s in pair] for _ in range(ROUNDS)], 0)
            name = ", ".join(f"`{key}: {value}`" for key, value in option.items())
            yield f"| {learner} | {name} | {plain / other:.2f} |"


def _seconds(setting: Setting, trials: int) -> float:
    started = time.process_time()
    run(setting, range(trials))
    return time.process_time() - started
