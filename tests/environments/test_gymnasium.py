"""Environments as people write them for gymnasium."""

import itertools
import types

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import rso
from rso.environments import probe
from rso.environments.session import Blueprint
from rso.environments.spaces import actions_of
from rso.errors import RsoError
from rso.storage.trial import Trial
from rso.workflow import cost
from tests.helpers import setting, settings

pytestmark = pytest.mark.long

_ids = (f"Made{number}-v0" for number in itertools.count())


def registered(entry_point, **options):
    gymnasium.register(id := next(_ids), entry_point, **options)
    return id


def guessing(space, show, **changes):
    """One step: guess a secret from 0 to 3, which `show` turns into the observation."""

    class Guess(gymnasium.Env):
        observation_space, action_space = space, spaces.Discrete(4)

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.secret = (options or {}).get("secret", int(self.np_random.integers(4)))
            return show(self.secret), {}

        def step(self, action):
            return show(self.secret), float(action == self.secret), True, False, {}

    return registered(type("Guess", (Guess,), changes))


def trial(environment, **keys):
    usual = {"train_episodes": 400, "test_episodes": 50, "epsilon": 0.5}
    return rso.run("bellman", environment=environment, **usual | keys)


CELL = spaces.Box(0, 4, (2,), dtype=int)


@pytest.mark.parametrize(
    ("space", "show", "shape"),
    [
        (spaces.Box(0, 255, (1,), np.uint8), lambda s: np.uint8([s]), (256,)),
        (
            spaces.Dict(target=CELL, agent=CELL),
            lambda s: {"agent": [s, 4], "target": [0, 1]},
            (5,) * 4,
        ),
        (spaces.MultiBinary([1, 2]), lambda s: np.int8([[s // 2, s % 2]]), (2, 2)),
        (
            spaces.Tuple([spaces.Tuple([spaces.Discrete(4, start=-1)]), spaces.Box(0, 1, ())]),
            lambda s: ((s - 1,), np.float32(0.5)),
            (4, 40),
        ),
        (spaces.MultiDiscrete([[4, 2]], start=[[1, 7]]), lambda s: np.array([[s + 1, 8]]), (4, 2)),
    ],
)
def test_each_discrete_value_gets_a_cell(space, show, shape):
    found = trial(guessing(space, show))
    assert (found.score, found.table.shape) == (1, (*shape, 4))
    assert [found.policy(show(secret)) for secret in range(4)] == [0, 1, 2, 3]


def test_a_box_of_integers_is_never_merged_silently():
    wide = guessing(spaces.Box(0, 255, (4,), np.uint8), lambda s: np.uint8([s] * 4))
    with pytest.raises(RsoError, match="4,294,967,296 cells"):
        setting(environment=wide)
    assert setting(environment=wide, bounds=[[0, 63]] * 3 + [[0, 1]]).keys["bins"] == "64x64x64x2"
    assert setting(environment=guessing(CELL, lambda s: [s, s])).keys["bins"] == 5


def test_options_reach_reset():
    found = trial(guessing(spaces.Discrete(4), int), reset_options={"secret": 2})
    assert found.table.any(axis=1).tolist() == [False, False, True, False]


OLD = "follows the old gym API"


@pytest.mark.parametrize(
    ("space", "changes", "message"),
    [
        (spaces.Discrete(2), {}, "gave the observation [23] in dimension 0.*from 0 to 1"),
        (spaces.MultiDiscrete([4, 4]), {}, "does not fit its observation_space"),
        (spaces.Sequence(spaces.Discrete(4)), {}, "cannot flatten"),
        (None, {"step": lambda *_: (0, np.ones(1), True, False, {})}, r"array of shape \(1,\)"),
        (None, {"step": lambda *_: (0, None, True, False, {})}, "gave the reward None"),
        (None, {"step": lambda *_: (0, np.nan, True, False, {})}, "not finite"),
        (None, {"step": lambda *_: (0, 1.0, True, {})}, f"`step` {OLD}"),
        (None, {"reset": lambda self: 0}, f"`reset` {OLD}"),
        (None, {"reset": lambda self, **_: 0}, f"`reset` {OLD}"),
        (None, {"step": lambda *_: 1 / 0}, r"ZeroDivisionError.*test_gymnasium.py, line \d+"),
        (None, {"action_space": spaces.Discrete(1)}, "two or more to choose from"),
        (None, {"action_space": spaces.Box(0, np.inf)}, "a bounded Box.*TransformAction"),
        (None, {"action_space": spaces.MultiBinary(40)}, "1,099,511,627,776 actions.*offer fewer"),
        (spaces.Box(0, np.inf), {"reset": lambda *_, **__: ([np.inf], {})}, "observation inf in"),
    ],
)
def test_a_faulty_environment_is_refused_when_it_is_planned(space, changes, message):
    with pytest.raises(RsoError, match=message):
        setting(environment=guessing(space or spaces.Discrete(4), int, **changes))


def test_a_stray_observation_late_in_a_trial_is_named():
    calls = itertools.count()
    late = guessing(spaces.Discrete(4), lambda secret: 9 if next(calls) > 600 else secret)
    with pytest.raises(RsoError, match="gave the observation 9"):
        trial(late)


def test_pendulum_runs_from_the_config_alone():
    found = trial("Pendulum-v1", actions=5, bins=5, train_episodes=2, test_episodes=1)
    assert found.table.shape == (5, 5, 5, 5)
    assert {found.policy([0, 0, 0]).item() for _ in range(99)} == {-2, -1, 0, 1, 2}
    with pytest.raises(RsoError, match="such as `actions: 5`"):
        setting(environment="Pendulum-v1")
    with pytest.raises(RsoError, match="needs an environment with continuous actions"):
        setting(actions=5)


def test_an_inner_time_limit_yields_to_max_steps_and_is_otherwise_the_limit():
    wrapped = registered(lambda: gymnasium.Wrapper(gymnasium.make("Pendulum-v1")))
    keys = {"actions": 3, "bins": 3, "train_episodes": 1, "test_episodes": 1}
    assert trial(wrapped, max_steps=600, **keys).episodes["steps"].tolist() == [600, 600]
    assert setting(environment=wrapped, **keys).keys["max_steps"] == 200


def test_a_limit_that_the_environment_keeps_itself_is_not_mislabelled():
    counting = guessing(spaces.Discrete(4), int, step=lambda *_: (0, 0.0, False, True, {}))
    with pytest.raises(RsoError, match="after 1 steps by itself, so max_steps = 600"):
        setting(environment=counting, max_steps=600)


def test_spaces_are_seeded():
    def step(self, action):
        return 0, float(self.action_space.sample()), True, False, {}

    slipping = guessing(spaces.Discrete(4), int, step=step)
    first, again, other = (trial(slipping, seed=seed).episodes for seed in (0, 0, 1))
    assert first.equals(again)
    assert not first["return"].equals(other["return"])


def test_a_subclass_of_mountain_car_can_be_scored_by_steps():
    from gymnasium.envs.classic_control import MountainCarEnv

    subclass = registered(type("Stronger", (MountainCarEnv,), {}))
    by_steps = setting(environment=subclass, scored_by="Steps")
    assert (by_steps.keys["scored_by"], by_steps.folder) == (
        "steps",
        setting(environment=subclass).folder,
    )


def test_the_estimate_is_a_range_where_episodes_end_early():
    trials = {Trial.of(setting(environment="Blackjack-v1"), 0): 20}
    assert cost.seconds(trials) > 300 * cost.seconds(trials, "short")
    assert cost.in_words(trials).startswith("from about")
    assert cost.in_words({Trial.of(setting(), 0): 1}).startswith("about")


def test_each_step_gets_an_action_of_its_own():
    def step(self, action):
        action *= 0.5
        return 0, float(action[0]), True, False, {}

    halving = guessing(spaces.Discrete(4), lambda _: 0, step=step, action_space=spaces.Box(-1, 1))
    assert trial(halving, actions=4).score == 0.5


@pytest.mark.parametrize(
    ("low", "high", "levels", "expected"),
    [(-2, 2, 4, [-2, -1, 1, 2]), (-2, 2, 9, [-2, -1, 0, 1, 2]), (0, 10, 4, [0, 3, 6, 10])],
)
def test_the_levels_of_a_box_of_integers_are_distinct(low, high, levels, expected):
    space = spaces.Box(low, high, (1,), int)
    assert [action.item() for action in actions_of(space, levels).choices] == expected
    environment = guessing(spaces.Discrete(4), int, action_space=space, step=counting(1))
    assert setting(environment=environment, actions=levels).keys["actions"] == len(expected)


def counting(length, ending="truncated"):
    """A `step` that ends each episode after so many steps."""

    def step(self, action):
        self.count = (getattr(self, "count", 0) + 1) % length
        is_over = self.count == 0
        return 0, 1.0, is_over and ending == "terminated", is_over and ending == "truncated", {}

    return step


@pytest.mark.parametrize("ending", ["truncated", "terminated"])
def test_the_default_limit_does_not_cut_an_environments_own_count_short(ending):
    environment = guessing(spaces.Discrete(4), int, step=counting(1500, ending))
    with pytest.raises(RsoError, match="Give `max_steps: 1500`"):
        setting(environment=environment)
    assert trial(environment, max_steps=1500, train_episodes=1, test_episodes=1).score == 1500


def test_episodes_that_never_end_or_end_by_chance_get_the_default_limit():
    for chance in (0, 0.001):

        def step(self, action, chance=chance):
            return 0, 0.0, self.np_random.random() < chance, False, {}

        environment = guessing(spaces.Discrete(4), int, step=step)
        assert setting(environment=environment).keys["max_steps"] == 1000


def test_a_time_limit_that_ends_no_episode_is_not_taken_for_the_limit():
    def hold_a_simulator(self):
        self.simulator = gymnasium.make("CartPole-v1", max_episode_steps=5)

    environment = guessing(spaces.Discrete(4), int, step=counting(9), __init__=hold_a_simulator)
    with pytest.raises(RsoError, match=r"past the TimeLimit of 5 steps.*`max_steps`"):
        setting(environment=environment)


def test_checks_of_a_slow_environment_stop_in_time_and_say_so(monkeypatch, capsys):
    clock = types.SimpleNamespace(seconds=0.0, steps=0)
    monkeypatch.setattr(probe, "time", types.SimpleNamespace(perf_counter=lambda: clock.seconds))

    def wait_on_a_simulator(self, action):  # which takes no CPU time
        clock.seconds, clock.steps = clock.seconds + 0.3, clock.steps + 1
        return 0, 0.0, True, False, {}

    slow = guessing(spaces.Discrete(4), int, step=wait_on_a_simulator)
    assert setting(environment=slow).seconds_per_step == pytest.approx(0.3, rel=0.01)
    assert (clock.steps, capsys.readouterr().err.count("take 0.3 s each")) == (20, 1)
    assert len(probe.probe(Blueprint(slow), probe.INSPECTION).shown) == 20


def test_a_built_in_environment_needs_no_version():
    assert setting(environment="mountaincar").folder == setting().folder
    assert setting(environment="CartPole").folder == setting(environment="CartPole-v1").folder


def test_a_config_can_write_a_tuple():
    given = []
    keeping = guessing(
        spaces.Discrete(4),
        int,
        __init__=lambda self, walls: given.append(walls),
        reset=lambda self, seed, options: (given.append(options) or 0, {}),
        step=counting(1),
    )
    written = setting(
        environment=keeping,
        environment_kwargs={"walls": [{"tuple": [0, 1]}, [2]]},
        reset_options={"goal": {"tuple": [2, 2]}},
    )
    assert given[:2] == [[(0, 1), [2]], {"goal": (2, 2)}]
    keys = {"environment_kwargs": {"walls": [(0, 1), [2]]}, "reset_options": {"goal": (2, 2)}}
    assert written.folder == setting(environment=keeping, **keys).folder


def test_a_wrapped_lake_is_not_played_from_the_bare_lakes_table():
    def doubled():
        return gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: 2 * r)

    found = settings(environment=["FrozenLake-v1", registered(doubled)])
    assert [each.task.loaded.in_python for each in found] == [False, True]
