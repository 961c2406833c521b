from pathlib import Path

import pytest

from rso.planning import fingerprint
from rso.planning.fingerprint import PACKAGE, code_of, trial_code
from tests.helpers import settings

SOURCE = '''
import math
from neighbour import shared
WEIGHT = 0.5
OTHER_WEIGHT = 0.7

def helper():
    return WEIGHT * shared()

def mine():
    """Words."""
    return helper() + math.pi

def other():
    return OTHER_WEIGHT
'''


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("helper() + math.pi", "helper() - math.pi", True),
        ("WEIGHT * shared()", "WEIGHT + shared()", True),
        ("WEIGHT = 0.5", "WEIGHT = 0.6", True),
        ("def other", "WEIGHT += 1\ndef other", True),
        ("return 1", "return 2", True),  # in the neighbour
        ("return OTHER_WEIGHT", "return 0", False),
        ("OTHER_WEIGHT = 0.7", "OTHER_WEIGHT = 0.8", False),
        ("import math", "import math  # why\nimport json", False),
        ("Words.", "Other words.", False),
        ("def other", "def new():\n    pass\n\n\ndef other", False),
    ],
)
def test_only_edits_that_reach_the_operator_count(tmp_path, old, new, changes):
    def code(edit):
        (tmp_path / "ops.py").write_text(edit(SOURCE))
        (tmp_path / "neighbour.py").write_text(edit("def shared():\n    return 1\n"))
        return code_of([(tmp_path / "ops.py", "mine")])

    assert (code(str) != code(lambda text: text.replace(old, new))) == changes


def test_every_file_that_runs_a_trial_is_covered_and_no_figure_is(monkeypatch):
    read, meaning = set(), fingerprint._meaning
    monkeypatch.setattr(fingerprint, "_meaning", lambda p, *rest: read.add(p) or meaning(p, *rest))
    names = ["MountainCar-v0", "Acrobot-v1", "CartPole-v1", "ShortCorridor-v0", "Taxi-v4"]
    for each in settings(environment=[*names, "Blackjack-v1"], learner=["q_learning", "reinforce"]):
        trial_code(each)
    ours = {path.relative_to(PACKAGE) for path in read if path.is_relative_to(PACKAGE)}
    expected = {
        path.relative_to(PACKAGE)
        for folder in ("learning", "environments")
        for path in (PACKAGE / folder).glob("[a-z]*.py")
    }
    assert ours == expected | set(map(Path, ["compiled.py", "operators.py", "storage.py"]))
