"""The rule that turns a claim's evidence into a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rso.statistics.estimates import Estimate, estimate

SUPPORTED, CONTRADICTED, INCONCLUSIVE = "supported", "contradicted", "inconclusive"


@dataclass(frozen=True)
class Claim:
    """It says that the mean over seeds of each contrast is above zero, or is zero."""

    key: str
    text: str
    source: str
    contrasts: Mapping[str, pd.Series] = field(default_factory=dict)
    published_trials: int | None = None  # behind a published mean that the contrasts subtract
    is_equality: bool = False


def judge(claims: Sequence[Claim]) -> pd.DataFrame:
    """A row for each claim. All intervals hold together, with 95% confidence."""
    family = sum(len(claim.contrasts) for claim in claims)
    rows = []
    for claim in claims:
        found = {
            name: estimate(values, family, claim.published_trials or np.inf)
            for name, values in claim.contrasts.items()
        }
        if not found or not all(each.seeds for each in found.values()):
            verdict, measure, effect = INCONCLUSIVE, "not measured by these trials", estimate([])
        elif claim.is_equality:
            verdict, measure, effect = _equality(found, claim.published_trials or 0)
        else:
            verdict, measure, effect = _inequality(found)
        rows.append(
            {
                "claim": claim.text,
                "source": claim.source,
                "verdict": verdict,
                "effect": effect.mean,
                "ci_low": effect.low,
                "ci_high": effect.high,
                "measure": measure,
                "seeds": effect.seeds,
                "comparisons": family,
                "key": claim.key,
            }
        )
    return pd.DataFrame(rows)


def _inequality(found: Mapping[str, Estimate]) -> tuple[str, str, Estimate]:
    """The effect is the smallest of the contrasts, and the interval is for that smallest one."""
    weakest = min(found, key=lambda name: found[name].mean)
    low, high = np.min([(each.low, each.high) for each in found.values()], axis=0)
    effect = found[weakest]._replace(low=low, high=high)
    verdict = {1: SUPPORTED, -1: CONTRADICTED, 0: INCONCLUSIVE}[effect.sign]
    return verdict, weakest + f" (the smallest of {len(found)})" * (len(found) > 1), effect


def _equality(found: Mapping[str, Estimate], published_trials: int) -> tuple[str, str, Estimate]:
    """Finding no difference counts as support only with as many seeds as the paper had."""
    worst = max(found, key=lambda name: (abs(found[name].sign), abs(found[name].mean)))
    effect = found[worst]
    agrees = SUPPORTED if effect.seeds >= published_trials else INCONCLUSIVE
    measure = worst + f" (the largest of {len(found)})" * (len(found) > 1)
    return CONTRADICTED if effect.sign else agrees, measure, effect
