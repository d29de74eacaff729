"""The bases that come of minimal premises, against their definitions."""

import itertools
import time

import numpy as np
import pytest
from support import bench_context, needs_shared

import fcakit as fca
from fcakit.algorithms.causes import Causes
from fcakit.algorithms.premises import PremiseFinder, forecast
from fcakit.engine import clock


def drawn(seed):
    """With orders, twins, and columns that all or none have."""
    random = np.random.default_rng(seed)
    matrix = random.random((random.integers(0, 14), random.integers(0, 9))) < random.random()
    for _ in range(random.integers(4) * bool(matrix.shape[1])):
        one, two = random.integers(matrix.shape[1], size=2)
        matrix[:, one] = matrix[:, two] | (matrix[:, one] & bool(random.integers(2)))
    return matrix, int(random.choice([0, 0, 1, 2, 4])), [None, None, 0, 1, 2, 3][random.integers(6)]


def listed(implications):
    return [(each.premise, each.conclusion, each.count) for each in implications]


def proper_premises(matrix, min_count, max_premise):
    def closure(premise):
        return set(np.flatnonzero(matrix[matrix[:, list(premise)].all(axis=1)].all(axis=0)))

    width = matrix.shape[1]
    for size in range(1 + (width if max_premise is None else max_premise)):
        for premise in itertools.combinations(range(width), size):
            count = matrix[:, list(premise)].all(axis=1).sum()
            parts = (closure(set(premise) - {each}) for each in premise)
            new = closure(premise).difference(premise, *parts)
            if new and count >= min_count:
                yield (
                    frozenset(map(str, premise)),
                    frozenset(map(str, new)) if count else None,
                    count,
                )


@pytest.fixture(params=[False, True])
def cramped(request, monkeypatch):
    if request.param:
        monkeypatch.setattr("fcakit.algorithms.premises.ROOM", 1)
        monkeypatch.setattr("fcakit.engine.run.LONGEST_TURN", 150)


@pytest.mark.usefixtures("cramped")
@pytest.mark.parametrize("threads", [1, 3])
def test_both_bases_are_as_defined(threads):
    for seed in range(250):
        matrix, min_count, max_premise = drawn(seed)
        ctx, options = (
            fca.Context(matrix),
            {"min_count": min_count, "max_premise": max_premise, "threads": threads},
        )
        expected = listed(ctx.implications(method="next-closure", **options))
        assert listed(ctx.implications(method="premises", **options)) == expected, seed
        direct = [
            (frozenset(premise), frozenset(gain) if count else None, count)
            for premise, gain, count in listed(ctx.implications(basis="direct", **options))
        ]
        assert len(direct) == len(set(direct))
        assert set(direct) == set(proper_premises(matrix, min_count, max_premise)), seed


@pytest.mark.parametrize(
    ("rows", "width", "density", "min_count"),
    [(1500, 14, 0.75, 0), (1300, 16, 0.6, 3), (12, 140, 0.3, 0), (9, 300, 0.3, 1)],
)
def test_many_blocks_and_many_words(rows, width, density, min_count):
    ctx = fca.Context(np.random.default_rng(rows).random((rows, width)) < density)
    one, other = (
        listed(ctx.implications(method=method, min_count=min_count))
        for method in ("walk", "premises")
    )
    assert one == other


def test_compiling_does_not_count_in_the_choice(monkeypatch):
    enter, hours = PremiseFinder.enter, []

    def enter_after_compiling(finder, part):
        with clock.stopped():
            hours.append(3600)
        enter(finder, part)

    real = time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: real() + sum(hours))
    monkeypatch.setattr(PremiseFinder, "enter", enter_after_compiling)
    monkeypatch.setattr(clock, "_lost", clock._lost)
    search = Causes(fca.random_context(40, 18, 0.7, seed=0)._table.rows, 0, 18).search(
        is_direct=False
    )
    assert forecast(search, 0.01).seconds < 3600 < sum(hours)


def test_auto_changes_over(monkeypatch, tmp_path):
    monkeypatch.setattr("fcakit.algorithms.choosing.DOUBTS", [(-1, 0)] * 2)
    monkeypatch.setattr("fcakit.algorithms.choosing.WALKS", 1e9)
    monkeypatch.setattr("fcakit.engine.run.LONGEST_TURN", 2000)
    ctx = fca.Context(np.random.default_rng(0).random((40, 18)) < 0.7)
    auto, walk, premises = (
        ctx.implications(method=method) for method in ("auto", "walk", "premises")
    )
    assert listed(auto) == listed(walk)
    assert auto.saturations == premises.saturations != walk.saturations
    for _ in range(2):
        assert ctx.implications(checkpoint=tmp_path / "run").saturations == premises.saturations


@pytest.mark.parametrize("options", [{"method": "premises"}, {"basis": "direct"}])
def test_a_stopped_run_tells_the_truth_and_resumes(options, stop_after, tmp_path, monkeypatch):
    monkeypatch.setattr("fcakit.engine.run.LONGEST_TURN", 2000)
    ctx = fca.Context(np.random.default_rng(0).random((40, 16)) < 0.7)
    expected = listed(ctx.implications(**options))
    limit = stop_after(30)
    with pytest.raises(fca.LimitError) as stopped:
        ctx.implications(checkpoint=tmp_path / "run", threads=1, **options, **limit)
    partial = stopped.value.partial
    stop_after(None)
    assert len(partial) > 0
    assert not partial.complete
    assert all(ctx.check(each.premise, each.conclusion) for each in partial)
    assert (
        listed(
            ctx.implications(checkpoint=tmp_path / "run", basis=options.get("basis", "canonical"))
        )
        == expected
    )


@needs_shared
@pytest.mark.parametrize(
    ("name", "every", "supported"),
    [
        ("zoo", 554, 240),
        ("vote", 2410, 2081),
        ("tictactoe", 24702, 17751),
        ("mushroom", 40996, 20531),
    ],
)
def test_known_numbers_of_proper_premises(name, every, supported):
    ctx = bench_context(name)
    assert [len(ctx.implications(basis="direct", min_count=count)) for count in (0, 1)] == [
        every,
        supported,
    ]
    assert listed(ctx.implications(method="premises")) == listed(ctx.implications(method="walk"))


@pytest.mark.parametrize("seed", range(40))
def test_the_transpose_gives_the_same_answers(seed, monkeypatch):
    random = np.random.default_rng(seed)
    ctx, count = (
        fca.Context(random.random((random.integers(1, 7), 14)) < random.random()),
        int(random.integers(3)),
    )

    def answers():
        lattice = ctx.lattice(min_count=count)
        intents = [each.intent for each in lattice]
        values = zip(
            lattice.stability().round(9),
            lattice.stability(extensional=True).round(9),
            lattice.delta(),
            strict=True,
        )
        return (
            ctx.count_concepts(min_count=count),
            ctx.estimate(min_count=count).concepts,
            sorted(each.intent for each in ctx.iter_concepts(min_count=count)),
            lattice.counts.tolist(),
            dict(zip(intents, values, strict=True)),
            {(intents[upper], intents[lower]) for upper, lower in lattice.covers},
            {(key.attributes, intents[key.concept]) for key in lattice.keys()},  # noqa: SIM118
            [
                set(listed(ctx.rules(min_count=count, min_confidence=0, basis=kind)))
                for kind in ("covers", "tree")
            ],
        )

    expected = answers()
    for module in ("algorithms.concepts", "results.estimate"):
        monkeypatch.setattr(
            f"fcakit.{module}.is_short_and_wide", lambda rows, *_: rows is ctx._table.rows
        )
    assert answers() == expected


def test_a_table_too_wide_to_walk_is_counted():
    matrix = np.random.default_rng(0).random((10, 20_000)) < 0.3
    assert (
        fca.Context(matrix).count_concepts()
        == len(fca.Context(matrix).lattice())
        == fca.Context(matrix.T).count_concepts()
    )
