"""The paper's tables as LaTeX."""

from pathlib import Path

from rso.papers.replication.exhibits import exhibits, read_tables
from rso.reports.pages.exhibit import Exhibit
from rso.reports.quick_look import notice, scale_of

_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{character: f"${character}$" for character in "<>|"},
        **{character: f"{{{character}}}" for character in "[*"},  # `\\` would take them as its own
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "−": "$-$",
        "α": r"$\alpha$",
        "β": r"$\beta$",
        "γ": r"$\gamma$",
        "ε": r"$\varepsilon$",
    }
)
_CLAIM_COLUMNS = "".join(rf"p{{{share}\linewidth}}" for share in (0.28, 0.1, 0.17, 0.22, 0.11))


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def tabular(exhibit: Exhibit, scale: float, environment: str = "tabular", columns: str = "") -> str:
    header, *rows = (
        " & ".join(map(escape, row)) + r" \\" for row in [exhibit.header, *exhibit.rows]
    )
    start = rf"\begin{{{environment}}}{{{columns or 'l' * len(exhibit.header)}}}"
    if scale < 1:
        start += rf"\multicolumn{{{len(exhibit.header)}}}{{l}}{{\textbf{{{notice(scale)}}}}} \\"
    return "\n".join(
        [start, r"\hline", header, r"\hline", *rows, r"\hline", rf"\end{{{environment}}}", ""]
    )


def write(tables: list[str], fragments: list[str], document: str) -> None:
    """A `tabular` for each numbered table, and one document that holds every table."""
    read = read_tables(tables)
    shown, scale = exhibits(read), scale_of(read["claims"])
    for path in map(Path, fragments):
        path.write_text(tabular(shown[path.stem], scale), encoding="utf-8")
    lines = [
        r"\documentclass{article}",
        r"\usepackage[landscape, margin=2cm]{geometry}",
        r"\usepackage{longtable}",
        r"\begin{document}",
    ]
    for index, (name, exhibit) in enumerate(shown.items(), start=1):
        lines += [
            rf"\subsection*{{Table {index}}}",
            escape(exhibit.caption),
            tabular(exhibit, scale, "longtable", _CLAIM_COLUMNS if name == "claims" else ""),
        ]
    Path(document).write_text("\n".join([*lines, r"\end{document}", ""]), encoding="utf-8")
