"""Snapshots and blind dimensions, from a trial's file to a study's page."""

import pytest

import rso

SNAPSHOTS = """
studies:
  search:
    {operator: bellman, environment: CartPole-v1, alpha: [0.001, 0.5], gamma: 0.9, snapshots: 4,
     train_episodes: 400, test_episodes: 40, seeds: 2}
  mine: {best_of: search, choose_by: greedy_area, seeds: 2}
"""


def test_snapshots_reach_the_table_the_choice_and_the_page(folder):
    folder.write("mine.yaml", SNAPSHOTS)
    folder.run("results/studies/mine/report.html")
    search = folder.read("studies/search/summary.csv")
    (chosen,) = folder.read("studies/mine/summary.csv")["alpha"]
    assert chosen == search.loc[search["greedy_area"].idxmax(), "alpha"]

    keys = {"environment": "CartPole-v1", "alpha": chosen, "gamma": 0.9, "snapshots": 4}
    keys |= {"train_episodes": 400, "test_episodes": 40}
    first, second = (rso.run("bellman", seed=seed, **keys).snapshots for seed in (2, 3))
    table = folder.read("studies/mine/snapshots.csv")
    for measure in ("steps", "score", "gap", "td_error", "value_bias"):
        expected = (first[measure] + second[measure]) / 2
        assert table[measure].tolist() == pytest.approx(expected.tolist(), rel=1e-5)
    assert "Why it works" in (folder / "results/studies/mine/report.html").read_text()


def test_the_console_and_the_page_name_a_blind_dimension(folder):
    folder.configure(operator="bellman", bins=3, bounds=[None, [-1000, 1000]], seeds=2)
    output = folder.run("results/studies/mine/report.html")
    page = (folder / "results/studies/mine/report.html").read_text()
    sentence = "On MountainCar-v0, all values in dimension 1 looked alike to q_learning."
    assert sentence in output and sentence in page
