"""Tables 1 to 4, and what resampling says about picking the best setting."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rso.keys import text_of
from rso.papers.replication.published import Published
from rso.reports.quick_look import write_table
from rso.reports.selection import best
from rso.reports.study import Summarised
from rso.reports.wording import listing
from rso.statistics.estimates import estimate, resampled_winners, standard_errors_from

HYPERPARAMETERS = ["alpha", "gamma", "epsilon", "epsilon_decay", "beta"]


def table1(study: Summarised, published: Published) -> pd.DataFrame:
    """Tabulate the hyperparameters. The original does not say whether ε decays."""

    def values(column: pd.Series) -> str:
        found = column.dropna().unique()
        return listing([text_of(v) if isinstance(v, float) else v for v in found], none="")

    theirs = pd.DataFrame(published.defaults)[HYPERPARAMETERS].apply(values)
    ours = study.summary[HYPERPARAMETERS].apply(values)
    rows = {
        "original": {**theirs, "epsilon_decay": None},
        "replication": theirs,
        "this study": ours,
    }
    return pd.DataFrame([{"study": name, **row} for name, row in rows.items()])


def table2(sweep: Summarised, published: Published) -> pd.DataFrame:
    """Give each operator's best score, and its score at the setting that the replication chose."""
    theirs = {row["operator"]: row for row in published.tuned}
    rows = []
    for ours in best(sweep.summary).to_dict("records"):
        row = {key: ours[key] for key in ("operator", "score", "ci_low", "ci_high", "trials")}
        row["flattery"] = _resample(sweep, ours["operator"])[1]
        if paper := theirs.get(ours["operator"]):
            same = _beside(sweep, published, paper)
            row["replication"] = paper["replication"]
            row |= {f"same_setting_{key}": same[key] for key in ("score", "ci_low", "ci_high", "z")}
        rows.append(row)
    return pd.DataFrame(rows).reindex(columns=_TABLE2)


_TABLE2 = ["operator", "score", "ci_low", "ci_high", "trials", "flattery", "replication"]
_TABLE2 += [f"same_setting_{key}" for key in ("score", "ci_low", "ci_high", "z")]


def table3(sweep: Summarised, published: Published) -> pd.DataFrame:
    """Give the setting behind each best score."""
    shares = selection(sweep, published).set_index("folder")
    theirs = pd.DataFrame(published.tuned)[["operator", "epsilon", "epsilon_decay"]]
    theirs = theirs.set_index("operator").add_prefix("replication_")
    chosen = shares[shares["published"]].set_index("operator")["win_share"]
    first = ["operator", "epsilon", "epsilon_decay"]
    ours = best(sweep.summary)
    table = ours[[*first, *(key for key in sweep.keys if key not in first)]].dropna(
        axis=1, how="all"
    )
    table = table.assign(win_share=ours["folder"].map(shares["win_share"]))
    table = table.join(theirs, on="operator")
    return table.assign(replication_win_share=table["operator"].map(chosen))


def table4(study: Summarised, published: Published) -> pd.DataFrame:
    """Scores at the defaults."""
    return pd.DataFrame(
        {key: row[key] for key in ("operator", "original", "replication")}
        | _beside(study, published, row)
        for row in published.defaults
    )


def selection(sweep: Summarised, published: Published) -> pd.DataFrame:
    """Count how often each setting of the sweep wins when the seeds are redrawn."""
    theirs = [published.folder(sweep, row) for row in published.tuned]
    columns = ["operator", "epsilon", "epsilon_decay", "score", "ci_low", "ci_high"]
    columns += ["setting", "folder"]
    return pd.concat(
        rows[columns].assign(
            win_share=_resample(sweep, operator)[0], published=rows["folder"].isin(theirs)
        )
        for operator, rows in sweep.summary.groupby("operator", sort=False)
    )


def _resample(sweep: Summarised, operator: str) -> tuple[np.ndarray, float]:
    settings = sweep.where(operator=operator)["folder"]
    return resampled_winners(np.stack([sweep.by_seed(setting) for setting in settings]))


def _beside(study: Summarised, published: Published, row: Mapping[str, Any]) -> dict[str, Any]:
    """Our score for a published row. `z` is its distance in standard errors of the difference."""
    score = estimate(study.by_seed(published.folder(study, row)))
    z = standard_errors_from(row["replication"], row["trials"], published.comparable(study, row))
    return score.columns("score") | {"trials": score.seeds, "z": z}


_TABLES = {table.__name__: table for table in (table1, table2, table3, table4, selection)}


def write(name: str, summary: str, published: str, table: str) -> None:
    study = Summarised(summary)
    write_table(_TABLES[name](study, Published(published)), table, study.scale)
