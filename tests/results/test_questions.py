import random

import numpy as np
import polars as pl
import pytest
from naive import Naive, close, minimal, numbers, random_matrix, subsets
from support import PENGUINS

import fcakit as fca


def random_names(choose, width, most):
    return [str(each) for each in choose.sample(range(width), choose.randint(0, min(most, width)))]


def pairs_of(implications):
    return [(numbers(each.premise), numbers(each.conclusion)) for each in implications]


def test_verdicts_and_proofs_match_the_definitions():
    proved = 0
    for seed in range(250):
        matrix, choose = random_matrix(seed), random.Random(seed)
        naive, ctx, width = Naive(matrix), fca.Context(matrix), matrix.shape[1]
        basis, premise = list(ctx.implications()), random_names(choose, width, 4)
        implied = [name for name in ctx.closure(premise) if choose.random() < 0.7]
        for conclusion in (implied, random_names(choose, width, 2)):
            answer = ctx.check(premise, conclusion)
            left = numbers(premise)
            right = numbers(conclusion)
            breakers = naive.extent(left) - naive.extent(right)
            assert numbers(answer.counterexamples) == breakers
            assert (answer.holds, answer.vacuous) == (not breakers, not naive.count(left))
            if breakers:
                assert answer.confidence == naive.count(left | right) / naive.count(left)
                assert not answer.proof
                continue
            steps, known = pairs_of(answer.proof), set(left)
            assert all(step in basis for step in answer.proof), seed
            for step_premise, step_conclusion in steps:
                assert step_premise <= known
                known |= step_conclusion
            assert right <= known
            assert not any(
                right <= close(left, steps[:i] + steps[i + 1 :]) for i in range(len(steps))
            )
            proved += len(steps) > 1
    assert proved > 20


def test_missing_values_are_told_apart():
    frame = pl.DataFrame(
        {"kind": ["a", "a", "a", "a", "b"], "home": ["x1", "y1", None, "x1", "y1"]}
    )
    answer = fca.Context.from_table(frame).check("kind=a", "home=x1")
    assert (answer.counterexamples, answer.missing) == (("1", "2"), ("2",))
    assert "missing value" in repr(answer)


def test_a_vacuous_answer_says_so(water):
    assert "vacuously" in repr(water.check(["e", "i"], "b"))


def test_a_misspelt_name_suggests_the_nearest():
    ctx = fca.Context.from_baskets([["milk", "bread"]])
    with pytest.raises(fca.InputError, match="Did you mean 'bread'"):
        ctx.check("milk", "Braed")


def test_what_leads_to_an_attribute():
    for seed in range(200):
        matrix, min_count, max_premise = random_matrix(seed), seed % 3, [None, 2][seed % 2]
        if not matrix.shape[1]:
            continue
        naive = Naive(matrix)
        premises = minimal(
            each for each in subsets(naive.attributes - {0}) if 0 in naive.closure(each)
        )
        expected = [
            p for p in premises if naive.count(p) >= min_count and len(p) <= (max_premise or 99)
        ]
        found = fca.Context(matrix).leads_to("0", min_count=min_count, max_premise=max_premise)
        assert sorted(sorted(numbers(each.premise)) for each in found) == sorted(
            map(sorted, expected)
        ), seed
        assert [each.count for each in found] == sorted(map(naive.count, expected), reverse=True)


def test_typed_implications_close_sets_and_reduce_to_their_basis():
    for seed in range(120):
        choose, names = random.Random(seed), list("012345")
        pairs = [
            (random_names(choose, 6, 3), random_names(choose, 6, 2))
            for _ in range(choose.randint(0, 9))
        ]
        typed = fca.Implications.from_pairs(pairs, names)
        plain = [tuple(map(numbers, pair)) for pair in pairs]
        sets = list(subsets(range(6)))
        closed = typed.close_all([map(str, each) for each in sets])
        assert list(map(numbers, closed)) == [close(each, plain) for each in sets]
        models = np.array([[name in each for name in names] for each in closed])
        assert {left: left | right for left, right in pairs_of(typed.canonical())} == Naive(
            models
        ).basis()
        assert typed.equivalent(fca.Context(models).implications())


def test_a_basis_closes_sets_as_its_context_does():
    for seed in range(80):
        matrix = random_matrix(seed, 9, 6)
        naive, basis = Naive(matrix), fca.Context(matrix).implications()
        sets = list(subsets(naive.attributes))
        assert list(map(numbers, basis.close_all([map(str, each) for each in sets]))) == list(
            map(naive.closure, sets)
        )
        assert set(pairs_of(basis.short().canonical())) == set(pairs_of(basis)), seed
        assert set(
            pairs_of(
                fca.Implications.from_pairs(
                    ((e.premise, e.conclusion) for e in basis), basis.attributes
                ).canonical()
            )
        ) == set(pairs_of(basis))
        assert basis.entails(basis[1:])
        assert not len(basis) or not basis[1:].equivalent(basis), seed


def test_parsing_typed_rules():
    rules = fca.Implications.parse(
        "# comment\nbird, flies -> light\n\n→ alive\nfish, bird => never together\na\\, b -> bird"
    )
    assert rules.close("a, b") == ("bird", "alive", "a, b")
    assert rules.entails(["bird", "flies"], ["light", "alive"])
    assert not rules.entails("bird", "light")
    assert rules[2].never_together
    with pytest.raises(fca.InputError, match="line 2"):
        fca.Implications.parse("a -> b\nc, d")


def test_violations_match_the_definition():
    for seed in range(100):
        matrix = random_matrix(seed)
        new = np.random.default_rng(seed).random((12, matrix.shape[1])) < 0.6
        basis, naive = fca.Context(matrix).implications(), Naive(new)
        breakers = [
            (left, naive.extent(left) - naive.extent(right)) for left, right in pairs_of(basis)
        ]
        found = [
            (numbers(each.premise), numbers(each.objects))
            for each in basis.violations(fca.Context(new))
        ]
        assert found == [pair for pair in breakers if pair[1]], seed
        assert not basis.violations(fca.Context(matrix))


def test_new_rows_are_scaled_as_the_old_were(tmp_path):
    old = pl.DataFrame({"size": range(12), "kind": ["small"] * 6 + ["large"] * 6})
    fca.Context.from_table(old, {"size": fca.bins(2)}).implications(min_count=1).save(
        tmp_path / "basis.json"
    )
    basis = fca.load(tmp_path / "basis.json")
    new = pl.DataFrame(
        {
            "size": [100, 200, 300, 400, 500, 1],
            "kind": ["large", "small", None, "large", "large", "small"],
        }
    )
    (broken,) = (each for each in basis.violations(new) if each.premise == ("size>=6",))
    assert (broken.objects, broken.missing) == (("1", "2"), ("2",))
    with pytest.raises(fca.InputError, match="Scale it as"):
        basis.violations(fca.Context.from_table(new))


def test_a_typed_never_together_is_broken_by_any_object_with_the_premise():
    rules = fca.Implications.parse("a, b -> never together")
    assert rules.violations(fca.Context.from_baskets([["a"], ["a", "b"]]))[0].objects == ("1",)
    with pytest.raises(fca.InputError, match="no attribute 'b'"):
        rules.violations(fca.Context.from_baskets([["a"]]))


def test_a_condition_can_be_led_to():
    ctx = fca.read(PENGUINS)
    found = ctx.leads_to("body_mass_g>=3500", max_premise=1)
    assert ("species=Gentoo",) not in [each.premise for each in found]  # one was not weighed
    assert all(ctx.check(each.premise, "body_mass_g>=3500").holds for each in found)
    assert found
    assert "Nothing implies it" in ctx.leads_to("body_mass_g>=6200", max_premise=1).notes[0]
