"""The study behind `rso compare` and `rso.compare`: an operator against its baselines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from rso.errors import RsoError, suggestion
from rso.keys import as_word, explain
from rso.learners.setting import DEFAULT
from rso.operators import catalog
from rso.reports.pages.wording import listing
from rso.studies.config import Config, Study
from rso.studies.grid import OF_LEARNERS
from rso.studies.layers import Layer
from rso.studies.plan import Plan
from rso.usercode.functions import by_own_names
from rso.workflow.config_files import plan_of

Keys = Mapping[str, Any]

_DRAFT = "draft"  # the name of the study while it is checked

# By learner. Tuned Bellman learns each task within these budgets.
_USUAL_KEYS: dict[str, Keys] = {
    "q_learning": {
        "environment": ["MountainCar-v0", "CartPole-v1", "FrozenLake-v1", "Taxi-v4"],
        "gamma": 0.99,
        "alpha_schedule": "linear",
        "train_episodes": 3000,
        "test_episodes": 100,
    },
    "tile_coding": {
        "environment": ["MountainCar-v0", "CartPole-v1"],
        "gamma": 0.99,
        "alpha_schedule": "linear",
        "train_episodes": 300,
        "test_episodes": 20,
    },
    "dqn": {
        "environment": "CartPole-v1",
        "hidden": "64x64",
        "batch_size": 32,
        "train_every": 8,
        "alpha_schedule": "linear",
        "train_steps": 80_000,
        "test_episodes": 20,
    },
}
# A step in DQN or in Python takes hundreds of times as long as one in a compiled table.
_SMALL_SEARCH = {"tune": 16, "searches": 8, "seeds": 48}
_SHORT_TRAINING = {"train_episodes": None, "train_steps": 20_000, "test_episodes": 20}
# A usual key is left out where one of these is given.
_REPLACED_BY = {
    "environment": {"variants"},
    "alpha_schedule": {"alpha_decay"},
    "train_episodes": {"train_steps"},
    "train_steps": {"train_episodes"},
}


@dataclass
class Draft:
    """The parts of a config that tunes and judges one operator."""

    name: str = ""
    operators: dict[str, dict[str, Any]] = field(default_factory=dict)
    study: dict[str, Any] = field(default_factory=dict)
    top_level: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # for the answer

    @classmethod
    def of(cls, operator: str, keys: Keys, params: Keys, folder: Path = Path()) -> Self:
        """Fill in the usual keys, and refuse a comparison that cannot run.

        Args:
            operator: `file.py:function`, or a built-in operator.
            keys: Any keys of a study or of a config, and any parameters of the operator.
            params: Values or ranges for its parameters, or else for keys of the learner.
            folder: Where files are looked for first.
        """
        keys = {as_word(key).removesuffix("_"): value for key, value in keys.items()}
        self = cls(operators=dict(keys.pop("operators", None) or {}))
        versus = keys.pop("versus", "bellman")
        versus = versus if isinstance(versus, list) else [versus]
        baselines = [
            self._define(_definition(each)) if ":" in str(each) else each for each in versus
        ]
        definition = _definition(operator)
        given = self._sorted_out(keys, params, definition, folder)
        self.name = self._define(definition, baselines)
        self.study = {"operator": [*baselines, self.name], "tune": True}
        self.study["versus"] = baselines if len(baselines) > 1 else baselines[0]

        learner = as_word(given.get("learner", DEFAULT.name))
        usual = dict(_USUAL_KEYS.get(learner, {"gamma": 0.99}))
        self._fill(usual, given)
        plan = self._checked_plan(folder)
        in_python = any(each.task.loaded.in_python for each in plan.candidates(_DRAFT))
        if in_python or learner == "dqn":
            usual |= _SHORT_TRAINING if learner != "dqn" else {}
            usual |= _SMALL_SEARCH if self.study.get("tune") else {}
            self._fill(usual, given)
        self.remarks = list(_on_fixed_parameters(plan))
        return self

    def config(self, study: str) -> dict[str, Any]:
        operators = {"operators": self.operators} if self.operators else {}
        return operators | self.top_level | {"studies": {study: self.study}}

    def _define(self, definition: dict[str, Any], baselines: Sequence[str] = ()) -> str:
        """Give an operator a name that no other has. A built-in one as it is keeps its own."""
        target = definition["target"]
        if target in catalog.BUILT_IN and len(definition) == 1:
            return target
        name = re.sub(r"[^a-z0-9]+", "_", target.rpartition(":")[2].lower()).strip("_")[:50]
        while name in ("", catalog.ALL, *catalog.BUILT_IN, *baselines, *self.operators):
            name = f"my_{name}"
        self.operators[name] = definition
        return name

    def _sorted_out(
        self, keys: Keys, params: Keys, definition: dict[str, Any], folder: Path
    ) -> dict[str, Any]:
        """Put the operator's values and the top-level keys in place, and give the study's keys."""
        given = {}
        code = catalog.load(definition["target"], [str(folder.resolve()), str(Path.cwd())])
        parameters = catalog.parameters_of(code)
        for key, value in keys.items():
            if key in Study.model_fields:
                given[key] = value
            elif key in Config.model_fields.keys() - {"studies"}:
                self.top_level[key] = value
            elif by_own_names({key: value}, parameters):
                params = {**params, key: value}
            else:
                raise RsoError(
                    f"unknown key {key!r}; {suggestion(key, [*Study.model_fields, *parameters])}"
                )
        for key, value in params.items():
            if own := by_own_names({key: value}, parameters):
                definition.setdefault("params", {}).update(own)
            elif as_word(key) == "beta":
                definition["beta"] = value
            elif as_word(key) in OF_LEARNERS:
                given[as_word(key)] = value
            else:
                hint = suggestion(key, parameters)
                raise RsoError(f"{definition['target']} has no parameter {key!r}; {hint}")
        return given

    def _fill(self, usual: Keys, given: Keys) -> None:
        kept = {k: v for k, v in usual.items() if _REPLACED_BY.get(k, set()).isdisjoint(given)}
        keys = self.study | kept | dict(given)  # in which null removes a usual key
        self.study = {key: value for key, value in keys.items() if value is not None}

    def _checked_plan(self, folder: Path) -> Plan:
        try:
            plan = plan_of(Layer({}), [Layer(self.config(_DRAFT), str(folder.resolve()))])
            plan.check(_DRAFT)
        except RsoError as error:  # the user has seen no study, and no config
            raise RsoError(re.sub(rf"(?m)^studies\.{_DRAFT}(: |\.)", "", str(error))) from None
        return plan


def _definition(operator: str) -> dict[str, Any]:
    try:
        return {"target": catalog.Definition(target=operator).target}
    except ValidationError as error:
        raise RsoError(explain(error).replace("target = ", "operator ", 1)) from None


def _on_fixed_parameters(plan: Plan) -> Iterator[str]:
    """Say which parameters of the user's operators no search varies."""
    contests = plan.contests(_DRAFT) if plan.config.studies[_DRAFT].tune else []
    for name, contest in {each.example.keys["operator"]: each for each in contests}.items():
        if not (operator := contest.example.operator) or name not in plan.config.operators:
            continue
        values = {catalog.PARAM + key: str(value) for key, value in operator.params.items()}
        values |= {"beta": str(operator.beta)} if operator.beta else {}
        fixed = [
            f"{axis.removeprefix(catalog.PARAM)} = {value}"
            for axis, value in values.items()
            if axis not in contest.tuner.axes
        ]
        if fixed:
            yield f"In {name}, {listing(fixed)} stayed fixed. To tune a parameter, give it a range."
