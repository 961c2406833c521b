"""The constants that the docs' sentences state are those of the code."""

import re
from pkgutil import resolve_name

import pytest

from tests.helpers import ROOT

# By page. A phrase names, in braces, a constant of rso.
# After a slash comes the unit that the page counts in.
STATED = {
    "config/README.md": [
        "unless its study has over {workflow.backlog:LARGE_STUDY} trials",
        "A study with `versus` gets {studies.config:USUAL_SEEDS},",
    ],
    "docs/architecture.md": [
        "has over {workflow.backlog:LARGE_STUDY} trials",
        "takes at most {compiled.cache:MAX_BYTES/1e6} MB",
    ],
    "docs/running.md": [
        "A study of over {workflow.backlog:LARGE_STUDY} trials",
        "Packs then hold {workflow.run:PACKED_ON_A_CLUSTER} trials",
    ],
    "docs/environments.md": [
        "its own bounds and {learners.td.tabular:USUAL_BINS} bins",
        "each of up to {environments.catalog:MAX_COMPILED_DIMENSIONS} dimensions",
        "rso takes up to {environments.vetting:STEPS/0.5} steps",
        "Every combination, up to {environments.spaces:MAX_ACTIONS} |",
        "| No limit | {environments.environment:DEFAULT_MAX_STEPS} steps |",
        "takes at least {environments.probe:SURE_STEPS} steps",
        "answers | {environments.probe:GLANCE.steps} | {environments.probe:GLANCE.seconds} |",
        "| {environments.probe:LOOK_AHEAD.steps} | {environments.probe:LOOK_AHEAD.seconds} |",
        "| {environments.probe:INSPECTION.steps} | {environments.probe:INSPECTION.seconds} |",
    ],
    "docs/judge.md": [
        "the mean of the last {outside.curves:LAST_EPISODES}.",
        "the first {reports.figures.curves:MOST_GIVEN_TASKS} tasks",
    ],
    "docs/learners.md": [
        "An input above {learners.dqn.learner:LARGEST_INPUT} needs",
        "over {learners.soundness:EXPLODED} times past",
        "A trace below {learners.td.multistep:FADED} is dropped",
        "is over {learners.soundness:EXPLODED} times",
        "more than {learners.snapshots:MOST_UNSEEN/0.01}% of the weight",
    ],
    "docs/method.md": [
        "trailing means over {storage.measures:WINDOW} episodes",
        "The first has {statistics.verdicts:FIRST_LOOK/0.2}%",
        "comes from {statistics.aggregate:DRAWS} redraws",
    ],
    "docs/operators.md": ["up to {operators.exact:SWEEPS} times"],
    "docs/results.md": [
        "at most {studies.config:FIGURE_WIDTH} by {reports.figures.style:HEIGHT} inches",
        "at least {reports.figures.style:SMALLEST_TEXT} points",
        "past {reports.figures.curves:MOST_SETTINGS} panels",
        "The first {reports.figures.sensitivity:MOST_TASKS} tasks",
        "Past {reports.analysis.study:ALL_PAIRS_UP_TO} settings, only the best",
        "A table of over {reports.pages.study_tables:MAX_ROWS} rows",
        "for up to {reports.figures.planes:MAX_ROWS} settings",
        "Empty past {statistics.verdicts:MOST_SEEDS}.",
        "its curves have {storage.measures:SHORT_POINTS} points",
    ],
    "docs/verdicts.md": [
        "A study with `versus` gets {studies.config:USUAL_SEEDS} seeds",
        "It is {statistics.comparison:USUAL_MARGIN/0.01}% of",
        "A search tries {studies.config:USUAL_BUDGET} settings",
    ],
}


def number(found):
    name, _, unit = found[1].partition("/")
    value = resolve_name(f"rso.{name}")
    return f"{value / float(unit or 1):,.12g}"


@pytest.mark.parametrize("page", STATED)
def test_a_page_states_the_codes_numbers(page):
    text = " ".join((ROOT / page).read_text().split())
    phrases = [re.sub(r"{(.*?)}", number, phrase) for phrase in STATED[page]]
    assert [phrase for phrase in phrases if phrase not in text] == []
