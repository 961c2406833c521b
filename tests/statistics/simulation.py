"""How often the verdicts err, and how often they decide. docs/method.md has the results.

`python -m tests.statistics.simulation` runs real trials, in some minutes, and then judges
boards that are drawn from their scores. Drawn with replacement, their true gains are known.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from rso.learners import trials
from rso.statistics.design import Candidate, Stage, looks
from rso.statistics.estimates import DIRECTION
from rso.statistics.tuning import Tuned
from rso.statistics.verdicts import (
    BETTER,
    EQUIVALENT,
    UNDECIDED,
    WORSE,
    Runs,
    gain_over,
    judge,
    judge_overall,
)
from tests.helpers import settings

TUNE_ON = 4
GRID = {"alpha": [0.1, 0.2, 0.5, 1], "epsilon": [0.1, 0.3, 0.6]}
GRID |= {"gamma": 0.99, "alpha_schedule": "linear"}
POLE = {"environment": "CartPole-v1", "train_episodes": 3000, "test_episodes": 200}
TASKS = [
    {"environment": "MountainCar-v0", "test_episodes": 200},
    {"environment": "FrozenLake-v1", "train_episodes": 2000},
    {"environment": "Taxi-v4", "train_episodes": 2000},
    POLE,
    POLE | {"reward_noise": 3},
    POLE | {"learner": "tile_coding", "tiles": 4, "train_episodes": 1500, "test_episodes": 100},
]


class Pool(NamedTuple):
    """One operator's real scores on one task, as (setting, seed). Higher is better."""

    scores: np.ndarray
    untrained: np.ndarray

    @classmethod
    def computed(cls, operator, task, seeds):
        found = []
        for setting in settings(operator=operator, **GRID | task):
            sign, scored_by = DIRECTION[setting.task.better], setting.task.scored_by
            for result in trials.run(setting, range(5000, 5000 + seeds)):
                scores = sign * result.episodes[scored_by]
                found.append((scores[result.trained :].mean(), scores[0]))
        return cls(*np.transpose(found).reshape(2, -1, seeds))

    def true_tuned_score(self):
        """By brute force, with none of the code that is under test."""
        seen = np.random.default_rng(0).integers(self.scores.shape[1], size=(50_000, TUNE_ON))
        totals = self.scores[:, seen].sum(axis=2).round(9)
        winners = totals == totals.max(axis=0)
        return (self.scores.mean(axis=1) @ (winners / winners.sum(axis=0))).mean()

    def drawn(self, random, counts):
        """A study on fresh seeds. Its settings that cannot win stop early."""
        seeds = random.integers(self.scores.shape[1], size=counts[-1])
        folders = list(map(str, range(len(self.scores))))
        measures = {
            name: dict(zip(folders, table[:, seeds], strict=True))
            for name, table in zip(("score", "untrained"), self, strict=True)
        }
        entry = tuple(Candidate(folder, ((folder,),)) for folder in folders)
        return Tuned(entry, [Stage(TUNE_ON)], counts, measures)


def boards(pools, copies, count, seeds=80, max_seeds=None):
    """Judge a placebo and a real rival on `count` boards, each with `copies` of every task."""
    random, counts = np.random.default_rng(seeds), looks(seeds, max_seeds)
    truths = [
        ours.true_tuned_score() - theirs.true_tuned_score() for ours, theirs in pools
    ] * copies
    found = {"false": [], "false overall": [], "decided": [], "covered": [], "contenders": []}
    for _ in range(count):
        placebos, rivals = [], []
        for ours, theirs in pools * copies:
            baseline, placebo, rival = (
                each.drawn(random, counts) for each in (theirs, theirs, ours)
            )
            history = baseline.history()
            placebos.append(list(map(gain_over, placebo.history(), history)))
            rivals.append(list(map(gain_over, rival.history(), history)))
            found["contenders"].append(len(rival.contenders) / len(rival.entry))
        found["false"].append(any(each.verdict in (BETTER, WORSE) for each in judge(placebos)))
        found["false overall"].append(judge_overall(placebos).verdict in (BETTER, WORSE))
        for each, truth in zip(judge(rivals), truths, strict=True):
            found["decided"].append(each.verdict != UNDECIDED)
            found["covered"].append(each.gain.ci_low <= truth <= each.gain.ci_high)
    return {name: np.mean(values) for name, values in found.items()}


def false_under_failures(scores, floor, share, seeds, count):
    """The largest share of false verdicts, if one side fails on a `share` of its seeds.

    The other side never fails, and is moved so that the true gain is zero, or just the margin.
    """
    random, mean = np.random.default_rng(seeds), scores.mean()
    loss, margin = share * (mean - floor), 0.02 * abs(mean)
    shares = []
    for truth in (0, -margin):
        verdicts = []
        for _ in range(count):
            ours, theirs = random.choice(scores, (2, seeds))
            ours = np.where(random.random(seeds) < share, floor, ours)
            gain = gain_over(Runs.of(ours, floor), Runs.of(theirs - loss - truth, floor), margin)
            verdicts.append(judge([[gain]])[0].verdict)
        shares.append(np.isin(verdicts, [BETTER, EQUIVALENT if truth else WORSE]).mean())
    return max(shares)


def main():
    pools = [
        [Pool.computed(each, task, 120) for each in ("advantage", "bellman")] for task in TASKS
    ]
    for seeds, max_seeds in ((20, None), (40, None), (80, None), (80, 320)):
        found = boards(pools, 3, 500, seeds, max_seeds)
        print(seeds, max_seeds, *(f"{name} {share:.1%};" for name, share in found.items()))
    car = pools[0][0].scores
    best = car[car.mean(axis=1).argmax()]
    for share, seeds in product((0.1, 0.3), (5, 10, 20, 40, 59, 60, 80, 160)):
        false = false_under_failures(best, -200, share, seeds, 4000)
        print(f"{share:.0%} of {seeds} seeds fail: {false:.1%} false", flush=True)


if __name__ == "__main__":
    main()
