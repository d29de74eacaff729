import json
import math
from fractions import Fraction

import numpy as np
import pytest
from naive import Naive, numbers, random_matrix
from support import letters

import fcakit as fca
from fcakit.algorithms import stability


def close_to(values):
    return pytest.approx(values, rel=1e-9, abs=0)


def logarithm(share):
    if share < Fraction(1, 2):
        return -math.log1p(-share) / math.log(2)
    rest = 1 - share
    return math.log2(rest.denominator) - math.log2(rest.numerator) if rest else math.inf


@pytest.fixture
def without_the_whole_lattice(monkeypatch):
    monkeypatch.setattr(stability, "LARGEST_LATTICE", -1)


def assert_stabilities_match(seeds):
    for seed in seeds:
        matrix = random_matrix(seed, 9, 7)
        naive, lattice = Naive(matrix), fca.Context(matrix).lattice(min_count=seed % 4)
        intents = [numbers(concept.intent) for concept in lattice]
        assert lattice.delta().tolist() == [naive.delta(intent) for intent in intents], seed
        for extensional, define in [(False, naive.stability), (True, naive.extensional_stability)]:
            expected = [define(intent) for intent in intents]
            assert lattice.stability(extensional=extensional) == close_to(
                list(map(float, expected))
            ), seed
            assert lattice.log_stability(extensional=extensional) == close_to(
                list(map(logarithm, expected))
            )


def test_the_transform_matches_the_definition():
    assert_stabilities_match(range(200))


@pytest.mark.usefixtures("without_the_whole_lattice")
def test_an_iceberg_has_the_stability_of_the_whole_context():
    assert_stabilities_match(range(200))


def test_single_concepts_match_the_definition():
    for seed in range(100):
        matrix = random_matrix(seed, 9, 7)
        naive = Naive(matrix)
        for concept in fca.Context(matrix).concepts():
            intent = numbers(concept.intent)
            expected, dual = naive.stability(intent), naive.extensional_stability(intent)
            assert (
                concept.exact_stability()
                == concept.exact_stability(method="generators")
                == expected
            ), seed
            assert concept.exact_stability(extensional=True) == dual
            assert concept.stability() == close_to(float(expected))
            assert concept.stability(extensional=True) == close_to(float(dual))
            assert concept.log_stability() == close_to(logarithm(expected))
            assert concept.delta() == naive.delta(intent)


def test_the_example_of_zhi(water):
    expected = {
        "a": ("23/32", "17 18 27 28 45 146 246 357 358"),
        "ab": ("5/8", "15 16 25 26 35"),
        "ac": ("5/8", "37 38 46 47 48"),
        "acd": ("3/8", "67 78"),
        "ag": ("1/4", "14"),
        "abc": ("1/4", "36"),
        "acde": ("1/2", "7"),
        "abcdefghi": ("1", ""),
    }
    for intent, (share, generators) in expected.items():
        concept = water.concept(attributes=list(intent))
        assert concept.exact_stability(method="generators") == Fraction(share)
        assert {"".join(each) for each in concept.object_generators()} == set(generators.split(" "))


def test_the_counterexample_to_theorem_18():
    top = letters("ac a b", "abc").lattice().top
    assert set(top.object_generators()) == {("1", "3"), ("2", "3")}
    assert top.exact_stability(method="generators") == Fraction(3, 8)


def test_repeated_rows_count():
    concept = letters("a a b", "ab").concept(objects="1")
    assert set(concept.object_generators()) == {("1",), ("2",)}
    assert concept.exact_stability(method="generators") == Fraction(3, 4)


def test_zhis_method_does_not_list_every_term():
    matrix = np.random.default_rng(3).random((18, 14)) < 0.55
    top = fca.Context(matrix).lattice().top
    assert len(list(top.object_generators())) > 100
    assert top.exact_stability(method="generators") == top.exact_stability()


def test_log_stability_is_accurate_where_stability_rounds_to_one():
    small = np.random.default_rng(0).random((7, 6)) < 0.5
    lattice = fca.Context(np.repeat(small, [5000, 5001, 5000, 5002, 3, 5000, 1], axis=0)).lattice()
    expected = [logarithm(concept.exact_stability()) for concept in lattice]
    assert sorted(expected)[-2] > 4990
    assert lattice.log_stability() == close_to(expected)
    assert [concept.log_stability() for concept in lattice] == close_to(expected)


def test_tiny_stability_is_accurate():
    lattice = fca.Context(~np.eye(16, dtype=bool)).lattice()
    assert lattice.stability()[0] == close_to(2.0**-16)
    assert lattice.log_stability()[0] == close_to(logarithm(Fraction(1, 2**16)))


@pytest.mark.usefixtures("without_the_whole_lattice")
def test_bounds_hold_and_never_pass_for_values(monkeypatch, tmp_path):
    ctx = fca.Context(np.random.default_rng(2).random((40, 18)) < 0.8)
    truth = ctx.lattice()
    for effort in (0, 3000):
        monkeypatch.setattr(stability, "MOST_EFFORT", effort)
        iceberg = ctx.lattice(min_count=22)
        bounds, size = iceberg.stability_bounds(), len(iceberg)
        assert not bounds.exact.all()
        for lower, values, upper in [
            (bounds.lower, truth.stability(), bounds.upper),
            (bounds.log_lower, truth.log_stability(), bounds.log_upper),
        ]:
            assert np.all(lower <= values[:size] * (1 + 1e-12))
            assert np.all(values[:size] <= upper * (1 + 1e-12))
    loose = int(np.flatnonzero(~bounds.exact)[0])
    for ask in (iceberg.stability, iceberg.log_stability, iceberg[loose].stability):
        with pytest.raises(fca.InexactError):
            ask()
    iceberg.save(tmp_path / "out.json", stability=True)
    record = json.loads((tmp_path / "out.json").read_text())["concepts"][loose]
    assert record["stability"] is record["log_stability"] is None
    assert record["stability_lower"] < record["stability_upper"]
    iceberg.save(tmp_path / "out.txt", stability=True)
    assert "[0." in (tmp_path / "out.txt").read_text().splitlines()[loose + 1]
    diagram = iceberg[: loose + 1].draw(max_concepts=500)
    for format in ("dot", "tikz"):
        assert diagram.render(format).count(b"dashed") == 1


def test_the_top_k_equal_the_full_ranking():
    for seed in range(150):
        small = random_matrix(seed, 25, 10)
        repeats = np.random.default_rng(seed).integers(1, 1 + [1, 4, 60][seed % 3], len(small))
        ctx = fca.Context(np.repeat(small, repeats, axis=0))
        k = [1, 3, 10, 500][seed % 4]
        min_count = seed % 5
        lattice = ctx.lattice(min_count=max(min_count, 1))
        order = np.argsort(-lattice.log_stability().round(9), kind="stable")[:k]
        top = ctx.most_stable(k, min_count=min_count)
        assert list(top) == list(lattice[order]) == list(lattice.most_stable(k)), seed
        assert top.log_stability() == close_to(lattice.log_stability()[order])
        assert top.complete
