"""Functions that will be compiled, held as they were when they were fingerprinted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from rso.errors import RsoError
from rso.usercode import fingerprint
from rso.usercode.functions import File, run_file

Pick = Callable[[File], Mapping[str, Any]]  # takes what is needed from a file

_SIGNATURE = ("__defaults__", "__kwdefaults__", "__annotations__")
_held: dict[str, Mapping[str, Any]] = {}


@dataclass(frozen=True)
class PlainCode:
    """In this process, trials run what was loaded, whatever happens to the file afterwards.

    It can be sent to another process, which runs the file again and refuses it if it differs.
    """

    fingerprint: str  # of its functions, without their defaults
    key: str  # of all that it holds
    path: str | None  # None for code that is at hand, as rso's own is
    pick: Pick = field(compare=False)
    folders: Sequence[str] = field(compare=False)
    files: Sequence[str] = field(compare=False)  # all that loading it ran or read

    @classmethod
    def load(cls, pick: Pick, path: str | None = None, folders: Sequence[str] = ()) -> Self:
        file = run_file(path, folders) if path else File.none()
        values = pick(file)
        functions = {name: value for name, value in values.items() if callable(value)}
        code = fingerprint.of_values(functions, file.watch)
        rest = fingerprint.of_values({k: v for k, v in values.items() if k not in functions})
        signatures = [getattr(value, name, 0) for value in values.values() for name in _SIGNATURE]
        key = fingerprint.digest([code, rest, repr(signatures)])
        _held.setdefault(key, values)
        return cls(code, key, path, pick, folders, list(fingerprint.of_files(file.watch)))

    @property
    def values(self) -> Mapping[str, Any]:
        if self.key not in _held and self._again() != self:
            raise RsoError("its code was edited during this run. Run again.")
        return _held[self.key]

    def check_that_it_repeats(self) -> None:
        if self.path and self not in _repeating and self._again() != self._again():
            raise RsoError(
                "its constants differ each time that its file loads. "
                "If it draws them at random, give that generator a seed."
            )
        _repeating.add(self)

    def _again(self) -> Self:
        return self.load(self.pick, self.path, self.folders)


_repeating: set[PlainCode] = set()
