"""`rso schema`: the config's JSON schema, and the tables of keys in config/README.md."""

import json
from collections.abc import Iterator
from typing import Any

from rso.environments.task import Task
from rso.keys import Part, text_of, text_of_sizes
from rso.learners.learner import Budget
from rso.learners.setting import LEARNERS
from rso.operators.operator import Operator
from rso.papers.config import Config, Study
from rso.studies.grid import KEYS, Choice, meaning


def main(markdown: bool) -> int:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(tables() if markdown else json.dumps(dialect | Config.model_json_schema(), indent=2))
    return 0


def tables() -> str:
    own = {key: field for key, field in Study.model_fields.items() if key not in KEYS}
    sections = {
        "The task": _rows(Task),
        "The learner and the operator": [*_rows(Choice), *_rows(Operator)],
        "The budget": _rows(Budget),
        "Seeds, variants and follow-ups": (
            [f"`{key}`", _shown(field.default), field.description] for key, field in own.items()
        ),
    }
    text = [_table(title, ["Key", "Default", "Meaning"], rows) for title, rows in sections.items()]
    text.insert(
        2, _table("Keys of the learners", ["Key", "For", "Default", "Meaning"], _learners())
    )
    return "\n\n".join(text)


def _rows(part: type[Part]) -> Iterator[list[Any]]:
    for key, field in part.declared().items():
        own = [f"{name} {_shown(x.budget[key])}" for name, x in LEARNERS.items() if key in x.budget]
        yield [f"`{key}`", "; ".join(filter(None, [_shown(field.default), *own])), meaning(key)]


def _learners() -> Iterator[list[Any]]:
    """List the learners' keys, those that most learners have first."""
    for key, declared in sorted(KEYS.items(), key=lambda item: -len(item[1].fields)):
        fields = {name: declared.fields[x] for name, x in LEARNERS.items() if x in declared.fields}
        defaults = {name: _shown(field.default) for name, field in fields.items()}
        if not fields:
            continue
        usual = next(filter(None, defaults.values()), "")
        others = [f"{name} {each}" for name, each in defaults.items() if each and each != usual]
        users = "all" if len(fields) == len(LEARNERS) else ", ".join(fields)
        yield [f"`{key}`", users, "; ".join([usual, *others]), meaning(key)]


def _shown(default: Any) -> str:
    if isinstance(default, bool | str):
        return f"`{json.dumps(default).strip(chr(34))}`"
    if isinstance(default, int | float):
        return text_of(default)
    return str(text_of_sizes(default)) if default else ""


def _table(title: str, header: list[str], rows: Any) -> str:
    lines = (f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
    return "\n".join([f"### {title}", "", *lines])
