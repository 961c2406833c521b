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


def jax_peer() -> Speed:
    command = ["uv", "run", "--quiet", "--script", str(HERE / "peers/gymnax_jax.py")]
    return Speed(**json.loads(subprocess.check_output(command)))


def mountain_car(peer: Speed) -> Iterator[str]:
    plain = plain_loop.measure("MountainCar-v0", episodes=4000)
    speeds = {
        "A plain Python loop on gymnasium": plain,
        "NumPy, vectorised over 540 trials": vectorised.measure(),
        "gymnax + JAX, tuned": peer,
        "rso, one trial at a time": ours(),
        "rso, packed": ours(packed=True),
    }
    yield "| MountainCar | Million steps/s | × plain | × JAX | Final episode length |"
    yield "|---|---|---|---|---|"
    for name, speed in speeds.items():
        if speed.final_length >= LEARNED_BELOW:
            raise SystemExit(f"{name} did not learn: its episodes take {speed.final_length} steps")
        yield (
            f"| {name} | {speed.rate / 1e6:.3g} | {speed.rate / plain.rate:,.0f} "
            f"| {speed.rate / peer.rate:.2f} | {speed.final_length:.0f} |"
        )


def variations() -> Iterator[str]:
    yield "| Variation | Million steps/s | Compared with | Ratio of speeds |"
    yield "|---|---|---|---|"

    def row(name: str, speed: Speed, other_name: str, other: Speed) -> str:
        return (
            f"| {name} | {speed.rate / 1e6:.3g} | {other_name} | {speed.rate / other.rate:,.2f} |"
        )

    yield row(
        "A user's operator", ours(operator="cautious"), "`advantage`", ours(operator="advantage")
    )
    for name, episodes in (("Acrobot-v1", 150), ("CartPole-v1", 1500)):
        speed = ours(environment=name, protocol="textbook", train_episodes=2000)
        yield row(name, speed, "the plain loop", plain_loop.measure(name, episodes))
    for name in ("CartPole-v1", "MountainCar-v0"):
        same: dict[str, Any] = {"environment": name, "protocol": "textbook", "train_episodes": 2000}
        speed = ours(learner="reinforce", baseline=True, **same)
        yield row(f"REINFORCE with a baseline on {name}", speed, "Q-learning", ours(**same))
