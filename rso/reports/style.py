"""How every figure looks. No pyplot: it needs a display's backend, and is not thread-safe."""

import math
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rso.reports.labels import method_of
from rso.reports.quick_look import notice

mpl.rcdefaults()
mpl.rcParams.update(
    {
        "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
        "text.parse_math": False,  # a user's $ stays text
        "axes.formatter.use_mathtext": False,
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "lines.markersize": 4,
        "savefig.dpi": 170,
    }
)

# Okabe and Ito's palette, then colours from Tol's. Both are safe for colour-blind readers.
COLOURS = {
    "bellman": "#0072B2",
    "consistent": "#E69F00",
    "rso_stochastic": "#009E73",
    "rso_deterministic": "#D55E00",
    "advantage": "#CC79A7",
    "persistent_advantage": "#56B4E9",
    "rso": "#117733",
    "clipped_advantage": "#44AA99",
    "munchausen": "#7B3294",
    "mellowmax": "#8C6D31",
    "sarsa": "#B2182B",
    "expected_sarsa": "#6699CC",
    "reinforce": "#000000",
}
_SPARE = ("#882255", "#332288", "#999933", "#AA4499", "#661100", "#CC6677")
_POINTS: dict[str, Any] = {"marker": "o", "linestyle": "none", "elinewidth": 1}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
NARROW = 5.8  # inches: it can still be read on a phone
GREY = "#666666"
_SCORES = {"steps": "Steps per test episode", "return": "Return per test episode", "score": "Score"}


def colours(methods: Iterable[str]) -> dict[str, str]:
    """A user's operator gets its colour from its name, unless another here has taken it."""
    chosen: dict[str, str] = {}
    for method in sorted(set(methods)):
        first = zlib.crc32(method.encode()) % len(_SPARE)
        options = _SPARE[first:] + _SPARE[:first]
        free = next((colour for colour in options if colour not in chosen.values()), options[0])
        chosen[method] = COLOURS.get(method, free)
    return chosen


def colours_of(rows: pd.DataFrame) -> dict[str, str]:
    """By the `method` of a summary's rows."""
    ids = {
        row["method"]: method_of(row) for row in rows.drop_duplicates("method").to_dict("records")
    }
    if rows["learner"].nunique() == 1:  # then an operator keeps its colour under any learner
        ids = {name: id.partition(" with ")[0] for name, id in ids.items()}
    chosen = colours(ids.values())
    return {name: chosen[id] for name, id in ids.items()}


def score_label(row: Mapping[str, Any]) -> str:
    return f"{_SCORES[row['scored_by']]}\n({row['better']} is better)"


def panels(
    count: int, columns: int, height: float = 2.6, **shared: Any
) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    width = max(6.4, 2.7 * columns + 1.2)
    figure = Figure(figsize=(width, height * rows + 0.6), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return figure, axes[:count]


def in_words(text: str) -> Figure:
    """In place of a figure that has nothing to show."""
    figure = Figure(figsize=(NARROW, 1.2), layout="constrained")
    figure.text(0.5, 0.4, text, ha="center", wrap=True)
    return figure


def draw_yardsticks(axis: Axes, yardsticks: Mapping[str, float], vertical: bool = False) -> None:
    line = axis.axvline if vertical else axis.axhline
    for (name, score), dashes in zip(yardsticks.items(), ("--", ":"), strict=False):
        line(
            score,
            color=GREY,
            linestyle=dashes,
            linewidth=1,
            label=f"{name} ({score:.1f})",
            gid="yardstick",
        )


def draw_scores(axis: Axes, at: Any, rows: pd.DataFrame, **look: Any) -> None:
    """Summary rows as points, with their intervals upright."""
    half = (rows["ci_high"] - rows["score"]).to_numpy()
    axis.errorbar(at, rows["score"].to_numpy(), yerr=half, **(_POINTS | look))


def use_log_scale(axis: Axes, side: str) -> None:
    """With powers of ten in plain text, since the default labels are written in math."""
    axis.set(**{f"{side}scale": "log"})
    ticks = getattr(axis, f"{side}axis")
    ticks.set_major_formatter(lambda x, _: "10" + f"{math.log10(x):.0f}".translate(_RAISED))
    ticks.set_minor_formatter("")


def save(figure: Figure, png: str, pdf: str, scale: float) -> None:
    """With one legend for all panels, and without dates, so that the bytes repeat."""
    if scale < 1:
        figure.suptitle(f"{notice(scale)}\n{figure.get_suptitle()}".strip(), weight="bold", size=9)
    entries: dict[str, Any] = {}
    for axis in figure.axes:
        handles, names = axis.get_legend_handles_labels()
        entries = entries | dict(zip(names, handles, strict=True))
    yardsticks = figure.findobj(lambda artist: artist.get_gid() == "yardstick")
    if entries:
        names = sorted(entries, key=lambda name: entries[name] in yardsticks)
        columns = min(
            len(names), max(1, int(figure.get_figwidth() / (0.6 + max(map(len, names)) / 15)))
        )
        figure.legend(
            [entries[name] for name in names], names, loc="outside lower center", ncols=columns
        )
    figure.savefig(png)
    figure.set_layout_engine("none")  # it is laid out by now
    figure.savefig(pdf, metadata={"CreationDate": None})
