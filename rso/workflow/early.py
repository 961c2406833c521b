"""What the default profile runs, since Snakemake reads a `--configfile` before any Snakefile."""

import argparse
import sys
from pathlib import Path

from rso.errors import RsoError
from rso.studies.reading import read_config


def check_configfiles() -> None:
    """Refuse a faulty --configfile. Snakemake would hang on nested anchors, or name no line."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="*", default=[], type=Path)
    try:
        for path in filter(Path.is_file, parser.parse_known_args()[0].configfile):
            read_config(path)
    except RsoError as error:
        sys.exit(f"Error: {error}")
