"""How a function becomes a kernel. Numba is loaded only when there is no machine code for a call."""

import array
import contextlib
import functools
import gc
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any, TypeVar, cast

import numpy as np

from fcakit.engine import clock
from fcakit.kernels.marks import RESERVED_WORDS, Step

Function = TypeVar("Function", bound=Callable[..., Any])

_RESULTS: dict[Any, str] = {int: "q", float: "d", tuple[int, int]: "qq"}
_WORD_OF_FLOAT = struct.Struct("q"), struct.Struct("d")
_OBJECT_HEADER = object.__basicsize__
_compiling = threading.Lock()
before_first_compiling: list[Callable[[], object]] = []


def inlined(function: Function) -> Function:
    """A step that only other kernels call."""
    return cast(Function, Step(function, is_inlined=True))


def called(function: Function) -> Function:
    """A step that only other kernels call, and that is too long to copy into each."""
    return cast(Function, Step(function, is_inlined=False))


def kernel(function: Function) -> Function:
    """An entry point, compiled on its first call with each kind of arguments and kept on disk.

    It takes arrays, numbers, None and named tuples of these, and runs without the GIL.
    """
    entries: dict[tuple[Any, ...], Any] = {}
    result = _RESULTS.get(function.__annotations__["return"], "")

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        kinds: list[Any] = []
        words = [0] * RESERVED_WORDS
        _flatten(arguments, kinds, words)
        if (entry := entries.get(key := tuple(kinds))) is None:
            with clock.stopped():
                entry = entries[key] = _entry(function, key, arguments)
        frame = array.array("q", words)
        entry(frame.buffer_info()[0])
        values = struct.unpack_from(result, frame)
        return values if len(values) > 1 else next(iter(values), None)

    return cast(Function, call)


def _flatten(values: tuple[Any, ...], kinds: list[Any], words: list[int]) -> None:
    """`compiler._loaded` reads the words in this order."""
    for value in values:
        if isinstance(value, np.ndarray):
            kinds += value.dtype, value.ndim, value.flags.c_contiguous
            words.append(id(value) + _OBJECT_HEADER)  # far quicker than asking for its data
        elif isinstance(value, tuple):
            kinds += type(value), len(value)
            _flatten(value, kinds, words)
        elif isinstance(value, float):
            kinds.append("float")
            words += _WORD_OF_FLOAT[0].unpack(_WORD_OF_FLOAT[1].pack(value))
        elif value is None:
            kinds.append("none")
        else:
            kinds.append("bool" if isinstance(value, bool | np.bool_) else "int")
            words.append(int(value))


def _entry(function: Any, kinds: tuple[Any, ...], arguments: tuple[Any, ...]) -> Any:
    from fcakit.kernels import machine_code

    path = machine_code.path_for(
        f"{function.__module__.rpartition('.')[2]}.{function.__name__}", repr(kinds)
    )
    compiled: Future[bytes] = Future()

    def compile_it() -> None:
        try:
            with _compiling, _without_collecting():
                _announce(function.__name__)
                from fcakit.kernels.compiler import object_code

                code = machine_code.read(path) or object_code(function, arguments)
                machine_code.write(path, code)
                _announce("")
            compiled.set_result(code)
        except BaseException as error:
            compiled.set_exception(error)

    if (code := machine_code.read(path)) is None:
        # LLVM keeps its thread for seconds and swallows Ctrl-C, so it gets one of its own.
        threading.Thread(target=compile_it, name="fcakit-compiler").start()
        code = compiled.result()
    return machine_code.load(code)


@contextlib.contextmanager
def _without_collecting() -> Iterator[None]:
    """Numba makes millions of objects that stay, and looking them over is a tenth of its time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _announce(name: str) -> None:
    _announce_once()
    if sys.stderr.isatty():
        print(f"\r{name and f'Compiling {name}':<40}\r", end="", file=sys.stderr, flush=True)


@functools.cache
def _announce_once() -> None:
    print("fcakit: compiling for this machine; later runs reuse the result.", file=sys.stderr)
    for start in before_first_compiling:
        start()
