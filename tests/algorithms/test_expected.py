"""The reference answers on real data."""

import pytest
from support import bench_context, needs_shared, shared_table

import fcakit as fca

EXPECTED = {entry["name"]: entry for entry in shared_table("bench/expected.tsv")}
pytestmark = [needs_shared, pytest.mark.reference]


def whole_context(name):
    """The reference counts every number up to the greatest as an attribute, used or not."""
    ctx, width = bench_context(name), int(EXPECTED[name]["attributes"])
    if ctx.shape[1] == width:
        return ctx
    return fca.Context([[*row, *[False] * (width - len(row))] for row in ctx.to_numpy()])


@pytest.mark.parametrize(
    "name", [name for name, entry in EXPECTED.items() if entry["role"] in ("small", "suite")]
)
def test_the_suite(name):
    ctx = whole_context(name)
    expected = {key: value.rstrip("?") for key, value in EXPECTED[name].items()}
    basis, lattice = ctx.implications(), ctx.lattice()
    assert len(basis) == int(expected["implications"])
    for options in ({"threads": 1}, {"method": "levelwise"}):
        assert basis.to_polars().equals(ctx.implications(**options).to_polars())
    assert len(lattice) == ctx.count_concepts() == int(expected["concepts"])
    if expected["covers"]:
        assert len(lattice.covers) == int(expected["covers"])
        assert lattice.stability().sum() == pytest.approx(
            float(expected["stability_sum"]), rel=1e-9
        )
    assert ctx.most_stable(25) == lattice.most_stable(25)


@pytest.mark.parametrize(
    "name", [name for name, entry in EXPECTED.items() if entry["role"] in ("large", "wide")]
)
def test_large_and_wide_contexts(name):
    ctx, expected = bench_context(name), EXPECTED[name]
    assert ctx.count_concepts() == int(expected["concepts"].rstrip("?"))
    if expected["implications"] and name != "chess":  # the benchmark runs that one
        assert len(ctx.implications()) == int(expected["implications"].rstrip("?"))


def test_frequent_concepts_of_retail():
    assert bench_context("retail").count_concepts(min_count=5) == 504_143


def test_keys_of_mushroom():
    """pyfim counts 482,550, as it leaves out the empty key."""
    assert len(bench_context("mushroom").lattice(min_count=1).keys()) == 482_551
