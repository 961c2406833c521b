"""Questions about RSO's lead: after tuning, at other β and hyperparameters, and on other tasks."""

import numpy as np
import pandas as pd

from rso.papers.extended.answers import (
    RSOS,
    Answer,
    in_steps,
    judge_all,
    on_average,
    verdicts_figure,
    verdicts_table,
)
from rso.papers.outputs import Material
from rso.reports.analysis import tables
from rso.reports.analysis.names import SYMBOLS, describe
from rso.reports.analysis.study import Analysis
from rso.reports.figures import effects
from rso.reports.figures.sensitivity import draw_scores, label_of, scores_along
from rso.reports.pages.model import Finding, Table
from rso.reports.pages.study_answer import how_it_was_tuned, where_it_holds
from rso.reports.pages.wording import interval, interval_in, listing, number
from rso.statistics.comparison import Comparison
from rso.statistics.estimates import weighted_sum

SEARCHED = ["epsilon", "epsilon_decay", "alpha", "alpha_decay", "gamma"]
_BEFORE, _AFTER = "At the replication's defaults", "After tuning"
_CONSTANT = "A constant β, against the lowest"
_RANDOM = "A random β, against a constant of its mean"
# Where a study of sensitivity is not named for its key.
_KEYS = {"schedule": "alpha_schedule", "budget": "train_episodes"}


def tuned(material: Material) -> pd.DataFrame:
    """List each operator's recommended setting, with its tuned score."""
    scores = material.scores("tuned")
    rest = [key for key in scores.keys if key not in ("operator", *SEARCHED)]
    kept = ["operator", *SEARCHED, "score", "ci_low", "ci_high", "trials", "win_share", *rest]
    return scores.reported.filter(kept)


def tuning(material: Material) -> Answer:
    study, paper = material.studies["tuned"], material.published
    after = study.verdicts.assign(panel=_AFTER, label=study.verdicts["method"])

    def at_the_defaults(operator: str) -> Comparison:
        sweep, usual = material.scores("sweep"), paper.defaults[0]
        ours, theirs = (paper.runs(sweep, usual, operator=id) for id in (operator, "bellman"))
        return Comparison(ours, theirs)

    before = judge_all(
        {(_BEFORE, r.method): at_the_defaults(r.operator) for r in after.itertuples()}
    )
    before["operator"] = after["operator"].to_numpy()
    rows = pd.concat([before, after], join="inner").set_index(["panel", "operator"], drop=False)
    sentences = []
    for operator in reversed(RSOS):
        lead, usual = rows.loc[_AFTER, operator], rows.loc[_BEFORE, operator]
        sentences.append(in_steps(lead, f"Once both are tuned, {lead['label']}", "Bellman"))
        sentences.append(in_steps(usual, f"{_BEFORE}, it", "Bellman"))
    scores = study.scores.reported
    best = scores.loc[scores["score"].idxmin()]
    sentences.append(
        f"The best tuned score is {interval_in(best, unit=' steps')}, by {best['method']}. The "
        f"replication's best was {min(row['replication'] for row in paper.tuned):.2f}, and simply "
        f"pushing with the velocity scores {number(material.yardsticks['push with the velocity'])}."
    )
    sentences.append(" ".join(how_it_was_tuned(study)))
    table = Table.of(
        "Each operator's tuned score. results/tuned.csv has the full settings.",
        scores,
        {
            "Operator": lambda row: row["method"],
            "Recommended setting": lambda row: ", ".join(describe(row, SEARCHED)),
            "Tuned score": interval_in,
        },
    )
    question = "How much of RSO's lead is left after fair tuning?"
    caption = "How often each operator beats Bellman, and the steps that it saves on average."
    figure = verdicts_figure(rows.reset_index(drop=True), "Win chance against Bellman")
    return Finding(question, sentences, table, caption), tuned(material), figure


def beta(material: Material) -> Answer:
    """Sweep β's mean, and its spread at a fixed mean."""
    studies = [study.scores for study in material.studies.values()]
    settings = pd.concat(each.summary for each in studies).drop_duplicates("folder")
    runs = {folder: each.runs(folder) for each in studies for folder in each.summary.index}
    constants = settings[settings["beta_sd"] == 0].set_index("beta_mean").sort_index()
    randoms = settings[(settings["beta_sd"] > 0) & settings["beta_mean"].isin(constants.index)]
    lowest = constants.iloc[0]
    pairs = [(_CONSTANT, row, lowest["folder"]) for row in constants.iloc[1:].itertuples()]
    pairs += [(_RANDOM, r, constants.at[r.beta_mean, "folder"]) for r in randoms.itertuples()]
    rows = judge_all(
        {
            (panel, f"β = {row.beta}"): Comparison(runs[row.folder], runs[other])
            for panel, row, other in pairs
        }
    )
    of_random, best = rows[rows["panel"] == _RANDOM], rows[rows["panel"] == _CONSTANT]
    best = best.loc[best["gain"].idxmax()]
    sentences = [
        on_average(of_random, "distribution", "a random β", "a constant of the same mean"),
        in_steps(best, f"The best constant, {best['label']},", f"β = {lowest['beta']}"),
        "A mean above 1 is outside RSO's conditions.",
    ]
    caption = "How often each β wins, and the steps that it saves on average."
    table = verdicts_table(rows, caption, "Comparison", "β")
    finding = Finding("Does a random β beat a constant one?", sentences, table, caption)
    return finding, rows, verdicts_figure(rows, "Win chance")


def sensitivity(material: Material) -> Answer:
    """Vary one hyperparameter at a time."""
    lines, comparisons = [], {}
    for study in material.studies.values():
        lines.append(_along_its_key(study))
        for (key, value), own in lines[-1].groupby(["key", "value"], sort=False):
            folders = own.set_index("operator")["folder"]
            comparison = study.comparison(folders[RSOS[0]], folders["bellman"])
            comparisons[key, value] = comparison
    rows = judge_all({(SYMBOLS.get(k, k), label_of(v)): c for (k, v), c in comparisons.items()})
    sentences = [on_average(rows, "setting", "RSO with a random β", "Bellman")]
    if (
        len(by_bins := {int(n): each for (key, n), each in comparisons.items() if key == "bins"})
        > 1
    ):
        sentences.append(_coarseness(by_bins))
    sentences.append(
        "The time limit caps every score, which squeezes the lead where neither operator learns. "
        "The grids use distinct cells, since aliasing depends on their size. The initial values "
        "use a terminal value of zero, since the goal would otherwise keep its initial value."
    )
    finding = Finding(
        "How sensitive is RSO's lead to each hyperparameter?",
        sentences,
        verdicts_table(rows, "RSO (random β) against Bellman.", "Key", "Value"),
        "Scores with one hyperparameter varied at a time.",
    )
    scores = pd.concat(lines, ignore_index=True)
    return finding, scores.drop(columns="panel"), draw_scores(scores, material.yardsticks)


def _along_its_key(study: Analysis) -> pd.DataFrame:
    knob, summary = study.scores.name.removeprefix("sensitivity_"), study.scores.summary
    if knob == "schedule":  # a decay is a key of its own, but one more schedule here
        summary.loc[summary["alpha_decay"] < 1, "alpha_schedule"] = "exponential"
    return scores_along(study.scores, [_KEYS.get(knob, knob)])


def _coarseness(by_bins: dict[int, Comparison]) -> str:
    """Say how RSO's mean gain changes with each halving of the bins, by a straight-line fit."""
    weights = np.polyfit(-np.log2(list(by_bins)), np.eye(len(by_bins)), 1)[0]
    gains = [comparison.history[-1].gain for comparison in by_bins.values()]
    slope = weighted_sum(list(weights), gains, paired=True).estimate()
    return (
        f"Each halving of the bins, from {max(by_bins)} to {min(by_bins)}, changes its mean lead "
        f"by {interval(slope, ' steps')}."
    )


def environments(material: Material) -> Answer:
    study = material.studies["environments"]
    rows, first = study.verdicts, study.scores.summary.iloc[0]
    rso_first = rows.sort_values("operator", key=lambda ids: ids != RSOS[0], kind="stable")
    sentences = [
        on_average(own, "other environment", f"untuned {method}", "Bellman")
        + f" {where_it_holds(own)}"
        for method, own in rso_first.groupby("method", sort=False)
    ]
    sentences.append(
        f"Every operator has the {first['protocol']} protocol with "
        f"{listing(describe(first, SEARCHED))}. Another setting might rank them differently."
    )
    caption = "How often each operator beats Bellman, and its mean gain."
    named = rows.assign(panel=rows["task_name"], label=rows["method"])
    table = verdicts_table(named, caption, "Environment", "Operator")
    finding = Finding("Does the lead carry over to other environments?", sentences, table, caption)
    return finding, tables.verdicts(study), effects.effects(study)
