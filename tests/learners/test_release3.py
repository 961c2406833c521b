"""Trials that use `rso.math` give these bytes, whatever CPU they are compiled for."""

import os
import platform
import subprocess
import sys
import zlib

import pytest
import yaml

from rso.learners.trials import run
from rso.storage.trial_file import rows_of, table_bytes
from tests.helpers import ROOT, setting

pytestmark = pytest.mark.long

CHECKSUMS = yaml.safe_load((ROOT / "tests/data/release3/checksums.yaml").read_text())


def checksums_of(keys):
    """Give those of seed 3, which runs in a vector beside three others."""
    *_, result = run(setting(**keys | {"keep_table": True}), range(4))
    parts = rows_of(result.episodes, result.trained), table_bytes(result.table)
    return [zlib.crc32(part) for part in parts]


@pytest.mark.parametrize("case", CHECKSUMS, ids=lambda case: case["folder"])
def test_a_setting_keeps_its_path_its_episodes_and_its_table(case):
    assert setting(**case["keys"]).folder == case["folder"]
    same_kind = (platform.machine(), platform.libc_ver()[0]) == ("x86_64", "glibc")
    if not same_kind and case["keys"].get("learner") == "reinforce":
        pytest.skip("its softmax calls the C library")
    assert checksums_of(case["keys"]) == [case["rows"], case["table"]]


@pytest.mark.exhaustive
@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86 CPUs")
@pytest.mark.parametrize("cpu", ["generic", "haswell"])  # SSE2 alone; AVX2 with fused products
def test_another_cpu_gives_the_same(cpu):
    script = f"from {__name__} import *; print([checksums_of(c['keys']) for c in CHECKSUMS[:3]])"
    target = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ""}
    found = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=target)
    assert yaml.safe_load(found) == [[case["rows"], case["table"]] for case in CHECKSUMS[:3]]
