"""The sentences that open a study's page: what it found, and how fair the contest was."""

from collections.abc import Iterator

import pandas as pd

from rso.reports.pages.exhibit import interval
from rso.reports.selection import leaders
from rso.reports.study import Summarised
from rso.reports.verdicts import baseline_name
from rso.reports.wording import counted, listing, range_of, sentence, some_of
from rso.statistics.verdicts import BETTER, ENOUGH_SEEDS, EQUIVALENT, UNDECIDED, VERDICTS, WORSE

MOST_NAMED = 3  # operators or tasks in a sentence; more are counted
_RELATIONS = {
    BETTER: "better than",
    WORSE: "worse than",
    EQUIVALENT: "equivalent to",
    UNDECIDED: "undecided against",
}
_CHOSEN_BY = {
    "score": "with the best test score",
    "area": "with the best area under the learning curve",
    "closeness": "that came closest to the original paper's scores",
}


def opening(study: Summarised, verdicts: pd.DataFrame) -> list[str]:
    """On a single task, the best score is worth saying beside the verdicts."""
    if verdicts.empty:
        return of_scores(study)
    return [*of_verdicts(verdicts), *(of_scores(study) if verdicts["task"].nunique() == 1 else ())]


def of_verdicts(verdicts: pd.DataFrame) -> list[str]:
    """A sentence for each operator where they are few, and otherwise a count of the verdicts."""
    baseline = baseline_name(verdicts)
    methods = verdicts.groupby("method", sort=False)
    if len(methods) <= MOST_NAMED and not verdicts.duplicated(["task", "method"]).any():
        return [of_one(method, rows) for method, rows in methods]
    counts = verdicts["verdict"].value_counts()
    tally = [
        f"{counts[verdict]} {'is' if counts[verdict] == 1 else 'are'} {verdict}"
        for verdict in VERDICTS
        if verdict in counts
    ]
    wins = (verdicts["verdict"] == BETTER).groupby(verdicts["method"], sort=False).mean()
    ahead = wins.index[wins == wins.max()]
    if not wins.max():
        beyond = " by more than the margin" * (EQUIVALENT in counts)
        best = f"No operator is shown to beat {baseline}{beyond}."
    elif len(ahead) > MOST_NAMED:
        best = f"{len(ahead)} operators each win {wins.max():.0%} of their comparisons."
    else:
        own = verdicts[verdicts["method"] == ahead[0]]["verdict"]
        won = some_of((own == BETTER).sum(), len(own), "comparison")
        best = f"{listing(ahead)} {'wins' if len(ahead) == 1 else 'win'} most often"
        best += f": in {won}." if len(ahead) == 1 else f": {wins.max():.0%} of the time."
    comparisons = f"{counted(len(verdicts), 'comparison')} with {baseline}"
    if len(counts) == 1:
        return [f"All {comparisons} are {counts.index[0]}.", best]
    return [f"Of {comparisons}, {listing(tally)}.", best]


def of_one(method: str, rows: pd.DataFrame) -> str:
    parts: list[str] = []
    for verdict in VERDICTS:
        if len(tasks := rows.loc[rows["verdict"] == verdict, "task_name"]):
            relation = (
                verdict if parts else f"{_RELATIONS[verdict]} {rows['versus_method'].iloc[0]}"
            )
            parts.append(f"{relation} on {_where(tasks, len(rows))}")
    return f"{method} is {', '.join(parts[:-1])}{', and ' * (len(parts) > 1)}{parts[-1]}."


def _where(tasks: pd.Series, total: int) -> str:
    is_long = len(tasks) > MOST_NAMED or (len(tasks) > 1 and tasks.str.contains(",").any())
    return some_of(len(tasks), total, "task") if is_long else listing(tasks)


def of_scores(study: Summarised) -> list[str]:
    """With no baseline, it names the highest means and claims no more."""
    tops = leaders(study.summary).dropna(subset="score").groupby("task", sort=False)
    if not len(tops):
        return ["Every setting diverged, so there is no score."]
    firsts = [rows[rows["score"] == rows["score"].iloc[0]] for _, rows in tops]
    if len(firsts) > MOST_NAMED:
        wins = pd.concat(firsts)["method"].value_counts()
        most = listing(wins.index[wins == wins.max()])
        return [f"The best mean score on {some_of(wins.max(), len(firsts), 'task')} is by {most}."]
    return [
        f"On {rows['task_name'].iloc[0]}, the best mean score is {interval(rows.iloc[0])}, "
        f"by {listing(rows['method'])}."
        for rows in firsts
    ]


def fairness(
    study: Summarised, tuning: pd.DataFrame, chosen_by: str | None, one_setting: bool
) -> Iterator[str]:
    """`tuning` is of the search that a follow-up goes back to, or else of the study itself."""
    sizes = range_of(tuning["settings"])
    if tuning["settings"].max() == 1:
        yield "Nothing was tuned. Each operator had one setting, and others could change the order."
    elif chosen_by:
        scope = "for all tasks together" if one_setting else "for each task"
        yield (
            f"Each operator tried {sizes} settings on {counted(tuning['seeds'].min(), 'seed')}. "
            f"Those {_CHOSEN_BY[chosen_by]} were chosen {scope}, and then ran on fresh seeds."
        )
    else:
        yield (
            f"Nothing was tuned on separate seeds. Each operator has {sizes} settings here, and "
            "the best of them looks better than it is. A follow-up with best_of corrects that."
        )
    if (tuning.groupby(["task", "learner"])["settings"].nunique() > 1).any():
        counts = tuning.groupby("method", sort=False)["settings"].agg(range_of)
        groups = [f"{n} for {listing(own.index)}" for n, own in counts.groupby(counts, sort=False)]
        yield (
            f"The budgets differ, which favours the operators with more settings: "
            f"{'; '.join(groups)}. The key search gives all the same number."
        )
    training = study.summary.groupby(["task", "learner", "operator"])[
        ["train_episodes", "train_steps"]
    ].max()
    if (training.groupby(["task", "learner"]).nunique(dropna=False) > 1).any(axis=None):
        yield "The operators did not all train for equally long."
    lost = tuning[tuning["diverged"] == tuning["settings"]]
    for method, rows in lost.groupby("method", sort=False):
        where = _where(rows["task_name"], (tuning["method"] == method).sum())
        yield f"{method} diverged at every setting on {where}."


def cautions(verdicts: pd.DataFrame) -> Iterator[str]:
    undecided = verdicts[verdicts["verdict"] == UNDECIDED]
    if len(needed := undecided["seeds_needed"].dropna().astype(int)):
        subject = some_of(len(needed), len(undecided), "undecided comparison")
        yield sentence(
            f"{subject} would need about {range_of(needed)} seeds, if the scores went on as they "
            "began. The key max_seeds sets how many they may get."
        )
    if (verdicts.loc[verdicts["verdict"] != UNDECIDED, "seeds"] < ENOUGH_SEEDS).any():
        yield (
            f"Some verdicts rest on fewer than {ENOUGH_SEEDS} seeds. So few can miss a failure "
            "that strikes one seed in three."
        )
