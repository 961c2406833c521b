"""The second process, in which summaries and figures are made."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from rso.errors import RsoError
from rso.workflow.analyst import Analyst

SLEEPER = """
import functools, time
from rso.workflow.analyst import Analyst
analyst = Analyst()
analyst.start()
print("started", flush=True)
analyst.do(functools.partial(time.sleep, 600))
"""


def note_the_process(path):
    Path(path).write_text(str(os.getpid()))


def test_it_works_elsewhere_once_started_and_outlives_a_failure(tmp_path):
    analyst, note = Analyst(), tmp_path / "pid"
    analyst.do(partial(note_the_process, note))
    assert int(note.read_text()) == os.getpid()
    analyst.start()
    with pytest.raises(RsoError, match="ValueError: invalid literal"):
        analyst.do(partial(int, "x"))
    analyst.do(partial(note_the_process, note))
    other = int(note.read_text())
    assert other != os.getpid()
    with pytest.raises(RsoError, match="was ended"):
        analyst.do(partial(os.kill, other, signal.SIGKILL))


def test_it_ends_with_a_run_that_is_killed():
    run = subprocess.Popen([sys.executable, "-c", SLEEPER], stdout=subprocess.PIPE)
    assert run.stdout.readline() == b"started\n"
    run.kill()
    assert run.communicate(timeout=30)[0] == b""  # the pipe closes only when both have ended
