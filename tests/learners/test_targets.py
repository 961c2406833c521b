"""Users' operators."""

import pytest

from rso.config.beta import Beta
from rso.errors import RsoError
from rso.learning.targets import vet
from rso.learners.trials import run
from tests.helpers import setting

BELLMAN = "reward + discount * max(q_next)"
HELPER = (
    "import numpy as np\ndef gap(q, action):\n    return sorted(q)[-1] - np.array(list(q))[action]"
)


@pytest.mark.parametrize(
    ("expression", "header"),
    [
        (f"{BELLMAN} - beta * (max(q) - q[action])", ""),
        ("reward + discount * np.max(q_next) - beta * gap(q, action)", HELPER),
        (
            "rso(q, q_next, action, reward, discount, same_state, beta)",
            "from rso.operators import rso",
        ),
    ],
)
def test_a_copy_of_rso_gives_rsos_trials(own_operator, expression, header):
    target = own_operator(expression, header)
    vet(target, Beta(uniform=(0, 2)), actions=3)
    keys = {"operators": {"mine": {"target": target, "beta": {"uniform": [0, 2]}}}}
    mine, theirs = (
        run(setting(operator=name, train_episodes=300, **keys), [0])[0].episodes
        for name in ("mine", "rso_stochastic")
    )
    assert mine.tobytes() == theirs.tobytes()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"expression": "open('x').read()"}, "does not compile.*line 3"),
        ({"expression": "q.fill(0)"}, "does not compile"),
        ({"expression": "0.0", "signature": "(q, reward)"}, r"takes \(q, reward\)"),
        (
            {"expression": "0.0", "signature": "(q, q_next, reward, action, discount, same, beta)"},
            "must take",
        ),
        ({"expression": "math.nan", "header": "import math"}, "returns NaN"),
        ({"expression": "reward / max(q)"}, "returns -inf"),
        ({"expression": "random.random()", "header": "import random"}, "is random"),
        ({"expression": "None"}, "returns None"),
        ({"expression": "q[7]"}, "raises IndexError"),
        ({"expression": "reward - beta"}, "uses beta"),
        ({"expression": "0.0", "header": "import not_installed"}, "ModuleNotFoundError"),
        ({"expression": "(("}, "SyntaxError"),
    ],
)
def test_a_faulty_operator_gets_a_short_message(own_operator, keys, message):
    with pytest.raises(RsoError, match=f"ops.py:mine.*{message}") as caught:
        vet(own_operator(**keys), None, actions=3)
    assert "\n" not in str(caught.value)


def test_a_misspelt_function_gets_the_nearest_name(own_operator):
    with pytest.raises(RsoError, match="did you mean 'mine'"):
        vet(own_operator("0.0") + "e", None, actions=3)


def test_values_that_overflow_are_never_a_result():
    (result,) = run(setting(operator="rso", beta=1e6, epsilon=1, train_episodes=300), [0])
    assert not result.finite
