"""Functions that will be compiled, held as they were when they were fingerprinted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import isfunction
from typing import Any, Self

import numpy as np

from rso.errors import RsoError
from rso.usercode import fingerprint
from rso.usercode.functions import File, run_file, signature_of

Pick = Callable[[File], Mapping[str, Any]]  # takes what is needed from a file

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
    files: Mapping[str, str] = field(compare=False)  # all that loading it used, with fingerprints
    pieces: Sequence[str] = field(compare=False)  # a fingerprint of each function and constant
    numbers: np.ndarray = field(compare=False, repr=False)  # all that its functions reach

    @classmethod
    def load(cls, pick: Pick, path: str | None = None, folders: Sequence[str] = ()) -> Self:
        file = run_file(path, folders) if path else File.none()
        values = pick(file)
        functions = {name: value for name, value in values.items() if callable(value)}
        code = fingerprint.of_values(functions, file.watch)
        rest = fingerprint.of_values({k: v for k, v in values.items() if k not in functions})
        signatures = [_signature(each) for each in functions.values() if isfunction(each)]
        key = fingerprint.digest([code, rest, repr(signatures)])
        _held.setdefault(key, values)
        pieces, numbers = fingerprint.contents_of(values if path else {}, file.watch)
        files = fingerprint.of_files(file.watch)
        return cls(code, key, path, pick, folders, files, pieces, numbers)

    @property
    def values(self) -> Mapping[str, Any]:
        """What was picked from the file. In another process, the file is run again for it."""
        if self.key not in _held and (again := self._again()) != self:
            if not self._differs_only_by_rounding(again):
                raise RsoError("its code was edited during this run. Run again.")
            _held[self.key] = _held[again.key]
        return _held[self.key]

    def _differs_only_by_rounding(self, other: Self) -> bool:
        """Another CPU gives other last digits for a constant such as `np.exp(0.3)`."""
        if other.files != self.files or other.numbers.shape != self.numbers.shape:
            return False
        return np.allclose(other.numbers, self.numbers, rtol=1e-5, atol=1e-12, equal_nan=True)

    def check_that_it_repeats(self) -> None:
        if self.path and self not in _repeating and self._again() != self._again():
            raise RsoError(
                "its constants differ each time that its file loads. "
                "If it draws them at random, give that generator a seed."
            )
        _repeating.add(self)

    def _again(self) -> Self:
        return self.load(self.pick, self.path, self.folders)


def _signature(function: Callable[..., Any]) -> list[tuple[Any, bool]]:
    """Give each argument's default, and whether it is marked as a whole number."""
    arguments = signature_of(function, follow_wrapped=False).parameters.values()
    return [(each.default, each.annotation in (int, "int")) for each in arguments]


_repeating: set[PlainCode] = set()
