"""A summary's `method`, `task_name` and `environment_name`, which figures and pages show."""

from collections.abc import Mapping, Sequence

import pandas as pd

from rso.learners.catalog import DEFAULT
from rso.reports.labels import describe, task_keys
from rso.studies.naming import look_up, name_of

_BETA_IN_NAME = {"rso_stochastic": "U[0, 2)", "rso_deterministic": "1"}


def name_columns(
    keys: pd.DataFrame, given: Mapping[str, str], budgets: Sequence[str] = ()
) -> pd.DataFrame:
    """Name each row of a table of settings by what tells it from the others there.

    `budgets` are the keys of the budget that belong to the task.
    """
    operators = {id: name_of(id, given) for id in keys["operator"].dropna().unique()}
    for id, beta in _BETA_IN_NAME.items():  # a study can replace β, and then the name would lie
        if (keys.loc[keys["operator"] == id, "beta"] != beta).any():
            operators[id] = look_up(given, id) or id
    learners = keys["learner"].map({id: name_of(id, given) for id in keys["learner"].unique()})
    methods = keys["operator"].map(operators).astype(object).fillna(learners)
    with_operator = keys["operator"].notna()
    if keys.loc[with_operator, "learner"].nunique() > 1:
        methods = methods.mask(
            with_operator & (keys["learner"] != DEFAULT.name), methods + " with " + learners
        )
    names = {id: name_of(id, given) for id in keys["environment"].unique()}
    shown = {id: task_keys(rows, budgets) for id, rows in keys.groupby("environment")}
    tasks = [
        ", ".join([names[row["environment"]], *describe(row, shown[row["environment"]])])
        for row in keys.to_dict("records")
    ]
    environments = keys["environment"].map(names)
    return pd.DataFrame({"method": methods, "task_name": tasks, "environment_name": environments})
