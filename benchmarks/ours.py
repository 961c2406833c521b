"""The speed of rso's own loop at any setting, on one core, without compiling."""

import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed import Speed
from rso.learners.batch import Batch
from rso.learners.setting import Setting
from rso.learners.trials import run
from rso.studies.config import validate
from rso.studies.expansion import Expansion

ROOT = Path(__file__).parents[1]


def setting_of(**keys: Any) -> Setting:
    operators = {"cautious": "docs/tutorial/my_operators.py:cautious"}
    config = validate({"operators": operators, "studies": {"s": keys}})
    (setting,) = Expansion(config, [str(ROOT), str(ROOT / "benchmarks/peers")]).settings("s")
    return setting


def ours(trials: int = 20, width: int = 1, **keys: Any) -> Speed:
    """`width` trials run side by side."""
    setting = setting_of(**{"operator": "rso_stochastic", "protocol": "published", **keys})
    batches = [range(first, first + width) for first in range(0, trials, width)]
    Batch(setting, batches[0]).close()  # compiles
    started = time.process_time()
    results = [result for batch in batches for result in run(setting, batch)]
    seconds = time.process_time() - started
    late = [r.episodes["steps"][r.trained * 9 // 10 : r.trained].mean() for r in results]
    return Speed(
        sum(int(r.episodes["steps"].sum()) for r in results), seconds, float(np.mean(late))
    )
