"""How often the verdicts err, and how often they decide. docs/method.md has the results.

    python -m tests.statistics.simulation [POOLS] [--boards 1000] [--seeds 3 5 10 20 40 80]

A pool is one operator's real scores on one task, for a grid of settings on many seeds. A board is
18 contests whose seeds are drawn from the pools with replacement, so its truth is known. POOLS is a
folder of CSV files with the columns task, operator, setting, seed and score. If it is empty or is
not given, rso computes the pools first, in some minutes.
"""

import argparse
import math
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

import numpy as np
import pandas as pd

from rso.learners import trials
from rso.statistics.comparison import Comparison
from rso.statistics.estimates import Runs
from rso.statistics.selection import TunedRuns
from rso.statistics.verdicts import BETTER, UNDECIDED, WORSE, judge, judge_overall
from tests.helpers import settings

CONTESTS, TUNE_ON, SEARCHES, BASELINE = 18, 4, 16, "bellman"
KINDS = ["untuned", "repeated", "replayed"]  # a study repeats a search, and rso judge replays it
GRID = {"alpha": [0.1, 0.2, 0.5, 1], "epsilon": [0.1, 0.3, 0.6]}
GRID |= {"gamma": 0.99, "alpha_schedule": "linear"}
POLE = {"environment": "CartPole-v1", "train_episodes": 3000, "test_episodes": 200}
TASKS = {
    "car": {"environment": "MountainCar-v0", "test_episodes": 200},
    "lake": {"environment": "FrozenLake-v1", "train_episodes": 2000},
    "taxi": {"environment": "Taxi-v4", "train_episodes": 2000},
    "pole": POLE,
    "pole_noise3": POLE | {"reward_noise": 3},
    "pole_tiles": POLE
    | {"learner": "tile_coding", "tiles": 4, "train_episodes": 1500, "test_episodes": 100},
}


def computed(tasks, seeds):
    """Run the pools' trials, and give a row for each."""
    return pd.DataFrame(
        {"task": name, "operator": operator, "setting": setting.folder, "seed": seed}
        | {"score": result.episodes[setting.task.scored_by][result.trained :].mean()}
        for name, task in tasks.items()
        for operator in ("advantage", BASELINE)
        for setting in settings(operator=operator, **GRID | task)
        for seed, result in zip(seeds, trials.run(setting, seeds), strict=True)
    )


def pairs_of(rows, lower=()):
    """Give (a rival's pool, the baseline's) for each task, as (setting, seed)."""
    rows = rows.assign(score=rows["score"].mask(rows["task"].isin(lower), -rows["score"]))
    pools = {
        key: own.pivot(index="setting", columns="seed", values="score").to_numpy()
        for key, own in rows.groupby(["task", "operator"])
    }
    return [(own, pools[task, BASELINE]) for (task, name), own in pools.items() if name != BASELINE]


def untuned(pairs):
    """Fix each pair at the baseline's three best settings."""
    return [(a[[s]], b[[s]]) for a, b in pairs for s in np.argsort(-b.mean(axis=1))[:3]]


class Truth(NamedTuple):
    chance: float
    gain: float


def truth(pair, tune_on):
    """By brute force, with none of the code that is under test."""
    random, runs = np.random.default_rng(0), []
    for pool in pair:
        fresh, *seen = random.integers(pool.shape[1], size=(1 + tune_on, 200_000))
        totals = sum(pool[:, each] for each in seen).round(9)
        runs.append(pool[(totals + 1e-10 * random.random(totals.shape)).argmax(axis=0), fresh])
    gains = runs[0] - runs[1]
    return Truth(0.5 + np.sign(gains).mean() / 2, gains.mean())


def runs_of(scores, paired, first_look):
    floors = np.full(scores.shape[1], np.nan)
    if len(scores) == 1:
        return Runs(scores, floors, paired)
    return TunedRuns(scores, floors, paired, searched_on=min(TUNE_ON, first_look // 2))


def winners_runs(scores, paired, runs):
    """Pick a winner on each stretch of the seeds, and keep its last `runs` scores."""
    stretches = scores.reshape(len(scores), -1, TUNE_ON + runs)  # (setting, search, seed)
    totals = stretches[..., :TUNE_ON].sum(axis=-1).round(9)
    lots = np.random.default_rng(0).random(totals.shape)
    winners = (totals + 1e-10 * lots).argmax(axis=0)
    return Runs.of(stretches[winners, range(len(winners)), TUNE_ON:].T, shares_seeds=paired)


def boards(pairs, kind, count, seeds, paired=True, doublings=0, contests=CONTESTS):
    """Judge a placebo and a real rival on `count` boards, and give the shares of each outcome.

    The placebo is the baseline on other seeds. If `paired`, the rival has the baseline's seeds.
    """
    pairs = untuned(pairs) if kind == "untuned" else pairs
    random, copies = np.random.default_rng(seeds), max(1, contests // len(pairs))
    groups, size, tune_on = seeds, 1, min(TUNE_ON, seeds // 2)
    as_runs = partial(runs_of, paired=paired, first_look=seeds)
    if kind == "repeated":
        groups, runs, tune_on = min(SEARCHES, seeds), math.ceil(seeds / SEARCHES), TUNE_ON
        size, as_runs = TUNE_ON + runs, partial(winners_runs, paired=paired, runs=runs)
    looks = [groups * 2**look for look in range(doublings + 1)]
    truths = [truth(pair, tune_on) for pair in pairs] * copies
    chances, signs = np.array([[each.chance, np.sign(each.gain)] for each in truths]).T
    found = []
    for _ in range(count):
        placebos, rivals = [], []
        for ours, theirs in pairs * copies:
            first, second, third = random.integers(ours.shape[1], size=(3, looks[-1] * size))
            drawn = theirs[:, first], theirs[:, second], ours[:, first if paired else third]
            baseline, placebo, rival = map(as_runs, drawn)
            placebos.append(Comparison(placebo, baseline, looks=looks))
            rivals.append(Comparison(rival, baseline, looks=looks))
        false, real = judge(placebos), judge(rivals)
        directions = np.array([{BETTER: 1, WORSE: -1}.get(each.verdict, 0) for each in real])
        # Alone, a comparison has its narrowest interval.
        _, low, high = np.transpose([each.chance for each in judge(rivals, range(len(rivals)))])
        overall = judge_overall(rivals, real).chance
        found.append(
            {
                "false cell": any(each.verdict in (BETTER, WORSE) for each in false),
                "false overall": judge_overall(placebos, false).verdict in (BETTER, WORSE),
                "decided": np.mean([each.verdict != UNDECIDED for each in real]),
                "directions": np.mean(directions != 0),
                "wrong sign": np.mean(directions * signs < 0),
                "covered": np.mean((low - 1e-9 <= chances) & (chances <= high + 1e-9)),
                "covered overall": overall.low <= chances.mean() <= overall.high,
            }
        )
    shares = pd.DataFrame(found, dtype=float).mean()
    shares["wrong sign"] /= shares["directions"] or 1  # of the verdicts `better` and `worse`
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pools", nargs="?", type=Path)
    parser.add_argument("--boards", type=int, default=1000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[3, 5, 10, 20, 40, 80])
    parser.add_argument("--lower", nargs="*", default=["car"], help="tasks that count steps")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--unpaired", action="store_true", help="as for scores from other code")
    parser.add_argument("--doublings", type=int, default=0, help="of the seeds, as by max_seeds")
    given = parser.parse_args()
    folder = given.pools or Path(mkdtemp())
    if not any(folder.glob("*.csv*")):
        folder.mkdir(exist_ok=True)
        computed(TASKS, range(5000, 5120)).to_csv(folder / "pools.csv", index=False)
    pairs = pairs_of(pd.concat(map(pd.read_csv, sorted(folder.glob("*.csv*")))), given.lower)
    for kind in given.kinds:
        for seeds in given.seeds:
            shares = boards(pairs, kind, given.boards, seeds, not given.unpaired, given.doublings)
            print(kind, seeds, *(f"{name} {x:.1%};" for name, x in shares.items()), flush=True)


if __name__ == "__main__":
    main()
