import pickle
import random

import numpy as np
import pytest
from naive import Naive, as_closures, close, numbers, random_matrix
from support import letters

import fcakit as fca

METHODS = ("auto", "levelwise", "next-closure")


def spelled(basis):
    return {f"{''.join(each.premise)}>{''.join(each.conclusion)}" for each in basis}


def random_thresholds(seed):
    choose = random.Random(seed).choice
    return {"min_count": choose([0, 0, 1, 2, 3]), "max_premise": choose([None, None, 0, 1, 2, 3])}


def test_every_method_gives_the_basis_in_one_order():
    for seed in range(400):
        matrix, thresholds = random_matrix(seed), random_thresholds(seed)
        naive, ctx = Naive(matrix), fca.Context(matrix)
        first, *others = (ctx.implications(method=method, **thresholds) for method in METHODS)
        assert as_closures(first) == naive.basis(**thresholds), seed
        assert all(list(other) == list(first) for other in others), seed
        counts = [each.count for each in first]
        assert counts == [naive.count(numbers(each.premise)) for each in first]
        assert counts == sorted(counts, reverse=True)
        assert not any(set(each.premise) & set(each.conclusion) for each in first)


@pytest.mark.usefixtures("short_turns")
@pytest.mark.parametrize("threads", [1, 2, 5])
def test_threads_and_interruptions_change_nothing(threads):
    for seed in range(120):
        matrix, thresholds = random_matrix(seed, 16, 10), random_thresholds(seed)
        ctx = fca.Context(matrix)
        found = ctx.implications(threads=threads, **thresholds)
        assert as_closures(found) == Naive(matrix).basis(**thresholds), seed
        assert found == ctx.implications(method="next-closure", **thresholds)


@pytest.mark.usefixtures("narrow_slices", "short_turns")
def test_slices_of_a_wide_context_give_the_same_basis():
    for seed in range(150):
        matrix, min_count = random_matrix(seed, 16, 10), 1 + seed % 3
        found = fca.Context(matrix).implications(min_count=min_count)
        assert as_closures(found) == Naive(matrix).basis(min_count), seed


@pytest.mark.parametrize("width", [63, 64, 65, 128, 129, 2000])
def test_copied_columns_at_any_width(width):
    small = np.random.default_rng(width).random((9, 6)) < 0.5
    small[0] = False
    copy_of = np.arange(width) % 6
    naive = Naive(small[:, copy_of])
    groups = [frozenset(np.flatnonzero(copy_of == column).tolist()) for column in range(6)]
    premises = {frozenset({attribute}) for attribute in range(width)}
    # The rest are the small basis with each attribute replaced by all its copies.
    premises |= {
        frozenset().union(*(groups[a] for a in p)) for p in Naive(small).basis() if len(p) > 1
    }
    found = fca.Context(small[:, copy_of]).implications()
    assert as_closures(found) == {premise: naive.closure(premise) for premise in premises}


def test_a_deep_walk_grows_its_buffers():
    size = 60
    chain = np.tri(size, dtype=bool)
    ctx = fca.Context(np.hstack([chain, ~chain]))
    assert ctx.count_concepts() == size * (size + 1) // 2 + 1
    assert ctx.implications() == ctx.implications(method="next-closure")


@pytest.mark.parametrize("method", METHODS)
def test_the_example_of_bazin_and_ganascia(method):
    basis = letters("ab bcd bde ce de", "abcde").implications(method=method)
    assert spelled(basis) == {"a>b", "bc>d", "be>d", "cd>b", "abd>ce", "bcde>a"}
    assert basis.saturations >= len(basis)


@pytest.mark.parametrize(
    ("rows", "attributes", "basis", "tree"),
    [
        pytest.param("b", "ab", {">b"}, {"b>a"}, id="a child by an attribute before the least"),
        pytest.param(
            "a c",
            "abc",
            {"b>ac", "ac>b"},
            {">a", ">c", "a>bc"},
            id="a closure that the paper's test loses",
        ),
        pytest.param(
            "ac bd a ad",
            "abcd",
            {"b>d", "c>a", "abd>c", "acd>b"},
            {">a", ">d", "a>c", "a>d", "d>b", "ac>bd"},
            id="algorithm 3 must start from the top",
        ),
    ],
)
def test_counterexamples_to_the_level_wise_paper(rows, attributes, basis, tree):
    levels = list(letters(rows, attributes).levels())
    assert {rule for level in levels for rule in spelled(level.implications)} == basis
    assert {rule for level in levels for rule in spelled(level.rules)} == tree


def test_levels_come_shortest_first_and_add_up():
    for seed in range(100):
        matrix = random_matrix(seed)
        levels = list(fca.Context(matrix).levels(min_count=seed % 3))
        assert [level.size for level in levels] == sorted(level.size for level in levels)
        assert all(
            len(each.premise) == level.size for level in levels for each in level.implications
        )
        joined = [each for level in levels for each in level.implications]
        assert as_closures(joined) == Naive(matrix).basis(seed % 3), seed


def test_short_premises_are_shortest_and_keep_the_basis_complete():
    for seed in range(120):
        matrix = random_matrix(seed)
        naive, basis = Naive(matrix), fca.Context(matrix).implications()
        short = basis.short()
        for long, each in zip(basis, short, strict=True):
            premise, closure = numbers(long.premise), numbers(long.premise + long.conclusion)
            keys = [key for key in naive.generating_attributes(closure) if key <= premise]
            assert numbers(each.premise) in keys
            assert len(each.premise) == min(map(len, keys))
        pairs = [(numbers(each.premise), numbers(each.conclusion)) for each in short]
        assert all(close(premise, pairs) == closure for premise, closure in naive.basis().items())


def test_thresholds_are_inclusive_and_exact():
    ctx = fca.Context.from_baskets([["a", "b"]] * 7 + [["b"]] * 17 + [[]])
    assert spelled(ctx.implications(min_support=0.28)) == {"a>b"}
    assert not ctx.implications(min_support=0.2801)
    for objects in range(1, 30):
        ctx = fca.Context(np.tri(objects, dtype=bool))
        for count in range(1, objects + 1, 3):
            assert ctx.count_concepts(min_support=count / objects) == objects - count + 1


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"min_support": 5}, "min_count"),
        ({"min_count": 0.5}, "min_support"),
        ({"min_support": float("nan")}, "fraction"),
        ({"threads": 0}, "threads"),
        ({"method": "fast"}, "levelwise"),
        ({"max_memory": "lots"}, "2GB"),
    ],
)
def test_bad_options_say_what_to_do(water, options, advice):
    with pytest.raises(fca.InputError, match=advice):
        water.implications(**options)


def test_a_misspelt_option_is_an_error(water):
    with pytest.raises(TypeError, match="time_limit"):
        water.implications(timelimit=3)


def test_a_basis_is_a_sequence(water):
    basis = water.implications()
    assert len(basis) == 10
    assert basis[0] == fca.Implication((), ("a",), 8, 1.0)
    assert list(basis[2:8:3]) == [basis[2], basis[5]]
    assert basis[-1].never_together
    assert pickle.loads(pickle.dumps(basis)) == basis
    assert "never together" in repr(basis)
    with pytest.raises(IndexError):
        basis[10]
