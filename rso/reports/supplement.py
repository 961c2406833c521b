"""What a paper's appendix needs of a study, for supplement.tex and for the study's page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rso.reports import tuning
from rso.reports.labels import describe, swept_keys
from rso.reports.latex import escape, typed
from rso.reports.pages.exhibit import percent, plain
from rso.reports.quick_look import notice
from rso.reports.study import Summarised
from rso.reports.wording import listing, seeds_in_words

_IDENTITY = {"environment", "operator"}  # these name the rows
_UNSET = {"", "{}"}


class Origin(NamedTuple):
    """What made a study, besides its settings."""

    command: str
    sources: Mapping[str, str]  # the user's code, by the name that the config gives it


class Section(NamedTuple):
    title: str
    entries: list[tuple[str, str]]  # a term and its text
    is_code: bool = False


def sections(study: Summarised, search: Summarised, origin: Origin) -> list[Section]:
    made_with = sorted({part for text in study.summary["made_with"] for part in text.split("; ")})
    analysis = listing(f"{name} {version(name)}" for name in ("pandas", "scipy", "matplotlib"))
    is_follow_up = search.name != study.name
    seeds = [("The search", seeds_in_words(search.scores["seed"]))] if is_follow_up else []
    found = [
        Section("Fixed keys", list(_fixed(study, search))),
        Section("Values tried", [(who, f"{key}: {text}") for key, text, who in tried(search)]),
        Section("Seeds", [*seeds, ("The scores", seeds_in_words(study.scores["seed"]))]),
        Section("Winners", list(_winners(study, search)) if is_follow_up else []),
        Section("Code", list(origin.sources.items()), is_code=True),
        Section("Versions", [("Trials", "; ".join(made_with)), ("Analysis", analysis)]),
        Section("Command", [("", origin.command)], is_code=True),
    ]
    return [section for section in found if section.entries]


def _fixed(study: Summarised, search: Summarised) -> Iterator[tuple[str, str]]:
    """Give each key that was not searched, under the widest group that shares its value."""
    rows, groups = study.summary, defaultdict[str, list[str]](list, All=[])
    swept = {
        method: {*swept_keys(own, search.keys)} for method, own in search.summary.groupby("method")
    }
    for key in (key for key in study.keys if key not in _IDENTITY):
        own = rows[[key not in swept.get(method, ()) for method in rows["method"]]]
        own = own.assign(text=own[key].map(plain)).query("text not in @_UNSET")
        for text, alike in own.groupby("text", sort=False):
            groups[_who(alike, rows)].append(f"{key} = {text}")
    yield from ((who, "; ".join(values)) for who, values in groups.items() if values)


def _who(some: pd.DataFrame, rows: pd.DataFrame) -> str:
    """Name some of a summary's rows as briefly as tells them from the others."""
    if len(some) == len(rows):
        return "All"
    for column in ("environment_name", "task_name", "method"):
        if rows[column].isin(some[column]).sum() == len(some):
            return listing(some[column].unique())
    by_method = some.groupby("method", sort=False)["task_name"].unique()
    return "; ".join(f"{method} on {listing(tasks)}" for method, tasks in by_method.items())


def tried(search: Summarised) -> Iterator[tuple[str, str, str]]:
    """Yield (key, values, who tried them). Those who tried the same values share an entry."""
    users: dict[tuple[str, str], list[Any]] = defaultdict(list)
    rows = search.summary
    for method, environment, key, values in tuning.tried(search):
        own = rows.index[(rows["method"] == method) & (rows["environment"] == environment)]
        users[key, ", ".join(map(plain, values))].extend(own)
    yield from ((key, text, _who(rows.loc[own], rows)) for (key, text), own in users.items())


def _winners(study: Summarised, search: Summarised) -> Iterator[tuple[str, str]]:
    swept = {name: swept_keys(own, search.keys) for name, own in search.summary.groupby("method")}
    for task, rows in study.summary.groupby("task_name", sort=False):
        parts = []
        for row in rows.sort_values("order", kind="stable").to_dict("records"):
            keys = [key for key in swept.get(row["method"], ()) if key in row]
            wins = f" (wins {percent(row['win_share'])} of searches)" if study.is_tuned else ""
            parts += [f"{row['method']}: {', '.join(describe(row, keys))}{wins}"] if keys else []
        if parts:
            yield task, "; ".join(parts)


def as_latex(found: list[Section], scale: float = 1) -> str:
    """Set them as paragraphs, which can break across columns and pages. It needs no package."""
    lines = [r"\begingroup\small\raggedright\setlength{\parindent}{0pt}", escape(notice(scale))]
    for title, entries, is_code in found:
        lines.append(rf"\par\medskip\textbf{{{title}}}\par\nobreak")
        for term, text in entries:
            lead = rf"\textit{{{escape(term)}}}: " if term else ""
            if is_code:
                body = "\n".join(map(typed, text.splitlines()))
                lines.append(rf"\smallskip {lead}\par{{\footnotesize\ttfamily {body}}}")
            else:
                lines.append(rf"\smallskip {lead}{escape(text)}.\par")
    return "\n".join([*lines, r"\endgroup", ""])


def write(summary: str, search: str, supplement: str, origin: Origin) -> None:
    study = Summarised(summary)
    text = as_latex(sections(study, Summarised(search), origin), study.scale)
    Path(supplement).write_text(text, encoding="utf-8")
