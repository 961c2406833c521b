"""Measure rso beside its peers, and print Markdown tables. Run it on an idle Linux machine."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache

from benchmarks import dqn, judge, kernels, methods, release, tuning, waits, workflow

AVX2 = {
    "NUMBA_CPU_NAME": "x86-64-v3",
    "NUMBA_CPU_FEATURES": "",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
}

peer = cache(lambda: kernels.peer("gymnax_jax"))

PARTS: dict[str, Callable[[], Iterator[str]]] = {
    "kernels": lambda: kernels.mountain_car(peer()),
    "tiles": kernels.tiles,
    "paper": lambda: workflow.paper(peer()),
    "extended": lambda: workflow.target("all", "extended", "best_agent"),
    "ladders": lambda: workflow.target("ladders"),
    "leaderboard": lambda: workflow.target("results/leaderboard/advantage.html", "leaderboard"),
    "tuning_placebo": tuning.placebo,
    "tuning_grids": tuning.grids,
    "tuning_tpe": tuning.tpe,  # needs `uv run --with optuna`
    "tuning_ranges": tuning.ranges,
    "tuned_study": lambda: tuning.study(peer()),
    "scale": workflow.scale,
    "waits": waits.waits,
    "judge": judge.growth,
    "tutorial": waits.tutorial,
    "compiling": release.compiling,
    "release": release.kernels,
    "lanes": release.lanes,
    "options": methods.options,
    "methods_agreement": methods.agreement,
    "dqn_zoo": dqn.zoo,
    "dqn_agreement": dqn.agreement,
    "dqn_leaderboard": dqn.leaderboard,
    "dqn_returns": dqn.returns,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--parts", nargs="+", choices=PARTS, default=["kernels", "paper"])
parser.add_argument("--avx2", action="store_true", help="compile rso and JAX without AVX-512")
arguments = parser.parse_args()
if arguments.avx2 and not AVX2.items() <= os.environ.items():  # numba has read them by now
    os.execve(sys.executable, sys.orig_argv, os.environ | AVX2)
for part in arguments.parts:
    print(f"\n## {part}\n")
    for line in PARTS[part]():
        print(line, flush=True)
