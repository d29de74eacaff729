"""The options that all long calls share, and the decorators that put a call under them."""

import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, TypedDict, TypeVar, Unpack, cast, get_args

from fcakit.engine.checks import at_least_zero, byte_count, whole_number
from fcakit.engine.progress import progress_bar
from fcakit.engine.watch import Watch, current, salvaging, watch
from fcakit.errors import LimitError, MemoryLimitError
from fcakit.files import Location
from fcakit.words import lower_the_size, unknown

Call = TypeVar("Call", bound=Callable[..., Any])

MAX_THREADS = 1024
MEANINGS = {
    "threads": "How many threads to use; by default, every core.",
    "time_limit": "Stop after so many seconds.",
    "max_memory": "Stop before the process uses this much, such as 2GB.",
    "progress": "Whether to show a progress bar; by default, on a terminal.",
    "executor": "Run on this Dask cluster.",
    "checkpoint": "Save progress in this file, and resume from it.",
    "checkpoint_every": "Seconds between saves; by default 60.",
}


class Limits(TypedDict, total=False):
    threads: int | None
    time_limit: float | None
    max_memory: int | str | None
    progress: bool | None


class ClusterOptions(Limits, total=False):
    executor: Any


class ResumableOptions(ClusterOptions, total=False):
    checkpoint: Location | None
    checkpoint_every: float | None


def watched(call: Call) -> Call:
    """Run a public call under the limits that its `**` parameter takes."""
    allowed = _spell_out(call)
    known = list(inspect.signature(call).parameters)

    def watch_over(given: dict[str, Any]) -> Watch:
        if strays := given.keys() - known:
            raise TypeError(str(unknown("option", min(strays), known)))
        return _watch_of({name: given[name] for name in allowed if name in given})

    @functools.wraps(call)
    def run(*arguments: Any, **given: Any) -> Any:
        if inspect.isgeneratorfunction(call):
            return watch_over(given).stepping(call(*arguments, **given))
        with watch_over(given).applied() as own, progress_bar(own.progress) as report:
            own.report = own.report or report
            try:
                return call(*arguments, **given)
            except MemoryError as error:
                if isinstance(error, LimitError):
                    raise
                raise MemoryLimitError(
                    f"The system has no more memory. {lower_the_size()}."
                ) from None

    return cast(Call, run)


def all_or_nothing(call: Call) -> Call:
    """Like `watched`, for a call that has no partial result and so can be given up anywhere."""

    @functools.wraps(call)
    def run(*arguments: Any, **given: Any) -> Any:
        with salvaging(lambda _: None):
            return watch.aside(lambda: call(*arguments, **given))

    return watched(cast(Call, run))


def _spell_out(call: Any) -> dict[str, Any]:
    """Put the shared options into the signature and the docstring, for `help` and for editors."""
    signature = inspect.signature(call)
    *own, rest = signature.parameters.values()
    allowed: dict[str, Any] = get_args(rest.annotation)[0].__annotations__
    shared = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in allowed.items()
    ]
    call.__signature__ = signature.replace(parameters=[*own, *shared])
    lines = [line for name in allowed for line in (name, f"    {MEANINGS[name]}")]
    section = "\n".join(["Other Parameters", "----------------", *lines, "", ""])
    call.__doc__ = re.sub("(?m)^(?=Examples$)", section, inspect.getdoc(call) or "")
    return allowed


def _watch_of(options: Mapping[str, Any]) -> Watch:
    own = Watch(
        whole_number("threads", options.get("threads"), 1, MAX_THREADS),
        at_least_zero("time_limit", options.get("time_limit")),
        byte_count(options.get("max_memory")),
        current(),
    )
    if options.get("progress") is not None:
        own.progress = options["progress"]
    return own


def limits(**limits: Unpack[Limits]) -> contextlib.AbstractContextManager[object]:
    """Keep all calls in a `with` block inside one set of limits.

    Returns
    -------
    context manager
        Its time runs from now.

    Examples
    --------
    >>> import fcakit as fca
    >>> with fca.limits(time_limit=60, threads=1):
    ...     len(fca.example().implications())
    10
    """
    if strays := limits.keys() - Limits.__annotations__.keys():
        raise TypeError(str(unknown("option", min(strays), list(Limits.__annotations__))))
    return _watch_of(limits).applied()


_spell_out(limits)
