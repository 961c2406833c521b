"""Describe a gymnasium environment from what a probe finds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rso.environments.adapter import Adapter, check_that_it_repeats
from rso.environments.environment import Dimension, Environment, Request
from rso.environments.probe import Findings, probe
from rso.environments.session import Recipe
from rso.environments.table import Table, outcomes_of
from rso.usercode.fingerprint import digest
from rso.usercode.workers import Crash

_GLUE_SECONDS = 3e-6  # of each step that calls back into Python

# Workable bounds and bins, where an environment's own bounds are far too wide.
_GRIDS = {
    "LunarLander-v3": (
        [(-0.6, 0.6), (0.0, 1.2), (-0.6, 0.6), (-1.0, 0.2), *[(-0.4, 0.4)] * 2, *[(0.0, 1.0)] * 2],
        (3, 4, 3, 6, 5, 3, 2, 2),
    ),
}


def from_gymnasium(
    request: Request, run: Callable[..., Any], like: Environment | None = None
) -> Environment:
    """`like` is its compiled twin, if it has one."""
    module, colon, id = request.name.rpartition(":")
    folder, slash, module = module.rpartition("/")  # as in `experiments/maze:Maze-v0`
    folders = (*[str(Path(folder).resolve())] * len(slash), *request.folders)
    arguments = (request.kwargs, request.reset_options, request.levels, request.max_steps)
    recipe = Recipe(module + colon + id, *arguments, folders)
    try:
        found: Findings = run(partial(probe, recipe))
    except Crash:  # so will its trials, but those of other environments can still run
        found = run(partial(probe, recipe, steps=0))
    recipe = replace(recipe, name=found.name)
    # What it showed counts too, for whatever it reads in ways that cannot be watched.
    files = [part for file, each in found.files.items() for part in (Path(file).name, each)]
    facts: dict[str, Any] = {
        "id": folder + slash + found.name,
        "actions": len(found.actions),
        "dimensions": found.dimensions,
        "max_steps": found.max_steps,
        "fingerprint": digest([*files, found.behaviour] if files else []),
        "files": found.files,
        "libraries": found.libraries,
        "check": partial(check_that_it_repeats, recipe) if module or not found.table else None,
    }
    if found.table:
        transitions, starts = found.table
        return Table(**facts, outcomes=outcomes_of(transitions), starts=np.asarray(starts, float))
    if like:
        facts |= {"dimensions": like.dimensions, "bins": like.bins, "score": like.score}
    elif found.name in _GRIDS:
        bounds, bins = _GRIDS[found.name]
        facts |= {"dimensions": tuple(Dimension(*each) for each in bounds), "bins": bins}
    return Adapter(
        **facts,
        recipe=recipe,
        numbers=found.numbers,
        own_actions=found.actions,
        cuts_actions=not isinstance(found.actions, range),
        seconds_per_step=found.seconds_per_step + _GLUE_SECONDS,
        shortest_episode=found.episode_length,
    )
