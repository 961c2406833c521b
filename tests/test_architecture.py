"""Data flows one way, and so do imports."""

import ast
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pkgutil import resolve_name

import pytest

from rso.papers.outputs import PAPER_OUTPUTS
from rso.reports.outputs import STUDY_OUTPUTS
from tests.helpers import ROOT

# Each may import only those before it.
ORDER = """
    errors keys math spreadsheet project usercode compiled environments operators learners
    storage statistics tuning studies reports outside papers leaderboard workflow api commands cli
""".split()  # noqa: SIM905


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): list(imports(path))
    for path in (ROOT / "rso").rglob("[a-z]*.py")
}


def test_imports_point_one_way():
    def rank(name):
        return ORDER.index(name.split(".")[1])

    ours = [(m, name) for m in MODULES for name in MODULES[m] if re.match(r"rso\.[a-z]", name)]
    assert len(ours) > 100
    assert [(module, name) for module, name in ours if rank(name) > rank(module)] == []


def test_there_is_no_cycle():
    def module_of(name):
        return name if name in MODULES else name.rpartition(".")[0]

    graph = {module: set(map(module_of, names)) for module, names in MODULES.items()}
    assert set(MODULES) <= set(TopologicalSorter(graph).static_order())


@pytest.mark.parametrize(
    ("library", "importers"),
    [("snakemake", ["rso.commands.run", "rso.workflow.internals"]), ("matplotlib.pyplot", [])],
)
def test_who_imports(library, importers):
    found = [m for m in MODULES if any(name.startswith(library) for name in MODULES[m])]
    assert sorted(found) == importers


@pytest.mark.parametrize(
    ("module", "slow"),
    [
        ("rso, rso.cli", {"numpy", "pydantic"}),
        ("rso.environments.probe", {"numba", "pandas"}),
        ("rso.workflow.run", {"gymnasium", "matplotlib", "scipy.stats"}),
    ],
)
def test_nothing_slow_is_loaded_before_it_is_needed(module, slow):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split()
    assert slow.isdisjoint(loaded)


def test_every_function_that_is_named_in_text_exists():
    files = [*(ROOT / "workflow/rules").glob("*.smk"), *(ROOT / "rso").rglob("*.py")]
    named = {name for path in files for name in re.findall(r'"(rso[\w.]+:\w+)"', path.read_text())}
    assert len(named) > 10 and all(callable(resolve_name(name)) for name in named)


def test_a_job_of_the_analysis_gets_nothing_but_the_call_in_its_params():
    rules = "".join(path.read_text() for path in (ROOT / "workflow/rules").glob("*.smk"))
    jobs = re.findall(r"run:\s+(analyse\(.*)", rules)
    assert len(jobs) == rules.count("analyse(") > 0
    for job in jobs:
        usual = "analyse(params.call.function, log, **RUN.arguments_of(params.call))"
        assert job.replace(" output,", "") == usual


def test_every_output_names_a_function_that_takes_what_it_lists():
    for first, outputs in {"study": STUDY_OUTPUTS, "material": PAPER_OUTPUTS}.items():
        for output in outputs.values():
            inspect.signature(resolve_name(output.function)).bind(
                **dict.fromkeys([first, *output.takes])
            )
