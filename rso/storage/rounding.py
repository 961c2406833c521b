"""Trials whose last digits changed in 3.0, when `rso.math` took the C library's place.

Such a change leaves most seeds alone, so replaying a sample of them would not find it.
"""

from rso.learners.setting import Setting
from rso.storage.trial_file import Record

_ENVIRONMENTS, _OPERATORS = ("Acrobot-v1", "CartPole-v1"), ("munchausen", "mellowmax")


def changed_rounding(record: Record, setting: Setting) -> str | None:
    """Say what rounds otherwise today than in the release that computed a trial, if anything."""
    if not record["versions"]["rso"].startswith(("1.", "2.")):
        return None
    environment, operator = setting.task.loaded, setting.operator
    if environment.id in _ENVIRONMENTS and not environment.in_python:
        return f"{environment.id} has other last digits since rso 3.0"
    if operator and operator.target in _OPERATORS:
        return f"{operator.target} has other last digits since rso 3.0"
    return None
