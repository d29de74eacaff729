"""Polars' threads do not survive a fork, and a child that needs them would wait for ever."""

import functools
import os
import sys
import threading

from fcakit.errors import FcaError

PROBE_SECONDS = 2.0
_IMPORTED_IN = os.getpid()


def require_polars() -> None:
    if _is_forked() and not _polars_answers(os.getpid()):
        raise FcaError(
            "Polars, which reads and writes tables, cannot run in a process that was forked after "
            "its parent had used it. Start the processes with "
            'multiprocessing.get_context("spawn"), or use joblib or threads.'
        )


def _is_forked() -> bool:
    processes = sys.modules.get("multiprocessing")
    is_child = processes and processes.parent_process() and processes.get_start_method() == "fork"
    return bool(is_child) or os.getpid() != _IMPORTED_IN


@functools.cache
def _polars_answers(_process: int) -> bool:
    """Only a trial can tell, as the threads start when they are first needed."""
    import polars as pl

    trial = pl.DataFrame({"key": [2, 1], "value": [1, 2]})
    probe = threading.Thread(target=trial.sort, args=["key"], daemon=True)
    probe.start()
    probe.join(PROBE_SECONDS)
    return not probe.is_alive()
