"""Targets worked out by hand, and in their limits."""

import inspect
import math

import numpy as np
import pytest
from scipy.special import logsumexp

from rso.operators import rules

Q, NEXT = (4.0, 1.0, 2.0), (0.0, 6.0, 10.0)
BELLMAN = -1 + 5


def target(name, **changes):
    usual = {"q": Q, "q_next": NEXT, "action": 1, "reward": -1.0, "discount": 0.5}
    given = usual | {"same_state": False} | changes
    function = getattr(rules, name)
    return function(**{k: given[k] for k in inspect.signature(function).parameters if k in given})


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        ("bellman", {}, BELLMAN),
        ("bellman", {"q_next": Q, "same_state": True}, -1 + 2),
        ("bellman", {"discount": 0}, -1),
        ("consistent", {}, BELLMAN),
        ("consistent", {"q_next": Q, "same_state": True}, -1 + 0.5),
        ("consistent", {"q_next": Q, "same_state": True, "discount": 0}, -1),
        ("rso", {"beta": 1.5}, BELLMAN - 4.5),
        ("rso", {"beta": 1, "action": 2}, BELLMAN - 2),
        ("rso", {"beta": 1.5, "action": 0}, BELLMAN),  # the best action has no gap
        ("rso", {"beta": 1, "discount": 0}, -1 - 3),  # the gap counts at a terminal step too
        ("persistent_advantage", {"beta": 0.5}, BELLMAN - 1.5),
        ("persistent_advantage", {"beta": 1}, -1 + 3),  # repeating is better
        ("sarsa", {"next_action": 1}, -1 + 3),
        ("sarsa", {"next_action": 2}, BELLMAN),
        ("expected_sarsa", {"epsilon": 0.3}, -1 + 0.5 * (0.7 * 10 + 0.1 * 16)),
        ("expected_sarsa", {"epsilon": 0}, BELLMAN),
        ("expected_sarsa", {"epsilon": 1}, -1 + 0.5 * 16 / 3),
        # From −6, the action's value has come 7 of the best one's 10.
        ("clipped_advantage", {"beta": 0.5, "lowest": -6, "ratio": 0.7}, BELLMAN - 1.5),
        ("clipped_advantage", {"beta": 0.5, "lowest": -6, "ratio": 0.71}, BELLMAN),
        ("clipped_advantage", {"beta": 0.5, "lowest": 0, "ratio": 0}, BELLMAN - 1.5),
        ("clipped_advantage", {"beta": 0.5, "lowest": -6, "ratio": 1}, BELLMAN),
        # Two equal values are worth τ ln 2 more than either, and each has the probability ½.
        ("munchausen", {"q": (3, 3), "q_next": (2, 2), "tau": 1}, -0.4 * math.log(2)),
        ("munchausen", {"tau": 1e-9}, BELLMAN - 0.9),  # the bonus stops at the floor
        ("munchausen", {"tau": 1e-9, "floor": -1e9}, BELLMAN - 0.9 * 3),  # advantage learning
        ("munchausen", {"tau": 1e-300, "scale": 0}, BELLMAN),
        ("mellowmax", {"q_next": (0, math.log(3))}, -1 + 0.5 * math.log(2)),
        ("mellowmax", {"omega": 1e300}, BELLMAN),
        ("mellowmax", {"omega": 1e-300}, -1 + 0.5 * 16 / 3),
    ],
)
def test_target(name, changes, expected):
    assert target(name, **changes) == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("temperature", [1e-12, 1e-3, 1, 1e6])
def test_soft_operators_agree_with_scipy_at_any_temperature_and_size(temperature):
    for q, q_next in np.random.default_rng(0).normal(0, 1e4, (20, 2, 3)):
        soft, soft_next = (temperature * logsumexp(each / temperature) for each in (q, q_next))
        found = target("munchausen", q=q, q_next=q_next, tau=temperature, floor=-np.inf)
        assert found == pytest.approx(-1 + 0.9 * (q[1] - soft) + 0.5 * soft_next)
        found = target("mellowmax", q_next=q_next, omega=1 / temperature)
        assert found == pytest.approx(-1 + 0.5 * (soft_next - temperature * math.log(3)))
