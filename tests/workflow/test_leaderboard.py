"""`leaderboard` and `best_agent`, scaled down."""

import re

import pytest

from rso.operators.catalog import DISTINCT
from tests.helpers import jobs

pytestmark = pytest.mark.leaderboard

OPERATOR = """
def cautious(reward, discount, q_next, q, action, pull=0.5):
    return reward + discount * max(q_next) - pull * (max(q) - q[action])
"""
OWN = "operators: {cautious: {target: ops.py:cautious, params: {pull: [0.5, 1.5]}}}\n"


def test_a_changed_board_with_an_operator_that_is_then_edited(folder):
    folder.write("ops.py", OPERATOR)
    folder.write(
        "mine.yaml",
        f"""
        {OWN}
        studies:
          leaderboard_tiles: {{versus: null}}
          leaderboard_dqn: {{versus: null}}
          leaderboard_table: {{seeds: 3}}
          leaderboard_table_search:
            {{operator: [bellman, cautious], environment: CartPole-v1, alpha: [0.1, 0.5], seeds: 1,
              train_episodes: 50, test_episodes: 5}}
        """,
    )
    folder.run("leaderboard")
    assert folder.read("leaderboard.csv")["operator"].tolist() == ["bellman", "cautious"]
    page = (folder / "results/leaderboard.html").read_text()
    assert "Your operator cautious" in page and page.count("do not test that") == 6
    assert "did not all try equally many settings" in page
    checks = folder.read("leaderboard/exact/cautious.csv")
    assert checks["preserves_values"].tolist() == [True, False]
    assert "Nothing to be done" in folder.run("leaderboard")

    folder.edit("ops.py", "- pull *", "- 0.5 * pull *")
    assert jobs(folder.run("leaderboard"))["leaderboard_check"] == 1
    assert folder.read("leaderboard/exact/cautious.csv")["preserves_values"].all()


def test_the_quick_look_at_the_shipped_studies_and_then_one_more_operator(folder):
    quick = ["leaderboard", "best_agent", "--config", "scale=0.005", "trials_per_job=500"]
    folder.run(*quick, cold=True)
    board = folder.read("leaderboard.csv")
    assert set(board["quick_look"]) == {"scale=0.005"}
    contests = board.groupby("operator").size()
    assert contests.to_dict() == dict.fromkeys(DISTINCT, 18) | {"sarsa": 14, "consistent": 14}
    page = re.sub('src="[^"]*"', "", (folder / "results/leaderboard.html").read_text())
    assert "A quick look" in page and "SARSA is left out with DQN" in page
    assert not re.search(r"\b(nan|None|NA)\b", page)
    assert set(folder.read("studies/best_agent/scores.csv")["seed"]) == set(range(4, 44))

    before = folder.dates()
    folder.write("ops.py", OPERATOR)
    folder.write("mine.yaml", OWN)
    folder.run(*quick, cold=True)
    written = {path for path, date in folder.dates().items() if before.get(path) != date}
    assert {path.parts[-3] for path in written} == {"cautious"}
    after = folder.read("leaderboard.csv").set_index("folder")
    assert (after["operator"] == "cautious").sum() == 18
    assert after.loc[board["folder"], "score"].tolist() == board["score"].tolist()
