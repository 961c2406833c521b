"""Whether an output is up to date, judged by content and never by dates.

A job that ends leaves a receipt: a fingerprint of what it was made from, and one of each output.
Receipts lie in `results/`, so that they are copied with it.
"""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from rso.project import WORKFLOW
from rso.usercode.fingerprint import digest, of_hash
from rso.usercode.isolation import PACKAGE, hash_of

RECEIPTS = "results/.receipts"


@cache
def all_code() -> str:
    """Every byte of rso and its rules. Analysis is cheap, so any edit may repeat it."""
    files = [
        *PACKAGE.rglob("*.py"),
        *PACKAGE.rglob("*.jinja"),
        *Path(WORKFLOW).parent.rglob("*.smk"),
    ]
    return digest(sorted(path.read_bytes() for path in files))


def contents(paths: Iterable[str]) -> list[str]:
    return [of_hash(hash_of(path)) for path in paths]


def is_up_to_date(outputs: Sequence[str], made_from: Iterable[str]) -> bool:
    path = _receipt_of(outputs)
    return path.exists() and path.read_bytes() == _receipt(outputs, made_from)


def write(outputs: Sequence[str], made_from: Iterable[str]) -> None:
    path = _receipt_of(outputs)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_receipt(outputs, made_from))


def _receipt(outputs: Sequence[str], made_from: Iterable[str]) -> bytes:
    made = dict(zip(outputs, contents(outputs), strict=True))
    return json.dumps({"made_from": digest([all_code(), *made_from]), "outputs": made}).encode()


def _receipt_of(outputs: Sequence[str]) -> Path:
    return Path(RECEIPTS, outputs[0].removeprefix("results/") + ".json")
