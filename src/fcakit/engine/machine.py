"""What this process may use: of the machine, under `ulimit`, and in its control groups."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

MEMBERSHIP, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, _quota())


def memory() -> int:
    """In resident bytes."""
    import psutil

    free = psutil.virtual_memory().available + _process(os.getpid()).memory_info().rss
    return min([free, *_memory_limits()])


def usage() -> tuple[int, float]:
    """The bytes that are resident, and those that `ulimit -v` and `-d` still allow."""
    import psutil

    process, room = _process(os.getpid()), math.inf
    used = process.memory_info()
    for kind, field in (("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")):
        if hasattr(psutil, kind) and (most := process.rlimit(getattr(psutil, kind))[0]) > 0:
            room = min(room, most - getattr(used, field))
    return used.rss, room


@functools.cache
def _process(number: int) -> Any:
    import psutil

    return psutil.Process(number)


@functools.cache
def _memory_limits() -> list[int]:
    stated = _settings("memory", "memory.max", "memory.high", "memory.limit_in_bytes")
    return [int(text) for text in stated if text.isdigit()]


@functools.cache
def _quota() -> int:
    """The processor time allowed, in whole cores."""
    old = zip(
        *(_settings("cpu", f"cpu.cfs_{name}_us") for name in ("quota", "period")), strict=False
    )
    pairs = [*map(str.split, _settings("cpu", "cpu.max")), *old]
    shares = [int(quota) / int(period) for quota, period in pairs if quota.isdigit()]
    return math.ceil(min(shares, default=2**31))


def _settings(controller: str, *names: str) -> Iterator[str]:
    """From this process's group and all above it: Slurm and systemd set limits part of the way up."""
    for line in "".join(_texts([MEMBERSHIP])).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group, root = Path(path.lstrip("/")), GROUPS / (controllers and controller)
            yield from _texts(
                [root / up / name for up in (group, *group.parents) for name in names]
            )


def _texts(files: list[Path]) -> Iterator[str]:
    for file in files:
        with contextlib.suppress(OSError):
            yield file.read_text().strip()
