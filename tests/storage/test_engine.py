"""The engine's fingerprint covers all of rso that computes a trial, and none of the analysis."""

import shutil
import sys
from pathlib import Path

import pytest

from rso.learners.trials import run
from rso.storage.trial import engine_files, engine_fingerprint
from rso.usercode.isolation import PACKAGE
from tests.helpers import TINY, setting


@pytest.mark.parametrize(
    ("file", "old", "new", "supersedes"),
    [
        ("compiled/kernels.py", '"numpy"', '"python"', True),
        ("environments/spaces.py", "np.linspace", "np.geomspace", True),
        # A key with its default is in no setting's identity, so only this can tell.
        ("environments/task.py", "OPT_IN] = 0.0", "OPT_IN] = 0.5", True),
        ("environments/task.py", '"""The task of a setting', '# Why.\n"""A task', False),
        ("operators/rules.py", "max(", "min(", False),  # each is fingerprinted like a user's
        ("workflow/receipts.py", "digest(", "str(", False),
    ],
)
def test_which_edits_supersede_every_trial(tmp_path, file, old, new, supersedes):
    copy = shutil.copytree(PACKAGE, tmp_path / "rso", ignore=shutil.ignore_patterns("__pycache__"))
    text = (copy / file).read_text()
    assert old in text
    (copy / file).write_text(text.replace(old, new))
    assert (engine_fingerprint(copy) != engine_fingerprint()) == supersedes


def test_a_trial_runs_nothing_else_of_rso_but_the_loading_of_users_code():
    chosen, ran = setting(**TINY, environment="Blackjack-v1", keep_table=True), set()
    run(chosen, [0])  # compiling would take minutes while it is watched
    sys.setprofile(lambda frame, *_: ran.add(frame.f_code.co_filename))
    try:
        run(chosen, [0])
    finally:
        sys.setprofile(None)
    ours = {path for path in map(Path, ran) if path.is_relative_to(PACKAGE)}
    assert len(ours) > 10
    assert {path.parent.name for path in ours.difference(engine_files())} == {"usercode"}
