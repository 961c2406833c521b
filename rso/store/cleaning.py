"""`rso clean`: find the trial files that nothing needs."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rso.store import shelf
from rso.store.shelf import SHELF
from rso.store.trial import Trial
from rso.store.trial_file import TRIALS, table_path

STUDIES = "results/studies"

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


def files_of_built_studies() -> dict[str, set[Path]]:
    """Find the trial files that each built study was made from, whatever today's configs say."""
    found: dict[str, set[Path]] = defaultdict(set)
    for scores in Path(STUDIES).rglob("scores.csv"):
        study = scores.relative_to(STUDIES).parts[0]
        codes = {row["folder"]: row["code"] for row in _rows(scores.with_name("summary.csv"))}
        for row in _rows(scores):
            path = f"{TRIALS}/{row['folder']}/seed{row['seed']}.csv"
            found[study].update(shelf.made_by(codes.get(row["folder"]), path))
    return found


def _rows(table: Path) -> Iterator[dict[str, str]]:
    if table.exists():
        with table.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def spare_files(needed: Iterable[Trial], spared_environments: Collection[str]) -> Iterator[Spare]:
    """Find the files that hold none of the needed trials.

    The trials of `spared_environments`, which are folders in lower case, are all left alone.
    """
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
