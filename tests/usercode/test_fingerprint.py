"""What an operator depends on is what it really reaches."""

import pickle
import shutil
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest

from rso.compiled import plain
from rso.errors import RsoError
from rso.operators import catalog
from rso.reports.pages.supplement import imported_files, sources_of
from rso.storage.trial import Trial
from rso.usercode import fingerprint
from rso.usercode.functions import run_file
from tests.helpers import setting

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


def install(home, version, value):
    """As pip would, put the package `lab` in place, from the distribution lab-tools."""
    shutil.rmtree(library := home / "site-packages", ignore_errors=True)
    about = f"lab_tools-{version}.dist-info"
    files = {
        f"{about}/METADATA": f"Name: lab-tools\nVersion: {version}\n",
        f"{about}/top_level.txt": "lab\n",
        "lab/__init__.py": "",
        "lab/maths.py": f"def bonus(): return {value}",
        "lab/world.py": "actions, observations = 2, [2]\ndef reset(): return 0\n"
        f"def step(state, action): return 1, {value}, True",
        "lab/gyms.py": "import gymnasium\nfrom gymnasium.envs.toy_text import FrozenLakeEnv\n"
        f"class Lake(FrozenLakeEnv): RARE = {value}\ngymnasium.register('Lake-v0', Lake)",
    }
    for name, text in files.items():
        (library / name).parent.mkdir(parents=True, exist_ok=True)
        (library / name).write_text(text)
    for name in [name for name in sys.modules if name.partition(".")[0] == "lab"]:
        del sys.modules[name]
    fingerprint._providers.cache_clear()
    return library


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
@pytest.mark.parametrize(
    "keys",
    [
        {"operators": {"mine": "ops.py:mine"}, "operator": "mine"},
        {"environment": "lab/world.py"},
        {"environment": "own:Lake-v0"},
        {"environment": "lab.gyms:Lake-v0"},
    ],
    ids=str,
)
def test_what_is_taken_from_an_installed_package_counts(tmp_path, monkeypatch, keys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    (tmp_path / "ops.py").write_text("from lab.maths import bonus\ndef mine(): return bonus()")
    (tmp_path / "own.py").write_text("import lab.gyms")
    codes = []
    for version, value in (("1.0", 1.0), ("1.0", 5.0), ("2.0", 7.0), ("1.0", 1.0)):
        install(tmp_path, version, value)
        trial = Trial.of(setting(**keys), 0)
        codes.append(trial.code)
        assert fingerprint.versions_of(trial.files) == {"lab-tools": version}
    assert len(set(codes)) == 3
    assert codes[0] == codes[-1]


def test_what_comes_with_rso_counts_for_nothing():
    assert Trial.of(setting(environment="Blackjack-v1"), 0).files == []


READS_VARIABLES = """
import os
copies = dict(os.environ), os.environ.copy(), {**os.environ}, os.environ | {}
place = os.getenv("SLURM_JOB_ID"), os.environ.get("HOME"), os.getenv("LD_LIBRARY_PATH")
os.environ["OWN"] = "1"
asked = os.environ["OWN"], os.getenv("RARE_PAY"), os.getenv("DATA_PATH"), "UNSET" in os.environ
"""


def test_variables_count_if_they_are_asked_for_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RARE_PAY", "secret")
    monkeypatch.setenv("OWN", "0")
    (tmp_path / "e.py").write_text(READS_VARIABLES)
    found = fingerprint.of_files(run_file(str(tmp_path / "e.py"), []).watch)
    monkeypatch.setenv("OWN", "0")
    variables = [f"<variable {name}>" for name in ("DATA_PATH", "OWN", "RARE_PAY", "UNSET")]
    assert list(found) == [*variables, "e.py"]
    assert "secret" not in str(found)
    monkeypatch.setenv("RARE_PAY", "other")
    changed = [name for name in found if not fingerprint.is_current(name, found[name])]
    assert changed == ["<variable RARE_PAY>"]


def test_a_variables_fingerprint_cannot_be_guessed_without_the_folders_key(tmp_path, monkeypatch):
    monkeypatch.setenv("PIN", "1234")
    script = "from rso.usercode.fingerprint import as_it_is; print(as_it_is('<variable PIN>'))"
    printed = []
    for name in ("ours", "theirs", "ours"):
        (tmp_path / name / ".snakemake").mkdir(parents=True, exist_ok=True)
        printed.append(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / name))
    assert printed[0] == printed[2] != printed[1]


def test_a_notebook_never_runs_a_function_whose_globals_have_changed_since():
    cell = "PAY = 2.0\ndef op(reward): return PAY"
    first, second = {"__name__": "__main__"}, {"__name__": "__main__"}
    exec(cell, first)
    catalog.of_function(first["op"])
    first["PAY"] = 3.0
    exec(cell, second)
    assert catalog.of_function(second["op"]).values["function"](0) == 2


def test_a_page_shows_only_the_files_that_the_config_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "local_settings.py").write_text("TOKEN = 'made-up'")
    (tmp_path / "sim.py").write_text(
        "import gymnasium, local_settings\n"
        "gymnasium.register('Sim-v0', 'gymnasium.envs.toy_text:BlackjackEnv')"
    )
    chosen = [setting(environment="sim:Sim-v0")]
    assert (list(sources_of(chosen)), imported_files(chosen)) == (["sim.py"], ["local_settings.py"])


def test_a_disabled_compiler_is_named(monkeypatch):
    monkeypatch.setattr(plain.numba.config, "DISABLE_JIT", 1)
    with pytest.raises(RsoError, match="NUMBA_DISABLE_JIT is set"):
        setting(environment="FrozenLake-v1", learner="reinforce")


@pytest.mark.parametrize("study", ["home/alice/study", "scratch/study"])
def test_no_home_folder_shows(tmp_path, monkeypatch, study):
    for name in (study, "home/alice/lab"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.setenv("HOME", str(tmp_path / "home/alice"))
    monkeypatch.chdir(tmp_path / study)
    (path := tmp_path / "home/alice/lab/ops.py").write_text("def mine(): return 1")
    ((name, then),) = load(path.parent).files.items()
    assert name == "~/lab/ops.py"
    assert fingerprint.is_current(name, then)
    path.write_text("def mine(): return 2")
    assert not fingerprint.is_current(name, then)


EVERY_PYTHON = """
import math, os.path as path
from . import neighbour

@decorated
class Shape(Base, metaclass=Meta):
    size: int = 0

def mine(q, /, scale=0.0, *, flag=False) -> float:
    with open(f"{q!r:>{scale}} {flag:.2f}") as file:
        match [x for x in q if x]:
            case [None, False, *rest]: return lambda: q[1:, ::2]
    try: return -1 ** 2
    except OSError: raise
"""


def test_every_python_gives_the_same_fingerprint():
    """CI runs this on the newest Python too. The value is from 3.11."""
    assert fingerprint.of_source(EVERY_PYTHON.encode()) == "51aff289a5d9fba4"


@pytest.mark.parametrize(("factor", "runs"), [(1 + 2e-16, True), (1.01, False)])
def test_another_process_takes_a_constant_that_its_cpu_rounds_otherwise(
    tmp_path, monkeypatch, factor, runs
):
    (tmp_path / "ops.py").write_text("import numpy\nK = numpy.exp(0.3)\ndef mine(): return K")
    sent, exact = pickle.dumps(load(tmp_path)), np.exp(0.3)
    monkeypatch.setattr(plain, "_held", {})  # as in a new process
    monkeypatch.setattr(np, "exp", lambda _: exact * factor)
    with nullcontext() if runs else pytest.raises(RsoError, match="edited during this run"):
        assert pickle.loads(sent).values["function"]() == exact * factor != exact
