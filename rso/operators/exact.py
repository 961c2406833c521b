"""Does an operator keep the optimal values and policy, and does it widen the action gap?

It is applied to whole tables, in expectation over the next state, with no sampling but β's.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import gymnasium
import numpy as np
import pandas as pd

from rso.compiled.kernels import inline, kernel
from rso.compiled.randomness import streams
from rso.environments.table import OUTCOME, outcomes_of
from rso.errors import Unsuited
from rso.operators import calling
from rso.operators.catalog import DISTINCT, Definition, single
from rso.operators.operator import NO_BETA, Operator, Parameters
from rso.operators.transition import PARTS, Transition
from rso.operators.vetting import Arguments, vet
from rso.usercode.activity import error_context, with_timeout, wrapping_errors

CAKE, NO_CAKE = 0, 1

SWEEPS = 20_000
TOLERANCE = 1e-6  # of the rewards' scale

SUPPLIES = (
    *("q", "q_next", "action", "reward", "discount", "same_state", "beta", "next_action"),
    *("epsilon", "progress", "lowest", "step_size", "q_online"),
)


class Problem(NamedTuple):
    outcomes: np.ndarray  # (state, action, outcome) of `OUTCOME`
    gamma: float


def cake(cost: float = 0.5, gamma: float = 0.9) -> Problem:
    """Make the MDP in which cake pays now, but may do harm for good (Bellemare et al., 2016)."""
    regret = [(1.0, 1, -2 * (1 + cost) / gamma * (1 - gamma), False)]
    start = {CAKE: [(0.5, 0, 1.0, False), (0.5, 1, 1.0, False)], NO_CAKE: [(1.0, 0, 0.0, False)]}
    return Problem(outcomes_of({0: start, 1: {CAKE: regret, NO_CAKE: regret}}), gamma)


def random_problem(seed: int, states: int = 10, actions: int = 3, branches: int = 3) -> Problem:
    random = np.random.default_rng(seed)
    outcomes = np.zeros((states, actions, branches), dtype=OUTCOME)
    outcomes["chance"] = random.dirichlet(np.ones(branches), (states, actions))
    outcomes["state"] = random.integers(states, size=outcomes.shape)
    outcomes["reward"] = random.uniform(-1, 1, outcomes.shape)
    return Problem(outcomes, gamma=0.9)


def families() -> dict[str, list[Problem]]:
    lake: Any = gymnasium.make("FrozenLake-v1").unwrapped
    return {
        "cake": [cake()],
        "random": [random_problem(seed) for seed in range(20)],
        "FrozenLake": [Problem(outcomes_of(lake.P), gamma=0.9)],
    }


def value_iteration(problem: Problem) -> np.ndarray:
    """Find the optimal action values, with none of the operators that are to be checked."""
    outcomes = problem.outcomes
    discounts = problem.gamma * ~outcomes["terminal"]
    q, change = np.zeros(outcomes.shape[:2]), np.inf
    while change > 1e-14 * max(np.abs(q).max(), np.abs(outcomes["reward"]).max()):
        targets = outcomes["reward"] + discounts * q.max(axis=1)[outcomes["state"]]
        q, previous = (outcomes["chance"] * targets).sum(axis=2), q
        change = np.abs(q - previous).max()
    return q


class Variation(NamedTuple):
    gamma: float = 0.9
    reward_scale: float = 1.0
    initial_spread: float = 0.0  # of the first table, which is uniform around zero


# Each shows up operators that are right only by a coincidence of the usual case.
VARIATIONS = {
    "usual": Variation(),
    "γ = 0.5": Variation(gamma=0.5),
    "γ = 0.99": Variation(gamma=0.99),
    "rewards × 100": Variation(reward_scale=100),
    "rewards × 0.01": Variation(reward_scale=0.01),
    "rewards × −1": Variation(reward_scale=-1),
    "random start": Variation(initial_spread=1),
}
STUDIED = {
    **{name: {"target": name} for name in DISTINCT},
    "rso_too_strong": {"target": "rso", "beta": 1.5},  # the control
}


class Tables(NamedTuple):
    q: np.ndarray
    spare: np.ndarray
    gaps: np.ndarray  # each state's, as a mean over the later half of the sweeps


@inline
def _best_and_gap(values: np.ndarray) -> tuple[int, float]:
    best, second = 0, -np.inf
    for action in range(1, len(values)):
        second = max(second, min(values[best], values[action]))
        best = action if values[action] > values[best] else best
    return best, values[best] - second


class Linked(NamedTuple):
    """An operator as the sweeps call it."""

    address: int
    beta: Parameters
    stream: np.ndarray
    is_deterministic: bool  # so it may stop at a fixed point


@kernel
def _apply(
    operator: Linked,
    draw_beta: Callable[..., float],
    transition: Transition,
    problem: Problem,
    tables: Tables,
) -> None:
    """Sweep the table. The next action is the greedy one and ε is 0, as after all exploring."""
    q, result, gaps = tables
    for sweep in range(SWEEPS):
        is_fixed_point = operator.is_deterministic
        transition.progress[0] = sweep / SWEEPS
        for state, action in np.ndindex(q.shape):
            transition.beta[0] = draw_beta(operator.beta, operator.stream, 0)
            expected = _expected_target(operator.address, transition, problem, q, state, action)
            result[state, action] = expected
            is_fixed_point &= expected == q[state, action]
        if is_fixed_point:  # both tables are alike, and would stay so
            return
        q, result = result, q
        if sweep >= SWEEPS // 2:
            for state in range(len(q)):
                gaps[state] += _best_and_gap(q[state])[1] / (SWEEPS // 2)


@inline
def _expected_target(
    operator: int, transition: Transition, problem: Problem, q: np.ndarray, state: int, action: int
) -> float:
    """Average the operator's target over an action's outcomes."""
    total, transition.action[0] = 0.0, action
    for outcome in problem.outcomes[state, action]:
        if outcome["chance"] > 0:
            after = outcome["state"]
            for each in range(len(transition.q)):
                transition.q[each, 0] = transition.q_online[each, 0] = q[state, each]
                transition.q_next[each, 0] = q[after, each]
            transition.reward[0] = outcome["reward"]
            transition.discount[0] = 0.0 if outcome["terminal"] else problem.gamma
            transition.same_state[0] = after == state
            if transition.is_named.next_action:
                transition.next_action[0] = _best_and_gap(q[after])[0]
            calling.set_targets(operator, transition, 1)
            total += outcome["chance"] * transition.target[0]
    return total


def iterate(
    operator: Operator, problem: Problem, seed: int = 0, initial_spread: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Apply an operator many times. Return the last table, and each state's action gap."""
    states, actions = shape = problem.outcomes.shape[:2]
    first = initial_spread * np.random.default_rng(seed).uniform(-1, 1, shape)
    tables, beta = Tables(first, np.zeros(shape), np.zeros(states)), operator.beta or NO_BETA
    transition = calling.one_transition(operator, actions)
    lowest = min(problem.outcomes["reward"].min() / (1 - problem.gamma), -initial_spread)
    transition["lowest"], transition["step_size"] = lowest, 1.0
    linked = Linked(
        calling.link(operator, actions, ragged=False, width=1),
        beta.parameters,
        streams([seed], "theory"),
        is_deterministic=not (beta.sd or operator.takes("progress")),
    )
    with_timeout(partial(_apply, linked, beta.draw, transition, problem, tables), seconds=600)
    q = tables[SWEEPS % 2]
    return q, tables.gaps if beta.sd else _gaps(q)


@np.errstate(all="ignore")  # an operator that diverges is a finding
def _gaps(q: np.ndarray) -> np.ndarray:
    ranked = np.sort(q, axis=1)
    return ranked[:, -1] - ranked[:, -2]


@np.errstate(all="ignore")
def _measure(operator: Operator, usual: Problem, variation: Variation, seed: int) -> dict[str, Any]:
    outcomes, tolerance = usual.outcomes.copy(), TOLERANCE * abs(variation.reward_scale)
    outcomes["reward"] *= variation.reward_scale
    problem = Problem(outcomes, variation.gamma)
    q, gaps = iterate(operator, problem, seed, variation.initial_spread)
    optimal = value_iteration(problem)
    values, best = q.max(axis=1, keepdims=True), optimal.max(axis=1, keepdims=True)
    errors = np.nan_to_num(values - best, nan=np.inf, posinf=np.inf, neginf=-np.inf)
    decisive = _gaps(optimal) > tolerance
    ratios = gaps[decisive] / _gaps(optimal)[decisive]
    return {
        "error": np.abs(errors).max(),
        "high": bool((errors > tolerance).any() and not np.isnan(values).any()),
        "low": bool((errors < -tolerance).any()),
        "right": bool(np.abs(errors).max() <= tolerance),
        "optimal": bool(((q < values) | (optimal > best - tolerance)).all()),
        "gap_ratio": np.median(ratios) if len(ratios) else np.nan,
    }


def sign_of(high: bool, low: bool) -> str:
    signs = {"too high": high, "too low": low}
    return " and ".join(sign for sign, holds in signs.items() if holds)


def why_it_cannot_be_checked(operator: Operator) -> str | None:
    for part in (part for part in operator.parts if part not in SUPPLIES):
        return (
            f"it names `{part}`, so its result depends on the order and the step sizes of sampled "
            "updates. The check updates every entry at once, and samples nothing."
        )
    return None


def check(operator: Operator) -> pd.DataFrame:
    """Return a row for each family of problems in each variation."""
    if reason := why_it_cannot_be_checked(operator):
        raise Unsuited(f"operator {operator.target} cannot be checked exactly: {reason}")
    rows = []
    with error_context(f"operator {operator.target}"), wrapping_errors():
        for name, variation in VARIATIONS.items():
            for family, problems in families().items():
                measures = pd.DataFrame(
                    _measure(operator, each, variation, seed) for seed, each in enumerate(problems)
                )
                rows.append({"variation": name, "problem": family} | _summary(measures))
    return pd.DataFrame(rows)


def vet_and_check(operator: Operator) -> pd.DataFrame:
    """Check an operator that may be a user's, so that a fault in it gets a clear message."""
    if not why_it_cannot_be_checked(operator):
        for problem, *_ in families().values():
            actions = problem.outcomes.shape[1]
            vet(operator, actions, False, partial(_transitions_of, problem, operator))
    return check(operator)


def _transitions_of(problem: Problem, operator: Operator) -> Iterator[Arguments]:
    """Yield a problem's transitions, under the first table and under the optimal one."""
    outcomes, optimal = problem.outcomes, value_iteration(problem)
    for q, place in product((0 * optimal, optimal), np.argwhere(outcomes["chance"]).tolist()):
        (state, action, _), (_, after, reward, is_terminal) = place, outcomes[*place].item()
        parts = {
            "q": q[state],
            "q_online": q[state],
            "q_next": q[after],
            "action": action,
            "reward": reward,
            "discount": 0.0 if is_terminal else problem.gamma,
            "same_state": after == state,
            "beta": (operator.beta or NO_BETA).mean,
            "next_action": int(q[after].argmax()),
            "lowest": min(0.0, outcomes["reward"].min() / (1 - problem.gamma)),
            "step_size": 1.0,
        }
        yield {name: parts.get(name, PARTS[name].zero(len(q[0]))) for name in operator.parts}


def _summary(measures: pd.DataFrame) -> dict[str, Any]:
    values, policy = bool(measures["right"].all()), bool(measures["optimal"].all())
    return {
        "instances": len(measures),
        "optimal_policies": measures["optimal"].sum(),
        "value_error": measures["error"].max(),
        "error_sign": sign_of(bool(measures["high"].any()), bool(measures["low"].any())),
        "gap_ratio": measures["gap_ratio"].median(),
        "preserves_values": values,
        "preserves_policy": policy,
        "preserves_optimality": values and policy,
    }


def write(table: str) -> None:
    """Check the built-in operators and a control, and write the table as CSV."""
    tables = []
    for name, definition in STUDIED.items():
        operator = single(name, Definition.model_validate(definition))
        about = operator.row() | {"breach": operator.outside_conditions}
        tables.append(
            pd.DataFrame([about]).drop(columns="target").join(check(operator), how="cross")
        )
    pd.concat(tables).to_csv(table, index=False)
