"""See which environment variables are read."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

# These say where a process runs. They differ between the nodes of one run.
_OF_THE_MACHINE = re.compile(
    r"HOME|USER|LOGNAME|HOSTNAME|PWD|SHELL|TERM|DISPLAY|TMPDIR|TMP|TEMP|(\w*_)?PATH"
    r"|(SLURM_|XDG_|PYTHON)\w*|\w+_(NUM_THREADS|VISIBLE_DEVICES)"
)


class _Listed(str):
    """A name that came from listing all variables, as a copy of `os.environ` does."""


@contextmanager
def reported(report: Callable[[str, FrameType], None]) -> Iterator[None]:
    """Report each variable that is asked for by name, with the frame that asks."""
    environ: Any = type(os.environ)
    get, names = environ.__getitem__, environ.__iter__

    def get_and_report(self: Any, name: Any) -> Any:
        if type(name) is str and not _OF_THE_MACHINE.fullmatch(name):
            frame = sys._getframe(1)
            while frame.f_back and frame.f_globals.get("__name__") in _FORWARDERS:
                frame = frame.f_back
            report(name, frame)
        return get(self, name)

    def listed(self: Any) -> Iterator[Any]:
        return map(_Listed, names(self)) if self is os.environ else names(self)

    environ.__getitem__, environ.__iter__ = get_and_report, listed
    try:
        yield
    finally:
        environ.__getitem__, environ.__iter__ = get, names


_FORWARDERS = ("os", "posixpath", "collections.abc", "_collections_abc", __name__)
