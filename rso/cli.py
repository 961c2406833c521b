"""Tune and judge operators in reinforcement learning."""

import argparse
import os
import re
import sys
from importlib import import_module
from pathlib import Path

from rso import __version__
from rso.errors import RsoError
from rso.workflow import process


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rso", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    several: dict = {"nargs": "+", "action": "extend", "default": []}

    compare = commands.add_parser("compare", help="tune an operator and Bellman, and judge them")
    compare.add_argument("operator", help="file.py:function, or a built-in operator")
    compare.add_argument("--range", dest="ranges", metavar="NAME=MIN:MAX[:log]", **several)
    compare.add_argument("--params", "--param", metavar="NAME=VALUE", help="fixed", **several)
    compare.add_argument("--versus", metavar="OPERATOR", help="by default, bellman", **several)
    compare.add_argument("--environment", help="an id, module:id or file.py", **several)
    compare.add_argument("--learner", help="q_learning (the default), tile_coding or dqn")
    compare.add_argument("--tune", metavar="RUNS", help="of one search; by default 64", **several)
    run = commands.add_parser("run", help="build the page of each study in a config file")
    run.add_argument("configfile", type=Path)
    for command in (compare, run):
        command.add_argument("--cores", "-c", help="by default, all")
        command.add_argument("--profile", help="as in profiles/slurm")
        command.add_argument("--dry-run", "-n", action="store_true", help="say what it would cost")
        command.add_argument("--config", metavar="KEY=VALUE", help="as in scale=0.1", **several)

    init = commands.add_parser("init", help="write a study folder; existing files are kept")
    init.add_argument("folder", type=Path)

    check = commands.add_parser("check", help="apply an operator exactly to finite MDPs")
    check.add_argument("operator", help="file.py:function, or a built-in operator")
    check.add_argument("--beta", default="", help="a number, or e.g. '{uniform: [0, 2]}'")
    check.add_argument("--params", "--param", metavar="NAME=VALUE", **several)

    judge = commands.add_parser("judge", help="give verdicts on anyone's scores or curves")
    judge._negative_number_matcher = re.compile(r"-\.?\d")  # so that -1e3 and -500:0 are values
    judge.add_argument(
        "scores",
        nargs="+",
        help="CSV, Stable-Baselines3 or TensorBoard files, as in 'runs/{method}/{task}.csv'",
    )
    judge.add_argument("--versus", required=True, help="the method to judge the others against")
    judge.add_argument("--out", type=Path, default=Path("judged"), help="by default, judged/")
    judge.add_argument("--figure-width", type=float, default=7, help="in inches; by default 7")
    judge.add_argument("--columns", metavar="ROLE=NAME", help="as in score=reward", **several)
    judge.add_argument("--where", metavar="COLUMN=VALUE", help="keep only such rows", **several)
    judge.add_argument("--tuned", metavar="COLUMN", help="is a hyperparameter", **several)
    judge.add_argument("--ignore", metavar="COLUMN", help="plays no part", **several)
    judge.add_argument("--tune-on", type=int, default=4, help="the seeds of a search; by default 4")
    judge.add_argument("--judge-by", default="score", help="score, or area for the whole curve")
    judge.add_argument(
        "--last", type=int, help="the points in a score; by default 1, or 100 episodes"
    )
    for option, meaning in {
        "--at": "the step to judge; by default the last that all runs of a task reached",
        "--better": "higher or lower; by default higher",
        "--floor": "the score of an agent that learns nothing, for a diverged run's mean",
        "--reference-scores": "the scores that count as 0 and 1 in the aggregate: 0:500, or a file",
        "--margin": "the difference that counts as none; by default 2%% of the baseline's score",
    }.items():
        judge.add_argument(option, metavar="[TASK=]VALUE", help=meaning, **several)

    adopt = commands.add_parser("adopt", help="upgrade a folder, and keep superseded trials")
    clean = commands.add_parser("clean", help="list the trials that nothing needs")
    clean.add_argument("--yes", action="store_true", help="delete them")
    clean.add_argument(
        "--compiled", action="store_true", help="list the kept compiled code instead"
    )
    for command in (adopt, clean):
        command.add_argument("--configfile", "--configfiles", metavar="FILE", **several)
        command.add_argument("--config", metavar="KEY=VALUE", **several)

    commands.add_parser("schema", help="print the config's JSON schema")
    return parser


def main(argv: list[str] | None = None) -> int:
    process.prepare()
    arguments = vars(_parser().parse_args(argv))
    try:  # imported only now, as numba is slow to load
        status = import_module(f"rso.commands.{arguments.pop('command')}").main(**arguments)
        sys.stdout.flush()
        return status
    except RsoError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # whoever read the output has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt as interrupt:
        print(" while running ".join(["Interrupted", *interrupt.args]) + ".", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
