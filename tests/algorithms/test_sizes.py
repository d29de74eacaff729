"""The oracle, through every path that only large inputs or several threads would reach."""

import random

import numpy as np
import pytest
from naive import Naive, as_closures, close, minimal, neighbourly_baskets, numbers, random_matrix

import fcakit as fca
from fcakit.algorithms import plan


def test_the_basis(seeds, shuffled_crew):
    for seed in seeds(300):
        choose = random.Random(seed).choice
        matrix = random_matrix(seed, 18, 10)
        thresholds = {"min_count": choose([0, 1, 1, 2]), "max_premise": choose([None, None, 2, 3])}
        found = fca.Context(matrix).implications(threads=4, **thresholds)
        assert as_closures(found) == Naive(matrix).basis(**thresholds), seed
    assert shuffled_crew.suspects > 200


def test_premises_that_outgrow_their_slice(monkeypatch, narrow_slices, shuffled_crew):
    monkeypatch.setattr("fcakit.algorithms.plan.SLICE_WIDTH", 16)
    for seed in range(150):
        matrix = neighbourly_baskets(seed, 20, 30, 7)
        found = fca.Context(matrix).implications(min_count=1, threads=6)
        assert as_closures(found) == Naive(matrix).basis(1), seed


def test_wide_baskets_on_real_threads():
    ctx = fca.Context(neighbourly_baskets(0, 1000, 4000, 12))
    alone = ctx.implications(min_count=1, threads=1)
    assert all(ctx.implications(min_count=1, threads=threads) == alone for threads in (2, 4, 8))


@pytest.mark.parametrize("method", ["auto", "levelwise", "next-closure"])
def test_sets_of_several_words(seeds, shuffled_crew, method):
    for seed in seeds(12):
        matrix = neighbourly_baskets(seed, 45, 110, 6)
        assert 64 < matrix.any(axis=0).sum() <= 128
        basis, wanted = (
            fca.Context(matrix).implications(min_count=1, method=method, threads=3),
            Naive(matrix).basis(1),
        )
        assert as_closures(basis) == wanted, seed
        sets = [frozenset(random.Random(n).sample(range(110), 6)) for n in range(20)]
        closed = basis.close_all([map(str, each) for each in sets])
        assert list(map(numbers, closed)) == [close(each, wanted.items()) for each in sets]


def test_the_other_methods(seeds):
    for seed in seeds(100):
        matrix, min_count = random_matrix(seed, 14, 9), seed % 3
        for method in ("levelwise", "next-closure"):
            found = fca.Context(matrix).implications(min_count=min_count, method=method, threads=2)
            assert as_closures(found) == Naive(matrix).basis(min_count), seed


def test_the_lattice_its_rules_and_its_stability(seeds, shuffled_crew):
    for seed in seeds(120):
        matrix, least = random_matrix(seed, 10, 8), seed % 3
        naive, ctx = Naive(matrix), fca.Context(matrix)
        lattice = ctx.lattice(min_count=least, threads=3)
        intents = [numbers(each.intent) for each in lattice]
        assert sorted(map(sorted, intents)) == sorted(map(sorted, naive.intents(least))), seed
        assert len(intents) == ctx.count_concepts(min_count=least, threads=3)
        assert set(ctx.iter_concepts(min_count=least)) == set(lattice)
        assert {(intents[a], intents[b]) for a, b in lattice.covers} == naive.covers(least)
        assert lattice.stability() == pytest.approx([float(naive.stability(b)) for b in intents])
        assert {(key.concept, numbers(key.attributes)) for key in lattice.keys()} == {  # noqa: SIM118
            (place, key)
            for place, intent in enumerate(intents)
            for key in minimal(naive.generating_attributes(intent))
        }
        assert ctx.most_stable(4, min_count=least) == lattice.most_stable(4)
        frame = lattice.to_polars(extent=True)
        assert list(map(numbers, frame["extent"])) == list(map(naive.extent, intents))
        for method in ("auto", "levelwise"):
            tree = ctx.rules(min_count=least, basis="tree", method=method).sort("lift")
            found = {(numbers(r.premise), numbers(r.premise + r.conclusion)) for r in tree}
            assert found == naive.tree(least), seed


def test_extents_of_many_objects(seeds):
    for seed in seeds(10):
        matrix = np.random.default_rng(seed).random((200, 5)) < 0.6
        naive, ctx = Naive(matrix), fca.Context(matrix)
        frame = ctx.concepts().to_polars(extent=True)
        assert [naive.extent(numbers(each)) for each in frame["intent"]] == list(
            map(numbers, frame["extent"])
        )
        for rule in ctx.rules():
            assert rule.lift == pytest.approx(
                200 * rule.confidence / naive.count(numbers(rule.conclusion))
            )
        assert len(ctx.reduce().lattice()) == len(frame)


def test_a_dense_context_is_not_cut():
    chain = fca.Context(np.tri(1100, dtype=bool))
    assert len(plan.prepare(chain._table.rows, 1).slices) == 1
    assert chain.count_concepts() == 1100
