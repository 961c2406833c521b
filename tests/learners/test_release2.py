"""Every learner keeps the paths, episodes and tables that release 2.0 gave it."""

import platform
import zlib

import pytest
import yaml

from rso.learners.trials import run
from rso.storage.trial_file import rows_of, table_bytes
from tests.helpers import ROOT, setting

pytestmark = pytest.mark.long

CHECKSUMS = yaml.safe_load((ROOT / "tests/data/release2/checksums.yaml").read_text())
# These call the C library, or fuse a product with a sum where the CPU can.
ROUNDS_BY_MACHINE = ("CartPole", "dqn", "reinforce", "munchausen", "mellowmax", "noise", "robbins")


@pytest.mark.parametrize("case", CHECKSUMS, ids=lambda case: case["folder"])
def test_a_setting_keeps_its_path_its_episodes_and_its_table(case):
    chosen = setting(**case["keys"])
    assert chosen.folder == case["folder"]
    same_kind = (platform.machine(), platform.libc_ver()[0]) == ("x86_64", "glibc")
    if not same_kind and any(word in str(case["keys"]) for word in ROUNDS_BY_MACHINE):
        pytest.skip("another CPU or C library rounds otherwise")
    (result,) = run(chosen, [3])
    assert zlib.crc32(rows_of(result.episodes, result.trained)) == case["rows"]
    assert zlib.crc32(table_bytes(result.table)) == case["table"]
    assert result.value_bias == case["value_bias"]
    assert not result.diverged
