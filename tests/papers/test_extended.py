"""Each finding of `extended`, on made-up scores that point either way."""

import re
from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest

from rso.papers.extended import reinforce, theory
from rso.papers.extended.scores import largest_effect
from rso.papers.outputs import QUESTIONS, Material
from rso.reports.analysis.study import Design
from tests.papers.shipped import FILES, PAPER, shipped
from tests.papers.test_claims import as_claimed
from tests.reports.made_up import summarised

ORIGINAL = PAPER.original.to_dict()
ONE_OF_THE_SEARCH = {"epsilon_decay": 1, "alpha": 1, "alpha_decay": 1, "gamma": 1}

either_way = pytest.mark.parametrize(("sign", "verb"), [(1, "beats"), (-1, "loses to")])


@pytest.fixture
def made_up(tmp_path):
    def make(name, score, **only):
        settings = [s for s in shipped().candidates(name) if only.items() <= s.keys.items()]
        design = Design(shipped().config.studies[name].versus, looks=[60, 120])
        return summarised(tmp_path / name, settings, score, design=design)

    return make


def findings(question, *studies, files=None, **takes):
    """Give the sentences, with each verdict cut down to `A beats B by 5.0 steps.`"""
    material = Material({study.scores.name: study for study in studies}, FILES | (files or {}))
    material.yardsticks = {"push with the velocity": 119.4}
    finding, _, figure = resolve_name(QUESTIONS[question].function)(material, **takes)
    assert figure

    def cut_down(found):
        verb, theirs, chance, gain, side = found.groups()
        assert (verb == "beats") == (int(chance) > 50) == (side == "ahead")
        return f"{verb} {theirs} by {gain}."

    verdict = (
        r"usually (beats|loses to) (.*?)\. It wins (\d+)%.*? is (.*?) (ahead|behind) on average\."
    )
    cut = (re.sub(verdict, cut_down, sentence) for sentence in finding.sentences)
    return [re.sub(r" \(\S+ to \S+\)", "", sentence) for sentence in cut]


def rso_gains(steps):
    saved = {"rso_deterministic": steps, "rso_stochastic": steps / 2}
    return lambda keys: 150 - saved.get(keys["operator"], 0)


@either_way
def test_tuning(made_up, sign, verb):
    drawn = shipped().candidates("tuning")[0].keys
    one = {key: drawn[key] for key in [*ONE_OF_THE_SEARCH, "epsilon"]}
    tuned = made_up("tuned", rso_gains(20 * sign), **one)
    found = findings("tuning", made_up("sweep", rso_gains(60 * sign)), tuned)
    assert found[:4] == [
        f"Once both are tuned, RSO (β = 1) {verb} Bellman by 20.0 steps.",
        f"At the replication's defaults, it {verb} Bellman by 60.0 steps.",
        f"Once both are tuned, RSO (random β) {verb} Bellman by 10.0 steps.",
        f"At the replication's defaults, it {verb} Bellman by 30.0 steps.",
    ]
    assert f"score is {130 if sign > 0 else 150}.0 steps" in found[4]


@either_way
def test_claims(made_up, sign, verb):
    def score(keys):
        if (keys["alpha"], keys["alpha_decay"], keys["gamma"]) == (0.5, 1, 0.9):
            return as_claimed(keys)
        is_best = keys["alpha"] == 0.1 and keys["operator"] == "bellman"
        return as_claimed(keys) - 30 * sign + (0 if is_best else 5)

    headline, count = findings("claims", *(made_up(n, score) for n in QUESTIONS["claims"].studies))
    assert headline.endswith(f"With α = 0.1, Bellman {verb} itself at the defaults by 30.0 steps.")
    assert count.startswith("Of the 39 claims")


@either_way
def test_audit(made_up, sign, verb):
    def score(keys):
        if keys["protocol"] == "textbook":
            return rso_gains(180 * sign)(keys)  # larger, but not the effect of one switch
        is_moved = keys["gap_term"] == "inside" and keys["operator"] == "rso_deterministic"
        return 150 - 30 * sign * is_moved

    names = ["audit", "audit_cells", "audit_gap_term", "audit_textbook"]
    flip, textbook = findings("audit", *(made_up(name, score) for name in names))
    assert f"with gap_term = inside, RSO (β = 1) of Table 2 {verb} itself" in flip
    assert flip.endswith("by 30.0 steps.")
    assert textbook.endswith(f"RSO {verb} Bellman by 90.0 steps.")


def test_the_largest_effect_is_named_and_one_with_a_direction_comes_first():
    rows = pd.DataFrame({"gain": [0, -9, 3], "verdict": "undecided"})
    assert largest_effect(rows)["gain"] == -9
    assert largest_effect(rows.assign(verdict=["equivalent", "undecided", "better"]))["gain"] == 3


@either_way
def test_beta(made_up, sign, verb):
    names = ("beta_mean", "beta_spread")
    betas = {s.keys["beta"]: s.operator.beta for name in names for s in shipped().candidates(name)}

    def score(keys):
        beta = betas[keys["beta"]]
        return 180 - sign * (40 * beta.mean + 30 * beta.sd)

    random, constant, _ = findings("beta", *(made_up(name, score) for name in names))
    assert re.search(rf"a random β {verb} a constant of the same mean by [\d.]+%", random)
    best, steps = (1.5, 60) if sign > 0 else (0.25, 10)
    assert constant == f"The best constant, β = {best}, {verb} β = 0 by {steps}.0 steps."


@either_way
def test_the_originals_scores(made_up, sign, verb):
    def score(keys):
        miss = 9 if keys["operator"] == "consistent" else 2
        elsewhere = 0 if keys["epsilon"] in (0.4, 0.7) else 40
        return ORIGINAL.get(keys["operator"], 0) - sign * miss + elsewhere

    side = "below" if sign > 0 else "above"
    ending = f"differs from the original's 127.58, and lies 9.0 steps {side} it."
    of_epsilon, _ = findings("epsilon", made_up("sensitivity_epsilon", score))
    assert "(ε = 0.4)" in of_epsilon and of_epsilon.endswith(ending)
    searched = (
        made_up(n, score, **ONE_OF_THE_SEARCH) for n in ("original_search", "original_candidates")
    )
    of_search, _ = findings("original", *searched)
    assert "(ε = 0.7, " in of_search and of_search.endswith(ending)


@either_way
def test_sensitivity(made_up, sign, verb):
    def score(keys):
        return rso_gains(sign * 20 * np.log2(160 / keys["bins"]))(keys)

    studies = (made_up(name, score) for name in ("sensitivity_bins", "sensitivity_alpha"))
    lead, slope, _ = findings("sensitivity", *studies)
    assert re.search(rf"11 settings, RSO with a random β {verb} Bellman by [\d.]+%", lead)
    assert slope.endswith(f"changes its mean lead by {'' if sign > 0 else '−'}10.0 steps.")


@either_way
def test_environments(made_up, sign, verb):
    def score(keys):
        return rso_gains(60 * (sign if keys["scored_by"] == "steps" else -sign))(keys)

    headline = findings("environments", made_up("environments", score))[0]
    assert f"untuned RSO (random β) {verb} Bellman by 18.3%." in headline


@pytest.mark.parametrize(("gap", "added"), [(5.0, "3.0"), (0.5, "−1.5")])
def test_planes(made_up, monkeypatch, gap, added):
    monkeypatch.setattr(theory.plane_figure, "planes", lambda *_: ["it needs kept tables"])

    def measures(keys):
        return {"score": 150, "gap": gap if keys["operator"] == "rso_stochastic" else 2}

    headline = findings("planes", made_up("planes", measures), trials={"planes": []})[0]
    assert headline == f"To Bellman's mean action gap of 2.0, RSO (random β) adds {added}."


@pytest.mark.parametrize(
    ("optimal", "ratio", "cases"), [(5, 2.0, "all 10 cases"), (3, 0.5, "8 of the 10 cases")]
)
def test_theory(tmp_path, optimal, ratio, cases):
    operators = pd.DataFrame(
        {"operator": ["rso_stochastic", "rso_deterministic", "rso_too_strong"]}
    )
    problems = pd.DataFrame(
        {"optimal_policies": [5, optimal], "gap_ratio": [9, ratio], "value_error": [0, 0.25]}
    )
    checks = operators.join(problems, how="cross").assign(
        beta="1.5", variation="usual", instances=5, error_sign="too low"
    )
    checks = checks.assign(preserves_values=False, preserves_policy=optimal == 5)
    checks.to_csv(tmp_path / "theory.csv")
    found = findings("theory", files={"theory.csv": tmp_path / "theory.csv"})
    assert found[0].endswith(f"policy in {cases}, and its largest error in a value is 0.25.")
    assert found[2].startswith("RSO (β = 1.5)")
    assert f"at least {ratio} times" in found[3]


@either_way
def test_reinforce(made_up, monkeypatch, sign, verb):
    def score(keys):
        return -40 + 10 * sign * keys["baseline"]

    preferences = np.log([2 - sign, 2 + sign]).reshape(1, 2, 1)  # of left and right
    monkeypatch.setattr(reinforce, "kept_table", lambda folder, seed: preferences)
    corridor = {"environment": "ShortCorridor-v0"}
    best = made_up("reinforce_confirmed", score, alpha=0.1, baseline=True, **corridor)
    scores, policy, baseline = findings("reinforce", made_up("reinforce", score, **corridor), best)
    assert scores.endswith(f"it scores −{40 - 10 * sign}.0 points.")
    assert policy.endswith(f"does so in {50 + 25 * sign}.0%.")
    assert f"baseline {verb} the same without one by {25 if sign > 0 else 20}.0%" in baseline
