"""Which studies and operators are on the leaderboard."""

import json
from typing import Any

from rso.errors import RsoError
from rso.operators.operator import Operator
from rso.studies.config import Config
from rso.studies.plan import Plan

PREFIX = "leaderboard_"


def searches(config: Config) -> dict[str, str]:
    """Each study on the board, with the search that it goes back to."""
    studies = {
        name: study
        for name, study in config.studies.items()
        if name.startswith(PREFIX) and study.best_of and study.versus
    }
    if not studies:
        raise RsoError(f"the leaderboard needs a study {PREFIX}… with `best_of` and `versus`")
    if len({study.versus for study in studies.values()}) > 1:
        found = ", ".join(f"{name} has {study.versus}" for name, study in studies.items())
        raise RsoError(f"the leaderboard's studies need one and the same `versus`, but {found}")
    return {name: config.ancestry(name)[-1] for name in studies}


def versus(config: Config) -> str:
    return str(config.studies[next(iter(searches(config)))].versus)


def operators(plan: Plan) -> dict[str, dict[str, Operator]]:
    """By name, and then by `variation`: every form of an operator that a search tries."""
    found: dict[str, dict[str, Operator]] = {}
    for search in searches(plan.config).values():
        for operator in filter(None, (each.operator for each in plan.candidates(search))):
            found.setdefault(str(operator.operator), {})[variation(operator)] = operator
    return found


def variation(operator: Operator) -> str:
    """Its function, β and parameters."""
    return json.dumps(operator.identity(), sort_keys=True)


def fingerprints(plan: Plan, operator: str) -> dict[str, str]:
    """All that an operator's exact check follows from."""
    if operator not in (known := operators(plan)):
        raise RsoError(f"the operator {operator!r} is not on the leaderboard")
    return {key: each.code.fingerprint for key, each in known[operator].items()}


def variations(plan: Plan) -> dict[str, str]:
    """By the folder of each setting that can be on the board."""
    settings = (each for study in searches(plan.config) for each in plan.candidates(study))
    return {each.folder: variation(each.operator) for each in settings if each.operator}


def background(plan: Plan) -> dict[str, Any]:
    """What the page takes from the config."""
    left_out: dict[tuple[str, str], str] = {}
    for search in searches(plan.config).values():
        plan.candidates(search)
        left_out |= plan.expansion.left_out.get(search, {})
    return {"own": list(plan.config.operators), "left_out": left_out, "names": plan.config.names}
