"""The rows of a short trial file: means of the episodes, in place of the episodes."""

import numpy as np

from rso.storage.measures import AXES, Curve, Episodes, Measured, measure, places

HEADER = "mean,at,steps,return,truncated,gap,provenance\n"
POINTS = 20  # on each axis, so that the file fits in one block of a disk

_SCORES = ("steps", "return")  # both are kept, since two studies may score one trial differently
_OF_TRAINING = ("untrained", "training", "area")
_COLUMNS = HEADER.split(",")[:-1]
_TEMPLATE = "".join(
    [
        HEADER,
        *(f"{name},,%r,%r,,,\n" for name in _OF_TRAINING),
        *(f"{axis},%d,%.6g,%.6g,,,\n" * POINTS for axis in AXES),
        "score,,%r,%r,%r,%r,",
    ]
)


def short_rows(episodes: Episodes, trained: int, in_steps: bool) -> bytes:
    """Format a trial's measures and curves as CSV."""
    steps, returns = (measure(episodes, trained, score, in_steps, POINTS) for score in _SCORES)
    cells = [each.measures[name] for name in _OF_TRAINING for each in (steps, returns)]
    for axis in AXES:
        at = places(axis, steps.curves[axis].length, POINTS)
        cells += np.array([at, steps.curves[axis].means, returns.curves[axis].means]).T.flat
    cells += [steps.measures["score"], returns.measures["score"]]
    cells += [steps.measures["truncated"], steps.measures["gap"]]
    return (_TEMPLATE % tuple(cells)).encode()


def measured_in(rows: bytes, scored_by: str) -> Measured:
    """Parse short rows. A study can have 200,000 of them, so this does without pandas."""
    cells, width = rows[len(HEADER) :].split(b","), len(_COLUMNS)
    scores = list(map(float, cells[_COLUMNS.index(scored_by) :: width]))
    at = cells[_COLUMNS.index("at") :: width]
    measures = dict(zip(_OF_TRAINING, scores, strict=False))
    measures |= {"score": scores[-1], "truncated": float(cells[-3]), "gap": float(cells[-2])}
    curves = {}
    for number, axis in enumerate(AXES):
        end = len(_OF_TRAINING) + (number + 1) * POINTS
        curves[axis] = Curve(int(at[end - 1]), np.array(scores[end - POINTS : end], np.float32))
    return Measured(measures, curves)
