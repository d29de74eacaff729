"""Each step of the search for findings, against trying every premise."""

# ruff: noqa: B023

import itertools
import math

import numpy as np
import pytest
from scipy import special, stats

from fcakit.algorithms import packing, significance
from fcakit.algorithms.groups import Groups
from fcakit.algorithms.outcomes import SLOPES, Model
from fcakit.data.gaps import Gaps
from fcakit.data.setlist import SetList
from fcakit.kernels.groups import UNIT


def fisher(inside, among, outcome):
    return stats.hypergeom.sf(
        (inside & outcome).sum() - 1, among.sum(), (among & outcome).sum(), inside.sum()
    )


def stands_out(group, wider, outcome, level):
    (a, b), (c, d) = (
        [(rows & outcome).sum(), (rows & ~outcome).sum()] for rows in (group, wider & ~group)
    )
    return a * d >= 1.5 * b * c and fisher(group, wider, outcome) <= level


def is_admissible(masks, knowns, outcome, earlier, needed, earned):
    group, everyone = np.all(masks, axis=0), np.ones_like(outcome)
    for place in range(len(masks) * (len(masks) > 1)):
        wider = np.all([*masks[:place], knowns[place], *masks[place + 1 :]], axis=0)
        if not stands_out(group, wider, outcome, earned):
            return False
    if not np.all(knowns) and not stands_out(group, np.all(knowns, axis=0), outcome, needed):
        return False
    is_new = all((group & other).sum() <= 0.6 * (group | other).sum() for other in earlier)
    return is_new and fisher(group, everyone, outcome) <= needed


@pytest.mark.parametrize("is_numeric", [False, True])
def test_each_step_finds_the_best_group(seeds, is_numeric):
    sizes = []
    for seed in seeds(24):
        random, bins = np.random.default_rng(seed), [3, 4, 2][: seed % 4]
        items, unknown = random.random((700, 4)) < 0.6, random.random((2, 700)) < [[0.0], [0.2]]
        gaps = Gaps(SetList.from_dense(unknown), np.array([0, 1, 0, 1]))
        knowns = list(~unknown[gaps.columns])
        items &= np.transpose(knowns)
        codes = [
            random.choice(n + 1, 700, p=[0.95 / n] * n + [0.05]).astype(np.uint8) for n in bins
        ]
        masks = list(items.T)
        for column, n in zip(codes, bins, strict=True):
            masks += [(column >= cut) & (column < n) for cut in range(n - 1, 0, -1)]
            masks += [column < cut for cut in range(1, n)]
            knowns += [column < n] * (2 * n - 2)
        planted = [
            np.all([masks[c] for c in random.choice(len(masks), k, False)], axis=0)
            for k in (2, 3, 4)
        ]
        values = 3.0 * np.any(planted, axis=0) + random.logistic(size=700)
        outcome, both_sides, longest = values > 1.8, bool(seed % 2), 3 + seed // 4 % 2
        model = Model(values if is_numeric else outcome, both_sides=both_sides)
        groups, earlier = Groups(SetList.from_dense(items), codes, bins, longest, 1, gaps), []
        while True:
            residuals, weights = packing.words_of(model.sums).T[:2] / UNIT
            ranked = []
            for size in range(1, longest + 1):
                for premise in itertools.combinations(range(len(masks)), size):
                    group = np.all([masks[c] for c in premise], axis=0)
                    total, weight = residuals[group].sum(), weights[group].sum()
                    gain = total**2 / (
                        2 * (weight * (1 - weight / weights.sum()) + 1)
                    ) - groups.price(size)
                    if gain > 0 and (both_sides or total > 0) and sum(c >= 4 for c in premise) <= 3:
                        ranked.append((gain, total > 0, premise))

            def passes(is_above, premise):
                chosen = [masks[c] for c in premise]
                if is_numeric:  # its tests are held against chance in test_findings.py
                    return groups.p_value(model, earlier, np.array(premise), chosen) is not None
                needed = 0.05 / math.comb(len(masks), len(chosen)) / groups.longest
                return is_admissible(
                    chosen,
                    [knowns[c] for c in premise],
                    outcome == is_above,
                    earlier,
                    needed,
                    0.05 / max(len(masks), 5),
                )

            ranked.sort(key=lambda each: -each[0])
            wanted = next((gain for gain, *each in ranked if passes(*each)), None)
            best = groups.best(model, earlier)
            assert (best and best.gain) == pytest.approx(wanted), seed
            if best is None:
                break
            sizes.append(len(best.premise))
            earlier.append(np.all([masks[c] for c in best.premise], axis=0))
            model.add(earlier[-1])
    assert {2, 3} <= set(sizes)


def test_the_bound_for_a_small_table_holds_over_all_permutations():
    values = np.random.default_rng(0).lognormal(size=12)
    model = Model(values, both_sides=True)
    scaled = (values - values.mean()) / values.std()
    for size in (1, 4, 9):
        totals = np.array(list(map(sum, itertools.combinations(scaled, size))))
        wanted = special.logsumexp(np.outer(totals, SLOPES), axis=0) - math.log(len(totals))
        assert model.court.drawn[size] == pytest.approx(wanted, abs=1e-9)


def test_fishers_test_and_wilsons_interval():
    random = np.random.default_rng(0)
    objects = random.choice([5, 40, 3000, 10**6], 400)
    covered, holders = random.integers(objects + 1), random.integers(objects + 1)
    both = random.hypergeometric(holders, objects - holders, covered) + random.integers(0, 3, 400)
    both = np.minimum(both, np.minimum(covered, holders))
    wanted = stats.hypergeom.sf(both - 1, objects, holders, covered)
    assert np.exp(significance.log_p(both, covered, holders, objects)) == pytest.approx(
        wanted, rel=1e-6
    )
    assert significance.interval(7, 25) == pytest.approx(
        stats.binomtest(7, 25).proportion_ci(method="wilson")
    )
