"""What can be built for the papers. Each function takes a `Material`.

Files lie below results/, except those in config/. To add a question to `extended`, write a
function that gives an `Answer`, and list it in `QUESTIONS`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from rso.papers.replication.published import Published
from rso.reports.analysis.scores import Scores
from rso.reports.analysis.study import Analysis, StudyFiles
from rso.reports.outputs import Output, build
from rso.spreadsheet import read_table

PAPER = ["defaults", "sweep", "decay", "exploration"]  # in running order, with little to draw last
_KNOBS = ["alpha", "schedule", "gamma", "epsilon", "bins", "initial_q", "budget"]
_SWITCHES = ["gap_term", "exploration", "cells", "initial_q", "terminal", "textbook"]
_BOOK = ["book_cliff", "book_cliff_long", "book_bias", "book_tiles", "book_tiles_our_track"]
_BOOK_FILES = ["values.csv", "cliff.png", "maximisation_bias.png", "mountain_car.png"]
_PUBLISHED, _YARDSTICKS = "config/published.csv", "yardsticks.csv"
ORCHARDS = {
    "action": "reinforce/orchard.csv",
    "state": "reinforce/orchard_state.csv",
    "state_action": "reinforce/orchard_state_action.csv",
}


@dataclass
class Material:
    """It holds only what the output declares below, so nothing can go stale."""

    studies: Mapping[str, Analysis]
    files: Mapping[str, str]  # the path of each file that the output `needs`

    @property
    def scale(self) -> float:
        return min((study.scores.scale for study in self.studies.values()), default=1.0)

    def scores(self, study: str) -> Scores:
        return self.studies[study].scores

    def table(self, name: str) -> pd.DataFrame:
        return read_table(self.files[name])

    @cached_property
    def published(self) -> Published:
        return Published(self.files["config/published.csv"])

    @cached_property
    def yardsticks(self) -> dict[str, float]:
        return self.table("yardsticks.csv").set_index("yardstick")["score"].to_dict()


def _output(function: str, files: Sequence[str], studies: Sequence[str], **more: Any) -> Output:
    return Output(
        f"rso.papers.{function}", files, studies=studies, **{"needs": [_PUBLISHED]} | more
    )


def _figure(number: int, study: str) -> Output:
    return _output(
        "replication.report:curves", [f"figure{number}.png"], [study], needs=[_YARDSTICKS]
    )


def _table(number: int, study: str) -> Output:
    name = f"table{number}"
    return _output(f"replication.tables:{name}", [f"{name}.csv", f"{name}.tex"], [study])


def _question(function: str, studies: Sequence[str], **more: Any) -> Output:
    name = function.partition(":")[2]
    files = [f"extended/{name}.{suffix}" for suffix in ("json", "csv", "png")]
    return _output(f"extended.{function}", files, studies, **more)


REPLICATION = {
    "yardsticks": _output("yardsticks:yardsticks", [_YARDSTICKS], [], needs=[]),
    "orchard": _output(
        "orchard:worked",
        list(ORCHARDS.values()),
        [],
        needs=["config/orchard.csv"],
        takes=["orchard"],
    ),
    "figure1": _figure(1, "defaults"),
    "figure2": _figure(2, "decay"),
    "figure3": _figure(3, "exploration"),
    "table1": _table(1, "defaults"),
    "table2": _table(2, "sweep"),
    "table3": _table(3, "sweep"),
    "table4": _table(4, "defaults"),
    "selection": _output("replication.tables:selection", ["selection.csv"], ["sweep"]),
    "claims": _output(
        "replication.report:main_claims", ["claims.csv", "claims.png", "claims.json"], PAPER
    ),
    "latex": _output("replication.report:all_tables", ["tables.tex"], PAPER),
    "paper_report": _output(
        "replication.report:page",
        ["report.html"],
        PAPER,
        needs=[
            *(_PUBLISHED, _YARDSTICKS, *ORCHARDS.values()),
            *("claims.png", "figure1.png", "figure2.png", "figure3.png"),
        ],
    ),
}
QUESTIONS = {
    "tuning": _question("operators:tuning", ["sweep", "tuned"], needs=[_PUBLISHED, _YARDSTICKS]),
    "claims": _question("scores:claims", [*PAPER, "open_claims"]),
    "audit": _question("scores:audit", ["audit", *(f"audit_{each}" for each in _SWITCHES)]),
    "original": _question("scores:original", ["original_search", "original_candidates"]),
    "epsilon": _question("scores:epsilon", ["sensitivity_epsilon"]),
    "beta": _question("operators:beta", ["beta_mean", "beta_spread"]),
    "sensitivity": _question(
        "operators:sensitivity", [f"sensitivity_{knob}" for knob in _KNOBS], needs=[_YARDSTICKS]
    ),
    "environments": _question("operators:environments", ["environments"]),
    "theory": _question("theory:theory", [], needs=["theory.csv"]),
    "planes": _question("theory:planes", ["planes"], takes=["trials"]),
    "reinforce": _question(
        "reinforce:reinforce", ["reinforce", "reinforce_confirmed"], needs=[_YARDSTICKS]
    ),
}
PAPER_OUTPUTS = {
    **REPLICATION,
    **{f"question_{name}": output for name, output in QUESTIONS.items()},
    "tuned": _output("extended.operators:tuned", ["tuned.csv"], ["tuned"]),
    "extended_report": _output(
        "extended.answers:page",
        ["extended.html"],
        list(dict.fromkeys(study for output in QUESTIONS.values() for study in output.studies)),
        needs=[f"extended/{name}.{suffix}" for name in QUESTIONS for suffix in ("json", "png")],
    ),
    "sutton_barto": _output(
        "sutton_barto.report:report",
        [*(f"sutton_barto/{name}" for name in _BOOK_FILES), "sutton_barto.html"],
        _BOOK,
        needs=["config/sutton_barto.csv"],
        takes=["trials"],
    ),
}


def build_for_paper(
    output: Output, studies: Sequence[StudyFiles], paths: Sequence[str], width: float, **takes: Any
) -> None:
    """Build an output. `paths` says where each file that it needs lies."""
    files = dict(zip(output.needs, paths, strict=True))
    material = Material({study.name: study.read() for study in studies}, files)
    build(output, Path("results"), material.scale, width, material=material, **takes)
