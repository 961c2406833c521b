"""`rso compare`: write the config that tunes and judges an operator, and run it."""

import itertools
import sys
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from rso import project
from rso.api.draft import Draft
from rso.commands import run
from rso.commands.arguments import assignments
from rso.errors import RsoError
from rso.keys import as_number
from rso.workflow.config_files import default_layer

_HEADER = "# From `rso compare`, which leaves this file alone once you edit it (checksum {:08x}).\n"


def main(
    operator: str,
    ranges: list[str],
    params: list[str],
    versus: list[str],
    environment: list[str],
    learner: str | None,
    tune: list[str],
    **options: Any,
) -> int:
    fixed, searched = assignments(params), dict(map(_range, ranges))
    for name in fixed.keys() & searched.keys():
        raise RsoError(f"{name} has both a range and a fixed value; give it one")
    lists = {"versus": versus, "environment": environment, "tune": tune}
    keys = {key: _one_or_list(values) for key, values in lists.items() if values}
    keys |= {"learner": learner} if learner else {}
    draft = Draft.of(operator, keys, fixed | searched)

    if not any(map(Path.exists, map(Path, ["Snakefile", "workflow/Snakefile"]))):
        project.init(Path())
    path = _write(draft)
    print(f"Wrote {path}. To go on from there, edit it and use `rso run {path}`.", file=sys.stderr)
    return run.main(path, remarks=draft.remarks, **options)


def _range(entry: str) -> tuple[str, dict[str, Any]]:
    name, _, ends = entry.partition("=")
    numbers = ends.lower().removesuffix(":log")
    try:
        low, high = map(as_number, numbers.split(":"))
    except ValueError:
        raise RsoError(f"write --range {entry} as NAME=MIN:MAX, or NAME=MIN:MAX:log") from None
    low, high = (int(end) if end % 1 == 0 else end for end in (low, high))
    return name.strip(), {"min": low, "max": high} | (
        {"log": True} if len(numbers) < len(ends) else {}
    )


def _one_or_list(entries: Iterable[str]) -> Any:
    words = [word.strip() for entry in entries for word in entry.split(",") if word.strip()]
    values = [int(word) if word.isdecimal() else word for word in words]
    return values[0] if len(values) == 1 else values


def _write(draft: Draft) -> Path:
    """Write the config to a file that is new, or that is still as this command wrote it."""
    taken = default_layer().keys["studies"]
    numbered = (f"{draft.name}-{number}" for number in itertools.count(2))
    for name in itertools.chain([draft.name], numbered):
        if name not in taken and _may_replace(path := Path(f"{name}.yaml")):
            break
    config = draft.config(study=name)
    body = yaml.safe_dump(config, sort_keys=False, default_flow_style=None, width=100).encode()
    try:
        path.write_bytes(_with_header(body))
    except OSError as error:
        raise RsoError(f"cannot write {path}: {error.strerror}") from None
    return path


def _with_header(body: bytes) -> bytes:
    return _HEADER.format(zlib.crc32(body)).encode() + body


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return not path.exists()
    return (content := path.read_bytes()) == _with_header(content.partition(b"\n")[2])
