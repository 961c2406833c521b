"""`rso adopt` refuses what an earlier release rounded otherwise, even if a replay agrees."""

import pytest

from rso.storage import trial_file
from rso.storage.rounding import changed_rounding
from tests.helpers import Folder, setting


@pytest.mark.parametrize(
    ("release", "keys", "is_changed"),
    [
        ("2.0.0", {"environment": "cartpole"}, True),
        ("1.0.0", {"environment": "Acrobot-v1"}, True),
        ("2.0.0", {"operator": "mellowmax"}, True),
        ("2.0.0", {"operator": "advantage"}, False),
        ("3.0.0", {"environment": "Acrobot-v1", "operator": "munchausen"}, False),
    ],
)
def test_which_trials_changed(release, keys, is_changed):
    assert bool(changed_rounding({"versions": {"rso": release}}, setting(**keys))) == is_changed


def test_they_are_not_adopted(tmp_path):
    folder = Folder(tmp_path)
    keys = {"operator": "bellman", "seeds": 1, "train_episodes": 20, "test_episodes": 2}
    folder.configure(environment=["CartPole-v1", "MountainCar-v0"], **keys)
    folder.mine()
    for path in folder.trials():
        rows, record = trial_file.verified(path)
        earlier = {"code": "other", "versions": record["versions"] | {"rso": "2.0.0"}}
        path.write_bytes(trial_file.sealed(rows, record | earlier, None))
    output = folder.rso("adopt", status=1)
    assert "Kept 1 trial" in output and "CartPole-v1 has other last digits" in output
