"""Paths and small helpers that several tests use."""

import csv
import io
import os
import sys
from pathlib import Path

import pexpect
import pytest

import fcakit as fca

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
EXAMPLES = ROOT / "examples"
WATER, CAFE = EXAMPLES / "living_beings.cxt", EXAMPLES / "cafe.csv"
COMMAND = str(Path(sys.executable).with_name("fcakit"))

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
        env=os.environ
        | {"TERM": "xterm", "LINES": str(rows), "COLUMNS": str(columns)}
        | environment,
    )


def bench_context(name):
    return fca.read(SHARED / "bench" / "data" / f"{name}.dat")


def letters(rows, attributes):
    """A context from rows such as "ab bcd", with objects called 1, 2, …."""
    matrix = [[attribute in row for attribute in attributes] for row in rows.split()]
    return fca.Context(matrix, range(1, len(matrix) + 1), list(attributes))


AWKWARD = [
    "a,b",
    'say "hi"',
    "=1+1",
    "'=x",
    "a;b",
    "back\\slash",
    "NA",
    "null",
    "007",
    "ünï→",
    "a&b<c>",
    "X",
    "never together",
]

PENGUINS = EXAMPLES / "penguins.csv"


def adult():
    header = (
        "age,work,weight,education,education_num,marital,job,"
        "relationship,race,sex,gain,loss,hours,land,income\n"
    )
    return fca.read(io.StringIO(header + (SHARED / "files/tables/adult.data").read_text()))
