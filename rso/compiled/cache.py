"""Files in the user's cache folder. They can be lost at any time, and are never wrong."""

import os
import uuid
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

MAX_BYTES = 500_000_000

_SEAL = sha256().digest_size


def folder() -> Path:
    """Find the folder, below `$XDG_CACHE_HOME` if that is absolute, or else below `~/.cache`."""
    home = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (home if home.is_absolute() else Path.home() / ".cache") / "rso" / "compiled"


def read(key: str) -> bytes | None:
    """Give what was written under this key, unless it is missing or damaged."""
    try:
        stored = (path := folder() / key).read_bytes()
    except (OSError, RuntimeError):  # the latter, if the user has no home
        return None
    with suppress(OSError):
        os.utime(path)  # so that it is the last to go
    content = stored[_SEAL:]
    return content if stored[:_SEAL] == _seal(key, content) else None


def write(key: str, content: bytes) -> None:
    """Store a file whole or not at all. A folder that is full or read-only costs only time."""
    with suppress(OSError, RuntimeError):
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        partial = folder() / f"partial-{uuid.uuid4().hex}"
        try:
            partial.write_bytes(_seal(key, content) + content)
            partial.replace(folder() / key)
        finally:
            partial.unlink(missing_ok=True)
        _shrink_to(MAX_BYTES)


def size() -> int:
    """Count the bytes that it holds."""
    return sum(stat.st_size for stat in _files().values())


def clear() -> None:
    """Delete all that it holds."""
    _shrink_to(-1)


def _seal(key: str, content: bytes) -> bytes:
    return sha256(key.encode() + content).digest()


def _files() -> dict[Path, os.stat_result]:
    found = {}
    with suppress(OSError, RuntimeError):
        for path in folder().iterdir():
            with suppress(FileNotFoundError):  # another process has just deleted it
                found[path] = path.stat()
    return found


def _shrink_to(limit: int) -> None:
    """Delete the files that have gone unused for longest."""
    files, total = _files(), 0
    for path in sorted(files, key=lambda path: files[path].st_mtime_ns, reverse=True):
        total += files[path].st_size
        if total > limit:
            with suppress(OSError):
                path.unlink()
