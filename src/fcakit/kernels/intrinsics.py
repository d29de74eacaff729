"""The operations of `bits`, in LLVM. Only a process that compiles imports this."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_WORD = ir.IntType(64)


class BitsType(types.Type):
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"Bits{64 * words}")


@register_model(BitsType)
class _BitsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, bits_type: BitsType) -> None:
        super().__init__(manager, bits_type, ir.VectorType(_WORD, bits_type.words))


def _element_of(sets: Any) -> BitsType:
    return BitsType(sets.dtype.size // 8)


def _address(context: Any, builder: Any, sets_type: Any, sets: Any, index: Any) -> Any:
    words = _element_of(sets_type).words
    array = context.make_array(sets_type)(context, builder, sets)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, index, array.nitems)
    first = builder.gep(
        builder.bitcast(array.data, _WORD.as_pointer()), [builder.mul(index, _WORD(words))]
    )
    return builder.bitcast(first, ir.VectorType(_WORD, words).as_pointer())


def _splat(builder: Any, word: Any, words: int) -> Any:
    blank = ir.Constant(ir.VectorType(_WORD, words), ir.Undefined)
    seeded = builder.insert_element(blank, word, _WORD(0))
    return builder.shuffle_vector(seeded, blank, ir.VectorType(ir.IntType(32), words)(None))


def _filled_words(builder: Any, bits: Any) -> Any:
    """An integer with one bit for each word that is not zero."""
    filled = builder.icmp_unsigned("!=", bits, bits.type(None))
    return builder.bitcast(filled, ir.IntType(bits.type.count))


def _any(builder: Any, bits: Any) -> Any:
    filled = _filled_words(builder, bits)
    return builder.icmp_unsigned("!=", filled, filled.type(0))


def _difference(builder: Any, left: Any, right: Any) -> Any:
    return builder.and_(left, builder.not_(right))


def _lowest_bit(builder: Any, integer: Any) -> Any:
    return builder.cttz(integer, cgutils.true_bit)


def _highest_bit(builder: Any, integer: Any) -> Any:
    return builder.sub(
        integer.type(integer.type.width - 1), builder.ctlz(integer, cgutils.true_bit)
    )


def _find(builder: Any, bits: Any, pick: Callable[[Any, Any], Any]) -> Any:
    place = pick(builder, _filled_words(builder, bits)) if bits.type.count > 1 else _WORD(0)
    place = builder.trunc(place, _WORD) if place.type.width > 64 else builder.zext(place, _WORD)
    return builder.add(
        builder.shl(place, _WORD(6)), pick(builder, builder.extract_element(bits, place))
    )


def _around(builder: Any, words: int, attribute: Any, *, before: bool) -> Any:
    """The attribute alone, or all that come before it."""
    vector = ir.VectorType(_WORD, words)
    bit = builder.shl(_WORD(1), builder.and_(attribute, _WORD(63)))
    own_word = _splat(builder, builder.sub(bit, _WORD(1)) if before else bit, words)
    if words == 1:
        return own_word
    places = vector(list(range(words)))
    place = _splat(builder, builder.lshr(attribute, _WORD(6)), words)
    others = (
        builder.sext(builder.icmp_signed("<", places, place), vector) if before else vector(None)
    )
    return builder.select(builder.icmp_signed("==", places, place), own_word, others)


def _contains(builder: Any, bits: Any, attribute: Any) -> Any:
    return _any(
        builder, builder.and_(bits, _around(builder, bits.type.count, attribute, before=False))
    )


def _operator(symbol: Any, emit: Callable[..., Any], *operands: Any, test: bool = False) -> None:
    def result_type(*given: Any) -> Any:
        if not all(map(isinstance, given, operands)):
            return None
        widened = [each if isinstance(each, BitsType) else types.int64 for each in given]
        return (types.boolean if test else given[0])(*widened)

    arities = {1: lambda a: result_type(a), 2: lambda a, b: result_type(a, b)}  # Numba counts them
    type_callable(symbol)(lambda _: arities[len(operands)])
    lower_builtin(symbol, *operands)(lambda _, builder, __, values: emit(builder, *values))


for _symbols, _emit in [
    ((operator.and_, operator.iand), ir.IRBuilder.and_),
    ((operator.or_, operator.ior), ir.IRBuilder.or_),
    ((operator.xor,), ir.IRBuilder.xor),
    ((operator.add, operator.iadd), ir.IRBuilder.add),
    ((operator.sub, operator.isub), _difference),
]:
    for _symbol in _symbols:
        _operator(_symbol, _emit, BitsType, BitsType)
for _symbol, _test in [
    (operator.le, lambda b, x, y: b.not_(_any(b, _difference(b, x, y)))),
    (operator.eq, lambda b, x, y: b.not_(_any(b, b.xor(x, y)))),
    (operator.ne, lambda b, x, y: _any(b, b.xor(x, y))),
]:
    _operator(_symbol, _test, BitsType, BitsType, test=True)
_operator(operator.invert, ir.IRBuilder.not_, BitsType)
_operator(bool, _any, BitsType, test=True)
_operator(operator.not_, lambda b, x: b.not_(_any(b, x)), BitsType, test=True)
_operator(operator.contains, _contains, BitsType, types.Integer, test=True)


@intrinsic
def get(_: Any, sets: Any, index: Any) -> Any:
    """The set at an index."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, sets, *values), align=8)

    return _element_of(sets)(sets, types.int64), emit


@intrinsic
def put(_: Any, sets: Any, index: Any, bits: Any) -> Any:
    """Store a set at an index."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, sets, *values[:2]), align=8)

    return types.void(sets, types.int64, bits), emit


@intrinsic
def word_of(_: Any, sets: Any, index: Any, place: Any) -> Any:
    """One word of the set at an index, without reading the others."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        first = builder.bitcast(_address(context, builder, sets, *values[:2]), _WORD.as_pointer())
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, values[2], _WORD(_element_of(sets).words))
        return builder.load(builder.gep(first, [values[2]]))

    return types.int64(sets, types.int64, types.int64), emit


@intrinsic
def words_in(_: Any, sets: Any) -> Any:
    """The number of words in each set of an array."""
    return types.int64(sets), lambda *_: _WORD(_element_of(sets).words)


@intrinsic
def nothing(_: Any, sets: Any) -> Any:
    """The empty set, as wide as those of an array."""
    element = _element_of(sets)
    return element(sets), lambda *_: ir.VectorType(_WORD, element.words)(None)


@intrinsic
def folded(_: Any, sets: Any, bits: Any) -> Any:
    """A set laid over itself until it is as narrow as those of an array. Subsets stay subsets."""
    narrow = _element_of(sets)

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        vector = values[1]
        while (half := vector.type.count // 2) >= narrow.words:
            places = ir.VectorType(ir.IntType(32), half)
            halves = (places(list(range(start, start + half))) for start in (0, half))
            vector = builder.or_(*(builder.shuffle_vector(vector, vector, each) for each in halves))
        return vector

    return narrow(sets, bits), emit


@intrinsic
def only(_: Any, like: Any, attribute: Any) -> Any:
    """The set of one attribute, as wide as `like`."""
    return like(like, types.int64), lambda _, b, __, v: _around(b, like.words, v[1], before=False)


@intrinsic
def before(_: Any, like: Any, attribute: Any) -> Any:
    """All attributes before the given one, which must fit in a set as wide as `like`."""
    return like(like, types.int64), lambda _, b, __, v: _around(b, like.words, v[1], before=True)


@intrinsic
def up_to(_: Any, like: Any, stop: Any) -> Any:
    """Like `before`, but `stop` may also be the very width of the set."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        earlier = _around(builder, like.words, values[1], before=True)
        is_all = builder.icmp_signed("==", values[1], _WORD(64 * like.words))
        return builder.select(is_all, earlier.type([-1] * like.words), earlier)

    return like(like, types.int64), emit


@intrinsic
def first(_: Any, bits: Any) -> Any:
    """The least member of a set that is not empty."""
    return types.int64(bits), lambda _, b, __, v: _find(b, v[0], _lowest_bit)


@intrinsic
def last(_: Any, bits: Any) -> Any:
    """The greatest member of a set that is not empty."""
    return types.int64(bits), lambda _, b, __, v: _find(b, v[0], _highest_bit)


@intrinsic
def size(_: Any, bits: Any) -> Any:
    """The number of members."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        total = _WORD(0)
        for place in range(bits.words):
            total = builder.add(
                total, builder.ctpop(builder.extract_element(values[0], _WORD(place)))
            )
        return total

    return types.int64(bits), emit


@intrinsic
def when(_: Any, condition: Any, bits: Any) -> Any:
    """The set if the condition holds, else the empty set; without a branch to mispredict."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.and_(values[1], _splat(builder, builder.sext(values[0], _WORD), bits.words))

    return bits(types.boolean, bits), emit


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest one in a word that is not zero."""
    return types.int64(types.int64), lambda _, b, __, v: _lowest_bit(b, v[0])


@intrinsic
def shift_right(_: Any, word: Any, places: Any) -> Any:
    """Shift zeros in, where `>>` would copy the sign."""
    return types.int64(types.int64, types.int64), lambda _, b, __, v: b.lshr(*v)


@intrinsic
def at(_: Any, index: Any) -> Any:
    """An index that is known not to be negative, which spares Numba's test for wrapping around."""
    return types.uint64(types.int64), lambda _, __, ___, values: values[0]


@intrinsic
def word(_: Any, bits: Any, place: Any) -> Any:
    """One word of a set."""
    return types.int64(bits, types.int64), lambda _, b, __, v: b.extract_element(*v)


@intrinsic
def ones(_: Any, word: Any) -> Any:
    """The number of ones in a word."""
    return types.int64(types.int64), lambda _, b, __, v: b.ctpop(v[0])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Have an entry brought into the cache. An index past the end does no harm."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        flag = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = flag(0), flag(3), flag(1)
        builder.call(function, [address, for_reading, keep_close, as_data])

    return types.void(array, types.int64), emit
