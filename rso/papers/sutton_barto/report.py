"""results/sutton_barto.html, with its three figures and its table."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from rso.papers.outputs import Material
from rso.papers.sutton_barto.measures import (
    FIGURES,
    STANDARD_ERRORS,
    beside,
    measured,
    read_outside,
)
from rso.reports.figures import style
from rso.reports.pages.model import Block, Page, Picture, Section, Table, Text
from rso.reports.pages.supplement import provenance
from rso.storage import store
from rso.storage.trial import Trial
from rso.storage.trial_file import numbers_in
from rso.studies.plan import Row

_MEASURES = {
    "cliff": "Cliff: return while it first learns",
    "limit": "Cliff: return in the long run",
    "bias": "Maximisation bias: % left in episode {at:g}",
    "tiles": "MountainCar: steps while it first learns",
    "our_track": "The same on gymnasium's track",
}
_METHODS = {"bellman": "Q-learning", "sarsa": "SARSA", "expected_sarsa": "Expected SARSA"}
_COLOURS = {
    "Q-learning": "#0072B2",
    "Double Q-learning": "#CC79A7",
    "SARSA": "#D55E00",
    "SARSA(0.95)": "#E69F00",
    "Expected SARSA": "#009E73",
}
_LOWEST_RETURN = -170  # as in the book; SARSA falls far below it as α nears 1
_CAPTIONS = {
    "cliff": "Cliff walking at each step size, as in the book's figure 6.3.",
    "maximisation_bias": "Maximisation bias, as in figure 6.5. Going left is a mistake, which "
    "noisy rewards make look good.",
    "mountain_car": "MountainCar with tiles, without and with eligibility traces, as in figures "
    "10.4 and 12.10.",
}
_INTRODUCTION = (
    "This page rebuilds three figures of Sutton and Barto's “Reinforcement Learning: An "
    "Introduction”, and sets them beside numbers that we did not make. Bands are 95% intervals "
    "over seeds, and crosses are the outside values."
)
_SOURCES = (
    "“Zhang” is Shangtong Zhang's public reproduction of the book's figures, read off its plots. "
    "“Second” is another independent implementation. Two values agree if they are within "
    f"{STANDARD_ERRORS} standard errors of their difference, plus the error of reading the outside "
    "value. The book's MountainCar track ends at position 0.5 and gymnasium's at 0.6, which "
    "changes the width of a tile. Each outside value is compared on its own track."
)


def report(material: Material, trials: list[Row]) -> tuple[Any, ...]:
    """Return the table of values, the three figures and the page."""
    rows = {row.folder: row for row in trials}
    ours = [
        measured(figure, rows[folder].setting.keys, _training(rows[folder].trials))
        for figure, (study, _) in FIGURES.items()
        for folder in material.scores(study).summary.index
    ]
    compared = beside(ours, read_outside(material.files["config/sutton_barto.csv"]))
    table = Table(
        "Our means with 95% intervals, beside each outside value.",
        ["Measure", "Method", "α", "Ours", "Outside", "Source", "Tolerance", "Agrees"],
        list(map(_row, compared.to_dict("records"))),
    )
    pictures = [
        Picture(f"sutton_barto/{name}.png", caption, f"Figure {index}")
        for index, (name, caption) in enumerate(_CAPTIONS.items(), start=1)
    ]
    blocks: list[Block] = [
        Text(answer(compared, material.scale), is_answer=True),
        Text(_INTRODUCTION),
        *pictures,
        Section("The numbers", [Text(_SOURCES), table]),
        provenance(material.studies.values()),
    ]
    every = pd.concat(ours, ignore_index=True)
    figures = [draw(every, compared) for draw in (cliff, maximisation_bias, mountain_car)]
    return compared, *figures, Page("Do rso's learners match the textbook's?", blocks)


def answer(compared: pd.DataFrame, scale: float) -> str:
    if scale < 1:
        return "A quick look cannot tell, because the outside values come from longer runs."
    misses = len(compared) - int(compared["agrees"].sum())
    if not misses:
        return f"Yes. All {len(compared)} outside values agree with ours."
    verb = "does" if misses == 1 else "do"
    return f"Not everywhere. {misses} of the {len(compared)} outside values {verb} not agree."


def _training(trials: list[Trial]) -> Iterator[pd.DataFrame]:
    for trial in trials:
        episodes, trained = numbers_in(store.read(trial)[0])
        yield pd.DataFrame(episodes)[:trained]


def _row(row: Mapping[str, Any]) -> list[str]:
    ours = "{ours:.1f} ({ci_low:.1f} to {ci_high:.1f})" if row["seeds"] > 1 else "{ours:.1f}"
    numbers = [text.format(**row).replace("-", "−") for text in ("{alpha:g}", ours, "{value:g}")]
    known = row["seeds"] > 1
    verdict = [f"±{row['tolerance']:.1f}", "yes" if row["agrees"] else "no"] if known else ["", ""]
    measure = _MEASURES[row["figure"]].format(**row)
    return [measure, method_of(row), *numbers, row["source"], *verdict]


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
