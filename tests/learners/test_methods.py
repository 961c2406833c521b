"""n-step returns, maxmin, softmax exploration, and operators that count or remember."""

import itertools
import re

import numpy as np
import pytest
from scipy import special, stats

import rso
from rso.cli import main
from rso.errors import RsoError
from rso.learners.trials import run
from tests.helpers import ROOT, setting, settings
from tests.learners.script import A, B, Script, learn, values

pytestmark = pytest.mark.long

C, D = [0, 0], [0, 1]
STATES = [[0, place] for place in (0, 1, 2, 1, 1, 3, 0, 4)]
REWARDS = [1, -2, 3, 0.5, -1, 2, 4]
EPISODES = 12
RANDOM_WALK = {"epsilon": 0.5, "gamma": 0.9, "train_episodes": EPISODES}


def episodes_taken():
    return np.reshape(Script.actions[: EPISODES * len(REWARDS)], (EPISODES, -1))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        # From 8, with α = 1 and γ = ½, for the rewards 2, 4 and 16.
        ({"n_step": 2}, [2 + 2 + 2, 4 + 8, 16]),
        ({"n_step": 3}, [2 + 2 + 4, 4 + 8, 16]),
        ({"n_step": 50}, [2 + 2 + 4, 4 + 8, 16]),
        ({"n_step": 3, "terminal": "bootstrap"}, [8 + 1, 12 + 2, 16 + 4]),
        ({"n_step": 3, "terminates": False}, [8 + 1, 12 + 2, 16 + 4]),
        ({"n_step": 3, "max_steps": 2}, [2 + 2 + 2, 4 + 4, 8]),
        ({"n_step": 3, "train_episodes": None, "train_steps": 2}, [2 + 2 + 2, 4 + 4, 8]),
    ],
)
def test_n_step_returns_by_hand(keys, expected):
    table = learn([A, B, C, D], [2, 4, 16], alpha=1, **keys).table
    taken = [*Script.actions[:2], Script.actions[2]]
    assert [
        table[*state, action] for state, action in zip([A, B, C], taken, strict=True)
    ] == expected
    assert (table != 8).sum() == sum(value != 8 for value in expected)


@pytest.mark.parametrize(("operator", "n"), [("advantage", 2), ("consistent", 3), ("advantage", 5)])
def test_n_step_follows_the_textbooks_loop(operator, n):
    table = learn(STATES, REWARDS, False, operator=operator, n_step=n, **RANDOM_WALK).table[0, :5]
    q = np.full((5, 2), 8.0)
    for episode in episodes_taken():
        for time, action in enumerate(episode):
            end = min(time + n, len(episode))
            state, after = STATES[time][1], STATES[end][1]
            repeats = operator == "consistent" and state == after
            target = sum(0.9**age * reward for age, reward in enumerate(REWARDS[time:end]))
            target += 0.9 ** (end - time) * (q[state, action] if repeats else q[after].max())
            if operator == "advantage":
                target -= 0.9 * (q[state].max() - q[state, action])
            q[state, action] += 0.5 * (target - q[state, action])
    assert table == pytest.approx(q)


def test_n_step_sarsa_ends_on_the_action_that_is_taken_next():
    table = learn(STATES, REWARDS, operator="sarsa", n_step=2, **RANDOM_WALK).table[0, :5]
    q = np.full((5, 2), 8.0)
    for episode in episodes_taken():
        for time, action in enumerate(episode):
            target = np.dot(REWARDS[time : time + 2], [1, 0.9][: len(episode) - time])
            if time + 2 < len(episode):
                target += 0.81 * q[STATES[time + 2][1], episode[time + 2]]
            q[STATES[time][1], action] += 0.5 * (target - q[STATES[time][1], action])
    assert table == pytest.approx(q)


@pytest.mark.parametrize("learner", ["q_learning", "tile_coding", "dqn"])
def test_one_step_and_one_estimate_are_the_plain_setting(learner):
    limits = {"n_step": 1} if learner == "dqn" else {"n_step": 1, "maxmin": 1}
    assert setting(learner=learner, **limits).folder == setting(learner=learner).folder
    assert setting(learner=learner, n_step=2).folder != setting(learner=learner).folder


def test_maxmin_updates_one_estimate_toward_the_lowest_next_values():
    """Every table is one that some order of picks explains, and the picks vary."""
    states, rewards, explaining = [A, A, A, A], [-4, 20, 2], set()
    for seed in range(12):
        table = learn(states, rewards, False, maxmin=2, epsilon=1, seed=seed).table[*A]
        fitting = set()
        for picks in itertools.product((0, 1), repeat=3):
            q = np.full((2, 2), 8.0)
            for pick, action, reward in zip(picks, Script.actions, rewards, strict=False):
                q[pick, action] += 0.5 * (reward + 0.5 * q.min(axis=0).max() - q[pick, action])
            if q.min(axis=0) == pytest.approx(table):
                fitting.add(picks)
        assert fitting
        explaining.add(frozenset(fitting))
    assert not frozenset.intersection(*explaining)


def test_more_estimates_are_more_pessimistic():
    keys = {"environment": "MaximisationBias-v0", "alpha": 0.1, "gamma": 1, "train_episodes": 100}
    keys |= {"epsilon": 1, "test_episodes": 1, "keep_table": True}
    two, four = (
        np.mean([run(setting(maxmin=n, **keys), [seed])[0].table[1] for seed in range(40)])
        for n in (2, 4)
    )
    assert four < two < -0.03


def test_tiles_with_all_three_options_act_on_what_they_keep_in_any_lane():
    keys = {"learner": "tile_coding", "maxmin": 2, "n_step": 4, "exploration": "softmax"}
    keys |= {"temperature": 0.1, "gamma": 1, "train_episodes": 200, "test_episodes": 20}
    chosen = setting(**keys, keep_table=True)
    together, (alone,) = run(chosen, range(4)), run(chosen, [2])
    assert alone.episodes.tobytes() == together[2].episodes.tobytes()
    assert alone.table.shape == (2, 8, 9, 9, 3)
    assert np.mean([result.episodes["steps"][-20:] for result in together]) < 170
    start = np.random.default_rng(2).uniform(-0.6, -0.4, 220)[-1]
    kept = chosen.learner.preferences(chosen.task, alone.table, np.array([[start, 0]])).max()
    assert alone.episodes[-1]["bias"] == pytest.approx(kept + alone.episodes[-1]["steps"])


@pytest.mark.parametrize("temperature", [1e-3, 2, 8])
def test_softmax_draws_by_the_values_in_training_and_is_greedy_in_tests(temperature):
    """With α = 1, a state's first action is worth 12 from then on, and its other stays at 8."""
    cells, repeats = [[i, j] for i in range(12) for j in range(12)], []
    keys = {"exploration": "softmax", "temperature": temperature, "epsilon": None, "gamma": 0}
    for seed in range(8):
        learn(cells, [12] * 143, alpha=1, train_episodes=2, seed=seed, **keys)
        first, second, tested = np.reshape(Script.actions, (3, -1))
        repeats += list(second == first)
        assert (tested == first)[second == first].all()
    chance = special.softmax(np.array([12, 8]) / temperature)[0]
    assert stats.binomtest(int(sum(repeats)), len(repeats), chance).pvalue > 0.001


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """The operators that docs/operators.md shows, in a file."""
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/operators.md").read_text(), re.S)
    assert max(len(example.splitlines()) for example in examples) <= 8
    (path := tmp_path_factory.mktemp("manual") / "ops.py").write_text("\n".join(examples))
    return lambda name: {"operators": {"mine": f"{path}:{name}"}, "operator": "mine"}


def test_the_manuals_speedy_q_follows_its_formula(manual):
    keys = {"alpha": 1, "alpha_schedule": "robbins_monro", "alpha_power": 1}
    table = learn(STATES, REWARDS, **manual("speedy"), **keys, **RANDOM_WALK).table[0, :5]
    q, before, visits = np.full((5, 2), 8.0), np.zeros((5, 2)), np.zeros((5, 2))
    for episode in episodes_taken():
        for time, action in enumerate(episode):
            state, after = STATES[time][1], STATES[time + 1][1]
            discount = 0.9 if time + 1 < len(episode) else 0
            new, old = (REWARDS[time] + discount * each[after].max() for each in (q, before))
            alpha, before[state] = 1 / (visits[state, action] + 1), q[state]
            q[state, action] += alpha * (old - q[state, action]) + (1 - alpha) * (new - old)
            visits[state, action] += 1
    assert table == pytest.approx(q)


def test_the_manuals_count_bonus_shrinks_with_each_visit(manual):
    keys = {"alpha": 1, "initial_q": 0, "train_episodes": 4, "params": {"weight": 3}}
    assert values(learn([A, B], [1], **manual("count_bonus"), **keys)) == [0, 1 + 3 / 2]


def test_the_exact_check_says_why_it_cannot_judge_them(manual, capsys):
    assert main(["check", manual("speedy")["operators"]["mine"]]) == 2
    assert "cannot be checked exactly: it names `memory`" in capsys.readouterr().err


def test_a_new_name_with_a_default_or_a_value_is_the_operators_own(own_operator):
    target = own_operator("visits + step_size", signature="(step_size, visits=0.25)")
    keys = {"operators": {"mine": target}, "operator": "mine", "alpha": 1}
    assert values(learn([A, B], [0], **keys)) == [1.25, 8]
    assert values(learn([A, B], [0], **keys, params={"step_size": 3})) == [3.25, 8]


def test_the_lower_bound_follows_the_rewards_the_discount_and_the_first_values():
    def bounds(rewards, **keys):
        seen = []
        kwargs = {"states": [A, B, C, D], "rewards": rewards}
        keys |= {"environment": "Script-v0", "environment_kwargs": kwargs, "train_episodes": 1}
        rso.run(lambda lowest: seen.append(lowest) or 0, debug=True, test_episodes=1, **keys)
        return seen

    assert bounds([1, -3, -1], gamma=0.5) == [0, -6, -6]
    assert bounds([1, -3, -1], gamma=1, max_steps=100) == [0, -300, -300]
    assert bounds([1, -3, -1], gamma=0.5, initial_q=-4) == [-4, -6, -6]


@pytest.mark.parametrize(
    "task",
    [
        {"environment": "FrozenLake-v1", "environment_kwargs": {"is_slippery": False}},
        {"gamma": 1, "initial_q": -150, "bins": 12},
    ],
)
def test_clipped_advantage_is_a_rule_of_its_own_at_any_scale(task):
    operators = ["clipped_advantage", "advantage", "bellman"]
    found = settings(operator=operators, beta=0.8, epsilon=0.5, train_episodes=1000, **task)
    clipped, advantage, bellman = (run(each, [0])[0].episodes["gap"].mean() for each in found)
    assert clipped != pytest.approx(advantage) and clipped != pytest.approx(bellman)


@pytest.mark.parametrize(
    ("names", "keys", "reason"),
    [
        ("reward", {"n_step": 2, "lambda": 0.5}, "lambda does not go with n_step"),
        ("reward", {"maxmin": 2, "lambda": 0.5}, "lambda does not go with maxmin"),
        ("reward", {"maxmin": 2, "double": True}, "double does not go with maxmin"),
        ("reward", {"maxmin": 2, "learner": "dqn"}, "needs `learner: q_learning`"),
        ("epsilon", {"exploration": "softmax"}, "there is no ε"),
        ("visits", {"lambda": 0.5}, "updates many entries"),
        ("visits", {"learner": "tile_coding"}, "no entry of its own"),
        ("memory_next", {"learner": "tile_coding"}, "no entry of its own"),
        ("step_size", {"learner": "dqn"}, "Adam sizes its own steps"),
        ("memory", {"learner": "dqn"}, "a network has no entry"),
    ],
)
def test_what_has_no_meaning_is_refused_with_the_reason(own_operator, names, keys, reason):
    operators = {"mine": own_operator("0.0", signature=f"({names})")}
    with pytest.raises(RsoError, match=reason):
        setting(operators=operators, operator="mine", **keys)
