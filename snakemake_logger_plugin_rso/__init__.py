"""A quiet console for thousands of jobs: a line of progress now and then, and every warning.

Snakemake finds a logger by the name of its package. The default profile asks for this one.
Snakemake's own `--quiet rules` would hide the errors of jobs too.
"""

import logging
import sys
import time
from pathlib import Path

import snakemake
from snakemake.logging import ColorizingTextHandler
from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

SECONDS_BETWEEN_LINES = 3
_OF_EACH_JOB = {LogEvent.JOB_INFO, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED}


class LogHandler(LogHandlerBase):
    writes_to_stream = True
    writes_to_file = False
    has_filter = False  # so Snakemake adds its own, which obeys --quiet
    has_formatter = False
    needs_rulegraph = False

    def __post_init__(self) -> None:
        settings = self.common_settings
        self._shows_all = settings.dryrun or settings.verbose
        self._console = ColorizingTextHandler(
            nocolor=settings.nocolor, stream=sys.stdout if settings.stdout else sys.stderr
        )
        self._jobs_are_running = False
        self._last_line = 0.0

    def emit(self, record: logging.LogRecord) -> None:
        if self._shows_all or self._is_worth_a_line(record):
            self._console.setFormatter(self.formatter)
            self._console.emit(record)

    def _is_worth_a_line(self, record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        if event == LogEvent.RUN_INFO:  # the table of jobs, just before the first one starts
            self._jobs_are_running = True
        if event == LogEvent.PROGRESS:
            return self._is_time_for_progress(vars(record)["done"], vars(record)["total"])
        if event is None and record.levelno == logging.INFO and self._jobs_are_running:
            return not _is_snakemakes_own(record)
        return event not in _OF_EACH_JOB

    def _is_time_for_progress(self, done: int, total: int) -> bool:
        if done == total:
            self._jobs_are_running = False
        elif time.monotonic() - self._last_line < SECONDS_BETWEEN_LINES:
            return False
        self._last_line = time.monotonic()
        return True


def _is_snakemakes_own(record: logging.LogRecord) -> bool:
    """Tell its remarks on scheduling from those of a user's rule, or of a cluster's executor."""
    return Path(record.pathname).is_relative_to(Path(snakemake.__file__).parent)
