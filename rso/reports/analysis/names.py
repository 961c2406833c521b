"""How methods and settings are shown: by the keys that tell them apart, a name and a colour."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import pandas as pd

from rso.environments.task import Task
from rso.keys import text_of
from rso.learners.setting import DEFAULT
from rso.learners.td.tabular import SWITCHES
from rso.operators.catalog import PARAM
from rso.studies.naming import look_up, name_of

OF_A_TASK = set(Task.declared()) - {"bounds"}
CONSTANT = "physics."  # begins the column of a constant that some setting changes
ARROWS = {"lower": "↓", "higher": "↑"}  # by `better`
SYMBOLS = {
    "alpha": "α",
    "alpha_decay": "α decay",
    "beta": "β",
    "epsilon": "ε",
    "epsilon_decay": "ε decay",
    "gamma": "γ",
    "lambda": "λ",
    "reward_noise": "reward noise",
    "observation_noise": "observation noise",
    "sticky_actions": "sticky actions",
}
NAME_COLUMNS = ["method", "operator_name", "task_name", "environment_name"]
_BETA_IN_NAME = {"rso_stochastic": "U[0, 2)", "rso_deterministic": "1"}
_SET_BY = {  # unless a study gives them
    **dict.fromkeys(SWITCHES, ("protocol",)),
    "learning_starts": ("train_steps", "train_episodes"),
}

# From the palettes of Okabe and Ito and of Tol, which colour-blind readers can tell apart. The
# first few also differ in grey. Past those, the markers tell them apart.
BUILT_IN_COLOURS = {
    "bellman": "#000000",
    "consistent": "#E69F00",
    "rso_stochastic": "#0072B2",
    "rso_deterministic": "#D55E00",
    "rso": "#56B4E9",
    "persistent_advantage": "#882255",
    "advantage": "#009E73",
    "munchausen": "#CC79A7",
    "clipped_advantage": "#332288",
    "mellowmax": "#999933",
    "sarsa": "#888888",
    "expected_sarsa": "#DDCC77",
}
COLOURS = list(BUILT_IN_COLOURS.values())
MARKERS = "os^Dv*PX<>hp"
LINES = ("solid", "dashed", "dotted", "dashdot")  # for a study's first learner, its second, ...

Method = tuple[str, str]  # an operator and a learner. A learner without one stands for both.


def telling_keys(settings: pd.DataFrame) -> list[str]:
    """List the columns, from left to right, that tell apart more settings of one method."""

    def kinds(keys: list[str]) -> int:
        return settings.groupby(["learner", "operator", *keys], dropna=False).ngroups

    keys = ["environment"] if settings["environment"].nunique() > 1 else []
    by_environment = settings.groupby("environment")
    for key in settings.columns.drop(["learner", "operator"]):
        if key.startswith(CONSTANT):  # `physics` holds it too
            continue
        sets_the_task = key in OF_A_TASK and by_environment[key].nunique(dropna=False).max() > 1
        if sets_the_task or kinds([*keys, key]) > kinds(keys):
            keys.append(key)
    return keys


def task_keys(settings: pd.DataFrame, budgets: Sequence[str] = ()) -> list[str]:
    """List the keys that tell an environment's tasks apart, without any that follows others."""
    constants = [key for key in settings if key.startswith(CONSTANT)]
    others = [key for key in Task.declared() if key in settings and key != "physics"]
    if not settings.get("observation_noise", pd.Series()).any() and "bounds" in others:
        others.remove("bounds")  # which belong to the task only where they set its noise
    keys = ["environment"]
    for key in [*constants, *others, *budgets]:
        if settings.duplicated(keys).sum() > settings.duplicated([*keys, key]).sum():
            keys.append(key)
    return keys[1:]


def swept_keys(summary: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """List the keys that vary among the settings of one method on one task."""
    entries = summary.groupby(["task", "method"])
    varied = (key for key in keys if summary[key].nunique() > 1)  # which is quick to rule out
    swept = [key for key in varied if entries[key].nunique().max() > 1]
    return [key for key in swept if not _follows_from_another(summary, key, swept)]


def _follows_from_another(summary: pd.DataFrame, key: str, swept: Sequence[str]) -> bool:
    sources = [source for source in _SET_BY.get(key, ()) if source in swept]
    return bool(sources) and summary.groupby(["task", "method", *sources])[key].nunique().max() < 2


def symbol_of(key: str) -> str:
    return SYMBOLS.get(key, key.removeprefix(CONSTANT).removeprefix(PARAM))


def describe(row: Mapping[str, Any], keys: Sequence[str], between: str = " = ") -> list[str]:
    """Write each of a row's keys that has a value, as in `α = 0.5`."""
    parts = []
    for key in keys:
        if not pd.isna(value := row[key]):
            text = text_of(value) if isinstance(value, float) else str(value)
            parts.append(text if key == "environment" else f"{symbol_of(key)}{between}{text}")
    return parts


def method_of(row: Mapping[str, Any]) -> str:
    if pd.isna(row.get("operator")):
        return row["learner"]
    if row["learner"] == DEFAULT.name:
        return row["operator"]
    return f"{row['operator']} with {row['learner']}"


def labels(settings: pd.DataFrame) -> list[str]:
    """Return the column `setting`: a short label that differs for each row."""
    keys = telling_keys(settings)
    return [
        ", ".join([method_of(row), *describe(row, keys)]) for row in settings.to_dict("records")
    ]


def display_names(
    settings: pd.DataFrame, given: Mapping[str, str], budgets: Sequence[str] = ()
) -> pd.DataFrame:
    """Return the `NAME_COLUMNS`, which figures and pages show.

    Args:
        settings: A row for each setting, and a column for each key.
        given: The config's `names`.
        budgets: The keys of the budget that belong to the task.
    """
    operators = {id: name_of(id, given) for id in settings["operator"].dropna().unique()}
    for id, beta in _BETA_IN_NAME.items():  # a study can replace β, and then the name would lie
        if (settings.loc[settings["operator"] == id, "beta"] != beta).any():
            operators[id] = look_up(given, id) or id
    learners = settings["learner"].map(lambda id: name_of(id, given))
    operator_names = methods = settings["operator"].map(operators).astype(object).fillna(learners)
    with_operator = settings["operator"].notna()
    if settings.loc[with_operator, "learner"].nunique() > 1:
        names_learner = with_operator & (settings["learner"] != DEFAULT.name)
        methods = methods.mask(names_learner, methods + " with " + learners)
    environments = settings["environment"].map(lambda id: name_of(id, given))
    shown = {id: task_keys(rows, budgets) for id, rows in settings.groupby("environment")}
    tasks = [
        ", ".join([name, *describe(row, shown[row["environment"]])])
        for name, row in zip(environments, settings.to_dict("records"), strict=True)
    ]
    columns = methods, operator_names, tasks, environments
    return pd.DataFrame(dict(zip(NAME_COLUMNS, columns, strict=True)))


class Appearance(NamedTuple):
    order: int
    colour: str
    marker: str
    line: str


def appearances(
    methods: Iterable[Method], order: Sequence[str] = (), colours: Mapping[str, str] | None = None
) -> dict[Method, Appearance]:
    """Give each method its appearance. A built-in operator has the same in every study.

    The user's `order` and `colours` go by operator.
    """
    methods = list(dict.fromkeys(methods))
    places = {operator: place for place, operator in enumerate(order)}
    ranked = sorted(methods, key=lambda method: places.get(method[0], len(order)))
    operators = dict.fromkeys(operator for operator, _ in methods)
    learners = list(dict.fromkeys(learner for _, learner in methods))
    slots = {name: slot for slot, name in enumerate(BUILT_IN_COLOURS) if name in operators}
    taken = set(slots.values())
    free = (slot for slot in count() if slot not in taken)
    slots |= {operator: next(free) for operator in operators if operator not in slots}
    found = {}
    for operator, learner in methods:
        lap, slot = divmod(slots[operator], len(COLOURS))
        found[operator, learner] = Appearance(
            ranked.index((operator, learner)),
            look_up(colours or {}, operator) or COLOURS[slot],
            MARKERS[(slot + lap) % len(MARKERS)],
            LINES[learners.index(learner) % len(LINES)],
        )
    return found
