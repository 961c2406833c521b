"""Closed forms and published values."""

import numpy as np
import pandas as pd
import pytest

from rso.config.operators import Operator
from rso.papers.tutorial.trajectory import read_episodes
from rso.exact import orchard, theory
from rso.exact.problems import CAKE, NO_CAKE, cake, random_problem, value_iteration
from rso.exact.yardsticks import yardsticks
from tests.helpers import ROOT

COST, GAMMA = 0.3, 0.8


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        ({"target": "bellman"}, -COST),
        ({"target": "consistent"}, -COST / (1 - GAMMA / 2)),
        ({"target": "rso", "beta": 0.5}, -COST / (1 - 0.5)),
        ({"target": "advantage"}, -COST / (1 - 0.9)),
    ],
)
def test_the_cake(operator, expected):
    q = theory.iterate(Operator(**operator), cake(COST, GAMMA))
    assert (q[0, CAKE], q[0, NO_CAKE]) == pytest.approx((expected, 0), abs=1e-9)
    assert q[1].max() == pytest.approx(-2 * (1 + COST) / GAMMA)


def test_at_beta_1_the_cake_falls_without_bound_while_v_stays_right():
    q = theory.iterate(Operator(target="rso_deterministic"), cake(COST, GAMMA))
    assert q[0, CAKE] == pytest.approx(-COST * theory.SWEEPS, rel=0.01)
    assert q[0].max() == pytest.approx(0, abs=1e-9)


def test_value_iteration_solves_the_linear_system_of_its_policy():
    problem = random_problem(0)
    q = value_iteration(problem)
    taken = problem.outcomes[np.arange(len(q)), q.argmax(axis=1)]
    moves = (taken["chance"][..., None] * np.eye(len(q))[taken["state"]]).sum(axis=1)
    rewards = (taken["chance"] * taken["reward"]).sum(axis=1)
    solved = np.linalg.solve(np.eye(len(q)) - problem.gamma * moves, rewards)
    assert q.max(axis=1) == pytest.approx(solved)


def test_the_check_passes_rso_and_fails_the_control():
    rso, control = (theory.check(theory.STUDIED[n]) for n in ("rso_stochastic", "rso_too_strong"))
    assert rso["preserves_optimality"].all()
    assert (rso["gap_ratio"] > 1).all()
    assert not control["preserves_optimality"].any()
    assert (control["optimal_policies"] < control["instances"]).all()


def test_the_yardsticks():
    assert list(yardsticks().values()) == pytest.approx([119.4, 97.7], abs=0.1)


def worked(features, repeats=1):
    episodes = read_episodes(str(ROOT / "config/orchard.csv")) * repeats
    return pd.DataFrame(orchard.work_through(episodes, features, alpha=1e-4, gamma=1.0))


def test_the_orchard_matches_the_tutorial():
    steps = worked("action")
    assert steps["return"].tolist() == [17, 18, 19]
    assert steps["theta_wait"].round(9).tolist() == [0.00085, 0.001749235, 0.000797573]
    assert (steps["theta_harvest"] == -steps["theta_wait"]).all()
    assert steps["p_harvest"].tolist() == pytest.approx([0.5, 0.49957, 0.499], abs=2e-4)


def test_theta_carries_over_and_returns_do_not():
    steps = worked("action", repeats=2)
    assert steps["return"].tolist() == [17, 18, 19] * 2
    assert steps["theta_wait"][3] == pytest.approx(0.000797573 + 17e-4 * steps["p_harvest"][3])


def test_concentrations_alone_give_exactly_zero_and_their_product_with_the_action_does_not():
    assert not worked("state").filter(like="theta_").to_numpy().any()
    first = worked("state_action").filter(like="theta_").iloc[0]
    assert first.tolist() == pytest.approx(np.outer([1, -1], [6, 7, 2]).ravel() * 17e-4 / 2)
