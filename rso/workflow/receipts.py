"""Whether an output is up to date, judged by content and never by dates.

A job that ends leaves a receipt: a fingerprint of all that it was made from, and one of each
result that it read or wrote. Receipts lie in `results/`, so that they are copied with it.

For `rso.load`, a run also notes the sources of each study. Those notes lie outside `results/`,
since they speak of this study folder alone.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from rso.learners.setting import Setting
from rso.project import SHIPPED, WORKFLOW
from rso.storage.lock import SCRATCH
from rso.usercode.fingerprint import as_it_is, digest, is_current, of_hash
from rso.usercode.isolation import PACKAGE, hash_of, shown

RECEIPTS = "results/.receipts"
_RESULTS = "results/"

_NOTES = f"{SCRATCH}/sources"
_IN_RSO = "<rso>/"  # begins the name of a config that ships with rso


@cache
def all_code() -> str:
    """Fingerprint every byte of rso and its rules. Analysis is cheap, so any edit may repeat it."""
    files = [
        *PACKAGE.rglob("*.py"),
        *PACKAGE.rglob("*.jinja"),
        *Path(WORKFLOW).parent.rglob("*.smk"),
    ]
    return digest(sorted(path.read_bytes() for path in files))


def contents(paths: Iterable[str]) -> list[str]:
    """Fingerprint a job's input files. A result is named too, so that `lineage` can follow it."""
    return [
        f"{path} {_content(path)}" if path.startswith(_RESULTS) else _content(path)
        for path in paths
    ]


def lineage(result: str, root: Path) -> dict[str, str]:
    """Fingerprint a result, and every result that was read or written on the way to it."""
    found = {result: _content(root / result)}
    waiting = [result]
    while waiting:
        path = waiting.pop()
        for file in (root / _receipt_of([path])).parent.glob("*.json"):
            with suppress(ValueError):  # a receipt that a killed run cut short
                receipt = json.loads(file.read_bytes())
                if receipt["outputs"].get(path) == found[path]:
                    inputs = receipt.get("inputs", {})
                    waiting += inputs.keys() - found.keys()
                    found = receipt["outputs"] | inputs | found
    return found


def is_left_over(result: str, summary: Mapping[str, str], root: Path = Path()) -> bool:
    """Tell whether a study's file stems from another build than its summary.

    It does if it rests on other contents than the summary's lineage has, or on a summary that is
    not in it.
    """
    if len(summary) == 1:  # the receipts were not copied, so there is no telling
        return False
    return any(
        summary.get(path, None if path.endswith("/summary.csv") else content) != content
        for path, content in lineage(result, root).items()
    )


def _content(path: str | Path) -> str:
    return of_hash(hash_of(str(path)))


def is_up_to_date(outputs: Sequence[str], made_from: Iterable[str]) -> bool:
    path = _receipt_of(outputs)
    return path.exists() and path.read_bytes() == _receipt(outputs, made_from)


def write(outputs: Sequence[str], made_from: Iterable[str]) -> None:
    path = _receipt_of(outputs)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(_receipt(outputs, made_from))


def _receipt(outputs: Sequence[str], made_from: Iterable[str]) -> bytes:
    made_from = list(made_from)
    receipt = {
        "made_from": digest([all_code(), *made_from]),
        "inputs": dict(each.rsplit(" ", 1) for each in made_from if each.startswith(_RESULTS)),
        "outputs": {path: _content(path) for path in outputs},
    }
    return json.dumps(receipt).encode()


def _receipt_of(outputs: Sequence[str]) -> Path:
    return Path(RECEIPTS, outputs[0].removeprefix(_RESULTS) + ".json")


class Sources:
    """The config files of a run, and rso itself, as they were when it began."""

    def __init__(self, configs: Iterable[str | Path]) -> None:
        names = [*map(_name_of, configs), "<package rso>"]
        self._shared = {name: as_it_is(_located(name)) for name in names}
        self._noted: set[str] = set()

    def note(self, study: str, settings: Iterable[Setting]) -> None:
        """Write down what a study's summary is up to date with."""
        if study in self._noted:
            return
        self._noted.add(study)
        sources = dict(self._shared)
        for setting in settings:
            if isinstance(files := setting.task.loaded.files, Mapping):
                sources |= files
            if setting.operator:
                sources |= setting.operator.code.files
        Path(_NOTES).mkdir(exist_ok=True)
        Path(_NOTES, f"{study}.json").write_text(json.dumps(sources))


def changed(study: str, root: Path) -> list[str]:
    """Name the sources that have changed since a study was last built in the folder `root`."""
    try:
        sources = json.loads((root / _NOTES / f"{study}.json").read_text())
    except (OSError, ValueError):  # it was built elsewhere, or the run was killed
        return []
    return [name for name, then in sources.items() if not is_current(_located(name), then, root)]


def _name_of(config: str | Path) -> str:
    """Name a config so that it is found again after the study folder has moved."""
    path = Path(config).resolve()
    if path.parent == SHIPPED / "config" and not path.is_relative_to(Path.cwd()):
        return f"{_IN_RSO}{path.relative_to(SHIPPED)}"
    return shown(str(path))


def _located(name: str) -> str:
    return str(SHIPPED / name.removeprefix(_IN_RSO)) if name.startswith(_IN_RSO) else name
