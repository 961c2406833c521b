"""The claims, in a world where the replication is right and in one where it is wrong."""

import pandas as pd
import pytest

from rso.papers.replication import answer
from rso.papers.replication.closest import distances
from rso.papers.replication.judging import in_one, judged
from rso.papers.tutorial import answers, orchard
from rso.reports.summary import keys_table
from tests.helpers import settings
from tests.papers.shipped import PAPER, shipped
from tests.reports.made_up import summarised

PUBLISHED = {
    (row["operator"], row["epsilon"], row["epsilon_decay"]): row["replication"]
    for row in [*PAPER.defaults, *PAPER.tuned]
}
# Without decay and with it, where the replication has published no score.
ELSEWHERE = {
    "bellman": (185, 160),
    "consistent": (182, 160),
    "rso_stochastic": (143, 141.5),
    "rso_deterministic": (130, 126),
}


def as_claimed(keys):
    usual = ELSEWHERE[keys["operator"]][keys["epsilon_decay"] < 1]
    return PUBLISHED.get((keys["operator"], keys["epsilon"], keys["epsilon_decay"]), usual)


def claims_if(tmp_path, score, looks=(), spread=0.05, **options):
    study = summarised(
        tmp_path, shipped().candidates("open_claims"), score, spread=spread, **options
    )
    return judged(in_one(study), PAPER, looks)


def keys_with(verdict, claims):
    return set(claims.loc[claims["verdict"] == verdict, "key"])


def test_where_the_replication_is_right_only_the_originals_scores_fall(tmp_path):
    claims, _ = claims_if(tmp_path, as_claimed)
    assert keys_with("contradicted", claims) == {"original", "shortfall"}
    assert keys_with("untested", claims) == {"resemblance"}
    assert keys_with("inconclusive", claims) == set()
    assert answer.sentences(claims) == [
        "At the paper's default settings, yes: RSO reaches the goal sooner than "
        "Bellman's operator, by 42.4 steps (42.4 to 42.4).",
        "With both at the settings that the replication tuned, it is ahead by "
        "8.0 steps (8.0 to 8.0).",
        "We reproduce all 7 published scores.",
    ]


def test_in_its_mirror_image_every_ranking_falls(tmp_path):
    def mirrored(keys):
        gain = 50 * (keys["alpha"] == 0.1)
        return 270 - as_claimed(keys) - gain

    claims, _ = claims_if(tmp_path, mirrored)
    assert set(claims["verdict"]) == {"contradicted", "untested"}
    first, second, third = answer.sentences(claims)
    assert "no: RSO reaches the goal later than Bellman's operator, by 42.4 steps (42.4" in first
    assert "behind by 8.0 steps (8.0 to" in second
    assert third == "We reproduce none of the 7 published scores; 7 clearly differ."


def test_open_claims_alone_ask_for_seeds(tmp_path):
    def close(keys):
        is_tuned_rso = (keys["operator"], keys["epsilon"], keys["epsilon_decay"]) == (
            "rso_stochastic",
            0.3,
            1,
        )
        return as_claimed(keys) + is_tuned_rso * 40 * (-1) ** keys["seed"]

    claims, asked = claims_if(tmp_path, close, [60, 120])
    assert "tuned_bellman" in keys_with("inconclusive", claims)
    assert "could be chance" in answer.sentences(claims)[1]
    folders = {folder.rpartition("_alpha")[0] for folder in asked}
    assert "MountainCar-v0/bellman/eps0.1_decay0.999" in folders
    assert "MountainCar-v0/bellman/eps0.5_decay1" not in folders


def test_what_was_not_run_is_untested(tmp_path):
    study = summarised(tmp_path, shipped().candidates("defaults"), as_claimed)
    claims, _ = judged({"defaults": study}, PAPER)
    assert {"alpha_gamma", "each_epsilon", "tuned_bellman"} < keys_with("untested", claims)
    assert "beats_bellman" in keys_with("supported", claims)


def test_the_closest_setting_must_be_close_for_every_operator():
    summary = keys_table(settings(operator=["bellman", "rso"], alpha=[0.1, 0.2]))
    ranked = distances(
        summary.assign(score=[10, 13, 30, 24]), pd.Series({"bellman": 10, "rso": 20})
    )
    assert ranked["alpha"].tolist() == [0.2, 0.2, 0.1, 0.1]
    assert ranked["distance"].iloc[0] == pytest.approx(12.5**0.5)


@pytest.mark.parametrize(("reward", "profits"), [(19, True), (-19, False)])
def test_the_orchard_speaks_of_a_profit_only_if_there_is_one(tmp_path, reward, profits):
    (source := tmp_path / "in.csv").write_text(
        f"A,B,C,action,reward\n1,2,3,Wait,-1\n1,2,3,Harvest,{reward}\n"
    )
    names = {"action": "orchard", "state": "orchard_state", "state_action": "orchard_state_action"}
    paths = {key: str(tmp_path / f"{name}.csv") for key, name in names.items()}
    orchard.write(trajectories=str(source), alpha=1e-4, gamma=1, **paths)
    text = answers.answers({name: pd.read_csv(paths[key]) for key, name in names.items()})[0]
    assert ("profit" in text) == profits
