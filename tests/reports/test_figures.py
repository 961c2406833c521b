"""Figures that go into a paper as they are."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text

from rso.errors import RsoError
from rso.operators.catalog import BUILT_IN
from rso.reports.analysis.names import BUILT_IN_COLOURS, appearances
from rso.reports.analysis.study import Design
from rso.reports.figures import curves, effects, sensitivity, style
from rso.statistics.estimates import band
from tests.reports.made_up import plan_of, summarised


def made_up_snapshots(study):
    values = np.outer(np.arange(1.0, 6), [1, 1.1, 1.2])
    one = {"steps": np.arange(1, 6) * 1e5}
    for name in curves.SNAPSHOT_MEASURES:
        one |= band(values, name, f"{name}_")
    return pd.concat(pd.DataFrame(one).assign(folder=each) for each in study.scores.summary.index)


FIGURES = {
    "effects": effects.effects,
    "curves": lambda study: curves.curves(study, yardsticks={"far below": -900}),
    "sensitivity": lambda study: sensitivity.sensitivity(study)[1],
    "aggregate": lambda study: effects.aggregate(study)[1],
    "gains": lambda study: sensitivity.gains(study)[1],
    "snapshots": lambda study: curves.draw_snapshots(study.scores, made_up_snapshots(study)),
}


def assert_readable(page, width=7):
    style.finish(page)
    page.draw_without_rendering()
    assert page.get_figwidth() <= width and page.get_figheight() <= 9
    assert min(text.get_fontsize() for text in page.findobj(Text) if text.get_text()) >= 7
    assert page.bbox_inches.padded(0.01).contains(*page.get_tightbbox().max)
    assert page.bbox_inches.padded(0.01).contains(*page.get_tightbbox().min)
    assert min(min(axis.bbox.size) for axis in page.axes) / page.dpi > 0.35


@pytest.mark.parametrize("name", FIGURES)
def test_twelve_methods_on_eight_tasks_fit_one_page_and_keep_their_appearance(large, name):
    (page,) = FIGURES[name](large)
    assert_readable(page)
    shown = set(large.scores.summary[["colour", "marker"]].itertuples(index=False))
    drawn = {(line.get_color(), line.get_marker()) for axis in page.axes for line in axis.lines}
    assert len(shown) == 12 and len(drawn & shown) >= 11
    assert {each for each in drawn if each[1] not in ("None", None)} <= shown


def test_five_methods_and_two_learners_stay_readable_on_a_narrow_page(tmp_path):
    keys = {"learner": ["q_learning", "tile_coding"], "tiles": 4, "versus": "bellman"}
    keys["operator"] = ["bellman", "advantage", "clipped_advantage", "munchausen", "mellowmax"]
    keys["environment"] = ["MountainCar-v0", "CartPole-v1", "Acrobot-v1"]
    settings, design = plan_of(studies={"s": keys}).candidates("s"), Design("bellman")
    study = summarised(tmp_path, settings, lambda _: 9, seeds=2, whole=True, design=design)
    with style.at_width(5.5):
        for name in ("effects", "aggregate", "curves"):
            (page,) = FIGURES[name](study)
            assert_readable(page, 5.5)
    assert min(axis.bbox.height for axis in page.axes) / page.dpi > 1


def test_a_legend_keeps_the_order_of_the_methods_whichever_panel_shows_them_first():
    (page,), axes = style.panels(2, 2, 2)
    for axis, order in zip(axes, [1, 0], strict=True):
        row = {
            "method": f"method {order}",
            "order": order,
            "colour": "red",
            "marker": "o",
            "line": "solid",
        }
        axis.plot([0], [0], **style.line_of(row))
    style.finish(page)
    assert [text.get_text() for text in page.legends[0].get_texts()] == ["method 0", "method 1"]


def test_a_reference_line_never_squashes_the_curves_and_ticks_are_short(large):
    (page,) = FIGURES["curves"](large)
    style.finish(page)
    assert page.axes[0].get_ylim()[0] > 50
    assert page.legends[0].get_texts()[-1].get_text().endswith("off the scale")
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
    pages = effects.forest(rows.assign(gain=1.0, ci_low=0.0, ci_high=2.0), effects.GAINS)
    assert max(page.get_figheight() for page in pages) <= 9
    shown = [tick.get_text() for page in pages for a in page.axes for tick in a.get_yticklabels()]
    assert sorted(shown) == sorted(rows["label"])
    style.save(pages[:2], tmp_path / "a.png", scale=1)
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "a.pdf").read_bytes())) == 2


def in_a_table(*operators):
    return [(operator, "q_learning") for operator in operators]


def test_methods_differ_in_appearance_and_users_can_set_colours_and_the_order():
    methods = in_a_table("a", "rso_stochastic", "bellman", *"bcdefghijklmnopqrstuv")
    usual = list(appearances(methods).values())
    assert len({each[1:] for each in usual}) == 24
    assert len({each.marker for each in usual[:12]}) == 12
    greys = sorted(np.dot(to_rgb(each.colour), [0.3, 0.59, 0.11]) for each in usual[:4])
    assert min(np.diff(greys)) > 0.1
    config = plan_of(colours={"Bellman": "Teal"}, order=["sarsa", "RSO"]).config
    found = appearances(in_a_table("bellman", "rso", "sarsa"), config.order, config.colours)
    assert [each.order for each in found.values()] == [2, 1, 0]
    assert found["bellman", "q_learning"].colour == "#008080"
    with pytest.raises(RsoError, match="in quotes"):
        plan_of(colours={"rso": None})


def test_a_built_in_operator_keeps_its_colour_in_every_study_and_with_every_learner():
    assert BUILT_IN_COLOURS.keys() == BUILT_IN.keys() - {"placebo"}
    found = appearances([*in_a_table("mine", "advantage", "bellman"), ("bellman", "dqn")])
    _, advantage, table, network = found.values()
    assert advantage.colour == appearances([("advantage", "dqn")])["advantage", "dqn"].colour
    assert table.colour == network.colour == "#000000" and table.line != network.line


def test_a_name_that_the_font_lacks_gets_one_warning(tmp_path, capsys, recwarn):
    for _ in range(2):
        style.save(style.in_words("演算子 μ"), tmp_path / "a.png", scale=1)
    assert capsys.readouterr().err.count("演算子") == 1 and not recwarn


@pytest.mark.parametrize("sign", [1, -1])
def test_the_gain_is_drawn_against_a_constant_of_the_task(tmp_path, sign):
    steps = [{"physics": {"dt": dt}, "max_steps": round(100 / dt)} for dt in (0.2, 0.1, 0.05)]
    keys = {"environment": "Acrobot-v1", "operator": ["bellman", "rso"], "versus": "bellman"}
    plan = plan_of(studies={"s": keys | {"variants": steps}})

    def score(keys):
        is_ahead = (keys["operator"] == "rso") == (sign > 0)
        return 1000 - is_ahead * keys["max_steps"] / 10

    study = summarised(tmp_path, plan.candidates("s"), score, design=Design("bellman"))
    assert study.scores.summary["task_name"].iloc[0] == "Acrobot-v1, dt = 0.2"
    rows = sensitivity.gains(study)[0]
    assert rows.set_index("value")["gain_percent"].to_dict() == pytest.approx(
        {0.2: sign * 5, 0.1: sign * 10, 0.05: sign * 20}
    )
    assert (rows["ci_low"] < rows["gain_percent"]).all() and set(rows["key"]) == {"physics.dt"}
