import json
import math
import random
import re

import numpy as np
import polars as pl
import pytest
from naive import Naive, numbers, random_matrix
from scipy import stats
from support import CAFE, PENGUINS

import fcakit as fca


def listed(rules):
    return [(numbers(each.premise), int(*each.conclusion)) for each in rules]


def test_the_search_lists_every_productive_rule(seeds):
    total = 0
    for seed in seeds(200):
        choose = random.Random(seed)
        matrix = random_matrix(seed, 150 if seed % 4 == 0 else 30, 7)
        naive, ctx, width = Naive(matrix), fca.Context(matrix), matrix.shape[1]
        concludes, given = (
            set(choose.sample(range(width), min(width, choose.choice([0, 0, 1, 2]))))
            for _ in range(2)
        )
        least, share, lift, most = map(
            choose.choice, ([1, 2, 4], [0, 0.5, 1], [0, 0, 1.25], [1, 2, 9, 9])
        )
        wanted = {
            (premise, conclusion): both
            for (premise, conclusion), (both, covered) in naive.productive_rules().items()
            if both >= max(least, share * covered)
            and both * len(matrix) >= lift * covered * naive.count({conclusion})
            and given <= premise
            and len(premise) <= most
            and conclusion in (concludes or naive.attributes)
        }
        options = {
            "concludes": concludes,
            "given": given,
            "min_count": least,
            "min_confidence": share,
            "min_lift": lift,
            "max_premise": most,
        }
        found = ctx.rules(threads=1 + seed % 3, **options)
        assert dict(zip(listed(found), found.measure("count"), strict=True)) == wanted, seed
        assert (len(found), found.complete, len(found.notes)) == (len(wanted), True, 1)
        sort = choose.choice(
            [
                "count",
                "coverage",
                "confidence",
                "lift",
                "leverage",
                "conviction",
                "p_value",
                "interval_low",
            ]
        )
        assert listed(ctx.rules(top=3, sort=sort, **options)) == listed(found.sort(sort)[:3]), seed
        total += len(found)
    assert total > 500


def test_a_rule_that_the_basis_lacks():
    ctx = fca.Context.from_baskets([["big", "red", "sold"]] * 4 + [["big", "red"], ["big"], []])
    found = ctx.rules(concludes="sold", min_confidence=0.5)
    assert list(map(str, found)) == ["big → sold (66.7%)", "red → sold (80.0%)"]
    assert found[0].p_value == pytest.approx(stats.fisher_exact([[4, 2], [0, 1]], "greater").pvalue)


def test_significant_rules_survive_the_correction():
    ctx = fca.read(PENGUINS)
    every, kept = ctx.rules(max_premise=2), ctx.rules(max_premise=2, significant=0.05)
    width = ctx.shape[1]
    assert list(kept) == [
        r for r in every if r.p_value * math.comb(width, len(r.premise)) * width * 2 <= 0.05
    ]
    assert 0 < len(kept) < len(every)
    shuffled = (np.random.default_rng(seed).permuted(ctx.to_numpy(), axis=0) for seed in range(40))
    assert sum(bool(fca.Context(each).rules(significant=0.05)) for each in shuffled) <= 2


def test_missing_values_stand_beside_the_plain_confidence(fcakit):
    frame = pl.DataFrame(
        {"party": ["D"] * 10 + ["R"] * 5, "vote": ["yes"] * 6 + ["no"] + [None] * 3 + ["no"] * 5}
    )
    ctx = fca.Context.from_table(frame)
    for rules in (ctx.rules(concludes="vote"), ctx.rules().where(concludes="vote")):
        assert str(rules[0]) == "party=D → vote (60.0%; 85.7% without the 3 unknown)"
        rules.save("rules.csv")
        assert str(fca.load("rules.csv")[0]) == str(rules[0])
    assert "0.8571 where the values are known" in repr(ctx.check("party=D", "vote"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_count": 999}, "min_count=999"),
        ({"min_confidence": 0.999, "min_count": 60}, "min_confidence=0.999"),
        ({"concludes": "milk", "min_count": 200}, "min_count=200"),
        (
            {"concludes": "takeaway", "min_count": 50, "min_confidence": 0.999},
            "min_confidence=0.999",
        ),
        ({"concludes": "milk", "min_lift": 9}, "min_lift=9"),
    ],
)
def test_an_empty_result_names_its_threshold(options, cause):
    found = fca.read(CAFE).rules(**options)
    assert not found
    assert cause in found.notes[0]


def test_rules_on_new_data(fcakit):
    def baskets(seed, share):
        random = np.random.default_rng(seed)
        return [
            ["tea", *["jam"] * (random.random() < share)] if random.random() < 0.5 else ["bun"]
            for _ in range(400)
        ]

    rules = fca.Context.from_baskets(baskets(0, 0.8)).rules(concludes="jam")
    rules.save("rules.json")
    for new, verdict in [
        (baskets(1, 0.8), "held"),
        (baskets(1, 0.5), "weakened"),
        ([["tea"], ["tea", "jam"], ["bun"]], "too few rows"),
    ]:
        (result,) = rules.evaluate(new)
        assert (result.covered, result.count) == (
            sum("tea" in b for b in new),
            sum("jam" in b for b in new),
        )
        assert (result.verdict, result.confidence_before) == (verdict, rules[0].confidence)
        assert rules.matches(new)[:, 0].tolist() == ["tea" in each for each in new]
        fca.Context.from_baskets(new).save("new.json")
        ended = fcakit("validate", "rules.json", "new.json", "--format", "json")
        assert (ended.status, json.loads(ended.out)["evaluations"][0]["verdict"]) == (
            verdict == "weakened",
            verdict,
        )


def test_matches_needs_only_the_columns_of_the_premises():
    frame = pl.read_csv(CAFE)
    ctx = fca.Context.from_table(frame)
    rules, concepts = ctx.rules(given="price<2.4", max_premise=1), ctx.concepts(min_count=80)
    assert (
        rules.matches(frame.select("price").to_pandas()).all(axis=1).tolist()
        == (frame["price"] < 2.4).to_list()
    )
    assert concepts.matches(frame).sum(axis=0).tolist() == concepts.counts.tolist()
    assert {each.verdict for each in ctx.implications().evaluate(frame)} == {"held", "too few rows"}
    with pytest.raises(fca.InputError, match="no column"):
        rules.evaluate(frame.select("price"))


def test_a_hopeless_run_is_told_or_stopped_early(fcakit, endless, monkeypatch):
    monkeypatch.setattr("fcakit.results.forecast.PROVES_LONG", 0)
    ended = fcakit("rules", endless)
    assert (ended.status, "more than is allowed" in ended.err) == (3, True)
    ended = fcakit("concepts", endless, "--count", "--time-limit", 2)
    count = re.search(r"--min-count (\d+) .* findings needs no threshold", ended.err)[1]
    assert 1 < int(count) < 200
