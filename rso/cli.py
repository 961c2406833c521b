"""The `rso` command. Studies themselves run with `snakemake`."""

import argparse
import json
import sys
from pathlib import Path

import yaml
from pydantic import ValidationError

from rso import __version__, project
from rso.config.model import Config, explain
from rso.config.operators import Operator
from rso.errors import RsoError


def init(arguments: argparse.Namespace) -> int:
    for path in project.init(arguments.folder):
        print(f"Kept your {path}")
    print(f"Ready. In {arguments.folder}, run: snakemake --cores 8 all")
    return 0


def check(arguments: argparse.Namespace) -> int:
    from rso.exact import theory  # numba is slow to import
    from rso.learning.targets import vet

    try:
        given = {"target": arguments.operator, "beta": yaml.safe_load(arguments.beta)}
        operator = Operator.model_validate(given)
    except yaml.YAMLError:
        raise RsoError(f"--beta {arguments.beta!r} is not valid YAML") from None
    except ValidationError as error:
        raise RsoError(explain(error)) from None
    beta = operator.beta_in()
    if beta and beta.breach:
        print(f"β = {beta} is outside RSO's conditions, as {beta.breach}.")
    for actions in (2, 3, 4):  # as the problems have
        vet(operator.target, beta, actions)
    table = theory.check(operator)
    print(table.to_string(index=False, float_format="{:.3g}".format))
    lost = table.loc[~table["preserves_optimality"], "problem"].tolist()
    verdict = f"loses optimality on {', '.join(lost)}" if lost else "preserves optimality on all"
    print(f"\n{operator.target} {verdict}. A gap_ratio above 1 means a wider action gap.")
    return 1 if lost else 0


def schema(arguments: argparse.Namespace) -> int:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | Config.model_json_schema(), indent=2))
    return 0


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="rso", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("init", help="write a study folder; existing files are kept")
    command.add_argument("folder", type=Path)
    command.set_defaults(run=init)

    command = commands.add_parser("check", help="apply an operator exactly to finite MDPs")
    command.add_argument("operator", help="file.py:function, or a built-in operator")
    command.add_argument("--beta", default="", help="a number, or e.g. '{uniform: [0, 2]}'")
    command.set_defaults(run=check)

    command = commands.add_parser("schema", help="print the config's JSON schema")
    command.set_defaults(run=schema)

    arguments = parser.parse_args(argv)
    try:
        return arguments.run(arguments)
    except RsoError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
