"""Which setting of the `versus` method each other setting is judged against."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.studies.search import task_of

MAX_COMPARISONS = 2000


def pairs(
    settings: Sequence[Setting], versus: str, budgets: Collection[str] = ()
) -> list[tuple[str, str]]:
    """List each other setting's folder with its baseline's, on the same task and learner."""
    groups: dict[tuple[str, str], list[Setting]] = defaultdict(list)
    others = []
    for setting in settings:
        if setting.operator and setting.operator.operator == versus:
            groups[task_of(setting, budgets), setting.learner.name].append(setting)
        elif setting.operator:
            others.append(setting)
    if len(others) > MAX_COMPARISONS:
        raise RsoError(
            f"versus would judge {len(others):,} settings, and the limit is {MAX_COMPARISONS:,}. "
            "Put `versus` in a follow-up with `best_of`."
        )
    baselines = {contest: _Baselines(group) for contest, group in groups.items()}
    found = []
    for setting in others:
        where = f"on {setting.task.environment} with {setting.learner.name}"
        if not (own := baselines.get((task_of(setting, budgets), setting.learner.name))):
            raise RsoError(f"versus: {versus} must run on every task, but does not {where}")
        if len(matches := own.matching(setting)) != 1:
            raise RsoError(
                f"versus: {versus} has several settings {where}, and not just one of them matches "
                f"{setting.folder}. Tune first, and put `versus` in a follow-up with `best_of`."
            )
        found.append((setting.folder, matches[0]))
    return found


class _Baselines:
    """The baseline's settings on one task, by the learner's and budget's keys that it sweeps."""

    def __init__(self, settings: Sequence[Setting]) -> None:
        keys = settings[0].learner.declared() | settings[0].budget.declared()
        self.swept = [key for key in keys if len({each.keys[key] for each in settings}) > 1]
        self.folders: dict[tuple[Any, ...], list[str]] = defaultdict(list)
        for setting in settings:
            self.matching(setting).append(setting.folder)

    def matching(self, setting: Setting) -> list[str]:
        return self.folders[tuple(setting.keys[key] for key in self.swept)]
