"""Write the generated parts of the README and the docs, and copy their figures.

Findings come from results/, after the `snakemake` command at the top of docs/findings.md.
Speeds come from the tables of docs/performance.md, and keys, ranges and limits from the code.
"""

import argparse
import difflib
import json
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rso.environments.task import Task
from rso.keys import Part, text_of, text_of_sizes
from rso.learners.learner import Budget
from rso.learners.setting import LEARNERS
from rso.operators.operator import Operator
from rso.papers.config import Study
from rso.papers.outputs import QUESTIONS
from rso.reports.analysis.names import symbol_of
from rso.reports.pages.wording import chance_in, interval_in, number
from rso.spreadsheet import QUICK_LOOK, read_table
from rso.studies.grid import KEYS, Choice, meaning

DOCS = Path(__file__).parent
PAGES = [DOCS.parent / "README.md", DOCS / "findings.md", DOCS.parent / "config/README.md"]
BLOCK = re.compile(r"(<!-- From docs/templates/(\S+) -->\n).*?(<!-- End -->)", re.DOTALL)
_HIGHEST = r'"(?:maximum|le)": (\d+)'  # in a JSON schema
# By the template of a block: the figures that it shows, and where they lie in results/.
FIGURES = {
    "replication.md.jinja": {"figure1.png": "figure1.png"},
    "extended.md.jinja": {f"{name}.png": f"extended/{name}.png" for name in QUESTIONS},
    "leaderboard.md.jinja": {"leaderboard.png": "leaderboard.png"},
    "ladders.md.jinja": {"ladders.png": "studies/ladders/gains.png"},
    "best_agent.md.jinja": {"best_agent.png": "studies/best_agent/effects.png"},
}


def table(name: str) -> pd.DataFrame:
    return _at_full_size(name, read_table(_result(name)))


def words(name: str) -> dict[str, Any]:
    return _at_full_size(name, json.loads(_result(name).read_bytes()))


def _at_full_size(name: str, result: Any) -> Any:
    if QUICK_LOOK in result:
        sys.exit(f"results/{name} is a quick look. The docs need results at full size.")
    return result


def _result(name: str) -> Path:
    if not (path := Path("results", name)).exists():
        sys.exit(f"{path} is missing. {__doc__.splitlines()[2]}")
    return path


def measured(row: str, column: str) -> float:
    """Read the first number in a cell of the performance page."""
    for block in (DOCS / "performance.md").read_text(encoding="utf-8").split("\n\n"):
        header, *lines = ([c.strip() for c in line.split("|")[1:]] for line in block.split("\n"))
        for cells in lines:
            if cells[:1] == [row] and column in header:
                return float(cells[header.index(column)].split()[0].replace(",", ""))
    sys.exit(f"docs/performance.md has no row {row!r} with a column {column!r}")


def constant(name: str) -> Any:
    return resolve_name(f"rso.{name}")


def limit(name: str, unit: float = 1) -> str:
    """Write a constant of rso, given as `module:NAME`, or else the highest value of a key."""
    if ":" in name:
        return f"{constant(name) / unit:,.0f}"
    about = json.dumps(Study.model_json_schema()["properties"][name])
    return f"{min(map(int, re.findall(_HIGHEST, about))):,}"


def key_tables() -> dict[str, list[list[str]]]:
    """Return each group of a study's keys as a header and its rows."""
    header = ["Key", "Default", "Meaning"]
    own = ((key, field) for key, field in Study.model_fields.items() if key not in KEYS)
    return {
        "The task": [header, *_rows(Task)],
        "The learner and the operator": [header, *_rows(Choice), *_rows(Operator)],
        "Keys of the learners": [["Key", "For", "Default", "Meaning"], *_learners()],
        "The budget": [header, *_rows(Budget)],
        "Seeds, variants and follow-ups": [
            header,
            *([f"`{key}`", _shown(field.default), field.description] for key, field in own),
        ],
    }


def _rows(part: type[Part]) -> Iterator[list[Any]]:
    for key, field in part.declared().items():
        own = [f"{name} {_shown(x.budget[key])}" for name, x in LEARNERS.items() if key in x.budget]
        yield [f"`{key}`", "; ".join(filter(None, [_shown(field.default), *own])), meaning(key)]


def _learners() -> Iterator[list[Any]]:
    """List the learners' keys, those that most learners have first."""
    for key, declared in sorted(KEYS.items(), key=lambda item: -len(item[1].fields)):
        fields = {name: declared.fields[x] for name, x in LEARNERS.items() if x in declared.fields}
        defaults = {name: _shown(field.default) for name, field in fields.items()}
        if not fields:
            continue
        usual = next(filter(None, defaults.values()), "")
        others = [f"{name} {each}" for name, each in defaults.items() if each and each != usual]
        users = "all" if len(fields) == len(LEARNERS) else ", ".join(fields)
        yield [f"`{key}`", users, "; ".join([usual, *others]), meaning(key)]


def _shown(default: Any) -> str:
    if isinstance(default, bool | str):
        return f"`{json.dumps(default).strip(chr(34))}`"
    if isinstance(default, int | float):
        return text_of(default)
    return str(text_of_sizes(default)) if default else ""


def markdown(table: Mapping[str, Any]) -> str:
    def line(cells: Iterable[Any]) -> str:
        return (
            f"| {' | '.join(each if isinstance(each, str) else each['text'] for each in cells)} |"
        )

    rows = [table["header"], ["---"] * len(table["header"]), *table["rows"]]
    caption = [table["caption"], ""] if "caption" in table else []
    return "\n".join([*caption, *map(line, rows)])


def filled(text: str, only: Collection[str] = ()) -> str:
    """Write each of a page's blocks anew, or `only` those of these templates."""
    templates = Environment(
        loader=FileSystemLoader(DOCS / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(table=table, words=words, measured=measured, questions=QUESTIONS)
    templates.globals.update(constant=constant, limit=limit, key_tables=key_tables)
    templates.filters.update(interval=interval_in, chance=chance_in, number=number)
    templates.filters.update(markdown=markdown, symbol_of=symbol_of)

    def block(found: re.Match[str]) -> str:
        if only and found[2] not in only:
            return found[0]
        return found[1] + templates.get_template(found[2]).render() + found[3]

    return BLOCK.sub(block, text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only show what differs")
    parser.add_argument("only", nargs="*", help="templates, such as extended; by default all")
    given, differences = parser.parse_args(), []
    check, only = given.check, [f"{name}.md.jinja" for name in given.only]
    for page in PAGES:
        new = filled(old := page.read_text(encoding="utf-8"), only)
        differences += difflib.unified_diff(old.split("\n"), new.split("\n"), page.name, n=0)
        if not check:
            page.write_text(new, encoding="utf-8")
    if not check:
        for template in only or FIGURES:
            for name, source in FIGURES.get(template, {}).items():
                shutil.copyfile(_result(source), DOCS / "figures" / name)
    print("\n".join(differences) or "The docs agree with the results.")
    return int(check and bool(differences))


if __name__ == "__main__":
    sys.exit(main())
