"""The limits and constants that the docs state are those of the code."""

import json
import re
from pkgutil import resolve_name

import pytest

from tests.helpers import ROOT

# By page. A phrase names, in braces, a constant of rso or the key whose highest value it states.
# After a slash comes the unit that the page counts in.
STATED = {
    "config/README.md": [
        "unless its study has over {workflow.backlog:LARGE_STUDY} trials",
        "A study with `versus` gets {studies.config:USUAL_SEEDS},",
        "| Trials in one study | {keys:MAX_TRIALS} |",
        "with its anchors spelt out | {studies.reading:MAX_VALUES} |",
        "| {learners.grid:MAX_ENTRIES}, and {learners.td.tabular:MAX_ALIASED_CELLS} cells if",
        "| {environments.environment:MAX_DIMENSIONS}, "
        "or {environments.catalog:MAX_COMPILED_DIMENSIONS} in a compiled",
        "`max_steps` | {max_steps} each |",
        "`max_steps` | {train_episodes} each |",
        "| {train_steps}, in at most {learners.trials:MAX_EPISODES} episodes |",
        "their combinations | {environments.spaces:MAX_ACTIONS} |",
        "a declared table | {environments.table:MAX_OUTCOMES} |",
        "| `tilings` | {tilings} |",
        "| `maxmin` | {maxmin} |",
        "| `n_step`, `snapshots` | {n_step} each |",
        "| `n_step`, `snapshots` | {snapshots} each |",
        "give to rso | {spreadsheet:MAX_BYTES/1e6} MB |",
    ],
    "docs/architecture.md": [
        "has over {workflow.backlog:LARGE_STUDY} trials",
        "takes at most {compiled.cache:MAX_BYTES/1e6} MB",
    ],
    "docs/cluster.md": [
        "A study of over {workflow.backlog:LARGE_STUDY} trials",
        "Packs then hold {workflow.run:PACKED_ON_A_CLUSTER} trials",
    ],
    "docs/dqn.md": [
        "An input above {learners.dqn.learner:LARGEST_INPUT} needs",
        "over {learners.soundness:EXPLODED} times past",
        "| Hidden layers | {learners.dqn.learner:MAX_LAYERS} |",
        "16 units | {learners.dqn.learner:MAX_WEIGHTS/1e6} million |",
        "| `batch_size` | {batch_size} |",
        "of an update | {learners.dqn.learner:MAX_WORK/1e9} billion |",
        "each dimension. | {learners.dqn.learner:MAX_BUFFER_BYTES/1e9} GB |",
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
        "up to {outside.files:MAX_ROWS} rows in {outside.files:MAX_FILES} files",
        "up to {studies.contests:MAX_COMPARISONS} verdicts",
        "the mean of the last {outside.curves:LAST_EPISODES}.",
        "the first {reports.figures.curves:MOST_GIVEN_TASKS} tasks",
    ],
    "docs/learners.md": [
        "up to {learners.grid:MAX_ENTRIES/1e6} million weights",
        "There may be up to {maxmin},",
        "A trace below {learners.td.multistep:FADED} is dropped",
        "up to {learners.learner:MAX_SNAPSHOT_BYTES/1e9} GB",
        "is over {learners.soundness:EXPLODED} times",
        "more than {learners.snapshots:MOST_UNSEEN/0.01}% of the weight",
    ],
    "docs/method.md": [
        "trailing means over {storage.measures:WINDOW} episodes",
        "The first has {statistics.verdicts:FIRST_LOOK/0.2}%",
        "comes from {statistics.aggregate:DRAWS} redraws",
    ],
    "docs/operators.md": ["up to {operators.exact:SWEEPS} times"],
    "docs/paper.md": [
        "at most {studies.config:FIGURE_WIDTH} by {reports.figures.style:HEIGHT} inches",
        "at least {reports.figures.style:SMALLEST_TEXT} points",
        "past {reports.figures.curves:MOST_SETTINGS} panels",
        "The first {reports.figures.sensitivity:MOST_TASKS} tasks",
    ],
    "docs/results.md": [
        "for up to {reports.figures.planes:MAX_ROWS} settings",
        "Empty past {statistics.verdicts:MOST_SEEDS}.",
        "its curves have {storage.measures:SHORT_POINTS} points",
    ],
    "docs/verdicts.md": [
        "| `seeds` | {studies.config:USUAL_SEEDS} |",
        "| `margin` | {statistics.comparison:USUAL_MARGIN/0.01}% of",
        "can choose from | {keys:MAX_TRIALS} |",
        "| Comparisons with `versus` | {studies.contests:MAX_COMPARISONS} |",
        "`comparisons.csv` | {reports.analysis.study:ALL_PAIRS_UP_TO} |",
        "on the page | {reports.pages.study_tables:MAX_ROWS} |",
    ],
}


def highest(key):
    schema = json.loads((ROOT / "workflow/schemas/config.schema.json").read_text())
    about = json.dumps(schema["$defs"]["Study"]["properties"][key])
    return min(map(int, re.findall(r'"(?:maximum|le)": (\d+)', about)))


def number(found):
    name, _, unit = found[1].partition("/")
    value = resolve_name(f"rso.{name}") if ":" in name else highest(name)
    return f"{value / float(unit or 1):,.12g}"


@pytest.mark.parametrize("page", STATED)
def test_a_page_states_the_codes_numbers(page):
    text = " ".join((ROOT / page).read_text().split())
    phrases = [re.sub(r"{(.*?)}", number, phrase) for phrase in STATED[page]]
    assert [phrase for phrase in phrases if phrase not in text] == []
