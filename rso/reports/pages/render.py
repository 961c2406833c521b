"""Fill a template. Every value is escaped, and every image is embedded."""

from base64 import b64encode
from collections.abc import Collection
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rso.reports.pages.exhibit import Exhibit, percent, plain
from rso.reports.quick_look import notice
from rso.reports.study import Summarised
from rso.reports.wording import interval, listing, number, seeds_in_words

_TEMPLATES = Environment(
    loader=FileSystemLoader([Path(__file__).parent, Path(__file__).parents[2]]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_FILTERS: dict[str, Any] = {
    "embedded": lambda png: "data:image/png;base64," + b64encode(Path(png).read_bytes()).decode(),
    # A PNG holds its width at byte 16. Below this share of it, its text cannot be read.
    "least_width": lambda png: round(0.32 * int.from_bytes(Path(png).read_bytes()[16:20])),
    "interval": interval,
    "listing": listing,
    "number": number,
    "percent": percent,
    "plain": plain,
    "count_text": "{:,}".format,
}
_TEMPLATES.filters.update(_FILTERS)


def page(template: str, path: str | Path, studies: Collection[Summarised], **values: Any) -> None:
    """Write a page. `studies` are those whose trial files it was computed from, if any."""
    provenance = _provenance(studies) if studies else None
    mark = notice(min((study.scale for study in studies), default=1))
    html = _TEMPLATES.get_template(template).render(provenance=provenance, notice=mark, **values)
    Path(path).write_text(html, encoding="utf-8")


def _provenance(studies: Collection[Summarised]) -> dict[str, Any]:
    settings = pd.concat(study.summary for study in studies)
    trials = pd.concat(study.scores["seed"].reset_index() for study in studies).drop_duplicates()
    made_with = {part for text in settings["made_with"] for part in text.split("; ")}
    return {
        "trials": len(trials),
        "settings": settings["folder"].nunique(),
        "made_with": sorted(made_with),
        "analysed_with": [f"{name} {version(name)}" for name in ("pandas", "scipy", "matplotlib")],
        "studies": Exhibit.of(
            "The studies behind this page. Each trial file names its code by this fingerprint.",
            ["Study", "Settings", "Seeds", "Code"],
            map(_study_row, studies),
        ),
    }


def _study_row(study: Summarised) -> list[str]:
    text = seeds_in_words(study.scores["seed"])
    return [study.name, str(len(study.summary)), text, " ".join(study.summary["code"].unique())]
