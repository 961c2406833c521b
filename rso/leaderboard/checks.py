"""The exact check of `rso check`, for each form of an operator that the leaderboard tries."""

from collections.abc import Mapping

import pandas as pd

from rso.operators import exact
from rso.operators.operator import Operator


def write(operators: Mapping[str, Operator], table: str) -> None:
    rows = [{"variation": key} | _checked(operator) for key, operator in operators.items()]
    pd.DataFrame(rows).to_csv(table, index=False)


def _checked(operator: Operator) -> dict[str, object]:
    if exact.why_it_cannot_be_checked(operator):
        return dict.fromkeys(["preserves_values", "optimal_policies", "problems"])
    found = exact.vet_and_check(operator)
    return {
        "preserves_values": found["preserves_values"].all(),
        "optimal_policies": found["optimal_policies"].sum(),
        "problems": found["instances"].sum(),
    }
