"""A trial's trailing mean score, against its episodes or its steps, and a band over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rso.statistics.estimates import margin

AXES = ("episode", "steps")
POINTS = 200
WINDOW = 500  # episodes, or a tenth of a short training
WINDOWS_OF_STEPS = 20  # in one training


class Curve(NamedTuple):
    length: int  # of the training, in episodes or steps
    means: np.ndarray  # at `_places`


def _places(axis: str, length: int) -> np.ndarray:
    """Where a curve is sampled. The first is the length of its trailing window."""
    window = min(WINDOW, length // 10) if axis == "episode" else length // WINDOWS_OF_STEPS
    return np.unique(np.linspace(max(1, window), length, POINTS).round().astype(int))


def curves_of(scores: np.ndarray, steps: np.ndarray) -> dict[str, Curve]:
    """Each point is the mean over the episodes that lie in its window, even in part."""
    totals = np.concatenate([[0], np.cumsum(scores)])
    curves = {}
    for axis, ends in zip(AXES, (np.arange(len(scores)) + 1, np.cumsum(steps)), strict=True):
        places = _places(axis, int(ends[-1]))
        first, last = np.searchsorted(ends, [places - places[0] + 1, places])
        means = (totals[last + 1] - totals[first]) / (last + 1 - first)
        curves[axis] = Curve(int(ends[-1]), means.astype(np.float32))  # many are kept
    return curves


def band(axis: str, curves: Sequence[Curve]) -> pd.DataFrame:
    """As far as the shortest training goes, so that every point has every seed."""
    places = _places(axis, min(curve.length for curve in curves))
    means = np.stack([np.interp(places, _places(axis, c.length), c.means) for c in curves], axis=1)
    mean, half = means.mean(axis=1), margin(means)
    return pd.DataFrame({axis: places, "mean": mean, "ci_low": mean - half, "ci_high": mean + half})
