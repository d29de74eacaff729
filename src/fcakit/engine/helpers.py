"""The threads that help a call. Each calling thread keeps its own, as starting one takes long."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Done = TypeVar("Done")
_kept = threading.local()


def offer(work: Callable[[], Done], helpers: int) -> Future[Done]:
    """Perhaps no helper begins it, so the caller must be ready to cancel it and do it alone."""
    key = helpers, os.getpid()  # threads do not survive a fork
    if getattr(_kept, "key", None) != key:
        _kept.key, _kept.pool = key, ThreadPoolExecutor(helpers, "helper of fcakit")
    pool: ThreadPoolExecutor = _kept.pool
    try:
        return pool.submit(work)
    except RuntimeError:  # the main thread has ended
        return Future()
