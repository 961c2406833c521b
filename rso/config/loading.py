"""Combine the config files and the command line, and catch what YAML lets through silently."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from rso.config.model import Config, validate
from rso.config.values import as_word
from rso.errors import RsoError

_COUNTS = {"train_episodes", "test_episodes", "max_steps", "seeds", "bins"}


def load(
    defaults: Mapping[str, Any], overrides: Mapping[str, Any], files: Iterable[Path]
) -> Config:
    """Validate the `defaults` under the command line's `overrides`. Both come from `files`.

    Snakemake would merge mappings key by key. But a study that names its own operator or
    learner is whole, and must not inherit from one that happens to have the same name.
    """
    for file in files:
        if Path(file).suffix != ".json":
            _check_text(yaml.compose(Path(file).read_bytes(), yaml.SafeLoader), Path(file).name)
    raw = {as_word(key): value for key, value in defaults.items()}
    for key, value in overrides.items():
        section, base = as_word(key), raw.get(as_word(key))
        if section in ("studies", "operators") and isinstance(value or {}, dict):
            value = {**(base or {}), **_over(base or {}, value or {})}
        raw[section] = value
    return validate(raw)


def _over(base: Mapping[str, Any], entries: Mapping[str, Any]) -> dict[str, Any]:
    def adjusts(name: str, entry: Any) -> bool:
        whole = {"operator", "learner", "target", "best_of", "closest_of"}
        return name in base and isinstance(entry, dict) and whole.isdisjoint(map(as_word, entry))

    return {
        name: {**base[name], **entry} if adjusts(name, entry) else entry
        for name, entry in entries.items()
    }


def _check_text(node: yaml.Node | None, file: str, key: str = "") -> None:
    if isinstance(node, yaml.MappingNode):
        seen = set()
        for name, value in node.value:
            if (word := as_word(name.value)) in seen:
                line = name.start_mark.line + 1
                raise RsoError(f"{file}, line {line}: {name.value} is given twice; keep one")
            seen.add(word)
            _check_text(value, file, word)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_text(item, file, key)
    elif node and key in _COUNTS and re.fullmatch(r"0\d+|\d+\.000|\d+(:\d+)+", node.value):
        # YAML reads 010 as 8, 10.000 as 10, and 1:20 as 80.
        raise RsoError(
            f"{file}, line {node.start_mark.line + 1}: {key} = {node.value} is ambiguous; "
            "write plain digits, with no leading zero or separator"
        )
