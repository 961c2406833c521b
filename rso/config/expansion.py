"""From a study's lists to its settings."""

import itertools
import json
import math
from dataclasses import replace
from typing import Any

from rso.config.environments import Environment, Interval, describe
from rso.config.model import PROTOCOLS, REINFORCE_KEYS, SWITCHES, Config, Grid
from rso.config.setting import Setting
from rso.config.values import MAX_TRIALS
from rso.errors import RsoError

MAX_TABLE_ENTRIES = 50_000_000
MAX_ALIASED_CELLS = 1_000_000

_Q_KEYS = ("operator", "beta", "protocol", *SWITCHES, "epsilon", "epsilon_decay", "bins")
_LEFT_OUT = {"q_learning": REINFORCE_KEYS, "reinforce": _Q_KEYS}
_DEFAULTS = {"q_learning": {"alpha": 0.5, "gamma": 0.9}, "reinforce": {"alpha": 1e-4, "gamma": 1.0}}


def settings_of(config: Config, name: str) -> list[Setting]:
    """A study's distinct settings. For a follow-up, all those that it may choose from."""
    study = config.studies[name]
    if study.parent:
        return settings_of(config, study.parent)
    products = [(grid, _axes(grid, learner)) for grid in study.grids for learner in grid.learner]
    count = sum(math.prod(map(len, axes.values())) for _, axes in products)
    if (trials := count * len(seeds_of(config, name))) > MAX_TRIALS:
        raise RsoError(
            f"studies.{name} has {trials:,} trials ({count:,} settings), and the limit is "
            f"{MAX_TRIALS:,}. Split it into several studies; they share their trials."
        )
    try:
        settings = [
            _resolve(config, grid, dict(zip(axes, values, strict=True)))
            for grid, axes in products
            for values in itertools.product(*axes.values())
        ]
    except RsoError as error:
        raise RsoError(f"studies.{name}: {error}") from None
    return list(dict.fromkeys(settings))


def seeds_of(config: Config, name: str) -> list[int]:
    """A follow-up's seeds come after all those that its choice has seen."""
    study = config.studies[name]
    seeds = study.seeds or config.seeds
    if not study.parent:
        return seeds
    first = max(seeds_of(config, study.parent)) + 1
    return list(range(first, first + len(seeds)))


def _axes(grid: Grid, learner: str) -> dict[str, list[Any]]:
    axes = {
        key: values
        for key in Grid.model_fields
        if (values := getattr(grid, key)) and key != "bounds" and key not in _LEFT_OUT[learner]
    }
    return axes | {"learner": [learner]}


def _resolve(config: Config, grid: Grid, given: dict[str, Any]) -> Setting:
    environment = _environment(given.pop("environment"), given.pop("environment_kwargs"))
    keys = {"max_steps": environment.max_steps, **_DEFAULTS[given["learner"]], **given}
    keys["bins"] = _bins(environment, given.get("bins"))
    keys["bounds"] = _bounds(environment, grid.bounds)
    for key in ("train_episodes", "test_episodes"):
        keys[key] = max(1, round(keys[key] * config.scale))
    if keys["alpha_schedule"] != "robbins_monro":
        keys["alpha_power"] = None
    if not keys.get("baseline"):
        keys["baseline_alpha"] = None
    if keys["learner"] == "q_learning":
        operator = config.operator(keys["operator"])
        keys = PROTOCOLS[keys["protocol"]] | keys
        keys |= {"target": operator.target, "beta": operator.beta_in(keys.get("beta"))}
    setting = Setting(environment=environment, **keys)
    if setting.learner == "q_learning" or environment.discrete:
        _check_size(setting)
    return setting


def _environment(name: str, kwargs: dict[str, Any]) -> Environment:
    kwargs = dict(kwargs)
    limit = kwargs.pop("max_episode_steps", None)  # which leaves compiled dynamics as they are
    environment = describe(name, json.dumps(kwargs, sort_keys=True, default=str))
    if limit is None:
        return environment
    if type(limit) is not int or not 1 <= limit <= 1_000_000:
        raise RsoError(f"max_episode_steps = {limit!r}: must be a count from 1 to 1,000,000")
    return replace(environment, max_steps=limit)


def _bins(environment: Environment, bins: tuple[int, ...] | None) -> tuple[int, ...]:
    dimensions = len(environment.bounds)
    if bins is None or environment.discrete:
        return environment.bins
    if len(bins) not in (1, dimensions):
        raise RsoError(f"bins = {list(bins)}: {environment.id} has {dimensions} dimensions")
    return bins * (dimensions // len(bins))


def _bounds(environment: Environment, given: list[Interval | None] | None) -> tuple[Interval, ...]:
    bounds = environment.bounds
    if given and not environment.discrete:
        if len(given) != len(bounds):
            raise RsoError(f"bounds = {given}: {environment.id} has {len(bounds)} dimensions")
        bounds = tuple(own or default for own, default in zip(given, bounds, strict=True))
    if unbounded := [i for i, (low, high) in enumerate(bounds) if not 0 < high - low < math.inf]:
        raise RsoError(
            f"environment {environment.id} has no finite range in dimensions {unbounded} (counted "
            f"from 0). Give `bounds`: [low, high] or null for each of its {len(bounds)} dimensions."
        )
    return bounds


def _check_size(setting: Setting) -> None:
    cells = math.prod(setting.bins)
    limit = MAX_TABLE_ENTRIES // setting.environment.actions
    if setting.cells == "aliased":
        limit = min(limit, MAX_ALIASED_CELLS)
    if cells > limit:
        size = f"{cells:,}" if cells < 1e30 else f"about 10^{math.log10(cells):.0f}"
        raise RsoError(
            f"bins = {setting.keys['bins']} gives {setting.environment.id} a table of {size} "
            f"cells, and the limit is {limit:,}. Use fewer bins."
        )
