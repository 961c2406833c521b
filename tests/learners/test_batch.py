"""Trials in shared lanes: each gives what it gives alone, whoever its neighbours are."""

import numpy as np
import pytest

from rso.compiled.identity import identity_of
from rso.errors import RsoError
from rso.learners import loop, trials
from rso.learners.dqn import network
from rso.learners.trials import Batch, finish, run, run_all
from tests.helpers import setting, settings
from tests.manual import manuals_operators

NOISE = {"reward_noise": 0.1, "sticky_actions": 0.1}
N_STEP = {"environment": "FrozenLake-v1", "n_step": 3, "maxmin": 2, "initial_q": "random"}


def random_trials(count, draw, **keys):
    """Make settings of many lengths, whose numbers all differ, with a seed each."""
    random = np.random.default_rng(0)
    for seed in range(count):
        length = int(10 ** random.uniform(1, 2.2))
        budget = {"train_episodes": length} if seed % 3 else {"train_steps": 50 * length}
        budget |= {
            "test_episodes": 1 + seed % 4,
            "snapshots": seed % 5 // 3 * 2,
            "keep_table": True,
        }
        shared = {"gamma": random.uniform(0.8, 1), "alpha_decay": random.uniform(0.98, 1)}
        yield shared | budget | keys | draw(random), seed


def of_a_table(random):
    low, alpha, epsilon, decay = random.uniform(size=4)
    numbers = {"alpha": alpha, "epsilon": epsilon, "epsilon_decay": 1 - decay / 20}
    return numbers | {"beta": {"uniform": [low, 1]}, "params": {"ratio": random.uniform()}}


def of_a_softmax(random):
    return {"alpha": random.uniform(), "temperature": 10 ** random.uniform(-2, 0)}


def of_tiles(random):
    return dict(
        zip(["alpha", "lambda", "epsilon", "initial_q"], random.uniform(size=4), strict=True)
    )


def of_reinforce(random):
    return {"alpha": random.uniform(0, 0.01), "baseline_alpha": random.uniform()}


def in_one_study(keys_and_seeds):
    """One study loads each environment and operator once, which lets their trials share lanes."""
    variants, seeds = zip(*keys_and_seeds, strict=True)
    return list(zip(settings(variants=list(variants), operator=None), seeds, strict=True))


def everything_in(result):
    return repr(result._replace(episodes=result.episodes.tobytes(), table=result.table.tobytes()))


@pytest.mark.parametrize(
    ("count", "draw", "keys"),
    [
        (90, of_a_table, {"operator": "clipped_advantage", "bins": 12, "reward_noise": 0.1}),
        (6, of_a_table, {"operator": "clipped_advantage", "bins": 4}),  # where some are blind
        pytest.param(
            50,
            of_a_softmax,
            {"operator": "consistent", "exploration": "softmax"} | N_STEP | NOISE,
            marks=pytest.mark.exhaustive,
        ),
        (20, of_tiles, {"learner": "tile_coding", "operator": "sarsa", "observation_noise": 0.01}),
        (
            10,
            of_reinforce,
            {"learner": "reinforce", "environment": "CartPole-v1", "baseline": True},
        ),
    ],
)
def test_a_trial_does_not_depend_on_its_neighbours(count, draw, keys):
    pairs = in_one_study(random_trials(count, draw, **keys))
    assert len({each.batch_key for each, _ in pairs}) == 1
    together = finish(Batch(pairs))
    alone = [run(each, [seed])[0] for each, seed in pairs]
    assert [everything_in(together[index]) for index in range(count)] == [
        *map(everything_in, alone)
    ]
    assert len(set(map(everything_in, alone))) == count


def test_what_an_operator_carries_starts_at_zero_and_stays_with_its_trial(tmp_path):
    keys = manuals_operators(tmp_path)("centered")
    variants, seeds = zip(*random_trials(50, lambda _: {}, bins=12), strict=True)
    pairs = list(zip(settings(variants=list(variants), **keys), seeds, strict=True))
    together = finish(Batch(pairs))
    for index, pair in enumerate(pairs):
        assert everything_in(together[index]) == everything_in(run_all([pair])[0])


def test_lanes_are_refilled_and_then_dropped_so_that_few_steps_are_wasted():
    keys = {"operator": "clipped_advantage", "bins": 12, "snapshots": 0}
    batch, taken = Batch(in_one_study(random_trials(120, of_a_table, **keys))), 0
    while not batch.is_finished:
        clock, lanes = batch.lanes["clock"], 4 * batch.lanes["vectors"]
        batch.advance(10**6)
        taken += (batch.lanes["clock"] - clock) * lanes
    steps = [result.episodes["steps"].sum() for result in batch.results.values()]
    assert np.mean(steps) < max(steps) / 3
    assert sum(steps) > 0.85 * taken


def test_the_ranges_that_a_trial_notes_do_not_depend_on_when_it_starts(monkeypatch):
    seen = []
    monkeypatch.setattr("rso.learners.soundness.has_exploded", lambda _, met: seen.append(met))
    pairs = in_one_study(random_trials(60, of_a_table, operator="clipped_advantage", bins=12))
    finish(Batch(pairs))
    for pair in pairs:
        run_all([pair])
    assert sorted(seen[:60]) == sorted(seen[60:])


def test_any_settings_run_in_one_call_and_only_those_that_fit_share_a_batch(monkeypatch):
    sizes = []
    monkeypatch.setattr(trials, "Batch", lambda pairs: sizes.append(len(pairs)) or Batch(pairs))
    keys = {"alpha": [0.1, 0.2, 0.3], "train_episodes": 20, "test_episodes": 2, "keep_table": True}
    grid = settings(operator=["advantage", "rso", "bellman"], bins=[8, 12], **keys)
    pairs = [(each, 0) for each in grid]
    together = run_all(pairs)
    assert sorted(sizes) == [1] * 6 + [6, 6]
    assert [*map(everything_in, together)] == [everything_in(run_all([p])[0]) for p in pairs]


def test_settings_with_and_without_traces_do_not_share_a_batch():
    keys = [each.batch_key for each in settings(**{"lambda": [0, 0.5, 0.9]})]
    assert keys[0] != keys[1] == keys[2]


RARE_FAULT = """
actions, observations, max_steps = 2, [3], 100

def reset():
    return 0

def step(state, action, rng):
    draw = rng.random()
    return (3 if draw < 0.02 else 1), 1.0, draw > 0.9
"""


@pytest.mark.long
def test_a_lane_that_plays_on_after_its_trial_cannot_fail_its_batch(tmp_path):
    def steps_to_its_end_and_to_a_fault(seed):
        draws = np.random.default_rng(seed).random(2000)
        return np.flatnonzero(draws > 0.9)[1], np.flatnonzero(draws < 0.02)[0]

    steps = {seed: steps_to_its_end_and_to_a_fault(seed) for seed in range(40)}
    good = sorted((seed for seed, (end, fault) in steps.items() if end < fault), key=steps.get)
    seeds = [min(good, key=lambda seed: steps[seed][1]), *good[-3:]]
    assert steps[seeds[0]][1] < steps[seeds[-1]][0]
    (tmp_path / "rare.py").write_text(RARE_FAULT)
    chosen = setting(environment=str(tmp_path / "rare.py"), train_episodes=1, test_episodes=1)
    lengths = [result.episodes["steps"].sum() for result in run(chosen, seeds)]
    assert lengths == [steps[seed][0] + 1 for seed in seeds]
    with pytest.raises(RsoError, match="it gave the observation 3"):
        run(chosen, [*seeds[:3], min(steps.keys() - good)])


@pytest.mark.parametrize("learner", ["q_learning", "tile_coding", "dqn", "reinforce"])
def test_each_learners_code_can_be_described_and_so_kept_on_disk(learner):
    """Code that cannot would silently compile again in every process."""
    chosen = setting(learner=learner)
    functions = chosen.learner.step_functions(chosen.task, chosen.operator)
    apart = network.forward, network.backward, network.adam_step, network.clip_norm
    assert identity_of(loop.train_and_test, *functions, *(each.kernel for each in apart))
