"""The mean of a setting's learning curves, with a band over its seeds."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rso.statistics.estimates import half_width
from rso.storage.measures import Curve, places


def band(axis: str, curves: Sequence[Curve]) -> pd.DataFrame:
    """Average the curves as far as the shortest training goes, so every point has every seed."""
    points = len(curves[0].means)
    own = {length: places(axis, length, points) for length in {curve.length for curve in curves}}
    at = np.unique(own[min(own)])
    means = np.stack([np.interp(at, own[curve.length], curve.means) for curve in curves], axis=1)
    mean, half = means.mean(axis=1), half_width(means)
    return pd.DataFrame({axis: at, "mean": mean, "ci_low": mean - half, "ci_high": mean + half})
