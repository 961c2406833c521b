"""Every learner keeps the paths, episodes and tables that earlier releases gave it."""

import os
import platform
import subprocess
import sys
import zlib

import numpy as np
import pytest
import yaml
from numpy.lib.recfunctions import structured_to_unstructured

from rso.learners.trials import run, run_all
from rso.storage.trial_file import rows_of, table_bytes
from tests.helpers import ROOT, setting, settings

DATA = ROOT / "tests/data"
GRIDS = yaml.safe_load((DATA / "release3/grids.yaml").read_text())
SETTINGS = [
    case
    for release in ("release2", "release3")
    for case in yaml.safe_load((DATA / release / "checksums.yaml").read_text())
]
OWN = {name: f"operators.py:{name}" for name in ("counting", "speedy", "annealed", "repeating")}
QUICK = ["table", "published", "steps", "n_step", "tiles", "dqn", "dqn_options", "reinforce"]
QUICK += ["dqn_overflow"]
# These call the C library, or fuse a product with a sum where the CPU can.
ROUND_BY_MACHINE = ("dqn", "reinforce", "noise", "robbins", "{'beta'")


def skip_where_rounding_differs(keys):
    is_alike = (platform.machine(), platform.libc_ver()[0]) == ("x86_64", "glibc")
    if not is_alike and any(word in str(keys) for word in ROUND_BY_MACHINE):
        pytest.skip("another CPU or C library rounds otherwise")


def checksum_of_all(results):
    total = 0
    for result in results:
        episodes = [result.episodes[name] for name in ("steps", "return", "truncated", "gap")]
        table = result.table
        table = structured_to_unstructured(table) if table.dtype.names else table
        summary = [result.trained, result.diverged, result.value_bias]
        for part in [*episodes, table, summary, *(result.snapshots or {}).values()]:
            total = zlib.crc32(np.nan_to_num(np.array(part, dtype=float)).tobytes(), total)
    return total


def checksums_of_grid(name):
    """The release ran these trials one by one. Here they share lanes, wherever they can."""
    os.chdir(DATA / "release3")
    grid = settings(operators=OWN, keep_table=True, **GRIDS[name]["keys"])
    results = run_all([(each, seed) for seed in range(3) for each in grid])
    return {each.folder: checksum_of_all(results[i :: len(grid)]) for i, each in enumerate(grid)}


def with_its_mark(name):
    return pytest.param(name, marks=[] if name in QUICK else [pytest.mark.exhaustive])


@pytest.mark.parametrize("name", list(map(with_its_mark, GRIDS)))
def test_a_grid_in_shared_lanes_gives_what_each_trial_gave_alone(name, monkeypatch):
    monkeypatch.chdir(ROOT)  # which restores the folder afterwards
    skip_where_rounding_differs(GRIDS[name]["keys"])
    assert checksums_of_grid(name) == GRIDS[name]["checksums"]


def test_every_setting_keeps_its_path(monkeypatch):
    monkeypatch.chdir(DATA / "release3")
    for case in SETTINGS:
        assert setting(**case["keys"]).folder == case["folder"]
    for case in GRIDS.values():
        grid = settings(operators=OWN, keep_table=True, **case["keys"])
        assert [each.folder for each in grid] == list(case["checksums"])


@pytest.mark.long
@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, marks=[pytest.mark.exhaustive] if index % 8 else [])
        for index, case in enumerate(SETTINGS)
    ],
    ids=lambda case: case["folder"],
)
def test_a_trial_alone_keeps_the_bytes_of_its_files(case):
    skip_where_rounding_differs(case["keys"])
    (result,) = run(setting(**case["keys"] | {"keep_table": True}), [3])
    assert zlib.crc32(rows_of(result.episodes, result.trained)) == case["rows"]
    assert zlib.crc32(table_bytes(result.table)) == case["table"]
    assert result.value_bias == case.get("value_bias", result.value_bias)
    assert not result.diverged


@pytest.mark.exhaustive
@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86 CPUs")
@pytest.mark.parametrize("cpu", ["generic", "haswell"])  # SSE2 alone; AVX2 with fused products
def test_another_cpu_gives_the_same_where_rso_math_is_used(cpu):
    names = ["cart_pole", "acrobot", "acrobot_tiles", "sarsa_softmax"]
    script = f"from {__name__} import *; print(list(map(checksums_of_grid, {names})))"
    target = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ""}
    found = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=target)
    assert yaml.safe_load(found) == [GRIDS[name]["checksums"] for name in names]
