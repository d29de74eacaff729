"""What can go wrong, as the user sees it."""

import importlib
from typing import Any


class FcaError(Exception):
    """The base of every error that fcakit raises on purpose."""


class InputError(FcaError, ValueError):
    """A file, table, name or option cannot be used. The message says why and what to do."""


class LimitError(FcaError):
    """A run was cut short. `partial` holds what it had found, all of it true, or `None`."""

    partial: Any = None


class TimeLimitError(LimitError, TimeoutError):
    """A run passed its `time_limit`."""


class MemoryLimitError(LimitError, MemoryError):
    """A run would have passed its `max_memory`."""


class ClusterError(LimitError):
    """A run lost its Dask cluster, or the cluster could not run a task."""


class InexactError(FcaError):
    """An exact value was asked for where only bounds are within reach."""


class MissingExtraError(FcaError, ImportError):
    """An optional part of fcakit is not installed."""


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
