"""What calling a kernel and compiling it agree on, without loading Numba."""

from typing import Any, NamedTuple

# A call's frame starts with two words for its result and two that Numba writes. The arguments follow.
RESERVED_WORDS = 4


class Intrinsic(NamedTuple):
    name: str


class Step(NamedTuple):
    function: Any
    is_inlined: bool
