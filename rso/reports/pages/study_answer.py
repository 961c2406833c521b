"""The sentences that open a study's page: what it found, and how fair the contest was."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from rso.keys import text_of
from rso.reports.selection import leaders
from rso.reports.study import Summarised
from rso.reports.tuning import Edge
from rso.reports.verdicts import as_gains, baseline_name
from rso.reports.wording import (
    UNITS,
    counted,
    interval,
    listing,
    range_of,
    sentence,
    some_of,
    standing,
    tally,
)
from rso.statistics.design import Stage
from rso.statistics.verdicts import BETTER, ENOUGH_SEEDS, FEWEST_SEEDS, UNDECIDED, VERDICTS, WORSE

MOST_NAMED = 3  # methods or tasks in a sentence; more are counted
_CHOSEN_BY = {
    "score": "with the best test score",
    "area": "with the best area under the learning curve",
    "greedy_area": "with the best mean over its snapshots",
    "closeness": "that came closest to the original paper's scores",
}


def opening(study: Summarised, verdicts: pd.DataFrame, overall: pd.DataFrame) -> list[str]:
    """Give the answer. On a single task, the best score is worth saying beside the verdicts."""
    if verdicts.empty:
        return of_scores(study)
    if verdicts["task"].nunique() == 1:
        return of_verdicts(verdicts, overall) + of_scores(study)
    return of_verdicts(verdicts, overall)


def of_verdicts(verdicts: pd.DataFrame, overall: pd.DataFrame) -> list[str]:
    """Word each method's verdict where they are few, and otherwise the first one's and a count."""
    found = []
    for row in overall.head(1 if len(overall) > MOST_NAMED else None).to_dict("records"):
        own = verdicts[verdicts["method"] == row["method"]]
        found += [of_one(own)] if len(own) == 1 else [of_all(row), where_it_holds(own)]
    if len(overall) > MOST_NAMED:
        found.insert(0, how_many_win(overall, "method"))
    return found


def how_many_win(overall: pd.DataFrame, noun: str) -> str:
    wins, losses = ((overall["verdict"] == verdict).sum() for verdict in (BETTER, WORSE))
    if not wins + losses:
        return f"Overall, no {noun} is shown to beat {baseline_name(overall)}, or to trail it."
    return (
        f"Overall, {some_of(wins, len(overall), noun)} {'beats' if wins < 2 else 'beat'} "
        f"{baseline_name(overall)}, and {losses or 'none'} "
        f"{'trails' if losses < 2 else 'trail'} it."
    )


def of_one(verdict: pd.DataFrame) -> str:
    (row,) = as_gains(verdict).to_dict("records")
    found = standing(row, row["versus_method"], UNITS[row["scored_by"]])
    return f"On {row['task_name']}, {row['method']} {found}."


def of_all(overall: dict) -> str:
    over = counted(overall["tasks"], "task")
    if overall["comparisons"] > overall["tasks"]:
        over = counted(overall["comparisons"], "comparison")
    found = standing(overall, overall["versus_method"], "%", "gain_percent")
    return f"On average over {over}, {overall['method']} {found}."


def where_it_holds(rows: pd.DataFrame) -> str:
    """Word one method's verdicts, task by task."""
    if rows["task"].duplicated().any():
        return tally(rows["verdict"], "comparison")
    groups = ((each, rows.loc[rows["verdict"] == each, "task_name"]) for each in VERDICTS)
    *first, last = [f"{word} on {_where(tasks, len(rows))}" for word, tasks in groups if len(tasks)]
    return f"It is {', '.join(first)}, and {last}." if first else f"It is {last}."


def _where(tasks: Sequence[str], total: int) -> str:
    is_long = len(tasks) > MOST_NAMED or (len(tasks) > 1 and any("," in name for name in tasks))
    return some_of(len(tasks), total, "task") if is_long else listing(tasks)


def of_scores(study: Summarised) -> list[str]:
    """Name the highest means, and claim no more."""
    tops = leaders(study.judged_summary).dropna(subset="score").groupby("task", sort=False)
    if not len(tops):
        return ["Every setting diverged, so there is no score."]
    kind = "tuned" if study.is_tuned else "mean"
    firsts = [rows[rows["score"] == rows["score"].iloc[0]] for _, rows in tops]
    if len(firsts) > MOST_NAMED:
        wins = pd.concat(firsts)["method"].value_counts()
        most, where = (
            listing(wins.index[wins == wins.max()]),
            some_of(wins.max(), len(tops), "task"),
        )
        return [f"The best {kind} score on {where} is by {most}."]
    return [
        f"On {rows['task_name'].iloc[0]}, the best {kind} score is {interval(rows.iloc[0])}, "
        f"by {listing(rows['method'])}."
        for rows in firsts
    ]


def how_it_was_tuned(
    study: Summarised, tuning: pd.DataFrame, stages: Sequence[Stage], one_setting: bool
) -> Iterator[str]:
    """Word the search that a follow-up goes back to, or else the study's own grid."""
    sizes = range_of(tuning["settings"])
    if tuning["settings"].max() == 1:
        yield "Nothing was tuned. Each method had one setting, and others could change the order."
        return
    if not stages:
        yield (
            f"Nothing was tuned on separate seeds. Each method has {sizes} settings here, and "
            "the best of them looks better than it is. A follow-up with best_of corrects that."
        )
        return
    first, scope = stages[0], "for all tasks together" if one_setting else "for each task"
    yield f"The search tries {sizes} settings of each method on {counted(first.seeds, 'seed')}."
    for stage, following in zip(stages, [*stages[1:], None], strict=True):
        kept = "the one" if stage.keep == 1 else f"the {stage.keep}"
        then = f", and runs that on {counted(following.seeds, 'more seed')}" if following else ""
        yield f"It keeps {kept} {_CHOSEN_BY[stage.by]}, {scope}{then}."
    if not study.is_tuned:
        yield "The scores here are from fresh seeds."
        return
    yield (
        f"That search was replayed many times on parts of {range_of(study.summary['trials'])} "
        "seeds, and each winner was scored on the rest. The mean is the tuned score, which the "
        "verdicts are about. So their intervals hold the luck of the search too."
    )
    asked = sum(stage.seeds for stage in stages[: [each.keep for each in stages].index(1) + 1])
    if (used := study.summary["replayed_on"].min()) < asked:
        yield (
            f"So few seeds leave room for a search on only {counted(used, 'seed')}. "
            f"To replay it at full size, give at least {2 * asked}."
        )


def unfairness(study: Summarised, tuning: pd.DataFrame) -> Iterator[str]:
    """Say what one method was given that another was not."""
    if (tuning.groupby(["task", "learner"], dropna=False)["settings"].nunique() > 1).any():
        counts = tuning.groupby("method", sort=False)["settings"].agg(range_of)
        groups = [f"{n} for {listing(own.index)}" for n, own in counts.groupby(counts, sort=False)]
        yield (
            f"The grids are unequal, which favours the methods with more settings: "
            f"{'; '.join(groups)}. Give all the same number, as the key search does."
        )
    budgets = study.summary.filter(["task", "learner", "method", "train_episodes", "train_steps"])
    longest = budgets.groupby(["task", "learner", "method"]).max()
    if (longest.groupby(["task", "learner"]).nunique(dropna=False) > 1).any(axis=None):
        yield "The methods did not all train for equally long."
    lost = tuning[tuning["diverged"] == tuning["settings"]]
    for method, rows in lost.groupby("method", sort=False):
        where = _where(list(rows["task_name"]), (tuning["method"] == method).sum())
        yield f"{method} diverged at every setting of the search on {where}."


def ties(chosen: pd.DataFrame) -> Iterator[str]:
    tied = chosen[chosen["tied"] > 1].drop_duplicates(["method", "task_name"])
    for (method, count), rows in tied.groupby(["method", "tied"], sort=False):
        where = _where(list(rows["task_name"]), chosen["task_name"].nunique())
        yield f"On {where}, {count} settings of {method} tied, and the one shown was drawn by lot."


def at_the_edge(edges: Iterable[Edge]) -> list[str]:
    """Word each key whose grid should be widened, with the winners that lie at its edge."""
    winners: dict[tuple[str, float, str], dict[str, list[str]]] = defaultdict(dict)
    for method, task, key, value, side in edges:
        winners[key, value, side].setdefault(method, []).append(task)
    return [
        f"Widen {key} {'below' if side == 'lowest' else 'above'} {text_of(value)}. That is the "
        f"{side} value tried, and it wins for "
        + "; for ".join(f"{method} on {listing(tasks)}" for method, tasks in methods.items())
        + "."
        for (key, value, side), methods in sorted(winners.items())
    ]


def cautions(verdicts: pd.DataFrame) -> Iterator[str]:
    undecided = verdicts[verdicts["verdict"] == UNDECIDED]
    if len(needed := undecided["seeds_needed"].dropna().astype(int)):
        subject = some_of(len(needed), len(undecided), "undecided comparison")
        yield sentence(
            f"{subject} would need about {range_of(needed)} seeds, if the scores went on as they "
            "began."
        )
    if (verdicts["seeds"] < FEWEST_SEEDS).any():
        yield f"Fewer than {FEWEST_SEEDS} seeds decide nothing."
    elif (verdicts["seeds"] < ENOUGH_SEEDS).any():
        yield (
            f"Below {ENOUGH_SEEDS} seeds, an interval also allows for failures that no seed has "
            "met, which can make it much wider."
        )
