"""`rso.judge` and `rso judge`, on scores from elsewhere."""

import re

import numpy as np
import pandas as pd
import pytest

import rso
from rso.cli import main


def scores(seeds=60, gain=20, methods=("dqn", "mine")):
    random = np.random.default_rng(0)
    index = [methods, ["car", "pole"], [0.001, 0.01, 0.1], range(1, seeds + 1)]
    table = pd.MultiIndex.from_product(index, names=["method", "task", "lr", "seed"]).to_frame(
        False
    )
    mean = 200 + gain * (table["method"] == "mine") - 50 * (table["lr"] != 0.01)
    return table.assign(score=(mean + random.normal(0, 5, len(table))).round(2))


def verdicts(table, **options):
    return rso.judge(table, versus="dqn", **options).verdicts


def test_verdicts_follow_each_tasks_direction_and_margin():
    found = rso.judge(scores(), versus="DQN", better={"car": "lower"}, margin={"pole": 30})
    assert found.verdicts[["method", "task", "verdict", "seeds"]].to_numpy().tolist() == [
        ["mine", "car", "worse", 60],
        ["mine", "pole", "equivalent", 60],
    ]
    assert found.verdicts["difference"].tolist() == pytest.approx([20, 20], abs=2)
    assert found.summary.query("task == 'pole'")["lr"].tolist() == [0.01, 0.01]
    assert rso.judge(scores(), versus="dqn").overall["verdict"].tolist() == ["better"]


def test_the_order_of_rows_and_the_numbers_of_unshared_seeds_play_no_part():
    table = scores()
    own_seeds = table.assign(seed=table["seed"] + 1000 * (table["method"] == "mine"))
    for other in (table.sample(frac=1, random_state=0), own_seeds):
        found = verdicts(other).sort_values("task")
        assert found["ci_low"].tolist() == pytest.approx(verdicts(table)["ci_low"].tolist())


def test_a_spreadsheets_file_gives_the_same_outputs_and_its_text_stays_text(tmp_path, capsys):
    name = "=cmd|<b>$x$ & y"
    table = scores().replace("mine", name).assign(minutes=range(720))
    theirs = table.rename(columns={"method": "Algo", "score": "Eval return"})
    text = theirs.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    (tmp_path / "runs.csv").write_text(f"My runs\r\n\r\n{text};;;;\r\n", "utf-8-sig", newline="")
    command = [
        "judge",
        str(tmp_path / "runs.csv"),
        "--versus",
        "dqn",
        "--out",
        str(tmp_path / "out"),
    ]
    assert main([*command, "--columns", "method=algo", "score=eval_return"]) == 2
    assert "the column minutes changes from run to run" in capsys.readouterr().err
    assert (
        main([*command, "--columns", "method=algo", "score=eval_return", "--ignore", "minutes"])
        == 0
    )
    assert f"{name} beats dqn by 9." in capsys.readouterr().out
    found = pd.read_csv(tmp_path / "out/verdicts.csv")
    assert found["ci_low"].tolist() == pytest.approx(verdicts(scores())["ci_low"].tolist())
    assert set(found["method"]) == {f"'{name}"}
    page = re.sub('src="[^"]*"', "", (tmp_path / "out/report.html").read_text())
    assert "&lt;b&gt;" in page and "<b>$" not in page
    assert not re.search(r"\b(nan|None|NA)\b", page)
    assert r"\$x\$ \& y" in (tmp_path / "out/table.tex").read_text()


def test_a_run_that_diverged_is_a_failure():
    table = scores()
    table.loc[table["method"] == "mine", "score"] = np.nan
    with pytest.warns(UserWarning, match="mine diverged at every setting"):
        assert set(verdicts(table, floor=0)["verdict"]) == {"worse"}


def test_unequal_grids_are_judged_with_a_warning():
    with pytest.warns(UserWarning, match="unequal.*3 for mine; 2 for dqn"):
        assert len(verdicts(scores().query("method == 'mine' or lr != 0.1"))) == 2


def test_only_a_setting_that_cannot_win_may_stop_after_20_seeds():
    table = scores()
    assert verdicts(table.query("lr == 0.01 or seed <= 20")).equals(verdicts(table))
    for kept in ("lr != 0.01 or seed <= 20", "lr == 0.01 or seed <= 19"):
        with pytest.raises(rso.RsoError, match=r"lacks 4. seeds"):
            verdicts(table.query(kept))


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.drop(index=66), {}, r"dqn, lr = 0.01 on car lacks 1 seed .*: 7\."),
        (lambda t: pd.concat([t, t[5:6]]), {}, "rows 7 and 722 are duplicates"),
        (lambda t: t.query("seed < 11"), {}, "floor: car has 10 seeds"),
        (lambda t: t.query("task == 'car' or method == 'mine'"), {}, "does not on pole"),
        (lambda t: t.query("method == 'dqn'"), {}, "no other method"),
        (lambda t: t.replace("dqn", "DQN2"), {}, "did you mean 'DQN2'"),
        (lambda t: t.rename(columns={"method": "algo"}), {}, "columns method.*method=algo"),
        (lambda t: pd.concat([t, t[:1].assign(method="Dqn")]), {}, "spelt in another way"),
        (lambda t: t.assign(score=["high", *t["score"][1:]]), {}, "row 2, column score: 'high'"),
        (lambda t: t, {"floor": 900}, "Is higher really better"),
        (lambda t: t, {"better": "up"}, "better = 'up'"),
        (lambda t: t, {"margin": {"cart": 1}}, "did you mean 'car'"),
        (lambda t: t, {"tune_on": 0}, "tune_on = 0"),
    ],
)
def test_bad_scores_are_refused_with_the_cause(change, options, message):
    with pytest.raises(rso.RsoError, match=message):
        verdicts(change(scores()), **options)
