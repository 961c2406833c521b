"""Closed forms, and what `rso check` catches."""

import numpy as np
import pytest

from rso.cli import main
from rso.operators import exact
from rso.operators.catalog import Definition, single
from rso.operators.exact import CAKE, NO_CAKE, cake, random_problem, value_iteration

COST, GAMMA = 0.3, 0.8


def operator(target, **keys):
    return single("checked", Definition(target=target, **keys))


@pytest.fixture
def few_problems(monkeypatch):
    problems = {"cake": [cake()], "random": [random_problem(seed) for seed in range(3)]}
    monkeypatch.setattr(exact, "families", lambda: problems)


@pytest.mark.parametrize(
    ("target", "keys", "expected"),
    [
        ("bellman", {}, -COST),
        ("consistent", {}, -COST / (1 - GAMMA / 2)),
        ("rso", {"beta": 0.5}, -COST / (1 - 0.5)),
        ("advantage", {}, -COST / (1 - 0.9)),
    ],
)
def test_the_cake(target, keys, expected):
    q, gaps = exact.iterate(operator(target, **keys), cake(COST, GAMMA))
    assert (q[0, CAKE], q[0, NO_CAKE], gaps[0]) == pytest.approx((expected, 0, -expected), abs=1e-9)
    assert q[1].max() == pytest.approx(-2 * (1 + COST) / GAMMA)


def test_at_beta_1_the_cake_falls_without_bound_while_v_stays_right():
    q, _ = exact.iterate(operator("rso_deterministic"), cake(COST, GAMMA))
    assert q[0, CAKE] == pytest.approx(-COST * exact.SWEEPS, rel=0.01)
    assert q[0].max() == pytest.approx(0, abs=1e-9)


def test_under_a_random_beta_the_gap_is_a_mean_over_sweeps():
    random = operator("rso", beta={"uniform": [0, 1]})
    gaps = [exact.iterate(random, cake(COST, GAMMA), seed)[1][0] for seed in range(5)]
    assert gaps == pytest.approx([COST / (1 - 0.5)] * 5, rel=0.02)


def test_unclipped_munchausen_reaches_the_soft_optimum():
    tau, scale, problem = 0.5, 0.6, random_problem(0)
    q, _ = exact.iterate(
        operator("munchausen", params={"tau": tau, "scale": scale, "floor": -1e9}), problem
    )
    outcomes, soft, temperature = problem.outcomes, np.zeros(len(q)), (1 - scale) * tau
    for _ in range(500):
        targets = outcomes["reward"] + problem.gamma * soft[outcomes["state"]]
        means = (outcomes["chance"] * targets).sum(axis=2)
        soft = temperature * np.logaddexp.reduce(means / temperature, axis=1)
    assert tau * np.logaddexp.reduce(q / tau, axis=1) == pytest.approx(soft)


def test_mellowmax_is_too_low_by_no_more_than_its_bound():
    problem = random_problem(1)
    q, _ = exact.iterate(operator("mellowmax", params={"omega": 10}), problem)
    shortfall = value_iteration(problem).max(axis=1) - q.max(axis=1)
    assert 0 < shortfall.min() <= shortfall.max() <= 0.9 * np.log(3) / (10 * (1 - 0.9))


def test_value_iteration_solves_the_linear_system_of_its_policy():
    problem = random_problem(0)
    q = value_iteration(problem)
    taken = problem.outcomes[np.arange(len(q)), q.argmax(axis=1)]
    moves = (taken["chance"][..., None] * np.eye(len(q))[taken["state"]]).sum(axis=1)
    rewards = (taken["chance"] * taken["reward"]).sum(axis=1)
    solved = np.linalg.solve(np.eye(len(q)) - problem.gamma * moves, rewards)
    assert q.max(axis=1) == pytest.approx(solved)


def test_the_check_passes_rso_and_fails_the_control(few_problems):
    rso, control = exact.check(operator("rso")), exact.check(operator("rso", beta=1.5))
    assert rso["preserves_optimality"].all()
    assert (rso["gap_ratio"].dropna() > 1).all()
    assert not control.query("variation == 'usual'")["preserves_optimality"].any()


@pytest.mark.parametrize(
    ("expression", "values", "policy"),
    [
        ("reward + 0.9 * max(q_next)", "variations: γ = 0.5; γ = 0.99.", "not optimal"),
        (
            "min(max(reward, -5), 5) + discount * max(q_next)",
            "variations: rewards × 100.",
            "variations: rewards × 100.",
        ),
        ("reward + 1 + discount * max(q_next)", "V ends too high, by up to 100,", "every greedy"),
        ("reward + discount * min(q_next)", "V ends too low", "not optimal"),
        ("max(q[action], reward + discount * max(q_next))", "V ends too high", "not optimal"),
    ],
)
def test_the_check_says_what_is_lost(
    few_problems, own_operator, capsys, expression, values, policy
):
    assert main(["check", own_operator(expression)]) == 1
    *_, of_values, of_policy, verdict = capsys.readouterr().out.splitlines()
    assert values in of_values
    assert policy in of_policy
    assert "loses optimality" in verdict


def test_the_check_takes_beta_and_parameters(few_problems, own_operator, capsys):
    expression = "reward + discount * max(q_next) - pull * beta * (max(q) - q[action])"
    target = own_operator(expression, signature="(reward, discount, q_next, q, action, beta, pull)")
    assert main(["check", target, "--beta", "{uniform: [0, 1]}", "--params", "pull=1"]) == 0
    assert "preserves optimality on all" in capsys.readouterr().out
    assert main(["check", target, "--beta", "1", "--params", "pull=2"]) == 1
    assert "RSO's conditions" not in capsys.readouterr().out
    assert main(["check", "rso", "--beta", "2"]) == 1
    assert "outside RSO's conditions" in capsys.readouterr().out
    for arguments, message in [
        ([target, "--params", "pul=1"], "did you mean 'pull'"),
        (["nowhere.py:mine"], "no file nowhere.py"),
        (["rso", "--beta", "{uniform"], "line 1"),
    ]:
        assert main(["check", *arguments]) == 2
        assert message in capsys.readouterr().err
