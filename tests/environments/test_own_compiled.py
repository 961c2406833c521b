"""A user's environment as plain functions, or as a table."""

import sys

import pytest

import rso
from rso.errors import RsoError
from tests.helpers import ROOT, setting

WINDY = ROOT / "docs/examples/windy.py"
CHAIN = """
actions = 2
observations = 3
def reset(): return 0
def step(state, action): return min(state + action, 2), -1, state + action == 2
"""
TABLE = """
start = {0: 0.5, 1: 0.5}
transitions = {
    0: {0: [(1, 0, -1, False)], 1: [(0.5, 1, -1, False), (0.5, 0, -1, False)]},
    1: {0: [(1, 1, 5, True)]},
}
"""


@pytest.fixture
def trial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, **keys):
        (tmp_path / "mine.py").write_text(text)
        return rso.run("bellman", environment="mine.py", train_episodes=300, **keys)

    return run


def test_the_windy_gridworld_of_the_docs_equals_its_gymnasium_twin(trial, monkeypatch):
    assert WINDY.read_text() in (ROOT / "docs/environments.md").read_text()
    monkeypatch.syspath_prepend(ROOT / "tests/environments")
    for gusts in (0.3, 0):
        keys = {"gamma": 1, "test_episodes": 10}
        ours = trial(WINDY.read_text(), physics={"gusts": gusts}, **keys)
        keys |= {"environment": "windy_gymnasium:Windy-v0", "environment_kwargs": {"gusts": gusts}}
        assert ours.episodes.equals(rso.run("bellman", train_episodes=300, **keys).episodes)
    assert (ours.score, ours.better) == (15, "lower")  # the book's shortest way


def test_a_state_may_mix_types_start_whole_and_stay_hidden(trial):
    text = """
ACTIONS, OBSERVATIONS, MAX_STEPS = 2, [(0, 1), 2], 20
def reset(start=0.0): return 0, 0, False
def step(state, action, stride=0.25):
    place, age, _ = state
    return (place + stride * action, age + 1, action == 1), -1, place + stride * action >= 1
def observe(state): return state[0], state[2]
"""
    found = trial(text, environment_kwargs={"stride": 0.125})
    assert (found.score, found.table.shape) == (-8, (40, 2, 2))
    assert found.episodes["steps"].max() <= 20


def test_a_declared_table_whose_states_offer_different_actions(trial):
    found = trial(TABLE, gamma=1, alpha=0.02, epsilon=0.5, test_episodes=4000)
    assert found.score == pytest.approx(5 - 0.5 * 2, abs=0.1)
    assert (len(found.values(0)), len(found.values(1)), found.table[1, 1]) == (2, 1, 0)


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (CHAIN, "actions = 2", "", "actions: the file must define it"),
        (CHAIN, "= 3", "= [(1, 0)]", "a low and a higher end"),
        (CHAIN, "= 3", "= [3, 3]", "has 2 dimensions, but an observation is number"),
        (CHAIN, "= 3", "= [3] * 128", "128 dimensions, and a compiled environment may have 60"),
        (CHAIN, "= 3", "= 2", "gave the observation 2 in dimension 0"),
        (CHAIN, "= 3", "= 3\nscore = 'step'", "did you mean 'steps'"),
        (CHAIN, "= 3", "= 3\nmax_step = 5", "did you mean `max_steps`"),
        (CHAIN, "def step", "def move", "must define `reset` and `step`"),
        (CHAIN, "(state, action)", "(state, acton)", "`step`: .*did you mean 'action'"),
        (CHAIN, "return 0", "return [0]", "`reset` must return a number or a tuple"),
        (CHAIN, "return 0", "return open(0)", "`reset` does not compile.*line 4"),
        (CHAIN, ", state + action == 2", "", r"must return \(state, reward, terminated\)"),
        (
            CHAIN,
            "min(state + action, 2)",
            "(state, 1)",
            r"number in `reset`, but \(number, number\)",
        ),
        (CHAIN, "-1", "1 / state", "reward that is not finite"),
        (CHAIN, "-1", "(1, 2)[state + action]", "raises IndexError"),
        ("import random" + CHAIN, "-1", "random.random()", "one seed gives it two results"),
        ("import random; R = random.random()" + CHAIN, "-1", "R", "differ each time"),
        (TABLE, "(0.5, 1, -1", "(0.4, 1, -1", r"transitions\[0\]\[1\].*add up to 1, not 0.9"),
        (TABLE, "(1, 1, 5, True)", "(1, 2, 5, True)", "one of 0 to 1"),
        (TABLE, "(1, 1, 5, True)", "(1, 5)", "list of .chance, next state"),
        (TABLE, "    1: {0", "    'end': {0", "numbered from 0"),
        (TABLE, "{0: 0.5, 1: 0.5}", "7", "start = 7"),
    ],
)
def test_a_faulty_file_gets_a_short_message(trial, text, old, new, message):
    assert old in text
    with pytest.raises(RsoError, match=f"environment mine.py: .*{message}") as caught:
        trial(text.replace(old, new))
    assert "\n" not in str(caught.value)


def test_a_greek_name_is_readable_and_keeps_its_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(CHAIN.replace("action):", "action, μ=0.1):"))
    found = setting(environment="mine.py", physics={"μ": 0.2})
    assert found.keys["physics"] == '{"μ": 0.2}'
    assert found.folder.endswith("3cc79a0f227b")  # as in release 2.0


def test_annotations_may_name_what_only_a_type_checker_imports(tmp_path):
    # Before Python 3.14, such a file needs this import to load at all.
    header = "" if sys.version_info >= (3, 14) else "from __future__ import annotations"
    text = CHAIN.replace("(state, action):", "(state: State, action, n: int = 1) -> Outcome:")
    (tmp_path / "mine.py").write_text(header + text)
    (constant,) = setting(environment=str(tmp_path / "mine.py")).task.loaded.constants.values()
    assert type(constant) is int
