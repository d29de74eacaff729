"""A search on disk: a NumPy `.npz` archive of plain arrays, whose checksums show any damage."""

import contextlib
import hashlib
import json
import time
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from fcakit.engine.search import Ledger, Snapshot
from fcakit.engine.tasks import Frontier, Task
from fcakit.errors import FcaError, InputError
from fcakit.files import Location, replacing

VERSION = 2
DEFAULT_EVERY = 60.0


class Checkpoint:
    def __init__(self, path: Location, every: float | None, ledger: Ledger) -> None:
        """Resume the ledger; without a file, save it at once to prove the path."""
        self._path, self._ledger, self._identity = Path(path), ledger, ledger.identity()
        self._every = DEFAULT_EVERY if every is None else every
        self._saved = time.monotonic()
        if not self._path.exists():
            self._write()
            return
        with _opened(self._path) as (header, arrays):
            if header["version"] > VERSION:
                raise _refusal(self._path, "was written by a newer fcakit")
            for key, value in self._identity.items():
                if header[key] != value:
                    raise _refusal(self._path, f"belongs to a run with other {key}")
            ledger.frontier = Frontier(
                Task(part, tuple(map(tuple, ranges))) for part, ranges in header["tasks"]
            )
            ledger.restore(header, arrays)

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved >= self._every:
            self.save()

    def save(self) -> None:
        try:
            self._write()
        except OSError as error:  # the run is worth more than this one checkpoint
            warnings.warn(
                f"{self._path}: {error.strerror}; the last checkpoint stands.", stacklevel=1
            )
        self._saved = time.monotonic()

    def _write(self) -> None:
        with self._ledger.lock:
            tasks, (header, arrays) = self._ledger.frontier.unfinished, self._ledger.snapshot()
        text = json.dumps({"version": VERSION, **self._identity, **header, "tasks": tasks})
        with replacing(self._path) as stream:
            np.savez(stream, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def header_of(path: Location | None) -> dict[str, Any]:
    """That of a checkpoint, if there is one."""
    if path is None or not Path(path).exists():
        return {}
    with _opened(Path(path)) as (header, _):
        return dict(header)


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Snapshot]:
    try:
        with path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
            if archive.testzip() is not None:
                raise zipfile.BadZipFile
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name))
                for name in archive.namelist()
            }
        yield json.loads(arrays["header"].tobytes()), arrays
    except (FcaError, MemoryError):
        raise
    except Exception as error:  # damage can surface as nearly any error of zipfile or NumPy
        raise _refusal(path, "is damaged or is not a checkpoint") from error


def _refusal(path: Path, reason: str) -> InputError:
    return InputError(f"{path} {reason}. Name another checkpoint, or delete it to start again.")


def digest(*arrays: Any) -> str:
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(len(array).to_bytes(8, "little") + array.astype("<i8").tobytes())
    return hashed.hexdigest()
