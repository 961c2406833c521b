"""The paper's tables as readers see them, for the report and for LaTeX alike."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rso.reports.pages.exhibit import Exhibit, percent, plain
from rso.reports.quick_look import COLUMN
from rso.reports.study import read_table
from rso.reports.wording import interval, number
from rso.studies.naming import name_of


def read_tables(paths: Iterable[str]) -> dict[str, pd.DataFrame]:
    return {Path(path).stem: read_table(path) for path in paths}


def _setting(row: Mapping[str, Any], prefix: str = "") -> str:
    epsilon, decay = row[f"{prefix}epsilon"], row[f"{prefix}epsilon_decay"]
    if pd.isna(epsilon):
        return ""
    return f"ε = {epsilon:g}, " + ("no decay" if decay == 1 else f"decay {decay:g}")


def _quoted(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.2f}"


def exhibits(tables: Mapping[str, pd.DataFrame]) -> dict[str, Exhibit]:
    rows = {
        name: table.drop(columns=COLUMN, errors="ignore").to_dict("records")
        for name, table in tables.items()
    }
    return {
        "table1": Exhibit.of(
            "Hyperparameters. The original does not say whether ε decays; 1 means no decay.",
            ["Study", "α", "γ", "ε", "ε decay", "β"],
            (map(plain, row.values()) for row in rows["table1"]),
        ),
        "table2": Exhibit.of(
            "Each operator's best score in the sweep, in steps, with 95% intervals. Flattery is "
            "the gain expected from picking a winner by luck. z is our distance from the "
            "published score at its setting, in standard errors of the difference.",
            ["Operator", "Our best", "Flattery", "Replication", "Ours at its setting", "z"],
            (
                [
                    name_of(row["operator"]),
                    interval(row),
                    number(row["flattery"]),
                    _quoted(row["replication"]),
                    interval(row, "same_setting_score", "same_setting_"),
                    number(row["same_setting_z"]),
                ]
                for row in rows["table2"]
            ),
        ),
        "table3": Exhibit.of(
            "The best setting of each operator, and how often it wins when our seeds are redrawn.",
            ["Operator", "Ours", "Wins", "Replication", "Wins"],
            (
                [
                    name_of(row["operator"]),
                    _setting(row),
                    percent(row["win_share"]),
                    _setting(row, "replication_"),
                    percent(row["replication_win_share"]),
                ]
                for row in rows["table3"]
            ),
        ),
        "table4": Exhibit.of(
            "Scores at the defaults, in steps, with 95% intervals. The original's are as the "
            "replication quotes them. z is our distance from the replication's.",
            ["Operator", "Original", "Replication", "Ours", "z"],
            (
                [
                    name_of(row["operator"]),
                    _quoted(row["original"]),
                    _quoted(row["replication"]),
                    interval(row),
                    number(row["z"]),
                ]
                for row in rows["table4"]
            ),
        ),
        "selection": Exhibit.of(
            "Every setting of the sweep, and how often it is its operator's best when the seeds "
            "are redrawn.",
            ["Operator", "Setting", "Score", "Wins", "In Table 3 of the replication"],
            (
                [
                    name_of(row["operator"]),
                    _setting(row),
                    interval(row),
                    percent(row["win_share"]),
                    "yes" if row["published"] else "",
                ]
                for row in rows["selection"]
            ),
        ),
        "claims": claims_exhibit(tables["claims"]),
    }


def claims_exhibit(claims: pd.DataFrame) -> Exhibit:
    return Exhibit.of(
        "Every claim, with its effect in steps. Half an interval's width is the smallest effect "
        "that these trials could have seen. Sections, figures and tables are the replication's.",
        ["Claim", "Verdict", "Effect", "Seeds", "Measured as", "Source"],
        (
            [
                row["claim"],
                row["verdict"],
                interval(row, "effect"),
                str(row["seeds"] or ""),
                row["measure"],
                row["source"],
            ]
            for row in claims.to_dict("records")
        ),
    )
