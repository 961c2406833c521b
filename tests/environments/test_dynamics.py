"""The compiled environments against gymnasium's own."""

from dataclasses import replace

import gymnasium
import numpy as np
import pytest

from rso.environments.adapter import from_gymnasium
from rso.environments.world import TERMINATED
from rso.errors import RsoError
from rso.learners.trials import run
from tests.environments.stepping import Stepper
from tests.helpers import setting, settings

# The edges of each state's range. MountainCar's are its wall, speed limits and right end.
RANGES = {
    "MountainCar-v0": [(-1.2, 0.6), (-0.07, 0.07)],
    "CartPole-v1": [(-2.45, 2.45), (-3, 3), (-0.22, 0.22), (-3.5, 3.5)],
    "Acrobot-v1": [(-np.pi, np.pi)] * 2 + [(-4 * np.pi, 4 * np.pi), (-9 * np.pi, 9 * np.pi)],
}
PHYSICS = {
    "MountainCar-v0": {"force": 0.0012, "gravity": 0.002, "max_speed": 0.06, "min_position": -2.5}
    | {"max_position": 0.7, "goal_position": 0.4, "goal_velocity": 0.01},
    "CartPole-v1": {"gravity": 5, "masscart": 1.5, "masspole": 0.3, "length": 0.7, "tau": 0.03}
    | {"force_mag": 8, "x_threshold": 2, "theta_threshold_radians": 0.2},
    "Acrobot-v1": {"dt": 0.1, "LINK_LENGTH_1": 1.2, "LINK_MASS_1": 0.8, "LINK_MASS_2": 1.3}
    | {
        "LINK_COM_POS_1": 0.4,
        "LINK_COM_POS_2": 0.7,
        "LINK_MOI": 1.1,
        "MAX_VEL_1": 9,
        "MAX_VEL_2": 20,
    },
}


def on_gymnasium(chosen):
    loaded = from_gymnasium(chosen.task.request([]), lambda task: task(), chosen.task.loaded)
    return replace(chosen, task=chosen.task.replace(loaded=loaded))


@pytest.mark.parametrize("name", RANGES)
@pytest.mark.parametrize("changed", [False, True])
def test_steps_agree(name, changed):
    physics = PHYSICS[name] if changed else {}
    ours, env = Stepper(setting(environment=name, physics=physics)), gymnasium.make(name).unwrapped
    for key, value in physics.items():
        assert hasattr(env, key)
        setattr(env, key, value)
    if name == "CartPole-v1":  # gymnasium works these out only when it is made
        env.total_mass, env.polemass_length = env.masspole + env.masscart, env.masspole * env.length
    random, (low, high) = np.random.default_rng(0), np.transpose(RANGES[name])
    low[0] = physics.get("min_position", low[0])
    margin = (high - low) / 10  # so that many states lie on an edge
    reached, ended = [], 0
    for state in random.uniform(low - margin, high + margin, (2000, len(low))).clip(low, high):
        action = int(random.integers(env.action_space.n))
        env.reset()
        env.state, ours.state = state.copy(), state
        observation, reward, terminated, *_ = env.step(action)
        assert ours.step(action) == (tuple(observation.tolist()), reward, TERMINATED * terminated)
        assert ours.state == pytest.approx(np.array(env.state), abs=1e-12, rel=0)
        reached.append(env.state)
        ended += terminated
    assert 25 < ended < 1975
    if name == "MountainCar-v0":
        assert (low[0], 0) in reached
        assert {-env.max_speed, env.max_speed} <= {velocity for _, velocity in reached}


@pytest.mark.parametrize(
    "keys",
    [
        {"protocol": "published", "operator": "rso_stochastic", "bins": 15, "train_episodes": 700},
        {"environment": "CartPole-v1", "learner": "reinforce", "train_episodes": 300},
        {
            "environment": "CartPole-v1",
            "reset_options": {"low": -0.1, "high": 0.02},
            "train_episodes": 300,
            **{"reward_noise": 1, "sticky_actions": 0.2, "observation_noise": 0.02},
        },
    ],
)
def test_a_learning_trial_gives_the_same_episodes(keys):
    chosen = setting(test_episodes=20, **keys)
    assert not chosen.task.loaded.in_python
    ours, theirs = (run(each, [3])[0].episodes for each in (chosen, on_gymnasium(chosen)))
    assert (ours["truncated"] == 0).sum() > 10  # it reaches the goal, or the pole falls
    assert ours.tobytes() == theirs.tobytes()


def test_acrobot_follows_gymnasium_through_whole_episodes():
    """It is chaotic, so the last digits would grow. Each step starts from gymnasium's state."""
    ours, env = Stepper(setting(environment="Acrobot-v1"), seed=3), gymnasium.make("Acrobot-v1")
    observation, _ = env.reset(seed=3)
    for _ in range(10):
        assert ours.reset() == pytest.approx(observation, abs=1e-7)
        assert ours.state.tolist() == env.unwrapped.state.tolist()
        terminated = False
        while not terminated:
            action = 2 * int(observation[5] > 0)  # which pumps it up
            ours.state = env.unwrapped.state.astype(float)
            env.unwrapped.state = ours.state
            observation, reward, terminated, *_ = env.unwrapped.step(action)
            assert ours.step(action)[1:] == (reward, TERMINATED * terminated)
            assert ours.state == pytest.approx(env.unwrapped.state, abs=1e-12, rel=0)
        observation, _ = env.reset()


def test_physics_is_swept_and_its_defaults_are_the_plain_task():
    plain, stronger = settings(physics={"force": [0.001, "12e-4"]})
    assert plain.folder == setting().folder
    assert (stronger.keys["physics"], stronger.keys["scored_by"]) == ('{"force": 0.0012}', "steps")
    assert plain.task_id != stronger.task_id
    assert setting(physics={"max_speed": 0.1}).task.ranges[1] == (-0.1, 0.1)
    assert len(settings(environment=["MountainCar-v0", "Taxi-v4"], physics={"force": [1, 2]})) == 3
    with pytest.raises(RsoError, match="did you mean 'force'"):
        setting(physics={"froce": 1})
    with pytest.raises(RsoError, match="drop `environment_kwargs`"):
        setting(physics={"force": 1}, environment_kwargs={"goal_velocity": 0})


@pytest.mark.parametrize(
    ("name", "kwargs"),
    [
        ("FrozenLake-v1", {"success_rate": 0.6}),
        ("CliffWalkingSlippery-v1", {}),
        ("Taxi-v4", {"is_rainy": True}),
    ],
)
def test_tables_are_sampled_as_published(name, kwargs):
    ours = Stepper(setting(environment=name, environment_kwargs=kwargs))
    env, draws = gymnasium.make(name, **kwargs).unwrapped, 2000
    assert {ours.reset()[0] for _ in range(5000)} == set(np.flatnonzero(env.initial_state_distrib))
    for state in np.random.default_rng(0).choice(len(env.P), 6):
        seen = {}
        for _ in range(draws):
            ours.lanes["state"][0] = state
            outcome = ours.step(1)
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
