"""Operators by name: the built-in ones, and the user's definitions."""

import re
import sys
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, field_validator

from rso.config.beta import Beta, BetaOrNumber
from rso.config.values import Section, as_word
from rso.errors import RsoError, suggestion

_FUNCTIONS = Path(__file__).parents[1] / "operators.py"
_UP_TO_TWO = Beta(uniform=(0, 2))

# name: (its function in rso/operators.py, its β)
BUILT_IN: dict[str, tuple[str, Beta | None]] = {
    "bellman": ("bellman", None),
    "consistent": ("consistent", None),
    "rso": ("rso", _UP_TO_TWO),
    "rso_stochastic": ("rso", _UP_TO_TWO),
    "rso_deterministic": ("rso", Beta.constant(1)),
    "advantage": ("rso", Beta.constant(0.9)),
    "persistent_advantage": ("persistent_advantage", Beta.constant(0.9)),
}


class Operator(Section):
    """An operator of your own, or a built-in one with another β."""

    target: str
    """`file.py:function`, or the name of a built-in operator."""
    beta: BetaOrNumber | None = None
    """The β passed to the function. A built-in target keeps its own unless this is set."""

    @field_validator("target")
    @classmethod
    def _known_target(cls, target: str) -> str:
        if match := re.fullmatch(r"([\w./~][\w./\\ -]*\.py)\s*::?\s*(\w+)", target.strip()):
            file = Path(match[1].replace("\\", "/")).as_posix()
            return f"{file}:{match[2]}"
        if as_word(target) not in BUILT_IN:
            hint = suggestion(as_word(target), BUILT_IN)
            raise ValueError(f"must be file.py:function or a built-in operator; {hint}")
        return as_word(target)

    def beta_in(self, study_beta: Beta | None = None) -> Beta | None:
        """The β in force: the study's, else this operator's, else its target's."""
        if self.target not in BUILT_IN:
            return study_beta or self.beta
        default = BUILT_IN[self.target][1]
        return default and (study_beta or self.beta or default)


def _as_operator(value: Any) -> Any:
    return {"target": value} if isinstance(value, str) else value


OperatorOrTarget = Annotated[
    Operator, BeforeValidator(_as_operator, json_schema_input_type=str | Operator)
]


def locate(target: str) -> tuple[Path, str]:
    """The file and the name of a target's function. Files are found as Python finds modules."""
    if target in BUILT_IN:
        return _FUNCTIONS, BUILT_IN[target][0]
    file, function = target.rsplit(":", 1)
    for folder in (".", *sys.path):
        if (path := Path(folder) / Path(file).expanduser()).is_file():
            return path.resolve(), function
    raise RsoError(f"operator {target}: there is no file {file} in the study folder")
