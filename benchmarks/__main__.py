"""Measure rso beside its peers, and print Markdown tables. Run it on an idle Linux machine."""

import argparse
from collections.abc import Callable, Iterator
from functools import cache

from benchmarks import dqn, kernels, methods, release, waits, workflow

peer = cache(lambda: kernels.peer("gymnax_jax"))

PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "kernels": lambda: kernels.mountain_car(peer()),
    "variations": kernels.variations,
    "tiles": kernels.tiles,
    "paper": lambda: workflow.paper(peer()),
    "python": workflow.python_environment,
    "extended": lambda: workflow.target("all", "extended"),
    "leaderboard": lambda: workflow.target("leaderboard", "best_agent"),
    "search": workflow.search,
    "scale": workflow.scale,
    "waits": waits.waits,
    "tutorial": waits.tutorial,
    "cluster": workflow.cluster,  # needs root on Debian
    "compiling": release.compiling,
    "release": release.kernels,
    "options": methods.options,
    "methods_agreement": methods.agreement,
    "dqn_zoo": dqn.zoo,
    "dqn_agreement": dqn.agreement,
    "dqn_speed": dqn.speed,
    "dqn_memory": dqn.memory,
    "dqn_returns": dqn.returns,
    "dqn_second_opinion": dqn.second_opinion,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS)[:5])
for part in parser.parse_args().parts:
    print(f"\n## {part}\n")
    for line in PARTS[part]():
        print(line, flush=True)
