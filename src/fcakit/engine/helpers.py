"""The threads that help a call. Each calling thread keeps its own, as starting one takes long."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

_kept = threading.local()


def helpers(number: int) -> ThreadPoolExecutor:
    key = number, os.getpid()  # threads do not survive a fork
    if getattr(_kept, "key", None) != key:
        _kept.key, _kept.pool = key, ThreadPoolExecutor(number, "helper of fcakit")
    pool: ThreadPoolExecutor = _kept.pool
    return pool
