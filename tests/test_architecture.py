"""Data flows one way, and so do imports."""

import ast
import subprocess
import sys

import pytest

from tests.helpers import ROOT

LEARNER = ("rso.learning", "rso.environments", "rso.compiled", "rso.exact", "rso.jobs", "numba")


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        (".", ("snakemake", "matplotlib.pyplot")),
        ("config", (*LEARNER, "rso.analysis", "rso.planning", "rso.storage")),
        ("analysis", (*LEARNER, "rso.planning")),
        ("environments", ("rso.learning", "rso.analysis", "rso.storage")),
        ("learning", ("rso.analysis", "rso.planning", "rso.storage")),
    ],
)
def test_import_directions(folder, forbidden):
    imported = {
        f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".")
        for path in (ROOT / "rso" / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    assert imported
    assert [name for name in imported if name.startswith(forbidden)] == []


def test_planning_loads_nothing_slow():
    script = "import sys, rso.config.loading, rso.planning.backlog; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()
    assert {"numba", "gymnasium", "matplotlib", "scipy"}.isdisjoint(loaded)
