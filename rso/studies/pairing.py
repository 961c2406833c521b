"""Which setting of the `versus` operator each other setting is judged against."""

from collections import defaultdict
from collections.abc import Sequence

from rso.errors import RsoError
from rso.learners.setting import Setting
from rso.studies.config import Study

MAX_COMPARISONS = 2000


def pairs(settings: Sequence[Setting], study: Study) -> list[tuple[str, str | None]]:
    """A follow-up has no baseline where all of that operator's settings diverged in the search."""
    baselines: dict[tuple[str, str], list[Setting]] = defaultdict(list)
    others = []
    for setting in settings:
        if setting.operator and setting.operator.operator == study.versus:
            baselines[setting.task_id, setting.learner.name].append(setting)
        elif setting.operator:
            others.append(setting)
    if len(others) > MAX_COMPARISONS:
        raise RsoError(
            f"versus would judge {len(others):,} settings, and the limit is {MAX_COMPARISONS:,}. "
            "Put `versus` in a follow-up with `best_of`."
        )
    return [
        (each.folder, _baseline(each, baselines[each.task_id, each.learner.name], study))
        for each in others
    ]


def _baseline(setting: Setting, candidates: Sequence[Setting], study: Study) -> str | None:
    """The only one there is, or else the one with the same budget, and then the same learner."""
    if not candidates and study.parent:
        return None
    where = f"on {setting.task.environment} with {setting.learner.name}"
    if not candidates:
        raise RsoError(f"versus: {study.versus} must run on every task, but does not {where}")
    for part in ("budget", "learner"):
        if len(candidates) > 1:
            candidates = [each for each in candidates if _is_alike(each, setting, part)]
    if len(candidates) != 1:
        raise RsoError(
            f"versus: {study.versus} has several settings {where}, and not just one of them "
            f"matches {setting.folder}. Tune first, and put `versus` in a follow-up with `best_of`."
        )
    return candidates[0].folder


def _is_alike(first: Setting, second: Setting, part: str) -> bool:
    """A key that does not apply to one of them makes no difference."""
    ours, theirs = getattr(first, part).row(), getattr(second, part).row()
    shared = [key for key in ours if None not in (ours[key], theirs[key]) or part == "budget"]
    return all(ours[key] == theirs[key] for key in shared)
