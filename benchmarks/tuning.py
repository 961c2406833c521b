"""How well `tune` finds settings, how often its verdicts err, and what a tuned study costs.

Every figure rests on searches 0 to 15. The usual ranges were chosen on the seeds of search 900.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import workflow
from benchmarks.searches import METHODS, TASKS, grid, lower_ranges, tpe_rounds, tuned, usual_ranges
from benchmarks.speed import Speed
from rso.statistics.comparison import Comparison
from rso.statistics.estimates import Runs, Statistic, weighted_sum
from rso.statistics.verdicts import BETTER, WORSE, judge, judge_overall

SEARCHES, BOARDS = 16, 1000
NEAR_ENOUGH = 3  # percent

# Acrobot costs more than all other tasks together. It and the noisy tasks get fewer searches.
_SEARCHES_ON = {task: 4 if "Acrobot" in task else 8 if "noisy" in task else 16 for task in TASKS}
_CLEAN = [task for task in TASKS if _SEARCHES_ON[task] == SEARCHES]

Board = list[Comparison]


def placebo() -> Iterator[str]:
    """Count the boards on which a method that cannot differ is called better or worse."""
    yield "| Tuned by | Cells | Boards with any false cell | With a false overall verdict |"
    yield "|---|---|---|---|"
    for name, studies in (("`tune`", usual_ranges), ("`best_of` with `search`", grid)):
        pools = [tuned(task, method, SEARCHES, studies) for task in _CLEAN for method in METHODS]
        random = np.random.default_rng(0)
        boards = (with_other_luck(pools, random) for _ in range(BOARDS))
        cell, overall = np.mean(list(map(false_verdicts, boards)), axis=0)
        yield f"| {name} | {len(pools)} | {cell:.1%} | {overall:.1%} |"


def false_verdicts(board: Board) -> tuple[bool, bool]:
    """Tell whether any cell of a placebo's board has a direction, and whether the whole has."""
    cells = judge(board)
    overall = judge_overall(board, cells)
    directions = (BETTER, WORSE)
    return any(cell.verdict in directions for cell in cells), overall.verdict in directions


def with_other_luck(pools: Sequence[Runs], random: np.random.Generator) -> Board:
    """Set each pool against itself. Each side draws its own searches, with replacement."""

    def drawn(pool: Runs) -> Runs:
        return Runs.of(pool.scores[:, random.choice(pool.groups, SEARCHES)], shares_seeds=True)

    return [Comparison(drawn(pool), drawn(pool)) for pool in pools]


def grids() -> Iterator[str]:
    """Set each method, tuned over the usual ranges, against itself on a hand-written grid."""
    yield from _against(
        "the grid",
        {
            task: [
                Comparison(tuned(task, method, count), tuned(task, method, count, grid))
                for method in METHODS
            ]
            for task, count in _SEARCHES_ON.items()
        },
    )


def tpe() -> Iterator[str]:
    """Set rso's optimiser against Optuna's. Run it with `uv run --with optuna`."""
    yield from _against(
        "TPE",
        {
            task: [
                Comparison(
                    tuned(task, method, SEARCHES), tuned(task, method, SEARCHES, rounds=tpe_rounds)
                )
                for method in METHODS
            ]
            for task in _CLEAN
        },
    )


def _against(peer: str, by_task: dict[str, Board]) -> Iterator[str]:
    yield f"| Task | Bellman | By {peer} | Gain, % | Advantage learning | By {peer} | Gain, % |"
    yield "|---|---|---|---|---|---|---|"
    for task, comparisons in by_task.items():
        cells = (
            f"{abs(each.sides[0].mean().mean):.4g} | {abs(each.sides[1].mean().mean):.4g} "
            f"| {_with_error(_gain(each))}"
            for each in comparisons
        )
        yield f"| {task} | {' | '.join(cells)} |"
    board = [each for comparisons in by_task.values() for each in comparisons]
    gains = list(map(_gain, board))
    mean = weighted_sum([1 / len(gains)] * len(gains), gains, paired=False)
    overall = judge_overall(board, judge(board))
    yield (
        f"\nOf {len(gains)} cases, rso is ahead in {sum(gain.value > 0 for gain in gains)}, and "
        f"within {NEAR_ENOUGH}% or ahead in {sum(gain.value >= -NEAR_ENOUGH for gain in gains)}. "
        f"Its mean gain is {_with_error(mean)}%. Overall it is `{overall.verdict}`, with a win "
        "chance of {:.1%} ({:.1%} to {:.1%}).".format(*overall.chance)
    )


def _gain(comparison: Comparison) -> Statistic:
    """Give our gain in percent of their score."""
    theirs = comparison.sides[1].mean().mean
    return weighted_sum([100 / abs(theirs)], [comparison.history[-1].gain], paired=True)


def _with_error(statistic: Statistic) -> str:
    return f"{statistic.value:+.1f} ± {statistic.variance**0.5:.1f}".replace("-", "−")


def ranges() -> Iterator[str]:
    """Judge advantage learning against Bellman on the usual ranges, and on wider ones."""
    columns = []
    for studies in (usual_ranges, lower_ranges):
        board = [
            Comparison(
                tuned(task, "advantage", SEARCHES, studies),
                tuned(task, "bellman", SEARCHES, studies),
            )
            for task in _CLEAN
        ]
        columns.append(
            [
                f"`{found.verdict}` | {_with_error(_gain(each))}"
                for each, found in zip(board, judge(board), strict=True)
            ]
        )
    yield "| Task | Usual ranges | Gain, % | Ten times lower | Gain, % |"
    yield "|---|---|---|---|---|"
    yield from (f"| {' | '.join(row)} |" for row in zip(_CLEAN, *columns, strict=True))


def study(peer: Speed) -> Iterator[str]:
    """Build the page of a tuned study on MountainCar, with every other key at its default."""
    keys = {"environment": "MountainCar-v0", "operator": METHODS, "tune": True, "versus": "bellman"}
    with TemporaryDirectory() as folder:
        Path(folder, "s.json").write_text(json.dumps({"studies": {"s": keys}}))
        page = "results/studies/s/report.html"
        usage = workflow.snakemake(folder, page, "--cores=2", "--configfile", "s.json")
        steps, (_, _, size) = _steps_in(Path(folder, page).parent), workflow.stored_in(folder)
    yield from workflow.HEADER
    yield usage.row(
        f"{len(METHODS)} methods, {steps / 1e9:.1f} billion steps",
        f"{steps / usage.cpu / peer.rate:.2f} × JAX's steps per CPU second, and "
        f"{size / len(METHODS) / 1e6:.1f} MB of disk for each method",
    )


def _steps_in(study: Path) -> float:
    """Count the steps of all searches and fresh runs. On MountainCar, scores are in steps."""
    fresh, picking = (pd.read_csv(study / name) for name in ("scores.csv", "searches.csv"))
    means = pd.concat([fresh, picking])[["training", "score"]].sum()
    return means.to_numpy() @ fresh.loc[0, ["train_episodes", "test_episodes"]].to_numpy(float)
