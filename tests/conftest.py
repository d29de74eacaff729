import csv
import os
import sys
import warnings
from collections import namedtuple
from pathlib import Path

import numpy as np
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


@pytest.fixture
def fcakit(monkeypatch, capsysbinary, tmp_path):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(warnings, "showwarning", warnings.showwarning)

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
