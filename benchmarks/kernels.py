"""Steps per CPU second of our loop and of its peers, on one core, without compiling."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.ours import ours
from benchmarks.peers import plain_loop, vectorised
from benchmarks.speed import Speed

HERE = Path(__file__).parent
LEARNED_BELOW = 195  # steps; a car that never arrives takes 200


def peer(name: str) -> Speed:
    """Of a script that has an environment of its own."""
    command = ["uv", "run", "--quiet", "--script", str(HERE / f"peers/{name}.py")]
    return Speed(**json.loads(subprocess.check_output(command)))


def mountain_car(jax: Speed) -> Iterator[str]:
    plain = plain_loop.measure("MountainCar-v0", episodes=4000)
    speeds = {
        "A plain Python loop on gymnasium": plain,
        "NumPy, vectorised over 540 trials": vectorised.measure(),
        "gymnax + JAX, tuned": jax,
        "rso, one trial at a time": ours(),
        "rso, 20 seeds packed": ours(200, 20),
        "rso, 40 seeds packed": ours(200, 40),
        "rso, 40 seeds packed, with a user's operator": ours(200, 40, operator="cautious"),
    }
    yield "| MountainCar | Million steps/s | × plain | × JAX | Final episode length |"
    yield "|---|---|---|---|---|"
    yield from _rows(speeds, plain, jax)


def _rows(speeds: dict[str, Speed], slow: Speed, fast: Speed) -> Iterator[str]:
    for name, speed in speeds.items():
        if speed.final_length >= LEARNED_BELOW:
            raise SystemExit(f"{name} did not learn: its episodes take {speed.final_length} steps")
        yield (
            f"| {name} | {speed.rate / 1e6:.3g} | {speed.rate / slow.rate:,.0f} "
            f"| {speed.rate / fast.rate:.2f} | {speed.final_length:.0f} |"
        )


def tiles() -> Iterator[str]:
    same: dict[str, Any] = {"learner": "tile_coding", "operator": "sarsa", "gamma": 1}
    speeds = {
        "A Python loop on PyFixedReps, 8 tilings": peer("fixed_reps_tiles"),
        "rso, 8 tilings": ours(8, **same),
        "rso, 8 tilings, packed": ours(8, 4, **same),
        "rso, 8 tilings and λ = 0.9": ours(8, train_episodes=2000, **same | {"lambda": 0.9}),
        "rso, 16 tilings": ours(4, tilings=16, **same),
        "rso, a table with RSO": ours(8),
    }
    first, *_, table = speeds.values()
    yield "| MountainCar | Million steps/s | × Python | × the table | Final episode length |"
    yield "|---|---|---|---|---|"
    yield from _rows(speeds, first, table)
