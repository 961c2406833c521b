"""Whose code is running now, so that an interrupted run can name it."""

import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from rso.errors import RsoError
from rso.usercode.isolation import is_library, shown

T = TypeVar("T")

TIMEOUT = 20  # seconds, for work that takes milliseconds unless it never ends

running: list[str] = []


@contextmanager
def error_context(subject: str) -> Iterator[None]:
    """Name the subject while its code runs, and in any refusal."""
    running.append(subject)
    try:
        yield
    except RsoError as error:
        raise RsoError(f"{subject}: {error}") from error.__cause__
    except KeyboardInterrupt as interrupt:
        raise KeyboardInterrupt(*interrupt.args or [subject]) from None
    finally:
        running.remove(subject)


@contextmanager
def wrapping_errors(lead: str = "it raises") -> Iterator[None]:
    """Turn whatever a user's code raises into one line, which points into their own file."""
    try:
        yield
    except RsoError:
        raise
    except (Exception, SystemExit) as error:
        own = [f for f in traceback.extract_tb(error.__traceback__) if not is_library(f.filename)]
        place = f" ({shown(own[-1].filename)}, line {own[-1].lineno})" if own else ""
        raise RsoError(f"{lead} {type(error).__name__}: {error}{place}") from error


def with_timeout(work: Callable[[], T], seconds: float = TIMEOUT) -> T:
    """Run compiled code, and give up after a while. It cannot be interrupted, hence the thread."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise RsoError(f"it did not return within {seconds} s. Is a loop endless?") from None
