import itertools
import math
import os
import random
import sys
import warnings
from collections import namedtuple
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
from support import letters

import fcakit as fca
from fcakit.algorithms import plan
from fcakit.cli.app import main
from fcakit.engine import run as running
from fcakit.engine.crew import Crew

Ended = namedtuple("Ended", ["status", "out", "err"])


@pytest.fixture
def water():
    """Living beings and water (Ganter and Wille), as Zhi's paper letters it."""
    return letters("abg abgh abcgh acghi abdf abcdf acde acdf", "abcdefghi")


@pytest.fixture
def short_turns(monkeypatch):
    """Make even a tiny walk stop, split and resume many times."""
    monkeypatch.setattr(running, "LONGEST_TURN", 40)


@pytest.fixture
def narrow_slices(monkeypatch):
    """Make even a tiny context count as wide."""
    monkeypatch.setattr(plan, "WIDE", 2)
    monkeypatch.setattr(plan, "SLICE_WIDTH", 4)


# Each size at which the code changes its way, and a value that tiny inputs reach.
SMALL_SIZES = {
    "algorithms.concepts.STREAM_TURN": 30,
    "algorithms.concepts.TURN_A_ROW": 0,
    "algorithms.covers.LEAST_TASK": 1,
    "algorithms.covers.OUTSIDE_EACH": 0,
    "algorithms.covers.STEP_ROOM": 3,
    "engine.run.LONGEST_TURN": 40,
    "algorithms.extents.OBJECTS": 64,
    "algorithms.extents.SETS": 2,
    "algorithms.generators.BATCH": 8,
    "algorithms.generators.ROOM": 1,
    "algorithms.generators.TURN": 5,
    "algorithms.index.AT_ONCE": 2,
    "algorithms.index.FIRST_CAPACITY": 1,
    "algorithms.index.FOLDED_WORDS": 1,
    "algorithms.index.NODES_EACH": 1,
    "algorithms.index.SUSPECTS_AT_ONCE": 2,
    "algorithms.index.UNFOLDED_WORDS": 1,
    "algorithms.levelwise.BATCH": 4,
    "algorithms.levelwise.LEAST_BATCH": 1,
    "algorithms.most_stable.ROOM": 1,
    "algorithms.most_stable.TURN": 5,
    "algorithms.next_closure.TURN": 2,
    "algorithms.plan.FULL_SORT_WIDTH": 9,
    "algorithms.plan.KEY_WIDTH": 2,
    "algorithms.plan.LONG_ROW": 5,
    "algorithms.plan.SCAN_ROWS": 1,
    "algorithms.plan.SLICE_WIDTH": 4,
    "algorithms.plan.WIDE": 2,
    "algorithms.groups.HISTOGRAM_CELLS": 1,
    "algorithms.groups.ONE_THREAD": 0,
    "algorithms.productive.FIRST_WORDS": 1,
    "algorithms.productive.ROOM": 0,
    "algorithms.productive.TURN": 100,
    "discovery.relationships.FIRST_POOL": 2,
    "discovery.suspects.RULES_AT_ONCE": 1,
    "algorithms.reduction.BATCH": 2,
    "algorithms.walker.FIRST_DEPTHS": 2,
    "algorithms.walker.LISTING_ROOM": 3,
    "algorithms.walker.SPARE_ROWS": 1,
    "algorithms.stability.FEW_CONCEPTS": 2,
    "algorithms.stability.LARGEST_LATTICE": 12,
    "algorithms.stability.READ_AT_ONCE": 3,
    "algorithms.stability.ROWS_A_CROSS": 2,
    "results.base.RECORDS_AT_ONCE": 2,
    "results.rules.BATCH": 3,
    "data.sheet.BATCH": 8,
    "data.sheet.NAMES_EACH": 1,
    "engine.watch.FIRST_BATCH": 1,
    "engine.watch.SMALL_BYTES": 100_000,
    "engine.watch.WORTH_THREADS": 4,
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
        search, idle, started = crew._ledger, list(crew._workers), []
        frontier = search.frontier
        while frontier.unfinished:
            if frontier.waiting and idle and (len(started) < 2 or choose.random() < 0.6):
                worker, task = idle.pop(), frontier.take(choose.choice([1, 2, 4]))
                briefing = search.briefing(task)
                outcome = worker.run(task, choose.choice([40, 200, 2000]), briefing)
                started.append((worker, task, briefing, outcome))
            else:
                worker, task, briefing, outcome = started.pop(choose.randrange(len(started)))
                frontier.settle(task, outcome.leftover)
                search.absorb(task, briefing, outcome.found)
                idle.insert(0, worker)
                crew._between_turns()
        played.suspects += sum(map(len, getattr(search, "suspects", ())))

    monkeypatch.setattr(Crew, "run", run)
    return played


@pytest.fixture
def stop_after(monkeypatch):
    """A time limit that falls at a chosen check; None lifts it."""

    def arm(checks):
        left = itertools.count() if checks is None else iter(range(checks))

        def check(watch):
            if watch._time_limit < math.inf and next(left, None) is None:
                raise fca.TimeLimitError("Stopped.")

        monkeypatch.setattr("fcakit.engine.watch.Watch.check", check)
        monkeypatch.setattr("fcakit.engine.watch.Watch.aside", lambda _, work, **__: work())
        return {"time_limit": 1000}

    return arm


@pytest.fixture
def fcakit(monkeypatch, capsysbinary, tmp_path):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)
    monkeypatch.setattr(os, "_exit", sys.exit)
    monkeypatch.setattr("fcakit.cli.app.gc", mock.Mock())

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
