import numpy as np
import pandas as pd
import pytest

from rso.reports import (
    aggregate,
    curves,
    effects,
    latex,
    selection,
    sensitivity,
    tuning,
    verdicts,
)
from rso.reports.labels import labels
from rso.reports.names import name_columns
from rso.reports.pages import study_answer, study_page, study_tables
from rso.reports.study import read_table
from rso.reports.summary import keys_table
from rso.statistics.design import Stage
from rso.storage.measures import curves_of
from rso.studies.search import across_tasks
from tests.helpers import settings
from tests.reports.made_up import plan_of, summarised

BOTH = ["MountainCar-v0", "CartPole-v1"]  # lower is better on the first, and higher on the second


@pytest.fixture
def made_up(tmp_path):
    def make(score, options=None, **keys):
        plan = plan_of(studies={"s": {"operator": ["bellman", "rso"], **keys}})
        study = summarised(tmp_path / "s", plan.candidates("s"), score, **options or {})
        study.plan = plan
        if "versus" in keys:
            judged = verdicts.judged(study, plan.pairs("s"), verdicts.Criteria([60]))
            study.verdicts, study.overall = judged
        return study

    return make


def rso_by(difference):
    return lambda keys: 150 + difference * (keys["operator"] == "rso")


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
        table = name_columns(keys_table(settings(**keys)), given or {})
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
    assert study.verdicts["verdict"].tolist() == words
    assert study.verdicts["difference"].tolist() == pytest.approx([difference] * 2)
    assert study_answer.of_verdicts(study.verdicts, study.overall)[1] == f"It is {sentence}."
    drawn = effects.of_verdicts(study, study.verdicts)
    assert drawn["gain"].tolist() == pytest.approx([-difference, difference])
    assert (drawn["ci_low"] <= drawn["gain"]).all()


@pytest.mark.parametrize(
    ("difference", "spread", "words"),
    [
        (-30, 1, "beats Bellman by 20.0% ("),
        (50, 1, "trails Bellman by 25.0% ("),
        (1, 1, "is equivalent to Bellman, with a gain of −0.66% ("),
        (0, 500, "is not shown to differ from Bellman: it may gain up to"),
    ],
)
def test_the_answer_has_the_overall_verdict_and_its_size(made_up, difference, spread, words):
    tasks = {"environment": ["MountainCar-v0", "Acrobot-v1"], "versus": "bellman"}
    study = made_up(rso_by(difference), {"spread": spread}, **tasks)
    answer = study_answer.of_verdicts(study.verdicts, study.overall)[0]
    assert answer.startswith(f"On average over 2 tasks, RSO {words}")


def test_many_methods_are_counted_and_ranked_only_if_they_met_every_task(made_up):
    gains = {"bellman": 0, "rso": 20, "sarsa": 90, "advantage": 30, "mellowmax": -20}
    variants = [{}, {"environment": "Acrobot-v1", "operator": list(gains.keys() - {"sarsa"})}]
    keys = {"operator": list(gains), "variants": variants, "versus": "bellman"}
    study = made_up(lambda keys: 150 - gains[keys["operator"]], **keys)
    assert study.overall["operator"].tolist() == ["advantage", "rso", "mellowmax", "sarsa"]
    assert study.overall["place"].tolist() == [1, 2, 3, pd.NA]
    count, first, _ = study_answer.of_verdicts(study.verdicts, study.overall)
    assert count == "Overall, 3 of the 4 methods beat Bellman, and 1 trails it."
    assert "Advantage learning beats Bellman by 20.0%" in first
    assert aggregate.table(study, study, {}).set_index("operator")["iqm"].isna().idxmax() == "sarsa"


@pytest.mark.parametrize(("seeds", "verdict"), [(2, "undecided"), (60, "better")])
def test_comparisons_follow_the_rule_of_the_verdicts(made_up, seeds, verdict):
    study = made_up(rso_by(-20), {"seeds": seeds, "whole": True, "versus": "bellman"})
    pairs = read_table(study.folder / "comparisons.csv")
    judged = verdicts.judged(
        study, [study.summary["folder"][::-1].tolist()], verdicts.Criteria([seeds])
    )
    ends = pairs[["verdict", "family_ci_low", "family_ci_high"]].iloc[0].tolist()
    assert ends == pytest.approx([verdict, *judged[0].loc[0, ["ci_low", "ci_high"]]])
    assert study_tables.differences(study, pairs).rows[0][-1] == verdict


def test_a_tie_does_not_go_to_the_setting_that_was_typed_first(made_up):
    winners = [
        selection.best(made_up(lambda _: 200, {"spread": 0}, operator="rso", alpha=order).summary)
        for order in ([0.1, 0.5], [0.5, 0.1])
    ]
    assert winners[0]["alpha"].item() == winners[1]["alpha"].item()
    assert list(study_answer.ties(winners[0])) == [
        "On MountainCar-v0, 2 settings of RSO tied, and the one shown was drawn by lot."
    ]


@pytest.mark.parametrize(
    ("best", "advice"),
    [
        ({"alpha": 0.1, "epsilon": 0.2}, ["Widen alpha below 0.1"]),
        ({"alpha": 0.5, "epsilon": 0.3}, ["Widen epsilon above 0.3"]),
        ({"alpha": 1, "epsilon": 0}, []),  # nothing lies beyond these
    ],
)
def test_a_winner_at_the_edge_of_its_grid_is_named(made_up, best, advice):
    def score(keys):
        return 100 + 50 * sum(keys[key] != value for key, value in best.items())

    study = made_up(score, operator="rso", alpha=[0.1, 0.5, 1], epsilon=[0, 0.2, 0.3])
    found = study_answer.at_the_edge(tuning.edges(study, study))
    assert [each.partition(". That")[0] for each in found] == advice
    assert all(each.endswith("wins for RSO on MountainCar-v0.") for each in found)


def test_adkinss_sensitivity_is_what_one_setting_for_all_tasks_loses(made_up):
    def score(keys):
        if keys["operator"] == "bellman":
            return 100 + 100 * keys["alpha"]
        return 100 + 60 * ((keys["alpha"] == 0.1) == (keys["environment"] == "Acrobot-v1"))

    tasks = ["MountainCar-v0", "Acrobot-v1"]
    study = made_up(score, environment=tasks, alpha=[0.1, 0.2])
    found = aggregate.adkins_sensitivity(study, dict.fromkeys(tasks, (200, 100)))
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


def test_a_diverged_setting_is_last_everywhere(made_up):
    def score(keys):
        return np.nan if (keys["operator"], keys["seed"]) == ("rso", 3) else rso_by(-50)(keys)

    study = made_up(score, versus="bellman")
    assert study.verdicts[["verdict", "note"]].to_numpy().tolist() == [
        ["undecided", "diverged in 1.7% of runs"]
    ]
    assert selection.best(study.summary)["operator"].tolist() == ["bellman"]
    assert aggregate.at_their_best(study, {})["RSO"].max() == 0


def test_best_follows_the_direction_of_each_task_and_the_measure(made_up):
    def score(keys):
        return {"score": 100 * keys["alpha"], "area": -keys["alpha"]}

    summary = made_up(score, operator="rso", environment=BOTH, alpha=[0.1, 0.2]).summary
    assert selection.best(summary)["alpha"].tolist() == [0.1, 0.2]
    assert selection.best(summary, by="area")["alpha"].tolist() == [0.2, 0.1]


def test_one_setting_for_all_tasks_is_a_compromise_whatever_their_units(made_up):
    scores = {
        BOTH[0]: {0.1: 100, 0.2: 104, 0.3: 108, 0.4: 112},
        BOTH[1]: {0.1: 0, 0.2: 2000, 0.3: 1000, 0.4: 9000},
    }
    study = made_up(
        lambda k: scores[k["environment"]][k["alpha"]], environment=BOTH, alpha=[0.1, 0.2, 0.3, 0.4]
    )
    shared = [[p.setting.folder for p in own] for own in across_tasks(study.plan.points("s"))]
    chosen = selection.best_for_all_tasks(study, shared)
    assert chosen["alpha"].tolist() == [0.2] * 4
    assert chosen["bins"].nunique() == 2  # each environment keeps its own default


@pytest.mark.parametrize(("difference", "first"), [(-20, "rso"), (20, "bellman")])
def test_the_aggregate_puts_the_better_operator_first(made_up, difference, first):
    study = made_up(rso_by(difference), environment=["MountainCar-v0", "Acrobot-v1"])
    table = aggregate.table(study, study, {})
    assert table["operator"].iloc[0] == first
    assert table["iqm"].tolist() == pytest.approx([0.75, 0.25])
    references = dict.fromkeys(["MountainCar-v0", "acrobot-v1"], (200, 100))
    assert aggregate.at_their_best(study, references)["RSO"].mean() == pytest.approx(
        0.5 - difference / 100
    )


def test_sensitivity_takes_the_best_of_the_other_keys_and_never_of_the_noise(made_up):
    def score(keys):
        return 100 * keys["alpha"] + 10 * keys["epsilon"] + 1000 * keys["reward_noise"]

    keys = {"operator": "rso", "alpha": [0.1, 0.2], "epsilon": [0.3, 0.1], "reward_noise": [0, 1]}
    rows = sensitivity.table(made_up(score, **keys)).set_index("key")["score"]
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
    study = made_up(rso_by(20), **keys)
    stages = [Stage(4, 1, chosen_by)] if chosen_by else []
    text = " ".join(study_page.notes(study_page.Contents(study, study, stages, False, None)))
    assert said in text
    assert unsaid not in text


def test_a_large_sweep_shows_every_operator_at_its_best(made_up):
    alphas = [step / 150 for step in range(1, 151)]
    study = made_up(lambda k: 300 - 100 * k["alpha"], {"seeds": 2, "whole": True}, alpha=alphas)
    (axis,) = curves.draw(study, {})[0].axes
    assert [line.get_label() for line in axis.lines] == ["Bellman", "RSO"]
    rows = study_tables.scores(study, study).rows
    assert len(rows) == study_tables.MAX_ROWS
    assert {(row[1], row[2]) for row in rows[:2]} == {("Bellman", "α = 1"), ("RSO", "α = 1")}


def test_latex_gets_text():
    assert latex.escape(r"a_b 5% \input{x}") == r"a\_b 5\% \textbackslash{}input\{x\}"
    assert latex.escape("é中") == r"\'{e}(U+4E2D)"
