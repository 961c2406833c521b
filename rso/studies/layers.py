"""Lay config files and the command line over each other. config/README.md has the rules."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from rso.keys import as_word
from rso.operators.catalog import in_long_form
from rso.studies.config import Config, validate
from rso.studies.reading import read_config

# An entry with one of these keys is whole, and inherits nothing from its namesake.
_WHOLE = {"operator", "learner", "target", "best_of", "closest_of"}
RETIRED = Path(__file__).with_name("retired.yaml")

Entries = dict[str, Any]  # studies or operators, by name


class Layer(NamedTuple):
    keys: Mapping[str, Any]
    folder: str | None = None  # of its file

    @classmethod
    def read(cls, path: str | Path) -> Self:
        return cls(read_config(path), str(Path(path).resolve().parent))


def combine(defaults: Layer, layers: Sequence[Layer], model: type[Config] = Config) -> Config:
    merged: dict[str, Any] = {}
    apart = [
        _with_qualified_files(layer, layers[index + 1 :]) for index, layer in enumerate(layers)
    ]
    for layer in [defaults, *apart]:
        for key, value in _in_words(layer.keys).items():
            base = merged.get(key) or {}
            if key in ("studies", "operators") and _are_mappings(base, value or {}):
                if key == "studies":
                    base, value = _with_retired_searches(base, value or {})
                value = base | _entries(key, base, value or {}, layer.folder)
            elif (
                key not in ("names", "colours", "reference_scores")
                and base
                and _are_mappings(base, value)
            ):
                value = base | _in_words(value)
            merged[key] = value
    if any("seeds" in _in_words(layer.keys) for layer in layers):
        _give_seeds_to_verdicts(merged)
    return validate(merged, model)


def _with_retired_searches(base: Entries, studies: Entries) -> tuple[Entries, Entries]:
    """Add to the base each of 3.0's searches that some studies change or follow up."""
    base, studies = dict(base), {name: _in_words(study) for name, study in studies.items()}
    parents = [study.get("best_of") for study in studies.values() if _are_mappings(study)]
    for search in (name for name in map(str, [*studies, *parents]) if name.endswith("_search")):
        if search not in (retired := read_config(RETIRED)["studies"]):
            continue
        base.setdefault(search, retired[search])
        follow_up = search.removesuffix("_search")
        if search in studies and _searches_ranges(base.get(follow_up) or studies.get(follow_up)):
            if follow_up not in base:  # today's has taken the place of an unedited copy
                del studies[follow_up]
            base[follow_up] = retired[follow_up]
    return base, studies


def _searches_ranges(study: Any) -> bool:
    return _are_mappings(study) and "tune" in study


def _give_seeds_to_verdicts(config: dict[str, Any]) -> None:
    """Let top-level `seeds` that a user has asked for replace the usual 80 of a verdict."""
    studies = config.get("studies") if _are_mappings(config.get("studies")) else {}
    for study in filter(_are_mappings, (studies or {}).values()):
        if (study.get("versus") or study.get("tune")) and not study.get("seeds"):
            study["seeds"] = config["seeds"]


def _in_words(keys: Any) -> Any:
    return {as_word(key): value for key, value in keys.items()} if _are_mappings(keys) else keys


def _are_mappings(*values: Any) -> bool:
    return all(isinstance(value, Mapping) for value in values)


def _entries(
    section: str, base: Mapping[str, Any], entries: Mapping[str, Any], folder: str | None
) -> dict[str, Any]:
    found = {}
    for name, entry in entries.items():
        if section == "operators":
            name, entry = as_word(name), in_long_form(entry)
        if _are_mappings(entry := _in_words(entry)):
            entry = _placed(entry, folder)
            if _WHOLE.isdisjoint(entry) and _are_mappings(old := base.get(name, 0)):
                entry = _adjusted(old, entry)
        found[name] = entry
    return found


def _adjusted(old: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Change some keys of an entry. They then hold in all of its variants too."""
    entry = old | changes
    if _are_mappings(old.get("params"), changes.get("params")):
        entry["params"] = old["params"] | changes["params"]
    variants = old.get("variants")
    if "variants" not in changes and isinstance(variants, list) and _are_mappings(*variants):
        entry["variants"] = [
            {key: value for key, value in _in_words(variant).items() if key not in changes}
            for variant in variants
        ]
    return entry


def _placed(entry: dict[str, Any], folder: str | None) -> dict[str, Any]:
    """Note where its config lies, in an entry that can name a file."""
    if _are_mappings(own := entry.get("operators", 0)):
        entry = entry | {"operators": _entries("operators", {}, own, folder)}
    if folder and not {"target", "environment", "variants", "held_out"}.isdisjoint(entry):
        return entry | {"folder": str(Path(folder, str(entry.get("folder") or "")))}
    return entry


def _with_qualified_files(layer: Layer, later: Iterable[Layer]) -> Layer:
    """Keep a layer's files apart from their namesakes beside a later config.

    Its files then get their folder in their names, so that the trials of both have a path.
    """
    others = [other for other in later if other.folder not in (None, layer.folder)]
    keys = _in_words(layer.keys)
    if not (layer.folder and others and _are_mappings(keys.get("studies") or 0)):
        return layer
    prefix = os.path.relpath(layer.folder)

    def own(name: Any) -> Any:
        if isinstance(name, list):
            return list(map(own, name))
        file = str(name).split(":")[0].removesuffix(".py").split(".")[0]
        folders = [each.folder for each in [layer, *others] if _has(each.folder, file)]
        return f"{prefix}/{name}" if layer.folder in folders and len(folders) > 1 else name

    def renamed(entry: Any) -> Any:
        if isinstance(entry, list):
            return list(map(renamed, entry))
        changes = {"target": own, "environment": own, "variants": renamed, "held_out": renamed}
        if not _are_mappings(entry := _in_words(in_long_form(entry))):
            return entry
        return {
            key: changes[key](value) if key in changes else value for key, value in entry.items()
        }

    redefined = {name for other in others for name in _definitions(other)}
    kept = {name: renamed(each) for name, each in _definitions(layer).items() if name in redefined}
    studies = {name: renamed(study) for name, study in keys["studies"].items()}
    for study in studies.values():
        if kept and _are_mappings(study) and not {"operator", "variants"}.isdisjoint(study):
            study["operators"] = kept | (study.get("operators") or {})
    return layer._replace(keys=keys | {"studies": studies})


def _has(folder: str | None, module: str) -> bool:
    return Path(str(folder), f"{module}.py").is_file() or Path(str(folder), module).is_dir()


def _definitions(layer: Layer) -> dict[str, Any]:
    """Return the operators that a layer defines whole."""
    operators = _in_words(_in_words(layer.keys).get("operators"))
    entries = operators.items() if _are_mappings(operators) else ()
    long_forms = {name: _in_words(in_long_form(entry)) for name, entry in entries}
    return {
        name: each for name, each in long_forms.items() if _are_mappings(each) and "target" in each
    }
