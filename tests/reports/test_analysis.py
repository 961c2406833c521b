"""From a study's scores to its verdicts, its tables and the sentences of its page."""

import numpy as np
import pandas as pd
import pytest

from rso.errors import RsoError
from rso.reports.analysis import tables
from rso.reports.analysis.names import display_names, labels
from rso.reports.analysis.study import ALL_PAIRS_UP_TO, Design, StudyFiles
from rso.reports.analysis.summary import keys_table
from rso.reports.figures import curves, sensitivity
from rso.reports.pages import study_answer, study_tables
from rso.spreadsheet import read_table
from rso.statistics.selection import Stage
from rso.storage.measures import curves_of
from rso.studies.points import across_tasks
from tests.helpers import settings
from tests.reports.made_up import plan_of, rules_of, summarised

BOTH = ["MountainCar-v0", "CartPole-v1"]  # lower is better on the first, and higher on the second


@pytest.fixture
def made_up(tmp_path):
    def make(score, options=None, **keys):
        plan = plan_of(studies={"s": {"operator": ["bellman", "rso"], **keys}})
        options = {"design": Design(keys.get("versus"), keys.get("margin"))} | (options or {})
        study = summarised(tmp_path / "s", plan.candidates("s"), score, **options)
        study.plan = plan
        return study

    return make


def rso_by(difference):
    return lambda keys: 150 + difference * (keys["operator"] == "rso")


def chosen(study, among=None, keep=1, by="score"):
    """Give the summary's rows that a follow-up takes, with its chosen.csv."""
    folder = study.scores.directory
    among = among or [[each] for each in study.scores.summary.index]
    tables.write_best(StudyFiles("s", folder, folder), folder / "chosen.csv", keep, by, among)
    return study.scores.summary.loc[read_table(folder / "chosen.csv")["folder"]]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"operator": ["bellman", "rso"]}, ["bellman", "rso"]),
        ({"epsilon": [0.1, 0.1000001]}, ["bellman, ε = 0.1", "bellman, ε = 0.1000001"]),
        (
            {"protocol": ["published", "textbook"]},
            ["bellman, protocol = published", "bellman, protocol = textbook"],
        ),
        (
            {"learner": ["q_learning", "reinforce"], "bins": [5, "5x6"]},
            ["bellman, bins = 5", "bellman, bins = 5x6", "reinforce"],
        ),
    ],
)
def test_labels_name_just_what_differs(keys, expected):
    assert labels(keys_table(settings(**keys))) == expected


def test_names_are_those_that_people_say_unless_they_would_lie():
    def names(given=None, **keys):
        table = display_names(keys_table(settings(**keys)), given or {})
        return (table["method"] + " on " + table["task_name"]).tolist()

    assert names(operator="rso_deterministic") == ["RSO (β = 1) on MountainCar-v0"]
    assert names(operator="rso_deterministic", beta=0.5) == ["rso_deterministic on MountainCar-v0"]
    assert names({"Bellman": "Q", "mountaincar-v0": "a hill"}, reward_noise=[0, 2]) == [
        "Q on a hill, reward noise = 0",
        "Q on a hill, reward noise = 2",
    ]
    assert names(learner=["q_learning", "tile_coding"])[1] == "Bellman with tiles on MountainCar-v0"


@pytest.mark.parametrize(
    ("difference", "words", "sentence"),
    [
        (-20, ["better", "worse"], "better on MountainCar-v0, and worse on CartPole-v1"),
        (20, ["worse", "better"], "better on CartPole-v1, and worse on MountainCar-v0"),
        (0, ["equivalent"] * 2, "equivalent on MountainCar-v0 and CartPole-v1"),
    ],
)
def test_verdicts_follow_each_tasks_direction(made_up, difference, words, sentence):
    study = made_up(rso_by(difference), environment=BOTH, versus="bellman")
    rows = tables.verdicts(study)
    assert rows["verdict"].tolist() == words
    assert rows["difference"].tolist() == pytest.approx([difference] * 2)
    assert rows["difference"].between(rows["ci_low"], rows["ci_high"]).all()
    assert np.sign(rows["win_chance"] - 0.5).tolist() == [-np.sign(difference), np.sign(difference)]
    assert study_answer.answer(study)[0].endswith(f"Task by task, it is {sentence}.")


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        (
            [120],
            "usually beats Bellman. It wins 100% of pairs of runs (93 to 100), and is 30.0 steps "
            "ahead on average.",
        ),
        (
            [200],
            "usually loses to Bellman. It wins 0% of pairs of runs (0 to 7), and is 50.0 steps "
            "behind on average.",
        ),
        ([151], "is equivalent to Bellman. It wins 0% of pairs of runs (0 to 7), and is 1.0 steps"),
        (
            [100, 200],
            "is not shown to differ from Bellman. It wins 50% of pairs of runs (37 to 63), ",
        ),
        (
            [140] * 9 + [200],
            "and is 4.0 steps ahead on average, though that interval includes zero",
        ),
        (
            [145] * 4 + [200],
            "It wins 80% of pairs of runs (68 to 89), but is 6.0 steps behind on average. The win "
            "chance and the mean disagree, so neither side is called better.",
        ),
        ([100] * 59 + [np.nan], "steps ahead on average. 1.7% of its runs diverged."),
    ],
)
def test_the_answer_says_what_a_verdict_means(made_up, scores, words):
    def score(keys):
        return scores[keys["seed"] % len(scores)] if keys["operator"] == "rso" else 150

    study = made_up(score, {"spread": 0}, versus="bellman")
    (answer,) = study_answer.answer(study)
    assert answer.startswith("On MountainCar-v0, RSO ") and words in answer
    assert study_answer.notes(study)[-1] == (
        "With 60 seeds, a failure that strikes up to 5% of runs could have gone unseen."
    )


def test_many_methods_are_counted_and_ranked_only_if_they_met_every_task(made_up):
    def score(keys):
        often = {"bellman": 1, "rso": 1, "sarsa": 1, "advantage": 1.2, "mellowmax": 9}
        gain = {"bellman": 0, "rso": 20, "sarsa": 90, "advantage": 90, "mellowmax": 5}
        return 150 - gain[keys["operator"]] + 99 * (keys["seed"] >= 60 / often[keys["operator"]])

    operators = ["bellman", "rso", "advantage", "mellowmax"]
    variants = [{}, {"environment": "Acrobot-v1", "operator": operators}]
    study = made_up(score, operator=[*operators, "sarsa"], variants=variants, versus="bellman")
    assert study.overall["operator"].tolist() == ["rso", "advantage", "mellowmax", "sarsa"]
    assert study.overall["place"].tolist() == [1, 2, 3, pd.NA]
    count, first = study_answer.answer(study)
    assert count == "Overall, 3 of the 4 methods usually beat Bellman, and 1 usually loses to it."
    assert first.startswith("Over 2 tasks, RSO usually beats Bellman.") and "13.3% ahead" in first
    assert tables.aggregate(study).set_index("operator")["iqm"].isna().idxmax() == "sarsa"


@pytest.mark.parametrize(("margin", "verdict"), [(None, "better"), (30, "equivalent")])
def test_one_comparison_has_one_verdict_everywhere(made_up, margin, verdict):
    study = made_up(rso_by(-20), {"whole": True}, versus="bellman", margin=margin)
    columns = ["verdict", "win_chance", "win_low", "difference", "ci_low"]
    pairs = read_table(study.scores.directory / "comparisons.csv")[columns].iloc[0].tolist()
    assert pairs == pytest.approx(tables.verdicts(study)[columns].iloc[0].tolist())
    assert pairs[0] == verdict
    (_, bellman), _ = study_tables.for_a_paper(study).rows
    assert bellman.style == ("level" if margin else "")


def test_pairs_stay_within_a_task_and_know_which_way_is_better(made_up):
    pairs = tables.comparisons(made_up(rso_by(4), environment=BOTH))
    assert pairs["difference"].tolist() == pytest.approx([-4, -4])
    assert pairs["probability_of_improvement"].tolist() == [1, 0]


def test_a_large_study_is_compared_with_its_best_which_is_not_clearly_ahead_by_luck(made_up):
    random, count = np.random.default_rng(0), ALL_PAIRS_UP_TO + 1
    alphas = [step / count for step in range(1, count + 1)]
    study = made_up(
        lambda _: random.normal(), {"seeds": 20, "spread": 0}, operator="rso", alpha=alphas
    )
    assert study.all_pairs["folder"].tolist() == [study.scores.leaders.index.item()] * (count - 1)
    assert set(study.all_pairs["verdict"]) == {"undecided"}


def test_a_tie_does_not_go_to_the_setting_that_was_typed_first(made_up):
    winners = []
    for order in ([0.1, 0.5], [0.5, 0.1]):
        options = {"spread": 0, "design": Design(stages=[Stage(4)])}
        study = made_up(lambda _: 200, options, operator="rso", alpha=order)
        winners.append(chosen(study)["alpha"].item())
    assert winners[0] == winners[1]
    tie = "On MountainCar-v0, 2 settings of RSO tied, and one was picked at random."
    assert tie in study_answer.notes(study)


def test_adkinss_sensitivity_is_what_one_setting_for_all_tasks_loses(made_up):
    def score(keys):
        if keys["operator"] == "bellman":
            return 100 + 100 * keys["alpha"]
        return 100 + 60 * ((keys["alpha"] == 0.1) == (keys["environment"] == "Acrobot-v1"))

    tasks = ["MountainCar-v0", "Acrobot-v1"]
    design = Design(reference_scores=dict.fromkeys(tasks, (200, 100)))
    study = made_up(score, {"design": design}, environment=tasks, alpha=[0.1, 0.2])
    found = tables.aggregate(study).set_index("method")["adkins_sensitivity"].to_dict()
    assert found == pytest.approx({"Bellman": 0, "RSO": 0.3})


def test_under_a_budget_in_steps_the_area_is_the_curves_mean_height():
    steps = np.resize([10] * 9 + [300], 4000)
    curve = curves_of(steps.astype(float), steps)["steps"]
    assert curve.means.mean() == pytest.approx(np.average(steps, weights=steps), rel=0.01)


def test_each_learner_and_noise_level_is_judged_apart(made_up):
    def score(keys):
        helps = keys["learner"] == "tile_coding" and keys["reward_noise"]
        return rso_by(-20 if helps else 20)(keys)

    keys = {"learner": ["q_learning", "tile_coding"], "reward_noise": [0, 1], "versus": "bellman"}
    assert made_up(score, **keys).verdicts["verdict"].tolist() == [*["worse"] * 3, "better"]


def test_one_diverged_run_is_one_loss_though_its_setting_is_never_chosen(made_up):
    def score(keys):
        return np.nan if (keys["operator"], keys["seed"]) == ("rso", 3) else rso_by(-50)(keys)

    study = made_up(score, versus="bellman")
    assert tables.verdicts(study)[["verdict", "note"]].to_numpy().tolist() == [
        ["better", "1.7% of its runs diverged"]
    ]
    assert chosen(study)["operator"].tolist() == ["bellman"]
    assert tables.aggregate(study)["iqm"].tolist() == pytest.approx([0.75, 0.25], abs=0.02)
    assert study_tables.for_a_paper(study).rows[1][1].mark == "+†"


def test_a_setting_that_could_not_learn_loses_with_a_note(made_up, capsys):
    def score(keys):
        return (
            {"score": np.nan, "could_not_learn": "It saw one state."} if keys["bins"] == 3 else 150
        )

    variants = [{"operator": "bellman"}, {"bins": 3}]
    study = made_up(score, {"whole": True}, operator="rso", variants=variants, versus="bellman")
    assert tables.verdicts(study)[["verdict", "note"]].to_numpy().tolist() == [
        ["worse", "100% of its runs could not learn"]
    ]
    assert study.scores.summary[["diverged", "could_not_learn"]].sum().tolist() == [0, 60]
    note = study_answer.notes(study)[0]
    assert note.startswith("60 trials of 1 setting could not learn") and "It saw one state." in note
    assert capsys.readouterr().err == f"{note}\n"
    with pytest.raises(RsoError, match=r"no trial of this study could learn\. It saw one state"):
        made_up(score, bins=3)


def test_best_follows_the_direction_of_each_task_and_the_measure(made_up):
    def score(keys):
        return {"score": 100 * keys["alpha"], "area": -keys["alpha"]}

    study = made_up(score, operator="rso", environment=BOTH, alpha=[0.1, 0.2])
    assert chosen(study)["alpha"].tolist() == [0.1, 0.2]
    assert chosen(study, by="area")["alpha"].tolist() == [0.2, 0.1]


def test_one_setting_for_all_tasks_is_a_compromise_whatever_their_units(made_up):
    scores = {
        BOTH[0]: {0.1: 100, 0.2: 104, 0.3: 108, 0.4: 112},
        BOTH[1]: {0.1: 0, 0.2: 2000, 0.3: 1000, 0.4: 9000},
    }
    study = made_up(
        lambda k: scores[k["environment"]][k["alpha"]], environment=BOTH, alpha=[0.1, 0.2, 0.3, 0.4]
    )
    shared = [[p.setting.folder for p in own] for own in across_tasks(study.plan.points("s"))]
    rows = chosen(study, shared)
    assert rows["alpha"].tolist() == [0.2] * 4
    assert rows["bins"].nunique() == 2  # each environment keeps its own default


@pytest.mark.parametrize(("difference", "first"), [(-20, "rso"), (20, "bellman")])
def test_the_aggregate_puts_the_better_operator_first(made_up, difference, first):
    study = made_up(rso_by(difference), environment=["MountainCar-v0", "Acrobot-v1"])
    table = tables.aggregate(study)
    assert table["operator"].iloc[0] == first
    assert table["iqm"].tolist() == pytest.approx([0.75, 0.25])
    references = dict.fromkeys(["MountainCar-v0", "acrobot-v1"], (200, 100))
    study.design = Design(reference_scores=references)
    assert tables.normalised(study)["RSO"].mean() == pytest.approx(0.5 - difference / 100)


def test_sensitivity_takes_the_best_of_the_other_keys_and_never_of_the_noise(made_up):
    def score(keys):
        return 100 * keys["alpha"] + 10 * keys["epsilon"] + 1000 * keys["reward_noise"]

    keys = {"operator": "rso", "alpha": [0.1, 0.2], "epsilon": [0.3, 0.1], "reward_noise": [0, 1]}
    rows = sensitivity.sensitivity(made_up(score, **keys))[0].set_index("key")["score"]
    assert rows["alpha"].tolist() == pytest.approx([11, 21, 1011, 1021])
    assert rows["reward_noise"].tolist() == pytest.approx([11, 1011])


@pytest.mark.parametrize(
    ("keys", "chosen_by", "said", "unsaid"),
    [
        ({}, None, "Nothing was tuned.", "unequal"),
        ({"alpha": [0.1, 0.2]}, None, "Nothing was tuned on separate seeds", "unequal"),
        (
            {"alpha": [0.1, 0.2]},
            "area",
            "tries 2 settings of each method on 4 seeds",
            "Nothing was tuned",
        ),
        ({"beta": [0.5, 0.9, 1]}, "score", "1 for Bellman; 3 for RSO", "Nothing was tuned"),
    ],
)
def test_the_page_says_how_fair_the_contest_was(made_up, keys, chosen_by, said, unsaid):
    stages = [Stage(4, 1, chosen_by)] if chosen_by else []
    chosen(study := made_up(rso_by(20), {"design": Design(stages=stages)}, **keys))
    text = " ".join(study_answer.notes(study))
    assert said in text
    assert unsaid not in text


def test_a_large_sweep_shows_every_operator_at_its_best(made_up):
    alphas = [step / 150 for step in range(1, 151)]
    study = made_up(lambda k: 300 - 100 * k["alpha"], {"seeds": 2, "whole": True}, alpha=alphas)
    (axis,) = curves.curves(study)[0].axes
    assert [line.get_label() for line in axis.lines] == ["Bellman", "RSO"]
    rows = study_tables.scores(study).rows
    assert len(rows) == study_tables.MAX_ROWS
    assert {(row[1], row[2]) for row in rows[:2]} == {("Bellman", "α = 1"), ("RSO", "α = 1")}


@pytest.mark.parametrize(
    ("keys", "more"),
    [
        ({}, []),
        ({"environment": BOTH}, ["aggregate"]),
        ({"alpha": [0.1, 0.2]}, ["sensitivity"]),
        ({"reward_noise": [0, 1]}, ["gains", "aggregate", "sensitivity"]),
    ],
)
def test_a_study_gets_only_the_figures_that_concern_it(keys, more):
    plan = plan_of(studies={"s": {"operator": ["bellman", "rso"], "versus": "bellman"} | keys})
    assert rules_of(plan).figures("s") == ["effects", "curves", *more]
