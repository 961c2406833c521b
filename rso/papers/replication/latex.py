"""The paper's tables as LaTeX."""

from pathlib import Path

from rso.papers.replication.exhibits import exhibits, read_tables
from rso.reports.latex import escape, tabular
from rso.reports.quick_look import scale_of

_CLAIM_COLUMNS = "".join(
    rf"p{{{share}\linewidth}}" for share in (0.26, 0.09, 0.16, 0.04, 0.21, 0.1)
)


def write(tables: list[str], fragments: list[str], document: str) -> None:
    """Write a `tabular` for each numbered table, and one document that holds every table."""
    read = read_tables(tables)
    shown, scale = exhibits(read), scale_of(read["claims"])
    for path in map(Path, fragments):
        path.write_text(tabular([shown[path.stem]], scale), encoding="utf-8")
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
            tabular([exhibit], scale, "longtable", _CLAIM_COLUMNS if name == "claims" else ""),
        ]
    Path(document).write_text("\n".join([*lines, r"\end{document}", ""]), encoding="utf-8")
