import math
from fractions import Fraction

import polars as pl
import pytest
from naive import Naive, close, numbers, random_matrix, subsets
from support import WATER, letters

import fcakit as fca


def edges_of(rules):
    return [(numbers(rule.premise), numbers(rule.premise + rule.conclusion)) for rule in rules]


def test_rules_match_the_definitions():
    for seed in range(150):
        matrix, min_count = random_matrix(seed), seed % 3
        naive, ctx, objects = Naive(matrix), fca.Context(matrix), len(matrix)
        rules, tree = ctx.rules(min_count=min_count), ctx.rules(min_count=min_count, basis="tree")
        assert set(edges_of(rules)) == naive.covers(min_count)
        assert set(edges_of(tree)) == naive.tree(min_count), seed
        assert edges_of(
            ctx.rules(min_count=min_count, basis="tree", method="levelwise")
        ) == edges_of(tree), seed
        for rule, (upper, lower) in zip(rules, edges_of(rules), strict=True):
            left, both, right = (
                naive.count(each) / objects for each in (upper, lower, lower - upper)
            )
            expected = [
                both,
                left,
                both / left,
                both / left / right if right else math.nan,
                both - left * right,
                (1 - right) / (1 - both / left),
            ]
            found = [
                rule.support,
                rule.coverage,
                rule.confidence,
                rule.lift,
                rule.leverage,
                rule.conviction,
            ]
            assert found == pytest.approx(expected, nan_ok=True)
        confident = ctx.rules(min_count=min_count, min_confidence=0.6)
        assert list(confident) == [rule for rule in rules if rule.confidence >= 0.6]


@pytest.mark.parametrize("basis", ["covers", "tree"])
def test_both_bases_give_back_every_frequent_rule(basis):
    for seed in range(40):
        matrix = random_matrix(seed, 12, 6)
        naive, ctx = Naive(matrix), fca.Context(matrix)
        exact = [
            (numbers(each.premise), numbers(each.conclusion))
            for each in ctx.implications(min_count=2)
        ]
        rules = ctx.rules(min_count=2, basis=basis)
        supports = {close((), exact): 1.0}
        for rule, (upper, lower) in zip(rules, edges_of(rules), strict=True):
            supports[lower] = supports[upper] * rule.confidence
        for whole in (each for each in subsets(naive.attributes) if naive.count(each) >= 2):
            support = supports[close(whole, exact)]
            assert support == pytest.approx(naive.count(whole) / len(matrix))
            for premise in subsets(whole):
                confidence = support / supports[close(premise, exact)]
                assert confidence == pytest.approx(naive.count(whole) / naive.count(premise))


@pytest.mark.parametrize("method", ["auto", "levelwise"])
def test_the_tree_of_bazin_and_ganascia(method):
    tree = letters("ab bcd bde ce de", "abcde").rules(basis="tree", method=method)
    found = {
        f"{''.join(rule.premise)}>{''.join(rule.conclusion)} "
        f"{Fraction(rule.coverage).limit_denominator(9)} "
        f"{Fraction(rule.confidence).limit_denominator(9)}"
        for rule in tree
    }
    assert found == {
        ">b 1 3/5", ">c 1 2/5", ">d 1 3/5", ">e 1 3/5", "b>a 3/5 1/3", "b>d 3/5 2/3", "c>e 2/5 1/2",
        "d>e 3/5 2/3", "bd>c 2/5 1/2", "bd>e 2/5 1/2", "ab>cde 1/5 0",
    }  # fmt: skip


def test_a_filtered_tree_does_not_pass_for_complete(water):
    assert water.rules(min_confidence=0.5).complete
    assert water.rules(basis="tree").complete
    filtered = water.rules(basis="tree", min_confidence=0.5)
    assert not filtered.complete
    assert "INCOMPLETE" in repr(filtered)


def test_sorting_filtering_and_exact_rules(water):
    rules = water.rules(min_count=1)
    assert [rule.lift for rule in rules.sort("lift")] == sorted(
        (rule.lift for rule in rules), reverse=True
    )
    assert list(rules.where(concludes="b", mentions="g")) == [
        rule for rule in rules if "b" in rule.conclusion and "g" in rule.premise + rule.conclusion
    ]
    both = rules.with_exact(water.implications(min_count=1))
    assert [rule.confidence == 1 for rule in both].count(True) == 7
    assert len(both) == len(rules) + 7
    assert [rule.count for rule in both] == sorted((rule.count for rule in both), reverse=True)
    for long, short in zip(rules, rules.short(), strict=True):
        keys = list(water.concept(attributes=long.premise).attribute_generators())
        assert short.premise in keys
        assert len(short.premise) == min(map(len, keys))


def test_rules_are_the_same_through_both_doors(fcakit):
    ctx = fca.read(WATER)
    assert len(ctx.rules(min_confidence=1)) == 10
    for words, options in [
        (["--min-confidence", 1], {"min_confidence": 1}),
        (
            ["--exact", "--short", "--sort", "lift", "--mentions", "can move"],
            {"exact": True, "short": True, "sort": "lift", "mentions": "can move"},
        ),
    ]:
        fcakit("rules", WATER, *words, "-o", "rules.json")
        assert fca.load("rules.json") == ctx.rules(**options)


def test_a_file_without_some_measures_loads(water, tmp_path):
    water.rules().save(tmp_path / "all.csv")
    pl.read_csv(tmp_path / "all.csv").drop("lift").write_csv(tmp_path / "some.csv")
    loaded = fca.load(tmp_path / "some.csv")
    assert (loaded[0].lift, loaded[0].leverage) == (None, water.rules()[0].leverage)
    with pytest.raises(fca.InputError, match="without their lift"):
        loaded.sort("lift")
