"""Processes for environments in Python, which hold the GIL, keep state, and can crash.

A worker never runs such code itself. For each request it forks a child, which starts with the
worker's compiled loop and with none of a user's modules, and leaves nothing behind.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from rso.errors import RsoError
from rso.usercode.activity import wrapping_errors

_START = "import sys; sys.path[:] = sys.argv[2:]; import rso.usercode.workers as w; w.serve()"


class Crash(RsoError):
    """A child ended without an answer."""


class Worker:
    """A process that forks a child for each task."""

    def __init__(self, hash_seed: int = 0) -> None:
        self._line, far = multiprocessing.Pipe()
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, str(far.fileno()), *sys.path],
            stdin=subprocess.DEVNULL,
            pass_fds=[far.fileno()],
            env=os.environ | {"PYTHONHASHSEED": str(hash_seed)},  # fixes the order of sets
        )
        far.close()

    def call(self, task: Callable[[], Any], prepare: Callable[[], Any] | None = None) -> Any:
        """Run `task` in a new child, and give its result. The worker runs `prepare` first."""
        try:
            self._line.send((task, prepare))
            result = self._line.recv()
        except (EOFError, OSError):
            raise RsoError(f"its process was ended ({_cause(self._process.wait())})") from None
        if isinstance(result, RsoError):
            raise result
        return result

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None


_idle: dict[int, list[Worker]] = {}


def in_a_fresh_process(
    task: Callable[[], Any], prepare: Callable[[], Any] | None = None, hash_seed: int = 0
) -> Any:
    """Run a task in a child of an idle worker. Workers stay, so that each compiles only once."""
    idle = _idle.setdefault(hash_seed, [])
    try:
        worker = idle.pop()
    except IndexError:
        worker = Worker(hash_seed)
    try:
        return worker.call(task, prepare)
    finally:
        if worker.is_alive:
            idle.append(worker)


def serve() -> None:
    """Answer requests until the parent ends, which also ends the child that is running."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = Connection(int(sys.argv[1]))
    with suppress(EOFError, OSError):
        while True:
            task, prepare = parent.recv()
            prepared = _attempt(prepare) if prepare else None
            parent.send(prepared if isinstance(prepared, RsoError) else _forked(task, parent))
    os._exit(0)  # without tearing down the compiled code, which takes a while


def _forked(task: Callable[[], Any], parent: Connection) -> Any:
    answer, far = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=lambda: far.send(_attempt(task)))
    child.start()
    far.close()
    if parent in wait([answer, parent]):
        child.kill()
        raise EOFError
    try:
        return answer.recv()
    except EOFError:
        child.join()
        return Crash(f"it crashed its process ({_cause(child.exitcode or 0)})")
    finally:
        child.join(1)  # time to flush its files; a thread that it left must not hold us up
        child.kill()


def _attempt(task: Callable[[], Any]) -> Any:
    try:
        with wrapping_errors():
            return task()
    except RsoError as error:
        return error


def _cause(status: int) -> str:
    return signal.Signals(-status).name if status < 0 else f"exit status {status}"
