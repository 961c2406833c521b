import numpy as np
import pytest
from scipy import stats

from rso.errors import RsoError
from rso.learners.trials import run
from tests.environments.stepping import Stepper
from tests.helpers import setting, settings
from tests.learners.script import Script, learn

ECHO = """
actions = 3
observations = [3, (0, 10)]
def reset(): return 0, 5.0
def step(state, action): return (action, 5.0), 2.0, False
"""
ALL = {"reward_noise": 0.5, "sticky_actions": 0.25, "observation_noise": 0.02}
STEPS = 6000


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    """For each step: the action that was applied, the observation and the error of the reward."""
    (path := tmp_path_factory.mktemp("echo") / "echo.py").write_text(ECHO)

    def steps(seed=0, **keys):
        world = Stepper(setting(environment=str(path), **keys), seed)
        world.reset()
        rows = []
        for time in range(STEPS):
            observation, reward, _ = world.step(time % 3)
            assert (reward, world.lanes["action"][0]) == (2, time % 3)
            rows.append([*observation, world.lanes["reward_noise"][0]])
        return np.transpose(rows)

    return steps


def test_each_noise_has_its_stated_size(echo):
    applied, seen, errors = echo(**ALL)
    assert stats.kstest(errors, stats.norm(0, 0.5).cdf).pvalue > 0.001
    assert stats.kstest(seen, stats.norm(5, 0.02 * 10).cdf).pvalue > 0.001
    assert abs(np.corrcoef(seen, errors)[0, 1]) < 0.05
    chosen = np.arange(STEPS) % 3
    assert ((applied == chosen) | (applied == np.roll(applied, 1))).all()
    would_show = np.roll(applied, 1) != chosen
    assert (applied != chosen)[would_show].mean() == pytest.approx(0.25, abs=0.02)


def test_each_noise_has_a_stream_of_its_own(echo):
    together = echo(**ALL)
    assert (echo(reward_noise=0.5)[2] == together[2]).all()
    assert (echo(observation_noise=0.02)[1] == together[1]).all()
    assert (echo(seed=1, **ALL)[1:] != together[1:]).all()


def test_an_episodes_first_action_never_sticks():
    learn([[0, 0]] * 5, [0] * 4, sticky_actions=1, epsilon=1, train_episodes=20)
    episodes = np.reshape(Script.actions, (-1, 4))
    assert (episodes == episodes[:, :1]).all()
    assert set(episodes[:, 0]) == {0, 1}


@pytest.mark.parametrize("learner", ["q_learning", "reinforce"])
def test_the_learner_feels_the_noise_and_the_score_does_not(learner):
    keys = {"environment": "CliffWalking-v1", "train_episodes": 20, "keep_table": True}
    keys |= {"learner": learner, "test_episodes": 1}
    plain, noisy = (run(setting(reward_noise=level, **keys), [0])[0] for level in (0, 0.1))
    assert (noisy.episodes["return"] % 1 == 0).all()
    assert (plain.table != noisy.table).any()


def test_zero_is_no_noise_and_each_level_is_a_task_of_its_own():
    assert setting(**dict.fromkeys(ALL, 0)).folder == setting().folder
    assert len({each.task_id for each in settings(**{key: [0, 0.1] for key in ALL})}) == 8
    assert len(settings(environment=["Taxi-v4", "CartPole-v1"], observation_noise=[0, 0.1])) == 3
    with pytest.raises(RsoError, match="needs an environment with a Box"):
        setting(environment="Taxi-v4", observation_noise=0.1)
