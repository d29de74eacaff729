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
from numba.core import cgutils, codegen, compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from fcakit.kernels import intrinsics, machine_code
from fcakit.kernels.marks import RESERVED_WORDS, Intrinsic, Step

_WORD = ir.IntType(64)


class _Unoptimised(codegen.JITCodeLibrary):
    """Numba would optimise and assemble every step, and again inside each caller. We do it once."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.parts: dict[Any, None] = {}  # its own module and those of all that it calls

    def add_ir_module(self, ir_module: Any) -> None:
        self.parts[binding.parse_assembly(str(ir_module))] = None

    def add_linking_library(self, library: Any) -> None:
        self.parts |= library.parts if isinstance(library, _Unoptimised) else _parts_of(library)

    def finalize(self) -> None:
        pass


@functools.cache
def _parts_of(library: Any) -> dict[Any, None]:
    return {binding.parse_assembly(library.get_llvm_str()): None}


@global_compiler_lock
def object_code(function: Any, arguments: tuple[Any, ...]) -> bytes:
    """Its entry takes the address of a frame."""
    kinds = _type_of(arguments)
    body = _lowered(Step(function, is_inlined=False), tuple(kinds))

    @intrinsic
    def run(_: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            frame = builder.inttoptr(values[0], _WORD.as_pointer())
            words = itertools.islice(_words_at(builder, values[0]), RESERVED_WORDS, None)
            given = [_loaded(context, builder, kind, words) for kind in kinds]
            result, kind = _call(context, builder, body, given), body.signature.return_type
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

    entry = _translated(fcakit_entry, (types.int64,), is_inlined=False)
    module = _linked(entry.library.parts)
    module.get_function(entry.fndesc.mangled_name).name = machine_code.ENTRY
    return _assembled(module)


def _linked(parts: Any) -> Any:
    module, *others = (part.clone() for part in parts)
    for other in others:
        for function in other.functions:
            if not function.is_declaration:  # Numba's own functions may come twice
                function.linkage = "weak_odr"
        module.link_in(other)
    return module


def _assembled(module: Any) -> bytes:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = "external" if value.name == machine_code.ENTRY else "internal"
    machine = machine_code.target_machine()
    module.data_layout = str(machine.target_data)
    passes = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(3))
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


def _translated(function: Any, kinds: tuple[Any, ...], *, is_inlined: bool) -> Any:
    flags = compiler.Flags()
    flags.error_model, flags.forceinline = "numpy", is_inlined
    flags.nrt = False  # so arrays are not reference-counted, and the code needs no library
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    library = _Unoptimised(function.__name__)
    return compiler.compile_extra(*contexts, function, kinds, None, flags, {}, library)


@functools.cache
def _lowered(step: Step, kinds: tuple[Any, ...]) -> Any:
    """From a copy of the function, whose globals are what Numba can call."""
    function = step.function
    names = function.__globals__ | {
        name: _callable(function.__globals__[name])
        for name in function.__code__.co_names
        if name in function.__globals__
    }
    copy = FunctionType(function.__code__, names, function.__name__)
    return _translated(copy, kinds, is_inlined=step.is_inlined)


def _callable(value: Any) -> Any:
    if isinstance(value, Intrinsic):
        return getattr(intrinsics, value.name)
    return _caller_of(value) if isinstance(value, Step) else value


@functools.cache
def _caller_of(step: Step) -> Any:
    @intrinsic
    def call(_: Any, *given: Any) -> Any:
        kinds = tuple(
            types.int64 if kind == types.int32 else types.unliteral(kind) for kind in given
        )
        callee = _lowered(step, kinds)

        def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
            return _call(context, builder, callee, cgutils.unpack_tuple(builder, values[0]))

        return callee.signature.return_type(types.StarArgTuple.from_types(kinds)), emit

    return call


def _call(context: Any, builder: Any, callee: Any, values: Any) -> Any:
    context.add_linking_libs([callee.library])
    return context.call_internal(builder, callee.fndesc, callee.signature, values)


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


def _words_at(builder: Any, address: Any) -> Iterator[Any]:
    first = builder.inttoptr(address, _WORD.as_pointer())
    return (builder.load(builder.gep(first, [_WORD(place)])) for place in itertools.count())


def _loaded(context: Any, builder: Any, kind: Any, words: Iterator[Any]) -> Any:
    if isinstance(kind, types.Array):
        array, element = (
            context.make_array(kind)(context, builder),
            context.get_data_type(kind.dtype),
        )
        # The first fields of an array in NumPy's binary interface.
        address, _, *vectors = itertools.islice(_words_at(builder, next(words)), 4)
        data = builder.inttoptr(address, array.data.type)
        shape, strides = (
            list(itertools.islice(_words_at(builder, each), kind.ndim)) for each in vectors
        )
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
