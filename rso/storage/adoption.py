"""`rso adopt`: keep trials that other code made, if today's code gives the same episodes."""

import json
import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import singledispatch
from pathlib import Path
from typing import Any, NamedTuple

from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.storage import store, trial_file
from rso.storage.computing import compute
from rso.storage.store import SUPERSEDED
from rso.storage.trial import Stored, Trial, parts_of
from rso.storage.trial_file import TRIALS, Record, extent, has_episodes, record_of, table_path
from rso.usercode.fingerprint import is_current

FEWEST_REPLAYS = 3  # of each setting
# Cheap trials get more. So many show, 19 times in 20, an edit that changes one trial in twenty.
REPLAYS_OF_AN_EDIT, SECONDS_FOR_AN_EDIT = 60, 20

Edit = tuple[str, ...]  # what was changed, with its fingerprints before and after


class OtherEpisodes(RsoError):
    """Today's code gives other episodes, which counts against all that the same edit reached."""


@dataclass
class Version:
    """The files of one setting that one earlier version of the code made."""

    setting: Setting
    code: str
    files: dict[Stored, Path] = field(default_factory=dict)
    edits: set[Edit] = field(default_factory=set)
    refusal: RsoError | None = None
    replayed: list[int] = field(default_factory=list)  # seeds
    read_later: dict[str, str] = field(default_factory=dict)  # by those replays


class Survey(NamedTuple):
    """What is stored of one setting, or of one tuner."""

    folder: str
    superseded: set[int]  # seeds
    versions: list[Version]


class Outcome(NamedTuple):
    folder: str
    trials: int
    refusal: str | None = None


def trials_of(setting: Setting) -> list[Trial]:
    """Return a short trial for every seed that has a file, even if no study asks for it now."""
    places = [p for root in (TRIALS, SUPERSEDED) for p in Path(root, setting.folder).glob("seed*")]
    numbers = {place.stem.removeprefix("seed") for place in places}
    seeds = sorted(map(int, filter(str.isdigit, numbers)))
    return [Trial.of(setting, seed, is_short=True) for seed in seeds]


def survey(siblings: Sequence[Stored]) -> Survey:
    """Sort the files of one folder by version. Those that were computed again show what differs."""
    setting, superseded = siblings[0].setting, set()
    versions: dict[tuple[object, ...], Version] = {}
    for each in siblings:
        _, place, today = store.look_for(each)
        for path, record in _earlier_files(each):
            made_by = json.dumps([record[name] for name in ("code", "read_later", "versions")])
            if not (version := versions.get(key := (has_episodes(record), made_by))):
                version = versions[key] = Version(setting, record["code"])
                version.refusal = _changed_rounding(record, setting)
            version.edits.update(_edits_since(record, each))
            if place and today and not _have_same_results(place, today, path, record):
                version.refusal = OtherEpisodes(
                    f"seed {each.seed} differs now that it was computed again"
                )
            elif not today or extent(today) < extent(record):
                version.files.setdefault(each, path)
                superseded.add(each.seed)
    fullest_first = sorted(versions, key=lambda key: not key[0])
    return Survey(siblings[0].folder, superseded, [versions[key] for key in fullest_first])


def samples(surveys: Iterable[Survey]) -> list[tuple[Version, list[Stored]]]:
    """Choose what to replay. Each setting draws its own seeds, so together they see more."""
    versions = [v for each in surveys for v in each.versions if v.files and not v.refusal]
    sharing = Counter(version.code for version in versions)
    chosen = []
    for version in versions:
        setting, files = version.setting, list(version.files)
        seconds = setting.seconds_per_step * setting.budget.steps(setting.task.limit)
        share = min(REPLAYS_OF_AN_EDIT, SECONDS_FOR_AN_EDIT / seconds) / sharing[version.code]
        count = min(len(files), max(FEWEST_REPLAYS, math.ceil(share)))
        drawn = random.Random(files[0].folder + files[0].code).sample(files, count)
        chosen.append((version, sorted(drawn, key=lambda each: each.seed)))
    return chosen


def replay(version: Version, sample: Sequence[Stored]) -> None:
    """Replay a sample of a version's files, and note where they first differ."""
    try:
        for each in sample:
            version.read_later |= replayed(each, version.files[each])
            version.replayed.append(each.seed)
    except RsoError as error:
        version.refusal = error


def adopt(surveys: Sequence[Survey]) -> Iterator[Outcome]:
    """Keep the replayed versions, except those with an edit that changed any setting's episodes."""
    harmed = {
        edit: each.folder
        for each in surveys
        for version in each.versions
        if isinstance(version.refusal, OtherEpisodes)
        for edit in version.edits
    }
    for folder, superseded, versions in surveys:
        waiting, refusals = set(superseded), []
        for version in versions:
            if not (trials := [trial for trial in version.files if trial.seed in waiting]):
                continue
            if version.refusal:
                refusals.append(str(version.refusal))
            elif shared := version.edits & harmed.keys():
                refusals.append(f"the same edit changes {harmed[min(shared)]}")
            else:
                try:
                    for trial in trials:
                        _take_over(trial, version)
                        waiting.discard(trial.seed)
                except RsoError as error:
                    refusals.append(str(error))
        if kept := len(superseded) - len(waiting):
            yield Outcome(folder, kept)
        if waiting:
            refusal = refusals[0] if refusals else "they are another setting's"
            yield Outcome(folder, len(waiting), refusal)


def _edits_since(record: Record, stored: Stored) -> Iterator[Edit]:
    """List how today's code differs from all that a record was made by or adopted for."""
    today = parts_of(stored.setting)
    for made in (record, *record["adopted"]):
        if made["code"] != stored.code:
            yield stored.setting.learner.name, made["code"], stored.code
        parts = made.get("parts", {}).items()
        yield from ((part, then, today[part]) for part, then in parts if then != today[part])
        yield from (file for file in made["read_later"].items() if not is_current(*file))


def _changed_rounding(record: Record, setting: Setting) -> RsoError | None:
    """Refuse what got other last digits in rso 3.0. Few seeds show that, so a sample would not."""
    environment, operator = setting.task.loaded, setting.operator
    names = {None if environment.in_python else environment.id, operator and operator.target}
    changed = names & {"Acrobot-v1", "CartPole-v1", "munchausen", "mellowmax"}
    if changed and record["versions"]["rso"].startswith(("1.", "2.")):
        return RsoError(f"{min(map(str, changed))} has other last digits since rso 3.0")
    return None


def _have_same_results(first: str, of_first: Record, second: Path, of_second: Record) -> bool:
    if extent(of_first) == extent(of_second):
        return of_first["crc32"] == of_second["crc32"]
    files = [trial_file.verified(path) for path in (first, second)]
    rows = sorted((store.as_short(*file) for file in files), key=len)
    return rows[1].startswith(rows[0])  # as a longer search does with a shorter one


def _earlier_files(trial: Stored) -> Iterator[tuple[Path, Record]]:
    for path in [Path(trial.path), *store.superseded_files(trial.path)]:
        record = record_of(path)
        if record and trial.has_setting_of(record) and not trial.is_described_by(record):
            yield path, record


@singledispatch
def replayed(trial: Any, path: Path) -> Mapping[str, str]:
    """Refuse a stored trial that differs from its replay. Give the files that the replay read."""
    rows, record = trial_file.verified(path)
    (result,) = compute([trial := replace(trial, is_short=not has_episodes(record))])
    stored, fresh = rows.splitlines(), store.rows_for(trial, result).splitlines()
    if trial.is_short:
        if (stored, record["episodes_crc32"]) != (fresh, trial_file.checksum_of(result.episodes)):
            raise OtherEpisodes(f"seed {trial.seed} has other episodes")
    elif stored != fresh:
        pairs = zip([*stored, b"test,last"], [*fresh, b""], strict=False)
        phase, episode = next(old for old, new in pairs if old != new).decode().split(",")[:2]
        raise OtherEpisodes(f"seed {trial.seed} differs from {phase} episode {episode} on")
    if result.table is not None:
        table = trial_file.verified_table(path, record)
        if (table.shape, table.tobytes()) != (result.table.shape, result.table.tobytes()):
            raise OtherEpisodes(f"seed {trial.seed} learns another table")
    if result.diverged != record["diverged"]:
        now = "diverges" if result.diverged else "no longer diverges"
        raise RsoError(f"seed {trial.seed} {now}")
    if result.snapshots != record.get("snapshots"):
        raise RsoError(f"seed {trial.seed} has other snapshots")
    return result.read_later


def _take_over(trial: Stored, version: Version) -> None:
    """Note today's code in a trial's record. The code that ran stays there, for an undone edit."""
    path = version.files[trial]
    rows, record = trial_file.verified(path)
    note = {
        "code": trial.code,
        "parts": parts_of(trial.setting),
        "read_later": version.read_later,
        "versions": trial_file.versions(),
        "replayed": version.replayed,
    }
    table = None
    if record["setting"].get("keep_table"):
        trial_file.verified_table(path, record)
        table = table_path(path).read_bytes()
    content = trial_file.with_checksums(
        rows, record | {"adopted": [*record["adopted"], note]}, table
    )
    if path != Path(trial.path):
        store.bring_back(path, trial.path)
    trial_file.staged(content).replace(trial.path)
