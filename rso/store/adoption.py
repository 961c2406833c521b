"""`rso adopt`: keep trials that other code made, if today's code gives the same episodes."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.learners.trials import Result
from rso.store import shelf, trial_file
from rso.store.computing import compute
from rso.store.shelf import SHELF, Status
from rso.store.trial import Trial
from rso.store.trial_file import TRIALS, record_of, table_path

SAMPLE = 3  # seeds of each setting


class Outcome(NamedTuple):
    setting: Setting
    trials: int
    refusal: str | None = None


def superseded_trials(setting: Setting) -> list[Trial]:
    """Of every seed that has a file, whether or not a study asks for it now."""
    places = [p for root in (TRIALS, SHELF) for p in Path(root, setting.folder).glob("seed*")]
    numbers = {place.stem.removeprefix("seed") for place in places}
    trials = (Trial.of(setting, seed) for seed in sorted(map(int, filter(str.isdigit, numbers))))
    return [trial for trial in trials if shelf.look_for(trial)[0] is Status.SUPERSEDED]


def adopt(trials: list[Trial]) -> Iterator[Outcome]:
    """The trials are of one setting. Each earlier version of them gets its own sample."""
    setting, waiting = trials[0].setting, set(trials)
    replayed: dict[Trial, Result] = {}
    refusals = []
    for files in _by_version(trials):
        if not (unsettled := [trial for trial in files if trial in waiting]):
            continue
        spread = {
            unsettled[place * (len(unsettled) - 1) // (SAMPLE - 1)] for place in range(SAMPLE)
        }
        sample = sorted(spread, key=lambda trial: trial.seed)
        try:
            for trial in sample:
                if trial not in replayed:
                    (replayed[trial],) = compute([trial])
                _check(files[trial], replayed[trial])
            for trial in unsettled:
                _take_over(trial, files[trial], {each.seed: replayed[each] for each in sample})
                waiting.remove(trial)
        except RsoError as error:
            refusals.append(str(error))
    if len(waiting) < len(trials):
        yield Outcome(setting, len(trials) - len(waiting))
    if waiting:
        yield Outcome(
            setting, len(waiting), refusals[0] if refusals else "they are another setting's"
        )


def _by_version(trials: Iterable[Trial]) -> Iterable[dict[Trial, Path]]:
    versions: dict[str, dict[Trial, Path]] = defaultdict(dict)
    for trial in trials:
        for path in [Path(trial.path), *shelf.shelved(trial.path)]:
            if (record := record_of(path)) and trial.has_setting_of(record):
                made_by = [record[key] for key in ("code", "read_later", "versions")]
                versions[json.dumps(made_by)].setdefault(trial, path)
    return versions.values()


def _check(path: Path, result: Result) -> None:
    rows, record = trial_file.verified(path)
    stored, fresh = (
        rows.splitlines(),
        trial_file.rows_of(result.episodes, result.trained).splitlines(),
    )
    if stored != fresh:
        pairs = zip([*stored, b"test,last"], [*fresh, b""], strict=False)
        phase, episode = next(old for old, new in pairs if old != new).decode().split(",")[:2]
        raise RsoError(f"seed {record['seed']} differs from {phase} episode {episode} on")
    if result.table is not None:
        table = trial_file.verified_table(path, record)
        if (table.shape, table.tobytes()) != (result.table.shape, result.table.tobytes()):
            raise RsoError(f"seed {record['seed']} learns another table")


def _take_over(trial: Trial, path: Path, sample: dict[int, Result]) -> None:
    """The record still names the code that ran, so undoing the edit needs no second adoption."""
    rows, record = trial_file.verified(path)
    note = {
        "code": trial.code,
        "read_later": {k: v for result in sample.values() for k, v in result.read_later.items()},
        "versions": trial_file.versions(),
        "replayed": list(sample),
    }
    table = None
    if trial.setting.budget.keep_table:
        trial_file.verified_table(path, record)
        table = table_path(path).read_bytes()
    content = trial_file.sealed(rows, record | {"adopted": [*record["adopted"], note]}, table)
    if path != Path(trial.path):
        shelf.bring_back(path, trial.path)
    trial_file.staged(content).replace(trial.path)
