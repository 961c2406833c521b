"""The three figures. Crosses are the outside values."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from rso.reports import style

_METHODS = {"bellman": "Q-learning", "sarsa": "SARSA", "expected_sarsa": "Expected SARSA"}
_COLOURS = {
    "Q-learning": "#0072B2",
    "Double Q-learning": "#CC79A7",
    "SARSA": "#D55E00",
    "SARSA(0.95)": "#E69F00",
    "Expected SARSA": "#009E73",
}
_LOWEST_RETURN = -170  # as in the book; SARSA falls far below it as α nears 1


def method_of(row: Mapping[str, Any]) -> str:
    name = _METHODS.get(row["operator"], row["operator"])
    name = f"Double {name}" if row["double"] else name
    return f"{name}({row['lambda']:g})" if row["lambda"] else name


def cliff(ours: pd.DataFrame, outside: pd.DataFrame) -> style.Pages:
    pages, axes = style.panels(2, 2, height=3.2, sharey=True)
    titles = {"cliff": "While it first learns", "limit": "In the later half of a long training"}
    for axis, (name, title) in zip(axes, titles.items(), strict=True):
        _draw(axis, name, "alpha", ours, outside)
        axis.set(title=title, xlabel="Step size α", ylim=(_LOWEST_RETURN, 0))
    axes[0].set_ylabel("Return per training episode\n(higher is better)")
    return pages


def maximisation_bias(ours: pd.DataFrame, outside: pd.DataFrame) -> style.Pages:
    pages, (axis,) = style.panels(1, 1, height=3.2)
    _draw(axis, "bias", "at", ours, outside)
    axis.set(xlabel="Training episode", ylabel="Runs that go left, in %\n(lower is better)")
    axis.set(xlim=(0, None), ylim=(0, 100))
    return pages


def mountain_car(ours: pd.DataFrame, outside: pd.DataFrame) -> style.Pages:
    pages, (axis,) = style.panels(1, 1, height=3.2)
    _draw(axis, "tiles", "alpha", ours, outside)
    axis.set_xlabel("Step size α, before it is divided by the tilings")
    axis.set_ylabel("Steps per training episode\n(lower is better)")
    return pages


def _draw(axis: Axes, figure: str, x: str, ours: pd.DataFrame, outside: pd.DataFrame) -> None:
    rows, theirs = (table[table["figure"] == figure] for table in (ours, outside))
    for method, own in rows.groupby(rows.apply(method_of, axis=1), sort=False):
        colour, own = _COLOURS.get(method, style.GREY), own.sort_values(x)
        axis.plot(own[x], own["ours"], "o-" if x == "alpha" else "-", color=colour, label=method)
        band = own[x], own["ci_low"], own["ci_high"]
        if len(own) == 1:
            axis.vlines(*band, color=colour)
        axis.fill_between(*band, color=colour, alpha=0.22, linewidth=0)
    axis.plot(theirs[x], theirs["value"], "x", color="black", markersize=7, label="outside value")
