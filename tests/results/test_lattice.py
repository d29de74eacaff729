import itertools
import pickle

import joblib
import numpy as np
import pytest
from naive import Naive, minimal, numbers, random_matrix

import fcakit as fca
from fcakit.algorithms import concepts, covers


def intents_of(found):
    return [numbers(concept.intent) for concept in found]


def assert_lattices_match(seeds, **options):
    for seed in seeds:
        matrix, min_count = random_matrix(seed, 14, 10), seed % 4
        naive, ctx = Naive(matrix), fca.Context(matrix)
        lattice = ctx.lattice(min_count=min_count, **options)
        intents = intents_of(lattice)
        assert len(intents) == ctx.count_concepts(min_count=min_count, **options)
        assert sorted(map(sorted, intents)) == sorted(map(sorted, naive.intents(min_count))), seed
        assert lattice.counts.tolist() == sorted(map(naive.count, intents), reverse=True)
        found = [(intents[upper], intents[lower]) for upper, lower in lattice.covers]
        assert len(found) == len(set(found))
        assert set(found) == naive.covers(min_count), seed


def test_concepts_and_covers_match_the_definitions():
    assert_lattices_match(range(300))


@pytest.mark.usefixtures("short_turns")
def test_threads_and_small_buffers_change_nothing(monkeypatch):
    ctx = fca.Context(np.random.default_rng(1).random((60, 22)) < 0.45)
    alone = ctx.lattice(threads=1)
    monkeypatch.setattr(covers, "STEP_ROOM", 3)
    assert_lattices_match(range(60), threads=3)
    shared = ctx.lattice(threads=3)
    assert shared == alone
    assert np.array_equal(shared.covers, alone.covers)


@pytest.mark.usefixtures("narrow_slices")
def test_slices_of_a_wide_context_give_the_same_lattice():
    assert_lattices_match(range(150))


def test_really_wide_baskets():
    random = np.random.default_rng(5)
    baskets = [set((random.zipf(1.15, 12) % 4000).tolist()) for _ in range(260)]
    ctx = fca.Context.from_baskets(baskets)
    assert ctx.shape[1] > 1024
    assert ctx.count_concepts() == len(Naive(ctx.to_numpy()).intents())
    assert len(ctx.lattice().covers) == len(ctx.transpose().lattice().covers)
    assert ctx.implications(min_count=2) == ctx.implications(min_count=2, method="levelwise")


def test_streaming_gives_each_concept_after_those_above(monkeypatch):
    monkeypatch.setattr(concepts, "STREAM_TURN", 30)
    monkeypatch.setattr(concepts, "TURN_A_ROW", 0)
    for seed in range(100):
        ctx = fca.Context(random_matrix(seed))
        streamed = list(ctx.iter_concepts(min_count=seed % 3))
        assert sorted(streamed, key=lambda each: -each.count) == list(
            ctx.concepts(min_count=seed % 3)
        )
        assert not any(a < b for a, b in itertools.combinations(streamed, 2))


def test_streaming_starts_at_once_on_a_lattice_too_large_to_hold():
    stream = fca.Context(~np.eye(60, dtype=bool)).iter_concepts()
    assert [concept.count for concept in itertools.islice(stream, 4)] == [60, 59, 59, 58]


def test_navigation():
    for seed in range(40):
        matrix = random_matrix(seed, 7, 6)
        naive, lattice = Naive(matrix), fca.Context(matrix).lattice()
        for position, concept in enumerate(lattice):
            intent = numbers(concept.intent)
            assert lattice.index(concept) == position
            assert numbers(concept.extent) == naive.extent(intent)
            assert set(intents_of(lattice.upper_neighbours(concept))) == {
                a for a, b in naive.covers() if b == intent
            }
            assert set(intents_of(lattice.lower_neighbours(position))) == {
                b for a, b in naive.covers() if a == intent
            }
            attributes, objects = lattice.labels(concept)
            assert numbers(attributes) == {a for a in intent if naive.closure({a}) == intent}
            assert numbers(objects) == {g for g, row in enumerate(naive.rows) if row == intent}
        for a, b in itertools.product(lattice[:5], lattice[-5:]):
            assert set(lattice.meet(a, b).extent) == set(a.extent) & set(b.extent)
            assert set(lattice.join(a, b).intent) == set(a.intent) & set(b.intent)
            assert (a & b) <= a <= (a | b)


def test_networkx_and_pickle(water):
    lattice = pickle.loads(pickle.dumps(water.lattice()))
    graph = lattice.to_networkx()
    assert (len(graph), graph.size()) == (19, 32)
    assert graph.nodes[0] == {"intent": "a", "count": 8}
    assert lattice.concept(objects=["2", "4"]).intent == ("a", "g", "h")


def test_clarifying_and_reducing_keep_the_lattice():
    for seed in range(80):
        ctx = fca.Context(random_matrix(seed))
        clear, reduced, lattice = ctx.clarify(), ctx.reduce(), ctx.lattice()
        assert len({tuple(row) for row in ctx.to_numpy()}) == clear.shape[0]
        assert clear.count_concepts() == reduced.count_concepts() == len(lattice)
        irreducibles = [np.count_nonzero(np.bincount(ends) == 1) for ends in lattice.covers.T]
        assert list(reduced.shape) == irreducibles, seed


def test_generators_match_the_definitions():
    for seed in range(100):
        matrix = random_matrix(seed, 8, 7)
        naive, lattice = Naive(matrix), fca.Context(matrix).lattice(min_count=seed % 2)
        keys = list(lattice.keys())
        for position, (concept, intent) in enumerate(
            zip(lattice, intents_of(lattice), strict=True)
        ):
            by_objects = minimal(naive.generating_objects(intent))
            by_attributes = minimal(naive.generating_attributes(intent))
            for found, expected in [
                (concept.object_generators(), by_objects),
                (concept.attribute_generators(), by_attributes),
                ([key.attributes for key in keys if key.concept == position], by_attributes),
            ]:
                assert sorted(sorted(numbers(each)) for each in found) == sorted(
                    map(sorted, expected)
                ), seed


def test_generators_are_lazy():
    top = fca.Context(np.repeat(~np.eye(30, dtype=bool), 4, axis=0)).concept(attributes=[])
    first = list(itertools.islice(top.object_generators(), 3))  # of 4^30
    assert [len(generator) for generator in first] == [30, 30, 30]


def test_keys_of_a_concept_with_many_upper_neighbours():
    keys = fca.Context(np.eye(70, dtype=bool)).lattice().keys()
    assert len(keys) == 1 + 70 + 70 * 69 // 2


def test_stability_needs_no_writable_arrays(tmp_path):
    lattice = fca.random_context(40, 12, 0.4, seed=0).lattice()
    joblib.dump(lattice, tmp_path / "lattice")
    assert np.array_equal(joblib.load(tmp_path / "lattice", "r").stability(), lattice.stability())
