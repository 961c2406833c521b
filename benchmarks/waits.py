"""Every wait that a user meets, in a study folder with a small study and with a large one."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import yaml

from benchmarks.workflow import HEADER, ROOT, SNAKEMAKE, Usage, estimate_in, measured

RSO = [str(Path(sys.executable).with_name("rso"))]
PAGE = "results/studies/mine/report.html"
OPERATOR = """
def mine(reward, discount, q_next, q, action):
    return reward + discount * max(q_next) - {} * (max(q) - q[action])
"""
_SHARED = {"operator": ["bellman", "consistent", "mine"], "train_episodes": 50, "test_episodes": 10}
STUDIES = {
    "30 full trials": _SHARED | {"environment": "CliffWalking-v1", "seeds": 10},
    "12,000 short trials": _SHARED
    | {
        "environment": ["CartPole-v1", "FrozenLake-v1"],
        "alpha": [0.1, 0.2, 0.3, 0.5, 0.8],
        "epsilon": [0.05, 0.1, 0.2, 0.3, 0.5],
        "seeds": 80,
        "keep_episodes": False,
    },
}


def waits() -> Iterator[str]:
    columns = [dict(_session(study)) for study in STUDIES.values()]
    yield f"| Wall s (CPU s) | {' | '.join(STUDIES)} |"
    yield "|---|---|---|"
    for name in columns[0]:
        cells = (f"{column[name].wall:.1f} ({column[name].cpu:.1f})" for column in columns)
        yield f"| {name} | {' | '.join(cells)} |"


def _session(study: dict) -> Iterator[tuple[str, Usage]]:
    """Do what a researcher would, one thing after another."""
    with TemporaryDirectory() as folder:

        def configure(**more: object) -> None:
            studies = {"mine": study | {"versus": "bellman"}}
            config = {"operators": {"mine": "ops.py:mine"}, "studies": studies, **more}
            Path(folder, "mine.yaml").write_text(yaml.safe_dump(config))

        def edit_operator(pull: str) -> None:
            Path(folder, "ops.py").write_text(OPERATOR.format(pull))

        def rso(*arguments: str) -> Usage:
            return measured([*RSO, *arguments], folder)

        def build(*options: str, status: int = 0) -> Usage:
            command = [*SNAKEMAKE, PAGE, "--cores=2", *options, "--configfile", "mine.yaml"]
            return measured(command, folder, status=status)

        yield "`rso init`", rso("init", ".")
        edit_operator("0.5")
        yield "`rso check`", rso("check", "ops.py:mine")
        configure(sedes=3)
        yield "A config error", build(status=1)
        configure()
        yield "A dry run", build("--dry-run")
        yield "The first run, to its page", build()
        yield "A run with nothing to do", build()
        configure(names={"mine": "Ours"})
        yield "A new display name", build()
        edit_operator("0.25")
        yield "An edited operator, to its page", build()
        edit_operator("0.5 * 0.5")
        yield "`rso adopt`", rso("adopt", "--configfile", "mine.yaml")
        yield "`rso clean`", rso("clean", "--configfile", "mine.yaml")
        loading = [sys.executable, "-c", "import rso; rso.load('mine').scores"]
        yield "`import rso`, and `rso.load` of its scores", measured(loading, folder)
        scores = pd.read_csv(Path(folder, "results/studies/mine/scores.csv"), low_memory=False)
        scores = scores[["operator", "environment", "seed", "score", "alpha", "epsilon"]]
        scores.to_csv(Path(folder, "runs.csv"), index=False)
        roles = ["--columns", "method=operator", "task=environment", "--tuned", "alpha", "epsilon"]
        yield "`rso judge` of those scores", rso("judge", "runs.csv", "--versus=bellman", *roles)


def tutorial() -> Iterator[str]:
    """Run the tutorial's commands in turn, starting with no compiled code."""
    yield from HEADER
    with TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "docs/tutorial", folder, dirs_exist_ok=True)
        for name, command in {
            "`rso check`": [*RSO, "check", "my_operators.py:cautious"],
            "`rso compare`": [*RSO, "compare", "my_operators.py:cautious", "--range=pull=0:1"],
            "`rso run`": [*RSO, "run", "mine.yaml"],
        }.items():
            usage = measured(command, folder, XDG_CACHE_HOME=f"{folder}/cache")
            yield usage.row(name, estimate_in(folder))
