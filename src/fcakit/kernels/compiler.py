"""From a kernel and a sample of its arguments to an object file. The compile options are here."""

import functools
import itertools
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

from fcakit.kernels import intrinsics, machine_code
from fcakit.kernels.marks import Intrinsic, Step

# Without Numba's runtime, passing an array costs no reference counting, and the code needs no library.
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}
_WORD = ir.IntType(64)


def object_code(function: Any, arguments: tuple[Any, ...]) -> bytes:
    """Its entry takes the address of a frame: two words for the result, then the arguments."""
    body, kinds = _jitted(Step(function, is_inlined=False)), _type_of(arguments)

    @intrinsic
    def run(typing: Any, address: Any) -> Any:
        callee = numba.typeof(body)
        signature = typing.resolve_function_type(callee, tuple(kinds), {})

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            frame = builder.inttoptr(values[0], _WORD.as_pointer())
            words = (
                builder.load(builder.gep(frame, [_WORD(place)])) for place in itertools.count(2)
            )
            given = [_loaded(context, builder, kind, words) for kind in kinds]
            result, kind = (
                context.get_function(callee, signature)(builder, given),
                signature.return_type,
            )
            parts = (
                [builder.extract_value(result, place) for place in range(len(kind))]
                if isinstance(kind, types.BaseTuple)
                else [result]
            )
            for place, part in enumerate(parts if kind != types.none else []):
                word = (
                    builder.bitcast(part, _WORD)
                    if kind == types.float64
                    else builder.sext(part, _WORD)
                )
                builder.store(word, builder.gep(frame, [_WORD(place)]))
            return _WORD(0)

        return types.int64(address), emit

    def fcakit_entry(address: int) -> Any:
        return run(address)

    entry = numba.njit((types.int64,), **_OPTIONS)(fcakit_entry)
    module = binding.parse_assembly(entry.inspect_llvm((types.int64,)))
    name = entry.overloads[types.int64,].fndesc.mangled_name
    module.get_function(name).name = machine_code.ENTRY
    return bytes(machine_code.target_machine().emit_object(module))


@functools.cache
def _jitted(step: Step) -> Any:
    """A copy of the function, whose globals are what Numba can call."""
    function = step.function
    names = function.__globals__ | {
        name: _callable(function.__globals__[name])
        for name in function.__code__.co_names
        if name in function.__globals__
    }
    copy = FunctionType(function.__code__, names, function.__name__, function.__defaults__)
    return numba.njit(forceinline=step.is_inlined, **_OPTIONS)(copy)


def _callable(value: Any) -> Any:
    if isinstance(value, Intrinsic):
        return getattr(intrinsics, value.name)
    return _jitted(value) if isinstance(value, Step) else value


def _type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return types.Array(
            numba.from_dtype(value.dtype), value.ndim, "C" if value.flags.c_contiguous else "A"
        )
    if isinstance(value, tuple):
        return types.BaseTuple.from_types(list(map(_type_of, value)), type(value))
    if value is None or isinstance(value, float | bool | np.bool_):
        return numba.typeof(value)
    return types.int64


def _loaded(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.Array):
        array, element = (
            context.make_array(kind)(context, builder),
            context.get_data_type(kind.dtype),
        )
        data = builder.inttoptr(next(words), array.data.type)
        shape, strides = (list(itertools.islice(words, kind.ndim)) for _ in range(2))
        size = _WORD(context.get_abi_sizeof(element))
        context.populate_array(
            array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None
        )
        return array._getvalue()
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(
            builder, kind, [_loaded(context, builder, each, words) for each in kind]
        )
    if kind == types.none:
        return context.get_dummy_value()
    if kind == types.float64:
        return builder.bitcast(next(words), ir.DoubleType())
    return context.cast(builder, next(words), types.int64, kind)
