"""`rso.run`: one trial, from a notebook."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rso.environments.catalog import Catalog
from rso.errors import RsoError, suggestion
from rso.keys import as_word
from rso.learners import trials
from rso.learners.setting import Setting
from rso.operators import catalog
from rso.store import trial_file
from rso.studies.config import validate
from rso.studies.expansion import Expansion
from rso.studies.grid import KEYS
from rso.studies.plan import Plan
from rso.usercode.activity import blamed, concerning


@dataclass(frozen=True)
class TrialResult:
    score: float  # NaN if it diverged
    better: str
    diverged: bool
    value_bias: float | None
    episodes: pd.DataFrame = field(repr=False)
    table: np.ndarray = field(repr=False)
    _setting: Setting = field(repr=False)
    _random: np.random.Generator = field(repr=False)

    def values(self, observation: Any) -> np.ndarray:
        """Each action's value, or REINFORCE's preference for it."""
        task = self._setting.task
        numbers = np.ravel(task.facts.flattened(observation)).astype(float)
        if len(numbers) != len(task.ranges):
            raise RsoError(
                f"{task.environment} has {len(task.ranges)} dimensions, not {len(numbers)}"
            )
        if not all(map(lambda each, value: each.holds(value), task.facts.dimensions, numbers)):
            raise RsoError(f"{task.environment} has no observation {observation!r}")
        values = self._setting.learner.preferences(task, self.table, numbers[None])[0]
        return values[: task.facts.available_at(numbers)]

    def policy(self, observation: Any) -> Any:
        """The action that a test episode would take, ready for the environment's `step`."""
        action = self._setting.learner.choose(self.values(observation), self._random)
        return self._setting.task.facts.own_action(action)


def run(
    operator: str | Callable[..., float] | None = None, *, seed: int = 0, **keys: Any
) -> TrialResult:
    """One trial, with any keys of a study. It writes nothing."""
    plan = _plan(operator, seed, keys)
    if len(settings := plan.candidates("run")) > 1:
        raise RsoError(f"these keys make {len(settings)} settings; give one value for each")
    (setting,), (seed,) = settings, plan.config.seeds
    plan.vet(setting, here=True)
    keeping = Setting(
        setting.task, setting.learner, setting.operator, setting.budget.but(keep_table=True)
    )
    with concerning(setting.culprits), blamed():
        (result,) = trials.run(keeping, [seed])
    assert result.table is not None
    scored_by = setting.task.scored_by
    return TrialResult(
        np.nan if result.diverged else float(result.episodes[scored_by][result.trained :].mean()),
        setting.task.better,
        result.diverged,
        result.value_bias,
        trial_file.episodes_in(trial_file.rows_of(result.episodes, result.trained)),
        result.table,
        setting,
        np.random.default_rng(seed),
    )


def _plan(operator: Any, seed: int, keys: dict[str, Any]) -> Plan:
    keys = {as_word(key).removesuffix("_"): value for key, value in keys.items()}
    folders, name, target, code = [str(Path.cwd())], operator, None, None
    if callable(operator):
        name, target = "mine", f"notebook.py:{getattr(operator, '__name__', '').strip('<>')}"
        with concerning(f"operator {operator}"):
            code = catalog.at_hand(operator)
    elif ":" in str(operator):
        name, target = "mine", operator
    top = {"seeds": [seed], "operators": target and {name: target}}
    if operator:
        target = validate(top).operators[name].target if target else as_word(operator)
        if code or ":" in target or target in catalog.BUILT_IN:
            code = code or catalog.load(target, folders)
            for key in keys.keys() & catalog.parameters_of(code).keys() - KEYS.keys():
                keys["params"] = {**keys.get("params", {}), key: keys.pop(key)}
    top |= {"scale": keys.pop("scale", 1)}
    for key in keys.keys() - KEYS.keys():
        known = [*KEYS, *(catalog.parameters_of(code) if code else ())]
        raise RsoError(f"unknown key {key!r}; {suggestion(key, known)}")
    config = validate(top | {"studies": {"run": {"operator": name, **keys}}})
    in_this_process = Catalog(run=lambda task: task())  # a notebook may have registered it
    return Plan(
        Expansion(config, folders, in_this_process, {(str(target), None): code} if code else {})
    )
