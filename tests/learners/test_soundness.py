"""A trial that could not have learned gets no plausible score, and any other gets its own."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import rso
from rso.errors import RsoError
from rso.learners.trials import run
from rso.studies.config import validate
from rso.studies.expansion import Expansion
from tests.helpers import mean_returns, setting, settings
from tests.learners.script import A, B, learn

pytestmark = pytest.mark.long


class Cue(gymnasium.Env):
    """Ten rounds. Each shows one of two observations, and pays 1 for naming it. Chance is 5."""

    def __init__(self, low, high, cues):
        self.observation_space = spaces.Box(np.array(low), np.array(high), dtype=np.float64)
        self.action_space, self.cues = spaces.Discrete(2), np.array(cues, dtype=float)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return self.show(), {}

    def step(self, action):
        reward, self.time = float(action == self.cue), self.time + 1
        return self.show(), reward, self.time == 10, False, {}

    def show(self):
        self.cue = self.np_random.integers(2)
        return self.cues[self.cue].copy()


gymnasium.register("Cue-v0", Cue, disable_env_checker=True)
DQN = {"learner": "dqn", "hidden": "20x9", "batch_size": 30, "train_every": 1, "alpha": 0.003}
LEARNERS = {
    "table": {},
    "tiles": {"learner": "tile_coding"},
    "dqn": DQN | {"target_every": 50},
    "reinforce": {"learner": "reinforce", "operator": None, "alpha": 0.1},
}


def cued(box, cues, **keys):
    low, high = np.transpose(box).astype(float).tolist()
    kwargs = {"low": low, "high": high, "cues": np.reshape(cues, (2, -1)).tolist()}
    keys = {"gamma": 0, "train_steps": 3000, "test_episodes": 10} | keys
    return setting(environment="Cue-v0", environment_kwargs=kwargs, **keys)


def score(chosen):
    (result,) = run(chosen, [0])
    if result.could_not_learn:
        raise RsoError(result.could_not_learn)
    return mean_returns([result])[0]


@pytest.mark.parametrize(
    "learner",
    ["table", *(pytest.param(each, marks=pytest.mark.exhaustive) for each in ("tiles", "dqn"))],
)
def test_any_size_and_place_of_observations_is_learned_or_refused_with_a_remedy_that_works(learner):
    random, outcomes = np.random.default_rng(0), []
    for _ in range(12):
        centre, spread = (
            random.choice([-1, 0, 1]) * 10 ** random.uniform(-1, 5),
            10 ** random.uniform(-5, 5),
        )
        cues = [centre - spread, centre + spread]
        box = [[-1e10, 1e10], cues, [cues[1], cues[1] + spread]][random.integers(3)]
        try:
            outcomes.append(score(cued([box], cues, **LEARNERS[learner])))
        except RsoError as error:
            assert f"ran from {cues[0]:g} to {cues[1]:g}" in str(error) and "`bounds`" in str(error)
            outcomes.append("refused")
            assert score(cued([box], cues, bounds=[cues], **LEARNERS[learner])) == 10
    assert set(outcomes) == {10, "refused"}


@pytest.mark.parametrize(
    "learner",
    [
        pytest.param(each, marks=pytest.mark.exhaustive) if each == "dqn" else each
        for each in LEARNERS
    ],
)
def test_a_blind_dimension_beside_a_sighted_one_is_named(learner):
    box, cues = [[-1e10, 1e10], [-1, 1], [-1, 1]], [[50, -1, 0.5], [51, 1, 0.5]]
    keys = LEARNERS[learner] | {"gamma": 1 if learner == "reinforce" else 0}
    assert run(cued(box, cues, **keys), [0])[0].blind == (0,)  # and a constant one is not


def test_a_study_that_gives_bounds_or_asks_for_one_bin_gets_its_score():
    (result,) = run(cued([[0, 1]], [11, 14], bounds=[[0, 2]]), [0])
    assert result.blind == (0,) and mean_returns([result]) < 7
    assert run(cued([[0, 1]], [0, 1], bins=1), [0])[0].blind == ()


def test_bounds_that_scale_a_networks_inputs_make_another_setting():
    raw, scaled = (cued([[0, 3]], [0, 3], **DQN, bounds=each) for each in (None, [[0, 3]]))
    assert raw.folder != scaled.folder
    identity = np.array((np.ones((1, 1)), [0]), [("weights0", "f4", (1, 1)), ("bias0", "f4", (1,))])
    seen = np.array([[0.0], [3.0]])
    assert scaled.learner.preferences(scaled.task, identity, seen).tolist() == [[-1], [1]]
    assert raw.learner.preferences(raw.task, identity, seen).tolist() == [[0], [3]]


@pytest.mark.exhaustive
def test_a_network_is_refused_exactly_when_no_update_could_use_a_learned_target():
    random, outcomes = np.random.default_rng(1), set()
    for start, every, copy_every, episodes in random.integers(1, 40, (40, 4)).tolist():
        steps = range(start + 1, 10 * (episodes // 4 + 1) + 1)
        updates = [step for step in steps if step % every == 0]
        copies = [step for step in steps if step % copy_every == 0]
        learns = any(updates[0] <= copy < updates[-1] for copy in copies if updates)
        keys = DQN | {"learning_starts": start, "train_every": every, "target_every": copy_every}
        in_episodes = {"train_steps": None, "train_episodes": episodes // 4 + 1}
        budget = in_episodes if episodes % 2 else {"train_steps": steps.stop - 1}
        try:
            score(cued([[0, 1]], [0, 1], **keys | budget, gamma=0.5, test_episodes=1))
            assert learns
        except RsoError as error:
            assert not learns
            assert ("untrained network" if updates else "nothing would be learned") in str(error)
        outcomes.add((learns, bool(updates)))
    assert len(outcomes) == 3


def test_a_quick_look_at_a_network_still_updates_and_copies():
    study = {"learner": "dqn", "operator": "bellman", "train_steps": 80_000}
    (found,) = Expansion(validate({"scale": 0.001, "studies": {"s": study}})).settings("s")
    assert (found.keys["train_every"], found.keys["target_every"]) == (10, 18)


@pytest.mark.exhaustive
def test_a_quick_look_at_a_network_learns_although_its_first_episodes_are_short():
    keys = {"learner": "dqn", "environment": "CartPole-v1", "train_episodes": 1000, "scale": 0.01}
    assert rso.run("bellman", **keys).score > 0


def test_one_setting_that_cannot_learn_is_a_result_and_a_study_of_only_such_is_refused():
    keys = DQN | {"environment": "CartPole-v1", "train_steps": 300, "test_episodes": 1}
    sound, idle = (run(each, [0])[0] for each in settings(target_every=[50, 10**6], **keys))
    assert not sound.could_not_learn and "untrained network" in idle.could_not_learn
    with pytest.raises(RsoError, match="training has at most 300 steps"):
        settings(target_every=[500, 10**6], **keys)
    with pytest.raises(RsoError, match=r"looked alike.*Use more `bins`"):
        rso.run(
            "bellman", bins=3, train_episodes=2, test_episodes=2, max_steps=30, physics={"force": 0}
        )


def test_an_operator_that_scales_rewards_gets_bellmans_score():
    def scaled(reward, discount, q_next):
        return 2048.0 * reward + discount * max(q_next)

    plain, ours = (rso.run(each, bins=10, train_episodes=300) for each in ("bellman", scaled))
    assert (ours.table == 2048 * plain.table).all()
    assert ours.score == plain.score and not ours.diverged


@pytest.mark.parametrize(("gain", "diverged"), [(1, False), (1.5, True)])
def test_values_far_past_any_return_are_divergence(own_operator, gain, diverged):
    target = own_operator(
        "reward + gain * discount * max(q_next)", "", "(reward, discount, q_next, gain)"
    )
    keys = {"operators": {"mine": target}, "operator": "mine", "params": {"gain": gain}}
    result = learn([A] * 31, [1] * 30, False, gamma=0.9, train_episodes=10, **keys)
    assert np.isfinite(result.table).all()
    assert result.diverged == diverged


@pytest.mark.parametrize(
    ("rewards", "keys"),
    [([1e9, -1e9], {}), ([0, 0], {"initial_q": 1e9}), ([0, 0], {"reward_noise": 1e9})],
)
def test_values_that_are_large_for_a_reason_are_no_divergence(rewards, keys):
    result = learn([A, B, [0, 0]], rewards, train_episodes=9, epsilon=1, **keys)
    assert abs(result.table[*A].max()) > 1e6 and not result.diverged


def test_a_worse_action_may_sink_without_bound():
    chosen = cued([[0, 1]], [0, 1], operator="rso", beta=1.5, epsilon=0.5, keep_table=True)
    (result,) = run(chosen, [0])
    assert result.table.min() < -1e20 and not result.diverged
