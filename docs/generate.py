"""Write the measured parts of the README and of docs/findings.md, and copy their figures.

They come from results/, after the `snakemake` command at the top of docs/findings.md.
The speeds come from the tables of docs/performance.md.
"""

import argparse
import difflib
import json
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rso.papers.outputs import QUESTIONS
from rso.reports.analysis.names import symbol_of
from rso.reports.pages.wording import chance_in, interval_in, number
from rso.spreadsheet import QUICK_LOOK, read_table

DOCS = Path(__file__).parent
PAGES = [DOCS.parent / "README.md", DOCS / "findings.md"]
BLOCK = re.compile(r"(<!-- From docs/templates/(\S+) -->\n).*?(<!-- End -->)", re.DOTALL)
# By the template of a block: the figures that it shows, and where they lie in results/.
FIGURES = {
    "headline.md.jinja": {"figure1.png": "figure1.png"},
    "extended.md.jinja": {f"{name}.png": f"extended/{name}.png" for name in QUESTIONS},
    "leaderboard.md.jinja": {"leaderboard.png": "leaderboard.png"},
    "ladders.md.jinja": {"ladders.png": "studies/ladders/gains.png"},
    "best_agent.md.jinja": {"best_agent.png": "studies/best_agent/effects.png"},
}


def table(name: str) -> pd.DataFrame:
    found = read_table(_result(name))
    if QUICK_LOOK in found:
        sys.exit(f"results/{name} is a quick look. The docs need results at full size.")
    return found


def words(name: str) -> dict[str, Any]:
    table(name.removesuffix(".json").removesuffix("/answer") + ".csv")  # to refuse a quick look
    return json.loads(_result(name).read_bytes())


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


def markdown(table: Mapping[str, Any]) -> str:
    def line(cells: Iterable[Any]) -> str:
        return (
            f"| {' | '.join(each if isinstance(each, str) else each['text'] for each in cells)} |"
        )

    rows = [table["header"], ["---"] * len(table["header"]), *table["rows"]]
    return "\n".join([table["caption"], "", *map(line, rows)])


def filled(text: str, only: Collection[str] = ()) -> str:
    """Write each of a page's blocks anew, or `only` those of these templates."""
    templates = Environment(
        loader=FileSystemLoader(DOCS / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(table=table, words=words, measured=measured, questions=QUESTIONS)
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
