"""A key that shapes an output, but that its rule leaves out of `params`, would leave it stale."""

import pytest
import yaml
from matplotlib.lines import Line2D
from matplotlib.text import Text

from rso.papers.config import Config, Study
from rso.reports.figures import style
from rso.studies.grid import KEYS

TARGETS = ["results/studies/kept/table.tex", "results/studies/tuned/report.html"]
TARGETS += ["results/reinforce/orchard.csv"]
CONFIG = {
    "seeds": 2,
    "trials_per_job": 1000,
    "studies": {
        "grid": {
            "environment": ["CartPole-v1", "Acrobot-v1"],
            "operator": ["bellman", "advantage", "consistent"],
            "alpha": [0.1, 0.5, 0.9],
            "train_episodes": 20,
            "test_episodes": 4,
            "max_steps": 150,
        },
        "kept": {"best_of": "grid"},
        "tuned": {"best_of": "grid", "versus": "bellman", "seeds": 4},
    },
}
# Each is a key, the studies that get it (or none for the top level), and its new value.
CHANGES = [
    ("names", [], {"bellman": "Usual"}),
    ("colours", [], {"bellman": "teal"}),
    ("order", [], ["consistent"]),
    ("figure_width", [], 5),
    ("scored_by", ["grid"], "return"),
    ("reference_scores", [], {"CartPole-v1": [0, 99], "Acrobot-v1": [-500, -80]}),
    ("orchard", [], {"alpha": 0.001}),
    ("margin", ["tuned"], 3),
    ("versus", ["tuned"], "advantage"),
    ("choose_by", ["kept", "tuned"], "area"),
    ("judge_by", ["tuned"], "area"),
    ("searches", ["tuned"], 2),
    ("one_setting", ["kept", "tuned"], True),
    ("keep", ["kept"], 2),
    ("max_seeds", ["tuned"], 8),
    ("keep_episodes", ["grid"], False),
    ("search", ["grid"], 2),
    ("seeds", [], 1),
    ("scale", [], 0.5),
]
# The others change which settings a study has, as do the keys of a setting.
OF_SETTINGS = {"studies", "operators", "variants", "folder", "best_of", "closest_of", "claims"}
OF_SETTINGS |= {"tune", "held_out"}


def test_every_key_is_changed_or_changes_the_settings():
    keys = {*Config.model_fields, *Study.model_fields} - {*KEYS, *OF_SETTINGS, "trials_per_job"}
    assert keys <= {key for key, _, _ in CHANGES}


def write_figures_as_text():
    """Spare the time of rendering, but keep all that a figure shows."""

    def save(pages, png, scale):
        lines = [(x.get_xydata(), x.get_color()) for page in pages for x in page.findobj(Line2D)]
        texts = [text.get_text() for page in pages for text in page.findobj(Text)]
        for path in (png, png.with_suffix(".pdf")):
            path.write_text(repr([lines, texts, scale, pages[0].get_figwidth()]))

    style.save = save


def analyses(folder):
    places = (folder / "results" / name for name in ("studies", "reinforce"))
    return [path for place in places for path in place.rglob("*") if path.is_file()]


@pytest.mark.long
def test_after_a_change_to_each_key_a_run_gives_what_a_fresh_analysis_does(folder):
    config = yaml.safe_load(yaml.safe_dump(CONFIG))

    def build():
        folder.write("mine.yaml", yaml.safe_dump(config))
        folder.run(*TARGETS, cores=1, before=write_figures_as_text)
        return {name: data for name, data in folder.contents().items() if ".receipts" not in name}

    before = build()
    for key, studies, value in CHANGES:
        for section in [config["studies"][name] for name in studies] or [config]:
            section[key] = value
        dates = {path: path.stat().st_mtime_ns for path in analyses(folder)}
        updated = build()
        for path in analyses(folder):
            if path.stat().st_mtime_ns == dates.get(path):  # the others are fresh already
                path.unlink()
        fresh = build()
        assert [name for name in fresh if updated.get(name) != fresh[name]] == [], key
        assert any(before.get(name) != fresh[name] for name in fresh), key
        before = fresh
