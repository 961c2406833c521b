"""Text and tables as LaTeX, which needs no package. Whatever a user has typed stays text."""

import unicodedata
from collections.abc import Sequence
from string import ascii_letters, punctuation

from rso.reports.pages.exhibit import Exhibit
from rso.reports.quick_look import notice

_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma"
_GREEK += " tau upsilon phi chi psi omega Gamma Delta Theta Lambda Pi Sigma Phi Psi Omega"
_IN_MATH = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΠΣΦΨΩ", _GREEK.split(), strict=True))
_IN_MATH |= {"±": "pm", "×": "times", "↑": "uparrow", "↓": "downarrow", "≤": "leq", "≥": "geq"}
_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>|"},
    '"': "''",
    **{character: f"{{{character}}}" for character in "[*"},  # `\\` would take them as its own
    **{character: f"$\\{name}$" for character, name in _IN_MATH.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"−": "$-$", "–": "--", "—": "---", "’": "'", "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}"},
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def escape(text: str) -> str:
    return "".join(map(_escaped, text))


def _escaped(character: str) -> str:
    """Show what plain LaTeX cannot set by its code, so that the table still compiles."""
    if character in _ESCAPES or character.isascii():
        return _ESCAPES.get(character, character if character.isprintable() else " ")
    parts = unicodedata.normalize("NFD", character)
    if parts[0] in ascii_letters and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"(U+{ord(character):04X})"


def stacked(cell: str, align: str = "r") -> str:
    lines = r"\\".join(map(escape, cell.split("\n")))
    return rf"\shortstack[{align}]{{{lines}}}" if "\n" in cell else lines


def typed(line: str) -> str:
    """Set a line of code in a typewriter font. It keeps its indent, and a long word may break."""
    code = line.expandtabs(4).lstrip(" ")
    indent = (len(line.expandtabs(4)) - len(code)) / 2  # in em
    words = (
        r"\penalty9000{}".join(
            rf"\char{ord(c)}{{}}" if c in punctuation else _escaped(c) for c in word
        )
        for word in code.split(" ")
    )
    return rf"\hangindent{indent + 2}em\hspace*{{{indent}em}}" + "\\ ".join(words) + r"\par"


def tabular(
    blocks: Sequence[Exhibit], scale: float, environment: str = "tabular", columns: str = ""
) -> str:
    """Write one table, with a header for each block."""
    width = len(blocks[0].header)
    lines = [rf"\begin{{{environment}}}{{{columns or 'l' * width}}}"]
    if scale < 1:
        lines.append(rf"\multicolumn{{{width}}}{{l}}{{\textbf{{{notice(scale)}}}}} \\")
    for block in blocks:
        header, *rows = (
            " & ".join(map(stacked, row)) + r" \\" for row in [block.header, *block.rows]
        )
        lines += [r"\hline", header, r"\hline", *rows]
    return "\n".join([*lines, r"\hline", rf"\end{{{environment}}}", ""])


def with_key(blocks: Sequence[Exhibit], scale: float) -> str:
    """Write a bare `tabular`, for the reader's own `table`, with its key in the last row."""
    width = len(blocks[0].header)
    body, end = tabular(blocks, scale, columns="l" + "r" * (width - 1)).rsplit("\\end", 1)
    paragraph = f"p{{{min(0.9, 0.25 * width):g}\\linewidth}}"
    key = rf"\multicolumn{{{width}}}{{{paragraph}}}{{\footnotesize {escape(blocks[0].caption)}}}"
    return f"{body}{key}\n\\end{end}"
