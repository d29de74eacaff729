import csv
import itertools
import math
import os
import random
import sys
import warnings
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pexpect
import pytest

import fcakit as fca
from fcakit.algorithms import execution, plan
from fcakit.cli.app import main

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
EXAMPLES = ROOT / "examples"
WATER, CAFE = EXAMPLES / "living_beings.cxt", EXAMPLES / "cafe.csv"
COMMAND = str(Path(sys.executable).with_name("fcakit"))
Ended = namedtuple("Ended", ["status", "out", "err"])

# In CI the reference data must be there, so its absence fails instead of skipping.
needs_shared = pytest.mark.skipif(
    not SHARED.exists() and not os.environ.get("CI"), reason="needs the reference data"
)


def shared_table(name):
    if not (SHARED / name).exists():
        return []
    with (SHARED / name).open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def terminal(*words, rows=24, columns=100, **environment):
    return pexpect.spawn(
        COMMAND,
        list(map(str, words)),
        encoding="utf-8",
        codec_errors="replace",
        dimensions=(rows, columns),
        timeout=90,
        env=os.environ | {"TERM": "xterm"} | environment,
    )


def bench_context(name):
    return fca.read(SHARED / "bench" / "data" / f"{name}.dat")


def letters(rows, attributes):
    """A context from rows such as "ab bcd", with objects called 1, 2, …."""
    matrix = [[attribute in row for attribute in attributes] for row in rows.split()]
    return fca.Context(matrix, range(1, len(matrix) + 1), list(attributes))


@pytest.fixture
def water():
    """Living beings and water (Ganter and Wille), as Zhi's paper letters it."""
    return letters("abg abgh abcgh acghi abdf abcdf acde acdf", "abcdefghi")


@pytest.fixture
def short_turns(monkeypatch):
    """Make even a tiny walk stop, split and resume many times."""
    monkeypatch.setattr(execution, "LONGEST_TURN", 40)


@pytest.fixture
def narrow_slices(monkeypatch):
    """Make even a tiny context count as wide."""
    monkeypatch.setattr(plan, "WIDE", 2)
    monkeypatch.setattr(plan, "SLICE_WIDTH", 4)


# Each size at which the code changes its way, and a value that tiny inputs reach.
SMALL_SIZES = {
    "algorithms.concepts.STREAM_TURN": 30,
    "algorithms.covers.LEAST_TASK": 1,
    "algorithms.covers.OUTSIDE_EACH": 0,
    "algorithms.covers.STEP_ROOM": 3,
    "algorithms.execution.LONGEST_TURN": 40,
    "algorithms.extents.OBJECTS": 64,
    "algorithms.extents.SETS": 2,
    "algorithms.generators.BATCH": 8,
    "algorithms.generators.ROOM": 1,
    "algorithms.generators.TURN": 5,
    "algorithms.index.AT_ONCE": 2,
    "algorithms.index.FIRST_CAPACITY": 1,
    "algorithms.index.FOLDED_WORDS": 1,
    "algorithms.index.NODES_EACH": 1,
    "algorithms.index.UNFOLDED_WORDS": 1,
    "algorithms.levelwise.BATCH": 4,
    "algorithms.most_stable.ROOM": 1,
    "algorithms.most_stable.TURN": 5,
    "algorithms.next_closure.TURN": 2,
    "algorithms.plan.FULL_SORT_WIDTH": 9,
    "algorithms.plan.KEY_WIDTH": 2,
    "algorithms.plan.LONG_ROW": 5,
    "algorithms.plan.SCAN_ROWS": 1,
    "algorithms.plan.SLICE_WIDTH": 4,
    "algorithms.plan.WIDE": 2,
    "algorithms.reduction.BATCH": 2,
    "algorithms.walker.FIRST_DEPTHS": 2,
    "algorithms.walker.LISTING_ROOM": 3,
    "algorithms.walker.SPARE_ROWS": 1,
    "concept.FALLBACK_CONCEPTS": -1,
    "concepts.LARGEST_LATTICE": -1,
    "results.RECORDS_AT_ONCE": 2,
    "rules.BATCH": 3,
    "sheet.BATCH": 8,
    "sheet.NAMES_EACH": 1,
    "watch.FIRST_BATCH": 1,
    "watch.SMALL_BYTES": 100_000,
}


@pytest.fixture
def seeds(monkeypatch):
    """Seeds, for each of which most sizes are turned down: which ones is up to the seed."""

    def turning_down(number):
        for seed in range(number):
            choose = random.Random(seed)
            with monkeypatch.context() as patch:
                for name, size in SMALL_SIZES.items():
                    if choose.random() < 0.75:
                        patch.setattr(f"fcakit.{name}", size)
                yield seed

    return turning_down


@pytest.fixture
def shuffled_crew(monkeypatch):
    """Threads rarely overlap on small inputs, so this plays a crew whose timing is random."""
    choose, played = random.Random(0), SimpleNamespace(suspects=0)

    def run(crew, takes_part):
        search, idle, started = crew._search, list(crew._workers), []
        frontier = search.frontier
        while frontier.unfinished:
            if frontier.waiting and idle and (len(started) < 2 or choose.random() < 0.6):
                worker, task = idle.pop(), frontier.take(choose.choice([1, 2, 4]))
                outcome = worker.run(task, choose.choice([40, 200, 2000]), list(search.found))
                started.append((worker, task, outcome, frontier.unsettled_before(task)))
            else:
                worker, *finished = started.pop(choose.randrange(len(started)))
                search.absorb(*finished)
                idle.insert(0, worker)
                crew._between_turns()
        played.suspects += sum(map(len, search.suspects))

    monkeypatch.setattr(execution.Crew, "run", run)
    return played


@pytest.fixture
def stop_after(monkeypatch):
    """A time limit that falls at a chosen check; None lifts it."""

    def arm(checks):
        left = itertools.count() if checks is None else iter(range(checks))

        def check(watch):
            if watch._time_limit < math.inf and next(left, None) is None:
                raise fca.TimeLimitError("Stopped.")

        monkeypatch.setattr("fcakit.watch.Watch.check", check)
        monkeypatch.setattr("fcakit.watch.Watch.aside", lambda _, work, **__: work())
        return {"time_limit": 1000}

    return arm


@pytest.fixture
def fcakit(monkeypatch, capsysbinary, tmp_path):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)
    monkeypatch.setattr(os, "_exit", sys.exit)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["fcakit", *map(str, words)])
        with pytest.raises(SystemExit) as end:
            main()
        return Ended(end.value.code, *(stream.decode() for stream in capsysbinary.readouterr()))

    return run


@pytest.fixture(scope="session")
def endless(tmp_path_factory):
    """A file with far more concepts than any test will wait for."""
    path = tmp_path_factory.mktemp("endless") / "endless.dat"
    fca.Context(np.random.default_rng(0).random((400, 60)) < 0.8).save(path)
    for job in (fca.Context.implications, fca.Context.lattice, fca.Context.count_concepts):
        job(fca.read(path), min_support=0.7)  # so that no test waits for the compiler
    return path
