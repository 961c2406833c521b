"""Tell which pieces of a trial's code have been edited since it ran.

Trials that have lost the same piece were reached by the same edit.
"""

from collections.abc import Mapping
from functools import lru_cache

from rso.learners.setting import Setting
from rso.storage.trial import code_of
from rso.storage.trial_file import Record
from rso.usercode.fingerprint import digest, is_current


@lru_cache(maxsize=64)  # each trial's file has them
def pieces_of(setting: Setting) -> list[str]:
    """Fingerprint each piece of a setting's code, as finely as it is known."""
    environment, operator = setting.task.loaded, setting.operator
    pieces = {digest([environment.id, environment.fingerprint])}
    if isinstance(environment.files, Mapping):
        pieces.update(map(digest, environment.files.items()))
    if operator:
        pieces.add(digest([operator.target, operator.code.fingerprint]))
        pieces.update(operator.code.pieces)
    return sorted(pieces)


def edited_since(record: Record, setting: Setting) -> set[str]:
    """Give the pieces that a record was made or adopted with, and that today's code lacks."""
    code, then = code_of(setting), set()
    for version in (record, *record["adopted"]):
        then.update(version.get("pieces", []))
        if version["code"] != code:  # all that release 2.0 tells
            then.add(digest([version["code"], code]))
        then.update(digest(file) for file in version["read_later"].items() if not is_current(*file))
    return then - set(pieces_of(setting))
