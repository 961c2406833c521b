"""The leaderboard in one picture: operators down, and contests across."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from rso.leaderboard.board import BASELINE, DIVERGED
from rso.leaderboard.standings import outcomes
from rso.reports.effects import VERDICT_COLOURS
from rso.reports.labels import ARROWS
from rso.reports.wording import sentence
from rso.statistics.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE

# outcome: the colours of its cell and of its text
_LOOKS = {
    BETTER: (VERDICT_COLOURS[BETTER], "white"),
    WORSE: (VERDICT_COLOURS[WORSE], "white"),
    EQUIVALENT: ("#BBD7EA", "black"),
    UNDECIDED: ("#EEEEEE", "#444444"),
    DIVERGED: ("#333333", "white"),
    BASELINE: ("white", "black"),
}
_CELL_WIDTH, _CELL_HEIGHT = 0.4, 0.27  # inches


def draw(board: pd.DataFrame, standings: pd.DataFrame) -> Figure:
    versus = board["versus"].iloc[0]
    order = standings.sort_values("operator", key=lambda ids: ids != versus, kind="stable")
    board = board.assign(
        outcome=outcomes(board), line=board["operator"].map(list(order["operator"]).index)
    )
    groups = [own for _, own in board.groupby(["study", "group"], sort=False)]
    widths = [own["contest"].nunique() for own in groups]
    labels = [
        f"{row.method}'s score" if row.operator == versus else f"{row.place}. {row.method}"
        for row in order.itertuples()
    ]
    figure = Figure(
        figsize=(
            max(6.4, _CELL_WIDTH * sum(widths) + 0.07 * max(map(len, labels)) + 0.3),
            _CELL_HEIGHT * len(order) + 2.1,
        ),
        layout="constrained",
    )
    axes = figure.subplots(1, len(groups), squeeze=False, sharey=True, width_ratios=widths)[0]
    for axis, own in zip(axes, groups, strict=True):
        _draw_group(axis, own)
    axes[0].set_yticks(range(len(order)), labels)
    axes[0].set_ylim(len(order) - 0.5, -0.5)
    for outcome, (colour, _) in _LOOKS.items():
        if outcome != BASELINE and (outcome != DIVERGED or DIVERGED in set(board["outcome"])):
            axes[0].fill([], [], color=colour, label=outcome)
    baseline = order["method"].iloc[0]
    figure.suptitle(
        f"Gain over {baseline} after equal tuning: steps saved (↓) or return gained (↑)"
    )
    return figure


def _draw_group(axis: Axes, rows: pd.DataFrame) -> None:
    contests = rows.drop_duplicates("contest")
    for row in rows.assign(column=rows["contest"].factorize()[0]).itertuples():
        fill, ink = _LOOKS[row.outcome]
        corner = (row.column - 0.5, row.line - 0.5)
        axis.add_artist(Rectangle(corner, 1, 1, facecolor=fill, edgecolor="white", linewidth=1.5))
        text = _short(row.score, "") if row.outcome == BASELINE else _short(row.gain, "+")
        look = {"color": ink, "size": 7.5, "weight": "bold" if ink == "white" else "normal"}
        axis.text(row.column, row.line, text, ha="center", va="center", in_layout=False, **look)
    names = contests["task_name"] + " " + contests["better"].map(ARROWS)
    axis.set_xticks(range(len(contests)), names, rotation=45, rotation_mode="xtick", size=8)
    for label in axis.get_xticklabels():  # they slant below the next group, which needs no room
        label.set_in_layout(False)
    axis.set_xlim(-0.5, len(contests) - 0.5)
    axis.tick_params(length=0)
    axis.spines[:].set_visible(False)
    learner, noise = sentence(rows["learner_name"].iloc[0]), rows["noise"].iloc[0]
    axis.set_title(f"{learner}\n{textwrap.fill(noise, max(14, 6 * len(contests)))}", size=8.5)


def _short(value: float, sign: str) -> str:
    """In about four characters."""
    if pd.isna(value):
        return "×"
    decimals = 0 if abs(value) >= 9.95 or not value else 1 if abs(value) >= 0.995 else 2
    text = f"{value:{sign}.{decimals}f}" if abs(value) < 1e4 else f"{value:{sign}.0e}"
    return text.replace("-", "−") if float(text) else "0"
