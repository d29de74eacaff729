"""The search for premises, short and wide tables, long exports, and graded and mixed data."""

import time

import numpy as np
import polars as pl
from harness import agree, mean, table, target, timed

import fcakit as fca

WAYS = ["Context", "Implications", "Walk s", "Premises s", "×", "auto / better"]


def _once(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def _made(seed):
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(600, 3)) @ random.normal(size=(3, 22)) + random.normal(
        size=(600, 22)
    )
    ordinal = numbers[:, :, None] >= np.quantile(numbers, [0.25, 0.5, 0.75], axis=0).T
    features = numbers[:, :, None] >= np.quantile(numbers, [0.15], axis=0).T
    return {
        "ordinal_600x66": ordinal.reshape(600, -1),
        "dense_120x32": random.random((120, 32)) < 0.88,
        "interordinal_18": np.hstack(
            [
                (numbers[:18, :10, None] >= numbers[:18, :10].T).reshape(18, -1),
                (numbers[:18, :10, None] <= numbers[:18, :10].T).reshape(18, -1),
            ]
        ),
        "yes_no_600x44": np.hstack([features[:, :, 0], ~features[:, :, 0]]),
    }


def _both_ways(name, ctx):
    for method in ("walk", "premises"):
        ctx.implications(method=method, max_premise=2)
    runs = [
        _once(lambda method=method: ctx.implications(method=method))
        for method in ("walk", "premises")
    ]
    agree(*(len(basis) for basis, _ in runs), name)
    walk, search = (seconds for _, seconds in runs)
    ctx.estimate(min_support=0.9)
    auto = _once(ctx.implications)[1]
    return name, len(runs[0][0]), walk, search, walk / search, auto / min(walk, search)


def untuned_premises(setting):
    rows = table(
        "The two ways to the basis, untuned",
        WAYS,
        (_both_ways(name, fca.Context(matrix)) for name, matrix in _made(setting.seed).items()),
    )
    target("the mean of the two largest", mean(rows[:2], 4), least=8)
    target("auto over the better method, at worst", max(each[5] for each in rows), most=1.3)


def premises(setting):
    names = ("chess", "cancer_ord3", "cancer_ord4", "magic_inter4", "crx_inter10")
    known = table(
        "The two ways to the basis",
        WAYS,
        (_both_ways(name, fca.read(setting.path(name))) for name in names),
    )
    target("the mean of the first three", mean(known[:3], 4), least=12)
    target("auto over the better method, at worst", max(each[5] for each in known), most=1.3)
    dense, mushroom = (fca.read(setting.path(name)) for name in ("dense_100x40", "mushroom"))
    target(
        "dense_100x40 over the walk of crx_inter10", timed(dense.implications) / known[4][2], most=1
    )
    print(
        f"\nmushroom's direct basis: {timed(lambda: mushroom.implications(basis='direct')):.2f} s"
    )


def shapes(setting):
    random = np.random.default_rng(setting.seed)
    matrix = random.random((20, 20_000)) < 0.3
    wide, tall = fca.Context(matrix), fca.Context(matrix.T)
    jobs = (fca.Context.count_concepts, fca.Context.concepts, lambda ctx: ctx.lattice().stability())
    target(
        "a short, wide table over its transpose",
        max(timed(lambda job=job: job(wide)) / timed(lambda job=job: job(tall)) for job in jobs),
        most=2,
    )
    path, lines = setting.scratch / "till.csv", 10_000_000
    goods = pl.Series([f"article {each}" for each in range(5000)]).gather(
        random.zipf(1.3, lines) % 5000
    )
    pl.DataFrame({"receipt": np.cumsum(random.random(lines) < 0.2), "article": goods}).write_csv(
        path
    )
    ours = timed(lambda: fca.read(path, objects="receipt", items="article"), 1)
    theirs = timed(lambda: pl.read_csv(path).group_by("receipt").agg("article"), 1)
    print(f"\nTen million lines: {ours:.2f} s; Polars {theirs:.2f} s")
    target("a long table over Polars", ours / theirs, most=3)


def mixed(setting):
    from sklearn.datasets import load_iris, load_wine

    iris, wine = (
        fca.Context.from_table(load(as_frame=True).data, {"*": scale})
        for load, scale in ((load_iris, "intervals"), (load_wine, "intervals:10"))
    )
    fca.example().most_stable(2)
    count, best = timed(iris.count_concepts), _once(lambda: iris.most_stable(10))[1]
    print(f"\niris: counting {count:.2f} s, the ten most stable {best:.2f} s")
    target("iris's ten most stable over its count", best / count, most=3)
    degrees = (
        np.random.default_rng(setting.seed).choice(5, (60, 12), p=[0.6, 0.1, 0.1, 0.1, 0.1]) / 4
    )
    graded = fca.GradedContext(degrees)
    target(
        "the graded basis over the crisp one",
        timed(graded.implications) / timed(graded._scaled.implications),
        most=3,
    )
    target(
        "wine's ten most stable, in seconds",
        _once(lambda: wine.most_stable(10, time_limit=15))[1],
        most=1,
    )
