"""A setting: everything but the seed that decides a trial, with no default left open."""

import json
import re
from dataclasses import dataclass, fields
from functools import cached_property
from hashlib import sha256
from typing import Any

from rso.config.beta import Beta
from rso.config.environments import Environment, Interval
from rso.config.values import text_of

_IN_PATH = {"epsilon": "eps", "epsilon_decay": "decay", "alpha": "alpha", "gamma": "gamma"}


@dataclass(frozen=True, kw_only=True)
class Setting:
    """The fields are the config's keys. None marks one that does not apply."""

    environment: Environment
    learner: str
    operator: str | None = None
    target: str | None = None
    beta: Beta | None = None
    protocol: str | None = None
    gap_term: str | None = None
    exploration: str | None = None
    cells: str | None = None
    initial_q: float | str | None = None
    terminal: str | None = None
    epsilon: float | None = None
    epsilon_decay: float | None = None
    alpha: float
    alpha_decay: float
    alpha_schedule: str
    alpha_power: float | None = None
    gamma: float
    bins: tuple[int, ...]
    bounds: tuple[Interval, ...]
    features: str | None = None
    baseline: bool | None = None
    baseline_alpha: float | None = None
    train_episodes: int
    test_episodes: int
    max_steps: int
    keep_table: bool

    @property
    def method(self) -> str:
        return self.operator or self.learner

    @property
    def episodes(self) -> int:
        return self.train_episodes + self.test_episodes

    @cached_property
    def keys(self) -> dict[str, Any]:
        """The setting as plain values, for a row of a table."""
        row = {field.name: getattr(self, field.name) for field in fields(self)}
        del row["environment"]
        bins = self.bins[0] if len(set(self.bins)) == 1 else "x".join(map(str, self.bins))
        return {
            "environment": self.environment.id,
            "environment_kwargs": self.environment.kwargs,
            **row,
            "beta": self.beta and str(self.beta),
            "bins": bins if self.learner == "q_learning" else None,
            "bounds": json.dumps(self.bounds),
        }

    @cached_property
    def identity(self) -> dict[str, Any]:
        """The keys that tell this setting's trials from all others."""
        without_effect = {"protocol"}  # only a name for the switches
        if self.beta is None:
            without_effect.add("gap_term")
        return {
            key: value
            for key, value in self.keys.items()
            if value is not None and key not in without_effect
        }

    @cached_property
    def folder(self) -> str:
        """Where its trials live, below results/trials."""
        digest = sha256(json.dumps(self.identity, sort_keys=True).encode()).hexdigest()[:12]
        shown = [
            short + text_of(self.identity[key])
            for key, short in _IN_PATH.items()
            if key in self.identity
        ]
        environment = re.sub(r"[^\w-]", "_", self.environment.id)
        return f"{environment}/{self.method}/{'_'.join([*shown, digest])}"
