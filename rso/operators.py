"""The operators. Each gives the target of the update Q(s, a) += α · (target − Q(s, a)).

A user's operator is a function of the same form:

    q, q_next   the action values of this state and the next, as sequences to read
    action      the action taken
    reward      the reward for it
    discount    γ, or 0 where the future counts as 0
    same_state  whether both states share a row of the table
    beta        this update's draw of β
"""

from collections.abc import Sequence

Values = Sequence[float]


def bellman(
    q: Values,
    q_next: Values,
    action: int,
    reward: float,
    discount: float,
    same_state: bool,
    beta: float,
) -> float:
    """Q-learning's target (Watkins, 1989)."""
    return reward + discount * max(q_next)


def consistent(
    q: Values,
    q_next: Values,
    action: int,
    reward: float,
    discount: float,
    same_state: bool,
    beta: float,
) -> float:
    """Within one state, assume that the action is repeated (Bellemare et al., 2016)."""
    future = max(q_next)
    repeated = q[action]
    return reward + discount * (repeated if same_state else future)


def rso(
    q: Values,
    q_next: Values,
    action: int,
    reward: float,
    discount: float,
    same_state: bool,
    beta: float,
) -> float:
    """Bellman's target, less β times the action's gap (Lu, Squillante and Wu, 2019).

    With a constant β below 1, this is advantage learning.
    """
    return reward + discount * max(q_next) - beta * (max(q) - q[action])


def persistent_advantage(
    q: Values,
    q_next: Values,
    action: int,
    reward: float,
    discount: float,
    same_state: bool,
    beta: float,
) -> float:
    """Advantage learning, or repeating the action if that is better (Bellemare et al., 2016)."""
    advantage = rso(q, q_next, action, reward, discount, same_state, beta)
    return max(advantage, reward + discount * q_next[action])
