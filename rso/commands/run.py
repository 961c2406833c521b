"""`rso run`: build the page of each study in a config file, and print the answers."""

import json
import sys
import textwrap
from collections.abc import Sequence
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from snakemake.cli import args_to_api, parse_args
from snakemake.exceptions import CliException, print_exception

from rso.errors import RsoError
from rso.keys import as_word
from rso.project import SHIPPED, WORKFLOW
from rso.spreadsheet import QUICK_LOOK
from rso.studies.reading import read_config


def main(
    configfile: Path,
    cores: str | None,
    profile: str | None,
    dry_run: bool,
    config: list[str],
    remarks: Sequence[str] = (),
) -> int:
    """Run the command. `remarks` follow each answer."""
    studies = {as_word(key): each for key, each in read_config(configfile).items()}.get("studies")
    if not (studies and isinstance(studies, dict)):
        raise RsoError(f"{configfile} has no study. Write each one by its name under `studies:`.")
    folders = [Path("results/studies", str(name).strip()) for name in studies]
    options = ["--configfile", str(configfile)]
    options += ["--profile", profile] if profile else []
    options += ["--cores", cores or "all"] if cores or not profile else []
    options += ["--dry-run"] if dry_run else []
    options += ["--config", *config] if config else []
    targets = [f"{folder}/{file}" for folder in folders for file in ("report.html", "answer.json")]
    if not build(targets, options):
        return 1
    for folder in () if dry_run else folders:
        brief = json.loads((folder / "answer.json").read_bytes())
        print()
        for paragraph in filter(None, [brief.get(QUICK_LOOK), *brief["answer"], *remarks]):
            print(textwrap.fill(paragraph, 100, break_on_hyphens=False))
        print(f"The page is {folder}/report.html")
    return 0


def build(targets: Sequence[str], options: Sequence[str]) -> bool:
    """Build targets in the working directory, with a brief console. Tell whether that succeeded."""
    arguments = [*targets, *options, "--logger", "rso", "--logger-rso-brief"]
    snakefile = Path("Snakefile")
    if not (snakefile.is_file() and b"rso.project" in snakefile.read_bytes()):
        arguments += ["--snakefile", WORKFLOW, "--workflow-profile", f"{SHIPPED}/profiles/default"]
    try:
        with redirect_stderr(StringIO()) as remarks:  # on which profiles it uses
            parser, parsed = parse_args(arguments)
    except CliException as error:
        raise RsoError(str(error)) from None
    except SystemExit as refusal:
        reason = refusal.code if isinstance(refusal.code, str) else remarks.getvalue()
        raise RsoError(reason.strip().rpartition("rror: ")[2].partition("\n")[0]) from None
    print("Checking the studies. The first time, that compiles each task.", file=sys.stderr)
    try:
        return args_to_api(parsed, parser)
    except Exception as error:
        print_exception(error)
        return False
