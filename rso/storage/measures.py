"""Reduce a trial's episodes to its measures and learning curves.

Short files store what this computes, so a change to its arithmetic needs a new format.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

AXES = ("episode", "steps")
POINTS = 200  # of a curve
WINDOW = 500  # episodes, or a tenth of a short training
WINDOWS_OF_STEPS = 20  # in one training

Episodes = Mapping[str, np.ndarray]  # the columns `steps`, `return`, `truncated` and `gap`

_SHORT_HEADER = "mean,at,steps,return,truncated,gap,provenance\n"
SHORT_POINTS = 20  # on each axis, so that the file fits in one block of a disk

_SCORES = ("steps", "return")  # both are kept, since two studies may score one trial differently
_OF_TRAINING = ("untrained", "training", "area")
_COLUMNS = _SHORT_HEADER.split(",")[:-1]
_TEMPLATE = "".join(
    [
        _SHORT_HEADER,
        *(f"{name},,%r,%r,,,\n" for name in _OF_TRAINING),
        *(f"{axis},%d,%.6g,%.6g,,,\n" * SHORT_POINTS for axis in AXES),
        "score,,%r,%r,%r,%r,",
    ]
)


class Curve(NamedTuple):
    """A trailing mean of the score."""

    length: int  # of the training, in episodes or steps
    means: np.ndarray  # at `places`


class Measured(NamedTuple):
    measures: dict[str, float]
    curves: dict[str, Curve]  # by axis


def measure(
    episodes: Episodes, trained: int, scored_by: str, in_steps: bool, points: int = POINTS
) -> Measured:
    """Measure a trial whose first episodes are `trained`. `in_steps` is about its budget."""
    whole = _whole_episodes(trained, in_steps)
    with np.errstate(all="ignore"):
        curves = curves_of(episodes[scored_by][:whole], episodes["steps"][:whole], points)
    return Measured(measures_of(episodes, trained, scored_by, in_steps), curves)


@np.errstate(all="ignore")
def measures_of(episodes: Any, trained: int, scored_by: str, in_steps: bool) -> dict[str, float]:
    scored, steps, whole = (
        episodes[scored_by],
        episodes["steps"],
        _whole_episodes(trained, in_steps),
    )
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
    return {name: float(value) for name, value in measures.items()}


def greedy_area(snapshots: Mapping[str, Any] | None, scored_by: str) -> float:
    """Return the mean score of a trial's snapshots, or NaN if it has none."""
    column = "length" if scored_by == "steps" else "return"
    return float(np.array(snapshots[column], float).mean()) if snapshots else np.nan


def _whole_episodes(trained: int, in_steps: bool) -> int:
    """A budget in steps cuts off the last training episode, whose score then means nothing."""
    return trained - (in_steps and trained > 1)


def curves_of(scores: np.ndarray, steps: np.ndarray, points: int = POINTS) -> dict[str, Curve]:
    """Return a trial's curve on each axis. Against steps, an episode is weighted by its length."""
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


def short_rows(episodes: Episodes, trained: int, in_steps: bool) -> bytes:
    """Format a trial's measures and curves as CSV."""
    steps, returns = (
        measure(episodes, trained, score, in_steps, SHORT_POINTS) for score in _SCORES
    )
    cells = [each.measures[name] for name in _OF_TRAINING for each in (steps, returns)]
    for axis in AXES:
        at = places(axis, steps.curves[axis].length, SHORT_POINTS)
        cells += np.array([at, steps.curves[axis].means, returns.curves[axis].means]).T.flat
    cells += [steps.measures["score"], returns.measures["score"]]
    cells += [steps.measures["truncated"], steps.measures["gap"]]
    return (_TEMPLATE % tuple(cells)).encode()


def measured_in(rows: bytes, scored_by: str) -> Measured:
    """Parse short rows. A study can have 200,000 of them, so this does without pandas."""
    cells, width = rows[len(_SHORT_HEADER) :].split(b","), len(_COLUMNS)
    scores = list(map(float, cells[_COLUMNS.index(scored_by) :: width]))
    at = cells[_COLUMNS.index("at") :: width]
    measures = dict(zip(_OF_TRAINING, scores, strict=False))
    measures |= {"score": scores[-1], "truncated": float(cells[-3]), "gap": float(cells[-2])}
    curves = {}
    for number, axis in enumerate(AXES):
        end = len(_OF_TRAINING) + (number + 1) * SHORT_POINTS
        curves[axis] = Curve(
            int(at[end - 1]), np.array(scores[end - SHORT_POINTS : end], np.float32)
        )
    return Measured(measures, curves)
