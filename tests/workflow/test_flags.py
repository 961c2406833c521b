"""Each of Snakemake's flags keeps its meaning, or is refused by name."""

import sys
from unittest.mock import Mock

import pytest
import snakemake.api  # noqa: F401, which must come before its other modules

from rso.errors import RsoError
from rso.workflow import internals
from tests.helpers import PACKED, ROOT, jobs

pytestmark = pytest.mark.long

MODULE = """
module lab:
    snakefile: "{}/workflow/Snakefile"
    {}
use rule * from lab as lab_*
"""
ONE_BAD_SEED = """
actions, observations, max_steps, seconds_per_step = 2, [2], 5, 0.02  # so that seeds are batched
def reset(rng):
    if abs(rng.random() - 0.8349816305020089) < 1e-12:  # the first draw of seed 100
        raise ValueError("a rare fault")
    return 0
def step(state, action): return action, -1.0, action == 1
"""


@pytest.fixture
def study(folder):
    folder.configure(operator="bellman", seeds=4)
    return folder


@pytest.mark.parametrize(
    "flag",
    [
        "--touch",
        "--list-untracked",
        "--list-changes code",
        "--rerun-triggers mtime",
        "--archive study.tar",
        "--batch summarise=1/2",
        "--groups trial=one",
        "--all-temp",
    ],
)
def test_a_flag_that_would_mislead_is_refused(study, flag):
    assert f"Error: {flag.split()[0]} does not work" in study.mine(*flag.split(), ok=False)
    assert study.trials() == []


@pytest.mark.parametrize(("name", "flag"), [("array_jobs", "array-jobs"), ("requeue", "requeue")])
def test_so_are_two_of_the_slurm_plugin(name, flag):
    workflow = Mock(executor_settings=Mock(**{"array_jobs": None, "requeue": False, name: True}))
    given = {each: is_given for is_given, each, _ in internals._refused_flags(workflow)}
    assert [each for each in given if each.startswith("--slurm") and given[each]] == [
        f"--slurm-{flag}"
    ]
    with pytest.raises(RsoError, match="does not work with rso's rules"):
        internals.check_flags(workflow)


def test_naming_the_rule_of_a_trial_covers_packs(study):
    study.mine("--omit-from", "trial", *PACKED)
    assert study.trials() == []
    study.mine("--until", "trial", *PACKED)
    assert len(study.trials()) == 4
    assert not (study / "results/studies/mine/summary.csv").exists()


def test_keep_going_stores_the_sound_seeds_of_a_batch(folder):
    folder.write("walk.py", ONE_BAD_SEED)
    folder.configure(environment="walk.py", operator="bellman", seeds=list(range(100, 108)))
    assert "a rare fault" in folder.mine("--keep-going", ok=False, cores=1)
    assert len(folder.trials()) == 7


def test_the_summary_calls_nothing_ok_that_will_be_built_again(study):
    study.mine()
    assert "\tok\t" in study.mine("--summary")
    study.edit("mine.yaml", "seeds: 4", "seeds: 3")
    assert "\tok\t" not in study.mine("--summary")


@pytest.mark.exhaustive
def test_a_module_may_rename_the_rules_but_not_move_the_results(study):
    study.snakefile = study / "Snakefile"
    study.write("Snakefile", MODULE.format(ROOT, "config: {}"))
    study.mine()
    assert jobs(study.mine("--forcerun", "lab_trial"))["lab_trial"] == 4
    study.write("Snakefile", MODULE.format(ROOT, 'prefix: "lab"'))
    assert "A module's `prefix` does not work" in study.mine(ok=False)


def _rename_a_hooked_method():
    del sys.modules["snakemake.dag"].DAG.register_running


def test_a_snakemake_without_a_hooked_method_is_refused(study):
    assert "has no `register_running`" in study.mine(ok=False, before=_rename_a_hooked_method)
