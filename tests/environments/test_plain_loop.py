"""rso plays the same episodes as a plain gymnasium loop, on random stacks of wrappers."""

import copy
import random

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

import rso
from rso.environments.session import Blueprint, Session, layers_of
from tests.environments.test_gymnasium import registered

pytestmark = pytest.mark.filterwarnings("ignore:overflow encountered in cast")  # in their bounds

TRAIN, TEST = 6, 3
MAX_STEPS = 41  # of the studies that set it, and above every limit that is drawn

# Each makes four actions with these levels, so that all stacks share one compiled loop.
ACTION_SPACES = [
    (spaces.Discrete(4, start=-1), None),
    (spaces.MultiDiscrete([[2, 2]], start=[[5, 0]]), None),
    (spaces.MultiBinary(2), None),
    (spaces.Tuple([spaces.Discrete(2), spaces.MultiBinary(1)]), None),
    (spaces.Dict(turn=spaces.Discrete(2), push=spaces.Box(-1, 1, ())), 2),
    (spaces.Box(-1, 1, (2,)), 2),
    (spaces.Box(-2, 2, (1,), int), 4),
]
OBSERVATION_SPACES = [
    spaces.Discrete(5, start=2),
    spaces.MultiDiscrete([3, 2]),
    spaces.MultiBinary([2, 1]),
    spaces.Box(-1, 3, (2,)),
    spaces.Box(0, 9, (2, 2), np.uint8),
    spaces.Dict(z=spaces.Discrete(3), a=spaces.Tuple([spaces.Box(0, 1), spaces.Discrete(2)])),
]


def numbers_in(value, space):
    if isinstance(space, spaces.Dict):
        return [x for key, part in space.items() for x in numbers_in(value[key], part)]
    if isinstance(space, spaces.Tuple):
        return [x for pair in zip(value, space, strict=True) for x in numbers_in(*pair)]
    return np.ravel(value).tolist()


class Base(gymnasium.Env):
    """Pays by its action and by chance, and then spoils the action if it can."""

    def __init__(self, observation_space, action_space):
        self.observation_space = copy.deepcopy(observation_space)
        self.action_space = copy.deepcopy(action_space)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.observe(), {}

    def observe(self):
        self.observation_space.seed(int(self.np_random.integers(2**30)))
        return self.observation_space.sample()

    def step(self, action):
        reward = sum(numbers_in(action, self.action_space)) + self.np_random.normal()
        if isinstance(action, np.ndarray):
            action[...] = 0
        return self.observe(), reward, self.np_random.random() < 0.05, False, {}


def is_box(space):
    return isinstance(space, spaces.Box)


def has(env, kind):
    return isinstance(env, kind) or (isinstance(env, gymnasium.Wrapper) and has(env.env, kind))


def wrapped(env, draws, extra_time):
    """Put the environment in one more of the wrappers that suit it."""
    seen, taken = env.observation_space, env.action_space
    suitable = [
        lambda: wrappers.TimeLimit(env, draws.randint(3, MAX_STEPS - 1) + extra_time),
        lambda: wrappers.RepeatAction(env, draws.randint(2, 4)),
        lambda: wrappers.ClipReward(env, -1, 1),
        lambda: wrappers.TransformReward(env, lambda reward: 3 * reward + 1),
        lambda: wrappers.NormalizeReward(env),
        lambda: wrappers.FlattenObservation(env),
        lambda: wrappers.DelayObservation(env, 1),
        lambda: wrappers.StickyAction(env, 0.3),
    ]
    if spaces.flatdim(seen) < 30:
        suitable.append(lambda: wrappers.FrameStackObservation(env, 2))
    if not has(env, wrappers.RecordEpisodeStatistics):
        suitable += 2 * [lambda: wrappers.RecordEpisodeStatistics(env)]
    if has(env, wrappers.TimeLimit) and not has(env, wrappers.TimeAwareObservation):
        suitable.append(lambda: wrappers.TimeAwareObservation(env))
    if is_box(seen):
        suitable.append(lambda: wrappers.NormalizeObservation(env))
        suitable.append(lambda: wrappers.MaxAndSkipObservation(env, 2))
        suitable.append(lambda: wrappers.DtypeObservation(env, np.float64))
        suitable.append(lambda: wrappers.ReshapeObservation(env, (1, spaces.flatdim(seen))))
    if isinstance(seen, spaces.Dict):
        suitable += 2 * [lambda: wrappers.FilterObservation(env, list(seen)[:1])]
    if is_box(taken) and taken.dtype.kind == "f":
        suitable += 2 * [lambda: wrappers.RescaleAction(env, np.float32(0), np.float32(5))]
    return draws.choice(suitable)()


class Tally(gymnasium.Wrapper):
    """Adds up the rewards that pass through it."""

    def reset(self, **options):
        self.total = 0.0
        return super().reset(**options)

    def step(self, action):
        answer = super().step(action)
        self.total += float(answer[1])
        return answer


class Stack:
    def __init__(self, number):
        self.number = number
        self.action_space, self.levels = ACTION_SPACES[number % len(ACTION_SPACES)]

    def make(self, tallied=False, extra_time=0):
        """Build it. With `tallied`, `self.tally` lies below what records or normalises rewards."""
        draws, self.tally, self.normalisers = random.Random(self.number), None, []
        env = Base(draws.choice(OBSERVATION_SPACES), self.action_space)
        for _ in range(draws.randint(2, 6)):
            env = wrapped(env, draws, extra_time)
            if isinstance(env, wrappers.NormalizeReward | wrappers.NormalizeObservation):
                self.normalisers.append(env)
            marks = isinstance(env, wrappers.NormalizeReward | wrappers.RecordEpisodeStatistics)
            if tallied and marks and not self.tally:
                env.env = self.tally = Tally(env.env)
        if tallied and not self.tally:
            env = self.tally = Tally(env)
        return env


class Spy(gymnasium.Wrapper):
    """Notes the actions and rewards of the latest trial, and shows the learner nothing."""

    def __init__(self, env):
        super().__init__(env)
        self.observation_space = spaces.Discrete(4)
        Spy.actions, Spy.rewards = [], []

    def reset(self, **options):
        return 0, super().reset(**options)[1]

    def step(self, action):
        Spy.actions.append(copy.deepcopy(action))
        _, *rest = super().step(action)
        Spy.rewards.append(float(rest[0]))
        return 0, *rest


def plain_loop(stack, actions, max_steps):
    """Give each episode's steps, score and truncation, and every reward that the agent feels."""
    env = stack.make(tallied=True, extra_time=10**6 if max_steps else 0)
    env = wrappers.TimeLimit(env, max_steps or 1000)
    episodes, rewards = [], []
    for episode in range(TRAIN + TEST):
        for normaliser in stack.normalisers:
            normaliser.update_running_mean = episode < TRAIN
        env.reset(seed=stack.number if episode == 0 else None)
        steps, terminated, truncated = 0, False, False
        while not (terminated or truncated):
            action = next(actions)
            assert env.action_space.contains(action)
            _, reward, terminated, truncated, info = env.step(action)
            rewards.append(float(reward))
            steps += 1
        if "episode" in info and not has(env, wrappers.NormalizeReward):
            assert stack.tally.total == pytest.approx(info["episode"]["r"])
        episodes.append([steps, stack.tally.total, not terminated])
    return episodes, rewards


@pytest.mark.parametrize("max_steps", [None, MAX_STEPS])
def test_a_trial_has_the_episodes_of_a_plain_loop_with_its_actions(max_steps):
    endings, kinds = set(), set()
    for number in range(100, 120) if max_steps else range(60):
        stack = Stack(number)
        keys = {"train_episodes": TRAIN, "test_episodes": TEST, "epsilon": 1, "seed": number}
        keys |= {"actions": stack.levels, "max_steps": max_steps}
        spied = registered(lambda stack=stack: Spy(stack.make()))
        found = rso.run("bellman", environment=spied, **keys).episodes

        env = stack.make()
        distinct = {tuple(numbers_in(action, env.action_space)) for action in Spy.actions}
        assert len(distinct) == 4 or len(Spy.actions) < 40, number
        episodes, rewards = plain_loop(stack, iter(Spy.actions), max_steps)
        assert found[["steps", "return", "truncated"]].to_numpy().tolist() == episodes, number
        assert Spy.rewards == rewards, number
        endings |= set(found["truncated"])
        kinds |= {type(layer) for layer in layers_of(env)}
    assert endings == {False, True}
    assert len(kinds) > 12


def test_a_learner_is_shown_the_observations_of_a_plain_loop():
    for number in range(100):
        stack, draws = Stack(number), random.Random(number)
        session = Session(Blueprint(registered(stack.make), levels=stack.levels), number)
        env = stack.make()
        for episode in range(2):
            session.reset()
            observation, _ = env.reset(seed=number if episode == 0 else None)
            is_over = False
            while not is_over:
                expected = numbers_in(observation, env.observation_space)
                assert session.observation.tolist() == expected, number
                action = draws.randrange(4)
                observation, *outcome, _ = env.step(session.actions[action])
                assert list(session.step(action)) == outcome, number
                is_over = outcome[1] or outcome[2]


@pytest.mark.parametrize(("max_steps", "steps"), [(None, 50), (50, 50), (30, 30), (120, 120)])
def test_a_time_limit_counts_the_agents_steps_around_repeated_actions(max_steps, steps):
    def make():
        endless = wrappers.TimeLimit(gymnasium.make("Pendulum-v1"), 200)
        return Spy(wrappers.RepeatAction(endless, 4))

    keys = {"actions": 4, "train_episodes": 1, "test_episodes": 1}
    if max_steps:
        keys["max_steps"] = max_steps
    found = rso.run("bellman", environment=registered(make, max_episode_steps=50), **keys)
    assert found.episodes["steps"].tolist() == [steps, steps]


def test_an_environment_may_report_its_own_return():
    class Reporting(gymnasium.Wrapper):
        def step(self, action):
            *answer, _ = super().step(action)
            return *answer, {"episode": {"r": np.float32([7])}}

    stack = Base(spaces.Discrete(1), spaces.Discrete(4))
    reporting = registered(lambda: Spy(Reporting(stack)))
    assert rso.run("bellman", environment=reporting, train_episodes=2, test_episodes=2).score == 7
