"""The clock by which time limits run. It stands still while a kernel is compiled."""

import threading
import time

_lock = threading.Lock()
_stops = 0
_stopped_at = _lost = 0.0


def now() -> float:
    with _lock:
        return (_stopped_at if _stops else time.monotonic()) - _lost


def stop() -> None:
    global _stops, _stopped_at
    with _lock:
        _stopped_at = _stopped_at if _stops else time.monotonic()
        _stops += 1


def restart() -> None:
    global _stops, _lost
    with _lock:
        _stops -= 1
        _lost += 0.0 if _stops else time.monotonic() - _stopped_at
