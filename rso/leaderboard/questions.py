"""Questions that the leaderboard's tuned scores answer."""

from collections.abc import Mapping, Sequence

import pandas as pd

from rso.leaderboard.board import CLEAN
from rso.leaderboard.standings import BASELINE
from rso.reports.finding import Finding
from rso.reports.pages.exhibit import Exhibit
from rso.reports.study import Summarised
from rso.reports.verdicts import cells, in_percent
from rso.reports.wording import counted, in_a_word, interval, sentence, standing, tally
from rso.statistics.verdicts import Gain, Runs, contrast, gain_over, judge_once

RANDOM, CONSTANT = "rso_stochastic", "rso_deterministic"


def findings(board: pd.DataFrame, studies: Mapping[str, Summarised], first: str) -> list[Finding]:
    """Answer each question that the board's operators can. `first` is the operator to dwell on."""
    rows = board.assign(runs=[studies[row.study].runs(row.folder) for row in board.itertuples()])
    judged = _beside(rows, rows["verdict"] != BASELINE, rows["verdict"] == BASELINE)
    rsos = judged[judged["operator"].isin([RANDOM, CONSTANT]) & (judged["versus"] == "bellman")]
    baseline = rows.loc[rows["verdict"] == BASELINE, "method"].iloc[0]
    found = [
        where_it_gains(judged[judged["operator"] == first], baseline),
        survival(rsos[rsos["learner"] != "q_learning"]),
        noise(rsos),
        randomness(rows),
    ]
    return list(filter(None, found))


def _beside(rows: pd.DataFrame, ours: pd.Series, theirs: pd.Series) -> pd.DataFrame:
    """Give our rows, each with the `rival` runs of the same contest."""
    rivals = rows.loc[theirs, ["contest", "runs"]].rename(columns={"runs": "rival"})
    return rows[ours].merge(rivals, on="contest")


def _gains(rows: pd.DataFrame) -> list[Gain]:
    return list(map(gain_over, rows["runs"], rows["rival"]))


def _mean(gains: Sequence[Gain]) -> dict:
    return in_percent([[gain] for gain in gains])


def where_it_gains(rows: pd.DataFrame, baseline: str) -> Finding:
    method = rows["method"].iloc[0]
    return Finding(
        f"What does {method} gain with each learner?",
        [_by_learner(rows, baseline)],
        rows,
        _exhibit(rows, f"The gain over {baseline}, in steps saved or return gained."),
    )


def survival(rsos: pd.DataFrame) -> Finding | None:
    if rsos.empty:
        return None
    return Finding(
        "Does RSO's lead survive tiles and DQN, once Bellman is tuned?",
        [_by_learner(rsos, "Bellman")],
        rsos,
        _exhibit(rsos, "RSO's gain over Bellman, in steps saved or return gained."),
    )


def _by_learner(rows: pd.DataFrame, baseline: str) -> str:
    return " ".join(
        f"With {learner}, {method} {standing(_mean(_gains(own)), baseline, '%')}."
        for learner, of_learner in rows.groupby("learner_name", sort=False)
        for method, own in of_learner.groupby("method")
    )


def noise(rsos: pd.DataFrame) -> Finding | None:
    """Set the lead under noise against the lead on the same task without it, seed by seed."""

    def growth(noisy: Runs, its_rival: Runs, clean: Runs, rival: Runs) -> Gain:
        usual = gain_over(clean, rival)
        grown = contrast((1, noisy), (-1, its_rival), (-1, clean), (1, rival))
        return grown._replace(margin=usual.margin, size=usual.size)

    same = ["study", "learner", "task_name", "operator"]
    clean = rsos.loc[rsos["noise"] == CLEAN, [*same, "runs", "rival"]]
    rows = rsos[rsos["noise"] != CLEAN].merge(clean, on=same, suffixes=("", "_clean"))
    gains = list(map(growth, rows["runs"], rows["rival"], rows["runs_clean"], rows["rival_clean"]))
    return _finding(
        "Does RSO's lead grow with noise, as its authors argue?",
        rows,
        gains,
        ("RSO's gain with noise", "its gain without noise"),
        "RSO's gain under noise less its gain without. Better means that it grew.",
    )


def randomness(board: pd.DataFrame) -> Finding | None:
    rows = _beside(board, board["operator"] == RANDOM, board["operator"] == CONSTANT)
    return _finding(
        "Does a random β beat a constant one, once both are tuned?",
        rows,
        _gains(rows),
        ("a random β of the same mean", "β = 1"),
        "The gain of a random β over β = 1, after tuning each.",
    )


def _finding(
    question: str, rows: pd.DataFrame, gains: Sequence[Gain], sides: tuple[str, str], caption: str
) -> Finding | None:
    if not gains:
        return None
    judged = pd.DataFrame([cells(each, "gain") for each in judge_once(gains)], index=rows.index)
    rows, mean, (ours, theirs) = rows.assign(**judged), _mean(gains), sides
    headline = (
        f"{in_a_word(mean['verdict'])}. On average over {counted(len(gains), 'comparison')}, "
        f"{ours} {standing(mean, theirs, '%')}."
    )
    sentences = [headline, tally(rows["verdict"], "comparison")]
    return Finding(question, sentences, rows, _exhibit(rows, caption))


def _exhibit(rows: pd.DataFrame, caption: str) -> Exhibit:
    """Give a line for each contest, with two columns for each operator."""
    methods, lines = list(rows["method"].unique()), []
    for _, own in rows.groupby("contest", sort=False):
        first, found = own.iloc[0], dict.fromkeys(methods, ("", ""))
        for row in own.to_dict("records"):
            found[row["method"]] = interval(row, "gain"), row["verdict"]
        contest = sentence(first["learner_name"]), first["noise"], first["task_name"]
        lines.append([*contest, *sum(found.values(), ())])
    header = [cell for method in methods for cell in (method, "Verdict")]
    return Exhibit.of(caption, ["Learner", "Noise", "Task", *header], lines)
