"""`rso.run`: one trial, from a notebook."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rso.compiled.plain import PlainCode
from rso.environments.catalog import Catalog
from rso.errors import RsoError, suggestion
from rso.keys import as_word
from rso.learners import trials
from rso.learners.setting import Setting
from rso.learners.snapshots import Columns
from rso.operators import catalog
from rso.storage import trial_file
from rso.studies.config import validate
from rso.studies.expansion import Expansion
from rso.studies.grid import KEYS
from rso.studies.plan import Plan
from rso.studies.vetting import Vetter
from rso.usercode.activity import error_context, wrapping_errors
from rso.usercode.functions import by_own_names


@dataclass(frozen=True)
class TrialResult:
    """What `rso.run` returns. docs/python.md explains each attribute."""

    score: float  # NaN if it diverged
    better: str
    diverged: bool
    value_bias: float | None
    episodes: pd.DataFrame = field(repr=False)
    table: np.ndarray = field(repr=False)
    snapshots: pd.DataFrame = field(repr=False)
    _setting: Setting = field(repr=False)
    _random: np.random.Generator = field(repr=False)

    def values(self, observation: Any) -> np.ndarray:
        """Return each action's value, or REINFORCE's preference for it."""
        task = self._setting.task
        numbers = np.ravel(task.loaded.flattened(observation)).astype(float)
        if len(numbers) != len(task.ranges):
            raise RsoError(
                f"{task.environment} has {len(task.ranges)} dimensions, not {len(numbers)}"
            )
        if not all(map(lambda each, value: each.holds(value), task.loaded.dimensions, numbers)):
            raise RsoError(f"{task.environment} has no observation {observation!r}")
        values = self._setting.learner.preferences(task, self.table, numbers[None])[0]
        return values[: task.loaded.available_at(numbers)]

    def policy(self, observation: Any) -> Any:
        """Choose the action that a test episode would take, ready for the environment's `step`."""
        action = self._setting.learner.choose(self.values(observation), self._random)
        return self._setting.task.loaded.own_action(action)


def run(
    operator: str | Callable[..., float] | None = None,
    *,
    seed: int = 0,
    debug: bool = False,
    **keys: Any,
) -> TrialResult:
    """Run one trial, with any keys of a study. It stores no result.

    With `debug`, the operator runs as plain Python, and is called once for each update.
    """
    plan = _plan(operator, seed, keys)
    if len(settings := plan.candidates("run")) > 1:
        raise RsoError(f"these keys make {len(settings)} settings; give one value for each")
    (setting,), (seed,) = settings, plan.config.seeds
    keeping = replace(setting, budget=setting.budget.replace(keep_table=True))
    if debug:
        if not setting.operator:
            raise RsoError(f"debug runs an operator as Python, and {setting.learner.name} has none")
        function = operator if callable(operator) else setting.operator.function
        plain = setting.operator.replace(debugged=getattr(function, "py_func", function))
        keeping = replace(keeping, operator=plain)
    # Trying the operator would call it for updates that never happen.
    Vetter().vet(replace(setting, operator=None) if debug else setting, here=True)
    with error_context(setting.description), nullcontext() if debug else wrapping_errors():
        (result,) = trials.run(keeping, [seed])
        if result.could_not_learn:
            raise RsoError(result.could_not_learn)
    assert result.table is not None
    scored_by = setting.task.scored_by
    return TrialResult(
        np.nan if result.diverged else float(result.episodes[scored_by][result.trained :].mean()),
        setting.task.better,
        result.diverged,
        result.value_bias,
        trial_file.episodes_in(trial_file.rows_of(result.episodes, result.trained)),
        result.table,
        _snapshot_table(result.snapshots or {}, scored_by),
        setting,
        np.random.default_rng(seed),
    )


def _snapshot_table(columns: Columns, scored_by: str | None) -> pd.DataFrame:
    score = "length" if scored_by == "steps" else "return"
    table = pd.DataFrame(columns, dtype=float).rename(columns={score: "score"})
    table = table.reindex(columns=["steps", "score", "gap", "td_error", "value_bias"])
    return table.astype({"steps": int})


def _plan(operator: Any, seed: int, arguments: dict[str, Any]) -> Plan:
    """Plan a study of one trial."""
    folders = [str(Path.cwd())]
    name, target, code = _identify(operator, folders)
    keys = _as_keys(arguments, catalog.parameters_of(code) if code else [])
    config = {
        "seeds": [seed],
        "scale": keys.pop("scale", 1),
        "operators": {name: target} if name != target else None,
        "studies": {"run": {"operator": name, **keys}},
    }
    in_this_process = Catalog(run=lambda task: task())  # a notebook may have registered it
    loaded: dict[Any, PlainCode] = {(target, None): code} if code else {}
    return Plan(Expansion(validate(config), folders, in_this_process, loaded))


def _identify(operator: Any, folders: list[str]) -> tuple[Any, Any, PlainCode | None]:
    """Return an operator's name in the study, its target, and its code if it has any."""
    if callable(operator):
        target = f"notebook.py:{getattr(operator, '__name__', '').strip('<>')}"
        with error_context(f"operator {operator}"):
            return "mine", target, catalog.of_function(operator)
    if ":" in str(operator):
        target = validate({"operators": {"mine": operator}}).operators["mine"].target
        return "mine", target, catalog.load(target, folders)
    name = operator and as_word(operator)
    return name, name, catalog.load(name, folders) if name in catalog.BUILT_IN else None


def _as_keys(arguments: dict[str, Any], parameters: list[str]) -> dict[str, Any]:
    """Spell each argument as a key, or move it to `params` if it is the operator's."""
    keys: dict[str, Any] = {}
    params = dict(arguments.get("params") or {})
    in_params = by_own_names(params, parameters)
    for argument, value in arguments.items():
        key = as_word(argument).removesuffix("_")
        is_key = key in KEYS or key == "scale"
        as_parameter = by_own_names({argument: value}, parameters)
        if is_key and as_parameter.keys() - in_params.keys():
            raise RsoError(
                f"`{argument}` is both a key and a parameter of the operator. Give the parameter "
                f"as params={{{argument!r}: ...}}; any `{argument}` beside that is the key."
            )
        if is_key:
            keys[key] = value
        elif as_parameter:
            params |= as_parameter
        else:
            raise RsoError(f"unknown key {key!r}; {suggestion(key, [*KEYS, *parameters])}")
    return keys | ({"params": params} if params else {})
