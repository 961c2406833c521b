"""Which studies and operators are on the leaderboard, or on the board of a single operator."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rso.errors import RsoError, suggestion
from rso.operators.operator import Operator
from rso.reports.outputs import Output
from rso.studies.config import Config, Study
from rso.studies.plan import Plan

PREFIX = "leaderboard_"


class Background(NamedTuple):
    """What the page takes from the config."""

    highlighted: Sequence[str]  # the user's operators
    left_out: Mapping[tuple[str, str], str]  # the reason, by (operator, learner)
    names: Mapping[str, str]


def output_of(operator: str | None = None) -> Output:
    """Name the files of the whole board, or of one operator's, below results/."""
    stem = f"leaderboard/{operator}" if operator else "leaderboard"
    picture = f"{stem}/board" if operator else stem
    files = [f"{stem}.csv", f"{stem}/standings.csv", f"{stem}/questions.csv", f"{stem}/answer.json"]
    files += [f"{picture}.png", f"{picture}.tex", f"{stem}.html"]
    return Output("rso.leaderboard.page:everything", files)


def studies_in(config: Config) -> list[str]:
    """List the studies that a config puts on the board."""
    studies = {
        name: study
        for name, study in config.studies.items()
        if name.startswith(PREFIX)
        and study.is_tuned
        and study.versus
        and "." not in name  # which marks a copy
    }
    if not studies:
        raise RsoError(f"the leaderboard needs a study {PREFIX}… that is tuned, and has `versus`")
    if len({_baseline(study) for study in studies.values()}) > 1:
        found = ", ".join(f"{name} has {_baseline(study)}" for name, study in studies.items())
        raise RsoError(f"the leaderboard's studies need one and the same `versus`, but {found}")
    return list(studies)


def _baseline(study: Study) -> str:
    """The board judges against the first of a study's baselines."""
    return (study.versus or [""])[0]


@dataclass
class Roster:
    """What the config puts on a board."""

    plan: Plan
    only: str | None = None  # the operator that is judged alone

    @property
    def versus(self) -> str:
        return _baseline(self.plan.config.studies[studies_in(self.plan.config)[0]])

    @cached_property
    def studies(self) -> list[str]:
        studies = studies_in(self.plan.config)
        if not self.only:
            return studies
        if self.only == self.versus:
            raise RsoError(f"{self.only} is the leaderboard's baseline; name another operator")
        Roster(self.plan).forms_of(self.only)
        with_it = (each for each in studies if self.only in self._operators_in([each]))
        return [self.plan.narrowed_to(study, self.only) for study in with_it]

    @property
    def operators(self) -> list[str]:
        return list(self._operators_in(self.studies))

    def forms_of(self, name: str) -> dict[str, Operator]:
        """Return an operator at each value of a grid, or at the middle of its ranges.

        A form's key holds all that its exact check follows from.
        """
        if name not in (known := self._operators_in(self.studies)):
            raise RsoError(
                f"the operator {name!r} is not on the leaderboard (is --configfile missing?); "
                + suggestion(name, known)
            )
        return {f"{each.identity()} {each.code.fingerprint}": each for each in known[name]}

    def _operators_in(self, studies: Sequence[str]) -> dict[str, list[Operator]]:
        found = defaultdict(list)
        for setting in (setting for study in studies for setting in self.plan.candidates(study)):
            if setting.operator:
                found[str(setting.operator.operator)].append(setting.operator)
        return found

    @property
    def background(self) -> Background:
        config = self.plan.config
        left_out: dict[tuple[str, str], str] = {}
        for study in studies_in(config):
            left_out |= self.plan.expansion.left_out.get(config.ancestry(study)[-1], {})
        left_out = {key: why for key, why in left_out.items() if self.only in (None, key[0])}
        return Background(
            [self.only] if self.only else list(config.operators), left_out, config.names
        )
