"""table.tex: each method's score on each task, in one block that fits its width."""

import math
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from rso.reports.labels import ARROWS
from rso.reports.latex import escape, stacked
from rso.reports.quick_look import notice
from rso.reports.selection import leaders
from rso.reports.study import Summarised, read_table
from rso.reports.verdicts import MARKS, baseline_name
from rso.reports.wording import Row, listing, range_of
from rso.statistics.verdicts import BETTER, WORSE

# Each size is tried in turn. Past the last, a paper that has loaded graphicx gets it scaled.
_FRAME = r"""\begingroup\setlength{\tabcolsep}{4pt}\def\arraystretch{1.2}%%
\def\rsobest#1{{\fontseries{b}\selectfont #1}}%%
\def\rsoset#1{\setbox0\hbox{#1%%
%s}}%%
\rsoset\small
\ifdim\wd0>\linewidth\rsoset\footnotesize\fi
\ifdim\wd0>\linewidth\setlength{\tabcolsep}{2pt}\rsoset\scriptsize\fi
\ifdim\wd0>\linewidth\ifdefined\resizebox\setbox0\hbox{\resizebox{\linewidth}{!}{\box0}}\fi\fi
\begin{minipage}{\linewidth}\centering\leavevmode\box0\par\smallskip
\footnotesize\raggedright %s\end{minipage}\endgroup
"""


def of_study(study: Summarised, comparisons: pd.DataFrame, verdicts: pd.DataFrame) -> str:
    """Set each method's best setting on each task. `verdicts` is empty without `versus`."""
    ranked = leaders(study.judged_summary)
    marks = verdicts.set_index("folder")["verdict"].map(MARKS) if len(verdicts) else {}
    budgets = _budgets(ranked)
    rows = ranked.assign(
        mark=ranked["folder"].map(marks), rank=_standings(ranked, comparisons), budget=budgets
    ).sort_index()
    tasks = [own for _, own in rows.groupby("task", sort=False)]
    columns = [dict(_cells(own)) for own in tasks]
    methods = rows.sort_values("order", kind="stable")["method"].unique()
    lines = [r"\begin{tabular}{@{}l" + "r@{}l" * len(tasks) + r"@{}}\hline"]
    lines.append(" & ".join(["Method", *map(_heading, tasks)]) + r" \\ \hline")
    for method in methods:
        cells = (column.get(method, "&") for column in columns)
        lines.append(" & ".join([escape(method), *cells]) + r" \\")
    lines.append(r"\hline\end{tabular}")
    return _FRAME % ("\n".join(lines), escape(" ".join(_key(study, rows, verdicts))))


def _standings(ranked: pd.DataFrame, comparisons: pd.DataFrame) -> list[str]:
    """Say of each row whether it is the `best` on its task, `level` with it, or `behind`."""
    pairs = comparisons[["folder", "versus_folder", "verdict"]].to_numpy()
    beats = {(a, b) if v == BETTER else (b, a) for a, b, v in pairs if v in (BETTER, WORSE)}
    tops = ranked.drop_duplicates("task").set_index("task")

    def standing(row: Row) -> str:
        top = tops.loc[row["task"]]
        if row["score"] == top["score"]:
            return "best"
        is_behind = pd.isna(row["score"]) or (top["folder"], row["folder"]) in beats
        return "behind" if is_behind else "level"

    return list(map(standing, ranked.to_dict("records")))


def _budgets(rows: pd.DataFrame) -> list[str]:
    if "train_steps" not in rows:
        return [""] * len(rows)
    pairs = zip(rows["train_episodes"], rows["train_steps"], strict=True)
    return [f"{a:,.0f} episodes" if pd.notna(a) else f"{b:,.0f} steps" for a, b in pairs]


def _heading(rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    lines = f"{first['task_name']} {ARROWS[first['better']]}".replace(", ", "\n")
    return rf"\multicolumn{{2}}{{c}}{{{stacked(lines, 'c')}}}"


def _cells(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield each method's two cells on a task. All have the same decimals, so that they align."""
    halves = rows["ci_high"] - rows["score"]
    typical = halves[halves > 0].median() if (halves > 0).any() else rows["score"].abs().max() / 100
    decimals = min(6, max(0, -math.floor(math.log10(typical / 3)))) if typical > 0 else 0
    for row, half in zip(rows.to_dict("records"), halves, strict=True):
        mark = rf"$^{{{row['mark'].replace('−', '-')}}}$" if pd.notna(row["mark"]) else ""
        if pd.isna(row["score"]):
            yield row["method"], rf"\multicolumn{{2}}{{c}}{{diverged{mark}}}"
            continue
        score = f"{row['score']:.{decimals}f}".replace("-", "$-$")
        score = {"best": rf"\rsobest{{{score}}}", "level": rf"\underline{{{score}}}"}.get(
            row["rank"], score
        )
        spread = rf"{{}}$\pm${half:.{decimals}f}" if pd.notna(half) else ""
        yield row["method"], f"{score} & {spread}{mark}"


def _key(study: Summarised, rows: pd.DataFrame, verdicts: pd.DataFrame) -> Iterator[str]:
    yield notice(study.scale)
    kind = "Tuned" if study.is_tuned else "Mean"
    yield f"{kind} score over {range_of(rows['trials'])} seeds, ± half of its 95% interval."
    yield "Lower is better under ↓, and higher under ↑."
    yield "The best is in bold, and those not shown to be worse are underlined."
    if len(rows) < len(study.summary):
        yield "Each is the best of several settings on these same seeds, which flatters it."
    if len(verdicts):
        key = ", ".join(f"({mark}) {verdict}" for verdict, mark in MARKS.items())
        yield f"Against {baseline_name(verdicts)}: {key}."
    if rows["budget"].nunique() > 1:
        yield f"Training lasts {'; '.join(_who_had(rows))}."


def _who_had(rows: pd.DataFrame) -> Iterator[str]:
    """Name each budget by its tasks, or else by its methods, or else by both."""
    for budget, own in rows.groupby("budget", sort=False):
        others = rows.drop(own.index)
        if not others["task"].isin(own["task"]).any():
            yield f"{budget} on {listing(own['task_name'].unique())}"
        elif not others["method"].isin(own["method"]).any():
            yield f"{budget} for {listing(own['method'].unique())}"
        else:
            yield f"{budget} for {listing(own['method'] + ' on ' + own['task_name'])}"


def write(summary: str, comparisons: str, table: str, verdicts: str | None = None) -> None:
    judged = read_table(verdicts) if verdicts else pd.DataFrame()
    text = of_study(Summarised(summary), read_table(comparisons), judged)
    Path(table).write_text(text, encoding="utf-8")
