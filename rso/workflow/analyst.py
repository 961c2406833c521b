"""A second process, for summaries, figures and pages.

They hold the GIL, as compiling and scheduling do. In a process of their own they use another core.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection

from rso.errors import RsoError


class Analyst:
    """It lasts for the whole run, so that it reads each trial and imports each library once."""

    def __init__(self) -> None:
        self._line: Connection | None = None
        self._turn = threading.Lock()

    def start(self) -> None:
        """Call this before any job runs: a fork would copy the locks that a job holds."""
        if not self._line:
            self._line, far = multiprocessing.Pipe()
            gc.freeze()  # or each collection would copy the memory that both processes share
            fork = multiprocessing.get_context("fork")
            fork.Process(target=_serve, args=[far], daemon=True).start()
            far.close()
            self._line.recv()  # from now on it can be ended

    def do(self, work: Callable[[], None]) -> None:
        """In this process, if it was never started."""
        if not self._line:
            return work()
        try:
            with self._turn:
                self._line.send(work)
                failure = self._line.recv()
        except (EOFError, OSError):
            failure = "the process that draws and summarises was ended. Is memory short?"
        if failure:
            raise RsoError(failure)
        return None


def _serve(line: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # in place of Snakemake's handler
    threading.Thread(target=_end_with_the_parent, daemon=True).start()
    line.send("ready")
    while True:
        line.send(_failure_of(line.recv()))


def _failure_of(work: Callable[[], None]) -> str | None:
    try:
        work()
    except (RsoError, OSError) as error:
        return str(error)
    except Exception as error:  # the job's log has the traceback
        return f"{type(error).__name__}: {error}"
    return None


def _end_with_the_parent() -> None:
    """Even after `kill -9`, nothing may go on writing once the folder's lock is free."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
