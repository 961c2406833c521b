"""Users' environments and operators in the workflow: never mixed up, never stale."""

import os
import signal
import subprocess
import threading
import time
from functools import partial

import psutil
import pytest

from rso.storage import verified
from tests.cluster import wait_until
from tests.helpers import PACKED, jobs

pytestmark = pytest.mark.long

PAYING = """
import gymnasium

class Paying(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, pay=1):
        self.pay, self.age = pay, 0

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        if seed is not None:
            self.seed = seed
        self.age += 1
        return 0, {}

    def step(self, action):
        return 0, self.paid(action), False, False, {}

    def paid(self, action):
        return self.pay
"""


def environments(folder, **bodies):
    """For each name, a module whose `E-v0` has five steps, and pays what the body returns."""
    folder.write("paying.py", PAYING)
    for name, body in bodies.items():
        header, _, paid = body.rpartition("\n")
        folder.write(
            f"{name}.py",
            f"import gymnasium, os, time\nfrom paying import Paying\n{header}\n"
            f"class E(Paying):\n def paid(self, action): return {paid}\n"
            "gymnasium.register('E-v0', E, max_episode_steps=5)\n",
        )
    return [f"{name}:E-v0" for name in bodies]


def test_an_edit_to_anything_that_an_environment_loaded_or_read_reruns_just_its_trials(folder):
    names = environments(
        folder,
        same_id="1",
        lazy="__import__('rate').R",
        data="R = float(open('r.txt').read())\nR",
        late="float(open('late.txt').read()) if self.age > 60 else 1",
        unwatched="1 + os.path.exists('flag')",
        stateful="calls = []\ncalls.append(0) or (len(calls) > 350) + 1",
    )
    folder.write("factory.py", "from paying import Paying\ndef make(): return Paying(1)")
    folder.write(
        "wrap.py", "import gymnasium\nclass W(gymnasium.RewardWrapper): reward = lambda _, r: r * 1"
    )
    folder.write(
        "made.py",
        """
        from gymnasium.envs.registration import WrapperSpec, register
        wrappers = (WrapperSpec("W", "wrap:W", {}),)
        register("E-v0", "factory:make", max_episode_steps=5, additional_wrappers=wrappers)
        """,
    )
    for name, text in {"rate.py": "R = 1", "r.txt": "1", "late.txt": "1"}.items():
        folder.write(name, text)
    folder.configure(environment=[*names, "made:E-v0"], operator="bellman", seeds=2)
    folder.mine(*PACKED)
    assert folder.scores() == [5] * 7
    records = {path.parts[-4]: verified(path)[1] for path in folder.trials()}
    assert records["data_E-v0"]["files"] == ["data.py", "paying.py", "r.txt"]
    assert list(records["late_E-v0"]["read_later"]) == ["late.txt"]

    for name in ("rate.py", "r.txt", "late.txt", "factory.py", "wrap.py"):
        folder.edit(name, "1", "2")
    folder.write("flag", "")
    folder.edit("same_id.py", "class", "if __name__ == '__main__': print('demo')  # why\nclass")
    assert len(folder.rerun(*PACKED)) == 10
    assert folder.scores() == [5, 10, 10, 10, 10, 5, 20]

    folder.edit("late.txt", "2", "1")
    assert "2 come back" in (output := folder.mine())
    assert ("trial" in jobs(output), folder.scores()[3]) == (False, 5)


def test_what_a_seed_does_not_fix_is_refused_before_any_job(folder):
    names = environments(folder, drawn="import numpy\nMAP = numpy.random.rand(2)\nMAP[action]")
    folder.configure(environment=names, operator="bellman")
    assert "one seed gives it two results" in folder.mine(ok=False).splitlines()[-1]
    assert not (folder / "results").exists()


def test_a_crash_fails_only_its_own_trials(folder):
    names = environments(folder, bad="os.kill(os.getpid(), 11)", good="1")
    folder.configure(environment=names, operator="bellman", seeds=2)
    output = folder.mine(*PACKED, ok=False)
    assert "on bad:E-v0, seed 1: it crashed its process (SIGSEGV)" in output
    assert [path.parts[-4] for path in folder.trials()] == ["good_E-v0"] * 2


@pytest.mark.exhaustive
def test_a_failed_run_after_a_typo_loses_nothing(folder):
    folder.configure(
        environment=environments(folder, e="float(1) if self.seed < 9 else 1"),
        operator="bellman",
        seeds=3,
    )
    folder.mine()
    clean = folder.contents()
    folder.edit("e.py", "float", "flaot")
    assert "name 'flaot' is not defined (e.py, line 5)" in folder.mine("--keep-going", ok=False)
    folder.edit("e.py", "flaot", "float")
    assert jobs(folder.mine()) == {}
    assert folder.contents() == clean


PAUSES = """
def pause(seed):
    if seed < 9:
        open(f"began{seed}", "w").close()
    while os.path.exists(f"hold{seed}"):
        time.sleep(0.02)
    return 1
pause(self.seed)"""


@pytest.mark.exhaustive
def test_a_trial_records_the_code_that_really_ran(folder):
    """The operator and the environment are edited during the first trial, and put back later."""
    folder.write("op.py", "def f(reward):\n    return reward * 1")
    names = environments(folder, slow=PAUSES)
    folder.configure({"mine": "op.py:f"}, environment=names, operator="mine", seeds=2)
    folder.mine()
    clean, said = folder.contents(), []
    for path in folder.trials():
        path.unlink()
    (folder / "began0").unlink()
    folder.write("hold0", "")
    run = threading.Thread(target=lambda: said.append(folder.mine(*PACKED, ok=False)))
    run.start()
    wait_until((folder / "began0").exists)
    for name in ("op.py", "slow.py"):
        folder.edit(name, " 1", " 2")
    (folder / "hold0").unlink()
    run.join()
    assert "seed 1: slow.py was edited during this run" in said[0]
    for name in ("op.py", "slow.py"):
        folder.edit(name, " 2", " 1")
    assert [path.name for path in folder.rerun()] == ["seed1.csv"]
    assert folder.contents() == clean


ENDLESS = """
import math
open("loaded", "w").close()
def f(reward):
    while reward < 1:
        reward = math.cos(reward) - 1
    return reward
"""


@pytest.mark.parametrize("stuck", ["operator ops.py:f", "operator bellman on slow:E-v0"])
def test_ctrl_c_ends_what_would_never_end_and_names_it(folder, stuck):
    if "slow" in stuck:
        folder.configure(environment=environments(folder, slow=PAUSES), operator="bellman", seeds=1)
        folder.write("hold0", "")
    else:
        folder.write("ops.py", ENDLESS)
        folder.configure({"mine": "ops.py:f"}, operator="mine")
    # A shell ignores Ctrl-C for its background jobs, and their children would inherit that.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = folder.command("results/studies/mine/summary.csv")
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=folder.path, preexec_fn=listen, **options) as run:
        wait_until(lambda: (folder / "began0").exists() or (folder / "loaded").exists())
        children = psutil.Process(run.pid).children()
        threads = {each.num_threads() for each in children if "-c" in each.cmdline()}
        time.sleep(2)
        os.killpg(run.pid, signal.SIGINT)
        said = run.communicate(timeout=60)[1]  # which also waits for its workers to end
    assert (run.returncode, "Traceback" in said) == (130, False)
    assert f"Interrupted while running {stuck}" in said
    assert threads == ({1} if "slow" in stuck else set())  # one BLAS thread, however many cores
