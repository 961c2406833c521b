"""Local jobs are threads of one process, so tune it for them. None of this changes a result."""

import atexit
import gc
import os
import sys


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
