"""What a paper's appendix needs of a study, with the user's code, and each page's provenance."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from rso.learners.setting import Setting
from rso.operators.catalog import PARAM
from rso.reports.analysis.names import describe
from rso.reports.analysis.scores import Scores
from rso.reports.analysis.study import Analysis
from rso.reports.analysis.tables import values_tried
from rso.reports.pages.model import Block, Code, Section, Table, Text
from rso.reports.pages.study_answer import how_it_was_tuned
from rso.reports.pages.wording import listing, percent, plain, seeds_in_words
from rso.tuning.tuner import MAX_RUNS, SEEDS_OF_A_SEARCH
from rso.usercode.isolation import shown

MOST_LISTED = 12  # values of a key. Of more, the page gives the number and the range.
RULE = (
    "Verdicts are about the probability of improvement: that a run of a method beats a run of the "
    "baseline, with ties as half. We test it with Brunner and Munzel's variance in a score test, "
    "and give Wilson's interval. A method is called better only if its mean is better too. "
    "Equivalence is by two one-sided tests, with the margin as a head start. Each method's "
    "verdicts share a false discovery rate of 5%, by Benjamini and Hochberg's procedure."
)
TUNER = (
    "A search's first round is a Sobol sequence. A Gaussian process then smooths the ranks of all "
    "its scores, and each later round is drawn around the settings that it rates best."
)
_IDENTITY = {"environment", "operator", "tune"}  # these name the rows
_UNSET = {"", "{}"}


class Origin(NamedTuple):
    """What made a study, besides its settings."""

    command: str
    sources: Mapping[str, str] = {}  # the user's code, by the name that the config gives it
    imported: Sequence[str] = ()  # the user's other files, whose text is not shown


def supplement(study: Analysis, origin: Origin) -> Section:
    code: list[Block] = [Code(text, name) for name, text in origin.sources.items()]
    code += [Text(f"{listing(origin.imported)}.", "Also imported:")] if origin.imported else []
    trials, analysis = _versions([study.scores])
    tuner = [TUNER] if "tune" in study.scores.summary else []
    winners = _terms(_winners(study)) if study.design.stages else []
    parts: dict[str, Sequence[Block]] = {
        "Fixed keys": _terms(_fixed(study)),
        "Search": [Text(" ".join([*how_it_was_tuned(study), *tuner]))],
        "Values tried": _terms((who, f"{key}: {values}") for key, values, who in tried(study)),
        "Seeds": _terms(_seeds(study)),
        "Typical winners" if study.searches else "Winners": winners,
        "Statistics": [Text(RULE)] if study.design.versus else [],
        "Code": code,
        "Versions": _terms([("Trials", "; ".join(trials)), ("Analysis", analysis)]),
        "Command": [Code(origin.command)],
    }
    sections = [Section(title, blocks, is_folded=True) for title, blocks in parts.items() if blocks]
    return Section("Supplement", sections)


def _terms(entries: Iterable[tuple[str, str]]) -> list[Text]:
    return [Text(f"{text}.", f"{term}:") for term, text in entries]


def _fixed(study: Analysis) -> Iterator[tuple[str, str]]:
    """Return each key that was not searched, under the widest group that shares its value."""
    rows = study.scores.summary
    tuned = list(map(study.tuned_keys, rows.index))
    groups = defaultdict[str, list[str]](list, All=[])
    for key in (key for key in study.scores.keys if key not in {*_IDENTITY, *study.design.budgets}):
        own = rows[[key not in keys for keys in tuned]]
        own = own.assign(text=own[key].map(plain)).query("text not in @_UNSET")
        for text, alike in own.groupby("text", sort=False):
            groups[_who(alike, rows)].append(f"{key} = {text}")
    yield from ((who, "; ".join(values)) for who, values in groups.items() if values)


def _seeds(study: Analysis) -> Iterator[tuple[str, str]]:
    if study.searches:
        start = f"{SEEDS_OF_A_SEARCH:,} × n"
        yield "The nth search", f"from {start} + {MAX_RUNS:,} on"
        yield "Its winner's scores", f"from {start} on"
        return
    if study.design.stages:
        yield "The search", seeds_in_words(study.tried.trials["seed"])
    yield "The scores", seeds_in_words(study.scores.trials["seed"])


def _who(some: pd.DataFrame, rows: pd.DataFrame) -> str:
    """Name some of a summary's rows as briefly as tells them from the others."""
    if len(some) == len(rows):
        return "All"
    for column in ("environment_name", "task_name", "method"):
        if rows[column].isin(some[column]).sum() == len(some):
            return listing(some[column].unique())
    by_method = some.groupby("method", sort=False)["task_name"].unique()
    return "; ".join(f"{method} on {listing(tasks)}" for method, tasks in by_method.items())


def tried(study: Analysis) -> Iterator[tuple[str, str, str]]:
    """Yield (key, values, who tried them). Those who tried the same values share an entry."""
    users, summary = defaultdict(list), study.tried.summary
    for rows, key, values in values_tried(study.tried):
        users[key, _in_words(values)].extend(rows.index)
    for folder, searches in study.searches.items():
        for key in searches.keys:
            words = (
                str(searches.ranges[key])
                if key in searches.ranges
                else _in_words(searches.values(key))
            )
            users[key.removeprefix(PARAM), words].append(folder)
    for (key, words), folders in users.items():
        yield key, words, _who(summary.loc[folders], summary)


def _in_words(values: Sequence[Any]) -> str:
    if len(values) > MOST_LISTED and isinstance(values[0], float):
        return f"{len(values):,} values from {values[0]:.3g} to {values[-1]:.3g}"
    return ", ".join(map(plain, values))


def _winners(study: Analysis) -> Iterator[tuple[str, str]]:
    for task, rows in study.scores.summary.groupby("task_name", sort=False):
        parts = []
        for row in rows.sort_values("order", kind="stable").to_dict("records"):
            keys = study.tuned_keys(row["folder"])
            wins = (
                f" (wins {percent(row['win_share'])} of searches)"
                if "win_share" in row and "tune" not in row
                else ""
            )
            parts += [f"{row['method']}: {', '.join(describe(row, keys))}{wins}"] if keys else []
        if parts:
            yield task, "; ".join(parts)


def _versions(every: Iterable[Scores]) -> tuple[list[str], str]:
    """Name the libraries that made the trials, and those that analyse them."""
    texts = {text for scores in every for text in scores.summary["made_with"]}
    analysis = listing(f"{name} {version(name)}" for name in ("pandas", "scipy", "matplotlib"))
    return sorted({part for text in texts for part in text.split("; ")}), analysis


def provenance(studies: Collection[Analysis]) -> Section:
    """Count every trial behind a page, with the runs of the searches that chose its settings."""
    every = {each.name: each for study in studies for each in (study.tried, study.scores)}.values()
    trials = pd.concat(_identified(each.trials) for each in every).drop_duplicates()
    searched = [_identified(each.runs) for study in studies for each in study.searches.values()]
    runs = (
        f", and {len(pd.concat(searched).drop_duplicates()):,} runs of searches" if searched else ""
    )
    made_with, analysis = _versions(every)
    counts = (
        f"This page was computed from {len(trials):,} trial files of "
        f"{trials['folder'].nunique():,} settings{runs}. They were made with "
        f"{'; and with '.join(made_with)}, and analysed with {analysis}."
    )
    rows = [
        [
            each.name,
            str(_identified(each.trials)["folder"].nunique()),
            "fresh for each search"
            if "search" in each.trials
            else seeds_in_words(each.trials["seed"]),
            " ".join(each.summary["code"].unique()),
        ]
        for each in every
    ]
    caption = "The studies behind this page. Each trial file names its code by this fingerprint."
    table = Table(caption, ["Study", "Settings", "Seeds", "Code"], rows)
    return Section("Provenance", [Text(counts), table])


def _identified(runs: pd.DataFrame) -> pd.DataFrame:
    """Return each run's own setting and seed."""
    return pd.DataFrame({"folder": runs.get("trial_folder", runs["folder"]), "seed": runs["seed"]})


def sources_of(settings: Iterable[Setting]) -> dict[str, str]:
    """Return each operator with what it uses in its file, and each environment's own file whole.

    A page is made to be sent, and other files can hold secrets. So only those that the config
    names are shown.
    """
    found = {}
    for setting in settings:
        operator, environment = setting.operator, setting.task.loaded
        if operator and operator.code.path and operator.target not in found:
            found[operator.target] = _definition(operator.code.path, operator.function.__name__)
        for file in environment.files:
            if file not in found and _is_named_by(environment.id, file):
                found[file] = _text_of_file(file)
    return found


def imported_files(settings: Iterable[Setting]) -> list[str]:
    """Name the user's other Python files that operators and environments have run."""
    files: set[str] = set()
    named: set[str] = set()
    for setting in settings:
        operator, environment = setting.operator, setting.task.loaded
        files.update(environment.files)
        named.update(file for file in environment.files if _is_named_by(environment.id, file))
        if operator and operator.code.path:
            files.update(operator.code.files)
            named.add(shown(operator.code.path))
    return sorted(file for file in files - named if file.endswith(".py"))


def _is_named_by(environment: str, file: str) -> bool:
    """Tell whether a file is the one in an id such as `maze.py` or `lab.mazes:Maze-v0`."""
    if environment.endswith(".py"):
        return Path(file).name == Path(environment).name
    module = environment.rpartition(":")[0].rpartition("/")[2].replace(".", "/")
    return f"/{file}".endswith((f"/{module}.py", f"/{module}/__init__.py"))


def _text_of_file(path: str) -> str:
    return Path(path).expanduser().read_text("utf-8-sig", errors="replace")


def _definition(path: str, name: str) -> str:
    """Return the statements of a file that define a name, and those that they rely on."""
    text = _text_of_file(path)
    statements, wanted, kept = ast.parse(text).body, {name}, set()
    while new := [each for each in statements if each not in kept and _defines(each) & wanted]:
        kept.update(new)
        wanted |= {n.id for each in new for n in ast.walk(each) if isinstance(n, ast.Name)}
    lines = text.splitlines()
    spans = (
        lines[
            min(each.lineno for each in [s, *getattr(s, "decorator_list", [])]) - 1 : s.end_lineno
        ]
        for s in statements
        if s in kept
    )
    return "\n".join(line for span in spans for line in span) or text


def _defines(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.If) and "__name__" in ast.unparse(statement.test):
        return set()
    nodes = list(ast.walk(statement))
    imported = {(n.asname or n.name).split(".")[0] for n in nodes if isinstance(n, ast.alias)}
    assigned = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return imported | assigned
