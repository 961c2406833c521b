"""Tables as LaTeX, which needs no package. Whatever a user has typed stays text."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path
from string import ascii_letters

import pandas as pd

from rso.reports.labels import ARROWS
from rso.reports.pages.exhibit import Exhibit
from rso.reports.quick_look import notice
from rso.reports.selection import leaders
from rso.reports.study import Summarised, read_table
from rso.reports.verdicts import baseline_name
from rso.reports.wording import number, range_of
from rso.statistics.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE

PAGE_WIDTH = 80  # characters. Tasks that would run off it go in blocks below each other.
MARKS = {BETTER: "+", WORSE: "−", EQUIVALENT: "=", UNDECIDED: "?"}

_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma"
_GREEK += " tau upsilon phi chi psi omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega"
_IN_MATH = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΠΣΦΨΩ", _GREEK.split(), strict=True))
_IN_MATH |= {"±": "pm", "×": "times", "↑": "uparrow", "↓": "downarrow", "≤": "leq", "≥": "geq"}
_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>|"},
    **{character: f"{{{character}}}" for character in "[*"},  # `\\` would take them as its own
    **{character: f"$\\{name}$" for character, name in _IN_MATH.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"−": "$-$", "–": "--", "—": "---", "’": "'", "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def escape(text: str) -> str:
    return "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    """What plain LaTeX cannot set is shown by its code, so that the table still compiles."""
    if character in _ESCAPES or character.isascii():
        return _ESCAPES.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0] in ascii_letters and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"(U+{ord(character):04X})"


def _stacked(cell: str) -> str:
    lines = r"\\".join(map(escape, cell.split("\n")))
    return rf"\shortstack[r]{{{lines}}}" if "\n" in cell else lines


def tabular(
    blocks: Sequence[Exhibit], scale: float, environment: str = "tabular", columns: str = ""
) -> str:
    """One table, with a header for each block."""
    width = len(blocks[0].header)
    lines = [rf"\begin{{{environment}}}{{{columns or 'l' * width}}}"]
    if scale < 1:
        lines.append(rf"\multicolumn{{{width}}}{{l}}{{\textbf{{{notice(scale)}}}}} \\")
    for block in blocks:
        header, *rows = (
            " & ".join(map(_stacked, row)) + r" \\" for row in [block.header, *block.rows]
        )
        lines += [r"\hline", header, r"\hline", *rows]
    return "\n".join([*lines, r"\hline", rf"\end{{{environment}}}", ""])


def operators_by_tasks(study: Summarised, verdicts: pd.DataFrame | None = None) -> list[Exhibit]:
    """Each method's best setting on each task, in blocks that fit a page."""
    rows = leaders(study.judged_summary).sort_index()
    marks = {} if verdicts is None else verdicts.set_index("folder")["verdict"].map(MARKS)
    cells = [_cell(row, marks.get(row["folder"])) for row in rows.to_dict("records")]
    titles = rows["task_name"].str.replace(", ", "\n") + " " + rows["better"].map(ARROWS)
    grid = rows.assign(cell=cells, title=titles).pivot(
        index="method", columns="title", values="cell"
    )
    grid = grid.loc[rows["method"].unique(), titles.unique()]
    caption = (
        f"{'Tuned' if study.is_tuned else 'Mean'} score over {range_of(rows['trials'])} seeds, "
        "± half of its 95% interval. Lower is better under ↓, and higher under ↑."
    )
    if len(rows) < len(study.summary):
        caption += " Each is the best of several settings on these same seeds, which flatters it."
    if verdicts is not None and len(verdicts):
        key = ", ".join(f"({mark}) {verdict}" for verdict, mark in MARKS.items())
        caption += f" Against {baseline_name(verdicts)}: {key}."
    widest = max(len(line) for text in [*titles, *cells] for line in text.split("\n"))
    step = max(1, (PAGE_WIDTH - rows["method"].str.len().max()) // (widest + 2))
    blocks = (
        grid.iloc[:, at : at + step].dropna(how="all") for at in range(0, grid.shape[1], step)
    )
    return [
        Exhibit.of(caption, ["Method", *block], block.fillna("").reset_index().to_numpy())
        for block in blocks
    ]


def _cell(row: dict, mark: str | None) -> str:
    half = row["ci_high"] - row["score"]
    text = number(row["score"]) + (f" ± {number(half)}" if pd.notna(half) else "")
    return ("diverged" if pd.isna(row["score"]) else text) + (f" ({mark})" if mark else "")


def with_key(blocks: Sequence[Exhibit], scale: float) -> str:
    """A bare `tabular`, to go inside the reader's own `table`, with its key in the last row."""
    width = len(blocks[0].header)
    body, end = tabular(blocks, scale, columns="l" + "r" * (width - 1)).rsplit("\\end", 1)
    paragraph = f"p{{{min(0.9, 0.25 * width):g}\\linewidth}}"
    key = rf"\multicolumn{{{width}}}{{{paragraph}}}{{\footnotesize {escape(blocks[0].caption)}}}"
    return f"{body}{key}\n\\end{end}"


def of_study(study: Summarised, verdicts: pd.DataFrame | None) -> str:
    return with_key(operators_by_tasks(study, verdicts), study.scale)


def write(summary: str, table: str, verdicts: str | None = None) -> None:
    text = of_study(Summarised(summary), read_table(verdicts) if verdicts else None)
    Path(table).write_text(text, encoding="utf-8")
