"""The leaderboard's table and words, on made-up scores whose right answer is known."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rso.errors import RsoError
from rso.leaderboard import page
from rso.leaderboard.questions import CONSTANT, RANDOM
from rso.leaderboard.roster import Roster
from rso.reports.figures import style
from rso.studies.layers import Layer
from rso.tuning.tuner import SEEDS_OF_A_SEARCH, scoring_seeds
from rso.workflow.config_files import default_layer, plan_of
from tests.reports import made_up

OPERATORS = ["bellman", "rso_stochastic", "rso_deterministic", "mine"]
SEARCH = {"alpha": [0.1, 0.2, 0.5], "reward_noise": [0, 3]}
ENVIRONMENTS = {"q_learning": "MountainCar-v0", "tile_coding": "CartPole-v1", "dqn": "Acrobot-v1"}


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def built(gain, names=None, scale=1.0, draw=False, margin=None, operators=OPERATORS):
    """`gain` says from a setting's keys how much better than 200 it scores, at the best α."""

    def score(keys):
        better = gain(keys) - 100 * abs(keys["alpha"] - 0.2)
        return 200 + (better if keys["environment"] == "CartPole-v1" else -better)

    variants = [{"learner": learner, "environment": id} for learner, id in ENVIRONMENTS.items()]
    studies = {
        "search": SEARCH | {"variants": variants, "seeds": 2, "operator": operators},
        "leaderboard_s": {"best_of": "search", "versus": "bellman", "margin": margin},
    }
    plan = made_up.plan_of(
        operators={"mine": "advantage"}, studies=studies, names=names, scale=scale
    )
    made_up.tuned(".", plan, "leaderboard_s", score, spread=0)
    roster = Roster(plan)
    pd.DataFrame(
        {"operator": name, "preserves_values": True, "problems": 9}
        | {"optimal_policies": 7 if name == "mine" else 9}
        for name in roster.operators
    ).to_csv("exact.csv", index=False)
    Path("results/leaderboard").mkdir()
    files = [made_up.rules_of(plan).files("leaderboard_s")]
    with pytest.MonkeyPatch.context() as patch:
        if not draw:
            patch.setattr(page.picture, "draw", lambda *_: style.in_words("")[0])
        page.write(files, ["exact.csv"], roster.background, width=7)
    words = json.loads(result("/answer.json").read_text())
    questions = [" ".join(each["sentences"]) for each in words["questions"]]
    return " ".join(words["standings"]["sentences"]), questions


def result(ending):
    return Path(f"results/leaderboard{ending}")


@pytest.mark.parametrize(
    ("sign", "opening", "survives", "grows", "random"),
    [
        (
            1,
            "Over 6 contests, your operator mine usually beats Bellman. It wins 100% .* It takes "
            "place 1 of 3. .* Overall, all 3 operators usually beat Bellman, and none usually",
            "With tiles, RSO .random β. usually beats .* With DQN, RSO .random β. usually beats",
            "Yes. Over 6 comparisons, RSO's win chance is higher with noise: 100%, against 70%",
            "Yes. Over 6 contests, a random β of the same mean usually beats β = 1",
        ),
        (
            -1,
            "Over 6 contests, your operator mine usually loses to Bellman. It wins 0% .* It takes "
            "place 3 of 3. After equal tuning, RSO .β = 1. comes first. .* none of the 3 operators",
            "With tiles, RSO .random β. usually loses .* With DQN, RSO .random β. usually loses",
            "No. Over 6 comparisons, RSO's win chance is lower with noise: 0%, against 30%",
            "No. Over 6 contests, a random β of the same mean usually loses to β = 1",
        ),
    ],
    ids=["ahead", "behind"],
)
def test_every_answer_follows_the_sign_of_the_scores(sign, opening, survives, grows, random):
    def gain(keys):
        lead = dict(zip(OPERATORS, (0, 20, 10, 30), strict=True))[keys["operator"]]
        bad_luck = {RANDOM: 4, CONSTANT: 2}.get(keys["operator"], 99)
        if keys["seed"] % bad_luck == bad_luck - 1 and not keys["reward_noise"]:
            lead = -5
        return sign * (lead + 5 * keys["reward_noise"] * bool(lead)) - 7 * keys["reward_noise"]

    answer, findings = built(gain)
    assert re.match(opening, answer)
    own = "With a table, mine {0} Bellman. .* With tiles, mine {0} .* With DQN, mine {0}"
    own = own.format("usually beats" if sign > 0 else "usually loses to")
    for found, expected in zip(findings, (own, survives, grows, random), strict=True):
        assert re.match(expected, found)
    rows = pd.read_csv(result(".csv"))
    mine = rows[rows["operator"] == "mine"]
    assert mine["difference"].tolist() == pytest.approx(
        sign * np.array([-30, -45, 30, 45, -30, -45])
    )
    assert mine["difference"].between(mine["ci_low"], mine["ci_high"]).all()
    assert set(mine["rank"]) == {1 if sign > 0 else 4}
    assert set(rows["method"] + rows["task_name"]) >= {"mineCartPole-v1", "BellmanAcrobot-v1"}
    assert set(rows["tuned"]) == {"α = 0.2"}
    assert rows["sensitivity"].tolist() == pytest.approx([10] * 24)
    record = "1/0" if sign > 0 else "0/1"
    assert re.search(rf"^mine & .* & {record} & ", result(".tex").read_text(), re.MULTILINE)


@pytest.mark.parametrize(("margin", "verdict"), [(None, "better"), (30, "equivalent")])
def test_answers_are_kept_apart_by_learner_and_heed_the_margin(margin, verdict):
    def gain(keys):
        return 20 * (keys["operator"] == CONSTANT and keys["learner"] == "dqn")

    _, (_, survives, *_) = built(gain, margin=margin)
    assert re.search("With DQN, RSO .β = 1. usually beats Bellman.* 10.0% ahead", survives)
    assert not re.search("With tiles, RSO .β = 1. usually .{40,70}[1-9][0-9.]+% ahead", survives)
    for file in (".csv", "/questions.csv"):
        rows = pd.read_csv(result(file)).query("operator == @CONSTANT and learner == 'dqn'")
        assert rows["verdict"][:2].tolist() == [verdict] * 2
    random = pd.read_csv(result("/questions.csv")).query("question.str.contains('random β')")
    assert set(random.query("learner == 'dqn'")["verdict"]) == {verdict.replace("better", "worse")}


def test_what_is_undecided_is_not_called_no():
    def gain(keys):  # every other search is lucky
        return 90 * (-1) ** (keys["seed"] // SEEDS_OF_A_SEARCH) * (keys["operator"] == RANDOM)

    answer, (*_, random) = built(gain)
    assert random.startswith("Not shown.") and random.endswith("All 6 comparisons are undecided.")
    assert "comes first" in answer


def test_an_operator_that_diverges_stays_on_the_board_and_loses():
    def gain(keys):
        always = keys["learner"] == "dqn"
        now_and_then = keys["learner"] == "tile_coding" and keys["seed"] == scoring_seeds(7, 1)[0]
        return np.nan if keys["operator"] == "mine" and (always or now_and_then) else 0

    answer, _ = built(gain, draw=True)
    assert "mine usually loses to Bellman" in answer and "takes place 3 of 3" in answer
    mine = pd.read_csv(result(".csv")).query("operator == 'mine'").set_index("learner")
    assert mine.loc["dqn", "diverged_settings"].tolist() == [3, 3]
    assert mine.loc["tile_coding", "diverged"].tolist() == [1, 1]
    text = re.sub('src="[^"]*"', "", result(".html").read_text())
    assert "3 of 3 settings" in text and "1 of 80 seeds" in text
    assert "loses the policy in 2 of 9" in text
    assert not re.search(r"\b(nan|None|NA)\b", text)


def test_a_quick_look_is_marked_and_names_stay_text():
    name = "A <b>& $x_1$ 100%"
    built(lambda keys: 0, names={"mine": name}, scale=0.1, draw=True)
    text = result(".html").read_text()
    assert html.escape(name) in text and name not in text
    for file in (".html", ".tex", "/answer.json"):
        assert "A quick look" in result(file).read_text()
    for file in (".csv", "/standings.csv", "/questions.csv"):
        assert set(pd.read_csv(result(file))["quick_look"]) == {"scale=0.1"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles_and_fits_a_page():
    built(lambda keys: 0, names={"mine": "A <b>& $x_1$ 100%"})
    document = (
        r"\documentclass{article}\begin{document}\noindent\input{results/leaderboard}\end{document}"
    )
    latex = subprocess.run(["pdflatex", "-halt-on-error", document], capture_output=True)
    assert latex.returncode == 0 and b"Overfull" not in latex.stdout


@pytest.mark.parametrize(("lead", "cells"), [(0, "none of the 6"), (20, "all 6")])
def test_the_placebo_has_a_row_and_a_sentence_but_is_no_operator(lead, cells):
    def gain(keys):
        return {"placebo": lead, "mine": 10}.get(keys["operator"], 0)

    answer, _ = built(gain, operators=[*OPERATORS, "placebo"])
    assert f"It is called better or worse in {cells} contests." in answer
    assert "mine comes first" in answer and "1 of the 3 operators usually beats" in answer
    assert (pd.read_csv(result(".csv"))["operator"] == "placebo").sum() == 6


def test_the_shipped_board_tunes_every_operator_alike_and_a_users_needs_only_its_own_range():
    mine = {"mine": {"target": "rso", "beta": {"min": 0, "max": 0.5}}}
    before, after = (plan_of(default_layer(), [Layer({"operators": own})]) for own in ({}, mine))
    contests = set()
    for study in Roster(after).studies:
        rows = pd.DataFrame(
            each.example.keys
            | {"task": each.task, "runs": each.tuner.count_runs(each.budget)}
            | {"axes": tuple(each.tuner.axes)}
            for each in after.contests(study)
        )
        runs = rows.pivot(index="task", columns="operator", values="runs")
        assert runs.stack().nunique() == 1 and runs.notna().all(axis=None)
        axes = rows.set_index("operator")["axes"].to_dict()
        assert len(axes["bellman"]) == 2 and axes["mine"] == (*axes["bellman"], "beta")
        assert axes["placebo"] == (*axes["bellman"], "params.inert")
        others = {each.path for each in after.searches(study, 1) if "/mine/" not in each.path}
        assert others == {each.path for each in before.searches(study, 1)}
        contests |= set(zip(rows["learner"], rows["task"], strict=True))
    assert len(contests) == 18


def test_a_board_with_two_baselines_is_refused():
    plan = plan_of(default_layer(), [Layer({"studies": {"leaderboard_dqn": {"versus": "rso"}}})])
    with pytest.raises(RsoError, match="the same `versus`"):
        list(Roster(plan).studies)
