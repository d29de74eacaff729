"""Background knowledge, interval patterns, graded contexts and the course, by their definitions."""

import itertools
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import fcakit as fca

KNOWN = (
    np.array(
        [
            [0, 2, 1, 1, 2, 0],
            [2, 2, 2, 0, 0, 0],
            [1, 1, 0, 0, 0, 2],
            [0, 0, 0, 2, 1, 0],
            [0, 0, 2, 1, 0, 0],
            [1, 0, 0, 0, 0, 0],
        ]
    )
    / 2
)


def subsets(names):
    return (
        set(each) for size in range(len(names) + 1) for each in itertools.combinations(names, size)
    )


@pytest.mark.parametrize("seed", range(60))
def test_the_relative_basis_is_stummes(seed):
    random = np.random.default_rng(seed)
    ctx = fca.random_context(int(random.integers(1, 9)), 6, 0.2 + 0.6 * random.random(), seed=seed)
    sets = list(subsets(ctx.attributes))
    known = [
        (sets[each], {name for name in ctx.closure(sets[each]) if random.random() < 0.7})
        for each in random.integers(42, size=5)
    ]
    expected = []
    for each in sets:
        respects = all(right <= each for left, right in known + expected if left <= each)
        if respects and set(ctx.closure(each)) != each:
            expected.append((each, set(ctx.closure(each))))
    count, size = int(random.integers(3)), [None, 2, 3][seed % 3]
    found = ctx.implications(
        background=fca.Implications.from_pairs(known), min_count=count, max_premise=size
    )
    assert sorted(
        (sorted(each.premise), sorted(each.premise + each.conclusion)) for each in found
    ) == sorted(
        (sorted(left), sorted(right))
        for left, right in expected
        if len(ctx.extent(left)) >= count and len(left) <= (size or 9)
    )


def test_background_that_the_data_breaks_shows_the_rows():
    with pytest.raises(fca.InputError, match=r"has limbs → lives on land: see 'bream'"):
        fca.example().implications(background=fca.Implications.parse("has limbs -> lives on land"))


def test_the_scales_own_truisms_go(fcakit):
    rows = itertools.product([10, 30, 60], ["large", "small"], [1, 2, 3])
    pl.DataFrame(list(rows), ["age", "size", "x"], orient="row").write_csv("all.csv")
    words = [
        "implications",
        "all.csv",
        "--scale",
        "age=ordinal",
        "--scale",
        "x=intervals",
        "--format",
        "csv",
    ]
    assert len(fcakit(*words).out.splitlines()) > 5
    assert len(fcakit(*words, "--background", "scales").out.splitlines()) == 1


def test_bounds_are_shown_folded_and_saved_whole(tmp_path):
    frame = pl.DataFrame({"x": [2, 3, 5, 10], "size": ["s", "m", "l", "m"]})
    ctx = fca.Context.from_table(frame, {"x": "intervals", "size": "ordinal:s,m,l"})
    assert str(ctx.concept(objects=["0", "2"])).startswith("2<=x<=5, ")
    assert all(text in repr(ctx.concepts()) for text in ("3<=x<=10, size>=m", "x=5, size>=l"))
    ctx.implications().save(tmp_path / "a.csv")
    assert fca.load(tmp_path / "a.csv").equivalent(ctx.implications())
    many = fca.Context.from_table(pl.DataFrame({"x": range(100)}), {"x": fca.intervals(4)})
    assert many.scaling["x"].levels == ("0", "25", "50", "75", "99")


@pytest.mark.reference
def test_the_interval_patterns_of_iris():
    from sklearn.datasets import load_iris

    flowers = load_iris().data
    flowers[[34, 37]] = 4.9, 3.1, 1.5, 0.1  # as UCI has them
    ctx = fca.Context.from_table(pl.DataFrame(flowers, orient="row"), {"*": "intervals"})
    assert [ctx.count_concepts(min_count=count) for count in (1, 75, 120)] == [
        6_516_291,
        1_359_090,
        59_927,
    ]


@pytest.mark.parametrize(
    ("logic", "concepts", "implications"), [("godel", 26, 12), ("lukasiewicz", 39, 20)]
)
def test_known_graded_answers(fcakit, logic, concepts, implications):
    graded = fca.GradedContext(KNOWN, logic=logic)
    assert (graded.count_concepts(), len(graded.implications())) == (concepts, implications)
    Path("in.csv").write_text(pl.DataFrame(KNOWN, list("abcdef"), orient="row").write_csv())
    for command, length in (("concepts", concepts), ("implications", implications)):
        assert (
            len(
                fcakit(
                    command, "in.csv", "--graded", "--logic", logic, "--format", "csv"
                ).out.splitlines()
            )
            == length + 1
        )
    assert fcakit("draw", "in.csv", "--graded", "-o", "out.svg").status == 0
    assert "tability" not in Path("out.svg").read_text()


@pytest.mark.parametrize("logic", ["godel", "lukasiewicz"])
@pytest.mark.parametrize("seed", range(12))
def test_graded_answers_are_as_defined(logic, seed):
    steps = 2 + seed % 3
    table = np.random.default_rng(seed).integers(steps + 1, size=(4, 3))
    graded = fca.GradedContext(table / steps, logic=logic, degrees=np.arange(steps + 1) / steps)

    def derived(degrees, matrix):
        left = np.array(degrees)[:, None]
        return tuple(
            np.where(
                left <= matrix, steps, matrix if logic == "godel" else steps - left + matrix
            ).min(axis=0)
        )

    def ranks(degrees, length=3):
        return tuple(round(degrees.get(str(each), 0) * steps) for each in range(length))

    closures = {
        each: derived(derived(each, table.T), table)
        for each in sorted(itertools.product(range(steps + 1), repeat=3), key=sum)
    }
    assert all(
        ranks(graded.closure({str(n): rank / steps for n, rank in enumerate(each)})) == closed
        for each, closed in closures.items()
    )
    assert sorted(
        (ranks(each.intent), ranks(each.extent, 4)) for each in graded.lattice()
    ) == sorted((each, derived(each, table.T)) for each in set(closures.values()))
    basis = {}
    for each, closed in closures.items():
        if each != closed and all(
            np.all(np.less_equal(right, each))
            for left, right in basis.items()
            if np.all(np.less_equal(left, each))
        ):
            basis[each] = closed
    assert {
        ranks(each.premise): ranks(each.premise | each.conclusion) for each in graded.implications()
    } == basis


def test_degrees():
    assert fca.GradedContext([[0.25, 1]], logic="lukasiewicz").degrees == (0, 0.25, 0.5, 0.75, 1)
    assert fca.GradedContext([[0.25, 1]]).degrees == (0, 0.25, 1)
    with pytest.raises(fca.InputError, match="Round"):
        fca.GradedContext(np.random.default_rng(0).random((20, 20)))
    with pytest.raises(fca.InputError, match="no degree"):
        fca.GradedContext([[1.5]])


@pytest.mark.parametrize("seed", range(10))
def test_arrows_and_juxtapositions(seed):
    ctx = fca.random_context(6, 5, seed=seed)
    rows, columns = (
        {g: set(ctx.intent(g)) for g in ctx.objects},
        {m: set(ctx.extent(m)) for m in ctx.attributes},
    )
    for g, m in itertools.product(rows, columns):
        down = m not in rows[g] and all(m in other for other in rows.values() if rows[g] < other)
        up = m not in rows[g] and all(
            g in other for other in columns.values() if columns[m] < other
        )
        assert fca.arrows(ctx).get((g, m), " ") == " ↙↗↔"[down + 2 * up]
    assert fca.apposition(ctx, fca.complement(ctx)).crosses == 30
    assert fca.subposition(ctx, ctx).count_concepts() == ctx.count_concepts()
