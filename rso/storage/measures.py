"""Reduce a trial's episodes to its measures and learning curves.

Short files store what this computes, so a change to its arithmetic needs a new format.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

AXES = ("episode", "steps")
POINTS = 200  # of a curve
WINDOW = 500  # episodes, or a tenth of a short training
WINDOWS_OF_STEPS = 20  # in one training

Episodes = Mapping[str, np.ndarray]  # the columns `steps`, `return`, `truncated` and `gap`


class Curve(NamedTuple):
    """A trailing mean of the score."""

    length: int  # of the training, in episodes or steps
    means: np.ndarray  # at `places`


class Measured(NamedTuple):
    measures: dict[str, float]
    curves: dict[str, Curve]  # by axis


@np.errstate(all="ignore")
def measure(
    episodes: Episodes, trained: int, scored_by: str, in_steps: bool, points: int = POINTS
) -> Measured:
    """Measure a trial whose first episodes are `trained`. `in_steps` is about its budget."""
    scored, steps = episodes[scored_by], episodes["steps"]
    # A budget in steps cuts off the last training episode, whose score then means nothing.
    whole = trained - (in_steps and trained > 1)
    training = scored[:whole].mean()
    measures = {
        "untrained": scored[0],
        "training": training,
        # The mean height of the learning curve, over the axis that the budget is set in.
        "area": np.average(scored[:whole], weights=steps[:whole]) if in_steps else training,
        "score": scored[trained:].mean(),
        "truncated": episodes["truncated"][trained:].mean(),
        "gap": episodes["gap"][trained:].mean(),
    }
    as_floats = {name: float(value) for name, value in measures.items()}
    return Measured(as_floats, curves_of(scored[:whole], steps[:whole], points))


def curves_of(scores: np.ndarray, steps: np.ndarray, points: int = POINTS) -> dict[str, Curve]:
    """Give a trial's curve on each axis. Against steps, an episode weighs as much as it is long."""
    curves = {}
    for axis, lengths in zip(AXES, (np.ones(len(scores)), steps), strict=True):
        ends, areas = _running_total(lengths), _running_total(scores * lengths)
        at = places(axis, int(ends[-1]), points)
        means = (np.interp(at, ends, areas) - np.interp(at - at[0], ends, areas)) / at[0]
        curves[axis] = Curve(int(ends[-1]), means.astype(np.float32))  # many are kept
    return curves


def places(axis: str, length: int, points: int) -> np.ndarray:
    """Say where a curve is sampled. The first place is the length of its trailing window."""
    window = min(WINDOW, length // 10) if axis == "episode" else length // WINDOWS_OF_STEPS
    first = max(1, window)
    return np.rint(first + np.arange(points) * ((length - first) / (points - 1))).astype(int)


def _running_total(values: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(values) + 1)
    values.cumsum(out=totals[1:])
    return totals
