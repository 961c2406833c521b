"""A summary's `method` and `task_name`, which figures, tables and pages show."""

from collections.abc import Mapping, Sequence

import pandas as pd

from rso.environments.task import Task
from rso.learners.catalog import DEFAULT
from rso.reports.labels import describe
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
    return pd.DataFrame({"method": methods, "task_name": _task_names(keys, given, budgets)})


def _task_names(keys: pd.DataFrame, given: Mapping[str, str], budgets: Sequence[str]) -> list[str]:
    tasks = keys[[*Task.declared(), *budgets]]
    varies = tasks.groupby("environment").nunique(dropna=False) > 1
    varied = {id: list(varies.columns[row]) for id, row in varies.iterrows()}
    names = []
    for row in tasks.to_dict("records"):
        id = row["environment"]
        # Bounds belong to the task only where they set the size of its noise.
        shown = [key for key in varied[id] if key != "bounds" or row["observation_noise"]]
        names.append(", ".join([name_of(id, given), *describe(row, shown)]))
    return names
