"""Writing a file so that it is either whole or as it was before."""

import contextlib
import io
import os
import shutil
import signal
import sys
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TypeAlias

Location: TypeAlias = str | os.PathLike[str]


class Terminated(BaseException):
    """The process was asked to end, and will once it has tidied up."""


@contextlib.contextmanager
def writing(location: Location) -> Iterator[IO[bytes]]:
    """For what a user asked to have written: "-" is standard output."""
    if os.fspath(location) != "-":
        with replacing(location) as stream:
            yield stream
        return
    sys.stdout.flush()
    if not isinstance(sys.stdout.buffer, io.RawIOBase):
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    # Unbuffered, as under PYTHONUNBUFFERED, a write may stop short without an error.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        yield stream


@contextlib.contextmanager
def replacing(location: Location) -> Iterator[IO[bytes]]:
    path = Path(location)
    draft = path.resolve().with_name(f".{uuid.uuid4().hex}.part")
    with tidying_before_termination():
        try:
            if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
                with path.open("wb") as stream:
                    yield stream
                return
            with draft.open("xb") as stream:
                if path.exists():
                    shutil.copymode(path, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(path.resolve())
        except OSError as error:
            if error.errno is None:  # a time limit is an OSError too
                raise
            raise OSError(error.errno, error.strerror, os.fspath(location)) from error
        finally:
            with contextlib.suppress(OSError):
                draft.unlink()


@contextlib.contextmanager
def tidying_before_termination() -> Iterator[None]:
    """Let SIGTERM and SIGHUP unwind the block first, unless the program handles them itself."""

    def unwind(number: int, _: object) -> None:
        raise Terminated(number)

    numbers = [
        each
        for each in signal.Signals
        if each.name in ("SIGTERM", "SIGHUP")
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(each) == signal.SIG_DFL
    ]
    for number in numbers:
        signal.signal(number, unwind)
    try:
        yield
    except Terminated as end:
        if end.args[0] in numbers:
            signal.signal(end.args[0], signal.SIG_DFL)
            signal.raise_signal(end.args[0])
        raise
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
