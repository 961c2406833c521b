"""Short names for the settings of a study."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from rso.config.values import text_of

SEARCHED = ["epsilon", "epsilon_decay", "alpha", "alpha_decay", "gamma"]
SYMBOLS = {
    "alpha": "α",
    "alpha_decay": "α decay",
    "beta": "β",
    "epsilon": "ε",
    "epsilon_decay": "ε decay",
    "gamma": "γ",
}


def telling_keys(settings: pd.DataFrame) -> list[str]:
    """The columns, from left to right, that tell apart more settings of one method."""

    def kinds(keys: list[str]) -> int:
        return settings.groupby(["learner", "operator", *keys], dropna=False).ngroups

    keys = ["environment"] if settings["environment"].nunique() > 1 else []
    for key in settings.columns:
        if kinds([*keys, key]) > kinds(keys):
            keys.append(key)
    return keys


def describe(row: Mapping[str, Any], keys: Sequence[str]) -> list[str]:
    parts = []
    for key in keys:
        if not pd.isna(value := row[key]):
            text = text_of(value) if isinstance(value, float) else str(value)
            parts.append(text if key == "environment" else f"{SYMBOLS.get(key, key)} = {text}")
    return parts


def method_of(row: Mapping[str, Any]) -> str:
    return row["learner"] if pd.isna(row["operator"]) else row["operator"]


def labels(settings: pd.DataFrame) -> list[str]:
    keys = telling_keys(settings)
    return [
        ", ".join([method_of(row), *describe(row, keys)]) for row in settings.to_dict("records")
    ]


def listing(words: Sequence[str], none: str = "none") -> str:
    """a, b and c."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or none
