"""The compiled environments against gymnasium's own."""

from dataclasses import replace
from importlib import import_module

import gymnasium
import numpy as np
import pytest

from rso.compiled import kernel
from rso.environments.world import TERMINATED
from rso.learners.trials import run
from tests.helpers import setting

# The edges of each state's range. MountainCar's are its wall, speed limits and right end.
RANGES = {
    "MountainCar-v0": [(-1.2, 0.6), (-0.07, 0.07)],
    "CartPole-v1": [(-2.45, 2.45), (-3, 3), (-0.22, 0.22), (-3.5, 3.5)],
    "Acrobot-v1": [(-np.pi, np.pi)] * 2 + [(-4 * np.pi, 4 * np.pi), (-9 * np.pi, 9 * np.pi)],
}


@kernel
def call(function, state, lane, argument):
    return function(state, lane, argument)


def world_of(chosen):
    return import_module(f"rso.environments.{chosen.environment.engine}").build(chosen, [0])


def on_gymnasium(chosen):
    return replace(chosen, environment=replace(chosen.environment, engine="adapter"))


@pytest.mark.parametrize("name", RANGES)
def test_steps_agree(name):
    world, env = world_of(setting(environment=name)), gymnasium.make(name).unwrapped
    random, (low, high) = np.random.default_rng(0), np.transpose(RANGES[name])
    margin = (high - low) / 10  # so that many states lie on an edge
    reached, ended = [], 0
    for state in random.uniform(low - margin, high + margin, (4000, len(low))).clip(low, high):
        action = int(random.integers(env.action_space.n))
        env.reset()
        env.state, world.state.now[:, 0] = state.copy(), state
        observation, reward, terminated, *_ = env.step(action)
        ours = call(world.step, world.state, 0, action)
        assert world.state.now[:, 0] == pytest.approx(np.array(env.state), abs=1e-12, rel=0)
        assert ours == (tuple(observation.tolist()), reward, TERMINATED * terminated)
        reached.append(env.state)
        ended += terminated
    assert 50 < ended < 3950
    if name == "MountainCar-v0":
        assert {(-1.2, 0)} <= set(reached)
        assert {-0.07, 0.07} <= {velocity for _, velocity in reached}


@pytest.mark.parametrize(
    "keys",
    [
        {"protocol": "published", "operator": "rso_stochastic", "bins": 15, "train_episodes": 700},
        {"environment": "CartPole-v1", "train_episodes": 500},
        {"environment": "Acrobot-v1", "bins": 3, "train_episodes": 200},
        {"environment": "CliffWalking-v1", "train_episodes": 300},
        {"environment": "CartPole-v1", "learner": "reinforce", "train_episodes": 300},
    ],
)
def test_a_learning_trial_gives_the_same_episodes(keys):
    chosen = setting(test_episodes=20, **keys)
    ours, theirs = (run(each, [3])[0].episodes for each in (chosen, on_gymnasium(chosen)))
    assert (ours["truncated"] == 0).sum() > 20  # it reaches the goal, or the pole falls
    for column in ("steps", "return", "truncated", "gap"):
        assert ours[column].tolist() == theirs[column].tolist()


@pytest.mark.parametrize(
    ("name", "kwargs"),
    [
        ("FrozenLake-v1", {"success_rate": 0.6}),
        ("CliffWalkingSlippery-v1", {}),
        ("Taxi-v4", {"is_rainy": True}),
    ],
)
def test_tables_are_sampled_as_published(name, kwargs):
    world = world_of(setting(environment=name, environment_kwargs=kwargs))
    env, draws = gymnasium.make(name, **kwargs).unwrapped, 2000
    starts = {call(world.reset, world.state, 0, 0)[0] for _ in range(5000)}
    assert starts == set(np.flatnonzero(env.initial_state_distrib))
    for state in np.random.default_rng(0).choice(len(env.P), 8):
        seen = {}
        for _ in range(draws):
            world.state.now[0] = state
            outcome = call(world.step, world.state, 0, 1)
            seen[outcome] = seen.get(outcome, 0) + 1 / draws
        expected = {}
        for chance, after, reward, terminal in env.P[state][1]:
            outcome = ((after,), reward, TERMINATED * terminal)
            expected[outcome] = expected.get(outcome, 0) + chance
        assert seen == pytest.approx(expected, abs=0.045)


def test_lunar_lander_runs_on_box2d_and_repeats():
    pytest.importorskip("Box2D")
    chosen = setting(environment="LunarLander-v3", train_episodes=5, test_episodes=2)
    first, second, other = (run(chosen, [seed])[0].episodes for seed in (0, 0, 1))
    assert first.tobytes() == second.tobytes() != other.tobytes()
