"""`leaderboard` and `best_agent`, scaled down."""

import re

import pytest
import yaml

from rso.operators.catalog import DISTINCT
from tests.helpers import ROOT, jobs

pytestmark = pytest.mark.long

OPERATOR = """
def cautious(reward, discount, q_next, q, action, pull=0.5):
    return reward + discount * max(q_next) - pull * (max(q) - q[action])
"""
SMALL_BOARD = """
operators: {cautious: {target: ops.py:cautious, params: {pull: [0.5, -1]}}}
studies:
  leaderboard_tiles: {versus: null}
  leaderboard_dqn: {versus: null}
  leaderboard_table: {seeds: 3}
  leaderboard_table_search:
    {operator: [bellman, advantage], environment: CartPole-v1, alpha: [0.1, 0.5], seeds: 1,
     train_episodes: 50, test_episodes: 5}
"""


@pytest.mark.exhaustive
def test_an_operator_joins_a_changed_board_and_is_then_edited(folder):
    folder.write("ops.py", OPERATOR)
    folder.write("mine.yaml", SMALL_BOARD)
    folder.run("leaderboard")
    before = folder.dates()

    folder.edit("mine.yaml", "advantage]", "advantage, cautious]")
    assert jobs(folder.run("leaderboard"))["leaderboard_check"] == 1
    written = {path for path, date in folder.dates().items() if before.get(path) != date}
    assert {path.parts[-3] for path in written} == {"cautious"}
    assert set(folder.read("leaderboard.csv")["operator"]) == {"bellman", "advantage", "cautious"}
    page = (folder / "results/leaderboard.html").read_text()
    assert "your operator cautious" in page and "RSO" not in re.sub('src="[^"]*"', "", page)
    assert "did not all try equally many settings" in page
    checks = "leaderboard/exact/cautious.csv"
    assert folder.read(checks)["preserves_values"].tolist() == [True, False]
    assert "Nothing to be done" in folder.run("leaderboard")

    folder.edit("ops.py", "- pull *", "- 0.5 * abs(pull) *")
    assert jobs(folder.run("leaderboard"))["leaderboard_check"] == 1
    assert folder.read(checks)["preserves_values"].all()


@pytest.mark.exhaustive
def test_one_operator_needs_no_other_and_gets_the_cells_of_the_whole_board(folder):
    folder.write("ops.py", OPERATOR.replace("pull=0.5", "visits, pull=0.5"))
    board = SMALL_BOARD.replace("advantage]", "advantage, cautious]").replace(
        "seeds: 3", "seeds: 6"
    )
    folder.write("mine.yaml", board)
    folder.run("results/leaderboard/cautious.html")
    assert {path.parts[-3] for path in folder.dates()} == {"bellman", "cautious"}
    page = (folder / "results/leaderboard/cautious.html").read_text()
    assert "Does cautious beat Bellman" in page and "cannot be checked" in page
    assert "Nothing to be done" in folder.run("results/leaderboard/cautious.html")

    folder.run("leaderboard")
    whole, alone = (
        folder.read(name).query("operator == 'cautious'").filter(regex="verdict|ci_|score$|folder")
        for name in ("leaderboard.csv", "leaderboard/cautious.csv")
    )
    assert whole.to_numpy().tolist() == alone.to_numpy().tolist() and len(whole) == 1


def test_a_study_with_tune_joins_the_board(folder):
    folder.write("ops.py", OPERATOR)
    board = """
        operators: {cautious: {target: ops.py:cautious, params: {pull: {min: 0, max: 1}}}}
        studies:
          leaderboard_table: {versus: null}
          leaderboard_tiles: {versus: null}
          leaderboard_dqn: {versus: null}
          leaderboard_ranges:
            {operator: [bellman, advantage, cautious], environment: CartPole-v1, versus: bellman,
             tune: 4, seeds: 3, train_episodes: 50, test_episodes: 5}
    """
    folder.write("mine.yaml", board)
    folder.run("results/leaderboard/cautious.html")
    assert {path.parts[-3] for path in folder.trials()} == {"bellman", "cautious"}
    folder.run("leaderboard")
    rows = folder.read("leaderboard.csv").set_index("operator")
    assert set(rows["settings"]) == {4} and "pull = " in rows.at["cautious", "tuned"]
    assert rows["preserves_values"].all()


@pytest.mark.exhaustive
def test_a_quick_look_at_the_shipped_studies(folder):
    names = ["leaderboard_table", "leaderboard_tiles", "leaderboard_dqn", "best_agent"]
    few = {name: {"seeds": 2, "searches": 2, "tune": 4} for name in names}
    folder.write("mine.yaml", yaml.safe_dump({"studies": few}))
    # Each operator is compiled for each contest, so only DQN keeps them all.
    shipped = (ROOT / "config/leaderboard.yaml").read_text()
    shipped = re.sub(r"operator: .*all.*", "operator: [bellman, sarsa]", shipped)
    folder.write("config/leaderboard.yaml", shipped)
    folder.edit("config/leaderboard.yaml", "learner: dqn", "learner: dqn\n    operator: all")
    folder.run("leaderboard", "best_agent", "--config", "scale=0.005", "trials_per_job=500")
    board = folder.read("leaderboard.csv")
    assert set(board["quick_look"]) == {"scale=0.005"}
    contests = board.groupby("operator").size()
    assert contests.to_dict() == dict.fromkeys(set(DISTINCT) - {"consistent"}, 4) | {
        "bellman": 18,
        "sarsa": 14,
    }
    page = re.sub('src="[^"]*"', "", (folder / "results/leaderboard.html").read_text())
    assert "A quick look" in page and "SARSA is left out with DQN" in page
    assert not re.search(r"\b(nan|None|NA)\b", page)
    best = (folder / "results/studies/best_agent/report.html").read_text()
    assert "the best mean score is" in best
