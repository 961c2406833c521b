"""Find a study folder's config files, and make its plan.

Its copies of rso's configs and profiles must not hold back an upgrade. `released.json` has a
digest of each file that a release shipped, and of each entry in its configs. What matches one of
those is not the user's work, so today's version takes its place.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from rso.keys import as_word
from rso.papers.config import Config
from rso.project import SHIPPED, copied_files
from rso.studies.expansion import Expansion
from rso.studies.layers import Layer, combine
from rso.studies.plan import Plan
from rso.studies.reading import read_config
from rso.usercode.fingerprint import digest

STUDY_FILES = tuple(
    f"config/{name}.yaml" for name in ("claims", "sutton_barto", "leaderboard", "ladders")
)

RELEASED = Path(__file__).with_name("released.json")

_STUDY = "studies."  # begins the name of an entry that is a study
_WHOLE_FILE = ""  # the name under which a file's own digest stands

Digests = Mapping[str, str]  # of one file's entries, by name


def shipped(name: str, snakefile_folder: Path = Path()) -> Path:
    """Find a file such as config/config.yaml: the study folder's own, or else rso's."""
    paths = [folder / name for folder in (Path(), snakefile_folder, SHIPPED)]
    return next(filter(Path.is_file, paths), paths[0])


def default_layer(snakefile_folder: Path = Path()) -> Layer:
    """config/config.yaml, with the studies of targets that have a file of their own."""
    own = shipped("config/config.yaml", snakefile_folder)
    keys = merged_config("config/config.yaml", own)
    studies: dict[str, object] = {}
    for name in STUDY_FILES:
        studies |= merged_config(name, shipped(name, snakefile_folder))["studies"] or {}
    if isinstance(given := keys.get("studies") or {}, dict):
        keys["studies"] = studies | given
    return Layer(keys, str(own.resolve().parent))


def plan_of(defaults: Layer, layers: Sequence[Layer], snakefile_folder: Path = Path()) -> Plan:
    configs = [layer.folder for layer in layers if layer.folder]
    folders = [str(Path.cwd()), *configs, str(snakefile_folder.resolve())]
    return Plan(Expansion(combine(defaults, layers, Config), list(dict.fromkeys(folders))))


def without_foreign_keys(layer: Layer) -> Layer:
    """Drop the keys that a Snakefile has for rules of its own. A misspelt key of ours stays."""
    near = (
        key for key in layer.keys if get_close_matches(as_word(key), Config.model_fields, 1, 0.8)
    )
    return layer._replace(keys={key: layer.keys[key] for key in near})


def digests_of(folder: Path) -> dict[str, Digests]:
    """Describe the files that the release in this folder ships."""
    return {
        name: {_WHOLE_FILE: _digest_of_file(folder / name)}
        | (_digests(_entries(folder / name)) if _is_config(name) else {})
        for name in copied_files(folder)
    }


def merged_config(name: str, copy: Path) -> dict[str, Any]:
    """Read one of today's configs, with the changes that the user has made in a copy of it."""
    entries = _entries(SHIPPED / name)
    if not copy.samefile(SHIPPED / name):
        own, versions = _entries(copy), [_digests(entries), *_released(name)]
        for key in _deleted(own, versions):
            entries.pop(key, None)
        for key, its_digest in _digests(own).items():
            if not any(version.get(key) == its_digest for version in versions):
                entries[key] = own[key]
    studies = {k.removeprefix(_STUDY): v for k, v in entries.items() if k.startswith(_STUDY)}
    return {"studies": studies} | {k: v for k, v in entries.items() if not k.startswith(_STUDY)}


def renew(folder: Path) -> Iterator[str]:
    """Replace the copies that are as an earlier release wrote them, and say what was done."""
    for name in copied_files(SHIPPED):
        copy, content = folder / name, (SHIPPED / name).read_bytes()
        if not copy.is_file() or copy.read_bytes() == content:
            continue
        earlier = {version[_WHOLE_FILE] for version in _released(name)}
        if _digest_of_file(copy) in earlier:
            copy.write_bytes(content)
            yield f"Renewed {name}."
        elif earlier - {_digest_of_file(SHIPPED / name)}:
            rest = "Its other entries follow" if _is_config(name) else "Compare it with"
            yield f"Kept your changes in {name}. {rest} {SHIPPED / name}."


def _deleted(own: Mapping[str, Any], versions: list[Digests]) -> set[str]:
    """Find the entries that a copy lacks, but that every version it could stem from has."""
    known = {key for version in versions for key in version if key in own}
    origins = [set(version) for version in versions if known <= version.keys()]
    return set.intersection(*origins or [set()]) - own.keys()


def _released(name: str) -> list[Digests]:
    return [files[name] for files in _releases().values() if name in files]


@cache
def _releases() -> dict[str, dict[str, Digests]]:
    return json.loads(RELEASED.read_bytes())


def _is_config(name: str) -> bool:
    return Path(name).match("config/*.yaml")


def _entries(config: Path) -> dict[str, Any]:
    """Read a config's studies and its other top-level keys, each of which is one entry."""
    keys = {as_word(key): value for key, value in read_config(config).items()}
    if not isinstance(keys.get("studies") or {}, dict):
        return keys  # which will be refused
    studies = keys.pop("studies", None) or {}
    return keys | {f"{_STUDY}{name}": study for name, study in studies.items()}


def _digests(entries: Mapping[str, Any]) -> dict[str, str]:
    return {key: digest([repr(value)])[:8] for key, value in entries.items()}


def _digest_of_file(path: Path) -> str:
    return digest(path.read_bytes().splitlines())  # git may have changed its line ends
