"""The claims, in a world where the replication is right and in one where it is wrong."""

import pandas as pd
import pytest

from rso.papers import orchard
from rso.papers.config import Orchard
from rso.papers.outputs import Material
from rso.papers.replication import tables
from rso.papers.replication.claims import judge_claims, judge_open_claims
from rso.papers.replication.published import distances
from rso.papers.replication.report import answer
from rso.reports.analysis.study import Design
from tests.helpers import settings
from tests.papers.shipped import FILES, PAPER, shipped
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


def claims_if(tmp_path, score, looks=(), spread=0.05):
    study = summarised(
        tmp_path,
        shipped().candidates("open_claims"),
        score,
        spread=spread,
        design=Design(looks=looks),
    )
    return judge_open_claims(study, PAPER)


def keys_with(verdict, claims):
    return set(claims.loc[claims["verdict"] == verdict, "key"])


def test_where_the_replication_is_right_only_the_originals_scores_fall(tmp_path):
    claims, _ = claims_if(tmp_path, as_claimed)
    assert keys_with("contradicted", claims) == {"original", "shortfall"}
    assert keys_with("untested", claims) == {"resemblance"}
    assert keys_with("inconclusive", claims) == set()
    assert keys_with("consistent", claims) == {"number"}
    usual, tuned, published = answer(claims)
    assert usual == (
        "At the paper's default settings, yes: RSO usually beats Bellman's operator. It wins 100% "
        "of pairs of runs (93 to 100), and is 42.4 steps ahead on average."
    )
    assert "RSO usually beats" in tuned and "is 8.0 steps ahead" in tuned
    assert published.startswith("All 7 published scores are consistent with ours, though a gap of")


def test_in_its_mirror_image_every_ranking_falls(tmp_path):
    def mirrored(keys):
        gain = 50 * (keys["alpha"] == 0.1)
        return 270 - as_claimed(keys) - gain

    claims, _ = claims_if(tmp_path, mirrored)
    assert set(claims["verdict"]) == {"contradicted", "untested"}
    first, second, third = answer(claims)
    assert "no: RSO usually loses to" in first and "is 42.4 steps behind" in first
    assert "is 8.0 steps behind" in second
    assert third == "None of the 7 published scores is consistent with ours."


def test_a_perfect_replication_finds_every_score_consistent_and_says_what_it_could_miss(tmp_path):
    claims, _ = claims_if(tmp_path, lambda keys: as_claimed(keys) + 15 * (-1) ** keys["seed"])
    gap = claims.loc[claims["key"] == "number", "detectable"].max()
    assert 8 < gap < 12
    assert answer(claims)[2] == (
        f"All 7 published scores are consistent with ours, though a gap of up to {gap:.1f} steps "
        "could have gone unseen."
    )


def test_table_3_has_the_papers_columns_and_ours_beside_them(tmp_path):
    sweep = summarised(tmp_path, shipped().candidates("sweep"), as_claimed, spread=0.05)
    rows, _ = tables.table3(Material({"sweep": sweep}, FILES))
    ours = ["epsilon", "epsilon_decay", "win_share"]
    assert list(rows) == ["operator", *ours, *(f"replication_{name}" for name in ours)]
    assert rows.iloc[:, 1:4].to_numpy().tolist() == rows.iloc[:, 4:].to_numpy().tolist()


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
    assert "is not shown to differ" in answer(claims)[1]
    folders = {folder.rpartition("_alpha")[0] for folder in asked}
    assert "MountainCar-v0/bellman/eps0.1_decay0.999" in folders
    assert "MountainCar-v0/bellman/eps0.5_decay1" not in folders


def test_what_was_not_run_is_untested(tmp_path):
    study = summarised(tmp_path, shipped().candidates("defaults"), as_claimed)
    claims, _ = judge_claims({"defaults": study.scores}, PAPER)
    assert {"alpha_gamma", "each_epsilon", "tuned_bellman"} < keys_with("untested", claims)
    assert "beats_bellman" in keys_with("supported", claims)


def test_the_closest_setting_must_be_close_for_every_operator(tmp_path):
    means = {"bellman": {0.1: 10, 0.2: 13}, "rso": {0.1: 30, 0.2: 24}}
    grid = settings(operator=list(means), alpha=[0.1, 0.2])
    study = summarised(tmp_path, grid, lambda keys: means[keys["operator"]][keys["alpha"]])
    ranked = distances(study.scores, pd.Series({"bellman": 10, "rso": 20}))
    assert ranked["alpha"].tolist() == [0.2, 0.2, 0.1, 0.1]
    assert ranked["distance"].iloc[0] == pytest.approx(12.5**0.5)


@pytest.mark.parametrize(("reward", "profits"), [(19, True), (-19, False)])
def test_the_orchard_speaks_of_a_profit_only_if_there_is_one(tmp_path, reward, profits):
    (source := tmp_path / "in.csv").write_text(
        f"A,B,C,action,reward\n1,2,3,Wait,-1\n1,2,3,Harvest,{reward}\n"
    )
    worked = orchard.worked(Material({}, {"config/orchard.csv": source}), Orchard())
    text = orchard.answers(dict(zip(orchard.THETA, worked, strict=True)))[0]
    assert ("profit" in text) == profits
