"""`rso clean`: find the trial files that nothing needs."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rso.store import shelf
from rso.store.shelf import SHELF
from rso.store.trial import Trial
from rso.store.trial_file import TRIALS, table_path

_PATTERNS = {TRIALS: "*/*/*/seed[0-9]*.csv", SHELF: "*/*/*/seed*/*.csv"}


class Spare(NamedTuple):
    folder: str  # of its setting
    reason: str
    path: Path

    @property
    def size(self) -> int:
        return sum(
            each.stat().st_size for each in (self.path, table_path(self.path)) if each.exists()
        )

    def delete(self) -> None:
        shelf.remove(self.path)
        with suppress(OSError):  # the folders that this empties
            for folder in self.path.parents[:-2]:
                folder.rmdir()


def spare_files(needed: Iterable[Trial], spared_environments: Collection[str]) -> Iterator[Spare]:
    """The trials of `spared_environments`, which are folders in lower case, are all left alone."""
    needed = list(needed)
    wanted = {trial.path for trial in needed}
    in_use = {shelf.look_for(trial)[1] for trial in needed}
    for root, pattern in _PATTERNS.items():
        for path in sorted(Path(root).glob(pattern)):
            environment, method, name = path.relative_to(root).parts[:3]
            if path not in in_use and environment.lower() not in spared_environments:
                superseded = root == SHELF or str(path) in wanted
                reason = "superseded" if superseded else "in no study"
                yield Spare(f"{environment}/{method}/{name}", reason, path)
