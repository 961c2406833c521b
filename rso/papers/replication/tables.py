"""Tables 1 to 4, each as numbers and for reading, and a bootstrap of the sweep's winners."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rso.papers.outputs import Material
from rso.papers.replication.published import Published
from rso.reports.analysis.scores import Scores
from rso.reports.pages.model import Row, Table
from rso.reports.pages.wording import interval_in, known, listing, percent, plain
from rso.statistics.comparison import Comparison
from rso.statistics.estimates import Estimate
from rso.statistics.selection import winners_curse
from rso.studies.naming import name_of

HYPERPARAMETERS = {
    "alpha": "α",
    "gamma": "γ",
    "epsilon": "ε",
    "epsilon_decay": "ε decay",
    "beta": "β",
}
_SETTING = ["operator", "epsilon", "epsilon_decay"]

Tabulated = tuple[pd.DataFrame, Table]


def table1(material: Material) -> Tabulated:
    def values(rows: pd.DataFrame) -> dict[str, str]:
        return {
            key: listing(map(plain, rows[key].dropna().unique()), "") for key in HYPERPARAMETERS
        }

    theirs = values(pd.DataFrame(material.published.defaults))
    rows = pd.DataFrame(
        [
            {"study": "original", **theirs, "epsilon_decay": ""},
            {"study": "replication", **theirs},
            {"study": "this study", **values(material.scores("defaults").summary)},
        ]
    )
    caption = "Hyperparameters. The original does not say whether ε decays; 1 means no decay."
    return rows, Table(caption, ["Study", *HYPERPARAMETERS.values()], rows.to_numpy().tolist())


def table2(material: Material) -> Tabulated:
    """Return each operator's best score, and its score at the replication's setting."""
    sweep, published = material.scores("sweep"), material.published
    theirs, found = {row["operator"]: row for row in published.tuned}, []
    for ours in sweep.leaders.to_dict("records"):
        row = {key: ours[key] for key in ("operator", "score", "ci_low", "ci_high", "trials")}
        row["flattery"] = _bootstrap(sweep, ours["operator"])[1]
        paper = theirs.get(ours["operator"])
        same = _beside(sweep, published, paper)
        row["replication"] = paper["replication"] if paper else np.nan
        row |= {f"same_setting_{key}": same[key] for key in ("score", "ci_low", "ci_high", "z")}
        found.append(row)
    return (rows := pd.DataFrame(found)), Table.of(
        "Each operator's best score in the sweep, in steps, with 95% intervals. The winner's curse "
        "is how much a winner gains by luck alone. z is our distance from the published score at "
        "its setting, in standard errors of the difference.",
        rows,
        {
            "Operator": _operator,
            "Our best": interval_in,
            "Winner's curse": lambda row: known(row["flattery"]),
            "Replication": lambda row: _quoted(row["replication"]),
            "Ours at its setting": lambda row: interval_in(
                row, "same_setting_score", "same_setting_"
            ),
            "z": lambda row: known(row["same_setting_z"]),
        },
    )


def table3(material: Material) -> Tabulated:
    """Return the setting behind each best score: the replication's, and ours beside it."""
    shares = selection(material)
    theirs = shares[shares["published"]].set_index("operator")["win_share"]
    published = pd.DataFrame(material.published.tuned)[_SETTING].set_index("operator")
    rows = shares.loc[material.scores("sweep").leaders.index, [*_SETTING, "win_share"]]
    rows = rows.join(published.assign(win_share=theirs).add_prefix("replication_"), on="operator")
    return rows, Table.of(
        "The best setting of each operator, and how often it wins when our seeds are resampled.",
        rows,
        {
            "Operator": _operator,
            "Replication": lambda row: _setting(row, "replication_"),
            "Its wins": lambda row: percent(row["replication_win_share"]),
            "Ours": _setting,
            "Our wins": lambda row: percent(row["win_share"]),
        },
    )


def table4(material: Material) -> Tabulated:
    rows = pd.DataFrame(
        {key: row[key] for key in ("operator", "original", "replication")}
        | _beside(material.scores("defaults"), material.published, row)
        for row in material.published.defaults
    )
    return rows, Table.of(
        "Scores at the defaults, in steps, with 95% intervals. The original's are as the "
        "replication quotes them. z is our distance from the replication's.",
        rows,
        {
            "Operator": _operator,
            "Original": lambda row: _quoted(row["original"]),
            "Replication": lambda row: _quoted(row["replication"]),
            "Ours": interval_in,
            "z": lambda row: known(row["z"]),
        },
    )


def selection(material: Material) -> pd.DataFrame:
    """Count how often each setting of the sweep wins when the seeds are resampled."""
    sweep, published = material.scores("sweep"), material.published
    theirs = [published.folder(sweep, row) for row in published.tuned]
    return pd.concat(
        rows[[*_SETTING, "score", "ci_low", "ci_high", "setting", "folder"]].assign(
            win_share=_bootstrap(sweep, operator)[0], published=rows["folder"].isin(theirs)
        )
        for operator, rows in sweep.summary.groupby("operator", sort=False)
    )


def table5(material: Material) -> Tabulated:
    return (rows := selection(material)), Table.of(
        "Every setting of the sweep, and how often it is its operator's best when the seeds are "
        "resampled.",
        rows,
        {
            "Operator": _operator,
            "Setting": _setting,
            "Score": interval_in,
            "Wins": lambda row: percent(row["win_share"]),
            "In Table 3 of the replication": lambda row: "yes" if row["published"] else "",
        },
    )


def _bootstrap(sweep: Scores, operator: str) -> tuple[np.ndarray, float]:
    return winners_curse(sweep.table(sweep.where(operator=operator).index))


def _beside(study: Scores, published: Published, row: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return our score for a published row, and as `z` its distance in standard errors."""
    if not (row and (folder := published.folder(study, row))):
        return Estimate().columns("score") | {"trials": 0, "z": np.nan}
    (evidence,) = Comparison(study.runs(folder), published.mean(row["replication"])).history
    is_comparable = published.is_full_size(study, folder) and evidence.gain.variance > 0
    z = -evidence.gain.value / evidence.gain.variance**0.5 if is_comparable else np.nan
    return {**study.summary.loc[folder, ["score", "ci_low", "ci_high", "trials"]], "z": z}


def _operator(row: Row) -> str:
    return name_of(row["operator"])


def _setting(row: Row, prefix: str = "") -> str:
    epsilon, decay = row[f"{prefix}epsilon"], row[f"{prefix}epsilon_decay"]
    if pd.isna(epsilon):
        return ""
    return f"ε = {epsilon:g}, " + ("no decay" if decay == 1 else f"decay {decay:g}")


def _quoted(value: float) -> str:
    return "" if pd.isna(value) else f"{value:.2f}"
