"""Render a page, or a part of one, to HTML or to LaTeX. Whatever a user has typed stays text."""

import re
import unicodedata
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from string import ascii_letters, punctuation
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rso.reports.pages.model import Block, Cell, Page, Table
from rso.spreadsheet import notice

_LONGEST_LINE = 2000  # characters of code in one paragraph. TeX's buffer holds no endless line.
_LONGEST_UNWRAPPED = 24  # characters of a cell in a long table

_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma"
_GREEK += " tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_IN_MATH = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True))
_SIGNS = "pm times uparrow downarrow to leq geq neq approx infty cdot nabla partial epsilon"
_IN_MATH |= dict(zip("±×↑↓→≤≥≠≈∞·∇∂ϵ", _SIGNS.split(), strict=True))
_LETTERS = dict(zip("ßøØłŁæÆœŒı", "ss o O l L ae AE oe OE i".split(), strict=True))  # noqa: SIM905
_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: f"${character}$" for character in "<>|"},
    **{character: f"{{{character}}}" for character in "[*"},  # `\\` would take them as its own
    **{character: f"$\\{name}$" for character, name in _IN_MATH.items()},
    **{character: f"\\{name}{{}}" for character, name in _LETTERS.items()},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{'"': "''", "“": "``", "”": "''", "‘": "`", "’": "'"},
    **{"−": "$-$", "–": "--", "—": "---", "°": r"$^\circ$", "†": r"\dag{}"},
}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_SCRIPTS = {"<super>": "^", "<sub>": "_"}  # by the start of a character's decomposition
_STYLES = {"best": r"{\fontseries{b}\selectfont %s}", "level": r"\underline{%s}"}

OPEN_UP_TO = 16  # rows of a table. A longer one is folded.

_SHARED: dict[str, Any] = {
    "loader": FileSystemLoader(Path(__file__).parent),
    "undefined": StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
}
_FILTERS: dict[str, Any] = {
    "kind": lambda block: type(block).__name__,
    "cell": lambda cell: cell if isinstance(cell, Cell) else Cell(cell),
}
_HTML = Environment(autoescape=True, **_SHARED)
_HTML.filters |= _FILTERS | {"anchor": lambda title: re.sub(r"\W+", "-", title.lower()).strip("-")}
# LaTeX needs its braces, so these templates mark their own code with << >>, <% %> and <# #>.
_LATEX = Environment("<%", "%>", "<<", ">>", "<#", "#>", **_SHARED)


def escape(text: str) -> str:
    return "".join(map(_escaped, unicodedata.normalize("NFC", text)))


def _escaped(character: str) -> str:
    """Set one character. What plain LaTeX cannot set shows as its code, so that all compiles."""
    if character in _ESCAPES or character.isascii():
        return _ESCAPES.get(character, character if character.isprintable() else " ")
    parts = unicodedata.normalize("NFKD", character)
    if parts[0] in ascii_letters and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    if script := _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0]):
        return rf"${script}{{\hbox{{\scriptsize {escape(parts)}}}}}$"
    plain = unicodedata.normalize("NFKC", character)
    return escape(plain) if plain != character else f"(U+{ord(character):04X})"


def typed(code: str) -> str:
    """Set code in a typewriter font. It keeps its indents, and a long word may break."""
    return "\n".join(
        _typed_line(line[start : start + _LONGEST_LINE])
        for line in code.expandtabs(4).splitlines()
        for start in range(0, len(line) or 1, _LONGEST_LINE)
    )


def _typed_line(line: str) -> str:
    indent = (len(line) - len(line.lstrip(" "))) / 2  # in em
    words = (
        r"\penalty9000{}".join(
            rf"\char{ord(c)}{{}}" if c in punctuation else _escaped(c) for c in word
        )
        for word in line.lstrip(" ").split(" ")
    )
    return rf"\hangindent{indent + 2}em\hspace*{{{indent}em}}" + "\\ ".join(words) + r"\par"


def _split_columns(table: Table) -> list[bool]:
    """Tell which columns are set as two, so that their numbers align before a ± or a mark."""
    return [
        any(isinstance(row[index], Cell) and _tail(row[index]) for row in table.rows)
        for index in range(len(table.header))
    ]


def _tail(cell: Any) -> str:
    error = rf"{{}}$\pm${escape(cell.error)}" if cell.error else ""
    return error + (rf"\textsuperscript{{{escape(cell.mark)}}}" if cell.mark else "")


def _stacked(text: str) -> str:
    lines = r"\\".join(map(escape, text.split("\n")))
    return rf"\shortstack{{{lines}}}" if "\n" in text else lines


def columns(table: Table, wraps: bool = False) -> str:
    """Return a tabular's columns. If it `wraps`, those of long texts share most of the line."""
    found = ["r@{}l" if is_split else "l" for is_split in _split_columns(table)]
    lengths = [max(len(str(row[at])) for row in table.rows) for at in range(len(found))]
    long = {
        at: length**0.5
        for at, length in enumerate(lengths)
        if wraps and length > _LONGEST_UNWRAPPED and isinstance(table.rows[0][at], str)
    }
    for at, size in long.items():
        share = min(0.3, 0.55 * size / sum(long.values()))
        found[at] = rf">{{\raggedright\arraybackslash}}p{{{share:.2f}\linewidth}}"
    return "@{}" + "".join(found) + "@{}"


def header(table: Table) -> str:
    return " & ".join(
        rf"\multicolumn{{2}}{{c}}{{{_stacked(name)}}}" if is_split else _stacked(name)
        for name, is_split in zip(table.header, _split_columns(table), strict=True)
    )


def body(table: Table) -> Iterator[str]:
    splits = _split_columns(table)
    for row in table.rows:
        parts = []
        for each, is_split in zip(row, splits, strict=True):
            cell = each if isinstance(each, Cell) else Cell(each)
            text = _STYLES.get(cell.style, "%s") % _stacked(cell.text)
            parts += [text, _tail(cell)] if is_split else [text]
        yield " & ".join(parts)


FILTERS = {"tex": escape, "typed": typed, "columns": columns, "header": header, "body": body}


_LATEX.filters |= _FILTERS | FILTERS


def as_html(page: Page, folder: Path, scale: float = 1) -> str:
    """Return one file that opens offline. Its pictures are read from `folder`."""

    def image(file: str) -> dict[str, Any]:
        png = (folder / file).read_bytes()
        width = int.from_bytes(png[16:20])  # where a PNG holds it
        return {"source": "data:image/png;base64," + b64encode(png).decode(), "width": width}

    template = _HTML.get_template("page.html.jinja")
    return template.render(page=page, notice=notice(scale), image=image, open_up_to=OPEN_UP_TO)


def as_latex(part: Page | Block, scale: float = 1) -> str:
    r"""Return a whole document for a page. Any other part is for `\input`, and needs no package."""
    return _LATEX.get_template("page.tex.jinja").render(part=part, notice=notice(scale))
