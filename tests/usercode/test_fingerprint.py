"""What an operator depends on is what it really reaches."""

import subprocess
import sys

import pytest

from rso.operators import catalog
from rso.store.trial import code_of
from rso.usercode import fingerprint
from tests.helpers import settings

SOURCE = '''
import math
import neighbour
from neighbour import shared
WEIGHT = 0.5
OTHER_WEIGHT = 0.7

def helper(factor=3):
    return WEIGHT * shared() * factor

def mine(pull=4):
    """Words."""
    return helper() + math.pi + neighbour.TERM

def other():
    return OTHER_WEIGHT + neighbour.UNUSED
'''


def load(folder, target="ops.py:mine"):
    return catalog.load(target, [str(folder)])


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("helper() + math.pi", "helper() - math.pi", True),
        ("WEIGHT * shared()", "WEIGHT + shared()", True),
        ("WEIGHT = 0.5", "WEIGHT = 0.6", True),
        ("factor=3", "factor=2", True),
        ("def other", "globals().update(WEIGHT=2)\ndef other", True),
        ("return 1", "return 2", True),  # in the neighbour
        ("TERM = 5", "TERM = 6", True),
        ("UNUSED = 8", "UNUSED = 9", False),
        ("pull=4", "pull=2", False),  # that is another setting, of the same code
        ("return OTHER_WEIGHT", "return 0", False),
        ("OTHER_WEIGHT = 0.7", "OTHER_WEIGHT = 0.8", False),
        ("import math", "import math  # why\nimport json", False),
        ("Words.", "Other words.", False),
        ("def helper", "def new():\n    pass\n\n\ndef helper", False),
    ],
)
def test_only_edits_that_reach_the_operator_count(tmp_path, old, new, changes):
    def code(edit):
        (tmp_path / "ops.py").write_text(edit(SOURCE))
        neighbour = "TERM = 5\nUNUSED = 8\ndef shared():\n    return 1\n"
        (tmp_path / "neighbour.py").write_text(edit(neighbour))
        return load(tmp_path).fingerprint

    assert (code(str) != code(lambda text: text.replace(old, new))) == changes


@pytest.mark.parametrize(
    ("header", "file", "text"),
    [
        ("import sys; sys.path.insert(0, 'lib'); from far import K", "lib/far.py", "K = 0.1"),
        ("import pkg.sub; K = pkg.K", "pkg/__init__.py", "K = 0.1"),
        ("import importlib; K = importlib.import_module('dyn').K", "dyn.py", "K = 0.1"),
        ("import runpy; K = runpy.run_path('script.py')['K']", "script.py", "K = 0.1"),
        (
            "import json, pathlib; K = json.loads(pathlib.Path('k.json').read_text())",
            "k.json",
            "0.1",
        ),
        ("import numpy; K = numpy.loadtxt('k.txt')", "k.txt", "0.1 2"),
        ("from editable import K", "elsewhere/editable.py", "K = 0.1"),
    ],
)
def test_a_constant_counts_however_it_arrives(tmp_path, monkeypatch, header, file, text):
    monkeypatch.chdir(tmp_path)
    for name in ("lib", "pkg", "elsewhere"):
        (tmp_path / name).mkdir()
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")  # as an editable install's .pth file does
    (tmp_path / "pkg/sub.py").touch()
    (tmp_path / "ops.py").write_text(f"{header}\ndef mine():\n    return K\n")
    path, modules, codes = sys.path[:], set(sys.modules), []
    for value in ("0.1", "0.9", "0.1"):  # of one length, and within one second
        (tmp_path / file).write_text(text.replace("0.1", value))
        subprocess.run([sys.executable, "-m", "compileall", "-q", "."], check=True)
        codes.append(load(tmp_path))
    assert codes[0].fingerprint == codes[2].fingerprint != codes[1].fingerprint
    assert {file, "ops.py"} <= set(codes[0].files)
    assert sys.path == path
    assert not {"far", "pkg", "dyn", "editable"} & (set(sys.modules) - modules)


def test_each_operator_gets_the_helper_beside_it(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "helpers.py").write_text(f"K = {ord(name)}")
        (tmp_path / name / "op.py").write_text("from helpers import K\ndef f():\n    return K")
    found = [load(tmp_path, f"{name}/op.py:f").values["function"]() for name in "abab"]
    assert found == [97, 98, 97, 98]


def test_a_librarys_files_count_for_nothing(tmp_path, monkeypatch):
    (library := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(library)
    (tmp_path / "own.py").write_text(
        "import gymnasium\ngymnasium.register('Lake-v0', 'lake:Lake', max_episode_steps=9)"
    )
    monkeypatch.chdir(tmp_path)
    codes = set()
    for version in (1, 22):
        monkeypatch.delitem(sys.modules, "lake", raising=False)
        (library / "lake.py").write_text(
            f"from gymnasium.envs.toy_text import FrozenLakeEnv\nVERSION = {version}\n"
            "class Lake(FrozenLakeEnv): pass"
        )
        found = settings(environment=["own:Lake-v0", "FrozenLake-v1", "Blackjack-v1"])
        assert [list(each.task.facts.files) for each in found] == [["own.py"], [], []]
        codes.add(tuple(map(code_of, found)))
    assert len(codes) == 1


def test_all_of_rso_that_runs_a_trial_is_covered_and_nothing_that_only_lists_or_draws(monkeypatch):
    read, of_module = set(), fingerprint._of_module
    monkeypatch.setattr(fingerprint, "_of_module", lambda name: read.add(name) or of_module(name))
    for each in settings(environment=["CartPole-v1", "Taxi-v4", "Blackjack-v1"]):
        names = (type(part).__module__ for part in (each.learner, each.task.facts))
        fingerprint.of_modules.__wrapped__("rso.learners.trials", *names)
    compiled = {f"rso.compiled.{name}" for name in ("kernels", "lanes", "plain", "randomness")}
    running = ["learners.loop", "learners.linear", "learners.exploring", "operators.draws"]
    running += [f"environments.{name}" for name in ("noise", "session", "spaces", "table")]
    assert compiled | {f"rso.{name}" for name in running} <= read
    words = ("catalog", "rules", "reports", "studies", "tiles", "dqn", "reinforce", "built_in")
    assert [name for name in read if any(word in name for word in words)] == []
