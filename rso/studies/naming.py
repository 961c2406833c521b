"""The names that people say, and how a config's own names find what they are about."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from rso.keys import as_word

T = TypeVar("T")

NAMES = {
    "bellman": "Bellman",
    "consistent": "Consistent Bellman",
    "rso": "RSO",
    "rso_stochastic": "RSO (random β)",
    "rso_deterministic": "RSO (β = 1)",
    "advantage": "Advantage learning",
    "persistent_advantage": "Persistent advantage",
    "clipped_advantage": "Clipped advantage",
    "munchausen": "Munchausen",
    "mellowmax": "Mellowmax",
    "sarsa": "SARSA",
    "expected_sarsa": "Expected SARSA",
    "placebo": "Placebo",
    "q_learning": "a table",
    "tile_coding": "tiles",
    "dqn": "DQN",
    "reinforce": "REINFORCE",
}


def plain_name(id: str) -> str:
    """Name an environment without the module or the folder that holds it."""
    return id.rpartition(":")[2].rpartition("/")[2]


def look_up(entries: Mapping[str, T], id: str) -> T | None:
    wanted = as_word(plain_name(id))
    return next((each for key, each in entries.items() if as_word(plain_name(key)) == wanted), None)


def name_of(id: str, given: Mapping[str, str] | None = None) -> str:
    return look_up(given or {}, id) or NAMES.get(id, id)


def clash(ids: Iterable[str], given: Mapping[str, str]) -> str | None:
    """Say what is wrong, if two operators or tasks would be shown under one name."""
    seen: dict[str, str] = {}
    for id in ids:
        if (other := seen.setdefault(name_of(id, given), id)) != id:
            return f"names: {other} and {id} would have the same name"
    return None
