import pandas as pd
import pytest

from rso.papers.replication.latex import escape
from rso.reports import selection, style
from rso.reports.labels import labels
from tests.helpers import settings


def keys_of(**keys):
    return pd.DataFrame([each.keys for each in settings(**keys)])


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"operator": ["bellman", "rso"]}, ["bellman", "rso"]),
        ({"epsilon": [0.1, 0.1000001]}, ["bellman, ε = 0.1", "bellman, ε = 0.1000001"]),
        (
            {"protocol": ["published", "textbook"]},
            ["bellman, protocol = published", "bellman, protocol = textbook"],
        ),
        (
            {"learner": ["q_learning", "reinforce"], "bins": [5, "5x6"]},
            ["bellman, bins = 5", "bellman, bins = 5x6", "reinforce"],
        ),
    ],
)
def test_labels_name_just_what_differs(keys, expected):
    assert labels(keys_of(**keys)) == expected


def test_every_method_keeps_a_colour_of_its_own():
    methods = [*style.COLOURS, "a", "b", "c", "d", "e", "f"]
    assert len(set(style.colours(methods).values())) == len(methods)
    assert style.colours(["bellman"])["bellman"] == style.colours(methods)["bellman"]


def test_latex_gets_text():
    assert escape(r"a_b 5% \input{x}") == r"a\_b 5\% \textbackslash{}input\{x\}"


def test_best_follows_the_direction_of_each_task():
    summary = keys_of(environment=["MountainCar-v0", "CartPole-v1"], alpha=[0.1, 0.2])
    summary = summary.assign(score=[1, 2, 1, 2], better=["lower", "lower", "higher", "higher"])
    assert selection.best(summary)["alpha"].tolist() == [0.1, 0.2]


def test_the_closest_setting_must_be_close_for_every_operator():
    summary = keys_of(operator=["bellman", "rso"], alpha=[0.1, 0.2]).assign(score=[10, 13, 30, 24])
    ranked = selection.distances(summary, pd.Series({"bellman": 10, "rso": 20}))
    assert ranked["alpha"].tolist() == [0.2, 0.2, 0.1, 0.1]
    assert ranked["distance"].iloc[0] == pytest.approx(12.5**0.5)
