# Local jobs are threads of this process, so tune it for them. None of this changes a result.

import atexit
import gc
import sys


onstart:
    # A trial between two kernels should not wait long for a thread that draws or compiles.
    sys.setswitchinterval(0.0001)
    # Importing and compiling make millions of objects that are never garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Snakemake 9.27 has no option to turn off its limit on submissions, which local jobs do not
    # need. Each finished job leaves a timer that wakes the scheduler every second from then on.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
