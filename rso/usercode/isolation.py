"""Let a user's code load with modules of its own, and watch which files and variables it reads."""

import hashlib
import hmac
import importlib
import os
import re
import secrets
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from rso.errors import RsoError

PACKAGE = Path(__file__).resolve().parents[1]
USERS_FILE = "rso_user_file"  # the module that a file is run as
_SYSTEM = ("/etc/", "/proc/", "/sys/", "/usr/share/", sysconfig.get_path("stdlib") + "/")
_INSTALLED = re.compile(r"/(site|dist)-packages/(?P<package>\w*)")

# These say where a process runs. They differ between the nodes of one run.
_OF_THE_MACHINE = re.compile(
    r"HOME|USER|LOGNAME|HOSTNAME|PWD|SHELL|TERM|DISPLAY|TMPDIR|TMP|TEMP"
    r"|PATH|MANPATH|(\w*_)?LIBRARY_PATH"
    r"|(SLURM_|XDG_|PYTHON)\w*|\w+_(NUM_THREADS|VISIBLE_DEVICES)"
)
_KEY = ".snakemake/rso-key"  # outside `results/`, which people send to each other


@cache
def is_library(path: str) -> bool:
    """Tell whether a file is installed, and not a user's. An editable install is a user's."""
    return bool(_INSTALLED.search(path)) or path.startswith(("<", f"{PACKAGE}/", *_SYSTEM))


def _users_file(path: str) -> str | None:
    """Return the real path of a file, unless it is a library's. Some installers link to those."""
    return None if is_library(path) or is_library(real := os.path.realpath(path)) else real


@dataclass
class Watch:
    """What a user's code has run, read or taken from elsewhere so far."""

    sources: dict[str, bytes] = field(default_factory=dict)  # the very bytes that were run
    data: dict[str, bytes | None] = field(default_factory=dict)  # a hash, or None if absent
    changed: set[str] = field(default_factory=set)  # between two readings
    libraries: set[str] = field(default_factory=set)  # that were imported, once it has ended
    providers: set[str] = field(default_factory=set)  # packages that hold the code itself
    _variables: set[tuple[str, str | None]] = field(default_factory=set)  # and who read each
    _environ: dict[str, str] = field(default_factory=os.environ.copy)  # before the code set any
    _written: set[str] = field(default_factory=set)
    _stats: dict[str, object] = field(default_factory=dict)

    def run(self, path: str) -> CodeType:
        """Compile a file from its source. Python's bytecode misses an edit made within a second."""
        self._written.add(path)  # so that it does not count as data too
        if installed := _INSTALLED.search(path):
            self.providers.add(installed["package"])
        source = Path(path).read_bytes()
        if self.sources.setdefault(path, source) != source:
            self.changed.add(path)
        return compile(source, path, "exec", dont_inherit=True)

    def asked_for(self, variable: str, frame: FrameType) -> None:
        """Note that the code in a frame reads an environment variable."""
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        file = frame.f_code.co_filename
        is_users = file in self.sources or not is_library(file)
        self._variables.add((variable, None if is_users else package))

    def variables(self, packages: Collection[str]) -> dict[str, str | None]:
        """Return the environment variables that the user's files, or these packages, have read."""
        read = (name for name, reader in self._variables if reader is None or reader in packages)
        return {name: self._environ.get(name) for name in read}

    def opened(self, path: str, flags: int) -> None:
        """Note that a file is opened. One that the code has written is no input of it."""
        if flags & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC):
            self._written.add(path)
        if path in self._written or Path(path).is_dir():
            return
        if self._stats.get(path) != (stat := _stat(path)):
            self._stats[path] = stat  # first, since hashing opens the file again
            if self.data.setdefault(path, content := hash_of(path)) != content:
                self.changed.add(path)


def _stat(path: str) -> tuple[int, ...]:
    stat = Path(path).stat() if Path(path).is_file() else None
    return (stat.st_ino, stat.st_size, stat.st_ctime_ns) if stat else ()


def hash_of(path: str) -> bytes | None:
    if not Path(path).is_file():
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


_one_at_a_time = threading.RLock()
_watches: list[Watch] = []


@contextmanager
def isolated(folders: Sequence[str]) -> Iterator[Watch]:
    """Watch a block whose imports look in `folders` first, and then forget users' modules."""
    with _one_at_a_time:
        _listen()
        importlib.invalidate_caches()
        path, get_code, watch = sys.path[:], SourceFileLoader.get_code, Watch()
        hidden = _forget(_shadowed(folders))
        known = set(sys.modules)

        def from_source(loader: Any, fullname: str) -> CodeType | None:
            file = _users_file(loader.path)
            return watch.run(file) if file else get_code(loader, fullname)

        sys.path[:0] = folders
        SourceFileLoader.get_code = from_source  # type: ignore[method-assign,assignment]
        _watches.append(watch)
        try:
            with reported(watch.asked_for):
                yield watch
        finally:
            _watches.pop()
            del SourceFileLoader.get_code
            _forget([name for name in sys.modules.keys() - known if _is_users(name)])
            watch.libraries = {name.partition(".")[0] for name in sys.modules.keys() - known}
            sys.modules.update(hidden)
            sys.path[:] = path


def provided_by(modules: Iterable[str]) -> None:
    """Note that the code being watched lies in these modules, which may be installed ones."""
    for watch in _watches[-1:]:
        watch.providers.update(module.partition(".")[0] for module in modules if module)


def _is_users(name: str) -> bool:
    about = getattr(sys.modules[name], "__dict__", {})
    places = [about["__file__"]] if about.get("__file__") else about.get("__path__") or []
    return any(map(_users_file, places))


def _shadowed(folders: Sequence[str]) -> list[str]:
    """List the user's modules that are loaded already, and have a namesake in these folders."""
    entries = {entry.stem for folder in folders for entry in Path(folder).glob("*")}
    tops = {name for name in entries & sys.modules.keys() - {"__main__"} if _is_users(name)}
    tops = {name for name in tops if PathFinder.find_spec(name, folders)}
    return [name for name in sys.modules if name.partition(".")[0] in tops]


def _forget(names: Sequence[str]) -> dict[str, Any]:
    return {name: sys.modules.pop(name) for name in names}


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watches:
        return
    if event == "open":
        file, flags = arguments[0], arguments[2]
    elif event == "sqlite3.connect":
        file, flags = arguments[0], os.O_RDONLY
    elif event == "import" and arguments[1]:  # an extension module
        file, flags = arguments[1], os.O_RDONLY
    else:
        return
    if isinstance(file, int) or not (path := _users_file(os.fsdecode(file))):
        return
    if event == "import" or not _is_a_librarys_own(sys._getframe(1)):
        _watches[-1].opened(path, flags)


def _is_a_librarys_own(frame: FrameType | None) -> bool:
    """Tell whether a library opens a file as it loads, or to print a warning or a traceback."""
    while frame and is_library(file := frame.f_code.co_filename):
        if file.startswith("<frozen importlib") or file.endswith("/linecache.py"):
            return True
        frame = frame.f_back
    return False


def find(file: str, folders: Sequence[str]) -> str:
    """Find the first file of this name in the folders, or else wherever Python finds modules."""
    for folder in (*folders, *sys.path):
        if (path := Path(folder) / Path(file).expanduser()).is_file():
            return str(path.resolve())
    raise RsoError(f"there is no file {file} beside the config or in the study folder")


def shown(path: str) -> str:
    """Name a file for a record, which people send on: from the study folder, or else from `~`."""
    file, home = Path(path), Path(os.path.expanduser("~")).resolve()  # noqa: PTH111
    if not file.is_absolute():
        return path
    if file.is_relative_to(home) and not file.is_relative_to(Path.cwd()):
        return f"~/{file.relative_to(home)}"
    return os.path.relpath(file)


def located(name: str) -> str:
    """Return the path of a file that `shown` has named."""
    return os.path.expanduser(name) if name.startswith("~/") else name  # noqa: PTH111


def fingerprint(value: str | None, root: Path = Path()) -> str:
    """Fingerprint a variable's value, which may be a short secret, under the study folder's key."""
    if value is None:
        return "unset"
    return hmac.digest(_key(root / _KEY), os.fsencode(value), "sha256").hex()[:16]


def _key(path: Path) -> bytes:
    """Read a study folder's key, which the first process to ask for it draws at random."""
    if not path.exists():
        with suppress(OSError), tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as file:
            file.write(secrets.token_bytes(32))
            Path(file.name).chmod(path.parent.stat().st_mode & 0o660)  # for a shared folder
            path.hardlink_to(file.name)  # unlike renaming, this never replaces another's key
    return path.read_bytes() if os.access(path, os.R_OK) else _KEY_OUTSIDE_A_STUDY


_KEY_OUTSIDE_A_STUDY = secrets.token_bytes(32)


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
