"""Figures, tables and supplements that go into a paper as they are."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

from rso.errors import RsoError
from rso.operators.catalog import DISTINCT
from rso.reports import (
    aggregate,
    curves,
    effects,
    gains,
    sensitivity,
    snapshots,
    style,
    supplement,
    table,
    verdicts,
)
from rso.reports.looks import looks_of
from rso.reports.study import read_table
from rso.studies.sources import sources_of
from tests.helpers import settings
from tests.reports.made_up import plan_of, replayed, summarised

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def compiled(folder, body, preamble=r"\usepackage{graphicx}"):
    """Set a two-column article, and give what LaTeX complains of."""
    document = (
        rf"\documentclass[twocolumn]{{article}}{preamble}\begin{{document}}{body}\end{{document}}"
    )
    (folder / "paper.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "paper"]
    log = subprocess.run(command, cwd=folder, input=b"", capture_output=True)
    assert log.returncode == 0, log.stdout.decode(errors="replace")[-1500:]
    return re.findall(r"Overfull.*|.*Float too large.*", log.stdout.decode(errors="replace"))


def score(keys):
    place = [*DISTINCT, "mine"].index(keys["operator"])
    return 200 + place * (keys["reward_noise"] - 1) + 30 * keys["alpha"] + 10 * keys["epsilon"]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Twelve methods on eight tasks."""
    root = tmp_path_factory.mktemp("large")
    search = {"operator": "all", "environment": ["MountainCar-v0", "CartPole-v1"], "seeds": 2}
    search |= {
        "reward_noise": [0, 1, 3, 10],
        "alpha": [0.1, 0.5],
        "epsilon": [0.1, 0.3],
        "search": 2,
    }
    follow_up = {"best_of": "s", "versus": "bellman", "seeds": 6}
    plan = plan_of(operators={"mine": "advantage"}, studies={"s": search, "f": follow_up})
    study = replayed(root, plan, "f", score, whole=True, spread=5)
    study.search = summarised(root / "s", plan.candidates("s"), score, seeds=2)
    return study


def made_up_snapshots(study):
    values = {name: np.arange(1.0, 6) for name in snapshots.MEASURES}
    trials = [
        pd.DataFrame(values | {"steps": np.arange(1, 6) * 1e5}) * (1 + s / 9) for s in range(3)
    ]
    one = snapshots.of_setting(trials)
    return pd.concat(one.assign(folder=folder) for folder in study.summary["folder"])


FIGURES = {
    "effects": lambda study: effects.of_study(study, study.verdicts),
    "curves": lambda study: curves.draw(study, {"far below": -900}),
    "sensitivity": lambda study: sensitivity.draw(sensitivity.table(study.search)),
    "aggregate": lambda study: aggregate.draw(study, aggregate.table(study, study.search, {}), {}),
    "gains": lambda study: gains.draw(gains.table(study, study.verdicts)),
    "snapshots": lambda study: snapshots.draw(study, made_up_snapshots(study)),
}


@pytest.mark.parametrize("name", FIGURES)
def test_twelve_methods_on_eight_tasks_fit_one_page_and_keep_their_looks(large, name):
    (page,) = FIGURES[name](large)
    style.finish(page)
    page.draw_without_rendering()
    assert page.get_figwidth() <= 7 and page.get_figheight() <= 9
    assert min(text.get_fontsize() for text in page.findobj(Text) if text.get_text()) >= 7
    assert page.bbox_inches.padded(0.01).contains(*page.get_tightbbox().max)
    assert page.bbox_inches.padded(0.01).contains(*page.get_tightbbox().min)
    looks = set(zip(large.summary["colour"], large.summary["marker"], strict=True))
    drawn = {(line.get_color(), line.get_marker()) for axis in page.axes for line in axis.lines}
    assert len(looks) == 12 and len(drawn & looks) >= 11
    assert {each for each in drawn if each[1] not in ("None", None)} <= looks


def test_a_legend_keeps_the_order_of_the_methods_whichever_panel_shows_them_first():
    (page,), axes = style.panels(2, 2, 2)
    for axis, order in zip(axes, [1, 0], strict=True):
        row = {"method": f"method {order}", "order": order, "colour": "red", "marker": "o"}
        axis.plot([0], [0], **style.look_of(row))
    style.finish(page)
    assert [text.get_text() for text in page.legends[0].get_texts()] == ["method 0", "method 1"]


def test_a_reference_line_never_squashes_the_curves_and_ticks_are_short(large):
    (page,) = FIGURES["curves"](large)
    style.finish(page)
    assert page.axes[0].get_ylim()[0] > 50
    assert page.legends[0].get_texts()[-1].get_text() == "far below (-900.0), off the scale"
    ticks = page.axes[0].xaxis.get_major_formatter()
    assert [ticks(count, 0) for count in (0, 500, 2500, 200_000, 1e6)] == [
        "0",
        "500",
        "2.5k",
        "200k",
        "1M",
    ]


def test_what_does_not_fit_goes_on_further_pages(tmp_path):
    rows = pd.DataFrame({"label": map(str, range(200)), "panel": ["a", "b"] * 100, "axis": "x"})
    pages = effects.draw(rows.assign(gain=1.0, ci_low=0.0, ci_high=2.0))
    assert max(page.get_figheight() for page in pages) <= 9
    shown = [tick.get_text() for page in pages for a in page.axes for tick in a.get_yticklabels()]
    assert sorted(shown) == sorted(rows["label"])
    style.save(pages[:2], tmp_path / "a.png", tmp_path / "a.pdf", scale=1)
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "a.pdf").read_bytes())) == 2


def test_looks_differ_and_users_can_set_colours_and_the_order():
    names = ["a", "rso_stochastic", "bellman", *"bcdefghijklmnopqrstuv"]
    usual = looks_of(dict(zip(names, names, strict=True)))
    assert len({look[1:] for look in usual.values()}) == 24
    assert len({look.marker for look in list(usual.values())[:12]}) == 12
    greys = sorted(np.dot(to_rgb(usual[name].colour), [0.3, 0.59, 0.11]) for name in names[:4])
    assert min(np.diff(greys)) > 0.1
    config = plan_of(colours={"Bellman": "Teal"}, order=["sarsa", "RSO"]).config
    names = ["bellman", "rso", "sarsa"]
    found = looks_of(dict(zip(names, names, strict=True)), config.order, config.colours)
    assert [look.order for look in found.values()] == [2, 1, 0]
    assert found["bellman"].colour == "#008080"
    for wrong in ({"colours": {"rso": None}}, {"colours": {"rsoo": "red"}}, {"order": ["belman"]}):
        with pytest.raises(RsoError, match=r"in quotes|did you mean"):
            plan_of(**wrong)


def test_a_name_that_the_font_lacks_gets_one_warning(tmp_path, capsys, recwarn):
    for _ in range(2):
        style.save(style.in_words("演算子 μ"), tmp_path / "a.png", tmp_path / "a.pdf", scale=1)
    assert capsys.readouterr().err.count("演算子") == 1 and not recwarn


@pytest.mark.parametrize("sign", [1, -1])
def test_the_gain_is_drawn_against_a_constant_of_the_task(tmp_path, sign):
    steps = [{"physics": {"dt": dt}, "max_steps": round(100 / dt)} for dt in (0.2, 0.1, 0.05)]
    keys = {"environment": "Acrobot-v1", "operator": ["bellman", "rso"], "versus": "bellman"}
    plan = plan_of(studies={"s": keys | {"variants": steps}})

    def score(keys):
        is_ahead = (keys["operator"] == "rso") == (sign > 0)
        return 1000 - is_ahead * keys["max_steps"] / 10

    study = summarised(tmp_path, plan.candidates("s"), score)
    assert study.summary["task_name"][0] == "Acrobot-v1, dt = 0.2"
    rows = gains.table(study, verdicts.judged(study, plan.pairs("s"), verdicts.Criteria([60]))[0])
    assert rows.set_index("value")["gain_percent"].to_dict() == pytest.approx(
        {0.2: sign * 5, 0.1: sign * 10, 0.05: sign * 20}
    )
    assert (rows["ci_low"] < rows["gain_percent"]).all() and set(rows["key"]) == {"physics.dt"}


def table_of(tmp_path, means, shown=None, **keys):
    plan = plan_of(studies={"s": keys if "variants" in keys else {"operator": list(means), **keys}})
    study = summarised(
        tmp_path, plan.candidates("s"), lambda k: means[k["operator"]], whole=True, **shown or {}
    )
    return table.of_study(study, read_table(tmp_path / "comparisons.csv"), pd.DataFrame())


@pytest.mark.parametrize(("environment", "best"), [("Acrobot-v1", "100"), ("CartPole-v1", "500")])
def test_the_table_marks_the_best_and_those_not_shown_to_be_worse(tmp_path, environment, best):
    means = {"bellman": 100, "rso": 101, "sarsa": 499, "advantage": 500, "mellowmax": np.nan}
    text = table_of(tmp_path, means, environment=environment)
    assert re.findall(r"\\rsobest{(\d+)", text) == [best]
    assert re.findall(r"\\underline{(\d+)", text) == [{"100": "101", "500": "499"}[best]]
    assert len({len(decimals) for decimals in re.findall(r"\d\.(\d+)}? &", text)}) == 1
    assert "diverged" in text and "Training lasts" not in text


def test_the_table_names_a_budget_that_differs(tmp_path):
    variants = [{"operator": "bellman"}, {"operator": "rso", "train_steps": 5000}]
    text = table_of(tmp_path, {"bellman": 1, "rso": 2}, variants=variants)
    assert "Training lasts 10,000 episodes for Bellman; 5,000 steps for RSO." in text


@needs_latex
def test_a_large_table_and_any_text_compile_within_their_width(large, tmp_path):
    name = r"a_b 5% \x{ & βτ é中 ^~#$"
    odd = table_of(tmp_path, {"bellman": 1, "rso": 2}, {"names": {"rso": name}, "scale": 0.5})
    wide = table.of_study(large, read_table(large.folder / "comparisons.csv"), large.verdicts)
    code = {name: f"def f(q):  # \\end{{verbatim}} \\input{{x}} {name}\n\treturn '{'x' * 200}'"}
    sections = supplement.sections(large, large.search, supplement.Origin("run --it", code))
    assert [each.title for each in sections] == [
        *("Fixed keys", "Values tried", "Seeds", "Winners", "Code", "Versions", "Command")
    ]
    assert "quick look" in odd
    body = rf"\begin{{table}}{odd}\end{{table}}{supplement.as_latex(sections)}"
    assert compiled(tmp_path, body, preamble="") == []
    assert compiled(tmp_path, rf"\begin{{table*}}{wide}\end{{table*}}") == []


def test_the_supplement_has_every_key_under_those_who_share_it(large):
    sections = supplement.sections(large, large.search, supplement.Origin("", {}))
    fixed, tried = dict(sections[0].entries), sections[1].entries
    assert "gamma = 0.9" in fixed["All"] and "alpha =" not in " ".join(fixed.values())
    assert "max_steps = 500" in fixed["CartPole-v1"] and "omega = 1" in fixed["Mellowmax"]
    assert sorted(tried) == [("All", "alpha: 0.1, 0.5"), ("All", "epsilon: 0.1, 0.3")]


def test_the_supplement_has_a_users_function_with_what_it_uses_and_no_more(tmp_path):
    kept = "import math\nSCALE = 2\ndef helper(x):\n    return SCALE * math.exp(x)  # why\n"
    kept += "def mine(reward):\n    return helper(reward)"
    (tmp_path / "ops.py").write_text(f"import os\nSECRET = 1\n{kept}\n\ndef other(): pass\n")
    found = sources_of(settings({"mine": f"{tmp_path}/ops.py:mine"}, operator="mine"))
    assert list(found.values()) == [kept]
