"""What the subcommands make of their shared arguments."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from rso.errors import RsoError
from rso.storage.store import SUPERSEDED
from rso.storage.trial import Stored, Trial
from rso.storage.trial_file import TRIALS
from rso.studies.layers import Layer
from rso.studies.plan import Plan
from rso.studies.reading import read_text
from rso.tuning.search import Search
from rso.tuning.tuner import scoring_seeds
from rso.workflow.config_files import default_layer, plan_of, without_foreign_keys


def assignments(entries: Iterable[str]) -> dict[str, Any]:
    """Read `KEY=VALUE` entries, where each value is YAML."""
    found: dict[str, Any] = {}
    for entry in entries:
        if "=" not in entry:
            raise RsoError(f"write {entry!r} as NAME=VALUE")
        found |= read_text(entry.replace("=", ": ", 1), name=repr(entry))
    return found


def check_study_folder() -> None:
    if not (Path("results").is_dir() or Path("config/config.yaml").is_file()):
        raise RsoError("there is no results/ here. Run this in the study folder.")


def plans(configfiles: Sequence[str], config: Sequence[str]) -> list[Plan]:
    """Plan the folder's own config, each file over it, and all the files together.

    Each is planned with and without `config`, which therefore only ever adds trials.
    """
    snakefile = Path("Snakefile").read_text(encoding="utf-8") if Path("Snakefile").exists() else ""
    named = re.findall(r"""^configfile:\s*["'](.+?)["']""", snakefile, re.MULTILINE)
    own = [without_foreign_keys(Layer.read(file)) for file in named]
    defaults, files = default_layer(), list(map(Layer.read, configfiles))
    stacks = [files]
    if len(files) > 1:
        stacks += [[file] for file in files]
    if files:
        stacks.append([])
    if config:
        stacks = [[*stack, Layer(assignments(config))] for stack in stacks] + stacks
    found = [plan_of(defaults, [*own, *stacks[0]])]
    for stack in stacks[1:]:
        with suppress(RsoError):  # it makes sense only with the other files
            found.append(plan_of(defaults, [*own, *stack]))
    return found


def studies_with_files(given: Iterable[Plan]) -> Iterator[tuple[Plan, str]]:
    """Return the studies whose environments have trials. Others may need what is not installed."""
    stored = {path.name.lower() for root in (TRIALS, SUPERSEDED) for path in Path(root).glob("*")}
    for plan in given:
        yield from ((plan, s) for s in plan.config.studies if plan.environment_folders(s) & stored)


def possible_files(plan: Plan, study: str, stored: Container[str]) -> Iterator[Stored]:
    """Yield every trial and search that a study can ask for, whatever its earlier jobs decide.

    Settings are left out unless their folders, in lower case, are among those `stored`.
    """
    config = plan.config
    if not config.studies[study].is_tuned:
        seeds: Sequence[int] = config.possible_seeds(study)
        settings = (each for each in plan.candidates(study) if each.folder.lower() in stored)
        yield from (Trial.of(setting, seed) for setting in settings for seed in seeds)
        return
    for contest, index in product(plan.contests(study), range(config.searches(study)[-1])):
        yield (search := Search.of(contest.tuner, index, *config.studies[study].budgets))
        seeds = scoring_seeds(index, config.runs_of_a_winner(study))
        for winner in search.stored_winners(contest.budget):
            yield from (Trial.of(plan.setting_of(contest, winner), seed) for seed in seeds)
