"""A quiet console: an estimate first, then a line of progress now and then, and every error."""

import logging
import time
from collections.abc import Callable, Sequence

SECONDS_BETWEEN_LINES = 3
_PER_JOB = {"job_info", "job_started", "job_finished", "shellcmd"}
_CHATTER = ("Select jobs to execute", "DAG of jobs will be updated", "Updating checkpoint")


class Console(logging.Filter):
    def __init__(self, notes: Callable[[], Sequence[str]], says_all: Callable[[], bool]) -> None:
        super().__init__()
        self.notes, self.says_all = notes, says_all
        self.said: set[str] = set()
        self.last_line = 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        event = getattr(record, "event", None)
        if event == "run_info" or str(record.msg).startswith("Nothing to be done"):
            new = [note for note in self.notes() if note not in self.said]
            record.msg = "\n".join([str(record.msg), *new])
            self.said.update(new)
        if self.says_all():
            return True
        if event == "progress" and vars(record)["done"] < vars(record)["total"]:
            if time.monotonic() - self.last_line < SECONDS_BETWEEN_LINES:
                return False
            self.last_line = time.monotonic()
        return event not in _PER_JOB and not str(record.msg).startswith(_CHATTER)
