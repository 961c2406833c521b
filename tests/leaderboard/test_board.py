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
from rso.leaderboard import board, page, picture
from rso.leaderboard.entries import Entries
from rso.reports.verdicts import Criteria
from rso.studies.layers import Layer
from rso.workflow.config_files import default_layer, plan_of
from tests.reports import made_up

OPERATORS = ["bellman", "rso_stochastic", "rso_deterministic", "mine"]
SEARCH = {"operator": OPERATORS, "alpha": [0.1, 0.2, 0.5], "reward_noise": [0, 3]}
ENVIRONMENTS = {"q_learning": "MountainCar-v0", "tile_coding": "CartPole-v1", "dqn": "Acrobot-v1"}


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def built(gain, names=None, scale=1.0, draw=False):
    """`gain` says from a setting's keys how much better than 200 it scores, at the best α."""

    def score(keys):
        better = gain(keys) - 100 * abs(keys["alpha"] - 0.2)
        return 200 + (better if keys["environment"] == "CartPole-v1" else -better)

    variants = [{"learner": learner, "environment": id} for learner, id in ENVIRONMENTS.items()]
    studies = {
        "search": SEARCH | {"variants": variants, "seeds": 2},
        "leaderboard_s": {"best_of": "search", "versus": "bellman"},
    }
    plan = made_up.plan_of(operators={"mine": "advantage"}, studies=studies, names=names)
    search, final = (Path("results/studies", name) for name in studies)
    shown = {"names": names or {}, "scale": scale}
    made_up.summarised(search, plan.settings("search"), score, 2, **shown)
    made_up.replayed(".", plan, final.name, score, **shown)
    variations = Entries(plan).variations
    pd.DataFrame(
        {"variation": each, "preserves_values": True, "problems": 9}
        | {"optimal_policies": 7 if "mine" in each else 9}
        for each in set(variations.values())
    ).to_csv("exact.csv", index=False)
    files = [final / "summary.csv"], [search / "summary.csv"]
    criteria = {final.name: Criteria([80])}
    board.write(
        *files,
        ["exact.csv"],
        "board.csv",
        "order.csv",
        "bellman",
        criteria,
        variations,
        names or {},
    )
    outputs = ("page.html", "b.png", "b.pdf", "b.tex", "order.csv", "questions.csv", "words.json")
    with pytest.MonkeyPatch.context() as patch:
        if not draw:
            patch.setattr(page.picture, "draw", lambda *_: page.style.in_words("")[0])
        page.write("board.csv", *files, *outputs, **Entries(plan).background)
    words = json.loads(Path("words.json").read_text())
    return " ".join(words["answer"]), [" ".join(each["findings"]) for each in words["questions"]]


@pytest.mark.parametrize(
    ("sign", "opening", "survives", "grows", "random"),
    [
        (
            1,
            "Your operator mine beats Bellman by 1.*, on average over 6 contests. It takes "
            "place 1 of 3. .* Overall, all 3 operators beat Bellman, and none trails it.",
            "With tiles, RSO .random β. beats Bellman by .* With DQN, RSO .random β. beats",
            "Yes. On average over 6 comparisons, RSO's gain with noise beats its gain without",
            "Yes. On average over 6 comparisons, a random β of the same mean beats β = 1 by",
        ),
        (
            -1,
            "Your operator mine trails Bellman by .* It takes place 3 of 3. After equal tuning, "
            "RSO .β = 1. comes first. It trails .* none of the 3 operators beats Bellman",
            "With tiles, RSO .random β. trails Bellman by .* With DQN, RSO .random β. trails",
            "No. On average over 6 comparisons, RSO's gain with noise trails its gain without",
            "No. On average over 6 comparisons, a random β of the same mean trails β = 1 by",
        ),
    ],
    ids=["ahead", "behind"],
)
def test_every_answer_follows_the_sign_of_the_scores(sign, opening, survives, grows, random):
    def gain(keys):
        lead = dict(zip(OPERATORS, (0, 20, 10, 30), strict=True))[keys["operator"]]
        return sign * (lead + 5 * keys["reward_noise"] * bool(lead)) - 7 * keys["reward_noise"]

    answer, findings = built(gain)
    assert re.match(opening, answer)
    own = "With a table, mine {0} Bellman by .* With tiles, mine {0} .* With DQN, mine {0}"
    own = own.format("beats" if sign > 0 else "trails")
    for found, expected in zip(findings, (own, survives, grows, random), strict=True):
        assert re.match(expected, found)
    rows = board.read("board.csv")
    mine = rows[rows["operator"] == "mine"]
    assert mine["gain"].tolist() == pytest.approx([sign * 30, sign * 45] * 3)
    assert (mine["ci_low"] <= mine["gain"]).all() and (mine["gain"] <= mine["ci_high"]).all()
    assert set(mine["rank"]) == {1 if sign > 0 else 4}
    assert set(rows["tuned"]) == {"α = 0.2"}
    assert rows["sensitivity"].tolist() == pytest.approx([10] * 24)
    record = "1/0" if sign > 0 else "0/1"
    assert re.search(rf"^mine & .* & {record} & ", Path("b.tex").read_text(), re.MULTILINE)


def test_answers_are_kept_apart_by_learner():
    answer, (_, survives, grows, random) = built(
        lambda keys: 20 * (keys["operator"] == "rso_deterministic" and keys["learner"] == "dqn")
    )
    assert "1 of the 3 operators beats Bellman, and none trails it" in answer
    assert "RSO (β = 1) comes first. It beats Bellman by 3.3% (" in answer
    assert "With tiles, RSO (β = 1) is equivalent" in survives
    assert "With DQN, RSO (β = 1) beats Bellman by 10.0% (" in survives
    assert grows.startswith("No.") and random.startswith("No.")


def test_what_is_undecided_is_not_called_no():
    def gain(keys):
        swing = (
            -25 if keys["learner"] == "dqn" and keys["reward_noise"] else 90 * (-1) ** keys["seed"]
        )
        return swing * (keys["operator"] == "rso_stochastic")

    answer, (*_, random) = built(gain)
    assert answer.endswith("Overall, no operator is shown to beat Bellman, or to trail it.")
    rows = board.read("board.csv").query("verdict == 'undecided'")
    cells = [picture._text(row) for row in rows.assign(outcome="undecided").itertuples()]
    assert cells == [f"≤{high:.0f}" for high in rows["ci_high"]] and len(cells) == 5
    assert random.startswith("Not shown.") and "it may gain up to" in random
    assert random.endswith("1 is worse and 5 are undecided.")


def test_an_operator_that_diverges_stays_on_the_board_and_loses():
    def gain(keys):
        always = keys["learner"] == "dqn"
        now_and_then = keys["learner"] == "tile_coding" and keys["seed"] == 7
        return np.nan if keys["operator"] == "mine" and (always or now_and_then) else 0

    answer, _ = built(gain, draw=True)
    assert "mine trails Bellman" in answer and "takes place 3 of 3" in answer
    mine = pd.read_csv("board.csv").query("operator == 'mine'").set_index("learner")
    assert mine.loc["dqn", "diverged_settings"].tolist() == [3, 3]
    assert mine.loc["tile_coding", "diverged"].tolist() == [1, 1]
    text = re.sub('src="[^"]*"', "", Path("page.html").read_text())
    assert "3 of 3 settings" in text and "1 of 80 seeds" in text
    assert "loses the policy in 2 of 9" in text
    assert not re.search(r"\b(nan|None|NA)\b", text)


def test_a_quick_look_is_marked_and_names_stay_text():
    name = "A <b>& $x_1$ 100%"
    built(lambda keys: 0, names={"mine": name}, scale=0.1, draw=True)
    text = Path("page.html").read_text()
    assert html.escape(name) in text and name not in text
    for file in ("page.html", "b.tex", "words.json"):
        assert "A quick look" in Path(file).read_text()
    for file in ("board.csv", "order.csv", "questions.csv"):
        assert set(pd.read_csv(file)["quick_look"]) == {"scale=0.1"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_table_compiles_and_fits_a_page():
    built(lambda keys: 0, names={"mine": "A <b>& $x_1$ 100%"})
    document = r"\documentclass{article}\begin{document}\noindent\input{b}\end{document}"
    latex = subprocess.run(["pdflatex", "-halt-on-error", document], capture_output=True)
    assert latex.returncode == 0 and b"Overfull" not in latex.stdout


def test_the_shipped_board_gives_every_operator_the_same_budget_and_fresh_seeds():
    mine = {"mine": {"target": "munchausen", "params": {"scale": [0.1, 0.5, 0.9]}}}
    before, after = (plan_of(default_layer(), [Layer({"operators": own})]) for own in ({}, mine))
    contests = set()
    for study, search in Entries(after).searches.items():
        settings = after.candidates(search)
        rows = pd.DataFrame(each.keys | {"task": each.task_id} for each in settings)
        counts = rows.groupby(["task", "operator"]).size().unstack()
        assert counts.stack().nunique() == 1 and counts.notna().all(axis=None)
        assert {*OPERATORS, "munchausen"} <= set(counts.columns)
        assert set(after.config.seeds_of(search)).isdisjoint(after.config.seeds_of(study))
        assert after.config.looks(study)[0] >= 60
        others = {each.folder for each in settings if each.operator.operator != "mine"}
        assert others == {each.folder for each in before.candidates(search)}
        contests |= set(zip(rows["learner"], rows["task"], strict=True))
    assert len(contests) == 18


def test_a_board_with_two_baselines_is_refused():
    plan = plan_of(default_layer(), [Layer({"studies": {"leaderboard_dqn": {"versus": "rso"}}})])
    with pytest.raises(RsoError, match="the same `versus`"):
        list(Entries(plan).searches)
