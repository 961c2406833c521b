"""Each conclusion of `extended`, on made-up scores that point either way."""

import re
from importlib import import_module

import pandas as pd
import pytest

from rso.papers.extended.answer import Evidence
from rso.papers.replication.judging import in_one, judged
from tests.papers.shipped import PAPER, shipped
from tests.papers.test_claims import as_claimed
from tests.reports.made_up import summarised

ORIGINAL = {row["operator"]: row["original"] for row in PAPER.defaults}
YARDSTICKS = {"push with the velocity": 119.4}


@pytest.fixture
def made_up(tmp_path):
    def make(name, score, **only):
        settings = [s for s in shipped().candidates(name) if only.items() <= s.keys.items()]
        study = summarised(tmp_path / name, settings, score)
        study.settings = settings
        return study

    return make


def findings(question, *studies, **tables):
    evidence = Evidence({s.name: s for s in studies}, PAPER, YARDSTICKS, tables, {}, [60, 120])
    return " ".join(import_module(f"rso.papers.extended.{question}").answer(evidence).sentences)


def rso_gains(steps):
    return lambda keys: 150 - steps * keys["operator"].startswith("rso")


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (40, 10, r"tuned, RSO .β = 1. beats Bellman by 10.0 steps .* it beats Bellman by 40.0"),
        (0, -10, r"tuned, RSO .β = 1. trails Bellman by 10.0 .* it is equivalent to Bellman"),
    ],
)
def test_tuning(made_up, before, after, words):
    one = {"epsilon": 0.1, "epsilon_decay": 1, "alpha": 1, "alpha_decay": 1, "gamma": 1}
    tuned, search = (made_up(name, rso_gains(after), **one) for name in ("tuned", "tuning"))
    text = findings("tuning", made_up("sweep", rso_gains(before)), search, tuned)
    assert re.search(words, text)


@pytest.mark.parametrize(
    ("gain", "words"), [(0, "claim is supported"), (30, "claim is contradicted")]
)
def test_claims(made_up, gain, words):
    study = made_up("open_claims", lambda keys: as_claimed(keys) - gain * (keys["alpha"] == 0.1))
    before = judged(in_one(study), PAPER)[0].assign(verdict="supported")
    before.loc[before["key"].isin(["beats_bellman", "original"]), "verdict"] = "inconclusive"
    text = findings("claims", study, claims=before)
    assert text.startswith("With up to 120 seeds, of the 39 claims")
    assert words in text


@pytest.mark.parametrize(
    ("shift", "words"),
    [
        (30, ["move a score are: gap_term.", "With gap_term: inside, we clearly miss 3"]),
        (0, ["move a score are: none.", "we reproduce all 7"]),
    ],
)
def test_audit(made_up, shift, words):
    def score(keys):
        flipped = keys["protocol"] == "textbook" and keys["operator"] == "rso_stochastic"
        return as_claimed(keys) + shift * ((keys["gap_term"] == "inside") + 2 * flipped)

    names = ["audit", "audit_gap_term", "audit_cells", "audit_textbook"]
    text = findings("audit", *(made_up(name, score) for name in names))
    assert all(each in text for each in words)
    assert f"Under the textbook's protocol, RSO {'trails' if shift else 'beats'} Bellman" in text


@pytest.mark.parametrize(
    ("of_mean", "of_spread", "words"),
    [
        (30, -30, "a random β trails a constant"),
        (0, 30, "a random β beats a constant"),
    ],
)
def test_beta(made_up, of_mean, of_spread, words):
    betas = {
        s.keys["beta"]: s.operator.beta
        for n in ("beta_mean", "beta_spread")
        for s in shipped().candidates(n)
    }

    def score(keys):
        return 180 - of_mean * betas[keys["beta"]].mean - of_spread * betas[keys["beta"]].sd

    text = findings("beta", made_up("beta_mean", score), made_up("beta_spread", score))
    assert words in text
    assert ("β = 1.5, beats β = 0 by 45.0" in text) == bool(of_mean)


@pytest.mark.parametrize(
    ("miss", "of_epsilon", "of_search"),
    [
        (0, "It can: we get all three of the original's scores at ε = 0.4.", "can explain it"),
        (9, "No: each ε", "not shown to explain it"),
    ],
)
def test_the_originals_scores(made_up, miss, of_epsilon, of_search):
    def score(keys):
        return ORIGINAL.get(keys["operator"], 0) + miss + 20 * (keys["epsilon"] not in (0.4, 0.7))

    assert of_epsilon in findings("epsilon", made_up("sensitivity_epsilon", score))
    few = {"epsilon_decay": 1, "alpha": 1, "alpha_decay": 1, "gamma": 1}
    text = findings(
        "original", *(made_up(n, score, **few) for n in ("tuning", "original_candidates"))
    )
    assert of_search in text
    assert "The closest is ε = 0.7" in text


@pytest.mark.parametrize(
    ("sign", "words"),
    [
        (1, ["11 settings, RSO with a random β beats", "grows"]),
        (-1, ["11 settings, RSO with a random β trails", "shrinks"]),
    ],
)
def test_sensitivity(made_up, sign, words):
    def score(keys):
        return rso_gains(sign * 800 / keys["bins"])(keys) + 50 * keys["alpha"]

    text = findings(
        "sensitivity", made_up("sensitivity_bins", score), made_up("sensitivity_alpha", score)
    )
    assert all(each in text for each in words)
    assert "depends most on α" in text


@pytest.mark.parametrize(("gain", "winner"), [(20, "Acrobot-v1"), (-20, "CartPole-v1")])
def test_environments(made_up, gain, winner):
    study = made_up("environments", rso_gains(gain))
    text = findings("environments", study)
    assert f"It is better on {winner}, and worse" in text


@pytest.mark.parametrize(("gain", "words"), [(20, "(β = 1) beats"), (-20, "(β = 1) trails")])
def test_environments_in_all(made_up, gain, words):
    study = made_up(
        "environments", lambda k: rso_gains(gain if k["scored_by"] == "steps" else -gain)(k)
    )
    assert words in findings("environments", study)


@pytest.mark.parametrize(("gap", "word"), [(5.0, "widest"), (0.1, "narrowest")])
def test_planes(made_up, gap, word):
    study = made_up(
        "planes", lambda k: {"score": 150, "gap": gap if k["operator"] == "bellman" else 1}
    )
    assert f"{word} under Bellman" in findings("planes", study)


@pytest.mark.parametrize(
    ("keeps", "ratio", "words"),
    [
        (
            True,
            2,
            "Yes: on 5 small problems, RSO keeps the optimal values and policy, and it widens",
        ),
        (False, 2, "No: on 5 small problems, RSO does not always keep"),
        (
            True,
            1,
            "No: on 5 small problems, RSO keeps the optimal values and policy, and it does not",
        ),
    ],
)
def test_theory(keeps, ratio, words):
    checks = pd.DataFrame(
        {
            "operator": ["rso_stochastic", "rso_deterministic", "rso_too_strong", "mellowmax"],
            "preserves_values": [True, True, not keeps, False],
            "preserves_policy": [True, keeps, True, True],
        }
    ).assign(
        beta="1.5",
        variation="usual",
        instances=5,
        gap_ratio=ratio,
        value_error=0.0,
        error_sign="too low",
    )
    text = findings("theory", theory=checks)
    assert text.startswith(words)
    assert ("it loses optimality" in text) == keeps
    assert "the values move under Mellowmax." in text


@pytest.mark.parametrize(
    ("gain", "timed_out", "words"),
    [
        (20, 0.0, ["scores 180.0", "All 6 settings are better"]),
        (-20, 1.0, ["fails to learn", "All 6 settings are worse"]),
    ],
)
def test_reinforce(made_up, gain, timed_out, words):
    def score(keys):
        return {"score": 200 - gain * keys["baseline"], "truncated": timed_out}

    study = made_up("reinforce", score, environment="MountainCar-v0")
    best = made_up(
        "reinforce_confirmed", score, environment="MountainCar-v0", alpha=0.1, baseline=True
    )
    assert all(each in findings("reinforce", study, best) for each in words)
