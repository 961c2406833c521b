"""The examples in the docs run as they stand."""

import doctest
import re

import pytest

import rso
from rso.studies.layers import Layer
from rso.workflow.config_files import plan_of
from tests.helpers import ROOT

PAGES = ["architecture", "environments", "learners", "operators"]
CORRIDOR = """
import gymnasium
class Corridor(gymnasium.Env):
    action_space = gymnasium.spaces.Discrete(2)
    observation_space = gymnasium.spaces.Box(-1e3, 1e3, (2,))
    def __init__(self, length): pass
    def reset(self, seed=None, options=None): return [options["start"], 0], {}
    def step(self, action): return [action, 0], 0.0, True, False, {}
"""


def examples(language, page):
    path = ROOT / page if page.endswith(".md") else ROOT / f"docs/{page}.md"
    return re.findall(rf"```{language}\n(.*?)```", path.read_text(), re.DOTALL)


def example_with(text, page):
    (only,) = (each for each in examples("python", page) if text in each)
    return only


@pytest.mark.parametrize("page", [*PAGES, "config/README.md"])
def test_every_study_on_a_page_is_accepted(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_operators.py").write_text("\n".join(examples("python", "operators")))
    (tmp_path / "corridor.py").write_text(CORRIDOR + example_with("Corridor", "environments"))
    settings = []
    for example in examples("yaml", page):
        if "studies:" not in example:
            example += "studies: {every: {operator: all}}"
        (path := tmp_path / "mine.yaml").write_text(example)
        plan = plan_of(Layer({}), [Layer.read(path)])
        settings += [plan.candidates(study) for study in plan.config.studies]
    assert settings and all(settings)


def test_the_debugging_session_prints_what_the_page_says():
    names = {}
    exec(example_with("def watched", "operators"), names)
    (session,) = examples("pycon", "operators")
    test = doctest.DocTestParser().get_doctest(session, {}, "debugging", None, 0)
    test.globs = names  # not a copy, as the operator must see the session's list
    assert doctest.DocTestRunner().run(test) == (0, 4)


def test_the_declared_table_is_solved(tmp_path):
    (path := tmp_path / "table.py").write_text(example_with("transitions", "environments"))
    trial = rso.run("bellman", environment=str(path), alpha=0.05, epsilon=1)
    assert trial.score == pytest.approx(5 - 2, abs=0.2)  # two steps on average, and then the prize


def test_every_file_that_the_architecture_names_exists():
    names = re.findall(
        r"(?<![\w/])\w[\w/]*\.(?:py|smk)\b", (ROOT / "docs/architecture.md").read_text()
    )
    folders = [ROOT, ROOT / "rso", ROOT / "workflow/rules"]
    assert len(names) > 30
    assert [name for name in names if not any((each / name).exists() for each in folders)] == []
