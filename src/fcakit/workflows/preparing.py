"""Compiling the common kernels ahead of time, by running each job on small contexts."""

import contextlib
import multiprocessing
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from subprocess import DEVNULL

import numpy as np
import polars as pl

from fcakit.context import Context
from fcakit.engine.watch import watch
from fcakit.errors import InputError
from fcakit.kernels import machine_code
from fcakit.kernels.compilation import before_first_compiling

WIDTHS = (40, 100, 200, 400, 1000)  # one for each size of set up to 1,024 attributes


def compile_kernels() -> Path:
    """Side by side in other processes. Returns the folder that they are in."""
    probe = machine_code.path_for("probe", "")
    machine_code.write(probe, b"")
    if machine_code.read(probe) is None:
        raise InputError(
            f"{probe.parent} cannot be written, or others can write it too. Set FCAKIT_CACHE_DIR "
            "to a folder of your own."
        )
    probe.unlink()
    with ProcessPoolExecutor(watch.threads, multiprocessing.get_context("spawn")) as pool:
        list(
            watch.map(
                lambda width: pool.submit(_exercise, width).result(), (0, *WIDTHS), "Compiling"
            )
        )
    return machine_code.folder()


@contextlib.contextmanager
def compiling_beside_report(width: int) -> Iterator[None]:
    """If the report has to compile, another process starts on the kernels that it needs last."""
    children: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        code = f"from {__name__} import _end_of_report; _end_of_report({min(width, WIDTHS[-1])})"
        with contextlib.suppress(OSError):
            children.append(
                subprocess.Popen(
                    [sys.executable, "-P", "-c", code],
                    stdin=DEVNULL,
                    stdout=DEVNULL,
                    stderr=DEVNULL,
                )
            )

    before_first_compiling[:] = [start] if watch.threads > 1 and not watch.is_limited else []
    try:
        yield
    finally:
        before_first_compiling.clear()
        for child in children:
            child.kill()
            child.wait()


def _end_of_report(width: int) -> None:
    ctx = _context(max(width, 2))
    ctx.implications(method="walk", min_count=1, max_premise=1)
    concept = ctx.concepts()[1]
    list(concept.attribute_generators())
    concept.stability()


def _context(width: int) -> Context:
    random = np.random.default_rng(0)
    return Context(np.vstack([np.eye(width, dtype=bool), random.random((6, width)) < 0.5]))


def _exercise(width: int) -> None:
    random = np.random.default_rng(0)
    if not width:
        sizes = random.normal(size=300)
        ctx = Context.from_table(
            pl.DataFrame(
                {
                    "size": sizes,
                    "sold": sizes + random.normal(size=300) > 0,
                    "town": random.choice(list("abc"), 300),
                }
            )
        )
        for result in (
            ctx.findings("sold"),
            ctx.findings(),
            ctx.suspects(),
            ctx.rules(top=5),
            ctx.most_stable(3),
            ctx.lattice().keys(),
            ctx.leads_to("sold"),
            ctx.implications(short=True),
        ):
            str(result)
        return
    ctx = _context(width)
    for method in ("walk", "premises") if width < WIDTHS[-1] else ("walk",):
        basis = ctx.implications(method=method, min_count=1, max_premise=1)
    basis.close(ctx.attributes[0])
    ctx.count_concepts()
    ctx.estimate(min_count=1)
    ctx.lattice().stability()
    str(ctx.rules())
