"""The built-in operators. Each gives the target of the update Q(s, a) += α · (target − Q(s, a)).

They are written just as a user's are. docs/operators.md explains the arguments.
"""

from collections.abc import Sequence

from rso.math import exp, expm1, log, log1p

Values = Sequence[float]


def bellman(reward: float, discount: float, q_next: Values) -> float:
    """Q-learning's target (Watkins, 1989)."""
    return reward + discount * max(q_next)


def placebo(reward: float, discount: float, q_next: Values, inert: float = 0.5) -> float:
    """Bellman's target, with a parameter that does nothing. Tuning it shows what luck does."""
    return bellman(reward, discount, q_next)


def consistent(
    reward: float, discount: float, q_next: Values, q: Values, action: int, same_state: bool
) -> float:
    """Within one state, assume that the action is repeated (Bellemare et al., 2016)."""
    future = max(q_next)
    repeated = q[action]
    return reward + discount * (repeated if same_state else future)


def rso(
    reward: float, discount: float, q_next: Values, q: Values, action: int, beta: float
) -> float:
    """Bellman's target, less β times the action's gap (Lu, Squillante and Wu, 2019).

    With a constant β below 1, this is advantage learning.
    """
    return reward + discount * max(q_next) - beta * (max(q) - q[action])


def persistent_advantage(
    reward: float, discount: float, q_next: Values, q: Values, action: int, beta: float
) -> float:
    """Advantage learning, or repeating the action if that is better (Bellemare et al., 2016)."""
    advantage = rso(reward, discount, q_next, q, action, beta)
    return max(advantage, reward + discount * q_next[action])


def clipped_advantage(
    reward: float,
    discount: float,
    q_next: Values,
    q: Values,
    action: int,
    beta: float,
    lowest: float,
    ratio: float = 0.8,
) -> float:
    """Advantage learning, but only for actions near the best (Zhang, Gan and Tan, 2022).

    Nearness is measured from `lowest`, a bound below every true value of the task.
    """
    near = q[action] - lowest >= ratio * (max(q) - lowest)
    return rso(reward, discount, q_next, q, action, beta if near else 0.0)


def sarsa(reward: float, discount: float, q_next: Values, next_action: int) -> float:
    """The value of the action that is taken next (Sutton and Barto, section 6.4)."""
    return reward + discount * q_next[next_action]


def expected_sarsa(reward: float, discount: float, q_next: Values, epsilon: float) -> float:
    """SARSA's target, averaged over the ε-greedy choice (Sutton and Barto, section 6.6)."""
    return reward + discount * ((1 - epsilon) * max(q_next) + epsilon * sum(q_next) / len(q_next))


def munchausen(
    reward: float,
    discount: float,
    q_next: Values,
    q: Values,
    action: int,
    tau: float = 0.03,
    scale: float = 0.9,
    floor: float = -1.0,
) -> float:
    """A soft target, plus the action's scaled log-probability (Vieillard et al., 2020)."""
    bonus = scale * max(q[action] - _soft_maximum(q, tau), floor)
    return reward + bonus + discount * _soft_maximum(q_next, tau)


def mellowmax(reward: float, discount: float, q_next: Values, omega: float = 1.0) -> float:
    """A mean of the next values that leans to their maximum (Asadi and Littman, 2017)."""
    highest, shortfall = max(q_next), 0.0
    for value in q_next:  # expm1 and log1p keep their digits when ω is tiny
        shortfall += expm1(omega * (value - highest))
    return reward + discount * (highest + log1p(shortfall * (1 / len(q_next))) * (1 / omega))


def _soft_maximum(values: Values, tau: float) -> float:
    """τ log Σ exp(value / τ). With the highest value taken out first, it cannot overflow."""
    highest, total = max(values), 0.0
    for value in values:
        total += exp((value - highest) * (1 / tau))  # which divides once, for all values
    return highest + tau * log(total)
