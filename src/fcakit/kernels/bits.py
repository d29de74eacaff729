"""Sets of attributes as values that live in vector registers.

In a kernel a `Bits` behaves like a `frozenset`: `a & b`, `a | b`, `a ^ b`, `a - b`, `a <= b`,
`a == b`, `j in a`, `if a`. Its word count is part of its type and comes from the dtype of the
array that it was read from, so each kernel is written once and compiled for the widths in use.
`a + b` adds word by word, for several sums that are kept side by side.
"""

from typing import TYPE_CHECKING, Protocol

from fcakit.kernels.marks import Intrinsic

if TYPE_CHECKING:
    from fcakit.kernels.intrinsics import *  # noqa: F403


class Bits(Protocol):
    """How a compiled set looks to a type checker."""

    def __and__(self, other: "Bits") -> "Bits": ...
    def __or__(self, other: "Bits") -> "Bits": ...
    def __xor__(self, other: "Bits") -> "Bits": ...
    def __add__(self, other: "Bits") -> "Bits": ...
    def __sub__(self, other: "Bits") -> "Bits": ...
    def __invert__(self) -> "Bits": ...
    def __le__(self, other: "Bits") -> bool: ...
    def __contains__(self, attribute: int) -> bool: ...
    def __bool__(self) -> bool: ...


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Intrinsic:
        """Kernels import the operations from here, which does not load Numba."""
        if name.startswith("_"):
            raise AttributeError(name)
        return Intrinsic(name)
