"""rso from Python, starting with the examples of its page."""

import importlib
import inspect
import re
import sys

import gymnasium
import numpy as np
import pandas as pd
import pytest

import rso
from rso.storage import store
from tests.helpers import ROOT, TINY

WEIGHT = 0.5


def weighted(reward, discount, q_next, q, action):
    return reward + discount * max(q_next) - WEIGHT * (max(q) - q[action])


@pytest.fixture
def built(folder, monkeypatch):
    folder.configure(environment="CartPole-v1", operator=["bellman", "rso"], beta=[0.5, 1], seeds=2)
    folder.mine()
    monkeypatch.chdir(folder.path)
    return folder


def test_the_examples_of_the_page_run_and_write_nothing(built):
    before, names = set(built.path.rglob("*")), {}
    for example in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S):
        exec(example, names)
    assert names["delivered"]
    assert names["trial"].score > 5  # the best policy gets about 8
    assert len(names["episodes"]) == 70
    assert len(names["quick"].snapshots) == 5
    assert set(built.path.rglob("*")) == before


def test_a_trial_is_the_workflows_and_follows_the_notebooks_globals(built, monkeypatch):
    study = rso.load("mine")
    for weight in (0.5, 1):
        monkeypatch.setitem(globals(), "WEIGHT", weight)
        trial = rso.run(weighted, environment="cartpole-v1", seed=np.int64(1), **TINY)
        stored = study.episodes(operator="rso", beta=weight, seed=1)
        pd.testing.assert_frame_equal(trial.episodes, stored[trial.episodes.columns])
        assert (
            trial.score == study.scores.query(f"beta == '{weight}' and seed == 1")["score"].item()
        )
    assert study.curves["folder"].nunique() == len(study.summary) == 3


def test_a_function_that_was_edited_and_reloaded_is_the_new_one(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 22):
        (tmp_path / "edited.py").write_text(f"def f():\n    return {value}")
        monkeypatch.delitem(sys.modules, "edited", raising=False)
        trial = rso.run(importlib.import_module("edited").f, alpha=1, **TINY)
        assert trial.table.max() == value


def test_episodes_come_from_the_code_that_the_summary_names(built):
    study, path = rso.load("mine", built.path), built.trials()[0]
    before = study.episodes()
    store.set_aside(path.relative_to(built.path))
    assert study.episodes().equals(before)
    for mistake, message in [({"seed": 9}, r"there are \[0, 1\]"), ({"bta": 1}, "mean 'beta'")]:
        with pytest.raises(rso.RsoError, match=message):
            study.episodes(**mistake)
    with pytest.raises(rso.RsoError, match=r"not built.*did you mean 'mine'"):
        rso.load("mien")


@pytest.mark.parametrize(
    "keys",
    [
        {"operator": "bellman", "learner": "tile_coding", "gamma": 0.99, "tiles": 4, "alpha": 0.2},
        {"learner": "reinforce", "baseline": True, "alpha": 0.001, "gamma": 0.99},
    ],
)
def test_the_policy_scores_in_gymnasium_as_in_the_test_episodes(keys):
    trial = rso.run(environment="CartPole-v1", train_episodes=300, max_steps=100, **keys)
    env, lengths = gymnasium.make("CartPole-v1", max_episode_steps=100), []
    for seed in range(40):
        (observation, _), endings = env.reset(seed=seed), ()
        lengths.append(0)
        while not any(endings):
            observation, _, *endings, _ = env.step(trial.policy(observation))
            lengths[-1] += 1
    assert trial.score > 60  # chance is 22
    assert np.mean(lengths) == pytest.approx(trial.score, abs=3.5 * np.std(lengths) / 40**0.5 + 1)


@pytest.mark.parametrize(
    ("operator", "keys", "message"),
    [
        ("munchausen", {"taus": 1}, "did you mean 'tau'"),
        ("bellman", {"epsilon": [0.1, 0.2]}, "2 settings"),
        ("belman", {}, "did you mean 'bellman'"),
        (None, {}, "needs an `operator`"),
        (max, {}, "plain function"),
        (lambda rewrd: rewrd, {}, "did you mean 'reward'"),
        ("bellman", {"seed": -1}, "-1"),
    ],
)
def test_mistakes_are_named(operator, keys, message):
    with pytest.raises(rso.RsoError, match=message):
        rso.run(operator, **keys)


def scaled(reward, gamma=0.5, k=1.0, K=100.0):
    return gamma + k + K


@pytest.mark.parametrize(
    ("operator", "keys", "message"),
    [
        (lambda reward, epsilon=1e-8: epsilon, {}, "supplies `epsilon`, so its default 1e-08"),
        ("munchausen", {"scale": 0.1}, "both a key and a parameter"),
        (scaled, {"gamma": 0.99}, "both a key and a parameter"),
        (None, {"learner": "reinforce", "debug": True}, "reinforce has none"),
    ],
)
def test_a_name_with_two_meanings_is_refused(operator, keys, message):
    with pytest.raises(rso.RsoError, match=message):
        rso.run(operator, **keys)


def test_params_tell_a_parameter_from_a_key_and_k_from_capital_k():
    keys = {"alpha": 1, **TINY}
    assert rso.run(scaled, k=2, gamma=0.99, params={"gamma": 0.25}, **keys).table.max() == 102.25
    assert rso.run(scaled, K=2, **keys).table.max() == 3.5
    quick = rso.run("munchausen", scale=0.5, params={"scale": 0.1}, **TINY)
    assert len(quick.episodes) == 35


STAGES = (0.9, 0.6, 0.3, 0.0)


def staged(reward, discount, q_next, q, action, progress):
    return reward + discount * max(q_next) - STAGES[int(4 * progress)] * (max(q) - q[action])


def remembering(reward, discount, q_next, action, same_state, visits, memory, memory_next):
    memory[action] += reward / (visits + 1)
    return reward + discount * max(q_next) + (memory_next[0] if same_state else 0.0) / 100


@pytest.mark.parametrize(
    ("operator", "keys", "updates"),
    [
        (staged, {}, 1100),
        (staged, {"learner": "tile_coding"}, 1100),
        (staged, {"learner": "dqn", "hidden": "20x9", "environment": "CartPole-v1"}, 99 * 128),
        (remembering, {}, 1100),
    ],
)
def test_a_debugged_operator_is_plain_python_and_sees_each_update_once(operator, keys, updates):
    calls = []

    def noting(**named):
        calls.append(named)
        return operator(**named)

    names = ", ".join(inspect.signature(operator).parameters)
    by_name = ", ".join(f"{name}={name}" for name in names.split(", "))
    watched = eval(f"lambda {names}: noting({by_name})", {"noting": noting})
    keys = keys | {"train_steps": 1100, "test_episodes": 3}
    compiled, debugged = rso.run(operator, **keys), rso.run(watched, debug=True, **keys)
    assert debugged.episodes.equals(compiled.episodes)
    assert debugged.table.tobytes() == compiled.table.tobytes()
    assert len(calls) == updates
    assert len({tuple(call["q_next"]) for call in calls}) > 10  # each kept its own


def test_an_error_in_a_debugged_operator_keeps_its_traceback():
    with pytest.raises(KeyError) as caught:
        rso.run(lambda action: {}[action], debug=True)
    assert caught.traceback[-1].name == "<lambda>"
