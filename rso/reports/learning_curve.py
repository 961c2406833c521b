"""A trial's trailing mean score, against its episodes or its steps, and a band over seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rso.statistics.estimates import half_width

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
    """Give a trial's curve on each axis. Against steps, an episode weighs as much as it is long."""
    curves = {}
    for axis, lengths in zip(AXES, (np.ones(len(scores)), steps), strict=True):
        ends, areas = (np.cumsum(np.append(0, each)) for each in (lengths, scores * lengths))
        places = _places(axis, int(ends[-1]))
        before, until = (np.interp(each, ends, areas) for each in (places - places[0], places))
        means = (until - before) / places[0]
        curves[axis] = Curve(int(ends[-1]), means.astype(np.float32))  # many are kept
    return curves


def band(axis: str, curves: Sequence[Curve]) -> pd.DataFrame:
    """As far as the shortest training goes, so that every point has every seed."""
    places = _places(axis, min(curve.length for curve in curves))
    means = np.stack([np.interp(places, _places(axis, c.length), c.means) for c in curves], axis=1)
    mean, half = means.mean(axis=1), half_width(means)
    return pd.DataFrame({axis: places, "mean": mean, "ci_low": mean - half, "ci_high": mean + half})
