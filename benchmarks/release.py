"""Today's code beside release 2.0, in one run: the wait for compiling, and each kernel's speed.

It needs a git clone, from which it takes that release.
"""

import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

RELEASE = "cf2f108"
ROOT = Path(__file__).parents[1]
ROUNDS = 15  # the two take turns, and the median of the ratios counts

OPERATOR = """
def mine(reward, discount, q_next, q, action):
    return reward + discount * max(q_next) - {} * (max(q) - q[action])
"""
FIRST_TRIALS: dict[str, dict[str, Any]] = {
    "Table": {"train_episodes": 20},
    "Tiles": {"learner": "tile_coding", "train_episodes": 20},
    "DQN": {"learner": "dqn", "train_steps": 2000},
}
_DQN = {"learner": "dqn", "hidden": "64x64", "batch_size": 32, "train_every": 4}
# Each with the steps that one trial takes. Side by side, 40 trials take a tenth of that each.
KERNELS: dict[str, tuple[dict[str, Any], int]] = {
    "Table, the paper's RSO": ({"operator": "rso", "protocol": "published"}, 2_000_000),
    "Table, `consistent`": ({"operator": "consistent"}, 2_000_000),
    "Table, `munchausen`": ({"operator": "munchausen"}, 1_000_000),
    "Table, `mellowmax`": ({"operator": "mellowmax"}, 1_000_000),
    "Table, double": ({"operator": "advantage", "double": True}, 2_000_000),
    "Table, CartPole": ({"operator": "advantage", "environment": "CartPole-v1"}, 3_000_000),
    "Table, Acrobot": ({"operator": "advantage", "environment": "Acrobot-v1"}, 500_000),
    "Table, Taxi": ({"operator": "bellman", "environment": "Taxi-v4"}, 2_000_000),
    "Tiles, `sarsa`": ({"operator": "sarsa", "learner": "tile_coding"}, 1_000_000),
    "Tiles, traces": ({"operator": "sarsa", "learner": "tile_coding", "lambda": 0.9}, 400_000),
    "Tiles, Acrobot": (
        {
            "operator": "advantage",
            "environment": "Acrobot-v1",
            "learner": "tile_coding",
            "tiles": 4,
        },
        500_000,
    ),
    "DQN": ({"operator": "advantage", "environment": "CartPole-v1", **_DQN}, 20_000),
    "REINFORCE": (
        {"operator": None, "learner": "reinforce", "environment": "CartPole-v1"},
        600_000,
    ),
}
ROUND_OTHERWISE = {"Acrobot-v1", "CartPole-v1", "munchausen", "mellowmax"}  # than in that release

Ask = Callable[..., tuple[float, float]]  # gives CPU seconds, and a sum of what was computed


@contextmanager
def _released() -> Iterator[Path]:
    archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        yield Path(folder)


@contextmanager
def _process(tree: Path, **environment: str) -> Iterator[Ask]:
    with subprocess.Popen(
        [sys.executable, ROOT / "benchmarks/peers/any_release.py"],
        cwd=tree,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"} | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def ask(work: str, **keys: Any) -> tuple[float, float]:
            assert process.stdin and process.stdout
            print(json.dumps([work, keys]), file=process.stdin, flush=True)
            seconds, outcome = json.loads(process.stdout.readline())
            return seconds, outcome

        yield ask


def compiling() -> Iterator[str]:
    yield f"| CPU seconds after the imports | {' | '.join(FIRST_TRIALS)} | Together | Share |"
    yield "|---|---|---|---|---|---|"
    with _released() as old, tempfile.TemporaryDirectory() as folder:
        file, before = Path(folder, "mine.py"), None
        for name, tree, pull in [
            ("Release 2.0, in every process", old, 0.5),
            ("The first process ever", ROOT, 0.5),
            ("A second process", ROOT, 0.5),
            ("A process after the operator was edited", ROOT, 0.6),
        ]:
            file.write_text(OPERATOR.format(pull))
            with _process(tree, XDG_CACHE_HOME=folder) as ask:
                seconds = [
                    ask("first_trial", operator=f"{file}:mine", test_episodes=1, **keys)[0]
                    for keys in FIRST_TRIALS.values()
                ]
            before = before or sum(seconds)
            cells = [*seconds, sum(seconds), sum(seconds) / before]
            yield f"| {name} | {' | '.join(f'{cell:.2f}' for cell in cells)} |"


def kernels() -> Iterator[str]:
    yield "| Speed, over release 2.0's | One trial | 40 trials |"
    yield "|---|---|---|"
    with _released() as folder, _process(folder) as old, _process(ROOT) as new:
        for name, (keys, steps) in KERNELS.items():
            ratios = [
                _ratio(old, new, seeds=seeds, train_steps=each, test_episodes=1, **keys)
                for seeds, each in ((1, steps), (40, steps // 10))
            ]
            yield f"| {name} | {ratios[0]:.2f} | {ratios[1]:.2f} |"


def _ratio(old: Ask, new: Ask, **keys: Any) -> float:
    ratios = []
    for _ in range(1 + ROUNDS):  # the first compiles
        old_seconds, old_outcome = old("trials", **keys)
        new_seconds, new_outcome = new("trials", **keys)
        if old_outcome != new_outcome and ROUND_OTHERWISE.isdisjoint(keys.values()):
            raise SystemExit(f"the two releases computed different episodes for {keys}")
        ratios.append(old_seconds / new_seconds)
    return statistics.median(ratios[1:])
