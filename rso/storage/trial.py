"""A trial: a setting, a seed, and the fingerprint of the code that runs them.

The engine is the part of rso that computes trials.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Self

from rso.compiled.cache import cached
from rso.learners.setting import Setting
from rso.storage.trial_file import Record, has_episodes, trial_path
from rso.usercode import fingerprint
from rso.usercode.fingerprint import digest, of_source
from rso.usercode.isolation import PACKAGE

_ENGINE = ("math.py", "keys.py", "compiled", "environments", "operators", "learners")
# Built-in operators and environments are fingerprinted one by one, like a user's.
_APART = ("operators/rules.py", "operators/catalog.py", "environments/built_in")


@dataclass(frozen=True, slots=True)
class Stored(ABC):
    """What has a file of its own below results/trials: a trial, or a whole search."""

    setting: Setting = field(compare=False, repr=False)
    folder: str
    code: str  # the fingerprint of the code that runs it
    seed: int

    @property
    @abstractmethod
    def path(self) -> str: ...

    @property
    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """What its record holds as `setting`."""

    @property
    def count_trials(self) -> int:
        return 1

    @property
    def settings(self) -> Sequence[Setting]:
        """Settings that stand for all that it runs."""
        return [self.setting]

    @abstractmethod
    def holds_all_wanted(self, record: Record) -> bool: ...

    @abstractmethod
    def joined(self, other: Self) -> Self:
        """Return what two studies want of one file together."""

    @property
    def files(self) -> list[str]:
        """The users' files that were run or read to load its operator and environment."""
        operator, environment = self.setting.operator, self.setting.task.loaded
        return sorted({*(operator.code.files if operator else ()), *environment.files})

    def has_setting_of(self, record: Record) -> bool:
        return (record["seed"], record["setting"]) == (self.seed, self.identity)

    def is_described_by(self, record: Record) -> bool:
        """Tell whether a record is this one's, made by today's code or adopted for it."""
        return self.has_setting_of(record) and any(
            code == self.code and all(map(_is_current, files, files.values()))
            for code, files in makers_of(record)
        )

    def is_served_by(self, record: Record) -> bool:
        return self.is_described_by(record) and self.holds_all_wanted(record)


@dataclass(frozen=True, slots=True)
class Trial(Stored):
    """A setting on one seed. Its file always gives its measures, and may hold its episodes."""

    is_short: bool = False  # it can do without its episodes

    @classmethod
    def of(cls, setting: Setting, seed: int, is_short: bool = False) -> Self:
        return cls(setting, setting.folder, code_of(setting), seed, is_short)

    @property
    def path(self) -> str:
        return trial_path(self.folder, self.seed)

    @property
    def identity(self) -> dict[str, Any]:
        return self.setting.identity

    def holds_all_wanted(self, record: Record) -> bool:
        return self.is_short or has_episodes(record)

    def joined(self, other: Self) -> Self:
        return other if self.is_short else self


def makers_of(record: Record) -> list[tuple[str, dict[str, str]]]:
    """List the code that a file was made by or adopted for, each with the files it read later."""
    return [(made["code"], made["read_later"]) for made in (record, *record["adopted"])]


def code_of(setting: Setting) -> str:
    """Fingerprint the code behind a setting: the engine's, its environment's and its operator's."""
    return _joined(engine_fingerprint(), *parts_of(setting).values())


def parts_of(setting: Setting) -> dict[str, str]:
    """Fingerprint a setting's environment and its operator."""
    operator = setting.operator.code.fingerprint if setting.operator else ""
    return {"environment": setting.task.loaded.fingerprint, "operator": operator}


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


def engine_files(package: Path = PACKAGE) -> list[Path]:
    names = (path.relative_to(package).as_posix() for path in sorted(package.rglob("*.py")))
    return [package / n for n in names if n.startswith(_ENGINE) and not n.startswith(_APART)]


@cache
def engine_fingerprint(package: Path = PACKAGE) -> str:
    """Fingerprint the engine's source, without its comments and docstrings."""
    sources = [path.read_bytes() for path in engine_files(package)]
    return cached(lambda: digest(map(of_source, sources)), "the engine", *sources)
