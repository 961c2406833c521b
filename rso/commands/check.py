"""`rso check`: apply an operator exactly, and say what it preserves."""

import pandas as pd
from pydantic import ValidationError

from rso.commands.arguments import assignments
from rso.errors import RsoError
from rso.keys import explain
from rso.operators import exact
from rso.operators.catalog import Definition, single


def main(operator: str, beta: str, params: list[str]) -> int:
    given = {"target": operator, "params": assignments(params), **assignments([f"beta={beta}"])}
    try:
        checked = single("checked", Definition.model_validate(given))
    except ValidationError as error:
        raise RsoError(explain(error)) from None
    if reason := checked.outside_conditions:
        print(f"β = {checked.beta} is outside RSO's conditions, as {reason}.")
    table = exact.vet_and_check(checked)
    shown = table.drop(columns=table.filter(like="preserves"))
    print(shown.to_string(index=False, float_format="{:.3g}".format), end="\n\n")
    print(f"Values: {_values(table)}\nPolicy: {_policy(table)}")
    if checked.takes("epsilon") or checked.takes("next_action"):
        print("It was checked without exploring: ε is 0, and the next action is the greedy one.")
    if checked.takes("step_size"):
        print("It was checked with a step size of 1.")
    kept = table["preserves_optimality"].all()
    verdict = "preserves optimality on all problems" if kept else "loses optimality"
    print(f"{checked.target} {verdict}. A gap_ratio above 1 means a wider action gap.")
    return 0 if kept else 1


def _values(table: pd.DataFrame) -> str:
    if (wrong := table[~table["preserves_values"]]).empty:
        return "V ends at the optimal values everywhere."
    high, low = (bool(wrong["error_sign"].str.contains(word).any()) for word in ("high", "low"))
    worst = wrong["value_error"].max()
    size = f"by up to {worst:.3g}" if worst < float("inf") else "without bound"
    return f"V ends {exact.sign_of(high, low) or 'wrong'}, {size}, {_where(wrong)}."


def _policy(table: pd.DataFrame) -> str:
    if (wrong := table[~table["preserves_policy"]]).empty:
        return "every greedy action is optimal everywhere."
    count = (wrong["instances"] - wrong["optimal_policies"]).sum()
    problems = f"{count} of {table['instances'].sum()} problems"
    return f"some greedy action is not optimal in {problems}, {_where(wrong)}."


def _where(wrong: pd.DataFrame) -> str:
    variations = wrong["variation"].unique()
    everywhere = len(variations) == len(exact.VARIATIONS)
    return "in every variation" if everywhere else f"in these variations: {'; '.join(variations)}"
