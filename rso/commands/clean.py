"""`rso clean`: list the trial files that nothing needs, and delete them on request."""

import csv
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rso.commands.arguments import check_study_folder, plans, possible_files, studies_with_files
from rso.compiled import cache
from rso.errors import RsoError
from rso.storage import lock, store
from rso.storage.store import SUPERSEDED
from rso.storage.trial import Stored
from rso.storage.trial_file import TRIALS, table_path, trial_path
from rso.workflow import receipts

STUDIES = "results/studies"

_PATTERNS = {TRIALS: "*/*/*/se*[0-9].csv", SUPERSEDED: "*/*/*/se*[0-9]/*.csv"}  # seed3, or search3


class Spare(NamedTuple):
    """A trial file that nothing needs."""

    folder: str  # of its setting
    reason: str
    path: Path

    @property
    def size(self) -> int:
        return sum(
            each.stat().st_size for each in (self.path, table_path(self.path)) if each.exists()
        )

    def delete(self) -> None:
        """Delete the file and its table, and then the folders that this empties."""
        store.remove(self.path)
        with suppress(OSError):
            for folder in self.path.parents[:-2]:
                folder.rmdir()


def files_behind(tables: Iterable[Path]) -> dict[str, set[Path]]:
    """Find, by study, the trial files that some tables of scores were made from."""
    found: dict[str, set[Path]] = defaultdict(set)
    for scores in tables:
        study = scores.relative_to(STUDIES).parts[0]
        codes = {row["folder"]: row["code"] for row in _rows(scores.with_name("summary.csv"))}
        for row in _rows(scores):
            path = trial_path(row.get("trial_folder", row["folder"]), row["seed"])
            found[study].update(store.made_by(codes.get(row["folder"]), path))
        for row in _rows(scores.with_name("summary.csv")):
            searches = range(int(row.get("searches", 0)))
            found[study] |= {Path(TRIALS, row["tuning"], f"search{i}.csv") for i in searches}
    return found


def _rows(table: Path) -> Iterator[dict[str, str]]:
    if table.exists():
        with table.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)


def stored_folders() -> set[str]:
    """List the settings' folders, in lower case, as some filesystems ignore the case."""
    found = (path.relative_to(root) for root in _PATTERNS for path in Path(root).glob("*/*/*"))
    return {path.as_posix().lower() for path in found}


def spare_files(
    needed: Collection[Stored], spared_environments: Collection[str]
) -> Iterator[Spare]:
    """Find the files that hold none of the needed trials.

    The trials of `spared_environments`, which are folders in lower case, are all left alone.
    """
    folder_of = {
        path: "/".join(path.relative_to(root).parts[:3])
        for root, pattern in _PATTERNS.items()
        for path in sorted(Path(root).glob(pattern))
    }
    wanted = {Path(trial.path) for trial in needed}
    in_use = {Path(file) for each in needed if (file := store.look_for(each)[1])}
    for path, folder in folder_of.items():
        environment = folder.partition("/")[0]
        if path not in in_use and environment.lower() not in spared_environments:
            is_superseded = path in wanted or path.is_relative_to(SUPERSEDED)
            yield Spare(folder, "superseded" if is_superseded else "in no study", path)


def main(configfile: list[str], config: list[str], yes: bool, compiled: bool = False) -> int:
    if compiled:
        return _clean_compiled_code(yes)
    check_study_folder()
    given = plans(configfile, config)
    if yes:
        lock.acquire(print)
    needed: set[Stored] = set()
    spared: set[str] = set()
    stored = stored_folders()
    for plan, study in studies_with_files(given):
        try:
            needed.update(possible_files(plan, study, stored))
        except RsoError as error:  # no telling which of its files count
            spared |= (environments := plan.environment_folders(study))
            print(f"Leaving all trials on {', '.join(sorted(environments))} alone: {error}")
    groups: dict[tuple[str, str], list[Spare]] = defaultdict(list)
    for spare in _not_built_upon(list(spare_files(needed, spared))):
        groups[spare.reason, spare.folder].append(spare)
    if not groups:
        print("Every trial is needed.")
        return 0
    for (reason, folder), files in sorted(groups.items()):
        print(f"{reason:<12} {_amount(files):>26}  {folder}")
    everything = [spare for files in groups.values() for spare in files]
    total = _amount(everything)
    if yes:
        for spare in everything:
            spare.delete()
        print(f"Deleted {total}.")
    else:
        print(
            f"In all: {total}. Add --yes to delete them for good. Before you do, name each of your "
            "configs with --configfile, and see whether `rso adopt` can keep the superseded."
        )
    return 0


def _clean_compiled_code(yes: bool) -> int:
    """Show the size of the compiled code that rso keeps, and delete it on request."""
    kept = f"{_size(cache.size())} of compiled code in {cache.folder()}"
    if yes:
        cache.clear()
        print(f"Deleted {kept}.")
    else:
        print(f"There are {kept}. Add --yes to delete them. What is needed is compiled again.")
    return 0


def _not_built_upon(spares: list[Spare]) -> list[Spare]:
    """Leave out the files that a built study rests on, and say which study keeps them."""
    if not spares:
        return []
    for study, paths in sorted(files_behind(_tables_of_scores()).items()):
        if kept := [spare for spare in spares if spare.path in paths]:
            print(
                f"Keeping {_amount(kept)}: the study {study} was built from them. "
                f"To free them, build it again or delete {STUDIES}/{study}/."
            )
            spares = [spare for spare in spares if spare.path not in paths]
    return spares


def _tables_of_scores() -> Iterator[Path]:
    """Find the scores of each study's last build, whatever today's configs say."""
    for study in Path(STUDIES).glob("*/"):
        summary = receipts.lineage(f"{study}/summary.csv", Path())
        tables = study.rglob("scores.csv")
        yield from (table for table in tables if not receipts.is_left_over(str(table), summary))


def _amount(files: list[Spare]) -> str:
    trials = "1 trial" if len(files) == 1 else f"{len(files):,} trials"
    return f"{trials}, {_size(sum(spare.size for spare in files))}"


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e6 else f"{count / 1e3:.1f} kB"
