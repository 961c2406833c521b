"""Three questions about RSO, each answered from the leaderboard's confirming seeds."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rso.leaderboard.board import BASELINE, CLEAN
from rso.reports.pages.exhibit import Exhibit
from rso.reports.study import Summarised
from rso.reports.wording import listing, sentence, some_of, with_interval
from rso.statistics.estimates import Estimate
from rso.statistics.verdicts import BETTER, UNDECIDED, USUAL_MARGIN, WORSE, Design, judge

RANDOM, CONSTANT = "rso_stochastic", "rso_deterministic"
UNTESTED = "These studies do not test that."
_UNITS = {"lower": "steps", "higher": "in return"}

Row = Mapping[Any, Any]
Studies = Mapping[str, Summarised]


class Answer(NamedTuple):
    question: str
    findings: list[str]  # the first is the headline
    exhibit: Exhibit
    table: pd.DataFrame  # rows of the board, each with this question's `verdict` and `gain`


def answers(board: pd.DataFrame, studies: Studies) -> list[Answer]:
    rsos = board[board["operator"].isin([RANDOM, CONSTANT]) & (board["versus"] == "bellman")]
    return [
        survival(rsos),
        noise(rsos, board[board["verdict"] == BASELINE], studies),
        randomness(board, studies),
    ]


def survival(rsos: pd.DataFrame) -> Answer:
    tested = rsos[rsos["learner"].isin(["tile_coding", "dqn"])].groupby("learner_name", sort=False)
    headline = [
        f"With {learner}, {_in_a_word(own)}: RSO is {_tally(own, 'better', 'worse', 'comparison')}."
        for learner, own in tested
    ]
    findings = [" ".join(headline) or UNTESTED]
    for learner, own in rsos.groupby("learner_name", sort=False):
        records = [
            f"{method} is {_tally(rows, 'better', 'worse', 'contest')}."
            for method, rows in own.groupby("method", sort=False)
        ]
        findings.append(" ".join([f"With {learner},", *records, *_clearest(own, BETTER, "gain")]))
    return Answer(
        "Does RSO's lead survive tiles and DQN, once Bellman is tuned?",
        findings,
        _exhibit(rsos, "RSO's gain over Bellman, in steps saved or return gained."),
        rsos,
    )


def noise(rsos: pd.DataFrame, baselines: pd.DataFrame, studies: Studies) -> Answer:
    """Seed by seed, the lead under noise is set against the lead on the same task without it."""
    bellman = {row["contest"]: _gains(row, studies) for row in baselines.to_dict("records")}
    rsos = rsos[rsos["contest"].isin(bellman)].dropna(subset="folder")
    same = ["study", "learner", "task_name", "operator"]
    clean = rsos.loc[rsos["noise"] == CLEAN, [*same, "contest", "folder"]]
    rows = rsos[rsos["noise"] != CLEAN].merge(clean, on=same, suffixes=("", "_clean"))
    samples = [
        (
            _gains(row, studies) - bellman[row["contest"]],
            _gains(row, studies, "folder_clean") - bellman[row["contest_clean"]],
            bellman[row["contest_clean"]],
        )
        for row in rows.to_dict("records")
    ]
    rows = _judged(rows, samples)
    tally = f"Under noise, the lead is {_tally(rows, 'larger', 'smaller', 'comparison')}."
    return Answer(
        "Does RSO's lead grow with noise, as its authors argue?",
        _findings(rows, tally, "growth", "fall"),
        _exhibit(rows, "RSO's gain under noise less its gain without. Better means that it grew."),
        rows,
    )


def randomness(board: pd.DataFrame, studies: Studies) -> Answer:
    ran = board.dropna(subset="folder")
    constants = ran.loc[ran["operator"] == CONSTANT, ["contest", "folder"]]
    rows = ran[ran["operator"] == RANDOM].merge(constants, on="contest", suffixes=("", "_constant"))
    samples = [
        (_gains(row, studies), *[_gains(row, studies, "folder_constant")] * 2)
        for row in rows.to_dict("records")
    ]
    rows = _judged(rows, samples)
    tally = _tally(rows, "better", "worse", "contest")
    return Answer(
        "Does a random β ever beat a constant one?",
        _findings(rows, f"Against β = 1, a random β of the same mean is {tally}.", "gain", "loss"),
        _exhibit(rows, "The gain of a random β over β = 1, each at its own tuned setting."),
        rows,
    )


def _gains(row: Row, studies: Studies, column: str = "folder") -> np.ndarray:
    """On the seeds that every setting of its study has."""
    study = studies[row["study"]]
    return study.gains(row[column])[: study.summary["trials"].min()]


def _judged(rows: pd.DataFrame, samples: Sequence[tuple[np.ndarray, ...]]) -> pd.DataFrame:
    """Each sample is (ours, theirs, the scores that set the margin). All share one 5% risk."""
    found = [
        judge(ours, theirs, Design([len(ours)], len(samples)), USUAL_MARGIN * abs(scores.mean()))
        for ours, theirs, scores in samples
    ]
    return rows.assign(
        verdict=[each.verdict for each in found],
        gain=[each.gain.mean for each in found],
        low=[each.gain.low for each in found],
        high=[each.gain.high for each in found],
    )


def _findings(rows: pd.DataFrame, tally: str, up: str, down: str) -> list[str]:
    if rows.empty:
        return [UNTESTED]
    examples = [*_clearest(rows, BETTER, up), *_clearest(rows, WORSE, down)]
    return [f"{sentence(_in_a_word(rows))}. {tally}", *examples]


def _in_a_word(rows: pd.DataFrame) -> str:
    wins, losses = ((rows["verdict"] == verdict).sum() for verdict in (BETTER, WORSE))
    if wins:
        return "yes" if wins > len(rows) / 2 else "only in places"
    return (
        "no" if losses or UNDECIDED not in set(rows["verdict"]) else "these trials cannot show it"
    )


def _tally(rows: pd.DataFrame, up: str, down: str, noun: str) -> str:
    counts = rows["verdict"].value_counts()
    parts = [f"{up} in {some_of(counts.get(BETTER, 0), len(rows), noun)}"]
    parts.append(f"{down} in {counts.get(WORSE, 'none')}")
    rest = counts.drop([BETTER, WORSE], errors="ignore").sort_index()
    return listing([*parts, *(f"{verdict} in {count}" for verdict, count in rest.items())])


def _clearest(rows: pd.DataFrame, verdict: str, noun: str) -> list[str]:
    """Tasks have different units, so this is the effect that is largest beside its interval."""
    if (own := rows[rows["verdict"] == verdict].dropna(subset="gain")).empty:
        return []
    row = own.loc[(own["gain"].abs() / (own["high"] - own["low"])).idxmax()]
    size = with_interval(_estimate(row).times(1 if verdict == BETTER else -1))
    return [
        f"The clearest {noun} is {size} {_UNITS[row['better']]}, for {row['method']} with "
        f"{row['learner_name']} on {row['task_name']} ({row['noise']})."
    ]


def _estimate(row: Row) -> Estimate:
    return Estimate(row["gain"], row["low"], row["high"], row["seeds"])


def _exhibit(rows: pd.DataFrame, caption: str) -> Exhibit:
    """A line for each contest, and two columns for each operator."""
    methods, lines = list(rows["method"].unique()), []
    for _, own in rows.groupby("contest", sort=False):
        first, cells = own.iloc[0], dict.fromkeys(methods, ("", ""))
        for row in own.to_dict("records"):
            size = "" if pd.isna(row["gain"]) else with_interval(_estimate(row))
            cells[row["method"]] = (size, row["verdict"])
        contest = sentence(first["learner_name"]), first["noise"], first["task_name"]
        lines.append([*contest, *sum(cells.values(), ())])
    header = [cell for method in methods for cell in (method, "Verdict")]
    return Exhibit.of(caption, ["Learner", "Noise", "Task", *header], lines)
