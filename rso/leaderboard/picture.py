"""The leaderboard in one picture: operators down, and contests across."""

import textwrap
from collections.abc import Collection
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rso.leaderboard.board import BASELINE, DIVERGED
from rso.reports.analysis.names import ARROWS
from rso.reports.figures.effects import VERDICT_COLOURS
from rso.reports.pages.wording import sentence
from rso.statistics.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE

# outcome: the colours of its cell and of its text
_COLOURS = {
    BETTER: (VERDICT_COLOURS[BETTER], "white"),
    WORSE: (VERDICT_COLOURS[WORSE], "white"),
    EQUIVALENT: ("#BBD7EA", "black"),
    UNDECIDED: ("#EEEEEE", "#444444"),
    DIVERGED: ("#333333", "white"),
    BASELINE: ("white", "black"),
}
_WIDTH, _HEIGHT, _LETTER = 0.42, 0.27, 0.065  # inches, of a cell and of a label's letter
_BETWEEN_GROUPS = 0.4  # cells


def draw(board: pd.DataFrame, standings: pd.DataFrame, highlighted: Collection[str]) -> Figure:
    """Draw the board, with the `highlighted` operators named in bold."""
    versus, baseline = standings.iloc[0][["versus", "versus_method"]]
    lines = [versus, *standings["operator"]]
    groups = board.groupby(["study", "learner", "noise"], sort=False).ngroup()
    cells = board.assign(
        x=board["contest"].factorize()[0] + _BETWEEN_GROUPS * groups,
        y=board["operator"].map(lines.index),
    )
    columns = cells.drop_duplicates("contest")
    tasks = columns["task_name"] + " " + columns["better"].map(ARROWS)
    names = [f"{baseline}'s score", *standings["method"]]
    width = _WIDTH * (cells["x"].max() + 1) + _LETTER * max(map(len, names)) + 0.3
    height = _HEIGHT * len(lines) + 0.7 * _LETTER * tasks.str.len().max() + 1.3
    figure = Figure(figsize=(max(6.4, width), height), layout="constrained")
    axis = figure.subplots()
    _draw_cells(axis, cells)
    axis.set_xticks(columns["x"], tasks, rotation=45, rotation_mode="xtick", size=8)
    axis.set_yticks(range(len(lines)), names)
    for label, operator in zip(axis.get_yticklabels(), lines, strict=True):
        label.set_fontweight("bold" if operator in highlighted else "normal")
    axis.set(xlim=(-0.5, cells["x"].max() + 0.5), ylim=(len(lines) - 0.5, -0.5))
    axis.tick_params(length=0)
    axis.spines[:].set_visible(False)
    for _, group in columns.groupby(groups):
        _head(axis, group)
    figure.suptitle(f"Win chance against {baseline} after tuning, in %")
    return figure


def _draw_cells(axis: Axes, cells: pd.DataFrame) -> None:
    for row in cells.itertuples():
        fill, ink = _COLOURS[row.outcome]
        corner = (row.x - 0.5, row.y - 0.5)
        axis.add_artist(Rectangle(corner, 1, 1, facecolor=fill, edgecolor="white", linewidth=1.5))
        label = axis.text(row.x, row.y, _text(row), ha="center", va="center", in_layout=False)
        label.set(color=ink, size=7.5, weight="bold" if ink == "white" else "normal")
    for outcome, (fill, _) in _COLOURS.items():  # for the legend
        if outcome != BASELINE and outcome in set(cells["outcome"]):
            axis.fill([], [], color=fill, label=outcome)


def _text(cell: Any) -> str:
    """Return the baseline's score, or an operator's win chance."""
    return _short(cell.score) if cell.verdict == BASELINE else f"{100 * cell.win_chance:.0f}"


def _head(axis: Axes, columns: pd.DataFrame) -> None:
    """Name a group of columns by its learner and its noise."""
    first, last = columns["x"].iloc[[0, -1]]
    noise = textwrap.fill(columns["noise"].iloc[0], 7 * len(columns), break_long_words=False)
    title = f"{sentence(columns['learner_name'].iloc[0])}\n{noise}"
    axis.text((first + last) / 2, -0.7, title, ha="center", va="bottom", size=8.5)
    axis.plot([first - 0.45, last + 0.45], [-0.5, -0.5], "k", linewidth=0.8, clip_on=False)


def _short(value: float) -> str:
    """Write a number in about four characters."""
    if pd.isna(value):
        return "×"
    decimals = 0 if abs(value) >= 9.95 else 1 if abs(value) >= 0.995 else 2
    text = f"{value:.{decimals}f}" if abs(value) < 1e4 else f"{value:.0e}"
    return text.replace("-", "−") if float(text) else "0"
