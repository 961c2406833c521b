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
    keys, groups = ["learner", "operator"], 0
    for key in [None, *settings.columns]:
        found = settings.groupby([*keys, key] if key else keys, dropna=False).ngroups
        if key and found > groups:
            keys.append(key)
        groups = found
    several = settings["environment"].nunique() > 1
    return ["environment"] * several + [key for key in keys[2:] if key != "environment"]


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
