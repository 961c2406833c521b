"""Short names for the settings of a study."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from rso.environments.task import Task
from rso.keys import text_of
from rso.learners.catalog import DEFAULT
from rso.learners.tabular import SWITCHES

SEARCHED = ["epsilon", "epsilon_decay", "alpha", "alpha_decay", "gamma"]
OF_A_TASK = set(Task.declared()) - {"bounds"}
ARROWS = {"lower": "↓", "higher": "↑"}  # by `better`
SYMBOLS = {
    "alpha": "α",
    "alpha_decay": "α decay",
    "beta": "β",
    "epsilon": "ε",
    "epsilon_decay": "ε decay",
    "gamma": "γ",
    "lambda": "λ",
}
_SET_BY = {  # unless a study gives them
    **dict.fromkeys(SWITCHES, ("protocol",)),
    "learning_starts": ("train_steps", "train_episodes"),
}


def telling_keys(settings: pd.DataFrame) -> list[str]:
    """The columns, from left to right, that tell apart more settings of one method."""

    def kinds(keys: list[str]) -> int:
        return settings.groupby(["learner", "operator", *keys], dropna=False).ngroups

    keys = ["environment"] if settings["environment"].nunique() > 1 else []
    by_environment = settings.groupby("environment")
    for key in settings.columns.drop(["learner", "operator"]):
        sets_the_task = key in OF_A_TASK and by_environment[key].nunique(dropna=False).max() > 1
        if sets_the_task or kinds([*keys, key]) > kinds(keys):
            keys.append(key)
    return keys


def swept_keys(summary: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """List the keys that vary among the settings of one method on one task."""
    entries = summary.groupby(["task", "method"])
    counts = entries[list(keys)].nunique().max()
    swept = [key for key in keys if counts[key] > 1]
    return [key for key in swept if not _follows_from_another(summary, key, swept)]


def _follows_from_another(summary: pd.DataFrame, key: str, swept: Sequence[str]) -> bool:
    sources = [source for source in _SET_BY.get(key, ()) if source in swept]
    return bool(sources) and summary.groupby(["task", "method", *sources])[key].nunique().max() < 2


def describe(row: Mapping[str, Any], keys: Sequence[str]) -> list[str]:
    parts = []
    for key in keys:
        if not pd.isna(value := row[key]):
            text = text_of(value) if isinstance(value, float) else str(value)
            parts.append(text if key == "environment" else f"{SYMBOLS.get(key, key)} = {text}")
    return parts


def is_plain_mountain_car(row: Mapping[str, Any]) -> bool:
    """Whether the yardsticks hold for a setting. They do under noise that only misleads."""
    changes = [row.get(key) for key in ("physics", "reset_options", "sticky_actions")]
    plain = ("MountainCar-v0", "{}", "steps")
    same = (row["environment"], row["environment_kwargs"], row["scored_by"]) == plain
    return same and all(pd.isna(change) or not change for change in changes)


def method_of(row: Mapping[str, Any]) -> str:
    if pd.isna(row["operator"]):
        return row["learner"]
    if row["learner"] == DEFAULT.name:
        return row["operator"]
    return f"{row['operator']} with {row['learner']}"


def labels(settings: pd.DataFrame) -> list[str]:
    keys = telling_keys(settings)
    return [
        ", ".join([method_of(row), *describe(row, keys)]) for row in settings.to_dict("records")
    ]
