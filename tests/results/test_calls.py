"""Whatever sequence of public calls made a result, it is true of its data."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as some
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, rule
from naive import close, random_matrix
from support import WATER

import fcakit as fca

SEEDS = some.integers(0, 500)


def holders(ctx, names):
    return sum(set(names) <= set(ctx.intent(each)) for each in ctx.objects)


def pairs(implications):
    return [(set(each.premise), set(each.conclusion)) for each in implications]


class Calls(RuleBasedStateMachine):
    contexts, bases, rule_sets = Bundle("contexts"), Bundle("bases"), Bundle("rule sets")

    @initialize(target=contexts, seed=SEEDS)
    def first_context(self, seed):
        return fca.Context(random_matrix(seed, 8, 6))

    @rule(target=contexts, ctx=contexts, seed=SEEDS)
    def reordered_and_cut(self, ctx, seed):
        order = np.random.default_rng(seed).permutation(ctx.shape[1])[seed % 2 :]
        return fca.Context(
            ctx.to_numpy()[seed % 3 :, order], None, [ctx.attributes[a] for a in order]
        )

    @rule(target=contexts, ctx=contexts, way=some.sampled_from(["clarify", "reduce", "transpose"]))
    def derived(self, ctx, way):
        return getattr(ctx, way)()

    @rule(target=bases, ctx=contexts, least=some.integers(0, 2))
    def basis(self, ctx, least):
        return ctx, ctx.implications(min_count=least)

    @rule(
        target=bases, made=bases, way=some.sampled_from(["short", "canonical", "slice", "pickle"])
    )
    def changed_basis(self, made, way):
        ctx, basis = made
        ways = {"slice": lambda: basis[::-2], "pickle": lambda: pickle.loads(pickle.dumps(basis))}
        changed = ways[way]() if way in ways else getattr(basis, way)()
        for each in changed:
            assert set(each.conclusion) <= set(ctx.closure(each.premise))
            assert each.count in (None, holders(ctx, each.premise))
        return ctx, changed

    @rule(target=rule_sets, ctx=contexts, basis=some.sampled_from(["covers", "tree"]))
    def mined_rules(self, ctx, basis):
        return ctx, ctx.rules(basis=basis)

    @rule(target=rule_sets, made=rule_sets, other=bases, way=some.integers(0, 3))
    def changed_rules(self, made, other, way):
        ctx, rules = made
        try:
            rules = [
                lambda: rules.with_exact(other[1]),
                rules.short,
                lambda: rules.sort("lift"),
                lambda: rules[1:],
            ][way]()
        except fca.InputError:
            assert other[0] is not ctx
        for each in rules:
            assert each.count == holders(ctx, each.premise + each.conclusion)
            assert round(each.coverage * ctx.shape[0]) == holders(ctx, each.premise)
        return ctx, rules

    @rule(one=bases, other=bases)
    def entailment(self, one, other):
        if set(one[0].attributes) == set(other[0].attributes):
            follow = [right <= close(left, pairs(one[1])) for left, right in pairs(other[1])]
            assert one[1].entails(other[1]) == all(follow)

    @rule(made=bases, ctx=contexts)
    def violations(self, made, ctx):
        if set(made[0].attributes) == set(ctx.attributes):
            for each in made[1].violations(ctx):
                for name in each.objects:
                    assert set(each.premise) <= set(ctx.intent(name))
                    assert not each.conclusion or not set(each.conclusion) <= set(ctx.intent(name))


TestCalls = Calls.TestCase
TestCalls.settings = settings(
    max_examples=60, stateful_step_count=25, derandomize=True, deadline=None, database=None
)


def test_implications_join_rules_by_name():
    ctx = fca.read(WATER)
    rules = ctx.rules(min_count=4)
    joined = rules.with_exact(fca.Implications.parse("has limbs -> can move"))
    assert set(map(str, joined)) - set(map(str, rules)) == {"has limbs → can move (100.0%)"}
    for text, cause in [
        ("has limbs -> can fly", "no attribute"),
        ("can move -> has limbs", "does not hold"),
    ]:
        with pytest.raises(fca.InputError, match=cause):
            rules.with_exact(fca.Implications.parse(text))


def test_what_is_made_from_an_incomplete_result_is_incomplete(water, stop_after):
    with pytest.raises(fca.LimitError) as basis:
        water.implications(**stop_after(0))
    with pytest.raises(fca.LimitError) as concepts:
        water.lattice(**stop_after(0))
    made = [basis.value.partial.canonical(), water.rules().with_exact(basis.value.partial)]
    assert not any(each.complete for each in (*made, concepts.value.partial.most_stable(2)))


def test_threads_share_contexts_and_results():
    random = np.random.default_rng(0)
    ctx = fca.Context(random.random((80, 24)) < 0.5)
    basis, lattice = ctx.implications(), ctx.lattice()
    sets = [list(map(str, random.choice(24, 5, replace=False))) for _ in range(3000)]
    jobs = [
        lambda: basis.close_all(sets),
        lambda: lattice.stability().tolist(),
        lambda: ctx.rules(min_count=9),
    ]
    wanted = [
        list(map(ctx.closure, sets)),
        ctx.lattice().stability().tolist(),
        ctx.rules(min_count=9),
    ]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda job: job(), [jobs[0]] * 24 + jobs * 2))
    sys.setswitchinterval(interval)
    assert found == [wanted[0]] * 24 + wanted * 2


def test_only_0_and_1_are_shown_as_such(fcakit):
    ctx = fca.Context.from_baskets([["a", "b"]] * 39_999 + [["a", "c"]], None)
    assert [str(each) for each in ctx.rules(min_count=1)] == ["a → b (99.997%)", "a → c (0.0025%)"]
    assert "0.99997" in repr(ctx.check("a", "b"))
    ctx.save("tall.json")
    lines = fcakit("concepts", "tall.json", "--stability", "--min-count", 1).out.splitlines()
    assert [line.split()[1:3] for line in lines[1:]] == [
        ["1.0000", "0.5000"],
        ["0.99997", ">0.9999"],
        ["2.5e-05", "0.5000"],
    ]
    assert ctx.concepts().to_polars(stability=True)["stability"].to_list()[1] < 1
