"""The speed of rso's own loop at any setting, on one core, without compiling."""

import re
import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.speed import Speed
from rso.learners.setting import Setting
from rso.learners.trials import Batch, run
from rso.studies.config import validate
from rso.studies.expansion import Expansion

ROOT = Path(__file__).parents[1]

_scratch = TemporaryDirectory()


@cache
def _manual() -> Path:
    """Write the operators that docs/operators.md shows to a file."""
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/operators.md").read_text(), re.S)
    path = Path(_scratch.name, "manual.py")
    path.write_text("\n".join(examples))
    return path


def setting_of(**keys: Any) -> Setting:
    operators = {"cautious": "docs/tutorial/my_operators.py:cautious"}
    operators |= {name: f"{_manual()}:{name}" for name in ("speedy", "count_bonus")}
    config = validate({"operators": operators, "studies": {"s": keys}})
    (setting,) = Expansion(config, [str(ROOT), str(ROOT / "benchmarks/peers")]).settings("s")
    return setting


def ours(trials: int = 20, width: int = 1, **keys: Any) -> Speed:
    """`width` trials run side by side."""
    usual = {"operator": "rso_stochastic", "protocol": "published"}
    if "learner" in keys:  # a study refuses a key that its learner does not have
        del usual["protocol"]
    if keys.get("learner") == "reinforce":
        del usual["operator"]
    setting = setting_of(**usual | keys)
    batches = [range(first, first + width) for first in range(0, trials, width)]
    Batch([(setting, seed) for seed in batches[0]]).close()  # compiles
    started = time.process_time()
    results = [result for batch in batches for result in run(setting, batch)]
    seconds = time.process_time() - started
    late = [r.episodes["steps"][r.trained * 9 // 10 : r.trained].mean() for r in results]
    return Speed(
        sum(int(r.episodes["steps"].sum()) for r in results), seconds, float(np.mean(late))
    )
