"""Real searches on the leaderboard's table and tile tasks, run in memory for `tuning.py`."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from rso.environments.catalog import Catalog
from rso.learners import trials
from rso.statistics.estimates import DIRECTION, Runs
from rso.studies.config import validate
from rso.studies.contests import Contest
from rso.studies.expansion import Expansion
from rso.studies.plan import Plan
from rso.tuning.search import outcome_of
from rso.tuning.space import USUAL
from rso.tuning.tuner import Measures, Rounds, Run, Winners, scoring_seeds

Keys = dict[str, Any]

RUNS_OF_A_WINNER = 6
_SIDE_BY_SIDE = 256  # runs, whose episodes are all in memory at once

_TABLE = {"gamma": 0.99, "alpha_schedule": "linear", "test_episodes": 200}
_SMALL = _TABLE | {"train_episodes": 2000, "test_episodes": 1000}
_TILES = _TABLE | {"learner": "tile_coding", "train_episodes": 1500, "test_episodes": 100}
_ALSO_NOISY: dict[str, Keys] = {
    "CartPole": _TABLE | {"environment": "CartPole-v1", "train_episodes": 3000},
    "MountainCar": _TABLE | {"environment": "MountainCar-v0", "train_episodes": 10000},
    "Acrobot": _TABLE | {"environment": "Acrobot-v1", "train_episodes": 3000},
    "CartPole, tiles": _TILES | {"environment": "CartPole-v1", "tiles": 4},
    "MountainCar, tiles": _TILES | {"environment": "MountainCar-v0", "tiles": 8},
    "Acrobot, tiles": _TILES | {"environment": "Acrobot-v1", "tiles": 4},
}
TASKS: dict[str, Keys] = {
    "FrozenLake": _SMALL | {"environment": "FrozenLake-v1"},
    "Taxi": _SMALL | {"environment": "Taxi-v4"},
    **_ALSO_NOISY,
    **{f"{task}, noisy": keys | {"reward_noise": 3} for task, keys in _ALSO_NOISY.items()},
}
METHODS = ("bellman", "advantage")


def usual_ranges(keys: Keys) -> Keys:
    return {"tuned": keys | {"tune": True}}


def lower_ranges(keys: Keys) -> Keys:
    """Let α and ε reach ten times lower than usual."""
    usual = USUAL[keys.get("learner", "q_learning")]
    ranges = {
        key: {"min": usual[key].low / 10, "max": usual[key].high} for key in ("alpha", "epsilon")
    }
    return usual_ranges(keys | ranges)


def grid(keys: Keys) -> Keys:
    """Search the hand-written grids of release 3.0's leaderboard: 12 settings, on 4 seeds each."""
    alpha, epsilon = [0.1, 0.3, 1], [0.04, 0.12, 0.3, 0.6]
    if keys["environment"] in ("Acrobot-v1", "Taxi-v4"):
        epsilon = [0.3, 0.55, 0.8, 0.95]
    if keys.get("learner") == "tile_coding":
        alpha = [0.03, *alpha] if keys["environment"] == "Acrobot-v1" else [*alpha, 1.7]
    values = {"alpha": alpha, "epsilon": epsilon, "beta": [0.3, 0.7, 0.95, 0.999]}
    return {
        "grid": keys | values | {"search": 12, "seeds": 4},
        "tuned": {"best_of": "grid", "versus": "bellman"},
    }


def rso_rounds(contest: Contest, search: int) -> Rounds:
    return contest.tuner.rounds(search, [contest.budget])


def tpe_rounds(contest: Contest, search: int) -> Rounds:
    """Let Optuna's TPE search the same ranges on the same scales, with its best trial as winner.

    It sees each score before it draws again, which suits it better than rounds do.
    """
    import optuna  # type: ignore[import-not-found]

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        direction="maximize", sampler=optuna.samplers.TPESampler(seed=search)
    )
    tuner: Any = contest.tuner
    sign, candidates = DIRECTION[contest.example.task.better], []
    seed = next(rso_rounds(contest, search))[0].seed
    for draw in range(contest.budget):
        trial = study.ask()
        point = np.array([trial.suggest_float(axis, 0, 1) for axis in tuner.axes])
        candidates.append(tuner.candidate_at(point))
        (run,) = yield [Run(draw + 1, draw, contest.settings[candidates[-1]], seed + draw)]
        merit = sign * (run["score"] + 1e-9 * run["training"])  # ties go as in rso
        study.tell(trial, -np.inf if np.isnan(merit) else merit)
    return {contest.budget: (best := study.best_trial.number, candidates[best])}


@cache
def tuned(
    task: str,
    operator: str,
    searches: int,
    studies: Callable[[Keys], Keys] = usual_ranges,
    rounds: Callable[[Contest, int], Rounds] = rso_rounds,
) -> Runs:
    """Tune an operator from scratch several times, and score each winner on fresh seeds."""
    contest = contest_of(studies(TASKS[task] | {"operator": list(METHODS)}), operator)
    winners = finished([rounds(contest, search) for search in range(searches)])
    runs = [
        Run(0, 0, contest.settings[winner[contest.budget][1]], seed)
        for search, winner in enumerate(winners)
        for seed in scoring_seeds(search, RUNS_OF_A_WINNER)
    ]
    scores = np.reshape([each["score"] for each in measures_of(runs)], (searches, -1)).T
    return Runs.of(DIRECTION[contest.example.task.better] * scores, shares_seeds=True)


def contest_of(studies: Keys, operator: str) -> Contest:
    plan = Plan(Expansion(validate({"studies": studies}), [], Catalog()))
    return next(c for c in plan.contests("tuned") if c.example.keys["operator"] == operator)


def finished(searches: Sequence[Rounds]) -> list[Winners]:
    """Run searches to their end. Their rounds share batches, as in the workflow."""
    asked, winners = {index: next(search) for index, search in enumerate(searches)}, {}
    while asked:
        measures = iter(measures_of([run for runs in asked.values() for run in runs]))
        for index, runs in list(asked.items()):
            try:
                asked[index] = searches[index].send([next(measures) for _ in runs])
            except StopIteration as end:
                winners[index] = end.value
                del asked[index]
    return [winners[index] for index in range(len(searches))]


def measures_of(runs: Sequence[Run]) -> list[Measures]:
    measures: list[Measures] = []
    for start in range(0, len(runs), _SIDE_BY_SIDE):
        batch = runs[start : start + _SIDE_BY_SIDE]
        results = trials.run_all([(run.setting, run.seed) for run in batch])
        measures += map(outcome_of, batch, results)
    return measures
