"""How a config's `names` and `reference_scores` find what they are about."""

from collections.abc import Mapping
from typing import TypeVar

from rso.keys import as_word

T = TypeVar("T")


def plain_name(id: str) -> str:
    """An environment without the module or the folder that holds it."""
    return id.rpartition(":")[2].rpartition("/")[2]


def look_up(entries: Mapping[str, T], id: str) -> T | None:
    wanted = as_word(plain_name(id))
    return next((each for key, each in entries.items() if as_word(plain_name(key)) == wanted), None)
