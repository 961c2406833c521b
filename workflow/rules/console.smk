# A quiet console: an estimate first, then a line of progress now and then, and every error.

import logging
import time

from snakemake_interface_logger_plugins.common import LogEvent


class Console(logging.Filter):
    PER_JOB = {LogEvent.JOB_INFO, LogEvent.JOB_STARTED, LogEvent.JOB_FINISHED, LogEvent.SHELLCMD}
    SECONDS_BETWEEN_LINES = 3
    last_line = 0.0

    def filter(self, record):
        event = getattr(record, "event", None)
        if event == LogEvent.RUN_INFO and (estimate := backlog().estimate()):
            record.msg = f"{record.msg}\n{estimate}"
        if workflow.output_settings.dryrun or workflow.output_settings.verbose:
            return True
        if event == LogEvent.PROGRESS and record.done < record.total:
            if time.monotonic() - self.last_line < self.SECONDS_BETWEEN_LINES:
                return False
            self.last_line = time.monotonic()
        return event not in self.PER_JOB and record.msg != "Select jobs to execute..."


if workflow.is_main_process:
    logger.addFilter(Console())
