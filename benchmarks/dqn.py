"""DQN beside its peers: its arithmetic, its speed and its returns.

Each peer runs in an environment of its own, which uv makes. PyPI's PyTorch takes gigabytes, so
`TORCH_PYTHON` may name an interpreter that already has torch.
"""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from benchmarks import release
from benchmarks.ours import ROOT, setting_of
from rso.compiled.kernels import kernel
from rso.compiled.randomness import STRIDE
from rso.learners.dqn import replay
from rso.learners.setting import Setting
from rso.learners.trials import Batch, Result, compile_for, run

PEERS = Path(__file__).parent / "peers"

LEADERBOARD = {"hidden": "64x64", "batch_size": 32, "train_every": 8, "train_steps": 80_000}
LEADERBOARD_ALPHAS = (0.0015, 0.005, 0.015, 0.05)
# The mean and standard deviation over three seeds, from CleanRL's docs: PyTorch, then JAX.
CLEANRL = {
    "CartPole-v1": ((488.69, 16.11), (498.38, 2.29)),
    "Acrobot-v1": ((-91.54, 7.20), (-88.89, 1.56)),
    "MountainCar-v0": ((-194.95, 8.48), (-188.90, 11.78)),
}
# RL Zoo's settings at its commit 22e3ff2, each with the greedy return of its one published run.
_ZOO = {"hidden": "256x256", "loss": "huber", "max_grad_norm": 10, "learning_starts": 1000}
ZOO: dict[str, tuple[dict[str, Any], float]] = {
    "CartPole-v1": (
        _ZOO
        | {"train_steps": 50_000, "alpha": 0.0023, "batch_size": 64, "buffer_size": 100_000}
        | {"gamma": 0.99, "target_every": 10, "gradient_steps": 128, "train_every": 256}
        | {"exploration_fraction": 0.16, "epsilon_min": 0.04},
        500,
    ),
    "MountainCar-v0": (
        _ZOO
        | {"train_steps": 120_000, "alpha": 0.004, "batch_size": 128, "buffer_size": 10_000}
        | {"gamma": 0.98, "target_every": 600, "gradient_steps": 8, "train_every": 16}
        | {"exploration_fraction": 0.2, "epsilon_min": 0.07},
        -100.85,
    ),
}
_ALL_OPTIONS = {"loss": "huber", "max_grad_norm": 0.1, "target_rate": 0.05, "gradient_steps": 4}
AGREEMENT: list[dict[str, Any]] = [
    {"operator": "bellman"},
    {"operator": "advantage"},
    {"operator": "advantage", "double": True},
    {"operator": "bellman", "loss": "huber"},
    {"operator": "bellman", "max_grad_norm": 1},
    {"operator": "bellman", "target_rate": 0.05},
    {"operator": "bellman", "gradient_steps": 4},
    {"operator": "bellman", "n_step": 3},
    {"operator": "advantage", "double": True, "n_step": 3, **_ALL_OPTIONS},
]


class Measured(NamedTuple):
    seconds: float  # of CPU time, for all seeds
    returns: list[float]  # late in training, for each seed


def _dqn(operator: str, environment: str = "CartPole-v1", **keys: Any) -> Setting:
    keys = {"test_episodes": 1} | keys
    return setting_of(learner="dqn", operator=operator, environment=environment, **keys)


def _peer(script: str, setting: Setting, **more: Any) -> dict[str, Any]:
    beta = setting.operator and setting.operator.beta
    keys = setting.keys | dict(setting.learner) | {"beta": beta.mean if beta else 0} | more
    python = None if script == "dqn_jax.py" else os.environ.get("TORCH_PYTHON")
    command = [python] if python else ["uv", "run", "--quiet", "--script"]
    core = {max(os.sched_getaffinity(0))}  # idle threads on other cores would count against it
    output = subprocess.check_output(
        [*command, str(PEERS / script), json.dumps(keys)],
        preexec_fn=lambda: os.sched_setaffinity(0, core),
    )
    return json.loads(output)


def _late_return(result: Result) -> float:
    """Of the episodes that ended in the last tenth of training, but for the one cut off."""
    episodes = result.episodes[: result.trained]
    is_late = episodes["steps"].cumsum() > 0.9 * episodes["steps"].sum()
    return float(episodes["return"][is_late][:-1].mean())


def _ours(setting: Setting, seeds: Sequence[int]) -> Measured:
    compile_for(setting)
    started = time.process_time()
    results = run(setting, seeds)
    return Measured(time.process_time() - started, list(map(_late_return, results)))


def agreement() -> Iterator[str]:
    """PyTorch makes the same hundred updates, on the steps that a trial of ours drew."""
    yield "| 100 updates | Largest change of a weight | rso − float32 | float32 − float64 |"
    yield "|---|---|---|---|"
    for keys in AGREEMENT:
        setting = _dqn(**keys, learning_starts=1000, target_every=50)
        start, end, buffer, picks = _hundred_updates(setting)
        with tempfile.NamedTemporaryFile(suffix=".npz") as file:
            np.savez(file.name, start=start, buffer=buffer, picks=picks)
            single, exact = map(np.array, _peer("dqn_torch.py", setting, file=file.name).values())
        first, last = map(structured_to_unstructured, (start, end))
        moved, ours, rounding = (
            abs(d).max() for d in (last - first, last - single, single - exact)
        )
        name = ", ".join(f"`{key}: {value}`" for key, value in keys.items())
        yield f"| {name} | {moved:.2g} | {ours:.1e} | {rounding:.1e} |"


def _hundred_updates(setting: Setting) -> tuple[np.ndarray, ...]:
    """Give the first and last weights, the buffer, and each update's places in the buffer."""
    trial, picks = Batch([(setting, 0)]), []
    dqn, learned = trial.agent.state, trial.agent.learned[0]
    start = setting.learner.exported(setting.task, learned)
    trial.advance(setting.keys["learning_starts"])
    for _ in range(100 // setting.keys["gradient_steps"]):
        trial.advance(setting.keys["train_every"])
        picks += _last_picks(trial)
    return start, setting.learner.exported(setting.task, learned), dqn.buffer, np.array(picks)


_sample = kernel(lambda buffer, lanes, picked: replay.sample(buffer, lanes, picked))


def _last_picks(trial: Batch) -> list[np.ndarray]:
    """Draw the last updates' minibatches again. Each sample took one number, and one for β."""
    dqn, lanes, picks = trial.agent.state, trial.lanes.copy(), []
    updates = trial.setting.keys["gradient_steps"]
    lanes["stream"] -= np.full(1, 2 * len(dqn.picked) * updates, np.uint64) * STRIDE
    for _ in range(updates):
        picks.append(np.zeros_like(dqn.picked))
        _sample(dqn.buffer, lanes, picks[-1])
        _sample(dqn.buffer, lanes, np.zeros_like(dqn.picked))
    assert (picks[-1] == dqn.picked).all()
    return picks


def leaderboard() -> Iterator[str]:
    """Time the leaderboard's network at each α, since a larger one leaves more units at zero."""
    yield "| CPU ms a trial | JAX, `vmap` | Release 3.0 | Today | 3.0, × JAX | Today, × JAX |"
    yield "|---|---|---|---|---|---|"
    keys: dict[str, Any] = LEADERBOARD | {"environment": "CartPole-v1", "target_every": 256}
    study = keys | {"learner": "dqn", "operator": "advantage", "test_episodes": 1}
    times = {}
    with (
        release.released() as tree,
        release.process_in(tree) as old,
        release.process_in(ROOT) as new,
    ):
        release.in_turn(old, new, "trials", seeds=1, **study)  # which compiles
        for alpha in LEADERBOARD_ALPHAS:
            setting = _dqn("advantage", alpha=alpha, **keys)
            jax = _peer("dqn_jax.py", setting, seeds=list(range(20)), vmap=True)["seconds"]
            before, after = release.in_turn(old, new, "trials", seeds=20, alpha=alpha, **study)
            times[f"α = {alpha}"] = np.array([jax, before.seconds, after.seconds]) * 1000 / 20
    for name, each in (times | {"Their mean": np.mean(list(times.values()), axis=0)}).items():
        cells = [*(f"{ms:.0f}" for ms in each), *(f"{each[0] / ms:.2f}" for ms in each[1:])]
        yield f"| {name} | {' | '.join(cells)} |"


def _spread(values: Sequence[float]) -> str:
    return f"{np.mean(values):.1f} ± {np.std(values, ddof=1):.1f}"


def returns() -> Iterator[str]:
    yield "| Bellman | rso, 10 seeds | CPU s a trial | CleanRL, PyTorch | CleanRL, JAX |"
    yield "|---|---|---|---|---|"
    for environment, published in CLEANRL.items():
        seconds, late = _ours(_dqn("bellman", environment), range(10))
        cells = []
        for mean, deviation in published:
            error = np.sqrt(np.var(late, ddof=1) / len(late) + deviation**2 / 3)
            cells.append(f"{mean:.1f} ± {deviation:.1f} ({(np.mean(late) - mean) / error:+.1f})")
        yield f"| {environment} | {_spread(late)} | {seconds / 10:.1f} | {' | '.join(cells)} |"


def zoo() -> Iterator[str]:
    yield "| RL Zoo's settings | Its one run | Our ten seeds, best first | Median | CPU s a trial |"
    yield "|---|---|---|---|---|"
    for environment, (keys, published) in ZOO.items():
        setting = _dqn("bellman", environment, test_episodes=100, **keys)
        compile_for(setting)
        started = time.process_time()
        returns = [
            each.episodes["return"][each.trained :].mean() for each in run(setting, range(10))
        ]
        seconds = (time.process_time() - started) / len(returns)
        ours = ", ".join(f"{each:.0f}" for each in sorted(returns, reverse=True))
        median = np.median(returns)
        yield f"| {environment} | {published:g} | {ours} | {median:.0f} | {seconds:.0f} |"
