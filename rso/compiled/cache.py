"""Compiled code on disk, under a key of everything that made it. It may be lost at any time.

numba's own cache goes by one file's date, never serves a function that is handed another, and can
crash when processes share it. This takes its place.
"""

import os
import pickle
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar

import llvmlite
import numba
import numpy as np

from rso.compiled import internals
from rso.compiled.identity import Indescribable, identity_of

T = TypeVar("T")

MAX_BYTES = 500_000_000

_CHECKSUM_BYTES = sha256().digest_size
# This package decides how functions are compiled. It is read as it is imported.
_COMPILER = identity_of(*map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))


def cached_on_disk(kernel: T) -> T:
    """Make a compiled function look on disk before it compiles, and store what it does compile."""
    internals.set_cache(
        kernel,
        load=lambda types, rebuild: _load(_key(kernel, *types), rebuild),
        save=lambda types, serialise: _save(_key(kernel, *types), serialise),
    )
    return kernel


def cached(compute: Callable[[], T], *made_from: Any) -> T:
    """Call `compute`, or read from disk what it gave before for these functions and types."""
    key = _key("a value", *made_from)
    if (value := _load(key, pickle.loads)) is None:
        value = compute()
        _save(key, lambda: internals.dumps(value))
    return value


def _key(*made_from: Any) -> str | None:
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    try:
        return identity_of(_COMPILER, versions, repr(internals.compiler_options()), *made_from)
    except Indescribable:
        return None


def _load(key: str | None, parse: Callable[[bytes], Any]) -> Any:
    """Load an entry. Whatever keeps it from loading, it is a miss, and is compiled again."""
    with suppress(Exception):
        if key and (content := read(key)):
            return parse(content)
    return None


def _save(key: str | None, serialise: Callable[[], bytes]) -> None:
    """Store an entry. One that cannot be stored costs only time."""
    with suppress(Exception):
        if key:
            write(key, serialise())


def folder() -> Path:
    """Find the folder, below `$XDG_CACHE_HOME` if that is absolute, or else below `~/.cache`."""
    home = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (home if home.is_absolute() else Path.home() / ".cache") / "rso" / "compiled"


def read(key: str) -> bytes | None:
    """Return what this user wrote under a key, unless it is missing or damaged."""
    try:
        with (path := folder() / key).open("rb") as file:
            if not (_is_private(folder().stat()) and _is_private(os.fstat(file.fileno()))):
                return None
            checksum, content = file.read(_CHECKSUM_BYTES), file.read()
    except FileNotFoundError:
        return None
    with suppress(OSError):
        os.utime(path)  # so that it is the last to go
    return content if checksum == _checksum(key, content) else None


def write(key: str, content: bytes) -> None:
    """Store a file whole or not at all, and only in a folder that is the user's alone."""
    folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    if not _is_private(folder().stat()):
        return
    descriptor, partial = tempfile.mkstemp(dir=folder())  # which only its owner can write to
    os.close(descriptor)
    try:
        Path(partial).write_bytes(_checksum(key, content) + content)
        Path(partial).replace(folder() / key)
    finally:
        Path(partial).unlink(missing_ok=True)
    _shrink_to(MAX_BYTES)


def size() -> int:
    """Count the bytes that the cache holds."""
    return sum(status.st_size for status in _files().values())


def clear() -> None:
    """Delete all that the cache holds."""
    _shrink_to(-1)


def _is_private(status: os.stat_result) -> bool:
    """Tell whether only this user can have written a file. Loading an entry runs its code."""
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _checksum(key: str, content: bytes) -> bytes:
    return sha256(key.encode() + content).digest()


def _files() -> dict[Path, os.stat_result]:
    files = {}
    with suppress(OSError, RuntimeError):  # the latter, if the user has no home
        for path in folder().iterdir():
            with suppress(FileNotFoundError):  # another process has just deleted it
                files[path] = path.stat()
    return files


def _shrink_to(limit: int) -> None:
    """Delete the files that have gone unused for longest."""
    files, total = _files(), 0
    for path in sorted(files, key=lambda path: files[path].st_mtime_ns, reverse=True):
        total += files[path].st_size
        if total > limit:
            with suppress(OSError):
                path.unlink()
