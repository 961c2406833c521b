"""The second process, in which summaries and figures are made."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from rso.errors import RsoError
from rso.workflow.process import AnalysisProcess

SLEEPER = """
import functools, time
from rso.workflow.process import AnalysisProcess
process = AnalysisProcess()
process.start()
print("started", flush=True)
process.do(functools.partial(time.sleep, 600))
"""


def note_the_process(path):
    Path(path).write_text(str(os.getpid()))


def test_it_works_elsewhere_once_started_and_outlives_a_failure(tmp_path):
    analysis_process, note = AnalysisProcess(), tmp_path / "pid"
    analysis_process.do(partial(note_the_process, note))
    assert int(note.read_text()) == os.getpid()
    analysis_process.start()
    with pytest.raises(RsoError, match="ValueError: invalid literal"):
        analysis_process.do(partial(int, "x"))
    analysis_process.do(partial(note_the_process, note))
    other = int(note.read_text())
    assert other != os.getpid()
    with pytest.raises(RsoError, match="was ended"):
        analysis_process.do(partial(os.kill, other, signal.SIGKILL))


def test_it_ends_with_a_run_that_is_killed():
    run = subprocess.Popen([sys.executable, "-c", SLEEPER], stdout=subprocess.PIPE)
    assert run.stdout.readline() == b"started\n"
    run.kill()
    assert run.communicate(timeout=30)[0] == b""  # the pipe closes only when both have ended


def test_it_is_no_fork_on_macos(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(os, "fork", None)
    analysis_process = AnalysisProcess()
    analysis_process.start()
    analysis_process.do(partial(note_the_process, tmp_path / "pid"))
    assert int((tmp_path / "pid").read_text()) != os.getpid()
