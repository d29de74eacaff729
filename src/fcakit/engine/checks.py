"""Checking the values of options."""

import math
import numbers
import re
from typing import Any, get_args

from fcakit.errors import InputError
from fcakit.words import option


def least_count(objects: int, min_support: float | None, min_count: int | None) -> int:
    """The least count that meets both thresholds, which are inclusive."""
    count = whole_number("min_count", min_count, 0) or 0
    if isinstance(min_support, numbers.Real) and min_support > 1:
        raise InputError(
            f"{option('min_support')} is a fraction from 0 to 1, not {float(min_support):g}. "
            f"For a number of objects, use {option('min_count')}."
        )
    share = fraction("min_support", min_support)
    if share and objects:
        # Dividing, as support itself is found, makes 7 of 25 pass 0.28; multiplying would not.
        near = math.ceil(share * objects)
        count = max(count, next(c for c in range(near - 1, near + 2) if c / objects >= share))
    return min(max(count, share > 0), objects + 1)


def fraction(name: str, value: Any) -> float:
    if value is None:
        return 0.0
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{option(name)} must be a fraction from 0 to 1, not {value!r}.")
    return float(value if isinstance(value, numbers.Rational) else str(value))


def whole_number(name: str, value: Any, least: int, most: float = math.inf) -> int | None:
    if value is None:
        return None
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Integral)
        or not least <= int(value) <= most
    ):
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        advice = f" For a fraction, use {option('min_support')}." if name == "min_count" else ""
        raise InputError(f"{option(name)} must be a whole number {span}, not {value!r}.{advice}")
    return int(value)


def one_of(name: str, value: str, allowed: Any) -> str:
    """`allowed` is a `Literal`, or holds the choices."""
    choices = get_args(allowed) or tuple(allowed)
    if value not in choices:
        raise InputError(f"{option(name)} must be one of {', '.join(choices)}; not {value!r}.")
    return value


def at_least_zero(name: str, value: Any) -> float | None:
    if value is not None and not (isinstance(value, numbers.Real) and float(value) >= 0):
        raise InputError(f"{option(name)} must be a number, 0 or more, not {value!r}.")
    return None if value is None else float(value)


def byte_count(value: int | str | None) -> int | None:
    if value is None:
        return None
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", str(value).strip().lower())
    if match is None:
        raise InputError(
            f"{option('max_memory')} must be a size such as 500MB or 2GB, not {value!r}."
        )
    number, prefix, binary = match.groups()
    return int(float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " "))
