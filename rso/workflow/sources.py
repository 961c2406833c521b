"""Note the files that each study was last built from, so that `rso.load` can tell what changed.

The notes lie outside `results/`, since they speak of this study folder alone.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from rso.learners.setting import Setting
from rso.storage.lock import SCRATCH
from rso.usercode.fingerprint import as_it_is, is_current
from rso.usercode.isolation import shown

_NOTES = f"{SCRATCH}/sources"


class Sources:
    """The config files of a run, and rso itself, as they were when it began."""

    def __init__(self, configs: Iterable[str | Path]) -> None:
        names = [shown(str(Path(file).resolve())) for file in configs]
        self._shared = {name: as_it_is(name) for name in [*names, "<package rso>"]}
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
    return [name for name, then in sources.items() if not is_current(name, then, root)]
