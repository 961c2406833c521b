"""DQN through the real loop. Few environments and operators are used, as each pair compiles."""

import numpy as np
import pytest

from rso.environments.environment import Dimension
from rso.learners.dqn import network
from rso.learners.dqn.replay import encoded, encoding_of
from rso.learners.trials import Batch, finish, run
from tests.helpers import mean_returns, setting
from tests.manual import manuals_operators

SMALL = {"learner": "dqn", "hidden": "20x9", "batch_size": 30, "test_episodes": 2}
OPERATOR = """
def mine(q, q_next, action, reward, discount, beta, epsilon, progress, growth=1.0):
    gap, future = max(q) - q[action], max(q_next) + min(q_next)
    return growth * reward + discount * future - beta * gap + epsilon * progress
"""
# In state 0, action 0 pays 1 and stays, and action 1 pays 3 and moves on.
# State 1 offers one action, which pays -4 and ends.
LEDGE = """
observations, actions, max_steps = [2], 2, 3

def reset():
    return 0

def available(state):
    return 2 - state

def step(state, action):
    if state == 1:
        return 1, -4.0, True
    return action, 1.0 + 2 * action, False
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A setting with `OPERATOR`."""
    (path := tmp_path_factory.mktemp("dqn") / "ops.py").write_text(OPERATOR)
    operators = {"mine": {"target": f"{path}:mine", "beta": 0.5}}
    return lambda **keys: cart_pole(operators=operators, operator="mine", **keys)


def cart_pole(**keys):
    return setting(environment="CartPole-v1", **(SMALL | {"train_steps": 2000} | keys))


def started(chosen, steps):
    trial = Batch([(chosen, 0)])
    trial.advance(steps)
    return trial


def one_update(chosen):
    """A batch, its values by the online and the target network, and the targets that it got."""
    trial = started(chosen, 699)
    dqn = trial.agent.state
    records = [network.as_record(each) for each in (dqn.online, dqn.target)]
    trial.advance(1)
    batch, rows = dqn.buffer[dqn.picked], np.arange(len(dqn.picked))
    online, target = (
        [network.outputs_of(record, batch[name]) for name in ("state", "next_state")]
        for record in records
    )
    slopes = dqn.gradient.of_units[-1].copy()
    errors = slopes[rows, batch["action"]] * len(rows) / 2
    slopes[rows, batch["action"]] = 0
    assert not slopes.any()
    return batch, online, target, online[0][rows, batch["action"]] - errors


@pytest.mark.parametrize(
    "keys", [{}, {"double": True}, {"terminal": "bootstrap"}, {"gap_term": "inside"}]
)
def test_each_target_is_the_operators(own, keys):
    chosen = own(batch_size=201, alpha=0.01, gamma=0.4, **keys)
    batch, (_, online_next), (q, q_next), targets = one_update(chosen)
    rows, preferred = np.arange(len(batch)), online_next.argmax(axis=1)
    assert batch["terminated"].any() and (preferred != q_next.argmax(axis=1)).any()
    if "double" in keys:
        q_next = q_next + (q_next[rows, preferred] - q_next.max(axis=1))[:, None]
    discount = 0.4 * (~batch["terminated"] | ("terminal" in keys))
    beta, gap = 0.2 if "gap_term" in keys else 0.5, q.max(axis=1) - q[rows, batch["action"]]
    epsilon, progress = 1 - 0.95 * 699 / 1000, 699 / 2000
    expected = 1 + discount * q_next.sum(axis=1) - beta * gap + epsilon * progress
    np.testing.assert_allclose(targets, expected, atol=1e-5)


def test_the_manuals_hysteretic_q_damps_the_online_networks_negative_errors(tmp_path):
    keys = manuals_operators(tmp_path)("hysteretic") | {"alpha": 0.01, "gamma": 0.4}
    batch, (online, _), (q, q_next), targets = one_update(cart_pole(batch_size=200, **keys))
    taken = online[np.arange(len(batch)), batch["action"]]
    errors = 1 + 0.4 * ~batch["terminated"] * q_next.max(axis=1) - taken
    assert errors.min() < -0.01 < 0.01 < errors.max() and abs(online - q).max() > 0.01
    np.testing.assert_allclose(targets, taken + np.where(errors > 0, 1, 0.2) * errors, atol=1e-5)


def test_the_manuals_reward_centering_carries_its_mean_from_sample_to_sample(tmp_path):
    chosen = cart_pole(**manuals_operators(tmp_path)("centered"), alpha=0.01, gamma=0.4)
    mean = started(chosen, 699).lanes["transition"]["carry"][0, 0]
    assert abs(mean) > 0.1  # from the earlier updates
    batch, (values, _), (_, next_values), targets = one_update(chosen)
    for step, online, q_next, target in zip(batch, values, next_values, targets, strict=True):
        expected = 1 - mean + 0.4 * (not step["terminated"]) * q_next.max()
        assert target == pytest.approx(expected, abs=1e-5)
        mean += 0.01 * (expected - online[step["action"]])


def test_each_sample_has_a_fresh_beta(own):
    chosen = own(batch_size=1000, gamma=0, epsilon_min=0, epsilon=0.5, beta={"uniform": [0, 2]})
    batch, _, (q, _), targets = one_update(chosen)
    gaps = q.max(axis=1) - q[np.arange(len(batch)), batch["action"]]
    betas = (1 + 0.5 * 0.301 * 0.3495 - targets)[gaps > 0.01] / gaps[gaps > 0.01]
    assert len(betas) > 100
    assert np.percentile(betas, [0, 25, 50, 75, 100]) == pytest.approx(np.arange(5) / 2, abs=0.2)


def test_updates_and_target_copies_keep_their_timetable(own):
    trial = started(own(learning_starts=100, train_every=7, target_every=50), 0)
    dqn, changes = trial.agent.state, ([], [])
    for step in range(1, 221):
        before = dqn.online.flat.copy(), dqn.target.flat.copy()
        trial.advance(1)
        for steps, old, new in zip(changes, before, (dqn.online, dqn.target), strict=True):
            if (old != new.flat).any():
                steps.append(step)
    assert changes == (list(range(105, 221, 7)), [150, 200])


def test_the_buffer_keeps_the_latest_steps_and_samples_only_those_it_has(own):
    ring, whole = (started(own(buffer_size=size), 130).agent.state.buffer for size in (50, 999))
    assert (np.roll(ring, -30) == whole[80:130]).all()
    follows = (whole["next_state"][:129] == whole["state"][1:130]).all(axis=1)
    assert (follows == ~whole["terminated"][:129]).all()
    picked = started(own(learning_starts=0, batch_size=500), 20).agent.state.picked
    assert set(picked) == set(range(20))


@pytest.mark.parametrize(("fraction", "expected"), [(0.5, [1, 0.525, 0.05, 0.05]), (0, [0.05] * 4)])
def test_epsilon_falls_in_a_line(own, fraction, expected):
    chosen = own(exploration_fraction=fraction)
    found = [started(chosen, steps + 1).lanes["epsilon"][0] for steps in (0, 500, 1000, 1500)]
    assert found == pytest.approx(expected)


def test_a_seed_gives_the_same_bytes_however_often_the_loop_pauses(own):
    first, other = run(own(keep_table=True), [0, 1])
    trial = Batch([(own(keep_table=True), 0)])
    for _ in range(100):
        trial.advance(13)
    again = finish(trial)[0]
    assert first.episodes.tobytes() == again.episodes.tobytes()
    assert first.table.tobytes() == again.table.tobytes() != other.table.tobytes()


def test_tests_change_no_weight(own):
    short, long = (run(own(keep_table=True, test_episodes=n), [0])[0] for n in (1, 50))
    assert short.table.tobytes() == long.table.tobytes()


@pytest.mark.parametrize(("growth", "diverged"), [(10, False), (1e25, True), (1e300, True)])
def test_overflow_is_divergence_even_if_it_only_freezes_adam(own, growth, diverged):
    assert run(own(params={"growth": growth}), [0])[0].diverged == diverged


def test_it_learns_cart_pole():
    keys = {"hidden": "64x64", "train_every": 4, "alpha": 0.001, "target_every": 250}
    results = run(cart_pole(operator="rso_stochastic", train_steps=40_000, **keys), range(3))
    assert mean_returns(results).min() > 100  # random actions give 22


def test_values_reach_their_fixed_point_with_one_hot_states_and_ragged_actions(tmp_path):
    (tmp_path / "ledge.py").write_text(LEDGE)
    keys = {"environment": str(tmp_path / "ledge.py"), "operator": "consistent", "gamma": 0.5}
    keys |= {"train_steps": 8000, "train_every": 1, "target_every": 50, "keep_table": True}
    for more, staying in [({}, 2), ({"gamma": 0.1}, 1 / 0.9)]:
        chosen = setting(**SMALL | keys | more, alpha=0.003, alpha_schedule="linear")
        (result,) = run(chosen, [0])
        q = chosen.learner.preferences(chosen.task, result.table, np.array([[0.0], [1.0]]))
        # Staying is worth 1 / (1 − γ) only if the time limit bootstraps, and, where leaving is
        # better, only if `same_state` arrives. Leaving must not count the action not offered.
        leaving = 3 - 4 * chosen.learner.gamma
        assert [*q[0], q[1, 0]] == pytest.approx([staying, leaving, -4], abs=0.01)
        assert result.episodes["gap"][-1] == pytest.approx(
            abs(staying - leaving) / (1 + (leaving > staying)), abs=0.01
        )
        # Where it stays, an eighth of the return lies past the time limit: too much to tell.
        assert result.value_bias == (None if staying > leaving else pytest.approx(0, abs=0.01))


@pytest.mark.long
def test_it_crosses_a_lake_that_comes_from_a_table():
    lake = {"environment": "FrozenLake-v1", "environment_kwargs": {"is_slippery": False}}
    chosen = setting(**SMALL, **lake, train_steps=20_000, train_every=2, alpha=0.003, gamma=0.9)
    (result,) = run(chosen, [0])
    assert result.episodes[["steps", "return"]][-1].tolist() == (6, 1)  # the shortest way


def test_discrete_dimensions_are_one_hot_and_numbers_stay_raw():
    dimensions = [Dimension.discrete(3, start=-1), Dimension(5, 9), Dimension.discrete(2)]
    found = encoded(encoding_of(dimensions, [], scaled=()), np.array([[-1, 70.5, 1], [1, -2, 0]]))
    assert found.tolist() == [[1, 0, 0, 70.5, 0, 1], [0, 0, 1, -2, 1, 0]]
