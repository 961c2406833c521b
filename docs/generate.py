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
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rso.leaderboard.exhibits import of_standings
from rso.leaderboard.standings import of_one
from rso.papers.replication import answer
from rso.reports.labels import symbol_of
from rso.reports.pages.study_answer import of_all
from rso.reports.quick_look import COLUMN
from rso.reports.study import read_table
from rso.reports.wording import interval, number

DOCS = Path(__file__).parent
PAGES = [DOCS.parent / "README.md", DOCS / "findings.md"]
BLOCK = re.compile(r"(<!-- From docs/templates/(\S+) -->\n).*?(<!-- End -->)", re.DOTALL)
QUESTIONS = [
    "claims",
    "tuning",
    "audit",
    "original",
    "epsilon",
    "beta",
    "sensitivity",
    "environments",
    "theory",
    "planes",
    "reinforce",
]
FIGURES = {
    "figure1.png": "figure1.png",
    "ladders.png": "studies/ladders/gains.png",
    "best_agent.png": "studies/best_agent/effects.png",
    "leaderboard.png": "leaderboard.png",
    **{f"{name}.png": f"extended/{name}.png" for name in QUESTIONS},
}


def table(name: str) -> pd.DataFrame:
    found = read_table(_result(name))
    if COLUMN in found:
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


def about(text: str, subject: str) -> str:
    """Pick the one sentence of a text that is about this subject."""
    (found,) = (each for each in re.split(r"(?<=\.) (?=[A-Z])", text) if subject in each)
    return found


def markdown(exhibit: Mapping[str, Any]) -> str:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    rows = [exhibit["header"], ["---"] * len(exhibit["header"]), *exhibit["rows"]]
    return "\n".join([exhibit["caption"], "", *map(line, rows)])


def filled(text: str, only: str = "") -> str:
    """Write each of a page's blocks anew, or just the block `only`."""
    templates = Environment(
        loader=FileSystemLoader(DOCS / "templates"),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals.update(table=table, words=words, measured=measured)
    templates.globals.update(replication=answer, questions=QUESTIONS)
    templates.filters.update(interval=interval, number=number, markdown=markdown, about=about)
    templates.filters.update(of_all=of_all, of_one=of_one, of_standings=of_standings)
    templates.filters.update(symbol_of=symbol_of)

    def block(found: re.Match[str]) -> str:
        if only not in ("", found[2]):
            return found[0]
        return found[1] + templates.get_template(found[2]).render() + found[3]

    return BLOCK.sub(block, text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="only show what differs")
    check, differences = parser.parse_args().check, []
    for page in PAGES:
        new = filled(old := page.read_text(encoding="utf-8"))
        differences += difflib.unified_diff(old.split("\n"), new.split("\n"), page.name, n=0)
        if not check:
            page.write_text(new, encoding="utf-8")
    if not check:
        for name, source in FIGURES.items():
            shutil.copyfile(_result(source), DOCS / "figures" / name)
    print("\n".join(differences) or "The docs agree with the results.")
    return int(check and bool(differences))


if __name__ == "__main__":
    sys.exit(main())
