"""Writing a file so that it is either whole or as it was before."""

import contextlib
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TypeAlias

Location: TypeAlias = str | os.PathLike[str]


@contextlib.contextmanager
def replacing(location: Location) -> Iterator[IO[bytes]]:
    if os.fspath(location) == "-":
        yield sys.stdout.buffer
        return
    path = Path(location)
    if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(location)) from error
    finally:
        draft.unlink(missing_ok=True)
