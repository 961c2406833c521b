"""What DQN accepts and refuses. Nothing here compiles a loop."""

import math

import gymnasium
import pytest

from rso.errors import RsoError
from rso.studies.config import validate
from rso.studies.expansion import Expansion
from tests.helpers import setting, settings


def test_the_defaults_are_cleanrls():
    expected = {
        **{"train_steps": 500_000, "hidden": "120x84", "alpha": 2.5e-4, "gamma": 0.99},
        **{"buffer_size": 10_000, "batch_size": 128, "learning_starts": 10_000},
        **{"train_every": 10, "target_every": 500},
        **{"epsilon": 1, "epsilon_min": 0.05, "exploration_fraction": 0.5},
    }
    assert setting(learner="dqn").identity.items() >= expected.items()


def test_networks_of_one_width_and_different_depths_are_different_settings():
    found = settings(learner="dqn", hidden=[64, "64x64", "64 X 64", [64, 32]])
    assert [each.keys["hidden"] for each in found] == ["64", "64x64", "64x32"]


@pytest.mark.parametrize(
    ("scale", "keys", "start"),
    [
        (0.5, {}, 10_000),
        (0.01, {}, 500),
        (1, {"train_steps": 3000}, 300),
        (1, {"train_episodes": 60}, 59),
        (1, {"train_steps": 3000, "learning_starts": 2000}, 2000),
        (0.1, {"train_steps": 3000, "learning_starts": 2000}, 200),
        (1e-9, {"train_steps": 3000, "learning_starts": 2000}, 0),
    ],
)
def test_a_short_trial_still_learns(scale, keys, start):
    study = {"learner": "dqn", "operator": "bellman", **keys}
    (found,) = Expansion(validate({"scale": scale, "studies": {"s": study}})).settings("s")
    assert found.keys["learning_starts"] == start


def test_a_cluster_is_asked_for_the_buffers_memory():
    assert setting(learner="dqn", buffer_size=10**7).bytes_per_trial > 10**7 * 32


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"operator": "sarsa"}, "names `next_action`, but an older policy"),
        ({"operator": "consistent"}, "names `same_state`, but a network"),
        ({"hidden": "64x0"}, "hidden.*such as 64 or 120x84"),
        ({"hidden": "64,64"}, "hidden.*such as 64 or 120x84"),
        ({"hidden": "x".join("4" * 9)}, "9 layers, and the limit is 8"),
        ({"hidden": "4000x4000"}, "weights, and the limit is 10,000,000"),
        ({"hidden": "2000x2000", "batch_size": 1000}, "limit of batch_size is 49"),
        ({"batch_size": 10_000}, "batch_size.*8192"),
        ({"buffer_size": 10**9}, "buffer_size.*4 GB"),
        ({"train_every": 0}, "train_every"),
        ({"train_steps": 5000, "learning_starts": 5000}, "nothing would be learned"),
        ({"train_steps": 5000, "train_every": 6000}, "nothing would be learned"),
        ({"train_episodes": 10, "learning_starts": 5000}, "at most 2,000 steps"),
        ({"epsilon": 0.01}, "epsilon_min = 0.05, which must not be above"),
        ({"alpha_schedule": "robbins_monro"}, "needs a table"),
    ],
)
def test_refusals_name_the_cause(keys, cause):
    with pytest.raises(RsoError, match=cause):
        settings(learner="dqn", **keys)


def unbounded():
    env = gymnasium.make("MountainCar-v0")
    space = gymnasium.spaces.Box(-math.inf, math.inf, (2,))
    return gymnasium.wrappers.TransformObservation(env, lambda seen: seen, space)


def test_only_observation_noise_needs_bounds():
    gymnasium.register("Boundless-v0", unbounded)
    assert setting(learner="dqn", environment="Boundless-v0").task.ranges[0][1] == math.inf
    with pytest.raises(RsoError, match="no finite range"):
        setting(learner="dqn", environment="Boundless-v0", observation_noise=0.1)


def test_an_operator_uses_what_it_names(own_operator):
    with pytest.raises(RsoError, match="it names `same_state`"):
        setting(learner="dqn", operators={"mine": own_operator("reward")}, operator="mine")
