"""Searches pick on some seeds and are scored on others, whatever happens on the way."""

import shutil
from pathlib import Path

import pytest

from rso.storage import store
from rso.tuning.search import outcomes_in
from rso.workflow import cost, jobs
from rso.workflow.jobs import run_pack, run_searches
from tests.helpers import plan_of_studies

LAKE = {"environment": "FrozenLake-v1", "train_episodes": 60, "test_episodes": 20, "gamma": 0.99}
TUNED = LAKE | {"operator": "bellman", "tune": 20, "searches": 2, "seeds": 6}
RENAMED = "def op(reward, discount, q_next, q, action, {0}=0.5):\n"
RENAMED += "    return reward + discount * max(q_next) - {0} * (max(q) - q[action])"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(plan, study="s", on_batch=None):
    """Run a study's searches, and count the runs that were computed."""
    computed = []
    run_searches(plan.searches(study, 1), on_batch or computed.extend)
    return len([trial for trial in computed if trial.seed])  # 0 stands for a stored run


def outcomes(search):
    return outcomes_in(store.read(search)[0])


def files():
    return {path: path.read_bytes() for path in Path("results").rglob("search*.csv")}


def test_no_seed_both_picks_and_scores_and_no_two_searches_share_one():
    plan = plan_of_studies(s=TUNED)
    assert run(plan) == 40
    (row,) = plan.rows("s")
    seeds = [seed for search in row.searches for _, seed in outcomes(search)]
    seeds += [trial.seed for trial in row.trials]
    assert len(seeds) == len(set(seeds)) == 40 + 6
    winners = [
        list(outcomes(s))[draw][0] for s, draw in zip(row.searches, row.winning_draws, strict=True)
    ]
    assert [trial.folder for trial in row.trials] == [each for each in winners for _ in range(3)]


def test_a_larger_search_goes_on_from_a_smaller_and_gives_the_same_as_from_nothing():
    run(small := plan_of_studies(s=TUNED))
    before = [row.winning_draws for row in small.rows("s")]
    larger = plan_of_studies(s=TUNED | {"tune": [20, 40], "searches": 3})
    assert run(larger) == 2 * 20 + 40
    assert [row.winning_draws for row in small.rows("s")] == before
    assert run(plan_of_studies(s=TUNED)) == 0
    continued = files()
    shutil.rmtree("results")
    for search in larger.searches("s", 1):  # and each in a batch of its own
        run_searches([search], list)
    assert files() == continued


def test_an_interrupted_search_keeps_its_runs():
    def interrupt(batch):
        if batch:
            raise KeyboardInterrupt

    plan = plan_of_studies(s=TUNED)
    with pytest.raises(KeyboardInterrupt):
        run(plan, on_batch=interrupt)
    assert run(plan) < 40
    resumed = files()
    shutil.rmtree("results")
    run(plan)
    assert files() == resumed


def test_a_long_search_is_saved_on_the_way(monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_BETWEEN_SAVES", 0)
    saved = []
    run(plan_of_studies(s=TUNED), on_batch=lambda batch: saved.append(len(files())))
    assert saved[0] == 0 and saved[-1] > 0


@pytest.mark.parametrize("kind", ["range", "grid"])
def test_a_renamed_parameter_changes_no_search(kind):
    values = {"min": 0, "max": 1} if kind == "range" else [0.3, 0.7, 0.95]
    operators = {}
    for name in ("pull", "eta"):
        Path(f"{name}.py").write_text(RENAMED.format(name))
        operators[name] = {"target": f"{name}.py:op", "params": {name: values}}
    methods = {"operator": list(operators)}
    studies = {"s": TUNED | methods}
    if kind == "grid":
        grid = LAKE | methods | {"alpha": [0.1, 0.5], "epsilon": [0.3, 1], "search": 4, "seeds": 2}
        studies = {"grid": grid, "s": {"best_of": "grid", "versus": "pull", "searches": 4}}
    run(plan := plan_of_studies(operators, **studies))
    pull, eta = ([list(outcomes(s).values()) for s in row.searches] for row in plan.rows("s"))
    assert str(pull) == str(eta)
    assert len(set(map(str, pull))) == len(pull)  # and each search has luck of its own


def test_the_winner_is_a_setting_that_learns():
    keys = {"environment": "CartPole-v1", "train_episodes": 300, "alpha": [1e-9, 0.5]}
    keys |= {"initial_q": 1, "epsilon": 0.3, "bins": [1, 6], "tune": 16}
    run(plan := plan_of_studies(s=TUNED | keys))
    assert {trial.setting.keys["bins"] for trial in plan.rows("s")[0].trials} == {6}


def test_a_candidate_that_diverged_never_wins():
    Path("op.py").write_text(
        "def op(reward, discount, q_next, gain):\n    return reward + gain * discount * max(q_next)"
    )
    operators = {"mine": {"target": "op.py:op", "params": {"gain": [1, 1e9]}}}
    keys = {"operator": "mine", "epsilon": 1, "environment": "CartPole-v1"}
    run(plan := plan_of_studies(operators, s=TUNED | keys))
    (row,) = plan.rows("s")
    assert "diverged" in {each["failure"] for each in outcomes(row.searches[0]).values()}
    assert {trial.setting.operator.params["gain"] for trial in row.trials} == {1}


def test_a_held_out_task_gets_the_winners_of_the_others_and_no_say_in_them():
    held_out = [{"environment": "Taxi-v4", "train_episodes": 5}]
    keys = {"reward_noise": [0, 0.1], "one_setting": True}
    run(plan := plan_of_studies(s=TUNED | keys | {"held_out": held_out}))
    rows = plan.rows("s")
    assert [row.contest.is_held_out for row in rows] == [False, False, True, True]
    assert len({str([trial.setting.keys["alpha"] for trial in row.trials]) for row in rows}) == 1
    assert len(outcomes(rows[-1].searches[0])) == 2 * 20
    assert run(plan_of_studies(s=TUNED | keys)) == 0


def test_a_grids_stages_run_on_seeds_of_their_own_and_only_the_winner_is_changed():
    grid = LAKE | {"operator": ["bellman", "rso"], "alpha": [0.1, 0.3, 0.5, 1], "search": 3}
    final = {"best_of": "short", "versus": "bellman", "reward_noise": [0, 1], "searches": 2}
    plan = plan_of_studies(
        grid=grid | {"seeds": 2}, short={"best_of": "grid", "keep": 2, "seeds": 5}, s=final
    )
    assert run(plan) == 2 * 2 * (3 * 2 + 2 * 5)
    rows = plan.rows("s")
    assert len({seed for _, seed in outcomes(rows[0].searches[0])}) == 2 + 5
    assert [row.trials[0].setting.task.reward_noise for row in rows] == [0, 1, 0, 1]


def test_one_setting_runs_where_tasks_train_for_different_lengths():
    variants = [{"reward_noise": 1, "train_episodes": 20}, {"train_episodes": 30}]
    grid = {"environment": "FrozenLake-v1", "operator": ["bellman", "rso"], "alpha": [0.1, 0.3]}
    grid |= {"test_episodes": 5, "seeds": 2, "variants": variants}
    final = {"best_of": "grid", "one_setting": True, "versus": "bellman", "searches": 2}
    assert run(plan_of_studies(grid=grid, s=final)) == 2 * 2 * (2 * 2 * 2)


def test_the_progress_of_searches_adds_up_to_their_estimate():
    searches, reported = plan_of_studies(s=TUNED).searches("s", 1), []
    run_pack([searches], "done", reported.append)
    assert sum(map(cost.count_trials, reported)) == cost.count_trials(searches)
    assert sum(map(cost.seconds, reported)) == pytest.approx(cost.seconds(searches))
