"""Targets worked out by hand."""

import pytest

from rso import operators

Q, NEXT = (4.0, 1.0, 2.0), (0.0, 6.0, 10.0)


@pytest.mark.parametrize(
    ("name", "q_next", "action", "discount", "same_state", "beta", "target"),
    [
        ("bellman", NEXT, 1, 0.5, False, 0.7, -1 + 5),
        ("bellman", Q, 1, 0.5, True, 0.7, -1 + 2),
        ("bellman", NEXT, 1, 0.0, False, 0.7, -1),
        ("consistent", NEXT, 1, 0.5, False, 0.7, -1 + 5),
        ("consistent", Q, 1, 0.5, True, 0.7, -1 + 0.5),
        ("consistent", Q, 1, 0.0, True, 0.7, -1),
        ("rso", NEXT, 1, 0.5, False, 1.5, -1 + 5 - 4.5),
        ("rso", NEXT, 2, 0.5, False, 1.0, -1 + 5 - 2),
        ("rso", NEXT, 0, 0.5, False, 1.5, -1 + 5),  # the best action has no gap
        ("rso", NEXT, 1, 0.0, False, 1.0, -1 - 3),  # the gap counts at a terminal step too
        ("persistent_advantage", NEXT, 1, 0.5, False, 0.5, -1 + 5 - 1.5),
        ("persistent_advantage", NEXT, 1, 0.5, False, 1.0, -1 + 3),  # repeating is better
    ],
)
def test_target(name, q_next, action, discount, same_state, beta, target):
    assert getattr(operators, name)(Q, q_next, action, -1.0, discount, same_state, beta) == target
