"""The clock of time limits and forecasts. It stands still while a kernel is compiled or loaded."""

import contextlib
import threading
import time
from collections.abc import Iterator

_lock = threading.Lock()
_stops = 0
_stopped_at = _lost = 0.0


def now() -> float:
    with _lock:
        return (_stopped_at if _stops else time.perf_counter()) - _lost


@contextlib.contextmanager
def stopped() -> Iterator[None]:
    global _stops, _stopped_at, _lost
    with _lock:
        _stopped_at = _stopped_at if _stops else time.perf_counter()
        _stops += 1
    try:
        yield
    finally:
        with _lock:
            _stops -= 1
            _lost += 0.0 if _stops else time.perf_counter() - _stopped_at
