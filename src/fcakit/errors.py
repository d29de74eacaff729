"""What can go wrong, as the user sees it."""

import importlib
from typing import Any


class FcaError(Exception):
    """The base of every error that fcakit raises on purpose.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> try:
    ...     ctx.extent("flies")
    ... except fca.FcaError as error:
    ...     print(type(error).__name__)
    InputError
    """


class InputError(FcaError, ValueError):
    """A file, table, name or option cannot be used. The message says why and what to do.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> try:
    ...     ctx.extent("has limb")
    ... except fca.InputError as error:
    ...     print(error)
    There is no attribute 'has limb'. Did you mean 'has limbs'?
    """


class LimitError(FcaError):
    """A run was cut short. `partial` holds what it had found, all of it true, or `None`.

    Examples
    --------
    >>> import fcakit as fca
    >>> ctx = fca.example()
    >>> try:
    ...     ctx.implications(time_limit=0)
    ... except fca.LimitError as error:
    ...     print(error.partial.complete)
    False
    """

    partial: Any = None


class TimeLimitError(LimitError, TimeoutError):
    """A run passed its `time_limit`.

    Examples
    --------
    >>> import fcakit as fca
    >>> issubclass(fca.TimeLimitError, TimeoutError)
    True
    """


class MemoryLimitError(LimitError, MemoryError):
    """A run would have passed its `max_memory`.

    Examples
    --------
    >>> import fcakit as fca
    >>> issubclass(fca.MemoryLimitError, MemoryError)
    True
    """


class ClusterError(LimitError):
    """A run lost its Dask cluster, or the cluster could not run a task.

    Examples
    --------
    >>> import fcakit as fca
    >>> issubclass(fca.ClusterError, fca.LimitError)
    True
    """


class InexactError(FcaError):
    """An exact value was asked for where only bounds are within reach.

    Examples
    --------
    >>> import fcakit as fca
    >>> issubclass(fca.InexactError, fca.FcaError)
    True
    """


class MissingExtraError(FcaError, ImportError):
    """An optional part of fcakit is not installed.

    Examples
    --------
    >>> import fcakit as fca
    >>> issubclass(fca.MissingExtraError, ImportError)
    True
    """


def at_line(line: int, problem: str) -> InputError:
    return InputError(f"line {line}: {problem}")


def optional(module: str, extra: str) -> Any:
    """Import a module that comes with an extra."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which comes with fcakit[{extra}]. "
            f'In a clone of fcakit, run: pip install ".[{extra}]"'
        ) from error
