"""The two processes of a run. None of this changes a result.

Local jobs are threads of the first. Summaries, figures and pages hold the GIL, as compiling and
scheduling do, so they get a second one, which can use another core.
"""

import atexit
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing.util import Finalize

from rso.errors import RsoError


def prepare() -> None:
    """Set up threads, plotting and garbage collection. Call this before the heavy imports."""
    # Each library's pool would start a thread for every core, in every worker.
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    # Jupyter names a backend of its own, and matplotlib does not load where that is not installed.
    if os.environ.get("MPLBACKEND", "").startswith("module://"):
        del os.environ["MPLBACKEND"]
    # Importing and compiling make millions of objects that are never garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # A trial between two kernels should not wait long for a thread that draws or compiles.
    sys.setswitchinterval(0.0001)


class AnalysisProcess:
    """It lasts for the whole run, so that it reads each trial and imports each library once."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def start(self) -> None:
        """Start the process. Do so before jobs run, or a fork would copy their locks."""
        if not self._pool:
            gc.freeze()  # or each collection would copy the memory that both processes share
            # A fork needs no imports. But the logger has a thread, which macOS does not allow for.
            method = "fork" if sys.platform == "linux" else "spawn"
            self._pool = ProcessPoolExecutor(1, multiprocessing.get_context(method), _set_up)
            # A child of multiprocessing would otherwise wait for the pool for ever as it exits.
            Finalize(None, self._pool.shutdown, exitpriority=100)
            self._pool.submit(os.getpid).result()  # a pool starts at its first task

    def do(self, work: Callable[[], None]) -> None:
        """Do the work in the second process, or in this one if that was never started."""
        if not self._pool:
            return work()
        try:
            failure = self._pool.submit(_failure_of, work).result()
        except BrokenExecutor:
            failure = "the process that draws and summarises was ended. Is memory short?"
        if failure:
            raise RsoError(failure)
        return None


def _set_up() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # in place of Snakemake's handler
    threading.Thread(target=_end_with_the_parent, daemon=True).start()


def _failure_of(work: Callable[[], None]) -> str | None:
    """Do the work, and give what went wrong as text, since not every error can be pickled."""
    try:
        work()
    except (RsoError, OSError) as error:
        return str(error)
    except Exception as error:  # the job's log has the traceback
        return f"{type(error).__name__}: {error}"
    return None


def _end_with_the_parent() -> None:
    """End when the parent does. Even after `kill -9`, nothing may write once the lock is free."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
