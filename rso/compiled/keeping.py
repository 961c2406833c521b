"""Keep compiled functions on disk, under a key of everything that made them.

numba's own cache goes by one file's date, never serves a function that is handed another, and can
crash when processes share it. This takes its place in a dispatcher, and uses its format.
"""

import copy
import os
import pickle
import secrets
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import bytecode, caching, compiler, runtime, serialize, sigutils
from numba.core.registry import cpu_target

from rso.compiled import cache as files
from rso.compiled.identity import Indescribable, identity_of

# A symbol's name holds a number, which numba counts up from 1 in each process. Code from two
# processes could then share a name, and one function would silently be called for the other.
bytecode.FunctionIdentity._unique_ids = iter(partial(secrets.randbits, 63), None)

# This package decides how functions are compiled. It is read as it is imported.
_COMPILER = tuple(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))


@cache
def _toolchain() -> str:
    versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
    options = tuple(sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_")))
    cpu = cpu_target.target_context.codegen().magic_tuple()
    return identity_of(_COMPILER, versions, options, cpu)


def _key(*made_from: Any) -> str | None:
    try:
        return identity_of(_toolchain(), *made_from)
    except Indescribable:
        return None


def keep(dispatcher: Any) -> Any:
    """Make a compiled function look on disk before it compiles, and store what it does compile."""
    dispatcher._cache = _OnDisk(dispatcher)
    return dispatcher


def remembered(find: Callable[[], Any], *made_from: Any) -> Any:
    """Call `find`, or read from disk what it gave before for these functions and types."""
    key = _key("remembered", *made_from)
    if key and (content := files.read(key)):
        return pickle.loads(content)
    found = find()
    if key:
        files.write(key, serialize.dumps(found))
    return found


class _OnDisk(caching.NullCache):
    """A type can hold a function, which cannot be stored. So the arguments' types are left out."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, signature: Any, context: Any) -> Any:
        arguments, _ = sigutils.normalize_signature(signature)
        key = _key(self._dispatcher, *arguments)
        if not (key and (content := files.read(key))):
            return None
        runtime.rtsys.initialize(context)
        result = compiler.CompileResult._rebuild(context, *pickle.loads(content))
        result.fndesc.argtypes = tuple(arguments)
        return result._replace(signature=result.fndesc.restype(*arguments))

    def save_overload(self, signature: Any, result: Any) -> None:
        key = _key(self._dispatcher, *result.signature.args)
        if not key or result.library.has_dynamic_globals:  # which are addresses in this process
            return
        description = copy.copy(result.fndesc)
        description.argtypes = ()
        stored = result._replace(fndesc=description, signature=None, type_annotation=None)
        files.write(key, serialize.dumps(stored._reduce()))
