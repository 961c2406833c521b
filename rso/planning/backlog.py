"""The trials that this run must compute, and the jobs that will compute them.

A finished trial is recognised from its own file, so it needs no job and no record elsewhere.
That is why results can be copied between machines, and packed or not, and still count.
"""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from rso.planning import cost
from rso.planning.plan import Plan
from rso.storage import Trial, is_finished

SCRATCH = ".snakemake/rso"
_SECONDS_PER_PACK = 1800  # long trials spread over more jobs


@dataclass
class Backlog:
    plan: Plan
    trials_per_job: int
    redo: bool  # whether finished trials were asked for again
    _finished: set[str] = field(default_factory=set)
    _missing: dict[str, Trial] = field(default_factory=dict)
    _place: dict[str, int] = field(default_factory=dict)
    _pack_of: dict[str, str] = field(default_factory=dict)

    def files_for(self, study: str) -> list[str]:
        """What must be built before a study's trials are all there: trial files, or packs."""
        trials = [trial for group in self.plan.trials(study) for trial in group]
        missing = [trial for trial in trials if self.is_missing(trial)]
        if self.trials_per_job == 1:
            self._place = dict.fromkeys((t.path for t in missing), len(self._place)) | self._place
            return [trial.path for trial in missing]
        unpacked = {trial.path: trial for trial in missing if trial.path not in self._pack_of}
        for pack in self._packs(list(unpacked.values())):
            stem = f"{self._scratch.name}/{len(self._pack_of)}"
            Path(f"{stem}.pack").write_bytes(pickle.dumps(pack))
            self._pack_of |= {trial.path: f"{_relative(stem)}.done" for trial in pack}
        return list(dict.fromkeys(self._pack_of[trial.path] for trial in missing))

    def is_missing(self, trial: Trial) -> bool:
        """Whether it was missing when this run first looked."""
        path = trial.path
        if path not in self._finished and path not in self._missing:
            if not self.redo and is_finished(trial):
                self._finished.add(path)
            else:
                self.plan.check_operator(trial.setting)
                self._missing[path] = trial
        return path in self._missing

    def place_in_line(self, trial: Trial) -> int:
        """How many missing trials belong to studies that were planned before this trial's."""
        return self._place.get(trial.path, 0)

    @cached_property
    def now(self) -> str:
        """A file newer than every result. A job that takes it as an input is bound to run."""
        path = Path(self._scratch.name, "now")
        path.write_text(self._scratch.name)
        return _relative(str(path))

    def estimate(self) -> str | None:
        needed = len(self._finished) + len(self._missing)
        return cost.estimate(self._missing.values(), needed) if needed else None

    @cached_property
    def _scratch(self) -> TemporaryDirectory[str]:
        Path(SCRATCH).mkdir(parents=True, exist_ok=True)
        return TemporaryDirectory(dir=SCRATCH, prefix="run")

    def _packs(self, trials: list[Trial]) -> Iterator[list[Trial]]:
        pack: list[Trial] = []
        seconds = 0.0
        for trial in trials:
            pack.append(trial)
            seconds += cost.seconds([trial])
            if len(pack) == self.trials_per_job or seconds > _SECONDS_PER_PACK:
                yield pack
                pack, seconds = [], 0.0
        if pack:
            yield pack


def _relative(path: str) -> str:
    return path[path.rindex(SCRATCH) :]


@lru_cache(maxsize=256)
def read_pack(path: str) -> list[Trial]:
    return pickle.loads(Path(path).read_bytes())
