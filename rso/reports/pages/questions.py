"""A reviewer's questions, each asked by one key, and the brief that holds a study's answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import pandas as pd

from rso.reports.analysis.study import Analysis, overall_of
from rso.reports.pages import study_answer
from rso.reports.pages.model import Section, Text
from rso.reports.pages.study_answer import MOST_NAMED, baseline_name
from rso.reports.pages.wording import (
    MEASURES,
    chance,
    in_a_word,
    listing,
    range_of,
    sentence,
)
from rso.statistics.verdicts import BETTER, EQUIVALENT, UNDECIDED, WORSE

_OUTCOMES = {
    BETTER: "usually wins",
    WORSE: "usually loses",
    EQUIVALENT: "is equivalent",
    UNDECIDED: "is not shown to differ",
}

Slices = Mapping[str, pd.DataFrame]  # some of one method's verdicts, by the words that name them


def questions(study: Analysis) -> list[tuple[str, str]]:
    """Return each question that the study asks, with its answer for the leading methods."""
    if not study.design.baselines:
        return []
    rivals = study.overall[~study.overall["operator"].isin(study.design.baselines)]
    methods = (rivals if len(rivals) else study.overall)["method"].unique()[:MOST_NAMED]
    found = []
    for question, slices_of in _QUESTIONS.items():
        answers = [_answer(question, method, slices_of(study, method)) for method in methods]
        if text := " ".join(filter(None, answers)):
            found.append((question, text))
    return found


def _answer(question: str, method: str, slices: Slices) -> str:
    """Word each slice's verdict, as in `With 16 runs in a search, it usually wins`."""
    clauses: list[str] = []
    verdicts = []
    for words, rows in slices.items():
        found = overall_of(rows) if len(rows) > 1 else rows["judgement"].iloc[0]
        subject, wins = ("it", "") if clauses else (method, "a win chance of ")
        clauses.append(
            f"{words}{subject} {_OUTCOMES[found.verdict]}, with {wins}{chance(found.chance)}"
        )
        verdicts.append(found.verdict)
    if not clauses:
        return ""
    # The answer is yes only if every slice is better, and no if any is shown not to be.
    weakest = max(verdicts, key=lambda verdict: {BETTER: 0, UNDECIDED: 1}.get(verdict, 2))
    word = "" if question == _FASTER else f"{in_a_word(weakest)}. "
    return word + sentence(f"{'; '.join(clauses)}.")


def _main(study: Analysis, method: str) -> pd.DataFrame:
    """Return a method's verdicts against the first baseline, beside their rows' keys."""
    rows = study.main_verdicts[study.main_verdicts["method"] == method]
    summary = study.scores.summary
    return rows.join(summary[summary.columns.difference(rows.columns)])


def _baselines(study: Analysis, method: str) -> Slices:
    rows = study.verdicts[study.verdicts["method"] == method]
    slices = {
        f"against {baseline_name(own)}, ": own for _, own in rows.groupby("versus", sort=False)
    }
    return slices if len(slices) > 1 else {}


def _measures(study: Analysis, method: str) -> Slices:
    if study.scores.measure == "score":
        return {}
    both = study, study.judged_by("score")
    return {f"by {MEASURES[each.scores.measure]}, ": _main(each, method) for each in both}


def _held_out(study: Analysis, method: str) -> Slices:
    rows = _main(study, method)
    if "held_out" not in rows or (rows := rows[rows["held_out"]]).empty:
        return {}
    return {f"held out on {listing(rows['environment_name'].unique())}, ": rows}


def _search_budgets(study: Analysis, method: str) -> Slices:
    if "tune" not in study.design.budgets:
        return {}
    return {
        f"with {n:,} runs in a search, ": own for n, own in _main(study, method).groupby("tune")
    }


def _training_budgets(study: Analysis, method: str) -> Slices:
    """Group the tasks' shortest trainings, their next shortest, and so on."""
    rows, slices = _main(study, method), {}
    for unit in ("episodes", "steps"):
        if (key := f"train_{unit}") in study.design.budgets:
            lengths = rows.groupby(["environment", "learner"])[key]
            places = lengths.rank(method="dense").where(lengths.transform("nunique") > 1)
            for _, own in rows.groupby(places):
                slices[f"after {range_of(own[key].astype(int))} {unit}, "] = own
    return slices


_FASTER = "Does it learn faster, or only end higher?"
_QUESTIONS: dict[str, Callable[[Analysis, str], Slices]] = {
    "Does it beat the strongest baseline too?": _baselines,
    _FASTER: _measures,
    "Does one setting carry over to a task that it was not tuned on?": _held_out,
    "Does the gain survive more tuning, or less?": _search_budgets,
    "Does it survive longer training?": _training_budgets,
}


@dataclass
class Brief:
    answer: list[str]  # its paragraphs
    notes: list[str]


def brief(study: Analysis) -> tuple[Brief, Section]:
    blocks = [Text(words) for words in study_answer.answer(study)]
    blocks += [Text(words, lead=question) for question, words in questions(study)]
    paragraphs = [f"{each.lead} {each.text}".strip() for each in blocks]
    return Brief(paragraphs, study_answer.notes(study)), Section("", blocks)
