"""Any history of edits, copies and kills ends with the results of a clean run."""

import itertools
import os
import random
import shutil
import signal
import sys
import time
from functools import partial

import pytest
import yaml

from tests import warm
from tests.helpers import TINY, Folder

STEPS = 12
TARGETS = [f"results/studies/{name}/summary.csv" for name in ("a", "b", "best")]
CHOICES = {
    "weight": [0.1, 0.9],  # in a data file of the operator
    "sign": ["+", "-"],  # in its code
    "seeds": [2, 3],
    "epsilon": [[0.1], [0.1, 0.3]],
    "keep_table": [False, True],
    "scale": [1, 0.5],
}


def lay_out(folder, state):
    folder.write("k.txt", str(state["weight"]))
    folder.write(
        "ops.py",
        "K = float(open('k.txt').read())\ndef f(reward, discount, q_next, q, action):\n"
        f"    return reward + discount * max(q_next) {state['sign']} K * (max(q) - q[action])",
    )
    shared = TINY | {"environment": "CartPole-v1", "keep_table": state["keep_table"]}
    studies = {
        "a": shared | {"operator": ["bellman", "mine"], "epsilon": state["epsilon"]},
        "b": shared | {"operator": "mine", "alpha": [0.5, 0.2]},
        "best": {"best_of": "b"},
    }
    top = {key: state[key] for key in ("seeds", "scale")} | {"operators": {"mine": "ops.py:f"}}
    folder.write("mine.yaml", yaml.safe_dump(top | {"studies": studies}))
    warm.precompile(folder.path, "b")


def stored(folder):
    """The content of every trial file, in use or on the shelf."""
    places = ["results/trials/*/*/*/seed*.csv", "results/superseded/**/*.csv"]
    return {path.read_bytes() for place in places for path in folder.path.glob(place)}


def kill_at(count):
    """`kill -9`, just before the so-manyth change to the files."""
    changes = itertools.count(1)

    def listen(event, arguments):
        is_change = event in ("os.rename", "os.remove") and "results/" in str(arguments[0])
        if is_change and next(changes) == count:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(listen)


def copied(folder, draw):
    """Without Snakemake's records, and with dates from anywhere in the past or future."""
    copy = Folder(folder.path.with_name(f"{folder.path.name}x"))
    shutil.copytree(
        folder.path, copy.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".snakemake")
    )
    for path in copy.path.rglob("*"):
        os.utime(path, (time.time() + draw.uniform(-1e6, 1e6),) * 2)
    return copy


@pytest.mark.parametrize("seed", range(2))
def test_a_random_history(tmp_path, seed):
    draw, folder = random.Random(seed), Folder(tmp_path / "lived")
    state, ever = {key: values[0] for key, values in CHOICES.items()}, set()
    for _ in range(STEPS):
        for key in draw.sample(list(CHOICES), 2):
            state[key] = draw.choice(CHOICES[key])
        lay_out(folder, state)
        folder = copied(folder, draw) if draw.random() < 0.3 else folder
        kill = partial(kill_at, draw.randint(1, 15)) if draw.random() < 0.35 else None
        options = ["--forceall"] * (draw.random() < 0.1)
        options += ["--config", f"trials_per_job={draw.choice([1, 2, 3])}"]
        targets = draw.sample(TARGETS, draw.randint(1, 3))
        folder.run(*targets, *options, before=kill, ok=None if kill else True)
        assert ever <= (ever := stored(folder))

    folder.run(*TARGETS)
    lay_out(clean := Folder(tmp_path / "clean"), state)
    clean.run(*TARGETS)
    assert clean.contents().items() <= folder.contents().items()
    assert "Nothing to be done" in folder.run(*TARGETS)
