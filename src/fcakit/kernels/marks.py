"""What stands in a kernel's module for code that is compiled only when needed."""

from typing import Any, NamedTuple


class Intrinsic(NamedTuple):
    name: str


class Step(NamedTuple):
    function: Any
    is_inlined: bool
