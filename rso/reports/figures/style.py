"""How every figure looks. No pyplot: it needs a display's backend, and is not thread-safe.

A figure is a list of pages. Each fits the text block of a paper, so that it needs no shrinking.
"""

import io
import math
import re
import sys
import textwrap
import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from rso.keys import text_of
from rso.reports.analysis.names import ARROWS
from rso.reports.pages.model import Row
from rso.spreadsheet import notice
from rso.studies.config import FIGURE_WIDTH

HEIGHT, SMALLEST_TEXT = 9, 7  # inches and points
GREY = "#666666"

mpl.rcdefaults()
mpl.rcParams.update(
    {
        "pdf.fonttype": 42,  # TrueType: publishers refuse Type 3
        "text.parse_math": False,  # a user's $ stays text
        "axes.formatter.use_mathtext": False,
        "figure.figsize": (FIGURE_WIDTH, HEIGHT),  # the most that a page may take
        "font.size": 8,
        "axes.titlesize": 8,
        "axes.titlepad": 3,
        "axes.labelpad": 2,
        "figure.titlesize": 8,
        "xtick.labelsize": SMALLEST_TEXT,
        "ytick.labelsize": SMALLEST_TEXT,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "lines.linewidth": 1.1,
        "lines.markersize": 4,
        "savefig.dpi": 170,
    }
)

Pages = Sequence[Figure]

_LEGEND, _LEGEND_ROW = 0.55, 0.17  # inches
_NARROWEST, _WIDEST = 1.3, 5.5  # inches, of a panel
_LETTERS_PER_INCH = 15
_SCORES = {"steps": "Steps", "return": "Return", "score": "Score"}  # by `scored_by`
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_METHODS = 3  # the layer of their lines, above bands and reference lines
_OFF_THE_SCALE = "off the scale"


def at_width(inches: float) -> AbstractContextManager[None]:
    """Set the width of the figures that are drawn within."""
    return mpl.rc_context({"figure.figsize": (inches, HEIGHT)})


def width(columns: int = 0) -> float:
    """Return a figure's width in inches. A single column of panels may need less than there is."""
    inches = mpl.rcParams["figure.figsize"][0]
    return min(inches, _WIDEST) if columns == 1 else inches


def line_of(row: Row) -> dict[str, Any]:
    """Return the arguments that draw a row's method, in its appearance and with its label."""
    return {
        "label": row["method"],
        "color": row["colour"],
        "linestyle": row["line"],
        "marker": row["marker"],
        "markersize": 6 if row["marker"] == "*" else 4,  # a star has little ink
        "markerfacecolor": row["colour"] if row["line"] == "solid" else "white",
        "zorder": _METHODS + row.get("order", 0) / 1e6,  # by which the legend is ordered
    }


def label_first_column(axis: Axes, text: str) -> None:
    """Label the upright axis, if the panel is the first of its row."""
    if axis.get_subplotspec().is_first_col():  # type: ignore[union-attr]
        axis.set_ylabel(text)


def in_order(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Split rows by method, in the order of their places."""
    return [own for _, own in rows.groupby(["order", "method"])]


def score_label(row: Row, when: str = "") -> str:
    return f"{_SCORES[row['scored_by']]}{when} {ARROWS[row['better']]}"


def columns_for(count: int) -> int:
    """Choose how many panels stand side by side, so that the last row is nearly full."""
    columns = {1: 1, 2: 2, 3: 3, 4: 2, 5: 3, 6: 3, 9: 3}.get(count, 4)
    return min(columns, int(width() / _NARROWEST))


def side_by_side(keys: Sequence[str]) -> list[list[str]]:
    """Split the columns of a grid of panels into as few equal groups as fit the width."""
    size = math.ceil(len(keys) / math.ceil(len(keys) / int(width() / _NARROWEST)))
    return [list(keys[first : first + size]) for first in range(0, len(keys), size)]


def panels(
    count: int, columns: int, height: float = 2.0, xlabel: str = "", **shared: Any
) -> tuple[Pages, list[Axes]]:
    """Lay out panels of this height on as many pages as they need. The lowest get `xlabel`."""
    columns = min(columns, count)
    per_page = columns * max(1, int((HEIGHT - _LEGEND) / height))
    pages, axes = [], []
    for first in range(0, count, per_page):
        own = min(per_page, count - first)
        rows = math.ceil(own / columns)
        size = width(columns), min(HEIGHT, height * rows + _LEGEND)
        pages.append(page := Figure(figsize=size, layout="constrained"))
        cells = list(page.subplots(rows, columns, squeeze=False, **shared).flat)
        for spare in cells[own:]:
            spare.remove()
        for lowest in cells[max(0, own - columns) : own]:
            lowest.set_xlabel(xlabel)
            lowest.tick_params(labelbottom=True)
        axes += cells[:own]
    return pages, axes


def wrapped(text: str, inches: float, lines: int = 4) -> str:
    """Break a title to fit a width, but never within `α = 0.5`."""
    unbroken = re.sub(" (?==|decay =)|(?<==) ", "\N{NO-BREAK SPACE}", text)
    room = max(14, int(_LETTERS_PER_INCH * inches))
    # A long name such as `config.initial_epsilon` breaks after a point or an underscore.
    unbroken = re.sub(rf"(?<!\S)(?=\S{{{room + 1}}})(\S{{1,{room - 1}}}[._])", r"\1 ", unbroken)
    return textwrap.fill(unbroken, room, max_lines=lines, placeholder="…", break_on_hyphens=False)


def set_title(axis: Axes, text: str) -> None:
    columns = axis.get_gridspec().ncols  # type: ignore[union-attr]
    axis.set_title(wrapped(text, width() / columns - 0.25), y=1)  # finding its place is slow


def name_row(first: Axes, text: str) -> None:
    """Name a row of panels, above the first of them."""
    first.set_title(wrapped(text, width() - 1.5, lines=2), loc="left", weight="bold")


def in_words(text: str) -> Pages:
    """Return a page that says why there is nothing to show."""
    figure = Figure(figsize=(width(columns=1), 1.2), layout="constrained")
    figure.text(0.5, 0.4, text, ha="center", wrap=True)
    return [figure]


def draw_band(axis: Axes, x: Any, rows: pd.DataFrame, name: str, method: Row) -> None:
    """Draw a curve with its band. Each method's markers start at another point along it."""
    first = 0.05 + 0.3 * (method["order"] * 0.38 % 1)
    spacing = (first, 0.35) if rows[name].notna().any() else None  # matplotlib needs a point
    axis.plot(x, rows[name], **line_of(method), markevery=spacing)
    axis.fill_between(x, rows["ci_low"], rows["ci_high"], color=method["colour"], alpha=0.15, lw=0)


def draw_points(axis: Axes, x: Any, rows: pd.DataFrame, name: str = "score", **look: Any) -> None:
    """Draw rows as points, with their intervals upright."""
    look = {"marker": "o", "linestyle": "none"} | look
    axis.plot(x, rows[name], **look)
    axis.vlines(x, rows["ci_low"], rows["ci_high"], color=look["color"], linewidth=0.7)


def draw_yardsticks(axis: Axes, yardsticks: Mapping[str, float]) -> None:
    """Draw reference lines, after the data. One that would squash the data stays off the scale."""
    low, high = axis.dataLim.intervaly
    room = (high - low) / 2
    for (name, score), dashes in zip(yardsticks.items(), ("--", ":"), strict=False):
        fits = low - room <= score <= high + room
        look: dict[str, Any] = {
            "color": GREY,
            "linestyle": dashes,
            "label": f"{name} ({score:.1f})",
        }
        if fits:
            axis.axhline(score, linewidth=1, gid="yardstick", **look)
        else:
            axis.plot([], [], linewidth=0, gid=_OFF_THE_SCALE, **look)


def count_ticks(axis: Axes) -> None:
    """Mark a count along the bottom, from zero, as in `200k`."""

    def short(value: float, _: float) -> str:
        size, suffix = (1e6, "M") if value >= 1e6 else (1e3, "k") if value >= 1e3 else (1, "")
        return text_of(round(value / size, 6)) + suffix

    axis.set_xlim(left=0)
    axis.locator_params(axis="x", nbins=4, steps=[1, 2, 2.5, 5, 10], integer=True)
    axis.xaxis.set_major_formatter(short)


def use_log_scale(axis: Axes, side: str) -> None:
    """Use a log scale, with powers of ten in plain text, as the usual labels are in math."""
    axis.set(**{f"{side}scale": "log"})
    ticks = getattr(axis, f"{side}axis")
    ticks.set_major_formatter(lambda x, _: "10" + f"{math.log10(x):.0f}".translate(_RAISED))
    ticks.set_minor_formatter("")


def finish(page: Figure, scale: float = 1) -> None:
    """Give a page one legend for all its panels, and the mark of a quick look."""
    if scale < 1:
        page.suptitle(f"{notice(scale)}\n{page.get_suptitle()}".strip(), weight="bold")
    entries: dict[str, Any] = {}
    for axis in page.axes:
        for handle, name in zip(*axis.get_legend_handles_labels(), strict=True):
            if name not in entries or entries[name].get_gid() == _OFF_THE_SCALE:
                entries[name] = handle
    if entries:
        names = sorted(entries, key=lambda name: _place_in_legend(entries[name]))
        handles = [entries[name] for name in names]
        labels = [
            f"{name}, {_OFF_THE_SCALE}" if handle.get_gid() == _OFF_THE_SCALE else name
            for name, handle in zip(names, handles, strict=True)
        ]
        labels = [wrapped(label, 2.2, lines=2) for label in labels]
        widest = 0.6 + max(len(line) for a in labels for line in a.split("\n")) / _LETTERS_PER_INCH
        rows = math.ceil(len(names) / max(1, int(page.get_figwidth() / widest)))
        page.set_figheight(min(HEIGHT, page.get_figheight() + _LEGEND_ROW * rows))
        page.legend(handles, labels, loc="outside lower center", ncols=math.ceil(len(names) / rows))


def _place_in_legend(handle: Any) -> tuple[bool, float]:
    """Put methods in their order, whichever panel shows them first, and reference lines last."""
    return handle.get_gid() is not None, max(handle.get_zorder(), _METHODS)


def save(pages: Pages, png: Path, scale: float) -> None:
    """Write a PNG with one page below the other, and a PDF beside it. Neither holds a date."""
    images, pdf = [], png.with_suffix(".pdf")
    with PdfPages(pdf, metadata={"CreationDate": None}) as document, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        for page in pages:
            finish(page, scale)
            page.set_dpi(mpl.rcParams["savefig.dpi"])
            if page.axes and (engine := page.get_layout_engine()):
                engine.execute(page)
            page.set_layout_engine(None)  # with any engine, each format would draw the page twice
            page.savefig(drawn := io.BytesIO(), format="tiff")  # which is not compressed
            images.append(Image.open(drawn).convert("RGB"))
            document.savefig(page)
            for text in page.findobj(Text):
                _warn_of_missing_letters(text.get_text())
    whole = Image.new("RGB", (images[0].width, sum(image.height for image in images)), "white")
    for index, image in enumerate(images):
        whole.paste(image, (0, sum(above.height for above in images[:index])))
    whole.save(png, compress_level=3)


@cache
def _warn_of_missing_letters(text: str) -> None:
    if text.isascii():
        return
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    _warn("".join(c for c in text if not (c.isspace() or font.get_char_index(ord(c)))))


@cache
def _warn(letters: str) -> None:
    if letters:
        advice = "so they show as boxes. Give another display name under `names`."
        print(f"The figures' font lacks the letters {letters}, {advice}", file=sys.stderr)
