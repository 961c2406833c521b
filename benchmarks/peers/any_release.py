"""Time whichever rso lies in the working directory. It answers one request on each line."""

import json
import sys
import time
from typing import Any

sys.path.insert(0, "")

import rso
from rso.api.running import _plan
from rso.learners.trials import run


def first_trial(**keys: Any) -> float:
    """Run one trial as a user would, and give its sum of gaps."""
    return float(rso.run(**keys).episodes["gap"].sum())


def trials(operator: str, seeds: int, **keys: Any) -> float:
    (setting,) = _plan(operator, 0, keys).candidates("run")
    return float(sum(result.episodes["gap"].sum() for result in run(setting, range(seeds))))


for line in sys.stdin:
    work, keys = json.loads(line)
    started = time.process_time()
    outcome = globals()[work](**keys)
    print(json.dumps([time.process_time() - started, outcome]), flush=True)
