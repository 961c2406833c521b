"""Everything that reaches into numba's private parts, which is why its version is pinned."""
# mypy: disable-error-code="attr-defined"

import copy
import ctypes
import pickle
import secrets
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite.binding import newpassmanagers as passes
from numba import types
from numba.core import bytecode, caching, cgutils, codegen, compiler, runtime, serialize, sigutils
from numba.core.ccallback import CFunc
from numba.core.codegen import RuntimeLinker
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numba.np.ufunc.dufunc import DUFunc

# Without reference counting, passing arrays is free, but the code cannot allocate.
COUNTING_REFERENCES, NOT_COUNTING_REFERENCES = {"_nrt": True}, {"_nrt": False}

# A symbol's name holds a number, which numba counts up from 1 in each process. Code from two
# processes could then share a name, and one function would silently be called for the other.
bytecode.FunctionIdentity._unique_ids = iter(partial(secrets.randbits, 63), None)

# llvmlite never frees its pass managers, as another base class hides this method. That leaks 4 MB
# for each loop, and the leaderboard compiles over a hundred.
for _manager in (passes.ModulePassManager, passes.FunctionPassManager):
    _manager._dispose = passes.NewPassManager._dispose

dumps = serialize.dumps  # unlike pickle's own, it takes numba's types
_RECURSIVE_CALL = RuntimeLinker.PREFIX.encode()  # a symbol that numba resolves only as it compiles

GENERATOR = types.NumPyRandomGeneratorType("generator")
_POINTERS = ("state", "next_uint64", "next_uint32", "next_double")


class Decorated(NamedTuple):
    """A function under one of numba's decorators, taken apart."""

    decorator: str  # `jit`, `vectorize` or `intrinsic`
    function: Any
    options: dict[str, Any] = {}
    signatures: tuple[Any, ...] = ()  # the only ones that it takes, if it declares any


def undecorated(value: Any) -> Decorated | None:
    """Take a compiled function apart. A `@cfunc` is like a `@jit` with one signature."""
    if isinstance(value, Dispatcher):
        declared = () if value._can_compile else tuple(value.nopython_signatures)
        options = value.targetoptions | {"locals": value.locals}
        if value._compiler.pipeline_class is compiler.Compiler:  # another could do anything
            return Decorated("jit", value.py_func, options, declared)
    elif isinstance(value, CFunc):
        options = value._compiler.targetoptions | {"locals": value._compiler.locals}
        return Decorated("jit", value._pyfunc, options | {"nopython": True}, (value._sig,))
    elif isinstance(value, DUFunc):
        declared = tuple(value._dispatcher.overloads) if value._frozen else ()
        return Decorated("vectorize", value._dispatcher.py_func, value.targetoptions, declared)
    elif isinstance(value, _Intrinsic):
        return Decorated("intrinsic", value._defn)
    return None


def compiler_options() -> tuple[Any, ...]:
    """Return the CPU, and numba's options from the environment and from `.numba_config.yaml`."""
    numba.config.reload_config()
    options = {
        name: repr(value)
        for name, value in vars(numba.config).items()
        if name.isupper() and "NUM_THREADS" not in name  # which follows a job's share of cores
    }
    return cpu_target.target_context.codegen().magic_tuple(), options


def has_avx512() -> bool:
    """Tell whether code is compiled for a CPU with 512-bit vectors."""
    chosen = numba.config.CPU_FEATURES
    return "+avx512f" in (codegen.get_host_cpu_features() if chosen is None else chosen)


def address_of(kernel: Any, argument_types: tuple[Any, ...]) -> int:
    """Compile a kernel for these types of arguments, and give the address of its code."""
    kernel.compile(argument_types)
    result = kernel.overloads[argument_types]
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


def return_type(function: Any, argument_types: tuple[Any, ...]) -> Any:
    """Compile a function for these types of arguments, and give the type of its result."""
    function.compile(argument_types)
    return function.overloads[argument_types].signature.return_type


def run_when_loaded(context: Any, action: Callable[[], Any]) -> None:
    """Have an action run whenever the code that is now being generated is loaded from disk."""
    context.active_code_library._reload_init.add(action)


def pointers_to(generators: Sequence[np.random.Generator]) -> np.ndarray:
    """List the addresses of NumPy's generators, a column for each. Keep the generators alive."""
    interfaces = [generator.bit_generator.ctypes for generator in generators]
    addresses = [
        [ctypes.cast(getattr(each, name), ctypes.c_void_p).value for each in interfaces]
        for name in _POINTERS
    ]
    return np.array(addresses, np.uintp)


@intrinsic
def generator_at(typing_context: Any, pointers: Any) -> Any:
    """Rebuild the generator behind a column of `pointers_to`."""

    def assemble(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        generator = cgutils.create_struct_proxy(GENERATOR)(context, builder)
        source = context.data_model_manager[GENERATOR].get_member_fe_type("bit_generator")
        bits = cgutils.create_struct_proxy(source)(context, builder)
        state, *functions = cgutils.unpack_tuple(builder, arguments[0])
        bits.state = bits.state_address = state
        bits.fnptr_next_uint64, bits.fnptr_next_uint32, bits.fnptr_next_double = functions
        generator.bit_generator = bits._getvalue()
        return generator._getvalue()

    return GENERATOR(pointers), assemble


def calling_python(function: Callable[..., None]) -> Any:
    """Let compiled code call a module's function on a tuple of integers, and pass on its errors.

    numba's `objmode` would compile its block at the first call in every process, for 0.5 s.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        gil = python.gil_ensure()
        callee = python.unserialize(python.serialize_object(function))
        numbers = list(map(python.long_from_longlong, cgutils.unpack_tuple(builder, arguments[0])))
        result = python.call_function_objargs(callee, numbers)
        for each in (callee, *numbers, result):
            python.decref(each)
        python.gil_release(gil)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, result)):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    @intrinsic
    def call(typing_context: Any, numbers: Any) -> Any:
        return types.void(types.UniTuple(types.int64, len(numbers))), emit

    return call


def set_cache(kernel: Any, load: Callable[..., Any], save: Callable[..., None]) -> None:
    """Replace a kernel's cache.

    Args:
        load: takes the arguments' types and a function that makes code of bytes. It gives that
            code, or None.
        save: takes the arguments' types and a function that gives the code's bytes.
    """
    kernel._cache = _Cache(load, save)


class _Cache(caching.NullCache):
    """A type can hold a function, which cannot be stored. So the arguments' types are left out."""

    def __init__(self, load: Callable[..., Any], save: Callable[..., None]) -> None:
        self._load, self._save = load, save

    def load_overload(self, signature: Any, context: Any) -> Any:
        argument_types = tuple(sigutils.normalize_signature(signature)[0])

        def rebuild(content: bytes) -> Any:
            runtime.rtsys.initialize(context)
            result = compiler.CompileResult._rebuild(context, *pickle.loads(content))
            result.fndesc.argtypes = argument_types
            return result._replace(signature=result.fndesc.restype(*argument_types))

        return self._load(argument_types, rebuild)

    def save_overload(self, signature: Any, result: Any) -> None:
        def serialise() -> bytes:
            description = copy.copy(result.fndesc)
            description.argtypes = ()
            stored = result._replace(fndesc=description, signature=None, type_annotation=None)
            if _RECURSIVE_CALL in (content := dumps(stored._reduce())):
                raise ValueError("loading this code would abort the process")
            return content

        if not result.library.has_dynamic_globals:  # which are addresses in this process
            self._save(result.signature.args, serialise)
