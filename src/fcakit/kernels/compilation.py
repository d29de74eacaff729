"""The one place that says how kernels are compiled and cached."""

import contextlib
import functools
import hashlib
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile

from fcakit.engine import clock

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime, passing an array costs no reference counting.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """Compile a step that only other kernels call."""
    decorate = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
    return cast(Function, decorate(function))


def called(function: Function) -> Function:
    """Compile a step that only other kernels call, and that is too long to copy into each."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile an entry point on its first call, and keep the machine code on disk."""
    dispatcher: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile in each process
        dispatcher._cache = _PackageCache(function)
    dispatcher.compile = _interruptible(dispatcher.compile)
    return cast(Function, dispatcher)


class _PackageCache(FunctionCache):
    """Numba watches a kernel's own file alone, and would miss a change to a step it inlines."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}-{_sources_digest()[:16]}-{numba.config.BOUNDSCHECK}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, 0)


class _Compiling(event.Listener):
    def on_start(self, compilation: Any) -> None:
        if _is_ours(compilation):
            _announce_compilation()
            clock.stop()

    def on_end(self, compilation: Any) -> None:
        if _is_ours(compilation):
            clock.restart()


event.register("numba:compile", _Compiling())


def _is_ours(compilation: Any) -> bool:
    return str(compilation.data["dispatcher"].py_func.__module__).startswith(__package__)


@functools.cache
def _sources_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


@functools.cache
def _announce_compilation() -> None:
    print("fcakit: compiling for this machine; later runs reuse the result.", file=sys.stderr)


def _interruptible(compile_signature: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """LLVM keeps its thread for seconds and swallows Ctrl-C, so it gets a thread of its own."""

    def compile_aside(signature: Any) -> Any:
        compiled: Future[Any] = Future()

        def work() -> None:
            try:
                compiled.set_result(compile_signature(signature))
            except BaseException as error:
                compiled.set_exception(error)

        threading.Thread(target=work, name="fcakit-compiler").start()
        return compiled.result()

    return compile_aside
