"""A search on disk: a NumPy `.npz` archive of plain arrays, whose checksums show any damage."""

import contextlib
import hashlib
import json
import time
import warnings
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from fcakit.algorithms import packing
from fcakit.algorithms.index import Found
from fcakit.algorithms.plan import Plan
from fcakit.algorithms.search import Search
from fcakit.algorithms.tasks import Frontier, Task
from fcakit.algorithms.walker import Job
from fcakit.arrays import Ints
from fcakit.errors import FcaError, InputError
from fcakit.files import Location, replacing
from fcakit.setlist import SetList, offsets_of

VERSION = 2


class Checkpoint:
    def __init__(self, path: Location, every: float, rows: SetList, job: Job) -> None:
        self._path = Path(path)
        self._every = every
        self._job = job
        self._saved = time.monotonic()
        self._identity = {
            "data": _digest([rows.offsets, rows.members, np.array([rows.universe])]),
            "options": [job.goal, job.plan.min_count, job.max_premise],
            "layout": _layout(job.plan),
        }

    def open(self, fresh: Search, upgrade: Callable[[Search], Search]) -> Search:
        """The saved search; without one, the fresh search, saved at once to prove the path."""
        if not self._path.exists():
            self._write(fresh)
            return fresh
        with _opened(self._path) as (header, arrays):
            self._check(header)
            search = self._search(header, arrays)
        return upgrade(search) if header["version"] == 1 else search

    def save_if_due(self, search: Search) -> None:
        if time.monotonic() - self._saved >= self._every:
            self.save(search)

    def save(self, search: Search) -> None:
        try:
            self._write(search)
        except OSError as error:  # the run is worth more than this one checkpoint
            warnings.warn(
                f"{self._path}: {error.strerror}; the last checkpoint stands.", stacklevel=1
            )
        self._saved = time.monotonic()

    def _write(self, search: Search) -> None:
        with search.lock:
            header = {
                "version": VERSION,
                **self._identity,
                "slice": search.slice,
                "concepts": search.concepts,
                "saturations": search.saturations,
                "tasks": search.frontier.unfinished,
            }
            batches, marks, settled = list(search.found), list(search.suspects), search.settled
        found = Found.join(batches, self._job.plan.words(search.slice))
        starts = offsets_of(np.array([len(batch.counts) for batch in batches], np.int64))
        arrays: dict[str, Any] = {
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            "premises": packing.words_of(found.premises),
            "gains": packing.words_of(found.gains),
            "counts": found.counts,
            "suspects": np.concatenate([starts[:0], *map(np.add, marks, starts)]),
            "settled_counts": settled.counts,
        }
        for name, sets in (("premise", settled.premises), ("conclusion", settled.conclusions)):
            arrays |= {f"settled_{name}_offsets": sets.offsets, f"settled_{name}s": sets.members}
        with replacing(self._path) as stream:
            np.savez(stream, **arrays)

    def _check(self, header: dict[str, Any]) -> None:
        if header["version"] > VERSION:
            raise _refusal(self._path, "was written by a newer fcakit")
        for key, value in self._identity.items():
            if header[key] != value:
                raise _refusal(self._path, f"belongs to a run with other {key}")

    def _search(self, header: dict[str, Any], arrays: dict[str, Any]) -> Search:
        tasks = [Task(number, tuple(map(tuple, ranges))) for number, ranges in header["tasks"]]
        search = Search(Frontier(tasks), header["slice"], header["concepts"], header["saturations"])
        sides = packing.sets_of(arrays["premises"]), packing.sets_of(arrays["gains"])
        search.found.append(Found(*sides, arrays["counts"]))
        search.suspects.append(arrays["suspects"])
        width = len(self._job.plan.attributes)
        premises, conclusions = (
            SetList(arrays[f"settled_{name}_offsets"], arrays[f"settled_{name}s"], width)
            for name in ("premise", "conclusion")
        )
        search.settled = search.settled._replace(
            premises=premises, conclusions=conclusions, counts=arrays["settled_counts"]
        )
        return search


def fits(path: Location, plan: Plan) -> bool:
    """Whether a checkpoint, if there is one, has its tasks in the slices of a plan."""
    if not Path(path).exists():
        return True
    with _opened(Path(path)) as (header, _):
        return bool(header["layout"] == _layout(plan))


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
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


def _layout(plan: Plan) -> str:
    return _digest([plan.attributes, *(part.ranks for part in plan.slices)])


def _digest(arrays: list[Ints]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(len(array).to_bytes(8, "little") + array.astype("<i8").tobytes())
    return digest.hexdigest()
