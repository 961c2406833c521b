"""Users' operators."""

from functools import partial

import numpy as np
import pytest

from rso.errors import RsoError
from rso.learners import loop
from rso.learners.trials import run
from rso.operators import vetting
from rso.operators.calling import as_function, works_on_a_tuple
from rso.operators.catalog import BUILT_IN
from rso.studies.vetting import transitions_of
from rso.usercode import activity
from tests.helpers import SIGNATURE, setting, settings, vet

BELLMAN = "reward + discount * max(q_next)"
HELPER = (
    "import numpy as np\ndef gap(q, action):\n    return sorted(q)[-1] - np.array(list(q))[action]"
)


def mine(target, **keys):
    return setting(operators={"mine": target}, operator="mine", train_episodes=300, **keys)


@pytest.mark.parametrize(
    ("expression", "header", "signature"),
    [
        (f"{BELLMAN} - beta * (max(q) - q[action])", "", SIGNATURE),
        ("reward + discount * np.max(q_next) - beta * gap(q, action)", HELPER, SIGNATURE),
        (
            "rules.rso(reward, discount, q_next, q, action, beta * pull)",
            "from rso.operators import rules",
            "(beta, action, q, *, q_next, discount, reward, pull=1)",
        ),
    ],
)
def test_a_copy_of_rso_gives_rsos_trials(own_operator, expression, header, signature):
    copy = mine(own_operator(expression, header, signature), beta={"uniform": [0, 2]})
    vet(copy)
    theirs = setting(operator="rso_stochastic", train_episodes=300)
    assert run(copy, [0])[0].episodes.tobytes() == run(theirs, [0])[0].episodes.tobytes()


def gets_tuples(operator):
    return all(works_on_a_tuple(operator.function, name) for name in ("q", "q_next"))


@pytest.mark.parametrize(
    ("expression", "header", "tuples"),
    [
        ("max(q) + len(q_next) * q[action]", "", True),
        ("q.mean() + np.max(q_next)", "import numpy as np", True),
        ("max(q + q_next)", "", False),
        ("q.std()", "", False),
        ("max(q)", "def max(values): return (2 * values).sum()", False),
        ("sum(q)", "from numpy import prod as sum", False),
    ],
)
def test_values_are_arrays_wherever_a_tuple_would_behave_otherwise(
    own_operator, expression, header, tuples
):
    assert gets_tuples(mine(own_operator(expression, header)).operator) == tuples


def test_numpys_reductions_give_the_same_on_tuples_as_on_arrays(own_operator):
    expression = "q.max() + 3 * np.min(q) + 5 * q_next.sum() + 7 * mean(q_next) + max(q_next)"
    operator = mine(own_operator(expression, "import numpy as np\nfrom numpy import *")).operator
    assert gets_tuples(operator)
    on_tuples, on_arrays = (as_function(operator, 3, ragged) for ragged in (False, True))
    odd = [np.nan, np.inf, -np.inf, 0.1, 0.7, -1e16, 3, 3, 3]
    for q, q_next in np.random.default_rng(0).choice(odd, (300, 2, 3)):
        np.testing.assert_equal(on_tuples(q=q, q_next=q_next), on_arrays(q=q, q_next=q_next))


def test_every_built_in_operator_takes_the_fast_path_and_passes_the_vetting_of_users():
    operators = [each.operator for each in settings(operator=list(BUILT_IN))]
    assert all(map(gets_tuples, operators))
    for chosen in settings(operator=list(BUILT_IN)[-5:]):
        vetting.vet(chosen.operator, 3, False, partial(transitions_of, chosen))


def test_parameters_are_swept_and_cause_no_new_compiling(own_operator):
    signature = "(reward, discount, q_next, q, action, pull=1, n: int = 1, on=True)"
    target = own_operator(
        f"{BELLMAN} - on * pull * len(range(n)) * (max(q) - q[action])", "", signature
    )
    definition = {"target": target, "params": {"Pull": [0, "0.25", 0.5]}}
    found = settings({"mine": definition}, operator="mine", params={"n": [1, 2]}, train_episodes=50)
    assert [tuple(each.operator.params.values()) for each in found[2:4]] == [
        (0.25, 1, True),
        (0.25, 2, True),
    ]
    gaps = [run(found[0], [0])[0].episodes["gap"].sum()]
    compiled = len(loop.train_and_test.signatures)
    gaps += [run(each, [0])[0].episodes["gap"].sum() for each in found[1:]]
    assert len(loop.train_and_test.signatures) == compiled
    assert len({each.folder for each in found}) == 6
    assert (gaps[0], gaps[3], len(set(gaps))) == (gaps[1], gaps[4], 4)  # by pull × n


def test_an_edited_operator_compiles_no_loop(own_operator):
    run(mine(own_operator(BELLMAN)), [0])
    compiled = len(loop.train_and_test.signatures)
    edited = mine(
        own_operator("progress + n", signature="(progress, n: int = 3)"), alpha=1, keep_table=True
    )
    assert 3.99 < run(edited, [0])[0].table.max() < 4
    assert len(loop.train_and_test.signatures) == compiled


def test_a_parameter_called_like_a_key_that_the_study_sets_needs_its_own_value(own_operator):
    target = own_operator("gamma", signature="(gamma=0.5)")
    with pytest.raises(RsoError, match="`gamma` is both its parameter and a key"):
        mine(target, gamma=0.99)
    assert mine(target).operator.params == {"gamma": 0.5}
    assert mine(target, gamma=0.99, params={"gamma": 0.1}).operator.params == {"gamma": 0.1}


def test_gap_term_and_a_studys_beta_leave_parameters_alone():
    found = settings(operator=["munchausen", "rso"], gap_term=["inside", "outside"], beta=[0.1, 1])
    assert [each.operator.operator for each in found] == ["munchausen"] + ["rso"] * 4


def test_only_rsos_beta_is_held_to_rsos_conditions(own_operator):
    names = ["advantage", "persistent_advantage", "clipped_advantage", "mine"]
    found = settings({"mine": own_operator("beta")}, operator=names, beta=2)
    assert [bool(each.operator.outside_conditions) for each in found] == [True, False, False, False]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"expression": "open('x').read()"}, "does not compile.*line 3"),
        ({"expression": "q.fill(0)"}, "does not compile"),
        ({"expression": "0.0", "signature": "(q, rewrd)"}, "`rewrd`; did you mean 'reward'"),
        ({"expression": "0.0", "signature": "(q, **rest)"}, "must name each argument"),
        ({"expression": "0.0", "signature": "(q, mode='soft')"}, "mode = 'soft'"),
        ({"expression": "q[n]", "signature": "(q, n=1)"}, "write `n: int`"),
        ({"expression": "math.nan", "header": "import math"}, "returns NaN"),
        ({"expression": "reward / max(q)"}, "returns -inf"),
        ({"expression": "random.random()", "header": "import random"}, "is random"),
        ({"expression": "K", "header": "import random; K = random.random()"}, "differ each time"),
        ({"expression": "None"}, "None"),
        ({"expression": "q[7]"}, "raises IndexError"),
        ({"expression": "reward - beta"}, "uses beta"),
        ({"expression": "0.0", "header": "import not_installed"}, "ModuleNotFoundError.*line 1"),
        ({"expression": "0.0", "header": "raise SystemExit"}, "SystemExit"),
        ({"expression": "(("}, "SyntaxError"),
    ],
)
def test_a_faulty_operator_gets_a_short_message(own_operator, keys, message):
    with pytest.raises(RsoError, match=f"ops.py:mine.*{message}") as caught:
        vet(mine(own_operator(**keys)))
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"operators": {"a": {"target": "munchausen", "params": {"taus": 1}}}}, "mean 'tau'"),
        ({"operators": {"a": {"target": "munchausen", "params": {"tau": 0}}}}, "greater than 0"),
        ({"operators": {"a": {"target": "munchausen", "beta": 1}}}, "takes no β"),
        ({"operators": {"a": "mellowmax"}, "params": {"omga": 2}}, "mean 'omega'"),
        ({"operators": {"a": "expected_sarsa"}, "protocol": "published"}, "exploration: uniform"),
    ],
)
def test_bad_parameters_are_refused(keys, message):
    with pytest.raises(RsoError, match=message):
        settings(operator="a", **keys)


def test_a_misspelt_function_gets_the_nearest_name(own_operator):
    with pytest.raises(RsoError, match="did you mean 'mine'"):
        mine(own_operator("0.0") + "e")


def test_work_that_never_returns_is_given_up():
    import threading

    with pytest.raises(RsoError, match="endless"):
        activity.with_timeout(threading.Event().wait, seconds=0.01)


def test_values_that_overflow_count_as_diverged():
    (result,) = run(setting(operator="rso", beta=1e6, epsilon=1, train_episodes=300), [0])
    assert result.diverged
