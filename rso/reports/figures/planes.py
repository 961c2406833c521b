"""What a trial learned, over MountainCar's plane: the value, the policy and the action gap."""

import json
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap

from rso.errors import RsoError
from rso.reports.analysis.names import describe, telling_keys
from rso.reports.analysis.study import Analysis
from rso.reports.figures import style
from rso.storage.trial import Trial
from rso.storage.trial_file import trial_path, verified_table
from rso.studies.plan import Row

MAX_ROWS = 40
PIXELS = 240
_ACTIONS = ("push left", "coast", "push right")
_POLICY = {"cmap": ListedColormap(["#332288", "#BBBBBB", "#DDCC77"]), "vmin": -0.5, "vmax": 2.5}
_GAP = {"cmap": "magma", "norm": "log", "vmin": 1e-4, "vmax": 1e2}  # one scale for all operators


def kept_table(folder: str, seed: int) -> np.ndarray:
    return verified_table(trial_path(folder, seed))


def _action_values(trial: Trial) -> np.ndarray:
    """Return the values at the middle of each pixel, as (position, velocity, action)."""
    setting, table = trial.setting, kept_table(trial.folder, trial.seed)
    shares = (np.arange(PIXELS) + 0.5) / PIXELS
    axes = [low + (high - low) * shares for low, high in setting.task.ranges]
    points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    values = setting.learner.preferences(setting.task, table, points)
    return values.reshape(PIXELS, PIXELS, -1)


def planes(study: Analysis, trials: list[Row]) -> style.Pages:
    """Draw the first seed of each setting that kept its action values."""
    scores, firsts = study.scores, {row.folder: row.trials[0] for row in trials}
    rows = scores.where(environment="MountainCar-v0", keep_table=True)
    rows = rows.dropna(subset=["operator", "score"])
    if rows.empty:
        raise RsoError(f"study {scores.name} needs `keep_table: true` on MountainCar-v0 for planes")
    keys = telling_keys(rows[scores.keys])
    count, rows = len(rows), rows.head(MAX_ROWS)
    pages, axes = style.panels(3 * len(rows), 3, 1.6, "Position", sharex=True, sharey=True)
    if count > MAX_ROWS:
        pages[0].suptitle(f"The first {MAX_ROWS} of {count} settings")
    for index, (_, row) in enumerate(rows.iterrows()):
        q = _action_values(firsts[row["folder"]])
        ranked = np.sort(q, axis=2)
        untouched = np.ptp(q, axis=2) == 0
        layers: list[tuple[str, np.ndarray, dict[str, Any]]] = [
            ("Value", ranked[..., -1], {"cmap": "viridis"}),
            ("Policy", q.argmax(axis=2), _POLICY),
            ("Action gap", np.maximum(ranked[..., -1] - ranked[..., -2], 1e-4), _GAP),
        ]
        label = ", ".join([row["method"], *describe(row, keys)])
        extent = tuple(np.ravel(json.loads(row["bounds"])))
        for axis, (name, layer, colours) in zip(axes[3 * index :], layers, strict=False):
            shown = np.ma.masked_where(untouched, layer).T
            image = axis.imshow(shown, origin="lower", extent=extent, aspect="auto", **colours)
            bar = axis.figure.colorbar(image, ax=axis, format="%g")
            bar.minorticks_off()
            if name == "Policy":
                bar.set_ticks(range(len(_ACTIONS)), labels=_ACTIONS)
            style.set_title(axis, f"{name}: {label}")
        axes[3 * index].set_ylabel("Velocity")
    return pages
