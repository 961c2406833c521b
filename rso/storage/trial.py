"""A trial: a setting, a seed, and the code that runs them."""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

from rso.learners.setting import Setting
from rso.storage import computation
from rso.storage.trial_file import TRIALS, Record
from rso.usercode import fingerprint


@dataclass(frozen=True)
class Trial:
    setting: Setting = field(compare=False, repr=False)
    folder: str
    seed: int
    code: str  # the fingerprint of the code that runs it

    @classmethod
    def of(cls, setting: Setting, seed: int) -> Self:
        return cls(setting, setting.folder, seed, code_of(setting))

    @property
    def path(self) -> str:
        return f"{TRIALS}/{self.folder}/seed{self.seed}.csv"

    @property
    def files(self) -> list[str]:
        """The users' files that were run or read to load its operator and environment."""
        operator, environment = self.setting.operator, self.setting.task.loaded
        return sorted({*(operator.code.files if operator else ()), *environment.files})

    def has_setting_of(self, record: Record) -> bool:
        return (record["seed"], record["setting"]) == (self.seed, self.setting.identity)

    def is_described_by(self, record: Record) -> bool:
        """Whether a record is this trial's, made by today's code or adopted for it."""
        return self.has_setting_of(record) and any(
            made["code"] == self.code
            and all(_is_current(*file) for file in made["read_later"].items())
            for made in [record, *record["adopted"]]
        )


def code_of(setting: Setting) -> str:
    """Fingerprint the code behind a setting: rso's own, its environment's and its operator's."""
    operator = setting.operator.code.fingerprint if setting.operator else ""
    return _joined(own_code_of(setting), setting.task.loaded.fingerprint, operator)


def own_code_of(setting: Setting) -> str:
    """Fingerprint the part of rso that computes a setting's trials."""
    parts = setting.learner, setting.task.loaded
    return computation.fingerprint(*(type(part).__module__ for part in parts))


@cache
def _joined(*fingerprints: str) -> str:
    return fingerprint.digest(fingerprints)


def _is_current(path: str, expected: str) -> bool:
    stat = Path(path).stat() if Path(path).exists() else None
    return _compared(path, expected, stat and (stat.st_ino, stat.st_size, stat.st_ctime_ns))


@cache
def _compared(path: str, expected: str, stat: object) -> bool:
    """Many trials name one file, so it is hashed again only when it was touched."""
    return fingerprint.is_current(path, expected)
