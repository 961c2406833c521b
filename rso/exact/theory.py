"""Does an operator preserve optimality, and does it widen the action gap?

It is applied to whole tables, in expectation over the next state, with no sampling but β's.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rso.compiled import kernel, streams
from rso.config.beta import Beta
from rso.config.operators import Operator
from rso.exact.problems import Problem, families, value_iteration
from rso.learning.draws import DRAWS, Parameters
from rso.learning.targets import compiled

SWEEPS = 20_000
TOLERANCE = 1e-6

STUDIED = {
    **{
        name: Operator(target=name)
        for name in (
            "bellman",
            "consistent",
            "advantage",
            "persistent_advantage",
            "rso_stochastic",
            "rso_deterministic",
        )
    },
    "rso_too_strong": Operator(target="rso", beta=Beta.constant(1.5)),  # the control
}


@kernel
def _apply(
    operator: Callable[..., float],
    draw: Callable[..., float],
    beta: Parameters,
    stream: np.ndarray,
    problem: Problem,
    q: np.ndarray,
    result: np.ndarray,
) -> None:
    outcomes, gamma = problem
    for _ in range(SWEEPS):
        for state, action in np.ndindex(q.shape):
            result[state, action], drawn = 0.0, draw(beta, stream)
            for outcome in outcomes[state, action]:
                if outcome["chance"] > 0:
                    after, discount = outcome["state"], 0.0 if outcome["terminal"] else gamma
                    result[state, action] += outcome["chance"] * operator(
                        q[state],
                        q[after],
                        action,
                        outcome["reward"],
                        discount,
                        after == state,
                        drawn,
                    )
        q, result = result, q


def iterate(operator: Operator, problem: Problem, seed: int = 0) -> np.ndarray:
    """The table after many applications to a table of zeros."""
    beta = operator.beta_in() or Beta.constant(0)
    tables = np.zeros((2, *problem.outcomes.shape[:2]))
    stream = streams([seed], "theory")[0]
    _apply(compiled(operator.target), DRAWS[beta.kind], beta.parameters, stream, problem, *tables)
    return tables[SWEEPS % 2]


def _gaps(q: np.ndarray) -> np.ndarray:
    ranked = np.sort(q, axis=1)
    return ranked[:, -1] - ranked[:, -2]


@np.errstate(all="ignore")  # an operator that diverges is a finding
def _measure(q: np.ndarray, optimal: np.ndarray) -> dict[str, Any]:
    values, best = q.max(axis=1, keepdims=True), optimal.max(axis=1, keepdims=True)
    decisive = _gaps(optimal) > TOLERANCE
    return {
        "value_error": np.nan_to_num(np.abs(values - best).max(), nan=np.inf, posinf=np.inf),
        "optimal": bool(((q < values) | (optimal > best - TOLERANCE)).all()),
        "gap_ratio": np.median(_gaps(q)[decisive] / _gaps(optimal)[decisive]),
    }


def check(operator: Operator) -> pd.DataFrame:
    """A row for each family of problems: its worst error in V, and its median gap over the true."""
    rows = []
    for family, problems in families().items():
        found = pd.DataFrame(
            _measure(iterate(operator, problem, seed), value_iteration(problem))
            for seed, problem in enumerate(problems)
        )
        error = found["value_error"].max()
        rows.append(
            {
                "problem": family,
                "instances": len(problems),
                "optimal_policies": found["optimal"].sum(),
                "value_error": error,
                "gap_ratio": found["gap_ratio"].median(),
                "preserves_optimality": bool(found["optimal"].all() and error < TOLERANCE),
            }
        )
    return pd.DataFrame(rows)


def write(table: str) -> None:
    tables = []
    for name, operator in STUDIED.items():
        beta = operator.beta_in()
        about = {"operator": name, "beta": beta and str(beta), "breach": beta and beta.breach}
        tables.append(pd.DataFrame([about]).join(check(operator), how="cross"))
    pd.concat(tables).to_csv(table, index=False)
