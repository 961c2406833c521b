"""The sentences that open a study's page: what it found, and how fair the contest was."""

from collections.abc import Iterator, Sequence

import pandas as pd

from rso.keys import text_of
from rso.reports.analysis import tables
from rso.reports.analysis.names import symbol_of
from rso.reports.analysis.scores import Scores
from rso.reports.analysis.searches import Searches
from rso.reports.analysis.study import Analysis
from rso.reports.analysis.summary import cautions
from rso.reports.pages.wording import (
    MEASURES,
    UNITS,
    counted,
    first_few,
    interval_in,
    listing,
    range_of,
    some_of,
    tally,
    unseen_failures,
    verdict_in_words,
)
from rso.spreadsheet import read_table
from rso.statistics.verdicts import BETTER, UNDECIDED, VERDICTS, WORSE
from rso.tuning.sampling import ROUND

MOST_NAMED = 3  # methods or tasks in a sentence; more are counted
_CHOSEN_BY = MEASURES | {"closeness": "closeness to the original paper's scores"}


def answer(study: Analysis) -> list[str]:
    """Return a paragraph for each method where they are few, or else a count and the best one's.

    They are against the first baseline.
    """
    if not study.design.versus:
        return [best_scores(study.scores)]
    verdicts, failure = study.main_verdicts, study.tried.failure
    overall = study.overall[study.overall["versus"] == study.design.baselines[0]]
    if len(rivals := overall[~overall["operator"].isin(study.design.baselines)]):
        overall = rivals
    by = "" if study.scores.measure == "score" else f" and by {MEASURES[study.scores.measure]}"
    is_long = len(overall) > MOST_NAMED
    found = [how_many_win(overall, "method", baseline_name(verdicts))] if is_long else []
    for row in overall.head(1 if is_long else None).itertuples():
        rows = verdicts[verdicts["method"] == row.method]
        if len(rows) == 1:
            (one,) = rows.itertuples()
            ours, unit = f"On {one.task_name}{by}, {one.method}", UNITS[one.scored_by]
            found.append(verdict_in_words(one.judgement, ours, one.versus_method, unit, failure))
        else:
            is_by_task = row.tasks == row.comparisons and not study.design.budgets
            over = counted(row.comparisons, "task" if is_by_task else "comparison")
            ours = f"Over {over}{by}, {row.method}"
            words = verdict_in_words(row.judgement, ours, row.versus_method, "%", failure)
            holds = where_it_holds(rows) if is_by_task else tally(rows["verdict"], "comparison")
            found.append(f"{words} {holds}")
    return [*found, *study.scores.caveats]


def baseline_name(verdicts: pd.DataFrame) -> str:
    """Name the baseline of some verdicts, without its learner where there are several."""
    names = verdicts["versus_method"]
    return names.iloc[0] if names.nunique() == 1 else listing(verdicts["versus_name"].unique())


def how_many_win(overall: pd.DataFrame, noun: str, baseline: str) -> str:
    wins, losses = ((overall["verdict"] == verdict).sum() for verdict in (BETTER, WORSE))
    if not wins + losses:
        return f"Overall, no {noun} is shown to beat {baseline}, or to lose to it."
    return (
        f"Overall, {some_of(wins, len(overall), noun)} usually {'beats' if wins < 2 else 'beat'} "
        f"{baseline}, and {losses or 'none'} usually {'loses' if losses < 2 else 'lose'} to it."
    )


def where_it_holds(rows: pd.DataFrame) -> str:
    """Word one method's verdicts, task by task."""
    groups = ((each, rows.loc[rows["verdict"] == each, "task_name"]) for each in VERDICTS)
    *first, last = [f"{word} on {_where(tasks, len(rows))}" for word, tasks in groups if len(tasks)]
    return f"Task by task, it is {', '.join([*first, 'and ' + last]) if first else last}."


def _where(tasks: Sequence[str], total: int) -> str:
    is_long = len(tasks) > MOST_NAMED or (len(tasks) > 1 and any("," in name for name in tasks))
    return some_of(len(tasks), total, "task") if is_long else listing(tasks)


def best_scores(scores: Scores) -> str:
    """Name the highest means, and claim no more."""
    rows = scores.leaders.dropna(subset="score")
    if rows.empty:
        return f"Every setting {scores.failure}, so there is no score."
    gains = rows["score"].where(rows["better"] == "higher", -rows["score"])
    tops = rows[gains == gains.groupby(rows["task"]).transform("max")]
    if (tasks := tops["task"].nunique()) > MOST_NAMED:
        wins = tops["method"].value_counts()
        most = listing(wins.index[wins == wins.max()])
        return f"The best mean score on {some_of(wins.max(), tasks, 'task')} is by {most}."
    return " ".join(
        f"On {own['task_name'].iloc[0]}, the best mean score is {interval_in(own.iloc[0])}, "
        f"by {listing(own['method'])}."
        for _, own in tops.groupby("task", sort=False)
    )


def notes(study: Analysis) -> list[str]:
    """Say how the methods were tuned, and what to bear in mind."""
    return [sentence for paragraph in notes_by_subject(study) for sentence in paragraph]


def notes_by_subject(study: Analysis) -> list[list[str]]:
    behind = study.tried if study.scores.tuned_runs else study.scores
    on_tuning = [*how_it_was_tuned(study), *unfairness(study)]
    on_tuning += _ties(study) if study.design.stages and not study.searches else []
    on_seeds: list[str] = []
    if study.design.versus:
        on_seeds += _what_overall_verdicts_need(study.overall.drop_duplicates("method"))
        on_seeds += _what_more_seeds_would_do(study.verdicts, bool(study.searches))
    found = [list(cautions(behind.summary)), on_tuning, list(_advice_on_tuning(study)), on_seeds]
    return [paragraph for paragraph in found if paragraph]


def how_it_was_tuned(study: Analysis) -> Iterator[str]:
    """Word the search that chose the study's settings, or else its own grid."""
    sizes, stages, summary = (
        tables.effort(study)["settings"],
        study.design.stages,
        study.scores.summary,
    )
    if sizes.max() == 1:
        yield "Nothing was tuned. Each method had one setting, and others could change the order."
        return
    if not stages:
        yield (
            f"Nothing was tuned on separate seeds. Each method has {range_of(sizes)} settings "
            "here, and the best of them looks better than it is. The key tune corrects that."
        )
        return
    if "tune" in summary:
        budgets = " or ".join(f"{budget:,}" for budget in sorted(summary["tune"].unique()))
        yield f"A search tries {budgets} settings from ranges, once each, in rounds of {ROUND}."
    else:
        seeds = counted(stages[0].seeds, "seed")
        yield f"The search tries {range_of(sizes)} settings of each method on {seeds}."
    for stage, following in zip(stages, [*stages[1:], None], strict=True):
        kept = "the best" if stage.keep == 1 else f"the best {stage.keep}"
        scope = "For all tasks together" if stage.one_setting else "For each task"
        scope = "For all tasks but the held-out ones" if any(summary.get("held_out", ())) else scope
        then = f", for {counted(following.seeds, 'more seed')}" if following else ""
        yield f"{scope}, it keeps {kept} by {_CHOSEN_BY[stage.by]}{then}."
    if study.searches:
        fresh = counted((summary["trials"] // summary["searches"]).min(), "fresh seed")
        yield (
            f"Each method was tuned from scratch {range_of(summary['searches'])} times, and each "
            f"winner ran on {fresh}. The verdicts and the tuned scores are about those runs, so "
            "their intervals include the randomness of the search."
        )
    elif study.scores.tuned_runs:
        yield from _how_it_was_replayed(study.scores, stages[0].seeds)
    else:
        yield "The scores here are from fresh seeds."


def _how_it_was_replayed(scores: Scores, asked: int) -> Iterator[str]:
    if max(counts := [runs.groups for runs in scores.tuned_runs.values()]) < 3:
        return  # there was nothing to replay, as the answer says
    seeds = range_of(counts)
    yield (
        f"That search was replayed many times on parts of {seeds} seeds, and each winner was "
        "scored on the rest. The verdicts and the tuned scores are about those runs, so their "
        "intervals include the randomness of the search."
    )
    if (used := scores.summary["replayed_on"].min()) < asked:
        yield (
            f"So few seeds leave room for a search on only {counted(used, 'seed')}. "
            f"To replay it at full size, give at least {2 * asked}."
        )


def _advice_on_tuning(study: Analysis) -> Iterator[str]:
    """Say in a line each where tuning has not levelled off, and where winners meet a bound."""
    every = study.fullest_searches
    if rising := [_whose(each) for each in every if each.is_still_improving()]:
        yield (
            f"Tuning has not levelled off for {first_few(rising)}: the last round still beat the "
            "one before. A larger tune could change the verdict."
        )
    piles = {
        (_whose(each), pile.key, pile.bound): (
            f"{symbol_of(pile.key)} = {text_of(pile.bound)} for {_whose(each)} "
            f"({pile.winners} of {each.row['searches']})"
        )
        for each in every
        for pile in each.piles()
    }
    if piles:
        yield (
            f"The winners pile up at a bound that could move: {first_few(list(piles.values()))}. "
            "A better setting may lie beyond it."
        )


def _whose(searches: Searches) -> str:
    row, runs = searches.row, searches.runs
    tasks = runs["environment"].unique() if runs["tuned_on"].nunique() > 1 else [row["task_name"]]
    return f"{row['method']} on {listing(tasks)}"


def unfairness(study: Analysis) -> Iterator[str]:
    """Say what one method was given that another was not."""
    effort = tables.effort(study)
    if (effort.groupby(["task", "learner"])["settings"].nunique() > 1).any():
        counts = effort.groupby("method", sort=False)["settings"].agg(range_of)
        groups = [f"{n} for {listing(own.index)}" for n, own in counts.groupby(counts, sort=False)]
        yield (
            f"The grids are unequal, which favours the methods with more settings: "
            f"{'; '.join(groups)}. Give each the same number of settings."
        )
    contest = ["task", "learner"]
    budgets = study.scores.summary.filter([*contest, "method", "train_episodes", "train_steps"])
    longest = budgets.groupby([*contest, "method"]).max()
    if (longest.groupby(contest).nunique(dropna=False) > 1).any(axis=None):
        yield "The methods did not all train for equally long."
    lost = effort[(effort["diverged"] == effort["settings"]) & (effort["settings"] > 1)]
    for method, rows in lost.groupby("method", sort=False):
        where = _where(list(rows["task_name"]), (effort["method"] == method).sum())
        yield f"On {where}, every setting of {method} had runs that {study.tried.failure}."


def _ties(study: Analysis) -> Iterator[str]:
    scores = study.scores
    chosen = scores.summary if scores.tuned_runs else read_table(scores.directory / "chosen.csv")
    tied = chosen.reindex(columns=["method", "tied", "task_name"]).query("tied > 1")
    for (method, count), rows in tied.drop_duplicates().groupby(["method", "tied"], sort=False):
        where = _where(list(rows["task_name"]), scores.summary["task"].nunique())
        yield f"On {where}, {count} settings of {method} tied, and one was picked at random."


def _what_overall_verdicts_need(overall: pd.DataFrame) -> Iterator[str]:
    rows = overall[overall["comparisons"] > 1].dropna(subset="seeds_needed")
    for row in rows.nsmallest(MOST_NAMED, "seeds_needed").itertuples():
        more = counted(row.seeds_needed - row.seeds, "more seed")
        yield f"About {more} on each task would decide {row.method} overall."


def _what_more_seeds_would_do(verdicts: pd.DataFrame, are_searches: bool) -> Iterator[str]:
    needed = verdicts.loc[verdicts["verdict"] == UNDECIDED, "seeds_needed"].sort_values()
    if len(needed) and pd.notna(middle := needed.iloc[(len(needed) - 1) // 2]):
        which = f"half of the {len(needed)} undecided comparisons"
        yield (
            f"If the scores went on as they began, about {middle:,} seeds would decide "
            f"{which if len(needed) > 1 else 'the undecided comparison'}."
        )
    if any(len({side.groups for side in each.sides}) > 1 for each in verdicts["comparison"]):
        yield "The methods have unequal numbers of runs. The column of seeds gives the smaller."
    yield unseen_failures(min(each.evidence.groups for each in verdicts["judgement"]), are_searches)
