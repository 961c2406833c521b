"""What a trial learned, over MountainCar's plane: the value, the policy and the action gap."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from rso.analysis import style
from rso.analysis.study import Study
from rso.errors import RsoError
from rso.storage import TRIALS

MAX_ROWS = 8
_ACTIONS = ("push left", "coast", "push right")
_POLICY = {"cmap": ListedColormap(["#332288", "#BBBBBB", "#DDCC77"]), "vmin": -0.5, "vmax": 2.5}
_GAP = {"cmap": "magma", "norm": "log", "vmin": 1e-4, "vmax": 1e2}  # one scale for all operators


def kept_table(study: Study, row: pd.Series, seed: int | None = None) -> np.ndarray:
    """A setting's table for one seed, by default its first."""
    seed = study.by_seed(row["setting"]).index[0] if seed is None else seed
    return np.load(Path(TRIALS, row["folder"], f"table{seed}.npy"))


def draw(study: Study) -> Figure:
    rows = study.where(environment="MountainCar-v0", learner="q_learning", keep_table=True)
    if rows.empty:
        raise RsoError(f"study {study.name} needs `keep_table: true` on MountainCar-v0 for planes")
    rows = rows.head(MAX_ROWS)
    figure, axes = style.panels(3 * len(rows), 3, height=1.9, sharex=True, sharey=True)
    for index, (_, row) in enumerate(rows.iterrows()):
        q = kept_table(study, row)
        ranked = np.sort(q, axis=2)
        untouched = np.ptp(q, axis=2) == 0
        layers: list[tuple[str, np.ndarray, dict[str, Any]]] = [
            ("Value", ranked[..., -1], {"cmap": "viridis"}),
            ("Policy", q.argmax(axis=2), _POLICY),
            ("Action gap", np.maximum(ranked[..., -1] - ranked[..., -2], 1e-4), _GAP),
        ]
        extent = tuple(np.ravel(json.loads(row["bounds"])))
        for axis, (name, layer, colours) in zip(axes[3 * index :], layers, strict=False):
            shown = np.ma.masked_where(untouched, layer).T
            image = axis.imshow(shown, origin="lower", extent=extent, aspect="auto", **colours)
            bar = figure.colorbar(image, ax=axis, format="%g")
            bar.minorticks_off()
            if name == "Policy":
                bar.set_ticks(range(len(_ACTIONS)), labels=_ACTIONS)
            axis.set_title(f"{name}: {row['setting']}")
        axes[3 * index].set_ylabel("Velocity")
    for axis in axes[-3:]:
        axis.set_xlabel("Position")
    return figure


def write(summary: str, png: str, pdf: str) -> None:
    style.save(draw(Study(summary)), png, pdf)
