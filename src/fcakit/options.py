"""The options that all long operations share, checked and turned into what the drivers take."""

import contextlib
import math
import numbers
import re
from collections.abc import Callable, Iterator
from typing import Any, TypedDict, TypeVar, Unpack

from fcakit.algorithms.execution import Venue
from fcakit.errors import InputError, LimitError, MemoryLimitError
from fcakit.files import Location
from fcakit.names import unknown
from fcakit.views.progress import progress_bar
from fcakit.watch import Watch, current

MAX_THREADS = 1024
Done = TypeVar("Done")


class Limits(TypedDict, total=False):
    threads: int | None
    """By default, every core."""
    time_limit: float | None
    """In seconds."""
    max_memory: int | str | None
    """For the whole process, in bytes or as "2GB". By default 80% of what it could get."""
    progress: bool | None
    """By default, shown where standard error is a terminal."""


class WalkOptions(Limits, total=False):
    executor: Any
    """A Dask client to run on."""


class ResumableOptions(WalkOptions, total=False):
    checkpoint: Location | None
    checkpoint_every: float


def watch_of(options: Any, allowed: Any = Limits) -> Watch:
    if strays := options.keys() - allowed.__annotations__.keys():
        raise TypeError(str(unknown("option", min(strays), list(allowed.__annotations__))))
    watch = Watch(
        whole_number("threads", options.get("threads"), 1, MAX_THREADS),
        _seconds("time_limit", options.get("time_limit")),
        _bytes(options.get("max_memory")),
        current(),
    )
    if options.get("progress") is not None:
        watch.progress = options["progress"]
    return watch


@contextlib.contextmanager
def limits(**limits: Unpack[Limits]) -> Iterator[None]:
    """Keep all calls in a block inside one set of limits."""
    with watch_of(limits).applied():
        yield


@contextlib.contextmanager
def watching(options: Any, allowed: Any = Limits) -> Iterator[Watch]:
    """The watch over one public call."""
    with watch_of(options, allowed).applied() as watch, progress_bar(watch.progress) as report:
        watch.report = watch.report or report
        try:
            yield watch
        except MemoryError as error:
            if isinstance(error, LimitError):
                raise
            raise MemoryLimitError(
                "The system has no more memory. Set or raise min_support or min_count."
            ) from None


def within(limits: Limits, work: Callable[[Watch], Done]) -> Done:
    """Do a call that has nothing to hand over if a limit stops it."""
    with watching(limits) as watch:
        return watch.aside(lambda: work(watch))


def venue_of(options: Any) -> Venue:
    every = _seconds("checkpoint_every", options.get("checkpoint_every"))
    return Venue(
        options.get("executor"),
        options.get("checkpoint"),
        Venue.checkpoint_every if every is None else every,
    )


def least_count(objects: int, min_support: float | None, min_count: int | None) -> int:
    """The least count that meets both thresholds, which are inclusive."""
    count = whole_number("min_count", min_count, 0) or 0
    if isinstance(min_support, numbers.Real) and min_support > 1:
        raise InputError(
            f"min_support is a fraction from 0 to 1, not {float(min_support):g}. "
            "For a number of objects, use min_count."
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
        raise InputError(f"{name} must be a fraction from 0 to 1, not {value!r}.")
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
        advice = " For a fraction of the objects, use min_support." if name == "min_count" else ""
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.{advice}")
    return int(value)


def one_of(name: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")
    return value


def _seconds(name: str, value: Any) -> float | None:
    if value is not None and not (isinstance(value, numbers.Real) and float(value) >= 0):
        raise InputError(f"{name} must be a number of seconds, not {value!r}.")
    return None if value is None else float(value)


def _bytes(value: int | str | None) -> int | None:
    if value is None:
        return None
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([kmgt])(i?))?b?", str(value).strip().lower())
    if match is None:
        raise InputError(f"max_memory must be a size such as 500MB or 2GB, not {value!r}.")
    number, prefix, binary = match.groups()
    return int(float(number) * (1024 if binary else 1000) ** " kmgt".index(prefix or " "))
